package web_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/views"
	"github.com/musette/musette/web/webtest"
)

// The test client does not follow a redirect to another host, so none of these is contacted.
func TestEveryKnownAgentsRedirectWorks(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	for name, c := range map[string]struct{ registered, alsoUsed string }{
		"claude.ai":   {"https://claude.ai/api/mcp/auth_callback https://claude.com/api/mcp/auth_callback", ""},
		"Claude Code": {"http://localhost/callback http://127.0.0.1/callback", "http://localhost:5123/callback http://127.0.0.1:5124/callback"},
		"ChatGPT":     {"https://chatgpt.com/connector/oauth/a1B2 https://chatgpt.com/connector_platform_oauth_redirect", ""},
		"Codex":       {"http://127.0.0.1:1455/callback/a1B2", "http://127.0.0.1:1456/callback/a1B2"},
		"Cursor":      {"cursor://anysphere.cursor-mcp/oauth/callback http://localhost:8787/callback https://www.cursor.com/agents/mcp/oauth/callback", ""},
		"VS Code":     {"http://127.0.0.1:3418/ https://vscode.dev/redirect https://insiders.vscode.dev/redirect", "http://127.0.0.1:3419/"},
	} {
		agent := registerAgent(t, site, name, strings.Fields(c.registered)...)
		for agent.redirect = range strings.FieldsSeq(c.registered + " " + c.alsoUsed) {
			page := user.Get(agent.link("state", "xyz")).Want(http.StatusOK, name)
			local := !strings.HasPrefix(agent.redirect, "https:")
			if page.TextOf("#redirect-host") != must(url.Parse(agent.redirect))(t).Host || strings.Contains(page.Body, "program on this computer") != local {
				t.Errorf("%s: the page says %s", agent.redirect, page.TextOf("main"))
			}
			to := sentTo(t, page.Form("main form").Set("decision", views.Allow).Submit())
			if !strings.HasPrefix(to.String(), agent.redirect+"?") || to.Query().Get("state") != "xyz" || to.Query().Get("iss") != site.URL {
				t.Errorf("%s: sent to %s", agent.redirect, to)
			}
			agent.wantCall(agent.tokens(agent.refresh(agent.tokens(agent.redeem(to.Query().Get("code"))))), http.StatusOK)
		}
	}
}

func TestAnAgentWithADocumentAndSignedAssertions(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, internet, key := site.AddUser("athlete@example.com"), giveInternet(t, site), must(rsa.GenerateKey(rand.Reader, 2048))(t)
	agent := oauthAgent{t, site, site.Visitor(), "https://chat.example.com/oauth/client.json", agentCallback}
	internet.Serve(agent.id, fmt.Sprintf(`{"client_id":%q,"client_name":"Chat","redirect_uris":[%q],"jwks_uri":"https://chat.example.com/jwks.json",
		"token_endpoint_auth_method":"private_key_jwt","token_endpoint_auth_methods_supported":["none","private_key_jwt"]}`, agent.id, agentCallback))
	internet.Serve("https://chat.example.com/jwks.json", string(must(json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public()}}}))(t)))
	user.Get(agent.link()).Want(http.StatusOK, "Chat", "chat.example.com", "agent.example.com").WantNone("cannot check the name")

	assertion := must(jwt.Signed(must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil))(t)).Claims(jwt.Claims{
		Issuer: agent.id, Subject: agent.id, Audience: jwt.Audience{site.URL + "/oauth/token"}, ID: "1", Expiry: jwt.NewNumericDate(site.Now().Add(time.Minute)),
	}).Serialize())(t)
	signed := []string{"client_assertion_type", oauth.AssertionType, "client_assertion", assertion}
	agent.wantCall(agent.tokens(agent.redeem(agent.code(user), signed...)), http.StatusOK)
	wantOAuthError(t, agent.redeem(agent.code(user), signed...), http.StatusUnauthorized, oauth.InvalidClient)
	agent.wantCall(agent.connect(user), http.StatusOK)
}

