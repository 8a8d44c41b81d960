package syncertest

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
)

// Vendor is a client and its running simulator, with a small account that is
// the same each time. The suite moves the clock on by up to ten hours, within
// one day, and what the account holds must not change meanwhile.
type Vendor struct {
	Client   provider.Provider
	Settings map[string]string
	// Faults stands before the simulator.
	Faults *simulator.Faults
	// Connect signs the rig's user in.
	Connect func(r *Rig)
	// Expire makes the vendor refuse the token that calls are made with, though
	// the client can renew it. It is nil where there is no renewing.
	Expire func()
	// Revoke ends all of the account's access, until Connect.
	Revoke func()
	// Renews tells a request that renews tokens; nil where there is none.
	Renews func(r *http.Request) bool
	// Secrets are passwords, and beginnings that all tokens share. They must
	// not be in the log or in a connection's problem.
	Secrets []string
}

// trial is one account's way through some faults.
type trial struct {
	*Rig
	Vendor
	name string
}

// Faults checks that under each kind of fault the store ends as it does after
// an undisturbed sync, or that the user is asked to sign in, and it does then.
func Faults(t *testing.T, start func(t *testing.T, clock *Clock) Vendor) {
	begin := func(t *testing.T) *trial {
		clock := NewClock()
		v := start(t, clock)
		rig := New(t, Options{Clock: clock, Providers: []provider.Provider{v.Client}, Settings: v.Settings})
		v.Connect(rig)
		return &trial{rig, v, v.Client.Info().Name}
	}
	calm := begin(t)
	before := len(calm.Faults.Requests())
	calm.Work()
	want, requests := calm.Dump(), len(calm.Faults.Requests())-before
	if status := calm.Status(calm.name); status.State != connection.Healthy || len(want) == 0 {
		t.Fatalf("an undisturbed sync stored %d rows and ended as %+v\n%s", len(want), status, calm.Logged())
	}

	t.Run("bad replies and kills during the first sync", func(t *testing.T) {
		tr := begin(t)
		tr.badReplies(requests)
		tr.wantHistory(want)
	})
	t.Run("an outage after it", func(t *testing.T) {
		tr := calm.in(t)
		for _, fault := range []simulator.Fault{simulator.Status(http.StatusServiceUnavailable, 0), simulator.HTML(http.StatusOK)} {
			tr.Faults.Script(func(int, *http.Request) simulator.Fault { return fault })
			tr.later()
			if status := tr.Status(tr.name); status.State != connection.Waiting || !status.WaitingUntil.After(tr.Now()) || status.Problem == "" {
				t.Errorf("during an outage the connection is %+v", status)
			}
			tr.compare(want)
		}
		tr.wantHistory(want)
	})
	if calm.Expire != nil {
		t.Run("two processes meet an expired token", func(t *testing.T) { calm.in(t).race(want) })
		t.Run("a kill between refresh and use", func(t *testing.T) { calm.in(t).killRefresh(want) })
		t.Run("the reply to a refresh is lost", func(t *testing.T) { calm.in(t).loseRefresh(want) })
	}
	t.Run("a revoked token", func(t *testing.T) {
		tr := calm.in(t)
		tr.Revoke()
		tr.later()
		if status := tr.Status(tr.name); status.State != connection.NeedsSignIn {
			t.Fatalf("the connection is %+v", status)
		}
		tr.compare(want)
		asked := len(tr.Faults.Requests())
		if tr.later(); len(tr.Faults.Requests()) != asked {
			t.Error("requests were made for a connection that needs a sign-in")
		}
		tr.Connect(tr.Rig)
		tr.wantHistory(want)
	})
}

func (tr *trial) in(t *testing.T) *trial {
	rig := *tr.Rig
	rig.T = t
	return &trial{&rig, tr.Vendor, tr.name}
}

func (tr *trial) later() {
	tr.T.Helper()
	tr.Advance(syncer.Interval)
	tr.Work()
}

func (tr *trial) compare(want []string) {
	tr.T.Helper()
	if diff := cmp.Diff(want, tr.Dump()); diff != "" {
		tr.T.Errorf("the store differs from that of an undisturbed sync:\n%.3000s", diff)
	}
	said := tr.Logged() + tr.Status(tr.name).Problem
	for _, secret := range tr.Secrets {
		if strings.Contains(said, secret) {
			tr.T.Errorf("%q is in the log or the connection's problem", secret)
		}
	}
}

// wantHistory ends the faults, lets the connection recover, and compares.
func (tr *trial) wantHistory(want []string) {
	tr.T.Helper()
	tr.Faults.Script(nil)
	for i := 0; i < 4 && tr.Status(tr.name).State != connection.Healthy; i++ {
		tr.later()
	}
	if status := tr.Status(tr.name); status.State != connection.Healthy {
		tr.T.Fatalf("the connection did not recover: %+v\n%s", status, tr.Logged())
	}
	tr.compare(want)
}

// killable works what is due in a process that dies when the returned fault is met.
func (tr *trial) killable() (kill simulator.Fault, work func()) {
	var mu sync.Mutex
	var die context.CancelFunc
	kill = func(http.ResponseWriter, *http.Request, http.Handler) {
		mu.Lock()
		die()
		mu.Unlock()
		panic(http.ErrAbortHandler)
	}
	return kill, func() {
		ctx, cancel := context.WithCancel(tr.T.Context())
		defer cancel()
		mu.Lock()
		die = cancel
		mu.Unlock()
		if _, err := tr.Syncer.WorkDue(ctx); err != nil && ctx.Err() == nil {
			tr.T.Fatal(err)
		}
	}
}

