package identity

import (
	"cmp"
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
)

// clockSkew is how far ahead an issuer's clock may be. Expiry gets no such grace.
const clockSkew = time.Minute

// errUnreachable marks a failure that is no fault of the token or the person.
var errUnreachable = errors.New("cannot be reached")

// algorithms are asymmetric only: with another, a public key would pass for a secret.
func algorithms() []jose.SignatureAlgorithm {
	return []jose.SignatureAlgorithm{
		jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
	}
}

// discovery is the part of an OpenID configuration that is used.
type discovery struct {
	Issuer      string `json:"issuer"`
	AuthURL     string `json:"authorization_endpoint"`
	TokenURL    string `json:"token_endpoint"`
	UserInfoURL string `json:"userinfo_endpoint"`
	KeysURL     string `json:"jwks_uri"`
}

// signer is an issuer of signed tokens. It is first contacted when it is needed.
type signer struct {
	env       Env
	issuer    string
	discovery cache[discovery]
	keys      cache[[]jose.JSONWebKey]
}

// newSigner finds the keys by discovery when keysURL is empty.
func newSigner(env Env, issuer, keysURL string) *signer {
	s := &signer{env: env, issuer: issuer}
	s.discovery.env, s.discovery.fetch = env, s.fetchDiscovery
	s.keys.env, s.keys.fetch = env, func(ctx context.Context) ([]jose.JSONWebKey, error) { return s.fetchKeys(ctx, keysURL) }
	return s
}

func (s *signer) discover(ctx context.Context) (discovery, error) {
	found, err := s.discovery.get(ctx, func(discovery) bool { return true })
	if err != nil {
		return found, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return found, nil
}

func (s *signer) fetchDiscovery(ctx context.Context) (discovery, error) {
	found, err := getJSON[discovery](ctx, s.env, strings.TrimSuffix(s.issuer, "/")+"/.well-known/openid-configuration", "")
	if err == nil && found.Issuer != s.issuer {
		err = fmt.Errorf("the issuer is set as %q but calls itself %.200q; the two must be equal", s.issuer, found.Issuer)
	}
	return found, err
}

func (s *signer) fetchKeys(ctx context.Context, address string) (keys []jose.JSONWebKey, err error) {
	if address == "" {
		found, err := s.discover(ctx)
		if err != nil {
			return nil, err
		}
		address = found.KeysURL
	}
	set, err := getJSON[struct{ Keys []json.RawMessage }](ctx, s.env, address, "")
	if err != nil {
		return nil, err
	}
	for _, raw := range set.Keys {
		// One key of an unknown kind must not cost the others.
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && cmp.Or(key.Use, "sig") == "sig" {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s lists no public signing key", address)
	}
	return keys, nil
}

// keysFor returns the keys that may have made a signature with this header.
func keysFor(header jose.Header, keys []jose.JSONWebKey) (fitting []crypto.PublicKey) {
	for _, key := range keys {
		if cmp.Or(header.KeyID, key.KeyID) == key.KeyID && cmp.Or(key.Algorithm, header.Algorithm) == header.Algorithm {
			fitting = append(fitting, key.Key)
		}
	}
	return fitting
}

// claims is what a token, or the userinfo endpoint, says of someone.
type claims struct {
	Subject       string  `json:"sub"`
	Email         string  `json:"email"`
	EmailVerified truth   `json:"email_verified"`
	Nonce         string  `json:"nonce"`
	Party         string  `json:"azp"`
	NotBefore     float64 `json:"nbf"`
	// HostedDomain is set by Google for an account that an organisation manages.
	HostedDomain string `json:"hd"`
}

// truth is a boolean that some issuers send as a string.
type truth bool

func (t *truth) UnmarshalJSON(data []byte) error {
	*t = truth(string(data) == "true" || strings.EqualFold(string(data), `"true"`))
	return nil
}

func (c claims) verifiedEmails() []string {
	if !c.EmailVerified {
		return nil
	}
	return []string{c.Email}
}

// verify checks a token's signature, issuer, audience and times. Its errors
// quote nothing that the issuer did not sign, and no address.
func (s *signer) verify(ctx context.Context, token, audience string) (said claims, err error) {
	signed, err := jose.ParseSignedCompact(token, algorithms())
	if err != nil {
		return claims{}, errors.New("the token is not a JWT with an asymmetric signature")
	}
	header := signed.Signatures[0].Header
	keys, err := s.keys.get(ctx, func(keys []jose.JSONWebKey) bool { return len(keysFor(header, keys)) > 0 })
	if err != nil {
		return claims{}, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	// go-oidc's remote key set would fetch again for every unknown key id.
	verified, err := oidc.NewVerifier(s.issuer, &oidc.StaticKeySet{PublicKeys: keysFor(header, keys)},
		&oidc.Config{ClientID: audience, SupportedSigningAlgs: []string{header.Algorithm}, Now: s.env.Now}).Verify(ctx, token)
	if err != nil {
		return claims{}, err
	}
	if verified.Claims(&said) != nil {
		return claims{}, errors.New("a claim of the token has the wrong type")
	}
	if said.NotBefore > float64(s.env.Now().Add(clockSkew).Unix()) {
		return claims{}, errors.New("the token is not valid yet")
	}
	return said, nil
}
