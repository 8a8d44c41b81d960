package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/views"
)

func (s *Server) confirmRevokeKey(c echo.Context) error {
	grant, err := s.grantParam(c)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question:    "Revoke “" + grant.Name + "”?",
		Consequence: "Any agent that uses this key loses access at once. This cannot be undone, but you can make a new key.",
		Verb:        "Revoke the key", Cancel: "/keys",
	}))
}

func (s *Server) revokeKey(c echo.Context) error {
	grant, err := s.grantParam(c)
	if err != nil {
		return err
	}
	if err := s.Accounts.RevokeGrant(c.Request().Context(), userOf(c), grant.ID); err != nil {
		return err
	}
	return done(c, "/keys", "The key “"+grant.Name+"” is revoked.")
}
