package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/web/webtest"
)

func TestSignInReturnsToThePageAskedFor(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	site.Visitor().Get("/").WantPath("/signin").Want(http.StatusOK, "no accounts yet", "musette serve")
	accounttest.User(t, site.Accounts, "athlete@example.com")

	refused := site.Visitor().Get("/usage?calls=7").WantPath("/signin").Form("/signin").
		Set("email", "Athlete@example.com").Set("password", "not the password").Submit().
		Want(http.StatusUnauthorized, "is wrong").WantNone("not the password")
	// The address and the way back are kept.
	page := refused.Form("/signin").Set("password", accounttest.Password).Submit().Want(http.StatusOK)
	if got := page.URL.RequestURI(); got != "/usage?calls=7" {
		t.Errorf("ended at %s", got)
	}
}

func TestSignInNeverLeadsToAnotherSite(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	home := user.Get("/").URL.String()
	for _, next := range []string{"https://example.org/", "//example.org", `/\example.org`, "/\t/example.org", "///example.org", "javascript:alert(1)", "example.org", "", "/usage#\x00", "/usage?\xff", "/usage#\u0085"} {
		byForm := site.Visitor().Get("/signin").Form("/signin").
			Set("email", user.Email).Set("password", accounttest.Password).Set("next", next).Submit()
		for _, page := range []*webtest.Page{byForm, user.Get("/signin?next=" + url.QueryEscape(next))} {
			if page.URL.String() != home {
				t.Errorf("next=%q ended at %s, sent on to %q", next, page.URL, page.Header.Get("Location"))
			}
		}
	}
}

func TestWrongPasswordsAreThrottled(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	accounttest.User(t, site.Accounts, "athlete@example.com")
	form := site.Visitor().Get("/signin").Form("/signin").Set("email", "athlete@example.com").Set("password", "not the password")
	for range 100 {
		if form.Submit().Status != http.StatusUnauthorized {
			break
		}
	}
	page := form.Set("password", accounttest.Password).Submit().Want(http.StatusTooManyRequests, "Try again in")
	if page.Header.Get("Retry-After") == "" {
		t.Error("Retry-After is missing")
	}
}

func TestSessionIsRenewedAndEnds(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	accounttest.User(t, site.Accounts, "athlete@example.com")
	withCookie := func(cookie *http.Cookie) *webtest.Page {
		return site.Visitor().Do(http.MethodGet, "/settings", http.Header{"Cookie": {cookie.String()}}, nil)
	}
	client := site.Visitor()
	form := client.Get("/signin").Form("/signin").Set("email", "athlete@example.com").Set("password", accounttest.Password)
	before := client.Cookies()[0]
	form.Submit().Want(http.StatusOK)
	withCookie(before).WantPath("/signin")
	client.Post("/signout", url.Values{"csrf": form.Values["csrf"]}).Want(http.StatusForbidden)

	during := client.Cookies()[0]
	withCookie(during).WantPath("/settings")
	withCookie(&http.Cookie{Name: during.Name, Value: during.Value[:len(during.Value)/2]}).WantPath("/signin").Want(http.StatusOK)
	client.Get("/settings").Form("/signout").Submit().WantPath("/signin").Want(http.StatusOK, "You are signed out.")
	client.Get("/signin").WantNone("You are signed out.")
	withCookie(during).WantPath("/signin")

	client = site.SignIn("athlete@example.com")
	site.Advance(account.SignInLifetime)
	client.Get("/settings").WantPath("/signin")
}

func TestFirstAdminJoins(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	link := account.LinkPath(must(site.Accounts.SetupLink(t.Context()))(t))
	client := site.Visitor()
	page := client.Get(link).Want(http.StatusOK, "database", "all of your data", "reset your password", "make a key", "export your data", "your log")

	page = page.Form("main form").Set("email", "admin@example.com").Set("timezone", "Europe/Paris").Set("password", "short").Submit().Want(http.StatusBadRequest)
	if page.FieldError("password") == "" || page.FieldError("email") != "" {
		t.Errorf("the error is not beside the password: %s", page.TextOf("main"))
	}
	page.Form("main form").Set("password", accounttest.Password).Submit().Want(http.StatusOK, "Welcome")
	if user := must(site.Accounts.UserByEmail(t.Context(), "admin@example.com"))(t); !user.Admin || user.Timezone != "Europe/Paris" {
		t.Errorf("the user is %+v", user)
	}
	client.Get("/admin").Want(http.StatusOK)
	site.Visitor().Get(link).Want(http.StatusNotFound, "has been used")
}
