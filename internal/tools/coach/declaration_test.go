package coach_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/tools/toolstest"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

// Agents depend on these listings, so a change must show in review.
func TestListingsMatchTheirSnapshots(t *testing.T) {
	only := []account.Toolset{account.Coach}
	for _, tool := range newCoached(t).With(account.Access{Toolsets: only, Write: only, Location: true}).Agent.Tools() {
		path := fmt.Sprintf("testdata/%s.json", tool["name"])
		got, err := json.MarshalIndent(tool, "", "  ")
		if got = append(got, '\n'); err == nil && *update {
			err = os.WriteFile(path, got, 0o644)
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v; if the change is meant, run with -update\n%s", path, err, diff)
		}
		for _, refused := range []string{`"type": [`, `"oneOf"`, `"anyOf"`, `"allOf"`, `"$ref"`} {
			if strings.Contains(string(got), refused) {
				t.Errorf("%s has %s, which some clients refuse", path, refused)
			}
		}
		if len(tool["description"].(string)) > 1024 {
			t.Errorf("%s has a description that some clients cut", path)
		}
	}
}

// Each call is made by the owner, by a key that only reads, and by another user with the owner's ids.
func TestRecordsStayWithTheirAthlete(t *testing.T) {
	owner := newCoached(t)
	owner.Update(func(tx *coach.Tx) { tx.RegisterAnomaly(tx.Today, "missing", "run", "Secret") })
	calls := []struct {
		tool, arguments string
		writes, shows   bool
	}{
		{"update_athlete", `{"section":"personal","data":{"name":"Secret"}}`, true, false},
		{"update_methodology", `{"section":"add_race_template","data":{"name":"x","min_ctl":9,"ideal_ctl":9,"key_sessions":["Secret"]}}`, true, false},
		{"update_phase", `{"new_phase":"base","notes":"Secret"}`, true, false},
		{savePlan, `{"plan":{"days":{"2026-06-16":{"notes":"Secret"}}}}`, true, false},
		{"training_program", `{"action":"set","program":{"name":"Secret","sport":"run","start_date":"2026-06-15","weeks":[{"focus":"a"}],` +
			`"capacity_anchor":{"sport":"run","demonstrated_longest_session_mins":0}}}`, true, false},
		{"races", `{"action":"add","name":"Secret","race_date":"2026-07-01"}`, true, false},
		{"diagnose_injury", `{"location":"Secret knee","answers":{"pain_timing":"at_rest","swelling":"none"}}`, true, false},
		{"log_coaching_decision", `{"decision_type":"a","decision":"Secret","rationale":"b"}`, true, false},
		{"propose_coaching_action", `{"action_type":"a","proposal":"Secret","rationale":"b"}`, true, false},
		{"propose_coaching_action", `{"action_type":"a","proposal":"Secret","rationale":"b"}`, true, false},
		{"record_athlete_response", `{"stimulus":"Secret","response":"b"}`, true, false},
		{"record_activity_claim", `{"activity_date":"2026-06-14","activity_type":"run","note":"Secret"}`, true, false},
		{"set_ftp", `{"ftp_watts":317}`, true, false},
		{"set_threshold_pace", `{"pace":"5:17"}`, true, false},

		{"get_athlete", `{}`, false, true},
		{"get_onboarding_guide", `{}`, false, true},
		{"get_methodology", `{}`, false, true},
		{"get_weekly_plan", `{}`, false, true},
		{"preview_workout", `{"session":` + sessionOf("run", 30) + plainly, false, true},
		{"get_active_decisions", `{}`, false, true},
		{"list_pending_approvals", `{}`, false, true},
		{"get_response_patterns", `{}`, false, true},
		{"training_program", `{}`, true, true},
		{"races", `{}`, true, true},
		{"remove_race", `{"name":"r_20260615_001"}`, true, true},
		{changeInjury, `{"injury_date":"i_20260615_001","notes":"x"}`, true, true},
		{"update_decision_status", `{"decision_id":"d_20260615_002","new_status":"completed"}`, true, true},
		{"approve_proposal", `{"proposal_id":"p_20260615_001"}`, true, true},
		{"reject_proposal", `{"proposal_id":"p_20260615_002"}`, true, true},
		{"resolve_anomaly", `{"anomaly_id":"2026-06-15:missing:run","explanation":"x"}`, true, true},
	}
	secret := func(text string) bool { return strings.Contains(text, "Secret") || strings.Contains(text, "317") }
	reader, stranger := owner.ReadOnly().Ready(), owner.Other("stranger@example.com").Ready()
	readable := reader.Agent.ToolNames()
	for _, call := range calls {
		if slices.Contains(readable, call.tool) == call.writes {
			t.Errorf("%s is listed wrongly for a key that only reads", call.tool)
		}
		if !call.writes && !secret(reader.Call(call.tool, call.arguments).Text) {
			t.Errorf("%s shows nothing to a key that only reads", call.tool)
		}
		if call.writes && !strings.Contains(reader.Agent.Post(toolstest.Request(call.tool, call.arguments)).Body, "not found") {
			t.Errorf("a key that only reads can call %s", call.tool)
		}
		if call.shows && secret(stranger.Try(call.tool, call.arguments).Text) {
			t.Errorf("%s leaks", call.tool)
		}
		if got := owner.Call(call.tool, call.arguments).Text; call.shows && !secret(got) {
			t.Errorf("%s shows nothing even to its owner: %s", call.tool, got)
		}
	}
}