func TestConsentGrantsWhatWasChosenOrNothing(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	const name = `<img src=x> "Claude"`
	user, agent := site.AddUser("athlete@example.com"), registerAgent(t, site, name, agentCallback)
	page := user.Get(agent.link("state", "xyz", "scope", "everything")).Want(http.StatusOK, name, "cannot check the name", user.Email).WantNone("another computer")
	if policy := page.Header.Get("Content-Security-Policy"); page.Find("main img").Length() > 0 || !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("the name is markup, or the page can be framed: %s", policy)
	}
	form := page.Form("main form")
	form.Submit().Want(http.StatusBadRequest, "Choose Allow or Deny")
	if told := sentTo(t, form.Set("decision", views.Deny).Submit()).Query(); told.Get("error") != "access_denied" || told.Get("state") != "xyz" || told.Get("iss") != site.URL || told.Has("code") {
		t.Errorf("after Deny the agent is told %v", told)
	}
	again := form.Set("decision", views.Allow).Set("preset", "custom").Set("write", "coach").Set("location", "on").Submit().Want(http.StatusBadRequest, "needs that toolset too")
	if grants := must(site.Accounts.Grants(t.Context(), user.User))(t); len(grants) > 0 {
		t.Errorf("there are grants: %v", grants)
	}
	to := sentTo(t, again.Form("main form").Set("toolsets", "core", "coach").Set("decision", views.Allow).Submit())
	if scope := agent.tokens(agent.redeem(to.Query().Get("code"))).Scope; scope != "mcp core coach coach:write location" {
		t.Errorf("the scope is %q", scope)
	}
}

func TestAgentsAndKeysAreListedAndEditedByTheirOwner(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, stranger, agent := site.AddUser("athlete@example.com"), site.AddAdmin("admin@example.com"), registerAgent(t, site, "Assistant", agentCallback)
	tokens := agent.connect(user)
	_, key := createKey(t, site, user.User, "Laptop")
	user.Get("/keys").Want(http.StatusOK, "through agent.example.com · never used").Follow("Assistant").Want(http.StatusOK, "Waiting for your agent").WantNone("YOUR_KEY")
	agent.wantCall(tokens, http.StatusOK)
	if list := user.Get("/keys").TextOf("#agents"); !strings.Contains(list, "last used today 10:00") || strings.Contains(list, "Laptop") {
		t.Errorf("the agents are %q", list)
	}

	for name, mcp := range map[string]oauth.Tokens{"Assistant": tokens, "Laptop": {Access: key}} {
		page := user.Get("/keys").Follow(name).Follow("Change access")
		own := strings.TrimSuffix(page.URL.Path, "/access")
		for _, path := range []string{own + "/access", own + "/revoke"} {
			stranger.Get(path).Want(http.StatusNotFound)
			stranger.Post(path, url.Values{"csrf": {stranger.CSRFToken()}, "preset": {"everything"}}).Want(http.StatusNotFound)
		}
		form := page.Form("main form")
		if form.Values.Get("preset") != views.PresetRead || len(agent.mcp(mcp).ToolNames()) == 0 {
			t.Errorf("%s starts as %v", name, form.Values)
		}
		form.Set("preset", "custom").Set("toolsets").Submit().Want(http.StatusBadRequest, "at least one toolset")
		saved := form.Set("toolsets", "withings").Set("raw", "on").Submit().WantPath(own).Want(http.StatusOK, "Saved").Follow("Change access").Form("main form")
		if tools := agent.mcp(mcp).ToolNames(); len(tools) > 0 || saved.Values.Encode() != form.Values.Encode() {
			t.Errorf("%s now has %v, and the form %v", name, tools, saved.Values)
		}
	}
	if scope := agent.tokens(agent.refresh(tokens)).Scope; scope != "mcp withings raw" {
		t.Errorf("the scope is %q", scope)
	}
	user.Get("/usage").Want(http.StatusOK, "“Assistant” was allowed to connect", "the agent “Assistant” may do was changed", "the key “Laptop” may do was changed")
}

