package web

import (
	"cmp"
	"context"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

func (s *Server) settingsPage(c echo.Context) error {
	return s.showSettings(c, views.Settings{Preferences: savedPreferences(userOf(c))})
}

func savedPreferences(user account.User) views.Form {
	return views.Form{Values: url.Values{"timezone": {user.Timezone}, "units": {string(user.Units)}}}
}

// showSettings fills in all of the page but its forms.
func (s *Server) showSettings(c echo.Context, page views.Settings) (err error) {
	current, _ := signedIn(c)
	page.Ways, page.HasPassword, page.Current = s.ways(), current.User.HasPassword, current.SignIn.ID
	if page.SignIns, err = s.Accounts.SignIns(c.Request().Context(), current.User); err != nil {
		return err
	}
	if page.Linked, err = s.linkedAccounts(c); err != nil {
		return err
	}
	if page.SourceChoices, page.Sources.Values, err = s.sourceChoices(c); err != nil {
		return err
	}
	return s.showForm(c, views.Form{Err: cmp.Or(page.Sources.Err, page.Preferences.Err, page.Password.Err, page.Linking.Err)}, views.SettingsPage(page))
}

func (s *Server) saveSettings(c echo.Context) error {
	// Hanging up must not come between saving a zone and acting on it.
	ctx := context.WithoutCancel(c.Request().Context())
	before, form := userOf(c), posted(c)
	after, err := s.Accounts.SaveSettings(ctx, before, account.Settings{Timezone: form.Get("timezone"), Units: account.Units(form.Get("units"))})
	if err != nil {
		return refuse(c, err, func(c echo.Context, form views.Form) error {
			return s.showSettings(c, views.Settings{Preferences: form})
		})
	}
	if after.Timezone != before.Timezone {
		// If this fails, the periodic recovery moves the activities to their new days.
		if err := s.Ingest.Derive(ctx, after.ID); err != nil {
			return err
		}
	}
	return done(c, "/settings", "Your settings are saved.")
}

func (s *Server) changePassword(c echo.Context) error {
	current, _ := signedIn(c)
	form := posted(c)
	if err := s.Accounts.ChangePassword(c.Request().Context(), current, form.Get("old_password"), form.Get("password"), clientOf(c)); err != nil {
		return refuse(c, err, func(c echo.Context, form views.Form) error {
			return s.showSettings(c, views.Settings{Preferences: savedPreferences(current.User), Password: form})
		})
	}
	return done(c, "/settings", "Your password is changed, and your other browsers are signed out. Your keys still work.")
}
