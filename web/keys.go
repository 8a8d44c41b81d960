package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

func (s *Server) keysPage(c echo.Context) error {
	return s.showKeys(c, views.Form{Values: accessValues(account.PresetRead())})
}

func (s *Server) showKeys(c echo.Context, form views.Form) error {
	grants, err := s.Accounts.Grants(c.Request().Context(), userOf(c))
	if err != nil {
		return err
	}
	offer, err := s.offer(c)
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.KeysPage(grants, offer, form))
}

func (s *Server) offer(c echo.Context) (views.Offer, error) {
	policy, err := s.Accounts.Policy(c.Request().Context())
	return views.Offer{ToolCounts: s.Tools.Counts(), WriteOff: policy.WriteOff, RawOff: policy.RawOff}, err
}

// grantParam is the user's own grant that the route names.
func (s *Server) grantParam(c echo.Context) (account.Grant, error) {
	id, err := idParam(c)
	if err != nil {
		return account.Grant{}, err
	}
	return s.Accounts.Grant(c.Request().Context(), userOf(c), id)
}

func (s *Server) keyPage(c echo.Context) error {
	grant, err := s.grantParam(c)
	if err != nil {
		return err
	}
	offer, err := s.offer(c)
	if err != nil {
		return err
	}
	return s.show(c, views.KeyPage(s.keyView(c, grant, offer)))
}

func (s *Server) keyView(c echo.Context, grant account.Grant, offer views.Offer) views.Key {
	return views.Key{Grant: grant, Offer: offer, BaseURL: s.baseURL(c), Local: isLoopback(s.PublicURL.Hostname())}
}
