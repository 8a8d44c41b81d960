package identity_test

import (
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/identity"
)

const resource = "https://musette.example.com/mcp"

func (w *world) issuer(settings identity.Settings) *identity.Issuer {
	w.t.Helper()
	issuer, err := identity.NewIssuer(settings, resource, w.env)
	ok(w.t, err)
	return issuer
}

func (w *world) verify(issuer *identity.Issuer, over claims) error {
	_, err := issuer.Verify(w.t.Context(), w.AccessToken(athlete, resource, over))
	return err
}

func TestIssuerChecksEachClaim(t *testing.T) {
	w := newWorld(t)
	issuer := w.issuer(w.Settings())
	got, err := issuer.Verify(t.Context(), w.AccessToken(athlete, resource, claims{"aud": []string{"account", resource}, "nbf": start.Unix() + 30}))
	ok(t, err)
	want := account.Proof{Issuer: w.Issuer, Subject: "1001", Provider: "Club ID", Emails: []string{athlete.Email}, Authoritative: true}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for name, over := range map[string]claims{
		"another issuer":   {"iss": "https://issuer.example.com"},
		"another audience": {"aud": "https://musette.example.com"},
		"no audience":      {"aud": nil},
		"expired":          {"exp": start.Unix() - 1},
		"no expiry":        {"exp": nil},
		"not yet":          {"nbf": start.Unix() + 120},
		"odd address":      {"email": []string{athlete.Email}},
	} {
		t.Run(name, func(t *testing.T) { refused(t, w.verify(issuer, over), fitness.Unauthorized) })
	}
	w.Set(quirks{Forged: true})
	refused(t, w.verify(issuer, nil), fitness.Unauthorized)
}

func TestIssuerTakesAsymmetricSignaturesOnly(t *testing.T) {
	w := newWorld(t)
	issuer := w.issuer(w.Settings())
	for method, key := range map[jwt.SigningMethod]any{jwt.SigningMethodNone: jwt.UnsafeAllowNoneSignatureType, jwt.SigningMethodHS256: make([]byte, 32)} {
		token, err := jwt.NewWithClaims(method, jwt.MapClaims{"iss": w.Issuer, "aud": resource, "sub": "1", "exp": start.Unix() + 60}).SignedString(key)
		ok(t, err)
		_, err = issuer.Verify(t.Context(), token)
		refused(t, err, fitness.Unauthorized)
	}
	if w.KeyFetches() != 0 {
		t.Error("such a token got as far as the keys")
	}
}

func TestIssuerWithItsOwnAudienceAndKeys(t *testing.T) {
	w := newWorld(t)
	issuer := w.issuer(identity.Settings{JWTIssuer: "issuer.example.com/project", JWTAudience: "project", JWTKeysURL: w.Issuer + "/keys"})
	ok(t, w.verify(issuer, claims{"iss": issuer.URL, "aud": "project"}))
	refused(t, w.verify(issuer, claims{"iss": issuer.URL}), fitness.Unauthorized)
}

func TestKeysAreCachedAndRotate(t *testing.T) {
	w := newWorld(t)
	issuer := w.issuer(w.Settings())
	burst := func(want fitness.Code, fetches int) {
		t.Helper()
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() {
				if err := w.verify(issuer, nil); want == "" && err != nil || want != "" && !fitness.Is(err, want) {
					t.Errorf("got %v, want %q", err, want)
				}
			})
		}
		group.Wait()
		if got := w.KeyFetches(); got != fetches {
			t.Errorf("%d fetches of the keys, want %d", got, fetches)
		}
	}
	burst("", 1)
	w.RotateKey()
	burst(fitness.Unauthorized, 1)
	w.advance(time.Minute)
	burst("", 2)

	old := w.AccessToken(athlete, resource, claims{"exp": start.AddDate(1, 0, 0).Unix()})
	w.RotateKey()
	_, err := issuer.Verify(t.Context(), old)
	ok(t, err)
	w.advance(15 * time.Minute)
	_, err = issuer.Verify(t.Context(), old)
	refused(t, err, fitness.Unauthorized)
}

func TestIssuerThatIsDown(t *testing.T) {
	w := newWorld(t)
	w.Set(quirks{Down: true})
	issuer := w.issuer(w.Settings())
	refused(t, w.verify(issuer, nil), fitness.Unavailable)

	w.Set(quirks{})
	refused(t, w.verify(issuer, nil), fitness.Unavailable)
	w.advance(time.Minute)
	ok(t, w.verify(issuer, nil))

	w.Set(quirks{Down: true})
	w.advance(23 * time.Hour)
	ok(t, w.verify(issuer, nil))
	w.advance(time.Hour)
	refused(t, w.verify(issuer, nil), fitness.Unavailable)
}
