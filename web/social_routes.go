package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
)

// SocialConfig is the part of Config for outside identities.
type SocialConfig struct{}

func (s *Server) socialRoutes(gates) {}

// authenticate finds the caller of a bearer credential.
func (s *Server) authenticate(c echo.Context, credential string) (account.Caller, error) {
	return s.Accounts.Authenticate(c.Request().Context(), credential)
}
