package web

import "github.com/labstack/echo/v4"

// OAuthConfig is the part of Config for the authorization server.
type OAuthConfig struct{}

func (s *Server) oauthRoutes(gates) {}

// oauthChallenge is added to the WWW-Authenticate header of a 401.
func (s *Server) oauthChallenge(echo.Context) string { return "" }
