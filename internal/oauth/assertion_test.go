package oauth_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/safehttp/safehttptest"
)

const keysURL = "https://agent.example.com/jwks.json"

func newKey() crypto.Signer { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func keySet(key crypto.Signer) []byte {
	return must(json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public()}}}))
}

func (s *server) claims(client string) jwt.Claims {
	return jwt.Claims{Issuer: client, Subject: client, Audience: jwt.Audience{issuer + oauth.TokenPath}, ID: rand.Text(), Expiry: jwt.NewNumericDate(s.now().Add(5 * time.Minute))}
}

func sign(algorithm jose.SignatureAlgorithm, key any, claims jwt.Claims) string {
	return must(jwt.Signed(must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil))).Claims(claims).Serialize())
}

func (s *server) redeemWith(client, assertion string, changes ...string) oauth.ErrorCode {
	return outcome(s.redeem(client, s.code(client), append([]string{"client_assertion_type", oauth.AssertionType, "client_assertion", assertion}, changes...)...))
}

func TestAssertionsAreChecked(t *testing.T) {
	s, key := newServer(t), newKey()
	client := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback}, AuthMethod: oauth.AuthPrivateKeyJWT, JWKS: keySet(key)})).ClientID
	at := func(d time.Duration) *jwt.NumericDate { return jwt.NewNumericDate(s.now().Add(d)) }
	for name, spoil := range map[string]func(*jwt.Claims){
		"no aud":      func(c *jwt.Claims) { c.Audience = nil },
		"foreign aud": func(c *jwt.Claims) { c.Audience = jwt.Audience{"https://other.example.com"} },
		"shared aud":  func(c *jwt.Claims) { c.Audience = jwt.Audience{issuer, "https://other.example.com"} },
		"no exp":      func(c *jwt.Claims) { c.Expiry = nil },
		"expired":     func(c *jwt.Claims) { c.Expiry = at(-2 * time.Minute) },
		"far exp":     func(c *jwt.Claims) { c.Expiry = at(2 * time.Hour) },
		"early":       func(c *jwt.Claims) { c.NotBefore = at(3 * time.Minute) },
		"no jti":      func(c *jwt.Claims) { c.ID = "" },
		"other iss":   func(c *jwt.Claims) { c.Issuer = "other" },
		"other sub":   func(c *jwt.Claims) { c.Subject = "other" },
	} {
		claims := s.claims(client)
		spoil(&claims)
		equal(t, s.redeemWith(client, sign(jose.ES256, key, claims)), oauth.InvalidClient, name)
	}
	claims := s.claims(client)
	claims.Audience, claims.Expiry = jwt.Audience{issuer}, at(time.Hour)
	good := sign(jose.ES256, key, claims)
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(good, ".")[1] + "."
	for _, assertion := range []string{"", "garbage", unsigned, sign(jose.ES256, newKey(), claims), sign(jose.HS256, keySet(key), claims)} {
		equal(t, s.redeemWith(client, assertion), oauth.InvalidClient, assertion)
	}
	equal(t, s.redeemWith(client, good, "client_assertion_type", "other"), oauth.InvalidClient)
	equal(t, s.redeemWith(client, good, "client_id", ""), accepted)
	s.advance(time.Hour + 30*time.Second)
	ok(t, s.accounts.Prune(t.Context()))
	equal(t, s.redeemWith(client, good), oauth.InvalidClient, "replayed while still valid")
}

func TestADocumentMayOfferNoneBesideItsKeys(t *testing.T) {
	s, key := newServer(t), must(rsa.GenerateKey(rand.Reader, 2048))
	s.internet.Serve(keysURL, string(keySet(key)))
	const withKeys = `,"token_endpoint_auth_method":"private_key_jwt","jwks_uri":"` + keysURL + `"`
	for id, c := range map[string]struct {
		more    string
		without oauth.ErrorCode
	}{
		documentURL + "/strict": {withKeys, oauth.InvalidClient},
		documentURL + "/either": {withKeys + `,"token_endpoint_auth_methods_supported":["none","private_key_jwt"]`, accepted},
	} {
		s.internet.Serve(id, documentOf(id, c.more))
		equal(t, s.redeemWith(id, sign(jose.RS256, key, s.claims(id))), accepted, id)
		equal(t, s.redeemWith(id, sign(jose.ES256, newKey(), s.claims(id))), oauth.InvalidClient, id)
		equal(t, outcome(s.redeem(id, s.code(id))), c.without, id)
	}
}

func TestKeySetsAreFollowedOnThePublicInternetOnly(t *testing.T) {
	s, old, current := newServer(t), newKey(), newKey()
	client := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback}, AuthMethod: oauth.AuthPrivateKeyJWT, JWKSURI: keysURL})).ClientID
	try := func(key crypto.Signer) oauth.ErrorCode {
		return s.redeemWith(client, sign(jose.ES256, key, s.claims(client)))
	}
	s.internet.Serve(keysURL, string(keySet(old)))
	s.internet.Point("agent.example.com", "192.168.1.2")
	equal(t, try(old), oauth.InvalidClient)
	equal(t, len(s.internet.Dialed()), 0)

	s.internet.Point("agent.example.com", safehttptest.PublicAddress)
	equal(t, try(old), accepted)
	s.internet.Serve(keysURL, string(keySet(current)))
	s.advance(time.Minute)
	equal(t, try(current), accepted)
	equal(t, try(old), oauth.InvalidClient)
	equal(t, len(s.internet.Dialed()), 2)

	for body, want := range map[string]oauth.ErrorCode{`{"error":"Back soon"}`: accepted, `{"keys":[]}`: oauth.InvalidClient} {
		s.internet.Serve(keysURL, body)
		s.advance(oauth.MaxDocumentLife)
		equal(t, try(current), want, body)
	}
}

func TestAssertionsAreLimitedUntilAClientIsAllowed(t *testing.T) {
	s, key := newServer(t), newKey()
	client := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback}, AuthMethod: oauth.AuthPrivateKeyJWT, JWKS: keySet(key)})).ClientID
	try := func() oauth.ErrorCode {
		return outcome(s.redeem(client, "unknown", "client_assertion_type", oauth.AssertionType, "client_assertion", sign(jose.ES256, key, s.claims(client))))
	}
	for range oauth.AssertionsPerHour {
		equal(t, try(), oauth.InvalidGrant)
	}
	rows := s.count("counters")
	equal(t, try(), limited)
	equal(t, s.count("counters"), rows)
	equal(t, s.redeemWith(client, sign(jose.ES256, key, s.claims(client))), accepted)
}
