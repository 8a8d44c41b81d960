package tymewear

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// refreshAfter is a guess: a token's life is unknown, and only a live one can be refreshed.
const refreshAfter = 12 * time.Hour

// session is what the credentials hold.
type session struct {
	Email    string `json:"email"`
	Password string `json:"password"`
	Token    string `json:"token"`
	ID       string `json:"id"`
	UUID     string `json:"uuid"`
}

func sessionOf(credentials provider.Credentials) (s session) {
	_ = json.Unmarshal(credentials.Secret, &s) // an empty session is refused, and the user asked to sign in
	return s
}

func (s session) credentials(now time.Time) provider.Credentials {
	secret, _ := json.Marshal(s) // strings always encode
	return provider.Credentials{Secret: secret, RenewAt: now.Add(refreshAfter)}
}

// Forms has the one way in.
func (c *Client) Forms(provider.Server) []provider.Form {
	return []provider.Form{{
		Name: "password", Title: "Sign in to Tyme Wear", Button: "Connect", Spaced: true,
		Fields: []provider.Field{
			{Name: "email", Label: "Tyme Wear e-mail", Input: provider.Email},
			{Name: "password", Label: "Tyme Wear password", Input: provider.Password},
		},
	}}
}

// SignIn checks the password and learns the account's ids.
func (c *Client) SignIn(ctx context.Context, server provider.Server, attempt provider.Attempt) (provider.Step, error) {
	s := session{Email: attempt.Values.Get("email"), Password: attempt.Values.Get("password")}
	var err error
	if s.Token, err = c.newToken(ctx, server, s); provider.CauseOf(err) == provider.SignedOut {
		err = fitness.FieldErrorf("password", "Tyme Wear does not accept this e-mail and password. Check them in its app.")
	}
	if err != nil {
		return provider.Step{}, err
	}
	reply, err := c.send(ctx, server, s, Request{Route: GetProfile})
	if err != nil {
		return provider.Step{}, err
	}
	profile, err := ProfileIn(reply)
	if err != nil {
		return provider.Step{}, err
	}
	if s.ID, s.UUID = profile.Text("id"), profile.Text("uuid"); !ValidID(s.UUID) {
		s.UUID = s.ID
	}
	return provider.Step{Account: &provider.Account{ID: s.ID, Credentials: s.credentials(server.Now())}}, nil
}

// newToken signs in with the password. A refusal is a SignedOut failure.
func (c *Client) newToken(ctx context.Context, server provider.Server, s session) (string, error) {
	reply, err := c.send(ctx, server, session{}, Request{Route: postSignIn, Body: map[string]string{"username": s.Email, "password": s.Password}})
	switch {
	case err != nil:
		return "", err
	case reply.Status == http.StatusForbidden && IsPage(reply):
		return "", provider.Failf(provider.Outage, "Something in front of Tyme Wear turned this server away. Try again later.")
	case reply.Status == http.StatusBadRequest, reply.Status == http.StatusUnauthorized, reply.Status == http.StatusForbidden:
		return "", provider.Failf(provider.SignedOut, "Tyme Wear no longer accepts the saved password.")
	}
	body, err := objectIn(reply)
	if err == nil && body.Text("token") == "" {
		err = unreadable()
	}
	return body.Text("token"), err
}

// renew refreshes the token, and failing that signs in again.
func (c *Client) renew(ctx context.Context, server provider.Server, current provider.Credentials) (provider.Credentials, error) {
	s := sessionOf(current)
	reply, err := c.send(ctx, server, s, Request{Route: postRefresh})
	if err == nil && reply.Status == http.StatusTooManyRequests {
		err = reply.Err(vendor)
	}
	if err != nil {
		return provider.Credentials{}, err
	}
	body, err := objectIn(reply)
	switch token, due := body.Text("token"), !server.Now().Before(current.RenewAt); {
	case err == nil && token != "" && token != s.Token:
		s.Token = token
	case err == nil && due:
		// The old token stays. Before it is due, it is renewed only because it was refused.
	default:
		if s.Token, err = c.newToken(ctx, server, s); err != nil {
			return provider.Credentials{}, err
		}
	}
	return s.credentials(server.Now()), nil
}
