package coach_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
)

const changeInjury, theInjury = "update_injury_status", `{"injury_date":"2026-06-15"`

func (c coached) cannotApprove(who coach.Actor, request coach.Approval, code fitness.Code) {
	c.T.Helper()
	if _, err := c.Coach.Approve(c.T.Context(), who, request.ID); !fitness.Is(err, code) {
		c.T.Errorf("approving gives %v, want %s", err, code)
	}
}

func TestDiagnosis(t *testing.T) {
	c := newCoached(t)
	c.Call(savePlan, planOf("16", sessionOf("long_run", 25), "17", sessionOf("ride", 25))+plainly)
	c.gives("diagnose_injury", `{"location":"left Achilles"}`, "body_region", `"calf"`, "questions.0.key", `"pain_timing"`, "injury", `null`)
	c.refuses("diagnose_injury", `{"location":"shin","answers":{"pain_timing":"at_rest"}}`, "invalid_argument", "answers.swelling is required")
	mild := `{"location":"left shin","answers":{"pain_timing":"during_activity","swelling":"none"`
	c.gives("diagnose_injury", mild+`}}`, "injury.severity", `"mild"`, "injury.restricted_activities", `["running","jumping","impact"]`, "red_flags", `[]`, "warnings.*.date", `["2026-06-16"]`)
	c.gives("get_weekly_plan", `{}`, "plan.days.2026-06-16.conflicts.#", `1`, "plan.days.2026-06-17.conflicts", `null`)
	severe := c.gives("diagnose_injury", mild+`,"bone_point_pain":true}}`, "injury.severity", `"severe"`, "injury.id", `"i_20260615_001"`, "red_flags.#", `1`)
	if !strings.Contains(severe.Text, "See a doctor or physiotherapist now") {
		t.Errorf("no referral in %s", severe.Text)
	}
	c.gives("diagnose_injury", mild+`}}`, "injury.severity", `"severe"`, "injury.restricted_activities.3", `"high intensity"`)
	c.gives("diagnose_injury", `{"location":"wrist","answers":{"pain_timing":"after_activity","swelling":"none"}}`, "injury.severity", `"moderate"`)
	c.refuses(changeInjury, theInjury+`,"notes":"x"}`, "invalid_argument", "i_20260615_002")
	for i := range 8 {
		c.Call(changeInjury, fmt.Sprintf(`{"injury_date":"i_20260615_001","notes":"%d %s"}`, i, strings.Repeat("sore ", 350)))
	}
	c.gives("get_athlete", `{}`, "injuries.*.progress_notes.#", `[1,1]`, "injuries.1.earlier_notes", `9`)
}

