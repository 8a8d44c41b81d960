package oauth_test

import (
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/oauth"
)

func TestOnlyKnownFormsOfRedirectRegister(t *testing.T) {
	s := newServer(t)
	for _, address := range []string{
		"", "/callback", "https:///callback", "https:callback", "http://agent.example.com/callback", "http://localhost.example.com/",
		"http://127.0.0.1.example.com/", "http://192.168.1.2/", "http://localhost@example.com/", `http://localhost\@example.com/`,
		"https://user@example.com/", "https://example.com/#", "https://example.com/#part", "https://*.example.com/", "https://exämple.com/",
		"https://ex%C3%A4mple.com/", "https://example.com:99999/", "https://example.com/a b", "https://example.com/\n", "https://a;b.example.com/",
		"http://localhost/a'b", "http://localhost/$HOME", "javascript://example.com/%0Aalert(1)", "data:text/html,x", "file:///tmp/x", "vscode://callback", "cursor://other/oauth/callback",
		"cursor://anysphere.cursor-mcp/oauth/callback?x", "https://example.com/" + strings.Repeat("a", 1000),
		callback + "?code=x", callback + "?a=1&state", callback + "?a=1;iss=x", "http://localhost/cb?%65rror=x",
		"https://2130706433/", "https://0x7F000001:8/", "https://127.1/", "https://0177.0.0.1/", "https://2130706433./",
	} {
		equal(t, outcome(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback, address}})), oauth.InvalidRedirectURI, address)
	}
}

func TestRedirectsMatchExactlyButForALoopbackPort(t *testing.T) {
	s := newServer(t)
	client := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback, "http://localhost/cb", "http://[::1]:7/cb?a=1", "https://localhost:8/cb",
		"https://192.0.2.1/cb?encode=state", "https://1.example.com/"}})).ClientID
	for want, addresses := range map[oauth.ErrorCode][]string{
		accepted: {callback, "http://localhost/cb", "http://localhost:4711/cb", "http://[::1]:4711/cb?a=1", "https://localhost:8/cb"},
		oauth.InvalidRedirectURI: {
			"", callback + "/", callback + "?a=1", callback + "/../x", callback + "#x", "https://agent.example.com:8443/callback", "https://AGENT.example.com/callback",
			"https://other.example.com/callback", "http://localhost:4711/other", "http://localhost:4711/cb?a=1", "http://127.0.0.1:4711/cb",
			"http://[::1]:4711/cb", "https://localhost:9/cb", "http://localhost:80@example.com/cb", "http://localhost:4711/cb#x",
		},
	} {
		for _, address := range addresses {
			equal(t, outcome(s.authorize(client, "redirect_uri", address)), want, address)
		}
	}
	equal(t, must(s.authorize(s.register(), "redirect_uri", "")).RedirectHost, "agent.example.com", "the only address may be left out")
	for _, unknown := range []string{"", "msc_unknown", "\x00\xff"} {
		equal(t, outcome(s.authorize(unknown)), oauth.InvalidClient, unknown)
	}
	equal(t, outcome(s.Authorize(t.Context(), s.peer, url.Values{"client_id": {client}, "redirect_uri": {callback, callback}})), oauth.InvalidRequest)
}

func TestAFaultyRequestCannotBeAllowed(t *testing.T) {
	s := newServer(t)
	client := s.register()
	deviceOnly := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback}, GrantTypes: []oauth.GrantType{oauth.GrantDevice}})).ClientID
	for change, want := range map[[2]string]oauth.ErrorCode{
		{"response_type", "token"}:                    oauth.UnsupportedResponseType,
		{"code_challenge", ""}:                        oauth.InvalidRequest,
		{"code_challenge", "short"}:                   oauth.InvalidRequest,
		{"code_challenge_method", ""}:                 oauth.InvalidRequest,
		{"code_challenge_method", "plain"}:            oauth.InvalidRequest,
		{"resource", "https://other.example.com/mcp"}: oauth.InvalidTarget,
		{"client_id", deviceOnly}:                     oauth.UnauthorizedClient,
	} {
		a := must(s.authorize(client, change[0], change[1], "state", "xyz"))
		equal(t, outcome(s.Allow(t.Context(), s.user, a, account.PresetRead())), want, change)
		told := must(url.Parse(a.Refuse())).Query()
		equal(t, []string{told.Get("error"), told.Get("state"), told.Get("iss")}, []string{string(want), "xyz", issuer}, change)
	}
	equal(t, len(s.grants()), 0)
}

func TestTheAnswerKeepsTheQueryAndTheState(t *testing.T) {
	s := newServer(t)
	client := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback + "?tenant=a%20b"}})).ClientID
	for _, state := range []string{"", "a b&code=c#é"} {
		address := must(s.Allow(t.Context(), s.user, must(s.authorize(client, "redirect_uri", "", "state", state)), account.PresetRead()))
		query := must(url.Parse(address)).Query()
		equal(t, strings.HasPrefix(address, callback+"?tenant=a%20b&code="), true, address)
		equal(t, query, values("tenant", "a b", "code", query.Get("code"), "iss", issuer, "state", state))
	}
}

