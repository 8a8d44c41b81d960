package web

import (
	"net/url"
	"reflect"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

func (s *Server) accessPage(c echo.Context) error {
	grant, err := s.grantParam(c)
	if err != nil {
		return err
	}
	if grant.RevokedAt != nil {
		return redirect(c, views.KeyPath(grant))
	}
	return s.showAccess(c, grant, views.Form{Values: accessValues(grant.Access)})
}

func (s *Server) showAccess(c echo.Context, grant account.Grant, form views.Form) error {
	offer, err := s.offer(c)
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.AccessPage(grant, offer, form))
}

func (s *Server) saveAccess(c echo.Context) error {
	grant, err := s.grantParam(c)
	if err != nil {
		return err
	}
	access, err := readAccess(posted(c))
	if err == nil {
		err = s.Accounts.SetAccess(c.Request().Context(), userOf(c), grant.ID, access)
	}
	if err != nil {
		return refuse(c, err, func(c echo.Context, form views.Form) error { return s.showAccess(c, grant, form) })
	}
	return done(c, views.KeyPath(grant), "Saved. It holds from the next call; an agent may need a restart to see new tools.")
}

// accessValues fills in the form that readAccess reads.
func accessValues(access account.Access) url.Values {
	form := url.Values{"preset": {views.PresetCustom}}
	for _, preset := range []string{views.PresetRead, views.PresetCoach, views.PresetEverything} {
		if its, _ := readAccess(url.Values{"preset": {preset}}); reflect.DeepEqual(its, access) {
			form.Set("preset", preset)
		}
	}
	for _, toolset := range access.Toolsets {
		form.Add("toolsets", string(toolset))
	}
	for _, toolset := range access.Write {
		form.Add("write", string(toolset))
	}
	for name, on := range map[string]bool{"location": access.Location, "raw": access.Raw, "upload": access.Upload, "compact": access.Compact} {
		if on {
			form.Set(name, "on")
		}
	}
	return form
}
