// Package syncertest runs the real sync engine for a provider's tests, on a real
// database and a clock that stands still until it is moved.
package syncertest

import (
	"bytes"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// SecretKey is the key of a Rig that is given no other.
const SecretKey = "a secret key that only tests ever use"

// Clock is for a rig and its simulators to share.
type Clock struct {
	start   time.Time
	elapsed atomic.Int64
}

// NewClock returns a clock that stands at 2026-06-15 10:00 UTC.
func NewClock() *Clock { return ClockAt(time.Date(2026, time.June, 15, 10, 0, 0, 0, time.UTC)) }

// ClockAt returns a clock that stands at another time.
func ClockAt(start time.Time) *Clock { return &Clock{start: start} }

// Now is the clock's time.
func (c *Clock) Now() time.Time { return c.start.Add(time.Duration(c.elapsed.Load())) }

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// Options describe a Rig. All but Clock and Providers are optional.
type Options struct {
	Clock     *Clock
	Providers []provider.Provider
	// Settings stand for the environment, for App fields.
	Settings map[string]string
	// PublicURL is http://localhost:8080 by default. Nothing listens there.
	PublicURL string
	// Zone is the user's, UTC by default.
	Zone string
	// Timeout bounds a request to a vendor.
	Timeout time.Duration
	// Keys are the secret key and earlier ones.
	Keys []string
}

// Rig is one replica's services, and a user. No job runs unless RunJobs is called.
type Rig struct {
	*Clock
	T           testing.TB
	Options     Options
	DB          *store.Store
	Queue       *jobs.Queue
	Accounts    *account.Service
	Connections *connection.Service
	Ingest      *ingest.Service
	Syncer      *syncer.Service
	History     *history.Service
	Log         *slog.Logger
	User        account.User

	place  storetest.Place
	logged *logBuffer
}

// New makes a rig on an empty database.
func New(t testing.TB, options Options) *Rig {
	t.Helper()
	r := open(t, options, storetest.MigratedPlace(t), &logBuffer{})
	r.User = r.AddUser("athlete@example.com")
	return r
}

// Replica returns a second process on the same database and log, with these options.
func (r *Rig) Replica(options Options) *Rig {
	r.T.Helper()
	other := open(r.T, options, r.place, r.logged)
	other.User = r.User
	return other
}

func open(t testing.TB, o Options, place storetest.Place, logged *logBuffer) *Rig {
	t.Helper()
	r := &Rig{Clock: o.Clock, T: t, Options: o, DB: place.Open(t), place: place, logged: logged}
	r.Log = slog.New(slog.NewTextHandler(logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	if o.Keys == nil {
		o.Keys = []string{SecretKey}
	}
	keys, err := secret.NewKeyring(o.Keys[0], o.Keys[1:]...)
	r.Must(err)
	address := &url.URL{Scheme: "http", Host: "localhost:8080"}
	if o.PublicURL != "" {
		address, err = url.Parse(o.PublicURL)
		r.Must(err)
	}
	r.Queue, err = jobs.New(r.DB.JobDriver(), r.Log)
	r.Must(err)
	r.Accounts, r.History = accounttest.New(r.DB, r.Now), history.New(r.DB, r.Now)
	r.Ingest = ingest.New(r.DB, r.Queue, ingest.DefaultLimits(), r.Now, r.Log)
	r.Connections = connection.New(connection.Config{
		DB: r.DB, Queue: r.Queue, Keys: keys, PublicURL: address, Providers: o.Providers,
		Setting: func(name string) string { return o.Settings[name] }, Timeout: o.Timeout, Now: r.Now, Log: r.Log,
	})
	r.Syncer = syncer.New(r.DB, r.Queue, r.Connections, r.Ingest, r.Now, r.Log)
	return r
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// AddUser adds another user in the rig's zone.
func (r *Rig) AddUser(email string) account.User {
	r.T.Helper()
	return accounttest.Add(r.T, r.Accounts, account.NewUser{Email: email, Password: accounttest.Password, Timezone: r.Options.Zone})
}

// As returns the same rig for another user.
func (r *Rig) As(user account.User) *Rig {
	other := *r
	other.User = user
	return &other
}

// Viewer reads the user's history, coordinates included.
func (r *Rig) Viewer() history.Viewer {
	return history.Viewer{User: r.User.ID, Zone: r.User.Zone(), Location: true}
}

// Today is the user's date.
func (r *Rig) Today() fitness.Date { return r.History.Today(r.Viewer()) }

// Submit sends a sign-in form, with its fields as pairs of name and value.
func (r *Rig) Submit(name, form string, fields ...string) (connection.Outcome, error) {
	values := url.Values{}
	for i := 0; i+1 < len(fields); i += 2 {
		values.Set(fields[i], fields[i+1])
	}
	return r.Connections.Submit(r.T.Context(), r.User.ID, name, form, values)
}

// Sync syncs a connection to the end of its history, and must succeed.
func (r *Rig) Sync(name string) {
	r.T.Helper()
	r.Must(r.Syncer.SyncAll(r.T.Context(), r.User.ID, name))
}

// Work does what is due by the clock, as the jobs would, until nothing is.
func (r *Rig) Work() {
	r.T.Helper()
	for range 100 {
		worked, err := r.Syncer.WorkDue(r.T.Context())
		if r.Must(err); !worked {
			return
		}
	}
	r.T.Fatal("a task is still due after a hundred runs")
}

// RunJobs works the real queue until the test ends.
func (r *Rig) RunJobs() {
	stopped := make(chan error, 1)
	go func() { stopped <- r.Queue.Run(r.T.Context()) }()
	r.T.Cleanup(func() {
		if err := <-stopped; err != nil {
			r.T.Errorf("running jobs: %v", err)
		}
	})
}

// Status is that of the user's connection.
func (r *Rig) Status(name string) connection.Status {
	r.T.Helper()
	status, err := r.Connections.Status(r.T.Context(), r.User.ID, name)
	r.Must(err)
	return status
}

// Dump is the user's history as storetest.History gives it.
func (r *Rig) Dump() []string { return storetest.History(r.T, r.DB, r.User.ID) }

// Logged is everything that the rig and its replicas have logged, at every level.
func (r *Rig) Logged() string {
	r.logged.mu.Lock()
	defer r.logged.mu.Unlock()
	return r.logged.content.String()
}

type logBuffer struct {
	mu      sync.Mutex
	content bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.content.Write(p)
}
