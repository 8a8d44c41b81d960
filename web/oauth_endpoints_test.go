package web_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

func TestDiscoveryAnswersInTheSpellingAskedFor(t *testing.T) {
	t.Parallel()
	local := webtest.Start(t)
	public := webtest.Start(t, func(c *web.Config) { c.PublicURL = &url.URL{Scheme: "https", Host: "musette.example.com"} })
	named := strings.Replace(local.URL, "127.0.0.1", "localhost", 1)
	agent := registerAgent(t, local, "Agent", agentCallback)
	mcp := agent.mcp(agent.connect(local.AddUser("athlete@example.com")))
	for _, c := range []struct {
		site          *webtest.Site
		asked, issuer string
	}{{local, local.URL, local.URL}, {local, named, named}, {public, named, "https://musette.example.com"}} {
		client, host := c.site.Visitor(), strings.TrimPrefix(c.asked, "http://")
		client.Header.Set("Host", host)
		want := `Bearer realm="musette", resource_metadata="` + c.issuer + `/.well-known/oauth-protected-resource/mcp", scope="mcp"`
		if got := client.Post("/mcp", nil).Want(http.StatusUnauthorized).Header.Get("WWW-Authenticate"); got != want {
			t.Errorf("the challenge is %s", got)
		}
		for _, suffix := range []string{"", "/mcp"} {
			got := decodeReply[oauth.ResourceMetadata](t, client.Get("/.well-known/oauth-protected-resource"+suffix), http.StatusOK)
			if got.Resource != c.issuer+"/mcp" || !slices.Equal(got.AuthorizationServers, []string{c.issuer}) {
				t.Errorf("asked as %s: %+v", c.asked, got)
			}
		}
		client.Get("/.well-known/oauth-authorization-server").Want(http.StatusOK,
			`"issuer":"`+c.issuer+`"`, `"token_endpoint":"`+c.issuer+`/oauth/token"`, `"code_challenge_methods_supported":["S256"]`,
			`"token_endpoint_auth_methods_supported":["none",`, `"client_id_metadata_document_supported":true`, `"authorization_response_iss_parameter_supported":true`)
		if reply := mcp.Post(toolstest.Request("get_data_coverage", `{}`), "Host", host); reply.Status != http.StatusOK {
			t.Errorf("the token gets %d under %s", reply.Status, host)
		}
	}

	local.ConfigureOAuth(func(c *oauth.Config) { c.HideIss, c.OtherIssuers = true, []string{"https://login.example.com"} })
	local.Visitor().Get("/.well-known/oauth-authorization-server").Want(http.StatusOK).WantNone("iss_parameter")
	local.Visitor().Get("/.well-known/oauth-protected-resource").Want(http.StatusOK, `["`+local.URL+`","https://login.example.com"]`)
}

func TestOnlyAgentsEndpointsAreOpenToOtherOrigins(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, origin := site.AddUser("athlete@example.com"), http.Header{"Origin": {"https://inspector.example.com"}}
	for path, method := range agentEndpoints() {
		asked := user.Do(http.MethodOptions, path, origin, nil).Want(http.StatusNoContent).Header
		if asked.Get("Access-Control-Allow-Methods") != method || !strings.Contains(asked.Get("Access-Control-Allow-Headers"), "Authorization") {
			t.Errorf("%s: the preflight got %v", path, asked)
		}
		reply := user.Do(method, path, origin, nil)
		if method == http.MethodPost && reply.Status < http.StatusBadRequest {
			t.Errorf("%s takes a sign-in for a client", path)
		}
		for _, header := range []http.Header{asked, reply.Header} {
			if header.Get("Access-Control-Allow-Origin") != "*" || header.Get("Access-Control-Allow-Credentials")+header.Get("Set-Cookie") != "" || header.Get("Cache-Control") != "no-store" {
				t.Errorf("%s: %v", path, header)
			}
		}
	}
	for _, path := range []string{"/oauth/authorize", "/device"} {
		if user.Do(http.MethodGet, path, origin, nil).Header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("other sites may read %s", path)
		}
	}
}

