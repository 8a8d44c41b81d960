package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

func wantBeside(t *testing.T, page *webtest.Page, name, text string) {
	t.Helper()
	page.Want(http.StatusBadRequest)
	if got := page.FieldError(name); !strings.Contains(got, text) {
		t.Errorf("beside %s is %q, want %q", name, got, text)
	}
	wantCount(t, page, ".field-error, .form-error", 1)
}

func TestRefusedSignInsKeepAllButSecrets(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	page := a.Get("/connections/garmin")
	wantCount(t, page, "#fallbacks details:not([open])", 2)
	page = page.Form("#form-password").Set("email", vendorEmail).Set("password", vendorPassword).Set("region", "garmin.cn").Submit()
	wantBeside(t, page.WantNone(vendorPassword), "password", "does not know this e-mail and password at garmin.cn")
	if kept := page.Form("#form-password").Values; kept.Get("email") != vendorEmail || kept.Get("region") != "garmin.cn" {
		t.Errorf("the form holds %v", kept)
	}

	const ticket = "ST-0123456789-stale"
	page = page.Form("#form-ticket").Set("ticket", ticket).Submit()
	wantBeside(t, page.WantNone(ticket), "ticket", "refused this ticket at garmin.com")
	wantCount(t, page, "details[open] form", 1)
	wantBeside(t, page.Form("#form-token_file").Submit(), "file", "Choose a file")
	for content, problem := range map[string]string{
		`{"note":"file-content"}`:                       "not a token file",
		strings.Repeat("x", connection.MaxPasteBytes+1): "too long",
	} {
		reply := page.Form("#form-token_file").Attach("file", webtest.File{Name: "tokens.json", Content: []byte(content)}).Submit()
		wantBeside(t, reply.WantNone("file-content"), "file", problem)
	}

	page = a.sendPassword("garmin", vendorPassword).Want(http.StatusOK, "security code")
	wantCount(t, page, "#form-password, #fallbacks", 0)
	code := page.Form("#form-code").Set("code", "110022")
	wantBeside(t, code.Submit().WantNone("110022"), "code", "did not accept this code")
	wantCount(t, page.Form("#cancel").Submit().Want(http.StatusOK, "cancelled"), "#form-password", 1)
	wantText(t, code.Set("code", securityCode).Submit().Want(http.StatusConflict), ".form-error", "has run out")
	a.wantNoSecret("garmin", vendorPassword, vendorEmail, securityCode, ticket, "file-content")
	a.Get("/connections/polar").Want(http.StatusNotFound)
}

func TestABlockedServerOpensTheFallbacksForEveryone(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	a.site.Vendors.Garmin.Set(garminsim.Switches{Blocked: garminsim.Challenge})
	refused := a.sendPassword("garmin", vendorPassword).Want(http.StatusServiceUnavailable).WantNone(vendorPassword)
	wantCount(t, refused, ".form-error", 1)
	for _, page := range []*webtest.Page{refused, a.site.AddUser("other@example.com").Get("/connections/garmin")} {
		wantText(t, page, "#paused", "refused sign-ins from this server", "until today 12:00")
		wantCount(t, page, "#form-password", 0)
		wantCount(t, page, "#fallbacks details[open]", 2)
	}
	ticket := a.garmin.Ticket()
	refused.Form("#form-ticket").Set("ticket", "https://sso.garmin.com/sso/embed?ticket="+ticket).Submit().Want(http.StatusOK, "Garmin is connected")
	a.wantNoSecret("garmin", ticket)

	a.site.Advance(2 * time.Hour)
	wantCount(t, a.Get("/connections/garmin?renew"), "#form-password", 1)
}

func TestAConnectionThroughItsStates(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	wantState := func(badge string, polled int, texts ...string) *webtest.Page {
		t.Helper()
		wantText(t, a.Get("/coverage"), "#accounts", append(texts, badge)...)
		page := a.Get("/connections")
		wantText(t, page, "#account-tymewear", append(texts, badge)...)
		wantCount(t, page, "[data-poll], .without-script", 2*polled)
		return page
	}
	wantText(t, a.Get("/connections"), "#account-tymewear .badge", "Not connected")
	wantText(t, a.Get("/connections"), "#account-gymtimer", "GymTimer app", "This is not Apple Health")
	a.sendPassword("tymewear", vendorPassword).WantPath("/connections/tymewear")
	wantState("Syncing", 1, "Reading your latest data", "0% of your history")
	a.Get("/").Want(http.StatusOK, "1 sync under way")
	a.site.WorkSyncs()
	wantState("Syncing", 1, "Reading your history", "Last synced today 10:00")
	a.site.WorkSyncs()
	page := wantState("Healthy", 0, "Last synced today 10:00", "next sync is due today 10:")
	wantText(t, page.Follow("Manage Tyme Wear"), "#skipped", "1 record could not be read")

	a.site.Advance(time.Minute)
	a.site.Vendors.Faults.Script(func(int, *http.Request) simulator.Fault {
		return simulator.Status(http.StatusTooManyRequests, time.Hour)
	})
	page.Form("/connections/tymewear/sync").Submit().WantPath("/connections")
	a.site.WorkSyncs()
	wantState("Waiting", 1, "slow down", "tries again today 11:01")

	a.site.Advance(time.Hour)
	a.site.Vendors.Faults.Script(nil)
	a.site.Vendors.TymeWear.Change(vendorEmail, func(account *tymewearsim.Account) { account.Password = "Changed-Pass-1" })
	a.site.Vendors.TymeWear.ExpireTokens()
	a.site.WorkSyncs()
	wantState("Needs sign-in", 0, "no longer accepts the saved password")
	wantText(t, page.Form("/connections/tymewear/sync").Submit(), ".caution", "Connect the account first")
	for _, address := range []string{"/", "/coverage"} {
		wantCount(t, a.Get(address).Follow("Sign in again"), "#form-password", 1)
	}

	a.sendPassword("tymewear", "Changed-Pass-1")
	a.site.WorkSyncs()
	wantState("Healthy", 0, "Last synced today 11:01")
	wantCount(t, a.Get("/"), ".account-alert", 0)
	page = a.Get("/connections/tymewear")
	wantCount(t, page, "#sign-in", 0)
	page.Form("/connections/tymewear/reread").Submit()
	wantState("Syncing", 1, "0% of your history")
	a.wantNoSecret("tymewear", append(tymewearsim.Canaries(), vendorPassword, "Changed-Pass-1")...)
}

