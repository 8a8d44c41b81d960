package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net/url"

	"github.com/musette/musette/internal/secret"
)

// Request is a client's own call: for tokens, a device code or a revocation.
type Request struct {
	Peer
	// Form is the body. Nothing is taken from the query, which ends up in logs.
	Form url.Values
	// BasicID and BasicSecret are from the Authorization header, as they were sent.
	BasicID, BasicSecret string
}

// authenticate returns the client that a request is from. A client with a
// secret may send it either way, since many ignore the method they registered.
func (s *Service) authenticate(ctx context.Context, r Request) (client, error) {
	if err := checkSingle(r.Form, "client_id", "client_secret", "client_assertion", "client_assertion_type",
		"grant_type", "code", "code_verifier", "redirect_uri", "refresh_token", "device_code", "token"); err != nil {
		return client{}, err
	}
	basicID, formID, assertion := unescaped(r.BasicID), r.Form.Get("client_id"), r.Form.Get("client_assertion")
	if basicID != "" && formID != "" && basicID != formID {
		return client{}, refusal(InvalidClient, "The Authorization header and client_id name different clients.")
	}
	id := cmp.Or(basicID, formID, claimedSubject(assertion))
	if id == "" {
		return client{}, refusal(InvalidClient, "The request names no client. Send client_id in a URL-encoded body.")
	}
	c, err := s.findClient(ctx, r.Peer, id)
	if err != nil {
		return client{}, err
	}
	sent := secret.Hash(cmp.Or(unescaped(r.BasicSecret), r.Form.Get("client_secret")))
	switch {
	case assertion != "":
		return c, s.checkAssertion(ctx, r, c)
	case c.public, subtle.ConstantTimeCompare([]byte(sent), []byte(c.secretHash)) == 1:
		return c, nil
	}
	return client{}, refusal(InvalidClient, "The client must prove who it is by %s, and that is missing or wrong.", c.AuthMethod)
}

// unescaped undoes the form encoding of Basic credentials (RFC 6749, 2.3.1).
func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}