func TestDeviceFlowThroughThePages(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, agent := site.AddUser("athlete@example.com"), registerAgent(t, site, "Server agent", agentCallback)
	start := func() oauth.DeviceCodes {
		return decodeReply[oauth.DeviceCodes](t, agent.http.Post("/oauth/device", agent.params()), http.StatusOK)
	}
	poll := func(codes oauth.DeviceCodes) *webtest.Page {
		return agent.http.Post("/oauth/token", agent.params("grant_type", string(oauth.GrantDevice), "device_code", codes.DeviceCode))
	}
	codes, unwanted := start(), start()
	site.Visitor().Get(codes.FilledPage).WantPath("/signin").WantNone("Server agent")
	form := user.Get(codes.Page).Form("/device").Set("user_code", strings.ToLower(codes.UserCode)).Submit().
		Want(http.StatusOK, "Server agent", codes.UserCode, "only if you started this yourself").Form("/device").Set("preset", "coach").Set("decision", views.Allow)
	site.Visitor().Post("/device", form.Values).Want(http.StatusUnauthorized)
	user.Post("/device", url.Values{"user_code": {codes.UserCode}, "decision": {views.Allow}, "preset": {"read"}}).Want(http.StatusForbidden)
	wantOAuthError(t, poll(codes), http.StatusBadRequest, oauth.AuthorizationPending)
	wantOAuthError(t, poll(codes), http.StatusBadRequest, oauth.SlowDown)

	form.Submit().Want(http.StatusOK, "Go back to your agent", "Reads and changes")
	agent.wantCall(agent.tokens(poll(codes)), http.StatusOK)
	user.Get(unwanted.FilledPage).Form("/device").Set("decision", views.Deny).Submit().Want(http.StatusOK, "is denied")
	wantOAuthError(t, poll(unwanted), http.StatusBadRequest, oauth.AccessDenied)

	for range oauth.WrongUserCodes {
		if form.Submit().Want(http.StatusBadRequest).FieldError("user_code") == "" {
			t.Error("a used code has no error beside it")
		}
	}
	user.Get(start().FilledPage).Want(http.StatusTooManyRequests, "Too many wrong codes")
	if logged := site.Logged(); strings.Contains(logged, codes.UserCode) || strings.Contains(logged, codes.DeviceCode) {
		t.Error("the log holds a code")
	}
}

func TestConsentInABrowser(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, b := site.AddUser("athlete@example.com"), site.Browser()
	// Like an editor's, this callback sends the browser on to another origin.
	last := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<html><body><p id="code">%s</p>`, url.QueryEscape(r.URL.Query().Get("code")))
	}))
	defer last.Close()
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, last.URL+r.URL.RequestURI(), http.StatusFound)
	}))
	defer listener.Close()
	agent := registerAgent(t, site, "Claude Code (musette)", "http://127.0.0.1/callback")
	agent.redirect = listener.URL + "/callback"

	b.Open(agent.link())
	b.Type("#email", user.Email)
	b.Type("#password", accounttest.Password)
	b.Follow("main button.primary")
	inspect(t, b, "consent-loopback")
	b.Follow("main button.primary")
	agent.wantCall(agent.tokens(agent.redeem(b.Text("#code"))), http.StatusOK)

	b.Open(agent.link())
	b.Click("#elsewhere summary")
	inspect(t, b, "consent-elsewhere")
	b.Follow("#elsewhere button")
	inspect(t, b, "paste-back")
	agent.wantCall(agent.tokens(agent.redeem(must(url.Parse(b.Text("#callback")))(t).Query().Get("code"))), http.StatusOK)

	long := registerAgent(t, site, strings.Repeat("W", 200), "https://"+strings.Repeat("long", 15)+".example.com/callback")
	b.Open(long.link())
	inspect(t, b, "consent-long")
	b.Open(long.link("code_challenge_method", "plain"))
	inspect(t, b, "consent-fault")
	b.Open(decodeReply[oauth.DeviceCodes](t, agent.http.Post("/oauth/device", agent.params()), http.StatusOK).FilledPage)
	inspect(t, b, "consent-device")
	b.Follow("main button.primary")
	inspect(t, b, "agent")
	createKey(t, site, user.User, "Laptop")
	b.Open("/keys")
	inspect(t, b, "keys-and-agents")
}

func TestTheOutsideIssuersGrantIsManagedAsAnAgents(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	grant := store.Grant{Kind: string(account.IssuerGrant), Name: "Outside agents", Toolsets: "core", CreatedAt: site.Now()}
	check(t, site.Store.CreateIssuerGrant(t.Context(), user.ID, "https://login.example.com", &grant))
	user.Get("/keys").Want(http.StatusOK, "Allowed today 10:00 · never used").Follow(grant.Name).WantNone("YOUR_KEY").
		Follow("Change access").Form("main form").Set("preset", "coach").Submit().Want(http.StatusOK, "Reads and changes").
		Follow("Revoke").Form("main form").Submit().Want(http.StatusOK, "The agent “Outside agents” is revoked")
}
