package identity

import (
	"context"
	"net/http"

	"github.com/markbates/goth"
	"github.com/markbates/goth/providers/google"

	"github.com/musette/musette/internal/account"
)

const googleIssuer = "https://accounts.google.com"

func newGoogle(s Settings, env Env) (*Provider, error) {
	if on, err := configured("MUSETTE_GOOGLE_", map[string]string{"CLIENT_ID": s.GoogleClientID, "CLIENT_SECRET": s.GoogleClientSecret}); !on {
		return nil, err
	}
	signer := newSigner(env, googleIssuer, "")
	return &Provider{
		ID: "google", Name: "Google", Issuer: googleIssuer, pkce: true, nonce: true,
		open: func(_ context.Context, callback string, client *http.Client) (goth.Provider, error) {
			provider := google.New(s.GoogleClientID, s.GoogleClientSecret, callback, "openid", "email")
			provider.HTTPClient = client
			// goth asks for a refresh token unless told otherwise.
			provider.SetAccessType("online")
			provider.SetPrompt("select_account")
			return provider, nil
		},
		prove: func(ctx context.Context, e exchange) (account.Proof, error) {
			var session google.Session
			if err := e.authorize(&session); err != nil {
				return account.Proof{}, err
			}
			said, err := signer.verifyIDToken(ctx, session.IDToken, s.GoogleClientID, e.trip)
			// A Google account can also be opened with an address that someone else hosts.
			hosted := domainOf(said.Email) == "gmail.com" || said.HostedDomain != ""
			return account.Proof{Subject: said.Subject, Emails: said.verifiedEmails(), Authoritative: hosted}, err
		},
	}, nil
}
