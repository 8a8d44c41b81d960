package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/web/webtest"
)

// confirm follows a link to a question and says yes.
func confirm(page *webtest.Page, link string) *webtest.Page {
	return page.Follow(link).Want(http.StatusOK, "Cancel").Form("main form").Submit()
}

func TestInvitations(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin := site.AddAdmin("admin@example.com")
	form := admin.Get("/admin/invitations").Form("/admin/invitations")
	if page := form.Set("emails", " ").Submit().Want(http.StatusBadRequest); page.FieldError("emails") == "" {
		t.Error("an empty list has no error beside it")
	}
	page := form.Set("emails", "one@example.com\r\nTwo@example.com, nonsense; admin@example.com").Submit().
		Want(http.StatusOK, "2 links to send", "Not an e-mail address", "Already has an account")
	one, two := page.TextOf("#link-0"), page.TextOf("#link-1")
	if got, want := page.Find("#links").Text(), "one@example.com\t"+one+"\ntwo@example.com\t"+two; got != want || !strings.HasPrefix(one, site.URL+"/join/") {
		t.Errorf("all links: %q, want %q", got, want)
	}
	form.Submit().Want(http.StatusConflict, "no links were made").WantNone("/join/")
	admin.Get(one).Want(http.StatusOK, "this link is for someone else")

	// The invited address counts, whatever the form says.
	newcomer := site.Visitor()
	newcomer.Get(one).Want(http.StatusOK, "all of your data").Form("main form").
		Set("email", "other@example.com").Set("password", accounttest.Password).Submit().Want(http.StatusOK, "signed in as one@example.com")
	newcomer.Get("/settings").WantNone(`href="/admin"`)

	confirm(admin.Get("/admin/invitations"), "Withdraw the invitation of two@example.com").Want(http.StatusOK, "Nobody is waiting")
	site.Visitor().Get(two).Want(http.StatusNotFound)
}

func TestResetLink(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin, user := site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com")
	form := admin.Get("/admin").Follow(user.Email).Form(`form[action$="/reset"]`)
	link := form.Submit().Want(http.StatusOK, "only this once").TextOf("#link")
	form.Submit().Want(http.StatusConflict, "no link was made").WantNone("/join/")
	user.Get("/usage").Want(http.StatusOK, "admin@example.com made a link that resets your password")

	elsewhere := site.SignIn(user.Email)
	user.Get(link).Want(http.StatusOK, "Set your password").Form("main form").Set("password", "some other words").Submit().Want(http.StatusOK, "Welcome")
	user.Get("/settings").WantPath("/settings")
	elsewhere.Get("/settings").WantPath("/signin")
}

func TestBarringTakesEffectAtOnce(t *testing.T) {
	t.Parallel()
	const email = "athlete@example.com"
	for name, bar := range map[string]func(admin webtest.Person) *webtest.Page{
		"disable": func(admin webtest.Person) *webtest.Page { return confirm(admin.Get("/admin").Follow(email), "Disable") },
		"remove":  func(admin webtest.Person) *webtest.Page { return confirm(admin.Get("/admin").Follow(email), "Remove") },
		"delete": func(admin webtest.Person) *webtest.Page {
			return confirm(admin.Get("/admin").Follow(email), "Delete now")
		},
		"allowlist": func(admin webtest.Person) *webtest.Page {
			return confirm(admin.Get("/admin/allowlist"), "Take off "+email)
		},
	} {
		t.Run(name, func(t *testing.T) {
			site := webtest.Start(t)
			site.AddKeyRoute("/api/whose")
			admin, user := site.AddAdmin("admin@example.com"), site.AddUser(email)
			_, key := createKey(t, site, user.User, "Key")
			site.WithKey(key).Post("/api/whose", nil).Want(http.StatusOK)

			bar(admin).Want(http.StatusOK)
			user.Get("/settings").WantPath("/signin")
			site.WithKey(key).Post("/api/whose", nil).Want(http.StatusUnauthorized)
			if _, err := site.Accounts.UserByID(t.Context(), user.ID); fitness.Is(err, fitness.NotFound) != (name == "delete") {
				t.Errorf("looking the user up gives %v", err)
			}
		})
	}
}

