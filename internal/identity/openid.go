package identity

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"

	"github.com/markbates/goth"
	"github.com/markbates/goth/providers/openidConnect"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

func (s Settings) oidcName() string {
	return cmp.Or(fitness.CleanLine(s.OIDCName, 40), nameOf(s.OIDCIssuer))
}

func newOpenID(s Settings, env Env) (*Provider, error) {
	required := map[string]string{"ISSUER": s.OIDCIssuer, "CLIENT_ID": s.OIDCClientID, "CLIENT_SECRET": s.OIDCClientSecret}
	if on, err := configured("MUSETTE_OIDC_", required, s.OIDCName); !on {
		return nil, err
	}
	if err := checkURL(s.OIDCIssuer); err != nil {
		return nil, fmt.Errorf("MUSETTE_OIDC_ISSUER %w", err)
	}
	signer := newSigner(env, s.OIDCIssuer, "")
	return &Provider{
		ID: "oidc", Name: s.oidcName(), Issuer: s.OIDCIssuer, pkce: true, nonce: true,
		open: func(ctx context.Context, callback string, client *http.Client) (goth.Provider, error) {
			found, err := signer.discover(ctx)
			if err != nil {
				return nil, err
			}
			provider, err := openidConnect.NewCustomisedURL(s.OIDCClientID, s.OIDCClientSecret, callback,
				found.AuthURL, found.TokenURL, found.Issuer, found.UserInfoURL, "", "openid", "email")
			if err != nil {
				return nil, err
			}
			provider.HTTPClient = client
			return provider, nil
		},
		prove: func(ctx context.Context, e exchange) (account.Proof, error) {
			var session openidConnect.Session
			if err := e.authorize(&session); err != nil {
				return account.Proof{}, err
			}
			said, err := signer.verifyIDToken(ctx, session.IDToken, s.OIDCClientID, e.trip)
			if err == nil && said.Email == "" {
				said, err = signer.userInfo(ctx, session.AccessToken, said)
			}
			// The operator chose this issuer as the one that knows their people.
			return account.Proof{Subject: said.Subject, Emails: said.verifiedEmails(), Authoritative: true}, err
		},
	}, nil
}

// verifyIDToken also checks that the token was made for this client on this trip.
func (s *signer) verifyIDToken(ctx context.Context, token, clientID string, trip account.Trip) (claims, error) {
	said, err := s.verify(ctx, token, clientID)
	switch {
	case err != nil:
		return claims{}, err
	case said.Nonce == "" || subtle.ConstantTimeCompare([]byte(said.Nonce), []byte(trip.Nonce)) != 1:
		return claims{}, errors.New("the ID token has the wrong nonce")
	case cmp.Or(said.Party, clientID) != clientID:
		return claims{}, errors.New("the ID token was issued to another client")
	}
	return said, nil
}

// userInfo is for the providers that keep the address out of the ID token.
func (s *signer) userInfo(ctx context.Context, accessToken string, inToken claims) (claims, error) {
	found, err := s.discover(ctx)
	if err != nil || found.UserInfoURL == "" {
		return inToken, err
	}
	said, err := getJSON[claims](ctx, s.env, found.UserInfoURL, accessToken)
	if err != nil {
		return claims{}, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	if said.Subject != inToken.Subject {
		return claims{}, errors.New("the userinfo endpoint describes someone else")
	}
	return said, nil
}
