package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/musette/musette/web/webtest"
)

// agentEndpoints are the routes that take no cookies, with their methods.
func agentEndpoints() map[string]string {
	return map[string]string{
		"/.well-known/oauth-protected-resource":     http.MethodGet,
		"/.well-known/oauth-protected-resource/mcp": http.MethodGet,
		"/.well-known/oauth-authorization-server":   http.MethodGet,
		"/oauth/register":                           http.MethodPost,
		"/oauth/token":                              http.MethodPost,
		"/oauth/device":                             http.MethodPost,
		"/oauth/revoke":                             http.MethodPost,
	}
}

// worldAgent has a metadata document, because that gives it an id that rules can know.
const worldAgent = "https://agent.example.com/client.json"

func oauthRules() map[string]rule {
	query := url.Values{"client_id": {worldAgent}, "response_type": {"code"}, "code_challenge": {pkceChallenge}, "code_challenge_method": {"S256"}}.Encode()
	rules := map[string]rule{
		"GET /oauth/authorize":  {class: ownData, form: query},
		"POST /oauth/authorize": {class: ownData, form: "decision=allow&preset=read&request=" + url.QueryEscape(query)},
		"GET /device":           {class: ownData},
		"GET /keys/:id/access":  {class: ownData, id: "agent"},
		"POST /keys/:id/access": {class: ownData, id: "agent", form: "preset=coach"},
		// A code works once. TestDeviceFlowThroughThePages shows whom it refuses.
		"POST /device": {class: ownData, testedApart: true},
	}
	for path, method := range agentEndpoints() {
		rules[method+" "+path] = rule{class: public, testedApart: method != http.MethodGet}
		rules["OPTIONS "+path] = rule{class: public, testedApart: true}
	}
	return rules
}

func (w *world) addOAuthData(t *testing.T, owner webtest.Person) {
	t.Helper()
	giveInternet(t, w.site).Serve(worldAgent, fmt.Sprintf(`{"client_id":%q,"client_name":"Assistant","redirect_uris":[%q]}`, worldAgent, agentCallback))
	// The first look keeps the document, which is not the change that the tests look for.
	owner.Get(oauthAgent{site: w.site, id: worldAgent, redirect: agentCallback}.link()).Want(http.StatusOK)

	registerAgent(t, w.site, "Marker agent", "https://marker.example.com/callback").connect(owner)
	w.ids["agent"] = fmt.Sprint(must(w.site.Accounts.Grants(t.Context(), owner.User))(t)[0].ID)
	w.markers = append(w.markers, "Marker agent", "marker.example.com")
}