// badReplies spreads one fault of each kind over the first sync.
func (tr *trial) badReplies(requests int) {
	kill, work := tr.killable()
	faults := []simulator.Fault{
		simulator.Status(http.StatusInternalServerError, 0), kill, simulator.Status(http.StatusTooManyRequests, 90*time.Second),
		simulator.HTML(http.StatusOK), simulator.Cut, simulator.HTML(http.StatusBadGateway), kill, simulator.Status(http.StatusTooManyRequests, 0),
	}
	var mu sync.Mutex
	every := max(2, requests/(len(faults)+1))
	tr.Faults.Script(func(n int, _ *http.Request) (fault simulator.Fault) {
		mu.Lock()
		defer mu.Unlock()
		if n%every == 0 && len(faults) > 0 {
			fault, faults = faults[0], faults[1:]
		}
		return fault
	})
	left := func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(faults)
	}
	for round := 0; left() > 0; round++ {
		if round == 100 {
			tr.T.Fatalf("%d faults were never met", left())
		}
		switch work(); tr.Status(tr.name).State {
		case connection.NeedsSignIn: // a cut reply held a rotated token
			tr.Faults.Script(nil)
			tr.Connect(tr.Rig)
			return
		case connection.Healthy:
			tr.Must(tr.Connections.SyncNow(tr.T.Context(), tr.User.ID, tr.name))
		}
		tr.Advance(2 * time.Minute)
	}

	// A replica that gives up at once meets a vendor that never answers.
	impatient := tr.Options
	impatient.Timeout = 20 * time.Millisecond
	tr.Faults.Script(func(int, *http.Request) simulator.Fault { return simulator.Hang })
	tr.Advance(syncer.Interval)
	if err := tr.Replica(impatient).Syncer.SyncAll(tr.T.Context(), tr.User.ID, tr.name); provider.CauseOf(err) != provider.Outage {
		tr.T.Errorf("a time-out gave %v", err)
	}
}

func (tr *trial) race(want []string) {
	tr.Expire()
	tr.Advance(time.Minute)
	renewals := 0
	tr.Faults.Script(func(_ int, r *http.Request) simulator.Fault {
		if tr.Renews(r) {
			renewals++
		}
		return nil
	})
	// Both hold the expired token before either has asked with it.
	var links []*connection.Link
	for _, rig := range []*Rig{tr.Rig, tr.Replica(tr.Options)} {
		link, err := rig.Connections.Open(tr.T.Context(), tr.User.ID, tr.name)
		tr.Must(err)
		links = append(links, link)
	}
	feeds := slices.DeleteFunc(tr.Client.Feeds(), func(f provider.Feed) bool { return f.Days == 0 })
	var racers sync.WaitGroup
	for i, link := range links {
		day := tr.Today() - 400 - 50*fitness.Date(i)
		racers.Go(func() {
			if err := feeds[i%len(feeds)].Read(tr.T.Context(), link, discard{}, provider.Window{From: day, To: day}); err != nil {
				tr.T.Errorf("process %d: %v", i, err)
			}
		})
	}
	racers.Wait()
	if tr.Faults.Script(nil); renewals != 1 {
		tr.T.Errorf("the token was renewed %d times", renewals)
	}
	tr.later()
	tr.wantHistory(want)
}

func (tr *trial) killRefresh(want []string) {
	tr.Expire()
	kill, work := tr.killable()
	renewed, killed := false, false
	tr.Faults.Script(func(_ int, r *http.Request) simulator.Fault {
		if renewed && !killed {
			killed = true
			return kill
		}
		renewed = renewed || tr.Renews(r)
		return nil
	})
	tr.Advance(syncer.Interval)
	work()
	if tr.Faults.Script(nil); !killed {
		tr.T.Fatal("no request followed a refresh")
	}
	tr.wantHistory(want)
}

func (tr *trial) loseRefresh(want []string) {
	tr.Expire()
	lost := false
	tr.Faults.Script(func(_ int, r *http.Request) simulator.Fault {
		if !lost && tr.Renews(r) {
			lost = true
			return simulator.Cut
		}
		return nil
	})
	tr.later()
	if tr.Faults.Script(nil); !lost {
		tr.T.Fatal("there was no refresh")
	}
	if tr.later(); tr.Status(tr.name).State == connection.NeedsSignIn {
		tr.Connect(tr.Rig)
	}
	tr.wantHistory(want)
}

// discard is a sink that keeps nothing.
type discard struct{}

func (discard) Put(context.Context, provider.Item) error                { return nil }
func (discard) Keep(string, string)                                     {}
func (discard) Remove(context.Context, string, string) error            { return nil }
func (discard) Version(context.Context, string, string) (string, error) { return "", nil }
func (discard) Skip(string, ...any)                                     {}
func (discard) Cursor() string                                          { return "" }
func (discard) SetCursor(string)                                        {}
func (discard) Documents(context.Context, string, provider.Window) ([]fitness.Document, error) {
	return nil, nil
}