func TestResourceIsThisServerHoweverSpelled(t *testing.T) {
	s := newServer(t)
	client := s.register()
	for _, c := range []struct {
		issuer, resources string
		want              oauth.ErrorCode
	}{
		{issuer, issuer + "/mcp " + issuer + "/mcp/ " + issuer + " " + issuer + "/ HTTPS://Musette.Example.com/MCP " + issuer + ":443/mcp", accepted},
		{issuer, "http://musette.example.com/mcp " + issuer + ":8443/mcp " + issuer + "/other " + issuer + "/mcp#x " + issuer + ".example.org/mcp mcp http://localhost/mcp", oauth.InvalidTarget},
		{"http://localhost:8080", "http://127.0.0.1:8080/mcp http://localhost:8080", accepted},
		{"http://localhost:8080", "http://localhost:8081/mcp http://example.com:8080/mcp", oauth.InvalidTarget},
	} {
		s.peer.Issuer = c.issuer
		for resource := range strings.FieldsSeq(c.resources) {
			equal(t, must(s.authorize(client, "resource", resource)).Fault == nil, c.want == accepted, resource)
			equal(t, outcome(s.redeem(client, s.code(client), "resource", resource)), c.want, resource)
		}
	}
}

func TestTheUserChoosesTheScope(t *testing.T) {
	s := newServer(t)
	client := s.register()
	for asked, c := range map[string]struct {
		access account.Access
		want   string
	}{
		"":                          {account.PresetCoach(), "mcp core core:write coach coach:write"},
		"openid location raw weird": {account.PresetRead(), "mcp core"},
		"mcp":                       {account.Access{Toolsets: []account.Toolset{account.Core}, Location: true, Raw: true, Upload: true, Compact: true}, "mcp core location raw upload compact"},
	} {
		address := must(s.Allow(t.Context(), s.user, must(s.authorize(client, "scope", asked)), c.access))
		tokens := must(s.redeem(client, must(url.Parse(address)).Query().Get("code")))
		equal(t, tokens.Scope, c.want)
		equal(t, must(s.accounts.Authenticate(t.Context(), tokens.Access)).Grant.Access, c.access)
	}
}

func TestAWrongRedemptionNeitherWorksNorSpoilsTheCode(t *testing.T) {
	s := newServer(t)
	client, other := s.register(), s.register()
	code := s.code(client)
	tryWrongly := func() {
		for change, want := range map[[2]string]oauth.ErrorCode{
			{"code_verifier", ""}:                      oauth.InvalidGrant,
			{"code_verifier", challenge}:               oauth.InvalidGrant,
			{"code_verifier", strings.Repeat("a", 43)}: oauth.InvalidGrant,
			{"redirect_uri", callback + "/other"}:      oauth.InvalidGrant,
			{"client_id", other}:                       oauth.InvalidGrant,
			{"client_id", ""}:                          oauth.InvalidClient,
			{"code", ""}:                               oauth.InvalidGrant,
			{"grant_type", ""}:                         oauth.InvalidRequest,
			{"grant_type", "client_credentials"}:       oauth.UnsupportedGrantType,
		} {
			equal(t, outcome(s.redeem(client, code, change[0], change[1])), want, change)
		}
	}
	tryWrongly()
	tokens := must(s.redeem(client, code, "redirect_uri", ""))
	tryWrongly()
	equal(t, s.works(tokens), true)
}

func TestAReplayEndsWhatTheCodeGave(t *testing.T) {
	s := newServer(t)
	client := s.register()
	bystander, code := s.connect(client), s.code(client)
	tokens := must(s.refresh(client, must(s.redeem(client, code))))
	s.advance(2 * oauth.CodeLife)
	ok(t, s.Prune(t.Context()))
	equal(t, outcome(s.redeem(client, code)), oauth.InvalidGrant)
	equal(t, []bool{s.works(tokens), s.works(bystander)}, []bool{false, true})
	equal(t, outcome(s.refresh(client, tokens)), oauth.InvalidGrant)
	equal(t, s.lastEvent(), account.AgentCodeReplayed)
}

func TestParallelRedemptionsHaveOneWinner(t *testing.T) {
	s := newServer(t)
	client, replicas := s.register(), []*oauth.Service{s.Service, s.replica()}
	code, outcomes := s.code(client), make([]oauth.ErrorCode, 4)
	var group sync.WaitGroup
	for i := range outcomes {
		group.Go(func() { outcomes[i] = outcome(replicas[i%2].Token(t.Context(), s.redemption(client, code))) })
	}
	group.Wait()
	slices.Sort(outcomes)
	equal(t, outcomes, []oauth.ErrorCode{accepted, oauth.InvalidGrant, oauth.InvalidGrant, oauth.InvalidGrant})
}

func TestAnUncollectedGrantLapses(t *testing.T) {
	s := newServer(t)
	client := s.register()
	code := s.code(client)
	equal(t, len(s.grants()), 1)
	s.advance(oauth.CodeLife)
	equal(t, outcome(s.redeem(client, code)), oauth.InvalidGrant)
	equal(t, len(s.grants()), 0)
}
