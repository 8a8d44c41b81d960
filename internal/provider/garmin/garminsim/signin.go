package garminsim

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	ticketLife  = time.Minute
	sessionLife = 30 * time.Minute
	accessLife  = 20 * time.Hour
	refreshLife = 30 * 24 * time.Hour

	newestClient = "GARMIN_CONNECT_MOBILE_ANDROID_DI_2025Q2"
	olderClient  = "GARMIN_CONNECT_MOBILE_ANDROID_DI_2024Q4"
	ticketGrant  = "https://connectapi.garmin.com/di-oauth2-service/oauth/grant/service_ticket"
)

// grant is what a cookie, a ticket or a token stands for.
type grant struct {
	user *User
	// audience is the service of a cookie or a ticket, and the client of a token.
	audience string
	ends     time.Time
}

func (s *Sim) valid(g grant, domain string) bool {
	return g.user != nil && g.user.domain() == domain && s.now().Before(g.ends)
}

func (s *Sim) routeSignIn(domain string) {
	for pattern, answer := range map[string]func(http.ResponseWriter, *http.Request, string) reply{
		"POST /sso.%/mobile/api/login":                 s.login,
		"POST /sso.%/mobile/api/mfa/verifyCode":        s.verifyCode,
		"GET /sso.%/sso/signin":                        s.widget,
		"POST /sso.%/sso/signin":                       s.widget,
		"GET /sso.%/sso/embed":                         s.embed,
		"POST /diauth.%/di-oauth2-service/oauth/token": s.token,
	} {
		s.mux.HandleFunc(strings.Replace(pattern, "%", domain, 1), func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			answer(w, r, domain).write(w)
		})
	}
}

func (s *Sim) find(domain, email string) *User {
	at := slices.IndexFunc(s.users, func(u *User) bool { return u.domain() == domain && strings.EqualFold(u.account.Email, email) })
	if at < 0 {
		return nil
	}
	return s.users[at]
}

// turnedAway is the answer to a blocked address, or to a caller that is not the app.
func (s *Sim) turnedAway(r *http.Request, domain string) (reply, bool) {
	const cloudflare = "<title>Attention Required! | Cloudflare</title>"
	switch query := r.URL.Query(); {
	case s.switches.Blocked == Challenge || !strings.HasPrefix(r.UserAgent(), "Mozilla/"):
		return page(http.StatusForbidden, cloudflare), true
	case s.switches.Blocked == TooMany:
		return page(http.StatusTooManyRequests, cloudflare), true
	case s.switches.Blocked == TooManyJSON:
		return ok(object{"error": object{"status-code": "429", "message": "Too many requests"}}), true
	case query.Get("clientId") != "GCM_IOS_DARK" || query.Get("service") != "https://mobile.integration."+domain+"/gcm/ios":
		return refusal(http.StatusBadRequest, "Unknown client or service"), true
	}
	return reply{}, false
}

func outcome(status int, kind string, more object) reply {
	body := object{"serviceURL": nil, "serviceTicketId": nil, "customerMfaInfo": nil, "responseStatus": object{
		"type": kind, "message": "", "httpStatus": strings.ToUpper(http.StatusText(status)),
	}}
	maps.Copy(body, more)
	return reply{status: status, body: body}
}

func (s *Sim) login(w http.ResponseWriter, r *http.Request, domain string) reply {
	var sent struct{ Username, Password string }
	if json.NewDecoder(r.Body).Decode(&sent) != nil || r.Header.Get("Content-Type") != "application/json" {
		return refusal(http.StatusBadRequest, "Not JSON")
	}
	user := s.find(domain, sent.Username)
	if user != nil {
		user.attempts++
	}
	if answer, refused := s.turnedAway(r, domain); refused {
		return answer
	}
	service := r.URL.Query().Get("service")
	switch {
	case user == nil || user.account.Password != sent.Password:
		return outcome(http.StatusUnauthorized, "INVALID_USERNAME_PASSWORD", nil)
	case user.account.Locked:
		return outcome(http.StatusUnauthorized, "ACCOUNT_LOCKED", nil)
	case user.account.Captcha:
		return outcome(http.StatusOK, "CAPTCHA_REQUIRED", nil)
	case user.account.MFACode == "":
		return s.signedIn(user, service)
	}
	s.startSession(w, grant{user, service, s.now().Add(sessionLife)})
	return outcome(http.StatusOK, "MFA_REQUIRED", object{"customerMfaInfo": object{"email": "at*****@example.com", "mfaLastMethodUsed": "email"}})
}

func (s *Sim) startSession(w http.ResponseWriter, session grant) {
	cookie := rand.Text()
	s.sessions[cookie] = session
	http.SetCookie(w, &http.Cookie{Name: "SESSION", Value: cookie, Path: "/", HttpOnly: true})
}

