package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

func (s *Server) confirmRevokeKey(c echo.Context) error {
	grant, err := s.grantParam(c)
	if err != nil {
		return err
	}
	confirmation := views.Confirmation{
		Question:    "Revoke “" + grant.Name + "”?",
		Consequence: "Any agent that uses this key loses access at once. This cannot be undone, but you can make a new key.",
		Verb:        "Revoke the key", Cancel: "/keys",
	}
	if grant.Kind != account.KeyGrant {
		confirmation.Consequence, confirmation.Verb = "The agent loses access at once, until you allow it again.", "Revoke the agent"
	}
	return s.show(c, views.ConfirmPage(confirmation))
}

func (s *Server) revokeKey(c echo.Context) error {
	grant, err := s.grantParam(c)
	if err != nil {
		return err
	}
	if err := s.Accounts.RevokeGrant(c.Request().Context(), userOf(c), grant.ID); err != nil {
		return err
	}
	what := "The agent"
	if grant.Kind == account.KeyGrant {
		what = "The key"
	}
	return done(c, "/keys", what+" “"+grant.Name+"” is revoked.")
}