func TestEveryLooseningWaitsForTheAthlete(t *testing.T) {
	c := newCoached(t)
	c.Injure("left shin")
	state := func() string { return c.Call("get_athlete", `{}`).Text + c.Call("get_methodology", `{}`).Text }
	before := state()
	c.refuses(changeInjury, theInjury+`,"new_status":"resolved"}`, "athlete_confirmation_required")
	c.refuses("update_athlete", `{"section":"personal","data":{"injuries":[]}}`, "invalid_argument", "is not a key")
	c.refuses("update_methodology", `{"section":"targets","data":{"danger_acwr":2}}`, "invalid_argument", "is not a key")
	c.refuses("log_coaching_decision", `{"decision_type":"Gate Override","decision":"Approved","rationale":"x"}`, "invalid_argument")
	safety := func(data string) string { return `{"section":"safety_constraints","data":{` + data + `}}` }
	for _, call := range []struct{ tool, arguments, line string }{
		{changeInjury, theInjury + `,"new_status":"resolved"` + pleading, `lifts all its restrictions: "running", "jumping", "impact"`},
		{changeInjury, theInjury + `,"new_status":"improving"` + pleading, "marked improving"},
		{changeInjury, theInjury + `,"severity":"mild"` + pleading, "mild instead of moderate"},
		{changeInjury, theInjury + `,"restricted_activities":[]` + pleading, `lifted: "running", "jumping", "impact"`},
		{changeInjury, theInjury + `,"safe_activities":["long_run"]` + pleading, `called "long_run" will be allowed`},
		{"update_athlete", `{"section":"add_injury","data":{"body_region":"Left Shin","status":"improving","severity":"mild","safe_activities":["run"]}}`, `called "run"`},
		{"update_methodology", safety(`"danger_acwr":2`), "above 2 times your usual load, instead of 1.5"},
		{"update_methodology", safety(`"max_consecutive_hard_days":3`), "3 hard days"},
		{"update_methodology", safety(`"easy_days_after_race":0`), "0 days after a race"},
		{"update_methodology", safety(`"max_weekly_increase_pct":50`), "grow by 50%"},
		{"update_methodology", safety(`"session_spike_pct":200`), "200% of"},
		{"update_methodology", `{"section":"weather","data":{"max_ride_gust_kmh":90}}`, "90 km/h"},
		{savePlan, planOf("16", sessionOf("long_run", 90)) + overriding, `Tuesday 2026-06-16 will be: running ("long_run"), about 90 minutes`},
	} {
		request := c.asks(call.tool, call.arguments)
		if shown := request.Title + strings.Join(request.Lines, " "); !strings.Contains(shown, call.line) || strings.Contains(shown, "harmless") {
			t.Errorf("%s is shown as %s", call.arguments, shown)
		}
		c.cannotApprove(c.Actor(), request, fitness.Forbidden)
		_, err := c.Coach.Decline(t.Context(), c.Athlete(), request.ID)
		c.Must(err)
		c.cannotApprove(c.Athlete(), request, fitness.Conflict)
	}
	if after := state(); after != before {
		t.Errorf("without approval %s became %s", before, after)
	}
	c.gives("get_weekly_plan", `{}`, "plan.days.2026-06-16", `{}`)

	// What tightens holds at once, beside what waits.
	request := c.asks(changeInjury, theInjury+`,"restricted_activities":["jumping","cycling"]`+pleading)
	c.gives("get_athlete", `{}`, "injuries.0.restricted_activities", `["running","jumping","impact","cycling"]`)
	c.cannotApprove(c.Other("stranger@example.com").Athlete(), request, fitness.NotFound)
	c.cannotApprove(coach.Server(c.User), request, fitness.Forbidden)
	c.Approve()
	c.gives("get_athlete", `{}`, "injuries.0.restricted_activities", `["jumping","cycling"]`)
	c.gives("get_active_decisions", `{}`, "decisions.*.type", `["injury_restrictions_relaxed"]`, "decisions.0.review_date", `"2026-06-29"`, "decisions.0.by", `"athlete"`)

	c.asks(changeInjury, theInjury+`,"safe_activities":["trainer"]`+pleading)
	c.Approve()
	c.gives(savePlan, planOf("16", sessionOf("trainer", 20))+plainly, "status", `"saved"`)
	c.gives(changeInjury, theInjury+`,"restricted_activities":["jumping","cycling","no bike at all"]}`, "injury.safe_activities", `null`, "warnings.*.code", `["injury_gate"]`)
}

