package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

const (
	vendorEmail    = "rider@example.org"
	vendorPassword = "Vendor-Pass-7731"
	securityCode   = "493817"
	withingsUser   = 4711
)

// athlete is a user with a tiny account at each vendor, none of them connected.
// Their site syncs only when a test says so.
type athlete struct {
	webtest.Person
	t      *testing.T
	site   *webtest.Site
	garmin *garminsim.User
}

func newAthlete(t *testing.T, options ...func(*web.Config)) athlete {
	t.Helper()
	site := webtest.StartIdle(t, ingest.DefaultLimits(), options...)
	a, vendors := athlete{Person: site.AddUser("athlete@example.com"), t: t, site: site}, &site.Vendors
	on := func(day int) time.Time { return time.Date(2026, time.June, day, 7, 0, 0, 0, time.UTC) }
	a.garmin = vendors.Garmin.Add(garminsim.Account{
		Email: vendorEmail, Password: vendorPassword, MFACode: securityCode,
		Activities: []garminsim.Activity{{ID: 1, Name: "Canal run", Type: "running", Start: on(10), TimerS: 1800, DistanceM: 6000}},
		Devices:    []garminsim.Device{{ID: 1, Name: "Forerunner 965", Serial: "SERIAL77", Firmware: "22.24"}},
		Records:    []garminsim.Record{{Type: 3, Value: 1234, At: on(1)}, {Type: 8, Value: 160934.4, At: on(2)}, {Type: 9, Value: 3048, At: on(2)}},
	})
	vendors.Withings.Add(withingssim.Account{UserID: withingsUser, Name: "Athlete", Groups: []withingssim.Group{
		{ID: 1, At: on(11), Model: "Body Scan", Measures: []withingssim.Measure{{Type: withingssim.Weight, Value: 71.3}}},
	}})
	vendors.TymeWear.Add(tymewearsim.Account{Email: vendorEmail, Password: vendorPassword, Activities: []tymewearsim.Activity{{
		ID: tymewearsim.ActivityID(1), Name: "Ramp test", Start: on(12), Seconds: 1200, FIT: func() ([]byte, error) { return []byte("damaged"), nil },
	}}})
	return a
}

// sendPassword fills in the usual form of a provider that takes a password.
func (a athlete) sendPassword(provider, password string) *webtest.Page {
	a.t.Helper()
	return a.Get("/connections/"+provider+"?renew").Form("#form-password").Set("email", vendorEmail).Set("password", password).Submit()
}

// allowWithings returns the address that Withings sends the browser back to.
func (a athlete) allowWithings() string {
	a.t.Helper()
	return must(a.site.Vendors.Withings.Allow(a.leaveForWithings(), withingsUser))(a.t)
}

func (a athlete) leaveForWithings() string {
	a.t.Helper()
	return a.Get("/connections/withings?renew").Form("#form-oauth").Submit().Want(http.StatusOK).Find("#onward").AttrOr("href", "")
}

func (a athlete) connectWithings() {
	a.t.Helper()
	a.Get(a.allowWithings()).Want(http.StatusOK, "Withings is connected")
}

// wantData looks for a track on the coverage page, and for a value in a tool's result.
func (a athlete) wantData(track, tool, arguments, value string) {
	a.t.Helper()
	wantText(a.t, a.Get("/coverage"), "#tracks", track)
	agent := toolstest.Agent{T: a.t, URL: a.site.URL + "/mcp", Key: accounttest.Key(a.t, a.site.Accounts, a.User, account.PresetRead())}
	if result := agent.Call(tool, arguments); !strings.Contains(result.Text, value) {
		a.t.Errorf("%s does not say %q: %s", tool, value, result.Text)
	}
}

// wantNoSecret looks in the log, and on the pages about a provider.
func (a athlete) wantNoSecret(provider string, secrets ...string) {
	a.t.Helper()
	for _, address := range []string{"/", "/coverage", "/connections", "/connections/" + provider + "?renew"} {
		a.Get(address).Want(http.StatusOK).WantNone(secrets...)
	}
	wantNotLogged(a.t, a.site, secrets...)
}

func wantNotLogged(t *testing.T, site *webtest.Site, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(site.Logged(), secret) {
			t.Errorf("the log holds %q", secret)
		}
	}
}

func parameterOf(t *testing.T, address, name string) string {
	t.Helper()
	return must(url.Parse(address))(t).Query().Get(name)
}
