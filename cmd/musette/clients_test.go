package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/internal/tools/toolstest"
)

// The clients share one server, so that the waits for expiry are shared too.
func TestTheOfficialClientsConnectByURLAndStayConnected(t *testing.T) {
	requireNode(t)
	optional.Chromium().Require(t)
	// A client gives up on a token that expires before its first use, so the life allows for a busy machine.
	i := newInstall(t).with("MUSETTE_OAUTH_ACCESS_TTL=10s")
	i.addAthlete()
	i.run("import", userEmail, i.file("ride.fit", fittest.Workout{Seconds: 60, Speed: 8, Power: 213}.Bytes(t)))
	server := i.serve()

	clients := []*officialClient{
		{name: "sdk-1", revision: "2025-11-25"},
		{name: "client-2", revision: "2025-11-25"},
		{name: "client-2-auto", revision: "2026-07-28"},
	}
	for _, c := range clients {
		c.connect(t, i)
		c.call("at first", 1)
	}
	for _, c := range clients {
		c.callAfterExpiry(i, "after expiry")
	}

	i.must(server.Process.Signal(syscall.SIGTERM))
	if server.exit() != 0 {
		t.Fatal(server.stderr.String())
	}
	i.serve()
	for _, c := range clients {
		c.call("after a restart", 1)
	}
	for _, c := range clients {
		c.callAfterExpiry(i, "after a restart and expiry")
	}
}

// officialClient is a run of agent.js.
type officialClient struct {
	*script
	name, revision string
	last           clientReport
}

// clientReport is what agent.js prints after each step.
type clientReport struct {
	// Link is set when the client wants the user to sign in.
	Link string
	// Token is the access token that it holds.
	Token string
	// Requests are those of this step, as "STATUS WHAT".
	Requests []string
	Tools    []string
	Results  []toolstest.Object
}

// read takes the next report, which must list the given requests among others.
func (c *officialClient) read(when string, requests ...string) {
	c.t.Helper()
	c.last = clientReport{}
	if line := c.line(); json.Unmarshal([]byte(line), &c.last) != nil {
		c.t.Fatalf("%s, %s: printed %s", c.name, when, line)
	}
	c.t.Logf("%s, %s: %q", c.name, when, c.last.Requests)
	for _, request := range requests {
		if !slices.Contains(c.last.Requests, request) {
			c.t.Errorf("%s, %s: no %q", c.name, when, request)
		}
	}
}

func (c *officialClient) connect(t *testing.T, i install) {
	t.Helper()
	c.script = startScript(t, "agent.js", c.name, i.url+"/mcp")
	c.read("discovering", "200 /.well-known/oauth-protected-resource/mcp", "200 /.well-known/oauth-authorization-server", "201 /oauth/register")
	if !strings.HasPrefix(c.last.Link, i.url+"/oauth/authorize?") {
		t.Fatalf("%s sends the user to %q", c.name, c.last.Link)
	}
	// A subtest, so that the browser closes at its end.
	if !t.Run("allowing "+c.name, func(t *testing.T) {
		browser := i.openConsent(t, c.last.Link)
		browser.WaitText("h1", c.name)
		browser.Follow("main button.primary")
	}) {
		t.FailNow()
	}
	c.read("connecting", "200 authorization_code", "200 tools/list "+c.revision)
	if !slices.Contains(c.last.Tools, "list_activities") {
		t.Fatalf("%s sees the tools %q", c.name, c.last.Tools)
	}
}

// call makes parallel calls, of which each must show the athlete's ride without the user's help.
func (c *officialClient) call(when string, count int, requests ...string) {
	c.t.Helper()
	fmt.Fprintln(c.in, count)
	c.read(when, append(requests, "200 tools/call "+c.revision)...)
	if c.last.Link != "" || len(c.last.Results) != count {
		c.t.Fatalf("%s, %s: has the results %v and the sign-in link %q", c.name, when, c.last.Results, c.last.Link)
	}
	for _, result := range c.last.Results {
		if result["rows"] == nil || fmt.Sprint(toolstest.Column(result, "avg_power_w")) != "[213]" {
			c.t.Fatalf("%s, %s: got %v", c.name, when, result)
		}
	}
}

// callAfterExpiry waits until the server refuses the client's token, then makes five parallel calls.
func (c *officialClient) callAfterExpiry(i install, when string) {
	c.t.Helper()
	old := toolstest.Agent{T: c.t, URL: i.url + "/mcp", Key: c.last.Token}
	for try := 0; old.Post(`{"jsonrpc":"2.0","id":1,"method":"ping"}`).Status != http.StatusUnauthorized; try++ {
		if time.Sleep(250 * time.Millisecond); try > 240 {
			c.t.Fatalf("%s: the token does not expire", c.name)
		}
	}
	if c.call(when, 5, "200 refresh_token"); c.last.Token == old.Key {
		c.t.Errorf("%s, %s: still holds the old token", c.name, when)
	}
}
