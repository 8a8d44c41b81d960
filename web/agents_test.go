package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/views"
	"github.com/musette/musette/web/webtest"
)

func TestAnAgentOnAServerCanFollowItsGuide(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, visitor := site.AddUser("athlete@example.com"), site.Visitor()
	guide := visitor.Get("/agents.md").Want(http.StatusOK).WantNone("YOUR_KEY", "{{", "<no value>")
	if kind := guide.Header.Get("Content-Type"); kind != "text/markdown; charset=utf-8" || len(visitor.Cookies()) > 0 {
		t.Errorf("it is %s, with the cookies %v", kind, visitor.Cookies())
	}
	says := func(pattern string) string {
		t.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(guide.Body)
		if match == nil {
			t.Fatalf("the guide lacks %s", pattern)
		}
		return match[1]
	}

	registered := visitor.Do(http.MethodPost, says("POST this JSON to `(.+?)`"), http.Header{"Content-Type": {"application/json"}}, strings.NewReader(says(`(\{"client_name.+)`)))
	agent := oauthAgent{t: t, site: site, http: visitor, id: decodeReply[oauth.Registration](t, registered, http.StatusCreated).ClientID}
	codes := decodeReply[oauth.DeviceCodes](t, visitor.Post(says("field `client_id` to `(.+?)`"), agent.params()), http.StatusOK)
	user.Get(says(`(http\S+/device)\. `)).Form("/device").Set("user_code", codes.UserCode).Submit().
		Form("/device").Set("decision", views.Allow).Submit().Want(http.StatusOK)
	tokens := agent.tokens(visitor.Post(says("device_code` to `(.+?)`"), agent.params("grant_type", says("`grant_type=(urn.+?)`"), "device_code", codes.DeviceCode)))
	coverage := agent.mcp(agent.tokens(agent.refresh(tokens))).Call("get_data_coverage", `{}`)
	if rows := toolstest.Rows(coverage.Object[says("No rows in `(.+?)`")]); len(rows) > 0 {
		t.Errorf("got %s", coverage.Text)
	}
}

func TestTheGuideForAgentsNamesBothLimitsAsTheyAreSent(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin := accounttest.Admin(t, site.Accounts, "admin@example.com")
	check(t, site.Accounts.SetPolicy(t.Context(), admin, account.Policy{DefaultQuota: 2, CallsPerMinute: 1}))
	agent := toolstest.Agent{T: t, URL: site.URL + "/mcp", Key: accounttest.Key(t, site.Accounts, admin, account.PresetRead())}
	for _, meaning := range []string{"Too many calls in a minute", "Your user's calls for today are used up"} {
		agent.Call("get_data_coverage", `{}`)
		reply := agent.Post(toolstest.Request("get_data_coverage", `{}`))
		var message struct {
			Error struct {
				Code int
				Data struct{ Code string }
			}
		}
		check(t, json.Unmarshal([]byte(reply.Body), &message))
		site.Visitor().Get("/agents.md").Want(http.StatusOK, fmt.Sprintf("| %d, error %d, `%s` | %s", reply.Status, message.Error.Code, message.Error.Data.Code, meaning))
		site.Advance(time.Minute)
	}
}
