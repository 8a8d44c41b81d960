// Package garminsim simulates Garmin Connect for tests and for the demo: its
// sign-in, its tokens, the reads that Musette makes, and workouts. One handler
// serves all of Garmin's hosts, each under its name: /connectapi.garmin.com/...
package garminsim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// BaseURL is the client's setting of that name for a simulator served at root.
func BaseURL(root string) string { return root + "/{host}" }

// Block is how Garmin refuses sign-ins from a server's address.
type Block int

// The refusals.
const (
	// Challenge is Cloudflare's page, with status 403.
	Challenge Block = iota + 1
	// TooMany is Cloudflare's page, with status 429.
	TooMany
	// TooManyJSON is status 200 with the 429 inside a JSON error.
	TooManyJSON
)

// Switches change how Garmin behaves. The zero value is a good day without a rate limit.
type Switches struct {
	Blocked Block
	// Inactive makes new tokens useless, as Garmin's sometimes are.
	Inactive bool
	// PerMinute limits the reads of all accounts together.
	PerMinute int
	// MaxSpanDays lowers the longest span of every range.
	MaxSpanDays int
	// Failing answers with a status the reads whose path holds the key.
	Failing map[string]int
}

// Sim is Garmin. It is safe for concurrent use.
type Sim struct {
	now func() time.Time
	mux *http.ServeMux

	mu       sync.Mutex
	switches Switches
	users    []*User
	// sessions are sign-ins that wait for their code, by cookie.
	sessions        map[string]grant
	tickets         map[string]grant
	access, refresh map[string]grant
	requests        map[string]int
	minute          time.Time
	inMinute        int
}

// New returns a Garmin without accounts.
func New(now func() time.Time) *Sim {
	s := &Sim{
		now: now, mux: http.NewServeMux(), requests: map[string]int{},
		sessions: map[string]grant{}, tickets: map[string]grant{}, access: map[string]grant{}, refresh: map[string]grant{},
	}
	for _, domain := range []string{"garmin.com", "garmin.cn"} {
		s.routeSignIn(domain)
		s.routeWorkouts(domain)
		for pattern, answer := range reads() {
			method, path, _ := strings.Cut(pattern, " ")
			s.mux.HandleFunc(method+" /connectapi."+domain+path, s.read(domain, answer))
		}
	}
	s.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refusal(http.StatusNotFound, "HTTP 404 Not Found").write(w)
	})
	return s
}

func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests[r.URL.Path]++
	s.mu.Unlock()
	s.mux.ServeHTTP(w, r)
}

// Set replaces the switches.
func (s *Sim) Set(switches Switches) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.switches = switches
}

// Requests counts the requests so far whose path holds part.
func (s *Sim) Requests(part string) (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, n := range s.requests {
		if strings.Contains(path, part) {
			count += n
		}
	}
	return count
}

// User is an account in a running simulator.
type User struct {
	sim      *Sim
	id       int
	account  Account
	attempts int
	library  library
}

// Add registers an account. As at Garmin, the two regions number theirs apart.
func (s *Sim) Add(account Account) *User {
	s.mu.Lock()
	defer s.mu.Unlock()
	user := &User{sim: s, id: 1000001, account: account}
	for _, other := range s.users {
		if other.account.China == account.China {
			user.id++
		}
	}
	s.users = append(s.users, user)
	return user
}

// Change edits the account: it may add, edit or delete anything in it.
func (u *User) Change(edit func(*Account)) {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	u.account.Activities = slices.Clone(u.account.Activities) // a read may still hold the old ones
	edit(&u.account)
}

// PasswordAttempts counts the sign-ins with the account's e-mail, refused ones too.
func (u *User) PasswordAttempts() int {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	return u.attempts
}

func (u *User) domain() string {
	if u.account.China {
		return "garmin.cn"
	}
	return "garmin.com"
}

// displayName has a space, so that a client must escape it.
func (u *User) displayName() string { return "athlete " + strconv.Itoa(u.id) }

// object is JSON as Garmin spells it.
type object map[string]any

// reply is an answer. A body of bytes is sent as it is, and any other as JSON.
type reply struct {
	status      int
	contentType string
	body        any
}

func ok(body any) reply { return reply{status: http.StatusOK, body: body} }

func refusal(status int, message string) reply {
	return reply{status: status, body: object{"message": message, "error": strings.ReplaceAll(http.StatusText(status), " ", "") + "Exception"}}
}

func page(status int, content string) reply {
	return reply{status, "text/html; charset=UTF-8", []byte("<!DOCTYPE html><html lang=\"en\">" + content + "</html>")}
}

func (r reply) write(w http.ResponseWriter) {
	content, raw := r.body.([]byte)
	if !raw && r.status != http.StatusNoContent {
		content, _ = json.Marshal(r.body)
	}
	w.Header().Set("Content-Type", cmp.Or(r.contentType, "application/json"))
	w.WriteHeader(r.status)
	_, _ = w.Write(content)
}

// orNull is null for a figure that was not measured.
func orNull(value float64) any {
	if value == 0 {
		return nil
	}
	return value
}
