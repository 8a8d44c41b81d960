package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

// joinPage leaves the link usable, since chat apps fetch links to preview them.
func (s *Server) joinPage(c echo.Context) error { return s.showJoin(c, views.Form{}) }

func (s *Server) showJoin(c echo.Context, form views.Form) error {
	link, err := s.Accounts.Link(c.Request().Context(), c.Param("token"))
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.JoinPage(link, form))
}

func (s *Server) join(c echo.Context) error {
	form := posted(c)
	join := account.Join{Email: form.Get("email"), Password: form.Get("password"), Timezone: form.Get("timezone")}
	joined, token, err := s.Accounts.UseLink(c.Request().Context(), c.Param("token"), join, clientOf(c))
	if err != nil {
		return refuse(c, err, s.showJoin)
	}
	if err := s.switchSignIn(c, token); err != nil {
		return err
	}
	return done(c, "/", "Welcome. Your password is set, and you are signed in as "+joined.User.Email+".")
}
