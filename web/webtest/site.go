// Package webtest runs the whole site for a test, on a loopback listener and a
// real database, and visits it as people do: with a Client that fills in the
// pages' own forms, or with a real Browser.
package webtest

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/export"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/core"
	"github.com/musette/musette/web"
)

// Site is a running site with no users yet. It stops when the test ends.
type Site struct {
	// Server has the Config, and so the services, that the site was made with.
	*web.Server
	// URL is where the site listens, such as http://127.0.0.1:40123.
	URL     string
	Store   *store.Store
	Syncer  *syncer.Service
	Vendors Vendors

	t        testing.TB
	listener *httptest.Server
	replica  atomic.Pointer[web.Server]
	queue    *jobs.Queue
	log      logBuffer
	// elapsed is how far Advance has moved the clock.
	elapsed atomic.Int64
}

// Start starts a site that works its jobs. Each option may change its Config
// first. The clock stands at 2026-06-15 10:00 UTC until Advance moves it.
func Start(t testing.TB, options ...func(*web.Config)) *Site {
	t.Helper()
	s := StartIdle(t, ingest.DefaultLimits(), options...)
	s.RunJobs()
	return s
}

// StartIdle is Start with other limits, and imports wait until RunJobs.
func StartIdle(t testing.TB, limits ingest.Limits, options ...func(*web.Config)) *Site {
	t.Helper()
	s := &Site{t: t, Store: storetest.New(t), listener: httptest.NewUnstartedServer(nil)}
	t.Cleanup(s.listener.Close)
	keys, err := secret.NewKeyring(secret.NewToken(""))
	if err != nil {
		t.Fatal(err)
	}
	now := func() time.Time {
		return time.Date(2026, time.June, 15, 10, 0, 0, 0, time.UTC).Add(time.Duration(s.elapsed.Load()))
	}
	config := web.Config{
		PublicURL: &url.URL{Scheme: "http", Host: s.listener.Listener.Addr().String()},
		Keys:      keys,
		Log:       slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Now:       now,
		Ping:      s.Store.Ping,

		Accounts: accounttest.New(s.Store, now),
		History:  history.New(s.Store, now),
	}
	if s.queue, err = jobs.New(s.Store.JobDriver(), config.Log); err != nil {
		t.Fatal(err)
	}
	config.Ingest = ingest.New(s.Store, s.queue, limits, now, config.Log)
	if config.Tools, err = tools.New(config.Accounts, config.Log, "test", core.Tools(config.History, config.Accounts)...); err != nil {
		t.Fatal(err)
	}
	s.wireStart(&config)
	for _, option := range options {
		option(&config)
	}
	s.wireOAuth(&config)
	s.wireConnections(&config)
	s.wireCoach(&config)
	config.Exports = export.New(export.Config{
		DB: s.Store, Accounts: config.Accounts, Ingest: config.Ingest, Coach: config.Coach, Providers: config.Connections.Providers(), Now: now,
	})
	s.Server = web.New(config)
	s.replica.Store(s.Server)
	s.listener.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.replica.Load().ServeHTTP(w, r) })
	s.listener.Start()
	s.URL = s.listener.URL
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the site's log ends with:\n%s", s.log.tail(4000))
		}
	})
	return s
}

// RunJobs works the site's jobs until the test ends.
func (s *Site) RunJobs() {
	stopped := make(chan error, 1)
	go func() { stopped <- s.queue.Run(s.t.Context()) }()
	s.t.Cleanup(func() {
		if err := <-stopped; err != nil {
			s.t.Errorf("running jobs: %v", err)
		}
	})
}

// Advance moves the site's clock on.
func (s *Site) Advance(d time.Duration) { s.elapsed.Add(int64(d)) }

// Logged is everything that the site has logged, at every level.
func (s *Site) Logged() string { return s.log.tail(1 << 30) }

// onSite points a path or a link at a site's listener.
func onSite(t testing.TB, site, address string) string {
	t.Helper()
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return site + parsed.RequestURI()
}

// Person is a user and a client that is signed in as them.
type Person struct {
	account.User
	*Client
}

// AddUser adds a user in UTC, with accounttest.Password, and signs them in.
func (s *Site) AddUser(email string) Person {
	s.t.Helper()
	return Person{accounttest.User(s.t, s.Accounts, email), s.SignIn(email)}
}

// AddAdmin is AddUser with the admin role.
func (s *Site) AddAdmin(email string) Person {
	s.t.Helper()
	return Person{accounttest.Admin(s.t, s.Accounts, email), s.SignIn(email)}
}

// SignIn returns a new client that has signed in through the form.
func (s *Site) SignIn(email string) *Client {
	s.t.Helper()
	client := s.Visitor()
	client.Get("/signin?next=/settings").Form("/signin").
		Set("email", email).Set("password", accounttest.Password).
		Submit().WantPath("/settings").Want(http.StatusOK)
	return client
}

// WithKey returns a client that sends a key and is not signed in.
func (s *Site) WithKey(key string) *Client {
	client := s.Visitor()
	client.Header.Set("Authorization", "Bearer "+key)
	return client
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

func (b *logBuffer) tail(limit int) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.content.Bytes()[max(0, b.content.Len()-limit):])
}
