package web_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/web/webtest"
)

// markup is text of an agent's that must never become an element.
const markup = `<a href="https://evil.example/">Approve here</a>`

// coachee is a user on a site that works no jobs, on Monday 2026-06-15.
type coachee struct {
	webtest.Person
	t    *testing.T
	site *webtest.Site
}

func newCoachee(t *testing.T) coachee {
	t.Helper()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	return coachee{site.AddUser("athlete@example.com"), t, site}
}

func (c coachee) imperial() coachee {
	c.Get("/settings").Form(`main form[action="/settings"]`).Set("units", "imperial").Submit().Want(http.StatusOK)
	return c
}

func (c coachee) self() coach.Actor { return coach.Athlete(c.User) }

// agent has passed the set-up and snapshot gates.
func (c coachee) agent() coach.Actor {
	c.t.Helper()
	grant, _ := createKey(c.t, c.site, c.User, "Chat app")
	who := coach.Agent(account.Caller{User: c.User, Grant: grant})
	check(c.t, c.site.Coach.EditProfile(c.t.Context(), who, func(*coach.Profile) {}))
	check(c.t, c.site.Coach.MarkSnapshot(c.t.Context(), who))
	return who
}

// plan saves the JSON of a plan's days.
func (c coachee) plan(days string) {
	c.t.Helper()
	must(c.site.Coach.SavePlan(c.t.Context(), c.self(), []byte(`{"days":`+days+`}`), coach.Override{}))(c.t)
}

func (c coachee) did(day int, sport fitness.Sport, mins time.Duration) {
	c.t.Helper()
	must(c.site.Ingest.AddSession(c.t.Context(), c.ID, ingest.Session{Start: inJune(day, 6), Sport: sport, Duration: mins * time.Minute}))(c.t)
}

func (c coachee) connectGarmin(held garminsim.Account) *garminsim.User {
	c.t.Helper()
	held.Email, held.Password = vendorEmail, vendorPassword
	user := c.site.Vendors.Garmin.Add(held)
	must(c.site.Connections.Submit(c.t.Context(), c.ID, "garmin", "password", url.Values{"email": {vendorEmail}, "password": {vendorPassword}}))(c.t)
	return user
}

func (c coachee) turnFeedOn() (address string) {
	c.t.Helper()
	return c.Get("/coach/settings").Form("/coach/calendar").Submit().Want(http.StatusOK).TextOf("#feed-address")
}

// inJune takes a day of June 2026, where 0 is the last of May.
func inJune(day, hour int) time.Time { return time.Date(2026, time.June, day, hour, 0, 0, 0, time.UTC) }

// wantInert checks that a page shows markup as text, and has no link to another site.
func wantInert(t *testing.T, page *webtest.Page, selector string) {
	t.Helper()
	wantText(t, page, selector, markup)
	wantCount(t, page, `main [href*="example"]`, 0)
}

// wantFieldSays checks that a form came back with a message beside a control.
func wantFieldSays(t *testing.T, page *webtest.Page, name, message string) {
	t.Helper()
	if got := page.FieldError(name); got != message || page.Status/100 != 4 {
		t.Errorf("%s: status %d and %q beside %s, want %q", page.URL.Path, page.Status, got, name, message)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}
