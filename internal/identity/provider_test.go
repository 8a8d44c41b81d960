package identity_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/identity"
	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/internal/secret"
)

const callback = "https://musette.example.com/callback"

func newTrip() account.Trip {
	return account.Trip{State: secret.NewToken(""), Nonce: secret.NewToken(""), Verifier: secret.NewToken("")}
}

func (w *world) provider(id string) *identity.Provider {
	w.t.Helper()
	providers, err := identity.NewProviders(w.Settings(), w.env)
	ok(w.t, err)
	provider, err := providers.Find(id)
	ok(w.t, err)
	return provider
}

func (w *world) approve(provider *identity.Provider, trip account.Trip) identitytest.Return {
	w.t.Helper()
	address, err := provider.Begin(w.t.Context(), callback, trip)
	ok(w.t, err)
	return w.Approve(address)
}

func (w *world) travel(provider *identity.Provider) (account.Proof, error) {
	w.t.Helper()
	trip := newTrip()
	return provider.Finish(w.t.Context(), callback, trip, w.approve(provider, trip).Values)
}

func TestEachProviderProves(t *testing.T) {
	w := newWorld(t)
	for id, want := range map[string]account.Proof{
		"oidc":   {Issuer: w.Issuer, Provider: "Club ID", Authoritative: true},
		"google": {Issuer: "https://accounts.google.com", Provider: "Google"},
		"apple":  {Issuer: "https://appleid.apple.com", Provider: "Apple"},
		"github": {Issuer: "https://github.com", Provider: "GitHub"},
	} {
		for _, unverified := range []bool{true, false} {
			w.SignIn(person{Subject: "1001", Email: athlete.Email, Unverified: unverified})
			if want.Subject = "1001"; !unverified {
				want.Emails = []string{athlete.Email}
			}
			got, err := w.travel(w.provider(id))
			ok(t, err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", id, diff)
			}
		}
	}
}

func TestWhoIsAuthoritative(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		id, domain string
		claims     claims
		want       bool
	}{
		{"google", "gmail.com", nil, true},
		{"google", "example.com", claims{"hd": "example.com"}, true},
		{"google", "gmail.com.example.com", nil, false},
		{"apple", "icloud.com", nil, true},
		{"apple", "gmail.com", claims{"hd": "gmail.com"}, false},
		{"github", "gmail.com", nil, false},
	} {
		w.SignIn(person{Subject: "1", Email: "athlete@" + c.domain})
		w.Set(quirks{Claims: c.claims})
		if proof, err := w.travel(w.provider(c.id)); err != nil || proof.Authoritative != c.want {
			t.Errorf("%+v: got %v, %v", c, proof.Authoritative, err)
		}
	}
}

func TestEmailVerifiedInEachSpelling(t *testing.T) {
	w := newWorld(t)
	provider := w.provider("oidc")
	for value, want := range map[any]int{true: 1, "true": 1, "True": 1, false: 0, "false": 0, "": 0, 1: 0, nil: 0} {
		w.Set(quirks{Claims: claims{"email_verified": value}})
		if proof, err := w.travel(provider); err != nil || len(proof.Emails) != want {
			t.Errorf("%#v: got %v, %v", value, proof.Emails, err)
		}
	}
}

func TestGitHubGivesVerifiedAddressesOnly(t *testing.T) {
	w := newWorld(t)
	for unverified, want := range map[bool][]string{false: {athlete.Email, "club@example.org"}, true: {"club@example.org"}} {
		w.SignIn(person{Subject: "7", Email: athlete.Email, Unverified: unverified, OtherEmails: []string{"club@example.org"}})
		if proof, err := w.travel(w.provider("github")); err != nil || !cmp.Equal(proof.Emails, want) {
			t.Errorf("got %v, %v; want %v", proof.Emails, err, want)
		}
	}
}

func TestAddressFromUserInfo(t *testing.T) {
	w := newWorld(t)
	bare := claims{"email": nil, "email_verified": nil}
	w.Set(quirks{Claims: bare})
	if proof, err := w.travel(w.provider("oidc")); err != nil || !cmp.Equal(proof.Emails, []string{athlete.Email}) {
		t.Errorf("got %v, %v", proof.Emails, err)
	}
	w.Set(quirks{Claims: bare, UserInfo: claims{"sub": "someone else"}})
	_, err := w.travel(w.provider("oidc"))
	refused(t, err, fitness.Forbidden)
}

