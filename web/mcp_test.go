package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

func TestMCPBehindAReverseProxy(t *testing.T) {
	t.Parallel()
	const public = "musette.example.com"
	site := webtest.Start(t, func(c *web.Config) { c.PublicURL = &url.URL{Scheme: "https", Host: public} })
	user := accounttest.User(t, site.Accounts, "athlete@example.com")
	agent := toolstest.Agent{T: t, URL: site.URL + "/mcp", Key: accounttest.Key(t, site.Accounts, user, account.PresetRead())}
	call := toolstest.Request("get_data_coverage", `{}`)
	for _, c := range []struct {
		name    string
		headers []string
		status  int
	}{
		{"the proxy keeps Host", []string{"Host", public}, 200},
		{"the proxy rewrites Host", nil, 200},
		{"the site's own page", []string{"Host", public, "Origin", "https://" + public}, 200},
		{"a forwarded host is not believed", []string{"X-Forwarded-Host", "other.example"}, 200},
		{"a rebound name", []string{"Host", "other.example"}, 403},
		{"a rebound name with its own origin", []string{"Host", "other.example", "Origin", "http://other.example"}, 403},
		{"a foreign page", []string{"Host", public, "Origin", "https://other.example"}, 403},
		{"a foreign page without a key", []string{"Origin", "https://other.example", "Authorization", ""}, 403},
		{"a sandboxed page", []string{"Origin", "null"}, 403},
		{"the same name without TLS", []string{"Origin", "http://" + public}, 403},
		{"no key", []string{"Authorization", ""}, 401},
		{"a wrong key", []string{"Authorization", "Bearer " + agent.Key + "x"}, 401},
	} {
		reply := agent.Post(call, c.headers...)
		answered := strings.Contains(reply.Body, "https://"+public+"/imports")
		challenged := strings.HasPrefix(reply.Header.Get("WWW-Authenticate"), "Bearer ")
		if reply.Status != c.status || answered != (c.status == 200) || challenged != (c.status == 401) || reply.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s: HTTP %d %v %.200s", c.name, reply.Status, reply.Header, reply.Body)
		}
	}

	// A whole mebibyte passes, although forms get far less.
	for padding, status := range map[int]int{1<<20 - len(call): 200, 1 << 20: 413} {
		if reply := agent.Post(call + strings.Repeat(" ", padding)); reply.Status != status {
			t.Errorf("with %d more bytes: HTTP %d", padding, reply.Status)
		}
	}
	site.WithKey(agent.Key).Get("/mcp").Want(http.StatusMethodNotAllowed)
	site.Visitor().Get("/mcp?access_token=" + agent.Key).Want(http.StatusUnauthorized)
}