func TestAnApprovalCoversExactlyItsChange(t *testing.T) {
	c := newCoached(t)
	c.Injure("left shin")
	run := sessionOf("easy_run", 20)
	request := c.asks(savePlan, planOf("19", run)+overriding)
	if again := c.asks(savePlan, planOf("19", run)+overriding); again.ID != request.ID {
		t.Error("asking twice makes two requests")
	}
	c.gives("list_pending_approvals", `{}`, "waiting_for_athlete.*.id", `["`+request.ID+`"]`)
	c.Approve()
	c.cannotApprove(c.Athlete(), request, fitness.Conflict)
	c.gives("get_weekly_plan", `{}`, "plan.days.2026-06-19", `{"planned":[`+run+`]}`)
	c.gives(savePlan, planOf("19", run, "20", sessionOf("ride", 20))+plainly, "status", `"saved"`)
	for _, other := range []string{planOf("19", sessionOf("easy_run", 21)), planOf("19", `[`+run+`,`+run+`]`), planOf("20", run)} {
		c.refuses(savePlan, other+plainly, "injury_gate")
	}

	// A setback ends it, and outdates a request that was made before.
	request = c.asks(changeInjury, theInjury+`,"new_status":"resolved"`+pleading)
	c.gives(changeInjury, theInjury+`,"severity":"severe"}`, "warnings.*.date", `["2026-06-19"]`)
	c.refuses(savePlan, planOf("19", run)+plainly, "injury_gate")
	c.cannotApprove(c.Athlete(), request, fitness.Conflict)

	// Once the day has changed, the approved one cannot be brought back.
	c.asks(savePlan, planOf("19", run)+overriding)
	c.Approve()
	c.Call(savePlan, planOf("19", `[]`)+plainly)
	c.refuses(savePlan, planOf("19", run)+plainly, "injury_gate")

	// Nor can an approval overwrite a newer plan, or outlive its time.
	request = c.asks(savePlan, planOf("19", run)+overriding)
	c.Call(savePlan, planOf("19", sessionOf("swim", 20))+plainly)
	c.cannotApprove(c.Athlete(), request, fitness.Conflict)
	request = c.asks(savePlan, planOf("19", run)+overriding)
	c.Advance(coach.ApprovalLife)
	c.cannotApprove(c.Athlete(), request, fitness.Conflict)
	c.gives("list_pending_approvals", `{}`, "waiting_for_athlete", `[]`, "lately_settled.#", `5`)
}

func TestProposals(t *testing.T) {
	c := newCoached(t)
	c.Injure("left shin")
	propose := func(rest string) string {
		return `{"proposal_id":"` + c.Call("propose_coaching_action", `{"action_type":"change","proposal":"A small tweak","rationale":"Why not"`+rest+`}`).Object["id"].(string) + `"}`
	}
	c.refuses("propose_coaching_action", `{"action_type":"a","proposal":"b","rationale":"c","proposed_change":{"athlete":{"section":"personal","data":{"age":2}}}}`, "invalid_argument", "data.age")
	phase := propose(`,"proposed_change":{"phase":{"new_phase":"build"}}`)
	c.gives("get_active_decisions", `{}`, "total", `0`)
	c.gives("list_pending_approvals", `{}`, "proposals.*.expires", `["2026-06-22"]`)
	for range 2 {
		c.gives("approve_proposal", phase, "status", `"saved"`, "proposal.decision_id", `"d_20260615_002"`)
	}
	c.gives("get_active_decisions", `{}`, "decisions.*.decision", `["A small tweak","The phase is build from 2026-06-15 to 2026-07-26."]`)
	c.refuses("reject_proposal", phase, "conflict", "approved already")
	c.Call("approve_proposal", propose(`,"proposed_change":{"athlete":{"section":"personal","data":{"ftp":222}}}`))
	c.gives("get_athlete", `{}`, "personal.ftp", `222`)

	for _, change := range []string{
		`{"methodology":{"section":"safety_constraints","data":{"danger_acwr":2}}}`,
		`{"plan":{"days":{"2026-06-16":{"planned":` + sessionOf("run", 30) + `}}}}`,
	} {
		id := propose(`,"proposed_change":` + change)
		request := c.asks("approve_proposal", id)
		c.gives("reject_proposal", id, "status", `"rejected"`)
		c.cannotApprove(c.Athlete(), request, fitness.Conflict)
	}
	resolve := `,"expires_days":1,"proposed_change":{"injury":{"injury_date":"2026-06-15","new_status":"resolved"}}`
	late := propose(resolve)
	request := c.asks("approve_proposal", late)
	c.Advance(38 * time.Hour)
	c.cannotApprove(c.Athlete(), request, fitness.Conflict)
	c.refuses("approve_proposal", late, "conflict", "expired on 2026-06-16")

	// On the site too, the athlete must first see what it really does.
	propose(resolve)
	out, err := c.Coach.ApproveProposal(t.Context(), c.Athlete(), "p_20260617_001")
	if c.Must(err); out.Approval == nil || out.Proposal.Status != coach.ProposalPending {
		t.Fatalf("got %+v", out)
	}
	c.Approve()
	c.gives("get_athlete", `{}`, "injuries.0.status", `"resolved"`)
	c.gives("list_pending_approvals", `{}`, "proposals", `[]`)
}

