package identity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

const maxToken = 16 << 10

// Issuer is the outside authorization server whose JWTs /mcp accepts.
type Issuer struct {
	// URL is its issuer identifier, as its tokens spell it.
	URL string

	name, audience string
	signer         *signer
}

// NewIssuer returns the outside issuer, or nil if none is set. It makes no
// request. resource is the URL of /mcp, which is the default audience.
func NewIssuer(s Settings, resource string, env Env) (*Issuer, error) {
	if on, err := configured("MUSETTE_JWT_", map[string]string{"ISSUER": s.JWTIssuer}, s.JWTAudience, s.JWTKeysURL); !on {
		return nil, err
	}
	setting, address := "MUSETTE_JWT_ISSUER", s.JWTIssuer
	if s.JWTKeysURL != "" {
		// Then the issuer is only compared, and need not be a URL.
		setting, address = "MUSETTE_JWT_JWKS_URL", s.JWTKeysURL
	}
	if err := checkURL(address); err != nil {
		return nil, fmt.Errorf("%s %w", setting, err)
	}
	name := nameOf(s.JWTIssuer)
	if s.JWTIssuer == s.OIDCIssuer {
		name = s.oidcName()
	}
	return &Issuer{URL: s.JWTIssuer, name: name, audience: cmp.Or(s.JWTAudience, resource), signer: newSigner(env, s.JWTIssuer, s.JWTKeysURL)}, nil
}

// IsJWT reports whether a bearer credential has the shape of a JWT, which no
// credential of Musette's own has.
func IsJWT(bearer string) bool { return len(bearer) <= maxToken && strings.Count(bearer, ".") == 2 }

// Verify returns what a token proves. It is Unavailable when the issuer's keys
// cannot be had, and Unauthorized for any fault of the token.
func (i *Issuer) Verify(ctx context.Context, token string) (account.Proof, error) {
	said, err := i.signer.verify(ctx, token, i.audience)
	if errors.Is(err, errUnreachable) {
		return account.Proof{}, fitness.Errorf(fitness.Unavailable, "The keys of %s cannot be fetched, so the token cannot be checked. Try again in a minute.", i.name)
	}
	if err != nil {
		i.signer.env.Log.DebugContext(ctx, "refused a token of the outside issuer", "error", err)
		return account.Proof{}, fitness.Errorf(fitness.Unauthorized, "The token is expired, not signed by %s, or not meant for this server. Sign in again for a new one.", i.name)
	}
	return account.Proof{Issuer: i.URL, Subject: said.Subject, Provider: i.name, Emails: said.verifiedEmails(), Authoritative: true}, nil
}
