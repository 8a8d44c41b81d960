package web

import (
	"cmp"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

// joinPage leaves the link usable, since chat apps fetch links to preview them.
func (s *Server) joinPage(c echo.Context) error {
	next := localPath(cmp.Or(c.QueryParam("next"), s.rememberedNext(c)))
	return s.showJoin(c, views.Form{Values: url.Values{"next": {next}, "revoke": {"on"}}})
}

func (s *Server) showJoin(c echo.Context, form views.Form) error {
	link, err := s.Accounts.Link(c.Request().Context(), c.Param("token"))
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.JoinPage(s.ways(), link, form))
}

func (s *Server) join(c echo.Context) error {
	form := posted(c)
	next, keep := localPath(form.Get("next")), !form.Has("revoke")
	if form.Has("provider") {
		if err := s.setOut(c, account.NewTrip{Next: next, LinkToken: c.Param("token"), Timezone: form.Get("timezone"), KeepAccess: keep}); err != nil {
			return refuse(c, err, s.showJoin)
		}
		return nil
	}
	join := account.Join{Email: form.Get("email"), Password: form.Get("password"), Timezone: form.Get("timezone"), KeepAccess: keep}
	joined, token, err := s.Accounts.UseLink(c.Request().Context(), c.Param("token"), join, clientOf(c))
	if err != nil {
		return refuse(c, err, s.showJoin)
	}
	if err := s.switchSignIn(c, token); err != nil {
		return err
	}
	return done(c, next, "Welcome. Your password is set, and you are signed in as "+joined.User.Email+".")
}
