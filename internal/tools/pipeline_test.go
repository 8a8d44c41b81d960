package tools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/tools/toolstest"
)

const hello = `{"text":"hello"}`

var everyTool = []string{"echo", "export_lifts", "get_plan", "get_route", "save_lift", "save_plan", "search_tools", "call_read_tool", "call_write_tool"}

func TestAGrantListsAndCallsOnlyItsOwnTools(t *testing.T) {
	f := newFixture(t, account.Unlimited)
	all := sets(account.Core, account.Coach, account.Strength)
	for want, access := range map[string]account.Access{
		"echo":                             account.PresetRead(),
		"":                                 {Upload: true, Compact: true},
		"echo get_route":                   {Toolsets: sets(account.Core), Location: true, Raw: true},
		"echo get_plan save_plan":          {Toolsets: all, Write: sets(account.Coach)},
		"export_lifts":                     {Toolsets: sets(account.Strength), Raw: true},
		"call_read_tool echo search_tools": {Toolsets: all, Compact: true},
		"call_read_tool call_write_tool search_tools": {Toolsets: sets(account.Coach), Write: sets(account.Coach), Compact: true},
	} {
		agent := f.agent(access)
		listed := agent.ToolNames()
		if got := strings.Join(listed, " "); got != want {
			t.Errorf("lists %q, want %q", got, want)
		}
		for _, tool := range everyTool {
			if hidden := strings.Contains(agent.Post(toolstest.Request(tool, hello)).Body, `"code":-32602`); hidden == slices.Contains(listed, tool) {
				t.Errorf("with %q listed, calling %s is refused: %t", want, tool, hidden)
			}
		}
	}
}

func TestTheServersSwitchesTakeToolsAwayAtOnce(t *testing.T) {
	f := newFixture(t, account.Unlimited)
	agent := f.agent(account.Access{Toolsets: sets(account.Strength), Write: sets(account.Strength), Raw: true})
	before := agent.ToolNames()
	f.must(f.accounts.SetPolicy(t.Context(), f.user, account.Policy{WriteOff: true, RawOff: true, DefaultQuota: 1, CallsPerMinute: 1}))
	if after := agent.ToolNames(); len(before) != 2 || len(after) != 0 {
		t.Errorf("before %q, after %q", before, after)
	}
}

func TestBadArgumentsAreNamedAndCostNoQuota(t *testing.T) {
	f := newFixture(t, 100)
	agent := f.agent(account.PresetRead())
	for arguments, want := range map[string]string{
		`{}`:                               "text is required. What to repeat.",
		`[1]`:                              "The arguments must be a JSON object.",
		`{"text":5}`:                       "text must be text.",
		`{"text":"a","Times":2}`:           `There is no argument "Times". This tool takes: text, times, day, mood, labels, steps.`,
		`{"text":"a","times":0}`:           "times must be a whole number, 1 or more.",
		`{"text":"a","times":1.5}`:         "times must be a whole number, 1 or more.",
		`{"text":"a","times":1e30}`:        "times must be a whole number, 1 or more.",
		`{"text":"a","day":"2025-02-30"}`:  "day must be a date written YYYY-MM-DD.",
		`{"text":"a","mood":"glum"}`:       "mood must be one of calm, keen.",
		`{"text":"a","labels":["a",null]}`: "labels must be a list, each item text.",

		`{"text":"a","steps":{}}`:                                   "steps must be a list, each item an object as in the schema.",
		`{"text":"a","steps":[null]}`:                               "steps[0] must be an object as in the schema.",
		`{"text":"a","steps":[{"reps":1},{"reps":"2"}]}`:            "steps[1].reps must be a whole number.",
		`{"text":"a","steps":[{"reps":null}]}`:                      "steps[0].reps is required. How many.",
		`{"text":"a","steps":[{"reps":1,"day":"soon"}]}`:            "steps[0].day must be a date written YYYY-MM-DD.",
		`{"text":"a","steps":[{"reps":1,"rest":{"seconds":1e30}}]}`: "steps[0].rest.seconds must be a whole number.",
		`{"text":"a","steps":[{"sets":1}]}`:                         `steps[0] has no field "sets". It takes: reps, day, rest.`,
	} {
		if got := agent.Try("echo", arguments); got.Code != "invalid_argument" || got.Message != want {
			t.Errorf("%s: got %s, want %s", arguments, got.Text, want)
		}
	}
	if got := f.spent(); got != "0"+strings.Repeat(", echo invalid_argument", 17) || f.runs.Load() != 0 {
		t.Errorf("%d runs, spent %s", f.runs.Load(), got)
	}
	if got := agent.Call("echo", `{"text":"<é>","times":2.0,"day":"","mood":"","labels":null,"steps":[{"reps":1,"day":"","rest":{"seconds":null}}]}`).Text; got != `{"text":"<é><é>","day":null}` {
		t.Errorf("got %s", got)
	}
}

