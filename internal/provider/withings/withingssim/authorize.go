package withingssim

import (
	"crypto/rand"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// AuthorizePath is the page that a user is sent to.
const AuthorizePath = "/oauth2_user/authorize2"

const codeLife = 30 * time.Second

// grant is what a code stands for.
type grant struct {
	userID          int64
	scope, redirect string
	at              time.Time
}

var page = template.Must(template.New("").Parse(`<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Simulated Withings</title>
<main>
<h1>Simulated Withings</h1>
<p>An app asks to read your data: {{.Scope}}</p>
<form method="post">
<p><label>Account <select name="userid">{{range .Accounts}}<option value="{{.UserID}}">{{.Name}}</option>{{end}}</select></label></p>
<button id="allow" name="decision" value="allow">Allow</button>
<button id="deny" name="decision" value="deny">Deny</button>
</form>
</main>
</html>`))

func (s *Simulator) authorize(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		userID, _ := strconv.ParseInt(r.PostFormValue("userid"), 10, 64)
		back, err := s.decide(r.URL.String(), userID, r.PostFormValue("decision") == "allow")
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		http.Redirect(w, r, back, http.StatusFound)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.checkRequest(r.URL.Query()); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page.Execute(w, struct {
		Scope    string
		Accounts []*Account
	}{r.URL.Query().Get("scope"), s.accounts})
}

// Allow does without a browser what a user does at the address of the authorise
// page, and returns the address that they are sent back to.
func (s *Simulator) Allow(address string, userID int64) (string, error) {
	return s.decide(address, userID, true)
}

// Deny is Allow for a user who refuses.
func (s *Simulator) Deny(address string) (string, error) { return s.decide(address, 0, false) }

func (s *Simulator) decide(address string, userID int64, allow bool) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	query := asked.Query()
	back, err := s.checkRequest(query)
	if err != nil {
		return "", err
	}
	reply := back.Query()
	reply.Set("state", query.Get("state"))
	switch {
	case !allow:
		reply.Set("error", "access_denied")
	case s.account(userID) == nil:
		return "", errors.New("no such account")
	default:
		code := rand.Text()
		s.codes[code] = grant{userID, query.Get("scope"), query.Get("redirect_uri"), s.config.Now()}
		reply.Set("code", code)
	}
	back.RawQuery = reply.Encode()
	return back.String(), nil
}

// checkRequest returns the redirect address of a valid request.
func (s *Simulator) checkRequest(query url.Values) (*url.URL, error) {
	back, err := url.Parse(query.Get("redirect_uri"))
	switch {
	case query.Get("client_id") != s.config.ClientID:
		return nil, errors.New("invalid_client")
	case err != nil || back.Host == "" || s.config.RedirectURI != "" && query.Get("redirect_uri") != s.config.RedirectURI:
		return nil, errors.New("redirect_uri_mismatch")
	case query.Get("response_type") != "code" || query.Get("state") == "":
		return nil, errors.New("invalid_request")
	}
	for scope := range strings.SplitSeq(query.Get("scope"), ",") {
		if !slices.Contains([]string{"user.info", "user.metrics", "user.activity", "user.sleepevents"}, scope) {
			return nil, errors.New("invalid_scope")
		}
	}
	return back, nil
}
