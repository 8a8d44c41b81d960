package identitytest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// TokenLifetime is how long the simulator's JWTs last.
const TokenLifetime = 10 * time.Minute

func newKey(t testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Error(err)
	}
	return key
}

func (c Claims) with(over Claims) Claims {
	maps.Copy(c, over)
	maps.DeleteFunc(c, func(_ string, value any) bool { return value == nil })
	return c
}

func (p Person) claims() Claims {
	return Claims{"sub": p.Subject, "email": p.Email, "email_verified": !p.Unverified}
}

func (s *Simulator) sign(issuer, audience string, claims Claims, over Claims) string {
	now, key := s.now(), s.key
	all := Claims{"iss": issuer, "aud": audience, "iat": now.Unix(), "exp": now.Add(TokenLifetime).Unix()}.with(claims).with(over)
	token := jwt.NewWithClaims(jwt.SigningMethodES256, jwt.MapClaims(all))
	token.Header["kid"] = fmt.Sprint("key-", s.keyID)
	if s.quirks.Forged {
		key = newKey(s.t)
	}
	signed, err := token.SignedString(key)
	if err != nil {
		s.t.Error(err)
	}
	s.secrets = append(s.secrets, signed)
	return signed
}

// AccessToken is a JWT of the OpenID provider for a resource, with over laid on its claims.
func (s *Simulator) AccessToken(person Person, audience string, over Claims) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sign(s.Issuer, audience, person.claims(), over)
}

// RotateKey signs with a new key from now on, and withdraws the old one.
func (s *Simulator) RotateKey() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key, s.keyID = newKey(s.t), s.keyID+1
}

// KeyFetches is how often the keys have been served.
func (s *Simulator) KeyFetches() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keyFetches
}

func (s *Simulator) serveKeys(w http.ResponseWriter, _ *http.Request) {
	s.keyFetches++
	point, err := s.key.PublicKey.Bytes()
	if err != nil {
		s.t.Error(err)
		return
	}
	encode := new(jwt.Token).EncodeSegment
	writeJSON(w, http.StatusOK, Claims{"keys": []Claims{
		{"kty": "a kind from the future", "kid": "other"},
		{"kty": "EC", "crv": "P-256", "use": "sig", "alg": "ES256", "kid": fmt.Sprint("key-", s.keyID), "x": encode(point[1:33]), "y": encode(point[33:])},
	}})
}

// isAppleSecret checks the JWT that Apple takes for a client secret.
func (s *Simulator) isAppleSecret(secret string) bool {
	token, err := jwt.Parse(secret, func(*jwt.Token) (any, error) { return &s.appleKey.PublicKey, nil },
		jwt.WithValidMethods([]string{"ES256"}), jwt.WithIssuer(appleTeamID), jwt.WithSubject(ClientID),
		jwt.WithAudience("https://appleid.apple.com"), jwt.WithExpirationRequired(), jwt.WithIssuedAt(), jwt.WithTimeFunc(s.now))
	if err != nil {
		return false
	}
	expiry, err := token.Claims.GetExpirationTime()
	return err == nil && token.Header["kid"] == appleKeyID && expiry.Before(s.now().AddDate(0, 6, 0))
}