func TestFailuresGiveNothingAway(t *testing.T) {
	f := newFixture(t, 100)
	agent := f.agent(account.PresetRead())
	for _, text := range []string{"fail", "panic"} {
		if got := agent.Try("echo", `{"text":"`+text+`","labels":["private"]}`); got.Code != "internal" || strings.Contains(got.Text, "db.internal") || strings.Contains(got.Text, "range") {
			t.Errorf("%s: %s", text, got.Text)
		}
	}
	if got := agent.Try("echo", `{"text":"private","times":6000}`); got.Code != "too_large" {
		t.Errorf("got %.200s", got.Text)
	}
	if got := f.spent(); got != "3, echo internal, echo internal, echo too_large" {
		t.Errorf("spent %s", got)
	}
	if log := f.logged(); !strings.Contains(log, "db.internal") || !strings.Contains(log, "out of range") || strings.Contains(log, "private") {
		t.Errorf("the log has:\n%s", log)
	}
}

type rpcError struct {
	ID    int
	Error struct {
		Code    int
		Message string
		Data    struct{ Code string }
	}
}

func refusal(t *testing.T, reply toolstest.Reply) (got rpcError) {
	t.Helper()
	if err := json.Unmarshal([]byte(reply.Body), &got); err != nil || reply.Status != http.StatusTooManyRequests || got.ID != 1 {
		t.Fatalf("HTTP %d: %s", reply.Status, reply.Body)
	}
	return got
}

func TestTheQuotaIsExactAcrossKeysAndConnections(t *testing.T) {
	f := newFixture(t, 25)
	agents := []toolstest.Agent{f.agent(account.PresetRead()), f.agent(account.PresetRead())}
	var answered atomic.Int64
	var calls sync.WaitGroup
	for i := range 60 {
		calls.Go(func() {
			// A header that names another method must not make a call free.
			if agents[i%2].Post(toolstest.Request("echo", hello), "Mcp-Method", "tools/list").Status == http.StatusOK {
				answered.Add(1)
			}
		})
	}
	if calls.Wait(); answered.Load() != 25 || f.runs.Load() != 25 {
		t.Errorf("%d answered and %d run", answered.Load(), f.runs.Load())
	}

	reply := agents[0].Post(toolstest.Request("echo", hello))
	got := refusal(t, reply).Error
	if reply.Header.Get("Retry-After") != "7200" || got.Code != 42901 || got.Data.Code != "quota_exceeded" || !strings.Contains(got.Message, "01:00") {
		t.Errorf("Retry-After %s: %s", reply.Header.Get("Retry-After"), reply.Body)
	}
	if len(agents[0].ToolNames()) != 1 {
		t.Error("listing needs no quota")
	}
}

func TestThePerMinuteLimitIsToldApartAndCountsBadCalls(t *testing.T) {
	f := newFixture(t, 100)
	f.must(f.accounts.SetPolicy(t.Context(), f.user, account.Policy{DefaultQuota: 1000, CallsPerMinute: 2}))
	agent := f.agent(account.PresetRead())
	agent.Call("echo", hello)
	agent.Try("echo", `{}`)
	reply := agent.Post(toolstest.Request("echo", hello))
	if got := refusal(t, reply).Error; reply.Header.Get("Retry-After") != "30" || got.Code != 42902 || got.Data.Code != "rate_limited" {
		t.Errorf("Retry-After %s: %s", reply.Header.Get("Retry-After"), reply.Body)
	}
	if got := f.spent(); got != "1, echo ok, echo invalid_argument" {
		t.Errorf("spent %s", got)
	}
}

func TestCompactToolsNeverReachPastTheGrant(t *testing.T) {
	f := newFixture(t, 100)
	agent := f.agent(account.Access{Toolsets: sets(account.Core, account.Coach, account.Strength), Write: sets(account.Coach), Compact: true})
	reachable := map[string][]string{"call_read_tool": {"echo", "get_plan"}, "call_write_tool": {"save_plan"}}
	for via, names := range reachable {
		for _, name := range append(everyTool, "nothing") {
			got := agent.Try(via, fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, hello))
			if reached := got.Object["text"] == "hello"; reached != slices.Contains(names, name) {
				t.Errorf("%s of %s: %s", via, name, got.Text)
			}
		}
	}
	if got := f.spent(); !strings.HasPrefix(got, "3, ") || !strings.Contains(got, "save_plan ok") || f.runs.Load() != 3 {
		t.Errorf("%d runs, spent %s", f.runs.Load(), got)
	}
	if got := agent.Try("call_read_tool", `{"name":"get_plan"}`); got.Message != "text is required. What to repeat." {
		t.Errorf("got %s", got.Text)
	}

	if got := agent.Call("search_tools", `{"query":"lifts"}`).Text; got != `{"total":0,"names":{"coach":["get_plan","save_plan"],"core":["echo"]}}` {
		t.Errorf("got %s", got)
	}
	found := agent.Call("search_tools", `{"query":"Replace my plans","limit":1}`)
	if best := found.Object["tools"].([]any)[0].(toolstest.Object); found.Object["total"] != 2.0 || best["name"] != "save_plan" || best["writes"] != true || best["input_schema"] == nil {
		t.Errorf("got %s", found.Text)
	}
}
