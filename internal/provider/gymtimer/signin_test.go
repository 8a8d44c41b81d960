package gymtimer_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/provider/gymtimer"
	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/simulator"
)

func (f fixture) offer() connection.Offer {
	f.T.Helper()
	offer, err := f.Connections.Offer(f.T.Context(), f.User.ID, name)
	f.Must(err)
	return offer
}

func (f fixture) submit(form string, fields ...string) error {
	_, err := f.Submit(name, form, fields...)
	return err
}

func TestTheCallbackAloneNeverConnects(t *testing.T) {
	f := newFixture(t)
	f.icloud.Sim.Configure(func(s *sim.Settings) {
		s.Callback, s.SessionHeader, s.PublicUserOnly = f.Connections.CallbackURL(name), true, true
	})
	f.Must(f.submit(gymtimer.StartForm))
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.PostForm(f.offer().Next.Links[0].URL, url.Values{"apple_id": {"athlete@example.com"}, "keep": {"yes"}})
	f.Must(err)
	response.Body.Close()
	query, isOurs := strings.CutPrefix(response.Header.Get("Location"), f.Connections.CallbackURL(name)+"?")
	if !isOurs || !strings.Contains(query, "+") {
		t.Fatalf("Apple sent the browser to %.100s", response.Header.Get("Location"))
	}

	// The second is a link that someone else has made with their own account.
	_, strangers, _ := strings.Cut(f.icloud.Sim.Account("stranger@example.com").SignIn(true), "?")
	for _, query := range []string{query, strangers} {
		outcome, err := f.Connections.Callback(t.Context(), f.User.ID, name, query)
		f.Must(err)
		if next := f.offer().Next; outcome.Connected || f.Status(name).Live() || next.Name != gymtimer.UnitForm || !strings.Contains(next.Help[0], "Back Squat") {
			t.Fatalf("after the callback: %+v, %+v", outcome, next)
		}
	}
	f.wantError(f.submit(gymtimer.UnitForm), "")
	f.Must(f.submit(gymtimer.UnitForm, gymtimer.UnitOption, "lb"))
	f.Sync(name)
	f.wantHistory("Push Day: Flat Bench 10x61.2, Flat Bench 5x83.9, Band Row 12; Old legs: Back Squat 5x102.1, Back Squat 5x102.1, Mystery Move 20")

	f.Must(f.Connections.SetOptions(t.Context(), f.User.ID, name, url.Values{gymtimer.UnitOption: {"kg"}}))
	f.Sync(name)
	f.wantHistory(wholeHistory)
	if weight := *f.library().Templates[1].Slots[0].WeightKg; weight != 135 {
		t.Errorf("after the correction a template has %v kg", weight)
	}
}

func TestPasting(t *testing.T) {
	f := newFixture(t)
	paste := func(text string) error { return f.submit(gymtimer.PasteForm, gymtimer.AddressField, text) }
	bare := func() string { return strings.SplitN(f.icloud.SignIn(true), "=", 2)[1] }
	f.Must(f.submit(gymtimer.StartForm))
	f.wantError(paste("https://example.com/not-found?page=2"), "no token in this")
	f.wantError(paste(bare()[:500]), "does not accept this token")
	f.icloud.HideZone(true)
	f.wantError(paste(bare()), "no GymTimer data")
	f.icloud.HideZone(false)

	decoded, err := url.PathUnescape(bare())
	f.Must(err)
	for _, text := range []string{bare(), decoded, `"` + strings.ReplaceAll(f.icloud.SignIn(true), "+", "%2B") + `&x=1#top"`} {
		f.Must(f.submit(gymtimer.StartForm))
		if f.Must(paste(text)); f.offer().Next.Name != gymtimer.UnitForm {
			t.Errorf("%.60s was not accepted", text)
		}
	}
}

func TestTheAdminsFaultSignsNobodyOut(t *testing.T) {
	f := newFixture(t).start()
	f.icloud.AddDevelopmentZone()
	f.Must(f.Connections.Check(t.Context(), name))
	if closed := f.with().offer().Closed; !strings.Contains(closed, "Ask its admin") {
		t.Errorf("without an API token: %q", closed)
	}

	wrongToken := f.with("API_TOKEN", sim.DevelopmentAPIToken)
	wrongToken.syncFails("refuses this server's API token")
	f.wantError(wrongToken.Connections.Check(t.Context(), name), "refuses this server's API token")
	f.wantError(wrongToken.submit(gymtimer.StartForm), "refuses this server's API token")
	f.icloud.Sim.Configure(func(s *sim.Settings) { s.SharedAPIToken = true })
	f.with("API_TOKEN", sim.APIToken, "ENVIRONMENT", "development").syncFails("environment has changed")

	// A 421 without CloudKit's code is about the connection.
	f.icloud.Faults.Script(func(int, *http.Request) simulator.Fault { return simulator.Status(http.StatusMisdirectedRequest, 0) })
	f.syncFails("status 421")
	f.icloud.Faults.Script(nil)

	if f.Sync(name); f.Status(name).State != connection.Healthy {
		t.Errorf("the connection is %+v", f.Status(name))
	}
	f.wantHistory(wholeHistory)
}

func TestTheSignInRunsOutWithAWarning(t *testing.T) {
	const day = 24 * time.Hour
	f := newFixture(t).start()
	for _, as401 := range []bool{false, true} {
		f.icloud.Sim.Configure(func(s *sim.Settings) { s.ExpiredIs401 = as401 })
		ends := f.Now().Add(14 * day)
		f.Advance(12 * day)
		if f.Sync(name); !f.Status(name).EndsSoon || !f.Status(name).EndsAt.Equal(ends) {
			t.Errorf("two days before the end: %+v", f.Status(name))
		}
		f.Advance(2 * day)
		if f.syncFails("has run out"); f.Status(name).State != connection.NeedsSignIn {
			t.Errorf("at the end: %+v", f.Status(name))
		}
		f.start()
	}

	f.icloud.Sim.Configure(func(s *sim.Settings) { s.RotationExtends = true })
	for range 2 {
		f.Advance(10 * day)
		f.Sync(name)
	}
	if status := f.Status(name); status.EndsSoon || !status.EndsAt.After(f.Now()) {
		t.Errorf("a sign-in that use extends: %+v", status)
	}
}

func TestATokenThatComesWithAnErrorIsKept(t *testing.T) {
	f := newFixture(t).start()
	f.icloud.Sim.Configure(func(s *sim.Settings) { s.RequestsPerMinute = 1 })
	f.syncFails("slow down")
	if status := f.Status(name); !status.WaitingUntil.Equal(f.Now().Add(time.Minute)) {
		t.Errorf("the connection is %+v", status)
	}
	f.Advance(time.Minute)
	f.Sync(name)
}