func TestDisconnectingKeepsOrErases(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	a.sendPassword("tymewear", vendorPassword)
	a.connectWithings()
	a.site.WorkSyncs()
	wantTracks := func(activities, body int) {
		t.Helper()
		a.site.WorkSyncs()
		wantCount(t, a.Get("/activities"), ".activity-rows li", activities)
		wantCount(t, a.Get("/body"), ".period", body)
	}
	wantTracks(1, 1)
	a.Post("/connections/tymewear/erase", url.Values{"csrf": {a.CSRFToken()}}).Want(http.StatusOK, "nothing was changed")

	form := a.Get("/connections/tymewear").Follow("Disconnect").Form("main form")
	wantBeside(t, form.Set("data").Submit(), "data", "Choose one")
	page := form.Set("data", "keep").Submit().WantPath("/connections")
	wantText(t, page, ".caution", "not revoked", "change your Tyme Wear password")
	wantText(t, page, "#account-tymewear", "Disconnected", "Its data is kept")
	form.Set("data", "erase").Submit().Want(http.StatusOK, "nothing was changed")
	wantTracks(1, 1)

	page = a.Get("/connections/withings").Follow("Disconnect").Form("main form").Set("data", "erase").Submit()
	wantCount(t, page.Want(http.StatusOK, "has revoked Musette's access"), ".caution", 0)
	wantText(t, page, "#account-withings .badge", "Erasing")
	if tokens := a.site.Vendors.Withings.Tokens(withingsUser); len(tokens) > 0 {
		t.Errorf("Withings still has %d tokens", len(tokens))
	}
	wantTracks(1, 0)

	a.Get("/connections").Follow("Erase its data").Form("main form").Submit().WantPath("/connections")
	wantTracks(0, 0)
	wantCount(t, a.Get("/coverage"), "#accounts", 0)
}

func TestEveryAnswerToACallbackLeavesItsQueryBehind(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	back := a.allowWithings()
	secrets := []string{parameterOf(t, back, "code"), parameterOf(t, back, "state")}
	arrive := func(client *webtest.Client, address, path, message string) {
		t.Helper()
		page := client.Get(address).WantPath(path).Want(http.StatusOK, message).WantNone(secrets...)
		if query := page.URL.Query(); len(query) > 0 && page.URL.RawQuery != "next=%2Fconnections%2Fwithings" {
			t.Errorf("ended at %s", page.URL)
		}
	}
	const own = "/connections/withings"
	arrive(a.site.Visitor(), back, "/signin", "not signed in to Musette")
	arrive(a.site.AddUser("other@example.com").Client, back, own, "No sign-in to Withings is under way")
	arrive(a.Client, "/connections/polar/callback?code="+secrets[0], "/connections", "cannot connect to a service of that name")
	arrive(a.Client, own+"/callback?state=other&code="+secrets[0], own, "belongs to another attempt")
	arrive(a.Client, back, own, "Withings is connected")
	arrive(a.Client, back, own, "it has been finished")
	arrive(a.Client, must(a.site.Vendors.Withings.Deny(a.leaveForWithings()))(t), own, "Access was not allowed")
	a.wantNoSecret("withings", append(secrets, "wtoken", webtest.WithingsClientSecret)...)

	a.site.Visitor().Do(http.MethodHead, own+"/callback", nil, nil).Want(http.StatusOK)
	a.site.Visitor().Do(http.MethodHead, "/connections/polar/callback", nil, nil).Want(http.StatusNotFound)
}

func TestTheBannerIsOnEveryPage(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t, func(c *web.Config) { c.Banner = "This athlete is made up." })
	user := site.AddUser("athlete@example.com")
	for _, page := range []*webtest.Page{site.Visitor().Get("/signin"), user.Get("/"), user.Get("/nowhere")} {
		wantText(t, page, ".banner", "This athlete is made up.")
	}
}
