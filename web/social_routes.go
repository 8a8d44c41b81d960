package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/identity"
)

// SocialConfig is the part of Config for outside identities. Both fields are optional.
type SocialConfig struct {
	// Providers are where people can sign in.
	Providers identity.Providers
	// Issuer is the outside authorization server whose tokens /mcp also takes.
	Issuer *identity.Issuer
}

func (s *Server) socialRoutes(to gates) {
	to.visitor.POST("/signin/provider", s.signInThroughProvider)
	to.visitor.POST("/signin/link", s.openPastedLink)
	to.open.POST("/signin/:provider/callback", s.relayCallback)
	to.visitor.GET("/signin/:provider/callback", s.callback)
	to.visitor.GET("/welcome/:token", s.newcomerPage)
	to.visitor.POST("/welcome/:token", s.welcome)
	to.visitor.POST("/welcome/:token/request", s.askForAccess)

	to.user.POST("/settings/identities", s.ownerOnly(s.linkProvider))
	to.user.GET("/settings/identities/:id/unlink", s.confirmUnlink)
	to.user.POST("/settings/identities/:id/unlink", s.unlink)
	to.user.POST("/settings/identities/:id/allow", s.allowIssuer)
	to.user.POST("/settings/claims/:id/confirm", s.ownerOnly(s.confirmClaim))

	to.admin.POST("/admin/requests/:id/approve", s.approveRequest)
	to.admin.POST("/admin/requests/:id/dismiss", s.dismissRequest)
}

// authenticate finds the caller of a bearer credential. The outside issuer's
// tokens are made out to /mcp, and so are good nowhere else.
func (s *Server) authenticate(c echo.Context, credential string) (account.Caller, error) {
	ctx := c.Request().Context()
	if s.Issuer == nil || c.Path() != "/mcp" || !identity.IsJWT(credential) {
		return s.Accounts.Authenticate(ctx, credential)
	}
	proof, err := s.Issuer.Verify(ctx, credential)
	if err != nil {
		return account.Caller{}, err
	}
	return s.Accounts.AuthenticateProof(ctx, proof)
}
