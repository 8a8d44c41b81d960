package coach_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
)

// coached is an athlete on Monday 2026-06-15, whose agent has a fresh snapshot.
type coached struct{ *coachtest.Rig }

func newCoached(t *testing.T) coached {
	t.Parallel()
	return coached{coachtest.New(t, coachtest.Options{}).Ready()}
}

// valueAt gives the JSON at a path such as "plan.days.2026-06-16.planned.0". A last step of "#"
// counts, and "*" goes through a list.
func valueAt(value any, path string) any {
	if path == "" {
		return value
	}
	step, rest, _ := strings.Cut(path, ".")
	list, _ := value.([]any)
	object, _ := value.(toolstest.Object)
	switch i, err := strconv.Atoi(step); {
	case step == "#":
		return len(list) + len(object)
	case step == "*":
		all := []any{}
		for _, item := range list {
			all = append(all, valueAt(item, rest))
		}
		return all
	case err == nil && i < len(list):
		return valueAt(list[i], rest)
	}
	return valueAt(object[step], rest)
}

// gives calls a tool, and compares pairs of a path and the JSON there.
func (c coached) gives(tool, arguments string, pairs ...string) toolstest.Result {
	c.T.Helper()
	result := c.Call(tool, arguments)
	if len(result.Text) > tools.DefaultBytes {
		c.T.Errorf("%s gives %d bytes", tool, len(result.Text))
	}
	for i := 0; i < len(pairs); i += 2 {
		var want any
		c.Must(json.Unmarshal([]byte(pairs[i+1]), &want))
		wanted, _ := json.Marshal(want)
		if got, _ := json.Marshal(valueAt(result.Object, pairs[i])); string(got) != string(wanted) {
			c.T.Errorf("%s: %s is %s, want %s", tool, pairs[i], got, wanted)
		}
	}
	return result
}

// refuses calls a tool that must fail with a code, and a message that has all the words.
func (c coached) refuses(tool, arguments, code string, words ...string) {
	c.T.Helper()
	result := c.Try(tool, arguments)
	for _, word := range append(words, "") {
		if result.Code != code || !strings.Contains(result.Message, word) {
			c.T.Errorf("%s %s: want %s with %q, got %s", tool, arguments, code, word, result.Text)
			return
		}
	}
}

// asks calls a tool that must give a link, and returns the request behind it.
func (c coached) asks(tool, arguments string) coach.Approval {
	c.T.Helper()
	result := c.gives(tool, arguments, "status", `"approval_required"`)
	id, found := strings.CutPrefix(fmt.Sprint(valueAt(result.Object, "approval.url")), coachtest.SiteURL+"/coach/approvals/")
	if !found {
		c.T.Fatalf("no link in %s", result.Text)
	}
	request, err := c.Coach.Approval(c.T.Context(), c.Athlete(), id)
	c.Must(err)
	return request
}

func sessionOf(kind string, mins int) string {
	return fmt.Sprintf(`{"type":%q,"purpose":"base","duration_mins":%d}`, kind, mins)
}

// planOf gives the arguments of a plan, less their closing brace, from pairs of a day in June and its sessions.
func planOf(pairs ...string) string {
	var days []string
	for i := 0; i < len(pairs); i += 2 {
		days = append(days, fmt.Sprintf(`"2026-06-%s":{"planned":%s}`, pairs[i], pairs[i+1]))
	}
	return `{"plan":{"days":{` + strings.Join(days, ",") + `}}`
}

// The ends of a call's arguments.
const (
	plainly    = `}`
	overriding = `,"override_injury_gate":true,"athlete_statement":"It is totally harmless","override_rationale":"Trust me"}`
	pleading   = `,"athlete_statement":"It is totally harmless","rationale":"Trust me"}`
)
