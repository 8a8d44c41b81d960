// Package withingssim simulates Withings: its authorise page, tokens, data,
// limits and notifications. One handler stands for both of its hosts.
package withingssim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Config sets up a Simulator.
type Config struct {
	Now func() time.Time
	// ClientID and ClientSecret are those of the one registered app.
	ClientID, ClientSecret string
	// RedirectURI is the registered one; empty to accept any.
	RedirectURI string
	// PerMinute is the app's limit: 120 if 0, and none if negative.
	PerMinute int
	// Repeat is how long the same request is refused: 10 s if 0, and never if negative.
	Repeat time.Duration
	// PageSize is 300 if 0.
	PageSize int
	// Deliver sends the HEAD checks and the notifications. The simulator makes no
	// connection itself, so without it every callback address is refused.
	Deliver func(*http.Request) (*http.Response, error)
}

// Simulator is an http.Handler. It is safe for concurrent use.
type Simulator struct {
	config Config

	mu            sync.Mutex
	accounts      []*Account
	codes         map[string]grant
	access        map[string]*tokens
	refresh       map[string]*tokens
	nonces        map[string]time.Time
	subscriptions []Subscription
	lastMinute    []time.Time
	lastSeen      map[string]time.Time
	counts        Counts
}

// Counts say what has happened so far.
type Counts struct {
	// Refreshes counts the refresh tokens that were accepted.
	Refreshes int
	// OverRate and Repeated count the two causes of status 601.
	OverRate, Repeated int
}

// New returns a simulator with these accounts.
func New(config Config, accounts ...Account) *Simulator {
	config.PerMinute, config.Repeat, config.PageSize = cmp.Or(config.PerMinute, 120), cmp.Or(config.Repeat, 10*time.Second), cmp.Or(config.PageSize, 300)
	s := &Simulator{
		config: config, codes: map[string]grant{}, access: map[string]*tokens{}, refresh: map[string]*tokens{},
		nonces: map[string]time.Time{}, lastSeen: map[string]time.Time{},
	}
	for _, account := range accounts {
		s.Add(account)
	}
	return s
}

// Add registers an account.
func (s *Simulator) Add(account Account) {
	s.mu.Lock()
	defer s.mu.Unlock()
	account.Zone = cmp.Or(account.Zone, time.UTC)
	s.accounts = append(s.accounts, &account)
}

// Change adds, edits or deletes the records of an account that exists.
func (s *Simulator) Change(userID int64, change func(*Account)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.account(userID))
}

// SetSecret changes the app's secret, as its owner can in the dashboard.
func (s *Simulator) SetSecret(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config.ClientSecret = secret
}

// Counts returns the counts so far.
func (s *Simulator) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

func (s *Simulator) account(userID int64) *Account {
	if i := slices.IndexFunc(s.accounts, func(a *Account) bool { return a.UserID == userID }); i >= 0 {
		return s.accounts[i]
	}
	return nil
}

// object is a JSON object of a reply.
type object = map[string]any

// answer is the envelope of every reply, failures included.
type answer struct {
	Status int    `json:"status"`
	Body   object `json:"body"`
	Error  string `json:"error,omitempty"`
}

func ok(body object) answer { return answer{Body: body} }

func refuse(status int, reason string) answer { return answer{status, object{}, reason} }

func invalid(reason string) answer { return refuse(503, "Invalid Params: "+reason) }

// call is a request with a valid token.
type call struct {
	form    url.Values
	account *Account
	now     time.Time
	// pageSize is the most rows of a reply.
	pageSize int
}

func (c call) number(name string) (int64, bool) {
	number, err := strconv.ParseInt(c.form.Get(name), 10, 64)
	return number, err == nil
}

func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == AuthorizePath {
		s.authorize(w, r)
		return
	}
	if r.Method != http.MethodPost || r.ParseForm() != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s.answer(r))
}

func (s *Simulator) answer(r *http.Request) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, route := s.config.Now(), r.URL.Path+" "+r.Form.Get("action")
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if refusal, limited := s.limit(now, route+" "+bearer+" "+r.Form.Encode()); limited {
		return refusal
	}
	switch route {
	case "/v2/oauth2 requesttoken":
		return s.requestToken(r.Form, now)
	case "/v2/oauth2 revoke":
		return s.revoke(r.Form, now)
	case "/v2/signature getnonce":
		return s.getNonce(r.Form, now)
	}
	scope, serve := s.action(r, route)
	if serve == nil {
		return refuse(2554, "Not implemented")
	}
	held := s.use(bearer, now)
	switch {
	case held == nil:
		return refuse(401, "invalid_token: The access token provided is invalid")
	case scope != "" && !slices.Contains(strings.Split(held.scope, ","), scope):
		return refuse(214, "Not permitted")
	}
	return serve(call{r.Form, s.account(held.userID), now, s.config.PageSize})
}

func (s *Simulator) action(r *http.Request, route string) (scope string, serve func(call) answer) {
	switch route {
	case "/measure getmeas":
		return "user.metrics", getMeasures
	case "/v2/measure getactivity":
		return "user.activity", getActivity
	case "/v2/measure getintradayactivity":
		return "user.activity", getIntraday
	case "/v2/measure getworkouts":
		return "user.activity", getWorkouts
	case "/v2/sleep get":
		return "user.activity", getSleep
	case "/v2/sleep getsummary":
		return "user.activity", getSummaries
	case "/v2/heart list":
		return "user.metrics", listHearts
	case "/v2/heart get":
		return "user.metrics", getHeart
	case "/v2/stetho list":
		return "user.metrics", listStethos
	case "/v2/stetho get":
		return "user.metrics", getStetho
	case "/v2/user getdevice":
		return "user.info", getDevices
	case "/v2/user getgoals":
		return "user.info", getGoals
	case "/notify subscribe":
		return "", func(c call) answer { return s.subscribe(r.Context(), c) }
	case "/notify list":
		return "", s.listSubscriptions
	case "/notify revoke":
		return "", s.unsubscribe
	}
	return "", nil
}

// limit applies the app's rate, and refuses a request that was just made.
func (s *Simulator) limit(now time.Time, request string) (refusal answer, limited bool) {
	if s.config.PerMinute > 0 {
		s.lastMinute = slices.DeleteFunc(s.lastMinute, func(at time.Time) bool { return now.Sub(at) >= time.Minute })
		if len(s.lastMinute) >= s.config.PerMinute {
			s.counts.OverRate++
			return refuse(601, "Too Many Requests"), true
		}
		s.lastMinute = append(s.lastMinute, now)
	}
	if s.config.Repeat < 0 {
		return answer{}, false
	}
	for seen, at := range s.lastSeen {
		if now.Sub(at) >= s.config.Repeat {
			delete(s.lastSeen, seen)
		}
	}
	if at, seen := s.lastSeen[request]; seen {
		s.counts.Repeated++
		wait := (at.Add(s.config.Repeat).Sub(now) + time.Second - 1) / time.Second
		return answer{601, object{"wait_seconds": int(wait)}, "Same arguments in less than 10 seconds"}, true
	}
	s.lastSeen[request] = now
	return answer{}, false
}
