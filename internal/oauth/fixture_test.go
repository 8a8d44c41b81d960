package oauth_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/safehttp/safehttptest"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

const (
	issuer   = "https://musette.example.com"
	callback = "https://agent.example.com/callback"
	// The example pair of RFC 7636, appendix B.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

// server is the service with one user, on a clock that stands until it is moved.
type server struct {
	*oauth.Service
	t        *testing.T
	config   oauth.Config
	place    storetest.Place
	db       *store.Store
	accounts *account.Service
	internet *safehttptest.Internet
	user     account.User
	peer     oauth.Peer
	elapsed  atomic.Int64
}

func newServer(t *testing.T, options ...func(*oauth.Config)) *server {
	t.Parallel()
	s := &server{t: t, place: storetest.MigratedPlace(t), internet: safehttptest.New(t), peer: oauth.Peer{Issuer: issuer, Client: account.Client{IP: "203.0.113.1"}}}
	s.db = s.place.Open(t)
	s.accounts = accounttest.New(s.db, s.now)
	s.config = oauth.Config{Store: s.db, Accounts: s.accounts, Keys: must(secret.NewKeyring(secret.NewToken(""))), Fetcher: s.internet.Client(), Now: s.now}
	for _, option := range options {
		option(&s.config)
	}
	s.Service, s.user = oauth.New(s.config), accounttest.User(t, s.accounts, "athlete@example.com")
	return s
}

// replica is a second service with its own connections to the database.
func (s *server) replica() *oauth.Service {
	config := s.config
	config.Store = s.place.Open(s.t)
	config.Accounts = accounttest.New(config.Store, s.now)
	return oauth.New(config)
}

func (s *server) now() time.Time {
	return time.Date(2026, time.June, 15, 10, 0, 0, 0, time.UTC).Add(time.Duration(s.elapsed.Load()))
}

func (s *server) advance(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *server) tryRegister(m oauth.Metadata) (oauth.Registration, error) {
	return s.Register(s.t.Context(), s.peer, must(json.Marshal(m)))
}

// register returns the id of a new public client of both flows.
func (s *server) register() string {
	return must(s.tryRegister(oauth.Metadata{
		Name: "Test agent", RedirectURIs: []string{callback}, AuthMethod: oauth.AuthNone, GrantTypes: []oauth.GrantType{oauth.GrantCode, oauth.GrantDevice},
	})).ClientID
}

// values reads names and values in turn. A later value replaces an earlier one, and "" removes it.
func values(pairs ...string) url.Values {
	v := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if v.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			v.Del(pairs[i])
		}
	}
	return v
}

func (s *server) authorize(client string, changes ...string) (oauth.Authorization, error) {
	return s.Authorize(s.t.Context(), s.peer, values(append([]string{
		"client_id", client, "redirect_uri", callback, "response_type", "code", "code_challenge", challenge, "code_challenge_method", "S256",
	}, changes...)...))
}

func (s *server) code(client string) string {
	address := must(s.Allow(s.t.Context(), s.user, must(s.authorize(client)), account.PresetRead()))
	return must(url.Parse(address)).Query().Get("code")
}

func (s *server) request(client string, pairs ...string) oauth.Request {
	return oauth.Request{Peer: s.peer, Form: values(append([]string{"client_id", client}, pairs...)...)}
}

func (s *server) redemption(client, code string, changes ...string) oauth.Request {
	return s.request(client, append([]string{"grant_type", "authorization_code", "code", code, "code_verifier", verifier, "redirect_uri", callback}, changes...)...)
}

func (s *server) redeem(client, code string, changes ...string) (oauth.Tokens, error) {
	return s.Token(s.t.Context(), s.redemption(client, code, changes...))
}

func (s *server) connect(client string) oauth.Tokens { return must(s.redeem(client, s.code(client))) }

func (s *server) refresh(client string, tokens oauth.Tokens) (oauth.Tokens, error) {
	return s.Token(s.t.Context(), s.request(client, "grant_type", "refresh_token", "refresh_token", tokens.Refresh))
}

func (s *server) works(tokens oauth.Tokens) bool {
	s.t.Helper()
	caller, err := s.accounts.Authenticate(s.t.Context(), tokens.Access)
	if err != nil && !fitness.Is(err, fitness.Unauthorized) {
		s.t.Fatal(err)
	}
	return caller.User.ID == s.user.ID
}

func (s *server) grants() []account.Grant { return must(s.accounts.Grants(s.t.Context(), s.user)) }

func (s *server) lastEvent() account.EventKind {
	return must(s.accounts.Events(s.t.Context(), s.user, 0)).Items[0].Kind
}

// count counts the rows of a table, which a condition may follow.
func (s *server) count(from string) (n int) {
	s.t.Helper()
	ok(s.t, s.db.Pool().QueryRowContext(s.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// repeat runs a statement with a table "numbers", whose n counts to times.
func (s *server) repeat(times int, statement string) {
	must(s.db.Pool().ExecContext(s.t.Context(),
		fmt.Sprintf("WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) %s", times, statement)))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T, about ...any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%v (-want +got):\n%s", about, diff)
	}
}

const (
	accepted oauth.ErrorCode = "accepted"
	limited  oauth.ErrorCode = "limited"
)

// outcome is the code of a refusal, or accepted, or limited.
func outcome[T any](_ T, err error) oauth.ErrorCode {
	if limit, is := errors.AsType[*account.LimitError](err); is && limit.RetryAfter > 0 {
		return limited
	}
	if refusal, is := errors.AsType[*oauth.Error](err); is && !strings.ContainsAny(refusal.Description, `"\`) {
		return refusal.Code
	}
	if err != nil {
		return oauth.ErrorCode(fitness.AsError(err).Field + ": " + err.Error())
	}
	return accepted
}
