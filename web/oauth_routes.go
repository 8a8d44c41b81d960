package web

import (
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/oauth"
)

// OAuthConfig is the part of Config for the authorization server.
type OAuthConfig struct {
	OAuth *oauth.Service
}

func (s *Server) oauthRoutes(to gates) {
	// Any agent, from any origin. These take no cookies.
	forAgents := func(method, path string, handler echo.HandlerFunc, first ...echo.MiddlewareFunc) {
		to.open.Add(method, path, handler, append(first, allowAnyOrigin)...)
		to.open.Add(http.MethodOptions, path, preflight(method), allowAnyOrigin)
	}
	forAgents(http.MethodGet, oauth.ResourceMetadataPath, s.resourceMetadata)
	forAgents(http.MethodGet, oauth.ResourceMetadataPath+oauth.ResourcePath, s.resourceMetadata)
	forAgents(http.MethodGet, oauth.ServerMetadataPath, s.serverMetadata)
	forAgents(http.MethodPost, oauth.RegisterPath, s.registerClient, allowBody(oauth.MaxMetadataBytes))
	forAgents(http.MethodPost, oauth.TokenPath, s.fromClient(s.issueTokens))
	forAgents(http.MethodPost, oauth.DeviceStartPath, s.fromClient(s.startDevice))
	forAgents(http.MethodPost, oauth.RevokePath, s.fromClient(s.revokeToken))

	// A signed-in user, who decides.
	to.user.GET(oauth.AuthorizePath, s.consentPage)
	to.user.POST(oauth.AuthorizePath, s.consent)
	to.user.GET(oauth.DevicePagePath, s.devicePage)
	to.user.POST(oauth.DevicePagePath, s.decideDevice)
	to.user.GET("/keys/:id/access", s.accessPage)
	to.user.POST("/keys/:id/access", s.saveAccess)
}

// oauthChallenge is added to the WWW-Authenticate header of a 401. Only /mcp is
// the resource that discovery describes.
func (s *Server) oauthChallenge(c echo.Context) string {
	if c.Path() != oauth.ResourcePath {
		return ""
	}
	return fmt.Sprintf(", resource_metadata=%q, scope=%q", s.baseURL(c)+oauth.ResourceMetadataPath+oauth.ResourcePath, oauth.Scope)
}

func (s *Server) peerOf(c echo.Context) oauth.Peer {
	return oauth.Peer{Issuer: s.baseURL(c), Client: clientOf(c)}
}