func (s *Sim) verifyCode(w http.ResponseWriter, r *http.Request, domain string) reply {
	if answer, refused := s.turnedAway(r, domain); refused {
		return answer
	}
	var sent struct{ MfaMethod, MfaVerificationCode string }
	if json.NewDecoder(r.Body).Decode(&sent) != nil || sent.MfaMethod != "email" {
		return refusal(http.StatusBadRequest, "Unknown method")
	}
	cookie, err := r.Cookie("SESSION")
	if err != nil || !s.valid(s.sessions[cookie.Value], domain) {
		return outcome(http.StatusUnauthorized, "SESSION_EXPIRED", nil)
	}
	session := s.sessions[cookie.Value]
	delete(s.sessions, cookie.Value)
	if sent.MfaVerificationCode != session.user.account.MFACode {
		s.startSession(w, session) // only a client that keeps its jar can try again
		return outcome(http.StatusUnauthorized, "INVALID_MFA_CODE", nil)
	}
	return s.signedIn(session.user, session.audience)
}

func (s *Sim) signedIn(user *User, service string) reply {
	return outcome(http.StatusOK, "SUCCESSFUL", object{"serviceURL": service, "serviceTicketId": s.newTicket(user, service)})
}

func (s *Sim) newTicket(user *User, service string) string {
	ticket := "ST-0123456-" + rand.Text() + "-sso"
	s.tickets[ticket] = grant{user, service, s.now().Add(ticketLife)}
	return ticket
}

func embedService(domain string) string { return "/sso." + domain + "/sso/embed" }

// Ticket returns the ticket that signing in with a browser would show.
func (u *User) Ticket() string {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	return u.sim.newTicket(u, embedService(u.domain()))
}

// widget is the page for a browser, whose address is never blocked.
func (s *Sim) widget(w http.ResponseWriter, r *http.Request, domain string) reply {
	if !strings.HasSuffix(r.URL.Query().Get("service"), embedService(domain)) {
		return page(http.StatusBadRequest, "<title>Unknown service</title>")
	}
	if user := s.find(domain, r.PostFormValue("username")); user != nil && user.account.Password == r.PostFormValue("password") {
		w.Header().Set("Location", "embed?ticket="+s.newTicket(user, embedService(domain)))
		return page(http.StatusSeeOther, "")
	}
	return page(http.StatusOK, `<title>Simulated Garmin</title><form method="post"><label>E-mail <input name="username"></label>`+
		`<label>Password <input name="password" type="password"></label><button>Sign in</button></form>`)
}

func (s *Sim) embed(_ http.ResponseWriter, r *http.Request, domain string) reply {
	ticket := r.URL.Query().Get("ticket")
	if !s.valid(s.tickets[ticket], domain) {
		ticket = ""
	}
	return page(http.StatusOK, "<title>Success</title><pre>{serviceTicket: '"+ticket+"'}</pre>")
}

func (s *Sim) token(_ http.ResponseWriter, r *http.Request, domain string) reply {
	denied := func(status int, code string) reply {
		return reply{status: status, body: object{"error": code, "error_description": "The request was refused."}}
	}
	client, password, _ := r.BasicAuth()
	if client != newestClient && client != olderClient || password != "" || r.PostFormValue("client_id") != client {
		return denied(http.StatusUnauthorized, "invalid_client")
	}
	var held grant
	var fits bool
	switch r.PostFormValue("grant_type") {
	case ticketGrant:
		ticket := r.PostFormValue("service_ticket")
		held = s.tickets[ticket]
		fits = strings.HasSuffix(r.PostFormValue("service_url"), held.audience)
		delete(s.tickets, ticket) // a failed exchange spends it too
	case "refresh_token":
		token := r.PostFormValue("refresh_token")
		held = s.refresh[token]
		if fits = held.audience == client && s.valid(held, domain); fits {
			delete(s.refresh, token)
		}
	default:
		return denied(http.StatusBadRequest, "unsupported_grant_type")
	}
	if !fits || !s.valid(held, domain) {
		return denied(http.StatusBadRequest, "invalid_grant")
	}
	access, refresh := s.newTokens(held.user, client)
	return ok(object{"access_token": access, "refresh_token": refresh, "token_type": "bearer", "expires_in": accessLife.Seconds()})
}

func (s *Sim) newTokens(user *User, client string) (access, refresh string) {
	ends, encode := s.now().Add(accessLife), base64.RawURLEncoding.EncodeToString
	claims, _ := json.Marshal(object{"exp": ends.Unix(), "client_id": client, "iss": "https://diauth." + user.domain()})
	access, refresh = encode([]byte(`{"alg":"RS256"}`))+"."+encode(claims)+"."+rand.Text(), rand.Text()
	if !s.switches.Inactive {
		s.access[access] = grant{user, client, ends}
	}
	s.refresh[refresh] = grant{user, client, s.now().Add(refreshLife)}
	return access, refresh
}

// TokenFile returns a garmin_tokens.json of another program, with an older client id.
func (u *User) TokenFile() string {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	access, refresh := u.sim.newTokens(u, olderClient)
	file, _ := json.Marshal(object{"di_token": access, "di_refresh_token": refresh, "di_client_id": olderClient})
	return string(file)
}

// ExpireTokens ends the account's access tokens early. They can be renewed.
func (u *User) ExpireTokens() { u.forget(u.sim.access) }

// RevokeTokens ends all of the account's tokens.
func (u *User) RevokeTokens() { u.forget(u.sim.access, u.sim.refresh) }

func (u *User) forget(kinds ...map[string]grant) {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	for _, tokens := range kinds {
		maps.DeleteFunc(tokens, func(_ string, g grant) bool { return g.user == u })
	}
}