func TestOAuthRefusals(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin, user, internet := site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com"), giveInternet(t, site)
	run := func(name string, test func(*testing.T, oauthAgent, webtest.Person)) {
		t.Run(name, func(t *testing.T) {
			agent := registerAgent(t, site, name, agentCallback)
			agent.http = agent.http.For(t)
			test(t, agent, webtest.Person{User: user.User, Client: user.For(t)})
		})
	}
	run("replayed code", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		code := agent.code(user)
		tokens := agent.tokens(agent.redeem(code))
		agent.wantCall(tokens, http.StatusOK)
		wantOAuthError(t, agent.redeem(code), http.StatusBadRequest, oauth.InvalidGrant)
		agent.wantEnded(tokens)
		user.Get("/usage").Want(http.StatusOK, "code was used twice")
	})
	run("wrong verifier", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		wantOAuthError(t, agent.redeem(agent.code(user), "code_verifier", strings.Repeat("x", 43)), http.StatusBadRequest, oauth.InvalidGrant)
	})
	run("foreign redirect", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		const foreign = "https://foreign.example.com/callback"
		user.Get(agent.link("redirect_uri", foreign)).Want(http.StatusBadRequest, "has not registered").WantNone("foreign.example.com")
		for _, decision := range []string{"allow", "deny"} {
			user.Get(agent.link()).Form("main form").Set("request", agent.query("redirect_uri", foreign)).Set("decision", decision).Submit().Want(http.StatusBadRequest)
		}
		wantOAuthError(t, agent.redeem(agent.code(user), "redirect_uri", foreign), http.StatusBadRequest, oauth.InvalidGrant)
		wantOAuthError(t, postRegistration(t, site, oauth.Metadata{RedirectURIs: []string{"app://callback"}}), http.StatusBadRequest, oauth.InvalidRedirectURI)
	})
	run("wrong resource", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		const other = "https://other.example.com/mcp"
		// The error waits behind a link: a redirect would be an open one.
		page := user.Get(agent.link("resource", other, "state", "xyz")).Want(http.StatusBadRequest, "Nothing was shared")
		told := must(url.Parse(page.Find("#return").AttrOr("href", "")))(t).Query()
		if told.Get("error") != "invalid_target" || told.Get("state") != "xyz" || told.Get("iss") != site.URL {
			t.Errorf("the agent is told %v", told)
		}
		user.Get(agent.link()).Form("main form").Set("request", agent.query("resource", other)).Set("decision", "allow").Submit().Want(http.StatusBadRequest)
		wantOAuthError(t, agent.redeem(agent.code(user), "resource", other), http.StatusBadRequest, oauth.InvalidTarget)
	})
	run("unknown client", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		user.Get(agent.link("client_id", "msc_unknown")).Want(http.StatusBadRequest, "does not know the agent")
		wantOAuthError(t, agent.redeem("code", "client_id", "msc_unknown"), http.StatusUnauthorized, oauth.InvalidClient)
	})
	run("code in the query", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		wantOAuthError(t, agent.http.Post("/oauth/token?code="+agent.code(user), agent.params("grant_type", "authorization_code", "code_verifier", pkceVerifier)), http.StatusBadRequest, oauth.InvalidGrant)
	})
	run("revoked grant", func(_ *testing.T, agent oauthAgent, user webtest.Person) {
		tokens := agent.connect(user)
		user.Get("/keys").Follow("Revoke revoked grant").Form("main form").Submit().Want(http.StatusOK, "The agent “revoked grant” is revoked")
		agent.wantEnded(tokens)
	})
	run("revoked by the agent", func(_ *testing.T, agent oauthAgent, user webtest.Person) {
		tokens := agent.connect(user)
		agent.http.Post("/oauth/revoke", agent.params("token", tokens.Refresh)).Want(http.StatusOK)
		agent.wantEnded(tokens)
	})
	run("metadata document at a private address", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		agent.id = "https://inside.example.com/client.json"
		internet.Point("inside.example.com", "10.0.0.7")
		internet.Serve(agent.id, fmt.Sprintf(`{"client_id":%q,"redirect_uris":[%q]}`, agent.id, agentCallback))
		user.Get(agent.link()).Want(http.StatusBadRequest, "public HTTPS address").WantNone("10.0.0.7")
		wantOAuthError(t, agent.redeem("code"), http.StatusUnauthorized, oauth.InvalidClient)
		if dialed := internet.Dialed(); len(dialed) > 0 {
			t.Errorf("it dialled %v", dialed)
		}
	})
	run("user taken off the allowlist", func(t *testing.T, agent oauthAgent, user webtest.Person) {
		tokens, code := agent.connect(user), agent.code(user)
		agent.wantCall(tokens, http.StatusOK)
		admin.For(t).Get("/admin/allowlist").Follow("Take off " + user.Email).Form("main form").Submit().Want(http.StatusOK)
		agent.wantEnded(tokens)
		wantOAuthError(t, agent.redeem(code), http.StatusBadRequest, oauth.InvalidGrant)
		user.Get(agent.link()).WantPath("/signin")
	})
}

