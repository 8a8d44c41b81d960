package tools_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
)

const versionHeader = "MCP-Protocol-Version"

func initialize(version string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + version + `","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
}

func modern(method, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{` + params + `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"}}}}`
}

func TestProtocolRevisions(t *testing.T) {
	f := newFixture(t, account.Unlimited)
	agent := f.agent(account.PresetRead())
	check := func(name string, reply toolstest.Reply, status int, want string) {
		t.Helper()
		if reply.Status != status || !strings.Contains(reply.Body, want) || reply.Header.Get("Cache-Control") != "no-store" || reply.Header.Get("Mcp-Session-Id") != "" {
			t.Errorf("%s: HTTP %d %v %.300s", name, reply.Status, reply.Header, reply.Body)
		}
	}
	call := toolstest.Request("echo", hello)
	for _, version := range []string{"2025-03-26", "2025-06-18", "2025-11-25"} {
		check(version+" without a handshake", agent.Post(call, versionHeader, version), 200, `"structuredContent":{"text":"hello"`)
		check(version+" handshake", agent.Post(initialize(version), versionHeader, ""), 200, `"protocolVersion":"`+version)
		check(version+" notification", agent.Post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`, versionHeader, version), 202, "")
	}
	post := func(method, params string, headers ...string) toolstest.Reply {
		return agent.Post(modern(method, params), append(headers, versionHeader, "2026-07-28", "Mcp-Method", method)...)
	}
	check("discover", post("server/discover", ""), 200, `"2026-07-28"`)
	check("list", post("tools/list", ""), 200, `"cacheScope":"private"`)
	check("call", post("tools/call", `"name":"echo","arguments":`+hello+`,`, "Mcp-Name", "echo"), 200, `"resultType":"complete"`)
	check("headers against the body", post("tools/call", `"name":"echo",`, "Mcp-Name", "other"), 400, "-32020")
	check("listen", post("subscriptions/listen", `"notifications":{"toolsListChanged":true},`), 200, `"id":1`)

	check("unknown revision", agent.Post(call, versionHeader, "1999-01-01"), 400, "")
	check("not JSON", agent.Post("{"), 400, "-32700")
	check("at the limit", agent.Post(call+strings.Repeat(" ", tools.MaxBody-len(call))), 200, "hello")
	check("past the limit", agent.Post(call+strings.Repeat(" ", tools.MaxBody-len(call)+1)), 413, "1 MiB")
}

func TestABatchSpendsOncePerCall(t *testing.T) {
	f := newFixture(t, 2)
	agent := f.agent(account.PresetRead())
	batch := func(calls int, version string) toolstest.Reply {
		return agent.Post(`[{"jsonrpc":"2.0","method":"notifications/initialized"}`+strings.Repeat(","+toolstest.Request("echo", hello), calls)+`]`, versionHeader, version)
	}
	for _, reply := range []toolstest.Reply{batch(1, "2025-06-18"), batch(20, "")} {
		if reply.Status != http.StatusBadRequest || f.runs.Load() != 0 {
			t.Errorf("HTTP %d: %s", reply.Status, reply.Body)
		}
	}
	var answers []rpcError
	reply := batch(3, "2025-03-26")
	if f.must(json.Unmarshal([]byte(reply.Body), &answers)); reply.Status != http.StatusOK || len(answers) != 3 || answers[1].Error.Code != 0 || answers[2].Error.Code != 42901 {
		t.Errorf("HTTP %d: %s", reply.Status, reply.Body)
	}
	if reply := batch(2, ""); reply.Status != http.StatusTooManyRequests || reply.Header.Get("Retry-After") == "" || f.runs.Load() != 2 {
		t.Errorf("HTTP %d after %d runs", reply.Status, f.runs.Load())
	}
	if reply := batch(0, ""); reply.Status != http.StatusAccepted || reply.Body != "" {
		t.Errorf("HTTP %d: %s", reply.Status, reply.Body)
	}
}

func TestStdioUsesThePipelineAndNoticesARevokedKey(t *testing.T) {
	f := newFixture(t, 1)
	grant, key, err := f.accounts.CreateKey(t.Context(), f.user, account.NewKey{Name: "desktop", Access: account.PresetRead()})
	f.must(err)
	requests, send := io.Pipe()
	replies, answer := io.Pipe()
	ended := make(chan error)
	go func() { ended <- f.server.ServeStdio(t.Context(), key, "", requests, answer) }()
	lines := bufio.NewScanner(replies)
	exchange := func(request, want string) {
		t.Helper()
		if fmt.Fprintln(send, request); !lines.Scan() || !strings.Contains(lines.Text(), want) {
			t.Errorf("got %s, want %s", lines.Text(), want)
		}
	}
	exchange(initialize("2025-11-25"), `"name":"musette"`)
	exchange(toolstest.Request("get_plan", hello), "-32602")
	exchange(toolstest.Request("echo", hello), `"structuredContent":{"text":"hello"`)
	exchange(toolstest.Request("echo", hello), "quota_exceeded")
	f.must(f.accounts.RevokeGrant(t.Context(), f.user, grant.ID))
	exchange(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "revoked")
	f.must(send.Close())
	if f.must(<-ended); f.spent() != "1, echo ok" {
		t.Errorf("spent %s", f.spent())
	}
}
