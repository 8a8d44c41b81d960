package web_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/safehttp/safehttptest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/views"
	"github.com/musette/musette/web/webtest"
)

const (
	agentCallback = "https://agent.example.com/callback"
	// The example pair of RFC 7636, appendix B.
	pkceVerifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	pkceChallenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

// oauthAgent is an OAuth client. Like a real one, it has no cookies.
type oauthAgent struct {
	t            *testing.T
	site         *webtest.Site
	http         *webtest.Client
	id, redirect string
}

func decodeReply[T any](t *testing.T, page *webtest.Page, status int) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(page.Want(status).Body), &value))
	return value
}

func wantOAuthError(t *testing.T, page *webtest.Page, status int, code oauth.ErrorCode) {
	t.Helper()
	if got := decodeReply[oauth.Error](t, page, status); got.Code != code || got.Description == "" {
		t.Errorf("got %+v, want %s", got, code)
	}
}

func postRegistration(t *testing.T, site *webtest.Site, m oauth.Metadata) *webtest.Page {
	t.Helper()
	return site.Visitor().Do(http.MethodPost, "/oauth/register", http.Header{"Content-Type": {"application/json"}}, bytes.NewReader(must(json.Marshal(m))(t)))
}

// registerAgent registers a public client of both flows, which uses its first address.
func registerAgent(t *testing.T, site *webtest.Site, name string, redirects ...string) oauthAgent {
	t.Helper()
	reply := postRegistration(t, site, oauth.Metadata{
		Name: name, RedirectURIs: redirects, AuthMethod: oauth.AuthNone, GrantTypes: []oauth.GrantType{oauth.GrantCode, oauth.GrantDevice},
	})
	return oauthAgent{t, site, site.Visitor(), decodeReply[oauth.Registration](t, reply, http.StatusCreated).ClientID, redirects[0]}
}

// giveInternet lets a site fetch from a made-up internet.
func giveInternet(t *testing.T, site *webtest.Site) *safehttptest.Internet {
	internet := safehttptest.New(t)
	site.ConfigureOAuth(func(c *oauth.Config) { c.Fetcher = internet.Client() })
	return internet
}

// params has the client's id, then names and values in turn. A later value replaces an earlier one.
func (a oauthAgent) params(pairs ...string) url.Values {
	values := url.Values{"client_id": {a.id}}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}

func (a oauthAgent) query(changes ...string) string {
	return a.params(append([]string{
		"response_type", "code", "redirect_uri", a.redirect, "code_challenge", pkceChallenge, "code_challenge_method", "S256", "resource", a.site.URL + "/mcp",
	}, changes...)...).Encode()
}

func (a oauthAgent) link(changes ...string) string { return "/oauth/authorize?" + a.query(changes...) }

// sentTo is where the consent form's reply sends the browser.
func sentTo(t *testing.T, page *webtest.Page) *url.URL {
	t.Helper()
	return must(url.Parse(page.Want(http.StatusSeeOther).Header.Get("Location")))(t)
}

func (a oauthAgent) code(user webtest.Person) string {
	a.t.Helper()
	return sentTo(a.t, user.Get(a.link()).Form("main form").Set("decision", views.Allow).Submit()).Query().Get("code")
}

func (a oauthAgent) redeem(code string, changes ...string) *webtest.Page {
	a.t.Helper()
	return a.http.Post("/oauth/token", a.params(append([]string{
		"grant_type", "authorization_code", "code", code, "code_verifier", pkceVerifier, "redirect_uri", a.redirect, "resource", a.site.URL + "/mcp",
	}, changes...)...))
}

func (a oauthAgent) tokens(page *webtest.Page) oauth.Tokens {
	a.t.Helper()
	return decodeReply[oauth.Tokens](a.t, page, http.StatusOK)
}

func (a oauthAgent) connect(user webtest.Person) oauth.Tokens {
	a.t.Helper()
	return a.tokens(a.redeem(a.code(user)))
}

func (a oauthAgent) refresh(tokens oauth.Tokens) *webtest.Page {
	a.t.Helper()
	return a.http.Post("/oauth/token", a.params("grant_type", "refresh_token", "refresh_token", tokens.Refresh))
}

func (a oauthAgent) mcp(tokens oauth.Tokens) toolstest.Agent {
	return toolstest.Agent{T: a.t, URL: a.site.URL + "/mcp", Key: tokens.Access}
}

// wantCall calls a tool, which must succeed under 200 and be refused otherwise.
func (a oauthAgent) wantCall(tokens oauth.Tokens, status int) {
	a.t.Helper()
	if status == http.StatusOK {
		a.mcp(tokens).Call("get_data_coverage", `{}`)
	} else if reply := a.mcp(tokens).Post(toolstest.Request("get_data_coverage", `{}`)); reply.Status != status {
		a.t.Errorf("/mcp answered %d, want %d", reply.Status, status)
	}
}

// wantEnded checks that neither token works.
func (a oauthAgent) wantEnded(tokens oauth.Tokens) {
	a.t.Helper()
	a.wantCall(tokens, http.StatusUnauthorized)
	wantOAuthError(a.t, a.refresh(tokens), http.StatusBadRequest, oauth.InvalidGrant)
}
