package identitytest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// vendor is how one provider differs from the others.
type vendor struct {
	// issuer is empty for GitHub, which has no ID tokens.
	issuer string
	scopes []string
	apple  bool
}

// approval is what a code stands for.
type approval struct {
	issuer                     string
	person                     Person
	redirect, nonce, challenge string
}

func (s *Simulator) route(mux *http.ServeMux) {
	own := vendor{issuer: s.Issuer, scopes: []string{"openid", "email"}}
	mux.HandleFunc("GET localhost/.well-known/openid-configuration", describe(s.Issuer, s.Issuer+"/keys"))
	mux.HandleFunc("GET localhost/authorize", s.authorize(own))
	mux.HandleFunc("POST localhost/token", s.exchange(own))
	mux.HandleFunc("GET localhost/keys", s.serveKeys)
	mux.HandleFunc("GET localhost/userinfo", s.about(func(p Person) any { return p.claims().with(s.quirks.UserInfo) }))

	google := vendor{issuer: "https://accounts.google.com", scopes: own.scopes}
	mux.HandleFunc("GET accounts.google.com/.well-known/openid-configuration", describe(google.issuer, "https://www.googleapis.com/oauth2/v3/certs"))
	mux.HandleFunc("GET accounts.google.com/o/oauth2/auth", s.authorize(google))
	mux.HandleFunc("POST oauth2.googleapis.com/token", s.exchange(google))
	mux.HandleFunc("GET www.googleapis.com/oauth2/v3/certs", s.serveKeys)

	apple := vendor{issuer: "https://appleid.apple.com", scopes: []string{"email"}, apple: true}
	mux.HandleFunc("GET appleid.apple.com/auth/authorize", s.authorize(apple))
	mux.HandleFunc("POST appleid.apple.com/auth/token", s.exchange(apple))
	mux.HandleFunc("GET appleid.apple.com/auth/keys", s.serveKeys)

	github := vendor{scopes: []string{"user:email"}}
	mux.HandleFunc("GET github.com/login/oauth/authorize", s.authorize(github))
	mux.HandleFunc("POST github.com/login/oauth/access_token", s.exchange(github))
	mux.HandleFunc("GET api.github.com/user", s.about(func(p Person) any {
		return Claims{"id": json.Number(p.Subject), "login": "athlete", "email": p.Email}
	}))
	mux.HandleFunc("GET api.github.com/user/emails", s.about(func(p Person) any {
		var list []Claims
		for _, email := range p.OtherEmails {
			list = append(list, Claims{"email": email, "primary": false, "verified": true})
		}
		return append(list, Claims{"email": p.Email, "primary": true, "verified": !p.Unverified})
	}))
}

func describe(issuer, keys string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, Claims{
			"issuer": issuer, "jwks_uri": keys,
			"authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/token", "userinfo_endpoint": issuer + "/userinfo",
		})
	}
}

// authorize approves at once. It is stricter than the providers: it requires
// PKCE and a nonce wherever they are supported, and gives no lasting access.
func (s *Simulator) authorize(v vendor) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		formPost := query.Get("response_mode") == "form_post"
		if query.Get("client_id") != ClientID || query.Get("response_type") != "code" || query.Get("state") == "" ||
			!slices.Equal(strings.Fields(query.Get("scope")), v.scopes) || query.Get("access_type") == "offline" ||
			v.issuer != "" && query.Get("nonce") == "" || v.apple && !formPost || !v.apple && query.Get("code_challenge_method") != "S256" {
			http.Error(w, "invalid_request", http.StatusBadRequest)
			return
		}
		reply := url.Values{"state": {query.Get("state")}}
		if s.quirks.Refusal != "" {
			reply.Set("error", s.quirks.Refusal)
		} else {
			code := rand.Text()
			s.codes[code] = approval{v.issuer, s.person, query.Get("redirect_uri"), query.Get("nonce"), query.Get("code_challenge")}
			s.secrets = append(s.secrets, code)
			reply.Set("code", code)
		}
		if !formPost && !s.quirks.FormPost {
			http.Redirect(w, r, query.Get("redirect_uri")+"?"+reply.Encode(), http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<!DOCTYPE html><link rel="icon" href="data:,"><form method="post" action="%s">`, html.EscapeString(query.Get("redirect_uri")))
		for name := range reply {
			fmt.Fprintf(w, `<input type="hidden" name="%s" value="%s">`, name, html.EscapeString(reply.Get(name)))
		}
		fmt.Fprint(w, `<button id="approve">Continue</button></form>`)
	}
}

func (s *Simulator) exchange(v vendor) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		refuse := func(code string) {
			status := http.StatusBadRequest
			if v.issuer == "" {
				status = http.StatusOK // as GitHub does
			}
			writeJSON(w, status, Claims{"error": code, "error_description": "Refused " + r.PostFormValue("code")})
		}
		id, secret, inHeader := r.BasicAuth()
		if !inHeader || v.apple {
			id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
		}
		if id != ClientID || v.apple && !s.isAppleSecret(secret) || !v.apple && secret != ClientSecret {
			refuse("invalid_client")
			return
		}
		approved, found := s.codes[r.PostFormValue("code")]
		delete(s.codes, r.PostFormValue("code"))
		challenge := sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
		if !found || approved.issuer != v.issuer || approved.redirect != r.PostFormValue("redirect_uri") ||
			!v.apple && approved.challenge != base64.RawURLEncoding.EncodeToString(challenge[:]) {
			refuse("invalid_grant")
			return
		}
		token := rand.Text()
		s.tokens[token], s.secrets = approved.person, append(s.secrets, token)
		if v.issuer == "" {
			w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
			fmt.Fprint(w, url.Values{"access_token": {token}, "token_type": {"bearer"}}.Encode())
			return
		}
		claims := approved.person.claims().with(Claims{"nonce": approved.nonce})
		if v.apple {
			claims["email_verified"] = fmt.Sprint(claims["email_verified"])
		}
		writeJSON(w, http.StatusOK, Claims{
			"access_token": token, "token_type": "Bearer", "expires_in": 3600, "id_token": s.sign(v.issuer, ClientID, claims, s.quirks.Claims),
		})
	}
}

// about answers the holder of an access token.
func (s *Simulator) about(describe func(Person) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		person, found := s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		if !found {
			http.Error(w, "bad credentials", http.StatusUnauthorized)
			return
		}
		writeJSON(w, http.StatusOK, describe(person))
	}
}

// Return is how a provider sends the browser back.
type Return struct {
	// Callback has no query. Values go in one, or in the body if Post is set.
	Callback string
	Values   url.Values
	Post     bool
}

// Approve visits an authorization URL as a browser would.
func (s *Simulator) Approve(address string) Return {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, address, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	reply, err := s.RoundTrip(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer reply.Body.Close()
	if location, err := reply.Location(); err == nil {
		callback, _, _ := strings.Cut(location.String(), "?")
		return Return{Callback: callback, Values: location.Query()}
	}
	page, err := goquery.NewDocumentFromReader(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		s.t.Fatalf("the provider answered %d to %s (%v)", reply.StatusCode, address, err)
	}
	back := Return{Callback: page.Find("form").AttrOr("action", ""), Values: url.Values{}, Post: true}
	for _, input := range page.Find("input").EachIter() {
		back.Values.Set(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	return back
}
