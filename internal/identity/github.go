package identity

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/markbates/goth"
	"github.com/markbates/goth/providers/github"

	"github.com/musette/musette/internal/account"
)

type githubUser struct {
	// ID stays when the account is renamed; its login name may pass to someone else.
	ID int64 `json:"id"`
}

type githubEmail struct {
	Email    string `json:"email"`
	Primary  bool   `json:"primary"`
	Verified bool   `json:"verified"`
}

func newGitHub(s Settings, env Env) (*Provider, error) {
	if on, err := configured("MUSETTE_GITHUB_", map[string]string{"CLIENT_ID": s.GitHubClientID, "CLIENT_SECRET": s.GitHubClientSecret}); !on {
		return nil, err
	}
	return &Provider{
		ID: "github", Name: "GitHub", Issuer: "https://github.com", pkce: true,
		open: func(_ context.Context, callback string, client *http.Client) (goth.Provider, error) {
			provider := github.New(s.GitHubClientID, s.GitHubClientSecret, callback, "user:email")
			provider.HTTPClient = client
			return provider, nil
		},
		prove: func(ctx context.Context, e exchange) (account.Proof, error) {
			var session github.Session
			if err := e.authorize(&session); err != nil {
				return account.Proof{}, err
			}
			proof, err := askGitHub(ctx, env, session.AccessToken)
			if err != nil {
				return account.Proof{}, fmt.Errorf("%w: %w", errUnreachable, err)
			}
			return proof, nil
		},
	}, nil
}

// askGitHub stands in for goth's FetchUser, which takes the profile's public
// address without asking whether it is verified.
func askGitHub(ctx context.Context, env Env, accessToken string) (proof account.Proof, err error) {
	user, err := getJSON[githubUser](ctx, env, github.ProfileURL, accessToken)
	if err != nil {
		return proof, err
	}
	if user.ID > 0 {
		proof.Subject = strconv.FormatInt(user.ID, 10)
	}
	emails, err := getJSON[[]githubEmail](ctx, env, github.EmailURL+"?per_page=100", accessToken)
	for _, email := range emails {
		switch {
		case email.Verified && email.Primary:
			proof.Emails = slices.Insert(proof.Emails, 0, email.Email)
		case email.Verified:
			proof.Emails = append(proof.Emails, email.Email)
		}
	}
	return proof, err
}
