package withings_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

func (b bench) wantError(err error, words string) {
	b.T.Helper()
	if err == nil || !strings.Contains(fitness.AsError(err).Message, words) {
		b.T.Errorf("want an error with %q, got %v", words, err)
	}
}

func TestSigningIn(t *testing.T) {
	b := newBench(t, withingssim.Config{RedirectURI: "http://localhost:8080/connections/withings/callback"}, oneWeight(), "")
	allowed := func() string {
		back, err := b.Sim.Allow(withingstest.Begin(b.Rig), withingstest.UserID)
		b.Must(err)
		return back
	}
	denied, err := b.Sim.Deny(withingstest.Begin(b.Rig))
	b.Must(err)
	b.wantError(withingstest.Return(b.Rig, denied), "Access was not allowed")

	earlier, late := allowed(), allowed()
	b.wantError(withingstest.Return(b.Rig, earlier), "another attempt")
	b.want("requests for a code of another attempt", len(b.Faults.Requests()), 0)
	b.Advance(31 * time.Second)
	b.wantError(withingstest.Return(b.Rig, late), "30 seconds")

	b.Sim.SetSecret("another")
	b.wantError(withingstest.Return(b.Rig, allowed()), "admin must correct")
	b.want("state", b.Status(name).State, connection.NotConnected)
	b.Sim.SetSecret(withingstest.ClientSecret)
	b.Must(withingstest.Return(b.Rig, allowed()))

	b.Settings["MUSETTE_WITHINGS_SLOTS"] = "1"
	offer, err := b.Connections.Offer(t.Context(), b.AddUser("second@example.com").ID, name)
	if err != nil || !strings.Contains(offer.Closed, "slots") || !strings.Contains(offer.Closed, "export") {
		t.Errorf("%q, %v", offer.Closed, err)
	}

	b.Must(b.Connections.Use(t.Context(), b.User.ID, name, func(link provider.Link) error { return b.Client.Revoke(t.Context(), link) }))
	b.want("tokens after revoking", len(b.Sim.Tokens(withingstest.UserID)), 0)
}

func TestAWrongSecretSignsNobodyOut(t *testing.T) {
	b := connected(t, oneWeight())
	b.Must(b.Connections.Check(t.Context(), name))
	b.Sim.SetSecret("another")
	b.wantError(b.try(3*time.Hour), "admin must correct")
	b.wantError(b.Connections.Check(t.Context(), name), "admin must correct")
	b.want("state", b.Status(name).State, connection.Waiting)

	// A refusal that names no cause is the user's only if the secret is good.
	vague := map[string]string{"/v2/oauth2 requesttoken": `{"status":401}`}
	b.Answer(vague)
	b.wantError(b.try(time.Hour), "admin must correct")
	b.want("state after a vague refusal", b.Status(name).State, connection.Waiting)
	b.Answer(nil)
	b.Sim.SetSecret(withingstest.ClientSecret)
	b.Advance(time.Hour)
	b.Must(b.read("goals"))
	b.want("refreshes", b.Sim.Counts().Refreshes, 1)
	b.Answer(vague)
	b.wantError(b.try(3*time.Hour), "no longer accepts")
	b.want("state with a good secret", b.Status(name).State, connection.NeedsSignIn)
}

func TestOnlyTheRatePausesEveryone(t *testing.T) {
	second := oneWeight()
	second.UserID++
	b := newBench(t, withingssim.Config{PerMinute: 5}, oneWeight(), "")
	b.Sim.Add(second)
	other := bench{b.As(b.AddUser("second@example.com")), b.Vendor}
	b.Connect(b.Rig, withingstest.UserID)
	b.Connect(other.Rig, second.UserID)
	ask := func(who bench, id string) error {
		return who.Connections.Use(t.Context(), who.User.ID, name, func(link provider.Link) error {
			_, err := b.Client.ECG(t.Context(), link, id, false)
			return err
		})
	}
	b.want("the first time", withings.IsUnknown(ask(b, "1")), true)
	b.wantError(ask(b, "1"), "only once in ten seconds")
	b.want("the other user", withings.IsUnknown(ask(other, "1")), true)
	b.Advance(withings.RepeatGap)
	b.wantError(ask(b, "2"), "slow down")
	b.wantError(ask(other, "2"), "wait")
	b.want("counts", b.Sim.Counts(), withingssim.Counts{OverRate: 1, Repeated: 1})
}

func TestWebhooks(t *testing.T) {
	var b bench
	var unreachable atomic.Bool
	// This stands for the site's route, and no connection is made.
	deliver := func(r *http.Request) (*http.Response, error) {
		if unreachable.Load() {
			return nil, errors.New("unreachable")
		}
		err := b.Connections.Hook(r.Context(), strings.TrimPrefix(r.URL.Path, connection.HookPath), r.Method == http.MethodPost)
		return httptest.NewRecorder().Result(), err
	}
	b = newBench(t, withingssim.Config{Deliver: deliver}, oneWeight(), "https://musette.example")
	subscribed := func() int { return len(b.Sim.Subscriptions(withingstest.UserID)) }

	unreachable.Store(true)
	b.Connect(b.Rig, withingstest.UserID)
	b.Work()
	if status := b.Status(name); status.State != connection.Healthy || subscribed() != 0 || b.days(fitness.Weight) != "06-14=70" {
		t.Fatalf("with a refused address: %+v", status)
	}
	unreachable.Store(false)
	b.Advance(24 * time.Hour)
	b.Work()
	b.want("subscriptions", subscribed(), 8)

	b.Advance(2 * time.Minute)
	b.change(func(a *withingssim.Account) { a.Groups = append(a.Groups, withingstest.Weight(2, b.Now(), 69)) })
	b.Work()
	b.want("before the notification", b.days(fitness.Weight), "06-14=70")
	delivered, err := b.Sim.Notify(t.Context(), withingstest.UserID, 1, b.Now(), b.Now())
	b.Must(err)
	b.Work()
	b.want("after it", []any{delivered, b.days(fitness.Weight)}, []any{1, "06-14=70 06-16=69"})

	b.Sim.CancelSubscriptions(withingstest.UserID)
	b.Must(b.read("webhooks"))
	b.want("subscriptions that were cancelled", subscribed(), 8)

	// A new secret key gives the hook a new address.
	old, options := b.Sim.Subscriptions(withingstest.UserID)[0].URL, b.Options
	options.Keys = []string{"another secret key that only tests use", syncertest.SecretKey}
	b.Rig = b.Replica(options)
	b.Advance(time.Minute)
	b.Must(b.read("webhooks"))
	if now := b.Sim.Subscriptions(withingstest.UserID); len(now) != 8 || now[0].URL == old {
		t.Errorf("got %v", now)
	}
}
