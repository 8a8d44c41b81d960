package oauth

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/musette/musette/internal/secret"
)

const (
	// AssertionType is the client_assertion_type of private_key_jwt (RFC 7523).
	AssertionType = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
	// maxAssertionLife bounds how long a used assertion must be remembered.
	maxAssertionLife = time.Hour
	clockLeeway      = time.Minute
	maxKeySetBytes   = 64 << 10
	// These bound the work of checking one signature.
	maxKeys                = 20
	minRSABits, maxRSABits = 2048, 8192
)

func signatureAlgorithms() []jose.SignatureAlgorithm {
	return []jose.SignatureAlgorithm{jose.RS256, jose.PS256, jose.ES256, jose.ES384, jose.EdDSA}
}

// signingKeys returns the usable public keys of a key set, and skips the others.
func signingKeys(body []byte) (keys []jose.JSONWebKey) {
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if json.Unmarshal(body, &set) != nil {
		return nil
	}
	for _, text := range set.Keys[:min(len(set.Keys), maxKeys)] {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) != nil || !key.IsPublic() || !key.Valid() || key.Use == "enc" {
			continue
		}
		if public, ok := key.Key.(*rsa.PublicKey); !ok || public.N.BitLen() >= minRSABits && public.N.BitLen() <= maxRSABits {
			keys = append(keys, key)
		}
	}
	return keys
}

// claimedSubject is the client that an assertion says it is from, unchecked.
func claimedSubject(assertion string) string {
	var claims jwt.Claims
	token, err := jwt.ParseSigned(assertion, signatureAlgorithms())
	if err != nil || token.UnsafeClaimsWithoutVerification(&claims) != nil {
		return ""
	}
	return claims.Subject
}

func (s *Service) checkAssertion(ctx context.Context, r Request, c client) error {
	if c.AuthMethod != AuthPrivateKeyJWT {
		return refusal(InvalidClient, "This client does not use private_key_jwt.")
	}
	token, err := jwt.ParseSigned(r.Form.Get("client_assertion"), signatureAlgorithms())
	if err != nil || r.Form.Get("client_assertion_type") != AssertionType {
		return refusal(InvalidClient, "client_assertion must be a JWT signed with one of %v, of the type %s.", signatureAlgorithms(), AssertionType)
	}
	claims, err := s.verify(ctx, r.Peer, c, token)
	if err != nil {
		return err
	}
	now := s.now()
	// An assertion that also names another server could have come from that one.
	foreign := func(audience string) bool {
		return !isOwnAddress(r.Issuer, audience, "", TokenPath, RevokePath, DeviceStartPath)
	}
	switch {
	case len(claims.Audience) == 0 || slices.ContainsFunc(claims.Audience, foreign):
		return refusal(InvalidClient, "The assertion's aud must be %s.", r.Issuer)
	case claims.ID == "" || claims.Expiry == nil || claims.Expiry.Time().After(now.Add(maxAssertionLife+clockLeeway)):
		return refusal(InvalidClient, "The assertion needs a jti, and an exp within an hour.")
	case claims.ValidateWithLeeway(jwt.Expected{Issuer: c.id, Subject: c.id, Time: now}, clockLeeway) != nil:
		return refusal(InvalidClient, "The assertion has expired or is not valid yet, or its iss or sub is not the client_id.")
	}
	return s.useAssertion(ctx, r.Peer, c, claims.ID)
}

// useAssertion lets a jti work once. Each takes a row, and anyone can register
// a key and sign, so clients that nobody has allowed are limited.
func (s *Service) useAssertion(ctx context.Context, peer Peer, c client, jti string) error {
	allowed, err := s.db.ClientHasGrant(ctx, c.id)
	if err == nil && !allowed {
		err = s.spend(ctx, limit{"assertions", peer.Client.Site(), AssertionsPerHour, time.Hour})
	}
	if err != nil {
		return err
	}
	uses, _, err := s.db.RaiseCounter(ctx, secret.Hash("oauth assertion "+c.id+" "+jti), s.now(), maxAssertionLife+3*clockLeeway)
	if err == nil && uses > 1 {
		return refusal(InvalidClient, "The assertion has been used before. Sign a new one, with a new jti.")
	}
	return err
}

// verify checks the signature. If no published key fits, it looks at the key
// set once more, in case the client has changed its keys.
func (s *Service) verify(ctx context.Context, peer Peer, c client, token *jwt.JSONWebToken) (claims jwt.Claims, err error) {
	keys := signingKeys(c.JWKS)
	published := document{client: c.id, url: c.JWKSURI, kind: "key set", member: "keys", maxBytes: maxKeySetBytes, read: func(body []byte) error {
		if keys = signingKeys(body); len(keys) == 0 {
			return errors.New("It has no public signing key.")
		}
		return nil
	}}
	for _, published.doubted = range []bool{false, true} {
		if c.JWKSURI != "" {
			if err := s.load(ctx, peer, published); err != nil {
				return claims, err
			}
		}
		if slices.ContainsFunc(keys, func(key jose.JSONWebKey) bool { return token.Claims(key.Key, &claims) == nil }) {
			return claims, nil
		}
	}
	return claims, refusal(InvalidClient, "The assertion is not signed by one of the client's keys.")
}
