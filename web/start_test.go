package web_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

func startTabs() []string {
	return []string{"Claude", "ChatGPT", "Claude Code", "Codex", "Cursor", "VS Code", "Windsurf", "Zed", "Hermes", "OpenClaw", "Another agent"}
}

func TestEveryTabAgreesWithTheGuideForAgentsAndTheKeyPage(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	createKey(t, site, user.User, "Laptop")
	keyPage, start := user.Get("/keys").Follow("Laptop"), site.Visitor().Get("/start?agent=unknown")
	guide := strings.Join(strings.Fields(site.Visitor().Get("/agents.md").Body), " ")
	if diff := cmp.Diff(strings.Join(startTabs(), " "), start.TextOf(".tabs a")); diff != "" {
		t.Fatal(diff)
	}
	for _, name := range startTabs() {
		page := start.Follow(name).Want(http.StatusOK)
		if steps := page.TextOf("#steps"); page.TextOf(".tabs [aria-current]") != name || !strings.Contains(steps, site.URL+"/mcp") ||
			!strings.Contains(steps, "press Allow") || strings.Contains(steps, "YOUR_KEY") || strings.Contains(page.Text(), "`") {
			t.Errorf("%s has the steps: %s", name, steps)
		}
		for _, snippet := range page.Find("#steps pre").EachIter() {
			if text := strings.Join(strings.Fields(snippet.Text()), " "); !strings.Contains(guide, text) {
				t.Errorf("agents.md lacks %s", text)
			}
		}
		for _, snippet := range page.Find("pre").EachIter() {
			text := strings.Trim(strings.TrimPrefix(snippet.Text(), "openclaw mcp set musette "), "'")
			if strings.HasPrefix(text, "{") && !json.Valid([]byte(text)) {
				t.Errorf("%s has broken JSON: %s", name, text)
			}
		}
		if withKey := page.TextOf("#with-key"); name != "ChatGPT" && name != "Another agent" &&
			(!strings.Contains(withKey, "YOUR_KEY") || withKey != keyPage.TextOf("#setup-"+page.URL.Query().Get("agent"))) {
			t.Errorf("the key page differs from %s's %s", name, withKey)
		}
	}
}

func TestStartSaysWhetherChatAppsCanReachTheServer(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scheme, host, says string
		blocked            bool
	}{
		{"https", "musette.example.com", "address has that form", false},
		{"https", "musette.local", "same private network", true},
		{"http", "musette.example.com", "it is plain HTTP", true},
		{"http", "localhost:8080", "same computer", true},
	} {
		visitor := webtest.Start(t, publicAt(c.scheme, c.host)).Visitor()
		visitor.Header.Set("Host", c.host)
		endpoint := c.scheme + "://" + c.host + "/mcp"
		page := visitor.Get("/start?agent=chatgpt").Want(http.StatusOK, "need a public HTTPS address", c.says, endpoint, "MUSETTE_URL=")
		if strings.Contains(page.Text(), "will not work yet") != c.blocked {
			t.Errorf("at %s: %s", endpoint, page.TextOf("main"))
		}
		visitor.Get("/start?agent=codex").WantNone("will not work yet")
		visitor.Get("/agents.md").Want(http.StatusOK, c.says, endpoint)
	}
}

func TestOnlyANewAgentsFirstAnswerCountsAsConnected(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, stranger := site.AddUser("athlete@example.com"), site.AddUser("stranger@example.com")
	withKey := func(who webtest.Person, name string) toolstest.Agent {
		_, key := createKey(t, site, who.User, name)
		return toolstest.Agent{T: t, URL: site.URL + "/mcp", Key: key}
	}
	old := withKey(user, "Old key")
	old.Call("get_data_coverage", `{}`)
	site.Advance(time.Second)

	page := user.Get("/start?agent=codex").Want(http.StatusOK, "Waiting", "Set up before", "Old key", "no data yet")
	again := page.Find("#connection").AttrOr("data-poll", "")
	site.Advance(time.Second)
	old.Call("get_data_coverage", `{}`)
	withKey(stranger, "Stranger's key").Call("get_data_coverage", `{}`)
	agent := registerAgent(t, site, "New agent", agentCallback)
	connection := agent.mcp(agent.connect(user))
	connection.Tools()
	connection.Try("get_activity", `{}`)
	page.Follow("Check again").Want(http.StatusOK, "Waiting").WantNone("Connected.", "Stranger")

	connection.Call("get_data_coverage", `{}`)
	site.Advance(time.Second)
	done := page.Follow("Check again")
	if line := done.TextOf("#connection"); !strings.HasPrefix(line, "Connected. New agent") || done.Find("[data-poll]").Length() > 0 {
		t.Errorf("got %q", line)
	}
	site.Visitor().Get(again).Want(http.StatusOK, "Sign in to see").WantNone("New agent", "Old key")
	for _, since := range []string{"", "0", "-1", "soon", "9223372036854775807"} {
		user.Get("/start?since="+since).Want(http.StatusOK, "Waiting")
	}

	// A bookmark starts afresh, and a page that stayed open does not.
	site.Advance(time.Hour)
	user.Get(again).Want(http.StatusOK, "Waiting")
	user.Do(http.MethodGet, again, http.Header{"X-Requested-With": {"poll"}}, nil).Want(http.StatusOK, "Connected.")
}

func TestStartTurnsToConnectedInABrowser(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, b := site.AddUser("athlete@example.com"), site.Browser()
	b.Open("/start")
	inspect(t, b, "start-visitor")
	b.Follow(`.tabs a[href$="=hermes"]`)
	b.Follow("#connection a")
	b.Type("#email", user.Email)
	b.Type("#password", accounttest.Password)
	b.Follow("main button.primary")
	b.WaitText(".tabs [aria-current]", "Hermes")
	b.WaitText("#connection", "Waiting")
	webtest.Run(b, chromedp.Evaluate[bool](`document.querySelectorAll("details").forEach(d => d.open = true), true`))
	inspect(t, b, "start-waiting")

	site.Advance(time.Minute)
	agent := registerAgent(t, site, "Assistant", agentCallback)
	agent.wantCall(agent.connect(user), http.StatusOK)
	b.WaitText("#connection", "Connected. Assistant made its first call")
	inspect(t, b, "start-connected")
}

func TestTheSignInPageLeadsToCommandsWithTheRealPort(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t, func(c *web.Config) { c.Port = "9123" })
	site.AddUser("athlete@example.com")
	site.Visitor().Get("/signin").Follow("How to connect an agent").WantPath("/start").Want(http.StatusOK, "funnel --bg 9123", "--to 127.0.0.1:9123")
}
