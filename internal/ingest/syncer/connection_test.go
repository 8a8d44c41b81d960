package syncer_test

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

func TestDisconnectingKeepsOrErasesTheData(t *testing.T) {
	w := newWorld(t, 3)
	w.Work()
	want := w.Dump()
	revoked, err := w.Connections.Disconnect(t.Context(), w.User.ID, toy, true)
	asked := len(w.vendor.Requests())
	w.after(time.Hour)
	if status := w.Status(toy); err != nil || !revoked || status.State != connection.Disconnected || status.LastSync.IsZero() || len(w.vendor.Requests()) != asked {
		t.Fatalf("revoked %v, %v, %+v", revoked, err, status)
	}
	if rows := storetest.Rows(t, w.DB, "SELECT id FROM connections WHERE credentials IS NOT NULL"); len(rows) != 0 || !slices.Equal(want, w.Dump()) {
		t.Errorf("credentials are left in %v, or data is gone", rows)
	}

	// Another account's empty lists say nothing of the first one's data.
	w.vendor.do(func() { clear(w.vendor.series) })
	connect(w.Rig, "second")
	w.Work()
	w.after(25 * time.Hour)
	if diff := cmp.Diff(want, w.Dump()); diff != "" {
		t.Error(diff)
	}
	if documents, err := w.History.Documents(t.Context(), w.Viewer(), toy, "runs", fitness.FirstDate, fitness.LastDate); err != nil || len(documents) != 0 {
		t.Errorf("the first account's documents are served as the second's: %v, %v", documents, err)
	}

	_, err = w.Connections.Disconnect(t.Context(), w.User.ID, toy, false)
	w.Must(err)
	if _, err := w.Submit(toy, "usual", "account", "first"); !fitness.Is(err, fitness.Conflict) || w.Status(toy).State != connection.Erasing {
		t.Errorf("connecting while erasing gave %v", err)
	}
	if w.Work(); len(w.Dump()) != 0 || w.Status(toy).State != connection.NotConnected {
		t.Errorf("%+v with %v", w.Status(toy), w.Dump())
	}
}

func TestDisablingStopsARunAndRemovalErasesCredentials(t *testing.T) {
	w := newWorld(t, 3)
	admin := accounttest.Admin(t, w.Accounts, "admin@example.com")
	w.vendor.Script(func(n int, _ *http.Request) simulator.Fault {
		if n == 2 {
			if err := w.Accounts.SetDisabled(t.Context(), admin, w.User.ID, true); err != nil {
				t.Error(err)
			}
		}
		return nil
	})
	w.Work()
	w.after(time.Hour)
	if asked := w.vendor.takeAsked(); len(asked) != 2 || w.count("recording") != 0 {
		t.Errorf("for a disabled user it asked %v and stored %v", asked, w.Dump())
	}
	w.Must(w.Accounts.SetDisabled(t.Context(), admin, w.User.ID, false))
	if w.Work(); w.Status(toy).State != connection.Healthy {
		t.Errorf("enabled again: %+v", w.Status(toy))
	}

	w.Must(w.Accounts.CloseMember(t.Context(), admin, w.User.ID))
	w.Must(w.Accounts.Erase(t.Context(), w.User.ID, w.Connections.RevokeAll))
	if rows := storetest.Rows(t, w.DB, "SELECT user_id FROM connections UNION SELECT user_id FROM sync_tasks UNION SELECT user_id FROM vendor_items"); len(rows) != 0 {
		t.Errorf("rows are left of users %v", rows)
	}
	if requests := w.vendor.Requests(); requests[len(requests)-1] != "GET /revoke" {
		t.Errorf("the last request was %s", requests[len(requests)-1])
	}
}

func withApp(c *toyClient, o *syncertest.Options) {
	c.info.App = &provider.App{Missing: "Ask the admin.", Full: "No slot.", Fields: []provider.Field{
		{Name: "secret", Input: provider.Password, Default: "shipped"},
		{Name: provider.SlotsField, Input: provider.Count, Env: "TOY_SLOTS"},
	}}
	o.Settings = map[string]string{"TOY_SLOTS": "2"}
}

