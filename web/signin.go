package web

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

func (s *Server) signInPage(c echo.Context) error {
	next := localPath(c.QueryParam("next"))
	if _, ok := signedIn(c); ok {
		return redirect(c, next)
	}
	s.rememberNext(c, next)
	return s.showSignIn(c, views.Form{Values: url.Values{"next": {next}}})
}

func (s *Server) showSignIn(c echo.Context, form views.Form) error {
	setUp, err := s.Accounts.HasUsers(c.Request().Context())
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.SignInPage(s.ways(), form, setUp))
}

func (s *Server) signIn(c echo.Context) error {
	form := posted(c)
	_, token, err := s.Accounts.SignIn(c.Request().Context(), form.Get("email"), form.Get("password"), clientOf(c))
	if err != nil {
		return refuse(c, err, s.showSignIn)
	}
	if err := s.switchSignIn(c, token); err != nil {
		return err
	}
	return redirect(c, localPath(form.Get("next")))
}

func (s *Server) signOut(c echo.Context) error {
	if err := s.switchSignIn(c, ""); err != nil {
		return err
	}
	return done(c, "/signin", "You are signed out.")
}

// switchSignIn ends the browser's sign-in, if it has one, and gives it a new
// session with this token, which is empty for none.
func (s *Server) switchSignIn(c echo.Context, token string) error {
	old, ok := signedIn(c)
	if !ok {
		old, ok = signedInLeaving(c)
	}
	if ok {
		// Using a reset link has ended it already.
		err := s.Accounts.RevokeSignIn(c.Request().Context(), old.User, old.SignIn.ID)
		if err != nil && !fitness.Is(err, fitness.NotFound) {
			return err
		}
	}
	browser := sessionOf(c).get(browserValue)
	sessionOf(c).renew(token)
	if token != "" && browser != "" {
		// Another tab may still be at a provider.
		sessionOf(c).set(browserValue, browser)
	}
	s.forgetNext(c)
	return nil
}

func clientOf(c echo.Context) account.Client {
	return account.Client{IP: c.RealIP(), UserAgent: c.Request().UserAgent()}
}

// localPath returns next if it is a path on this site, and "/" otherwise.
// Browsers read a backslash as a slash and skip tabs and line breaks, and
// PostgreSQL stores neither a NUL nor invalid UTF-8.
func localPath(next string) string {
	if !utf8.ValidString(next) || strings.ContainsFunc(next, unicode.IsControl) {
		return "/"
	}
	_, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