func TestRolesAndTheLastAdmin(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin, user := site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com")
	self := admin.Get("/admin").Follow(admin.Email)
	for _, link := range []string{"Take role", "Disable", "Remove", "Delete now"} {
		confirm(self, link).Want(http.StatusConflict, "no admin")
	}
	confirm(admin.Get("/admin/allowlist"), "Take off "+admin.Email).Want(http.StatusConflict, "no admin")

	confirm(admin.Get("/admin").Follow(user.Email), "Make admin")
	confirm(self, "Take role").Want(http.StatusOK, "no longer an admin")
	admin.Get("/admin").Want(http.StatusForbidden)

	confirm(user.Get("/admin").Follow(admin.Email), "Disable").Form(`form[action$="/enable"]`).Submit().Want(http.StatusOK, "is enabled")
	site.SignIn(admin.Email)
}

func TestAllowlistSaysWhomARemovalBars(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin := site.AddAdmin("admin@example.com")
	one, two := site.AddUser("one@example.org"), site.AddUser("two@example.org")
	form := admin.Get("/admin/allowlist").Form("/admin/allowlist")
	if page := form.Set("entry", "no domain").Submit().Want(http.StatusBadRequest); page.FieldError("entry") == "" {
		t.Error("a bad entry has no error beside it")
	}
	page := form.Set("entry", "Example.org").Submit().Want(http.StatusOK, "Whole domain · 2 users")

	page = page.Follow("Take off one@example.org").Want(http.StatusOK, "No user loses access").Form("main form").Submit()
	one.Get("/settings").WantPath("/settings")
	page.Follow("Take off @example.org").
		Want(http.StatusOK, "keys of one@example.org for good", "still lets in two@example.org;").Form("main form").Submit()
	one.Get("/settings").WantPath("/signin")
	two.Get("/settings").WantPath("/settings")
	admin.Get("/admin").Want(http.StatusOK, "Not on the allowlist")
}

func TestQuotasAndPolicy(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin, user := site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com")
	_, key := createKey(t, site, user.User, "Key")
	recordCall(t, site, key, "list_activities", account.OutcomeOK)
	admin.Get("/admin").Want(http.StatusOK, "1 of 1,000 calls today · 1 in 30 days")

	page := admin.Get("/admin/server").Form("/admin/server").
		Set("default_quota", "2500").Set("calls_per_minute", "many").Set("raw").Submit().Want(http.StatusBadRequest)
	if page.FieldError("calls_per_minute") == "" {
		t.Error("a bad limit has no error beside it")
	}
	// Saving the page that comes back must change nothing.
	page.Form("/admin/server").Set("calls_per_minute", "60").Submit().Form("/admin/server").Submit().Want(http.StatusOK, "Saved")
	if diff := cmp.Diff(account.Policy{RawOff: true, DefaultQuota: 2500, CallsPerMinute: 60}, must(site.Accounts.Policy(t.Context()))(t)); diff != "" {
		t.Error(diff)
	}

	form := admin.Get("/admin").Follow(user.Email).Form(`form[action$="/quota"]`)
	if page := form.Set("quota", "-5").Submit().Want(http.StatusBadRequest); page.FieldError("quota") == "" || page.Find("#quota").AttrOr("value", "") != "-5" {
		t.Error("a bad quota has no error beside it, or is not kept")
	}
	for quota, want := range map[string]string{"40": "1 of 40 calls", "unlimited": "with no limit", "default": "1 of 2,500 calls"} {
		form.Set("quota", quota).Submit().Want(http.StatusOK, want)
		user.Get("/usage").Want(http.StatusOK, want)
	}
}
