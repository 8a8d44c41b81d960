package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/internal/tools/toolstest"
)

func (c club) agent(t *testing.T, person identitytest.Person, over identitytest.Claims) toolstest.Agent {
	return toolstest.Agent{T: t, URL: c.URL + "/mcp", Key: c.providers.AccessToken(person, c.URL+"/mcp", over)}
}

func wantAgentGets(t *testing.T, agent toolstest.Agent, status int, says string) {
	t.Helper()
	reply := agent.Post(toolstest.Request("get_data_coverage", `{}`))
	challenged := strings.Contains(reply.Header.Get("WWW-Authenticate"), `error="invalid_token"`)
	if reply.Status != status || !strings.Contains(reply.Body, says) || challenged != (status == http.StatusUnauthorized) {
		t.Errorf("want %d and %q, got %d %v %.300s", status, says, reply.Status, reply.Header, reply.Body)
	}
}

func TestOutsideIssuersTokensAreChecked(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	agent := c.agent(t, clubMember, identitytest.Claims{"email_verified": "true"})
	agent.Call("get_data_coverage", `{}`)
	for _, over := range []identitytest.Claims{
		{"iss": "https://id.example.net"}, {"aud": identitytest.ClientID}, {"exp": c.Now().Unix() - 1}, {"nbf": c.Now().Unix() + 120},
	} {
		wantAgentGets(t, c.agent(t, clubMember, over), http.StatusUnauthorized, "not meant for this server")
	}
	wantAgentGets(t, c.agent(t, clubMember, identitytest.Claims{"email_verified": nil}), http.StatusUnauthorized, "no verified e-mail address")
	wantAgentGets(t, c.agent(t, outsider, nil), http.StatusUnauthorized, "allowlist")
	c.providers.Set(identitytest.Quirks{Forged: true})
	wantAgentGets(t, c.agent(t, clubMember, nil), http.StatusUnauthorized, "not signed by Club ID")
	if document := c.Visitor().Get("/.well-known/oauth-protected-resource/mcp").Body; !strings.Contains(document, c.providers.Issuer) {
		t.Errorf("the issuer is not listed: %s", document)
	}
	c.WithKey(agent.Key).Get("/api/imports/any").Want(http.StatusUnauthorized)
}

func TestOutsideIssuerThatIsDown(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	c.providers.Set(identitytest.Quirks{Down: true})
	agent := c.agent(t, clubMember, nil)
	wantAgentGets(t, agent, http.StatusServiceUnavailable, "cannot be fetched")
	agent.Key = accounttest.Key(t, c.Accounts, c.admin.User, account.PresetRead())
	agent.Call("get_data_coverage", `{}`)
}

func TestOutsideIssuersGrantIsLikeAnyOther(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	const name = "Agents through Club ID"
	user, agent := c.AddUser(clubMember.Email), c.agent(t, clubMember, nil)
	wantAgentGets(t, agent, http.StatusUnauthorized, "confirm it in Settings")
	user.Get("/settings").Want(http.StatusOK, "Was this you?").Form(`form[action$="/confirm"]`).Submit().Want(http.StatusOK).WantNone("Was this you?")
	agent.Call("get_data_coverage", `{}`)
	user.Get("/usage").Want(http.StatusOK, name, "get_data_coverage")

	user.Get("/keys").Follow(name).Follow("Change access").Form("main form").Set("preset", "everything").Submit().Want(http.StatusOK)
	proof := must(c.Issuer.Verify(t.Context(), agent.Key))(t)
	if !must(c.Accounts.AuthenticateProof(t.Context(), proof))(t).Grant.Access.Location {
		t.Error("the change of access did not reach the token")
	}

	user.Get("/keys").Follow("Revoke " + name).Form("main form").Submit().Want(http.StatusOK)
	wantAgentGets(t, c.agent(t, clubMember, nil), http.StatusUnauthorized, "revoked")
	user.Get("/settings").Form(`form[action$="/allow"]`).Submit().Want(http.StatusOK).WantNone("Allow them again")

	check(t, c.Accounts.SetQuota(t.Context(), c.admin.User, user.ID, 2))
	agent.Call("get_data_coverage", `{}`)
	wantAgentGets(t, agent, http.StatusTooManyRequests, "quota")
}