func TestAClientWithASecretOverHTTP(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	reply := postRegistration(t, site, oauth.Metadata{RedirectURIs: []string{agentCallback}}).Want(http.StatusCreated, `"client_secret_expires_at":0`)
	c := decodeReply[oauth.Registration](t, reply, http.StatusCreated)
	agent := oauthAgent{t, site, site.Visitor(), c.ClientID, agentCallback}
	code := agent.code(user)
	basic := func(secret string) {
		agent.http.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.ClientID+":"+secret)))
	}
	basic("wrong")
	refused := agent.redeem(code)
	wantOAuthError(t, refused, http.StatusUnauthorized, oauth.InvalidClient)
	if !strings.HasPrefix(refused.Header.Get("WWW-Authenticate"), "Basic ") {
		t.Errorf("the refusal has %v", refused.Header)
	}
	basic(c.Secret)
	first := agent.tokens(agent.redeem(code))

	site.Advance(time.Hour)
	agent.wantCall(first, http.StatusUnauthorized)
	second := agent.tokens(agent.refresh(first))
	site.ConfigureOAuth(func(*oauth.Config) {})
	if diff := cmp.Diff(second, agent.tokens(agent.refresh(first))); diff != "" {
		t.Errorf("a retry after a restart:\n%s", diff)
	}
	agent.wantCall(second, http.StatusOK)

	logged := site.Logged()
	for _, text := range []string{c.Secret, code, pkceVerifier, first.Access, first.Refresh, second.Access, second.Refresh, "agent.example.com"} {
		if strings.Contains(logged, text) || !strings.Contains(logged, "/oauth/token") {
			t.Errorf("the log holds %q, or no requests", text)
		}
	}
}

func TestRegistrationIsBoundedInSizeAndRate(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	m := oauth.Metadata{Name: strings.Repeat("x", oauth.MaxMetadataBytes), RedirectURIs: []string{agentCallback}}
	wantOAuthError(t, postRegistration(t, site, m), http.StatusBadRequest, oauth.InvalidClientMetadata)
	m.Name = ""
	for range oauth.RegistrationsPerHour {
		postRegistration(t, site, m).Want(http.StatusCreated)
	}
	site.Advance(time.Minute)
	refused := postRegistration(t, site, m)
	wantOAuthError(t, refused, http.StatusTooManyRequests, oauth.TemporarilyUnavailable)
	if wait := refused.Header.Get("Retry-After"); wait != "3540" {
		t.Errorf("Retry-After is %q", wait)
	}
}
