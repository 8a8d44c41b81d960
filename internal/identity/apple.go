package identity

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/markbates/goth"
	"github.com/markbates/goth/providers/apple"
	"golang.org/x/oauth2"

	"github.com/musette/musette/internal/account"
)

const (
	appleIssuer = apple.AppleAudOrIss
	// appleSecretLife is short because each request gets a secret of its own.
	appleSecretLife = 5 * time.Minute
)

func newApple(s Settings, env Env) (*Provider, error) {
	required := map[string]string{"CLIENT_ID": s.AppleClientID, "TEAM_ID": s.AppleTeamID, "KEY_ID": s.AppleKeyID, "PRIVATE_KEY": s.ApplePrivateKey}
	if on, err := configured("MUSETTE_APPLE_", required); !on {
		return nil, err
	}
	if _, err := s.appleSecret(env.Now()); err != nil {
		return nil, err
	}
	signer := newSigner(env, appleIssuer, appleIssuer+"/auth/keys")
	return &Provider{
		ID: "apple", Name: "Apple", Issuer: appleIssuer, nonce: true,
		open: func(_ context.Context, callback string, client *http.Client) (goth.Provider, error) {
			secret, err := s.appleSecret(env.Now())
			return apple.New(s.AppleClientID, secret, callback, client, apple.ScopeEmail), err
		},
		prove: func(ctx context.Context, e exchange) (account.Proof, error) {
			// goth's own exchange for Apple has no deadline, ignores the client
			// that it was given, and hides the ID token with its nonce.
			provider := e.provider.(*apple.Provider)
			config := oauth2.Config{
				ClientID: provider.ClientId(), ClientSecret: provider.Secret(), RedirectURL: provider.RedirectURL(),
				Endpoint: oauth2.Endpoint{TokenURL: appleIssuer + "/auth/token", AuthStyle: oauth2.AuthStyleInParams},
			}
			tokens, err := config.Exchange(goth.ContextForClient(e.client), e.code)
			if err != nil {
				return account.Proof{}, exchangeError(err)
			}
			idToken, _ := tokens.Extra("id_token").(string)
			said, err := signer.verifyIDToken(ctx, idToken, s.AppleClientID, e.trip)
			hosted := slices.Contains([]string{"icloud.com", "me.com", "mac.com", "privaterelay.appleid.com"}, domainOf(said.Email))
			return account.Proof{Subject: said.Subject, Emails: said.verifiedEmails(), Authoritative: hosted}, err
		},
	}, nil
}

func (s Settings) appleSecret(now time.Time) (string, error) {
	secret, err := apple.MakeSecret(apple.SecretParams{
		// Many hosts take only one line for a setting.
		PKCS8PrivateKey: strings.ReplaceAll(s.ApplePrivateKey, `\n`, "\n"),
		TeamId:          s.AppleTeamID, KeyId: s.AppleKeyID, ClientId: s.AppleClientID,
		Iat: int(now.Add(-clockSkew).Unix()), Exp: int(now.Add(appleSecretLife).Unix()),
	})
	if err != nil {
		return "", errors.New("MUSETTE_APPLE_PRIVATE_KEY must be the whole text of the .p8 file from Apple, with its BEGIN and END lines")
	}
	return *secret, nil
}
