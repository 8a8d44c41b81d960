package web_test

import (
	"net/http"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/web/webtest"
)

func TestSettings(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	page := user.Get("/settings").Form("/settings").Set("timezone", "Mars/Olympus").Set("units", "imperial").Submit().Want(http.StatusBadRequest)
	form := page.Form("/settings")
	if page.FieldError("timezone") == "" || form.Values.Get("timezone") != "Mars/Olympus" {
		t.Errorf("the error or what was typed is missing: %s", page.TextOf("main"))
	}
	form.Set("timezone", "Asia/Tokyo").Submit().Want(http.StatusOK, "saved", "19:00 on Monday")
	if saved := must(site.Accounts.UserByID(t.Context(), user.ID))(t); saved.Timezone != "Asia/Tokyo" || saved.Units != account.Imperial {
		t.Errorf("the user has %s and %s", saved.Timezone, saved.Units)
	}
}

func TestChangingThePasswordSignsOthersOut(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	other := site.SignIn(user.Email)
	form := user.Get("/settings").Form("/settings/password").Set("password", "some other words")
	if page := form.Set("old_password", "not the password").Submit().Want(http.StatusBadRequest).WantNone("some other words"); page.FieldError("old_password") == "" {
		t.Errorf("the error is not beside the old password: %s", page.TextOf("main"))
	}
	other.Get("/settings").WantPath("/settings")

	form.Set("old_password", accounttest.Password).Submit().WantPath("/settings").Want(http.StatusOK, "password is changed")
	other.Get("/settings").WantPath("/signin").Form("/signin").
		Set("email", user.Email).Set("password", "some other words").Submit().WantPath("/settings")
}

func TestEndingSignIns(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	phone := site.Visitor()
	phone.Header.Set("User-Agent", "Mozilla/5.0 (Android 16) Firefox/150.0")
	phone.Get("/signin").Form("/signin").Set("email", user.Email).Set("password", accounttest.Password).Submit()
	second, third := site.SignIn(user.Email), site.SignIn(user.Email)

	question := user.Get("/settings").Want(http.StatusOK, "This one").Follow("Sign out Firefox on Android")
	phone.Get("/settings").WantPath("/settings")
	page := question.Form("main form").Submit()
	phone.Get("/settings").WantPath("/signin")
	second.Get("/settings").WantPath("/settings")

	page.Follow("Sign out everywhere else").Form("main form").Submit().WantPath("/settings")
	second.Get("/settings").WantPath("/signin")
	third.Get("/settings").WantPath("/signin")
}