func TestCredentialsAreBoundToTheirRowAndFollowAKeyRotation(t *testing.T) {
	w := newWorld(t, 1, withApp)
	w.Must(w.Connections.SaveApp(t.Context(), toy, url.Values{"secret": {"the app's secret"}}))
	row, err := w.DB.Connection(t.Context(), w.User.ID, toy)
	w.Must(err)
	app, err := w.DB.VendorApp(t.Context(), toy)
	if w.Must(err); bytes.Contains(row.Credentials, []byte("first")) || bytes.Contains(app, []byte("secret")) {
		t.Error("something is stored in the clear")
	}

	const next = "the key that replaces the first one"
	options := w.Options
	options.Keys = []string{next}
	if err := w.Replica(options).Syncer.SyncAll(t.Context(), w.User.ID, toy); err == nil || w.Status(toy).State != connection.Waiting || !strings.Contains(w.Status(toy).Problem, "secret key") {
		t.Errorf("under an unknown key: %v, %+v", err, w.Status(toy))
	}
	w.Must(w.Replica(options).Connections.Upkeep(t.Context()))
	options.Keys = []string{next, syncertest.SecretKey}
	w.Must(w.Replica(options).Connections.Upkeep(t.Context()))
	options.Keys = []string{next}
	rotated := w.Replica(options)
	rotated.Sync(toy)
	w.Must(rotated.Connections.Use(t.Context(), w.User.ID, toy, func(link provider.Link) error {
		if link.App("secret") != "the app's secret" || link.Account() != "first" {
			t.Errorf("the link has %q and %q", link.App("secret"), link.Account())
		}
		return nil
	}))

	thief := rotated.As(rotated.AddUser("other@example.com"))
	connect(thief, "second")
	theirs, err := w.DB.Connection(t.Context(), thief.User.ID, toy)
	w.Must(err)
	row, err = w.DB.Connection(t.Context(), w.User.ID, toy)
	w.Must(err)
	_, err = w.DB.SwapCredentials(t.Context(), theirs, row.Credentials, 0)
	w.Must(err)
	if thief.Work(); thief.Status(toy).State != connection.NeedsSignIn || len(thief.Dump()) != 0 {
		t.Errorf("with another's credentials: %+v", thief.Status(toy))
	}
}

func TestSlotsAndAccountsAreNotShared(t *testing.T) {
	w := newWorld(t, 0, withApp)
	second, third := w.As(w.AddUser("second@example.com")), w.As(w.AddUser("third@example.com"))
	if _, err := second.Submit(toy, "usual", "account", "first"); !fitness.Is(err, fitness.Conflict) {
		t.Errorf("a second user of one account got %v", err)
	}
	connect(second, "second")
	if _, err := third.Submit(toy, "usual", "account", "third"); err == nil || err.Error() != "No slot." {
		t.Errorf("a third user got %v", err)
	}
	connect(second, "second")
	if app, err := w.Connections.App(t.Context(), toy); err != nil || app.Slots != 2 || app.Connected != 2 || app.Fields[0].Value != "" || !app.Fields[1].Fixed {
		t.Errorf("got %+v, %v", app, err)
	}
	options := w.Options
	options.Settings = nil
	if offer, err := w.Replica(options).Connections.Offer(t.Context(), third.User.ID, toy); err != nil || offer.Closed != "Ask the admin." {
		t.Errorf("without settings the offer is %+v, %v", offer, err)
	}
	asked := len(w.vendor.Requests())
	if err := w.Replica(options).Syncer.SyncAll(t.Context(), w.User.ID, toy); err == nil || len(w.vendor.Requests()) != asked || !strings.Contains(w.Status(toy).Problem, "settings") {
		t.Errorf("without settings a sync gave %v, %+v", err, w.Status(toy))
	}
	if err := connection.CheckSettings(options.Providers, func(string) string { return "many" }); err == nil || !strings.Contains(err.Error(), "TOY_SLOTS") {
		t.Errorf("a bad setting gave %v", err)
	}
}

func TestASecondStepRunsOnAnotherReplicaUntilItExpires(t *testing.T) {
	w := newWorld(t, 0)
	other := w.Replica(w.Options)
	begin := func() {
		if outcome, err := w.Submit(toy, "usual", "account", "two-step"); err != nil || outcome.Connected {
			t.Fatalf("got %+v, %v", outcome, err)
		}
	}
	begin()
	if _, err := other.As(w.AddUser("other@example.com")).Submit(toy, "code", "code", "123"); !fitness.Is(err, fitness.Conflict) {
		t.Errorf("another user's code gave %v", err)
	}
	if _, err := other.Submit(toy, "code", "code", "321"); fitness.AsError(err).Field != "code" {
		t.Errorf("a wrong code gave %v", err)
	}
	if outcome, err := other.Submit(toy, "code", "code", " 123 "); err != nil || !outcome.Connected {
		t.Errorf("the right code gave %+v, %v", outcome, err)
	}
	begin()
	w.Advance(16 * time.Minute)
	if _, err := other.Submit(toy, "code", "code", "123"); !fitness.Is(err, fitness.Conflict) {
		t.Errorf("a late code gave %v", err)
	}
	var err error
	for i := 0; i < 20 && err == nil; i++ {
		_, err = w.Submit(toy, "usual", "account", "two-step")
	}
	if !fitness.Is(err, fitness.RateLimited) {
		t.Errorf("many tries gave %v", err)
	}
}