func TestBadIDTokensAreRefused(t *testing.T) {
	for cause, quirk := range map[string]quirks{
		"wrong nonce":        {Claims: claims{"nonce": "another"}},
		"has the wrong":      {Claims: claims{"nonce": nil}},
		"signature":          {Forged: true},
		"expected audience":  {Claims: claims{"aud": "another-client"}},
		"another client":     {Claims: claims{"aud": []string{identitytest.ClientID, "other"}, "azp": "other"}},
		"different provider": {Claims: claims{"iss": "https://issuer.example.com"}},
		"expired":            {Claims: claims{"exp": start.Add(-time.Second).Unix()}},
		"invalid_scope":      {Refusal: "invalid_scope"},
		"no reason given":    {Refusal: "no athlete@example.com here"},
	} {
		for _, id := range []string{"oidc", "google", "apple"} {
			t.Run(cause+"/"+id, func(t *testing.T) {
				w := newWorld(t)
				w.Set(quirk)
				_, err := w.travel(w.provider(id))
				refused(t, err, fitness.Forbidden)
				if !strings.Contains(w.log.String(), cause) {
					t.Errorf("refused for another cause: %s", &w.log)
				}
			})
		}
	}
}

func TestCodeIsGoodForItsOwnTripOnce(t *testing.T) {
	w := newWorld(t)
	for _, id := range []string{"oidc", "google", "apple", "github"} {
		provider, trip := w.provider(id), newTrip()
		_, err := provider.Finish(t.Context(), callback, newTrip(), w.approve(provider, trip).Values)
		refused(t, err, fitness.Forbidden)

		back := w.approve(provider, trip)
		_, err = provider.Finish(t.Context(), callback, trip, back.Values)
		ok(t, err)
		_, err = provider.Finish(t.Context(), callback, trip, back.Values)
		refused(t, err, fitness.Forbidden)
	}
}

func TestAppleSecretNeverRunsOut(t *testing.T) {
	w := newWorld(t)
	provider := w.provider("apple")
	for range 2 {
		_, err := w.travel(provider)
		ok(t, err)
		w.advance(365 * 24 * time.Hour)
	}
}

func TestProviderThatIsDown(t *testing.T) {
	w := newWorld(t)
	w.Set(quirks{Down: true})
	provider, trip := w.provider("oidc"), newTrip()
	_, err := provider.Begin(t.Context(), callback, trip)
	refused(t, err, fitness.Unavailable)

	w.Set(quirks{})
	w.advance(time.Minute)
	back := w.approve(provider, trip)
	w.Set(quirks{Down: true})
	_, err = provider.Finish(t.Context(), callback, trip, back.Values)
	refused(t, err, fitness.Unavailable)
}

func TestDiscoveryMustNameTheIssuer(t *testing.T) {
	w := newWorld(t)
	settings := w.Settings()
	settings.OIDCIssuer += "/"
	providers, err := identity.NewProviders(settings, w.env)
	ok(t, err)
	_, err = providers[0].Begin(t.Context(), callback, newTrip())
	refused(t, err, fitness.Unavailable)
	if !strings.Contains(w.log.String(), "must be equal") {
		t.Errorf("the log does not say why: %s", &w.log)
	}
}

func TestSettings(t *testing.T) {
	w := newWorld(t)
	build := func(s identity.Settings) (identity.Providers, *identity.Issuer, error) {
		providers, err := identity.NewProviders(s, w.env)
		if err != nil {
			return nil, nil, err
		}
		issuer, err := identity.NewIssuer(s, resource, w.env)
		return providers, issuer, err
	}
	if providers, issuer, err := build(identity.Settings{}); len(providers) != 0 || issuer != nil || err != nil {
		t.Errorf("without settings: got %v, %v, %v", providers, issuer, err)
	}
	oneLine := w.Settings()
	oneLine.ApplePrivateKey = strings.ReplaceAll(oneLine.ApplePrivateKey, "\n", `\n`)
	if providers, issuer, err := build(oneLine); len(providers) != 4 || issuer == nil || err != nil {
		t.Errorf("with all settings: got %v, %v, %v", providers, issuer, err)
	}
	for want, settings := range map[string]identity.Settings{
		"set MUSETTE_GOOGLE_CLIENT_SECRET too":                   {GoogleClientID: "id"},
		"set MUSETTE_GITHUB_CLIENT_ID too":                       {GitHubClientSecret: "hunter2"},
		"set MUSETTE_APPLE_KEY_ID and MUSETTE_APPLE_TEAM_ID too": {AppleClientID: "id", ApplePrivateKey: "hunter2"},
		"MUSETTE_APPLE_PRIVATE_KEY must be":                      {AppleClientID: "id", AppleKeyID: "k", AppleTeamID: "t", ApplePrivateKey: "hunter2"},
		"and MUSETTE_OIDC_ISSUER too":                            {OIDCName: "Club"},
		"MUSETTE_OIDC_ISSUER must be an https":                   {OIDCIssuer: "http://id.example.com", OIDCClientID: "id", OIDCClientSecret: "hunter2"},
		"set MUSETTE_JWT_ISSUER too":                             {JWTAudience: "musette"},
		"MUSETTE_JWT_ISSUER must be an https":                    {JWTIssuer: "id.example.com"},
		"MUSETTE_JWT_JWKS_URL must be an https":                  {JWTIssuer: "id.example.com", JWTKeysURL: "http://id.example.com/keys"},
	} {
		if _, _, err := build(settings); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
