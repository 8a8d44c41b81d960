package cloudkitsim

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	shortLifetime = 30 * time.Minute
	longLifetime  = 14 * 24 * time.Hour
	// offerLifetime is how long a redirectURL works.
	offerLifetime = 15 * time.Minute
)

// signIn is a chain of web tokens, each replacing the one before.
type signIn struct {
	account  *Account
	lifetime time.Duration
	ends     time.Time
}

// issue returns a token of about the real length, with every character that needs escaping.
func (s *Simulator) issue(to *signIn) string {
	token := fmt.Sprintf("%s%08d+/%s==", canaryToken, s.next(), strings.Repeat("q7+Zx/", 180))
	s.tokens[token] = to
	return token
}

func (s *Simulator) start(account *Account, keepSignedIn bool) string {
	lifetime := shortLifetime
	if keepSignedIn {
		lifetime = longLifetime
	}
	return s.issue(&signIn{account, lifetime, s.now().Add(lifetime)})
}

// authenticate returns the request's sign-in, or else its refusal.
func (s *Simulator) authenticate(r *http.Request) (_ *signIn, status int, reply object) {
	query, failed := r.URL.Query(), (&refusal{code: "AUTHENTICATION_FAILED", reason: "no auth method found"}).object()
	api, token := query.Get("ckAPIToken"), query.Get("ckWebAuthToken")
	opens := map[string]bool{
		production:  api == APIToken,
		development: api == DevelopmentAPIToken || api == APIToken && s.settings.SharedAPIToken,
	}
	if r.PathValue("container") != Container || !opens[r.PathValue("environment")] {
		return nil, http.StatusUnauthorized, failed
	}
	if _, sent, _ := strings.Cut(r.URL.RawQuery, "ckWebAuthToken="); strings.ContainsAny(strings.Split(sent, "&")[0], "+/=") {
		return nil, http.StatusUnauthorized, nil
	}
	if current := s.tokens[token]; current != nil && s.now().Before(current.ends) {
		return current, 0, nil
	}
	if token != "" && s.settings.ExpiredIs401 {
		return nil, http.StatusUnauthorized, failed
	}
	offer := fmt.Sprint("offer", s.next())
	maps.DeleteFunc(s.offers, func(_ string, ends time.Time) bool { return !s.now().Before(ends) })
	s.offers[offer] = s.now().Add(offerLifetime)
	reply = (&refusal{code: "AUTHENTICATION_REQUIRED", reason: "request needs authorization"}).object()
	reply["redirectURL"] = "http://" + r.Host + "/signin?oauth_token=" + offer
	return nil, http.StatusMisdirectedRequest, reply
}

func (s *Simulator) rotate(header http.Header, r *http.Request, current *signIn) {
	if !s.settings.OldTokensLive {
		delete(s.tokens, r.URL.Query().Get("ckWebAuthToken"))
	}
	if s.settings.RotationExtends {
		current.ends = s.now().Add(current.lifetime)
	}
	name := "X-Apple-CloudKit-Web-Auth-Token"
	if s.settings.SessionHeader {
		name = "X-Apple-CloudKit-Session"
	}
	header.Set(name, s.issue(current))
}

// SignIn signs in without a browser, and returns the address that the browser
// would end at. Either that or its ckWebAuthToken can be pasted.
func (a *Account) SignIn(keepSignedIn bool) string {
	a.sim.mu.Lock()
	defer a.sim.mu.Unlock()
	return a.sim.finalAddress("http://127.0.0.1", a, keepSignedIn)
}

// finalAddress leaves the token's plus signs as they are, as Apple may.
func (s *Simulator) finalAddress(own string, account *Account, keepSignedIn bool) string {
	token := strings.ReplaceAll(url.QueryEscape(s.start(account, keepSignedIn)), "%2B", "+")
	return cmp.Or(s.settings.Callback, own+"/signed-in") + "?ckWebAuthToken=" + token
}

// ExpireTokens ends all of the account's sign-ins.
func (a *Account) ExpireTokens() {
	a.sim.mu.Lock()
	defer a.sim.mu.Unlock()
	maps.DeleteFunc(a.sim.tokens, func(_ string, s *signIn) bool { return s.account == a })
}

const signInPage = `<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Simulated Apple sign-in</title>
<h1>Simulated Apple sign-in</h1>
{{if .Problem}}<p role="alert">{{.Problem}}</p>{{end}}
<form method="post" action="/signin">
<input type="hidden" name="oauth_token" value="{{.Offer}}">
<p><label>Apple ID <input name="apple_id" value="{{.AppleID}}" required></label></p>
<p><label><input type="checkbox" name="keep" value="yes"> Keep me signed in</label></p>
<p><button>Sign in</button></p>
</form></html>`

func (s *Simulator) showSignIn(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.renderSignIn(w, r, s.checkOffer(r))
}

func (s *Simulator) checkOffer(r *http.Request) error {
	if !s.now().Before(s.offers[r.FormValue("oauth_token")]) {
		return errors.New("This sign-in link has run out.")
	}
	return nil
}

func (s *Simulator) renderSignIn(w http.ResponseWriter, r *http.Request, problem error) {
	page := struct {
		Offer, AppleID string
		Problem        error
	}{Offer: r.FormValue("oauth_token"), Problem: problem}
	if ids := slices.Sorted(maps.Keys(s.accounts)); len(ids) > 0 {
		page.AppleID = ids[0]
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if problem != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = template.Must(template.New("").Parse(signInPage)).Execute(w, page)
}

func (s *Simulator) submitSignIn(w http.ResponseWriter, r *http.Request) {
	appleID := r.FormValue("apple_id")
	s.mu.Lock()
	defer s.mu.Unlock()
	account, problem := s.accounts[appleID], s.checkOffer(r)
	if problem == nil && account == nil {
		problem = errors.New("There is no such Apple ID.")
	}
	if problem != nil {
		s.renderSignIn(w, r, problem)
		return
	}
	w.Header().Set("Location", s.finalAddress("http://"+r.Host, account, r.FormValue("keep") != ""))
	w.WriteHeader(http.StatusSeeOther)
}