func TestSignInsAreSpacedAndPausedForEveryone(t *testing.T) {
	w := newWorld(t, 0)
	other := w.As(w.AddUser("other@example.com"))
	for _, hours := range []time.Duration{2, 4, 8, 16, 24, 24} {
		if _, err := w.Submit(toy, "usual", "account", "blocked"); provider.CauseOf(err) != provider.Blocked {
			t.Fatalf("got %v", err)
		}
		asked := len(w.vendor.Requests())
		offer, _ := w.Connections.Offer(t.Context(), other.User.ID, toy)
		if _, err := other.Submit(toy, "usual", "account", "second"); !fitness.Is(err, fitness.RateLimited) || len(w.vendor.Requests()) != asked || offer.PausedUntil.Sub(w.Now()) != hours*time.Hour {
			t.Fatalf("want a pause of %d h, got %v and %v", hours, err, offer.PausedUntil)
		}
		if outcome, err := other.Submit(toy, "other", "account", "second"); err != nil || !outcome.Connected {
			t.Fatalf("the fallback gave %v", err)
		}
		w.Advance(hours * time.Hour)
	}

	client, options := w.vendor.client(), w.Options
	client.info.SignInGap, options.Providers = time.Hour, []provider.Provider{&client}
	connect(w.Replica(options), "first")
	if _, err := other.Replica(options).Submit(toy, "usual", "account", "second"); !fitness.Is(err, fitness.RateLimited) {
		t.Errorf("a sign-in right after another gave %v", err)
	}
}

func TestReplicasShareOnePace(t *testing.T) {
	const gap, each = 25 * time.Millisecond, 4
	w := newWorld(t, 0, func(c *toyClient, _ *syncertest.Options) { c.info.Gap = gap })
	rigs := []*syncertest.Rig{w.Rig, w.Replica(w.Options), w.Replica(w.Options)}
	started := time.Now()
	var callers sync.WaitGroup
	for i, rig := range rigs {
		link, err := rig.Connections.Open(t.Context(), w.User.ID, toy)
		w.Must(err)
		link.Patient = i == 0
		callers.Go(func() {
			for range each {
				if _, err := w.vendor.client().get(t.Context(), link, "steps", provider.Window{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	// A slow machine can only make this longer.
	if callers.Wait(); time.Since(started) < (3*each-2)*gap {
		t.Errorf("%d requests took %v", 3*each, time.Since(started))
	}
}

func TestABackfillTakesNoTurnThatIsBooked(t *testing.T) {
	w := newWorld(t, 0)
	const now, minute = 1_000_000, 60_000
	for _, c := range []struct {
		latest, turn int
		booked       bool
	}{{now, now, true}, {now, 0, false}, {now + minute, now + minute, true}, {now + minute, 0, false}, {now + 9*minute, now + 2*minute, true}} {
		turn, booked, err := w.DB.ReserveTurn(t.Context(), toy, now, store.Millis(c.latest), time.Minute)
		if err != nil || booked != c.booked || booked && int(turn) != c.turn {
			t.Errorf("want %+v, got %d, %v, %v", c, turn, booked, err)
		}
	}
}

func TestAWebhookStartsASyncAndNeedsItsSecret(t *testing.T) {
	w := newWorld(t, 1, func(_ *toyClient, o *syncertest.Options) { o.PublicURL = "https://musette.example.com" })
	w.Work()
	hookURL := func(r *syncertest.Rig) string {
		link, err := r.Connections.Open(t.Context(), w.User.ID, toy)
		w.Must(err)
		return link.HookURL()
	}
	token, found := strings.CutPrefix(hookURL(w.Rig), "https://musette.example.com/hooks/")
	id, _, _ := strings.Cut(token, "-")
	for _, wrong := range []string{"", id, id + "-", token + "0", "\x00"} {
		if err := w.Connections.Hook(t.Context(), wrong, true); !found || !fitness.Is(err, fitness.NotFound) {
			t.Errorf("%q gave %v", wrong, err)
		}
	}
	w.vendor.takeAsked()
	w.Must(w.Connections.Hook(t.Context(), token, false))
	if w.after(time.Minute); len(w.vendor.takeAsked()) != 0 {
		t.Error("a check of the address started a sync")
	}
	// One that arrives while a sync runs may be about something that it has read already.
	w.vendor.Script(func(n int, _ *http.Request) simulator.Fault {
		if n == 3 && w.Connections.Hook(t.Context(), token, true) != nil {
			t.Error("the hook failed")
		}
		return nil
	})
	w.Must(w.Connections.Hook(t.Context(), token, true))
	w.Must(w.Connections.Hook(t.Context(), token, true))
	w.Work()
	first := len(w.vendor.takeAsked())
	w.after(connection.Rest)
	second := len(w.vendor.takeAsked())
	if w.after(syncer.Interval / 2); first != 3 || second != 3 || len(w.vendor.takeAsked()) != 0 {
		t.Errorf("the syncs made %d and %d requests", first, second)
	}

	for _, address := range []string{"http://musette.example.com", "https://localhost", "https://192.0.2.1", "https://musette.example.com:8443", "https://pi.local"} {
		options := w.Options
		if options.PublicURL = address; hookURL(w.Replica(options)) != "" {
			t.Errorf("%s has a webhook", address)
		}
	}
}
