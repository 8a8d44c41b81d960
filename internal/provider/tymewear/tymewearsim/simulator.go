// Package tymewearsim simulates Tyme Wear's private API and the host of its
// signed download links. Every JSON reply holds the private values of Canaries.
package tymewearsim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Simulator is the API. It is safe for concurrent use.
type Simulator struct {
	now    func() time.Time
	routes *http.ServeMux

	mu       sync.Mutex
	variants Variants
	filesURL string
	users    []*user
	sessions map[string]*session
	links    map[string]link
	issued   int
	// minute began the stretch in which requests have been counted.
	minute   time.Time
	requests int
}

type user struct {
	Account
	id   int
	uuid string
}

type session struct {
	user  *user
	since time.Time
}

// New returns a simulator of the accounts.
func New(now func() time.Time, accounts ...Account) *Simulator {
	s := &Simulator{now: now, routes: http.NewServeMux(), sessions: map[string]*session{}, links: map[string]link{}}
	for _, account := range accounts {
		s.Add(account)
	}
	s.routes.HandleFunc("POST /api/session/signin/{$}", s.signIn)
	s.route("POST /api/session/refresh/", refresh)
	s.routeProfile()
	s.routeActivities()
	s.routeFiles()
	s.routeExtras()
	return s
}

// ActivityID returns a UUID that differs for each number.
func ActivityID(n int) string { return fmt.Sprintf("a0000000-0000-4000-8000-%012x", n) }

// Add adds an account.
func (s *Simulator) Add(account Account) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(s.users)
	s.users = append(s.users, &user{account.clone(), canaryID*100 + n, fmt.Sprintf("%s-0000-4000-8000-%012d", canaryUUID, n)})
}

func (a Account) clone() Account {
	a.Activities, a.Detections, a.Tags = slices.Clone(a.Activities), slices.Clone(a.Detections), slices.Clone(a.Tags)
	return a
}

// Change edits the account with an e-mail address, if there is one.
func (s *Simulator) Change(email string, edit func(*Account)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if u := s.userNamed(email); u != nil {
		edit(&u.Account)
	}
}

// Account returns what an account holds now.
func (s *Simulator) Account(email string) (held Account) {
	s.Change(email, func(a *Account) { held = a.clone() })
	return held
}

// SetVariants applies to later requests.
func (s *Simulator) SetVariants(variants Variants) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.variants = variants
}

// SetFilesURL says where Files is served, without a final slash.
func (s *Simulator) SetFilesURL(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.filesURL = address
}

// ExpireTokens ends every session. Passwords still work.
func (s *Simulator) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.sessions)
}

func (s *Simulator) userNamed(email string) *user {
	if i := slices.IndexFunc(s.users, func(u *user) bool { return strings.EqualFold(u.Email, email) }); i >= 0 {
		return s.users[i]
	}
	return nil
}

func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := call{Simulator: s, w: w, r: r}
	if s.now().Sub(s.minute) >= time.Minute {
		s.minute, s.requests = s.now(), 0
	}
	s.requests++
	switch limit := s.variants.PerMinute; {
	case limit > 0 && s.requests > limit:
		if !s.variants.NoRetryAfter {
			w.Header().Set("Retry-After", strconv.Itoa(int(s.minute.Add(time.Minute).Sub(s.now()).Seconds())+1))
		}
		c.refuse(http.StatusTooManyRequests)
	case !strings.HasSuffix(r.URL.Path, "/"):
		c.refuse(http.StatusNotFound)
	case r.Header.Get("X-Source") != "v2":
		c.refuse(http.StatusBadRequest)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

// route serves a path to the holder of a token, and only under their own number.
func (s *Simulator) route(pattern string, serve func(call)) {
	s.routes.HandleFunc(pattern+"{$}", func(w http.ResponseWriter, r *http.Request) {
		c := call{Simulator: s, w: w, r: r}
		token, isToken := strings.CutPrefix(r.Header.Get("Authorization"), "Token ")
		held := s.sessions[token]
		if life := s.variants.TokenLife; !isToken || held == nil || life > 0 && s.now().Sub(held.since) >= life {
			c.refuse(http.StatusUnauthorized)
			return
		}
		c.user, c.token = held.user, token
		if id := r.PathValue("id"); id != "" && id != strconv.Itoa(c.user.id) {
			c.refuse(http.StatusNotFound)
			return
		}
		serve(c)
	})
}

func (s *Simulator) signIn(w http.ResponseWriter, r *http.Request) {
	c := call{Simulator: s, w: w, r: r}
	var sent struct {
		Username string `json:"username"`
		Password string `json:"password"`
	}
	if !c.read(&sent) {
		return
	}
	if c.user = s.userNamed(sent.Username); c.user == nil || c.user.Password != sent.Password {
		c.sendStatus(cmp.Or(s.variants.RefusalStatus, http.StatusBadRequest), object{"detail": canaryDetail})
		return
	}
	c.issueToken()
}

func (c call) issueToken() {
	c.issued++
	token := fmt.Sprintf("%s%027d", canarySession, c.issued)
	c.sessions[token] = &session{c.user, c.now()}
	c.send(object{"token": token})
}

func refresh(c call) {
	if c.variants.RefreshKeepsToken {
		c.sessions[c.token].since = c.now()
		c.send(object{})
		return
	}
	delete(c.sessions, c.token)
	c.issueToken()
}