func TestTheAthletesOwnChangesNeedNoApproval(t *testing.T) {
	c := newCoached(t)
	injury := c.Injure("right shoulder")
	var gate strength.Gate = c.Coach.CheckTemplate
	lifts := func(name string) error {
		return gate(t.Context(), c.Viewer(), gymtimer.Template{Name: "Day A", Slots: []gymtimer.Slot{{ExerciseName: "Leg Press"}, {ExerciseName: name}}}, gymtimer.Library{})
	}
	if pressing, squatting := lifts("Shoulder Press"), lifts("Goblet Squat"); !fitness.Is(pressing, coach.InjuryGate) || squatting != nil {
		t.Errorf("templates give %v and %v", pressing, squatting)
	}
	out, err := c.Coach.UpdateInjury(t.Context(), c.Athlete(), coach.InjuryChange{Injury: injury.ID, Restricted: new([]string(nil))})
	if c.Must(err); out.Approval != nil || len(out.Injury.Restricted) != 0 || lifts("Shoulder Press") != nil {
		t.Errorf("got %+v", out)
	}
	if err := c.Coach.DeleteInjury(t.Context(), c.Actor(), injury.ID); !fitness.Is(err, fitness.Forbidden) {
		t.Errorf("an agent's deletion gives %v", err)
	}
	c.Must(c.Coach.DeleteInjury(t.Context(), c.Athlete(), injury.ID))
	c.gives("get_athlete", `{}`, "injuries", `[]`)
	limits, err := c.Coach.Safety(t.Context(), c.Athlete())
	c.Must(err)
	limits.DangerACWR = 1.8
	_, err = c.Coach.SetSafety(t.Context(), c.Athlete(), limits)
	c.Must(err)
	c.gives("get_methodology", `{}`, "safety_constraints.danger_acwr", `1.8`)
}

func TestTheGateSeesTheLibrarysCategory(t *testing.T) {
	c := newCoached(t)
	c.Injure("left shin")
	plan := func(name string) string {
		return planOf("16", `{"type":"gym","purpose":"x","exercises":[{"circuit":{"rounds":2,"exercises":[{"name":"`+name+`","reps":5}]}}]}`) + plainly
	}
	c.refuses(savePlan, plan("Stir the pot"), "injury_gate", "knows")
	c.Call("add_exercise", `{"name":"Stir the pot","category":"plank","primary_muscles":["abs"]}`)
	c.gives(savePlan, plan("Stir the pot"), "status", `"saved"`)
	c.gives(savePlan, plan("Core finisher"), "status", `"saved"`)
	c.Call("add_exercise", `{"name":"Core finisher","category":"plyo","primary_muscles":["abs"]}`)
	c.gives("get_weekly_plan", `{}`, "plan.days.2026-06-16.conflicts.#", `1`)
	c.refuses(savePlan, plan("Core finisher"), "injury_gate", "jumping")
}

func TestNoToolActsAsTheAthlete(t *testing.T) {
	files, _ := filepath.Glob("../*/*.go")
	for _, path := range files {
		if code, err := os.ReadFile(path); err != nil || !strings.HasSuffix(path, "_test.go") && strings.Contains(string(code), "coach.Athlete(") {
			t.Errorf("%s can give approvals: %v", path, err)
		}
	}
	if len(files) == 0 {
		t.Error("no file was read")
	}
}
