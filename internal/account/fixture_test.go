package account_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

const (
	password    = accounttest.Password
	newPassword = "some other long words"
	day         = 24 * time.Hour
)

var (
	start = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	home  = account.Client{IP: "192.0.2.1", UserAgent: "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"}
)

// server is a Service on a database of its own, with a clock that the test moves.
type server struct {
	*account.Service
	t       *testing.T
	place   storetest.Place
	db      *store.Store
	elapsed *atomic.Int64
}

func newServer(t *testing.T) server {
	t.Helper()
	return server{t: t, place: storetest.MigratedPlace(t), elapsed: new(atomic.Int64)}.replica()
}

// newClub is a server with an admin and an athlete.
func newClub(t *testing.T) (s server, admin, athlete account.User) {
	t.Helper()
	s = newServer(t)
	return s, accounttest.Admin(t, s.Service, "admin@example.com"), s.user("athlete@example.com")
}

// replica shares the database and the clock, and nothing else.
func (s server) replica() server {
	s.db = s.place.Open(s.t)
	s.Service = accounttest.New(s.db, s.now)
	return s
}

// now is in a zone far from UTC, as a server's clock may be.
func (s server) now() time.Time {
	return start.Add(time.Duration(s.elapsed.Load())).In(time.FixedZone("", 13*60*60))
}

func (s server) advance(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s server) user(email string) account.User { return accounttest.User(s.t, s.Service, email) }

func (s server) key(user account.User) string {
	return accounttest.Key(s.t, s.Service, user, account.PresetRead())
}

func (s server) caller(user account.User) account.Caller {
	return accounttest.Caller(s.t, s.Service, user, account.PresetRead())
}

func (s server) signIn(user account.User) (account.Session, string) {
	s.t.Helper()
	session, token, err := s.SignIn(s.t.Context(), user.Email, password, home)
	ok(s.t, err)
	return session, token
}

func (s server) invite(admin account.User, email string) string {
	s.t.Helper()
	return must(s.Invite(s.t.Context(), admin, email))[0].Token
}

// events returns the kinds of a user's events, the newest first.
func (s server) events(user account.User) (kinds []account.EventKind) {
	for _, event := range must(s.Events(s.t.Context(), user, 0)).Items {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

func (s server) count(table string) (n int) {
	s.t.Helper()
	ok(s.t, s.db.Pool().QueryRowContext(s.t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errOf[T any](_ T, err error) error          { return err }
func errOf2[T, U any](_ T, _ U, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func refused(t *testing.T, err error, code fitness.Code) {
	t.Helper()
	if !fitness.Is(err, code) {
		t.Errorf("got %v, want %s", err, code)
	}
}

func badField(t *testing.T, err error, field string) {
	t.Helper()
	if !fitness.Is(err, fitness.Invalid) || fitness.AsError(err).Field != field {
		t.Errorf("got %v, want an error about %s", err, field)
	}
}

func limited(t *testing.T, err error, code fitness.Code, wait time.Duration) {
	t.Helper()
	refused(t, err, code)
	if limit, found := errors.AsType[*account.LimitError](err); !found || limit.RetryAfter != wait {
		t.Errorf("got %#v, want a wait of %s", err, wait)
	}
}

// together runs n calls at once and counts them by error code, "ok" for none.
func together(n int, call func(i int) error) map[fitness.Code]int {
	errs, gate := make([]error, n), make(chan struct{})
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			<-gate
			errs[i] = call(i)
		})
	}
	close(gate)
	group.Wait()
	codes := make(map[fitness.Code]int)
	for _, err := range errs {
		if err == nil {
			codes["ok"]++
		} else {
			codes[fitness.AsError(err).Code]++
		}
	}
	return codes
}
