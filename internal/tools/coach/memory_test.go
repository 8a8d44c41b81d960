package coach_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
)

func TestDecisionsAreSharedAndAge(t *testing.T) {
	c := newCoached(t)
	const first = "d_20260615_001"
	c.gives("log_coaching_decision", `{"decision_type":"load","decision":"Hold volume","rationale":"Tired","review_days":2}`, "id", `"`+first+`"`, "review_date", `"2026-06-17"`)
	other := coached{c.With(account.PresetCoach())}
	c.Advance(48 * time.Hour)
	other.gives("get_active_decisions", `{}`, "decisions.*.status", `["active"]`)
	c.Advance(24 * time.Hour)
	other.gives("get_active_decisions", `{}`, "decisions.*.status", `["needs_review"]`, "needs_review", `1`)
	other.gives("update_decision_status", `{"decision_id":"`+first+`","new_status":"active"}`, "review_date", `"2026-06-25"`)
	other.gives("update_decision_status", `{"decision_id":"`+first+`","new_status":"completed","outcome":"Fresh again"}`, "outcome", `"Fresh again"`)
	c.gives("get_active_decisions", `{}`, "decisions", `[]`)
	c.refuses("update_decision_status", `{"decision_id":"d\u0000","new_status":"active"}`, "not_found")

	if _, err := c.Coach.EditDecision(t.Context(), c.Actor(), first, coach.DecisionEdit{Decision: "Rewritten"}); !fitness.Is(err, fitness.Forbidden) {
		t.Errorf("an agent's rewording gives %v", err)
	}
	edited, err := c.Coach.EditDecision(t.Context(), c.Athlete(), first, coach.DecisionEdit{Decision: "Rewritten", Rationale: new("")})
	if c.Must(err); edited.Decision != "Rewritten" || edited.Rationale != "" || edited.Outcome != "Fresh again" {
		t.Errorf("got %+v", edited)
	}
	c.Must(c.Coach.EraseDecision(t.Context(), c.Athlete(), first))
	c.refuses("update_decision_status", `{"decision_id":"`+first+`","new_status":"active"}`, "not_found")

	for range 5 {
		c.Call("log_coaching_decision", fmt.Sprintf(`{"decision_type":"load","decision":%[1]q,"rationale":%[1]q}`, strings.Repeat("x", 1000)))
	}
	c.gives("get_active_decisions", `{}`, "total", `5`, "decisions.#", `3`, "next_cursor", `"d_20260618_002"`)
	c.gives("get_active_decisions", `{"cursor":"d_20260618_002"}`, "decisions.*.id", `["d_20260618_002","d_20260618_001"]`, "next_cursor", `null`)
}

func TestResponsesTeachASafeStep(t *testing.T) {
	c := newCoached(t)
	record := func(pct int, rest string) string {
		return fmt.Sprintf(`{"stimulus":"Week","response":"Fine","load_change_pct":%d,"compliance_result":true%s}`, pct, rest)
	}
	c.gives("record_athlete_response", record(5, `,"pattern":"Likes hills"`), "recorded.pattern", `"likes_hills"`, "new_pattern_known_ones_are.#", `10`)
	for _, pct := range []int{6, 10, 12, 17, 20, 25} {
		c.gives("record_athlete_response", record(pct, `,"pattern":"recovers_quickly"`), "new_pattern_known_ones_are", `null`)
	}
	c.gives("get_response_patterns", `{}`, "safe_load_step_pct", `null`, "patterns", `{"likes_hills":1,"recovers_quickly":6}`)
	c.Call("record_athlete_response", record(30, `,"injury_flag":true`))
	c.gives("get_response_patterns", `{}`, "safe_load_step_pct", `13`, "load_steps.*.successes", `[2,3,2]`, "recent.0.load_change_pct", `30`)
}

func TestAnomaliesAndClaims(t *testing.T) {
	c := newCoached(t)
	var anomaly coach.Anomaly
	filed := 0
	register := func() {
		c.Update(func(tx *coach.Tx) {
			if anomaly = tx.RegisterAnomaly(tx.Today-1, "missing", "long run", "Not recorded."); tx.ProposeOnce("tag", coach.NewProposal{Type: "season_replan"}) {
				filed++
			}
		})
	}
	register()
	const id = `{"anomaly_id":"2026-06-14:missing:long_run",`
	c.refuses("resolve_anomaly", id+`"explanation":" "}`, "invalid_argument")
	c.gives("resolve_anomaly", id+`"explanation":"Asked why","status":"asked"}`, "status", `"asked"`)
	c.gives("resolve_anomaly", id+`"explanation":"Was ill"}`, "status", `"resolved"`)
	c.refuses("resolve_anomaly", id+`"explanation":"Again","status":"asked"}`, "conflict")
	if register(); anomaly.Explanation != "Was ill" || filed != 1 {
		t.Errorf("registering again gives %+v and %d proposals", anomaly, filed)
	}

	claim := func(kind string) string {
		return `{"activity_date":"2026-06-14","activity_type":"` + kind + `","duration_mins":90}`
	}
	c.gives("record_activity_claim", claim("long_run"), "id", `"claim:2026-06-14:running"`, "status", `"pending"`)
	c.gives("get_athlete", `{}`, "baseline", `{}`)
	activity := c.Did(c.Today()-1, fitness.Running, 85)
	c.gives("record_activity_claim", claim("trail_running"), "id", `"claim:2026-06-14:running"`, "status", `"verified"`, "activity_id", `"`+activity+`"`)
	c.gives("record_activity_claim", claim("ride"), "status", `"pending"`)
	c.refuses("record_activity_claim", `{"activity_date":"2026-06-16","activity_type":"run"}`, "invalid_argument", "up to today")

	_, err := c.Coach.SaveCheckIn(t.Context(), c.Actor(), coach.CheckIn{Feeling: "Good", Sleep: "Short"})
	c.Must(err)
	_, err = c.Coach.SaveCheckIn(t.Context(), c.Athlete(), coach.CheckIn{Feeling: "Flat"})
	c.Must(err)
	answers, err := c.Coach.CheckIns(t.Context(), c.Athlete(), c.Today()-1, c.Today())
	if c.Must(err); len(answers) != 1 || answers[0] != (coach.CheckIn{Day: c.Today(), Feeling: "Flat", Sleep: "Short"}) {
		t.Errorf("the answers are %+v", answers)
	}
}
