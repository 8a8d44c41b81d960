package coach_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
)

const savePlan = "update_weekly_plan"

func TestPlanGatesInOrder(t *testing.T) {
	t.Parallel()
	// At 10:00 UTC it is 23:00 on the 14th there.
	c := coached{coachtest.New(t, coachtest.Options{Options: syncertest.Options{Zone: "Pacific/Pago_Pago"}})}
	good := planOf("15", sessionOf("ride", 20)) + plainly
	c.refuses(savePlan, good, "setup_required")
	c.Call("update_athlete", `{"section":"personal","data":{"name":"Athlete"}}`)
	c.refuses(savePlan, good, "snapshot_required")
	c.refuses("update_phase", `{"new_phase":"base"}`, "snapshot_required")
	c.Ready()
	coached{c.With(account.PresetCoach())}.refuses(savePlan, good, "snapshot_required")
	c.gives(savePlan, planOf("14", sessionOf("ride", 20))+plainly, "days", `["2026-06-14"]`)
	c.Advance(61 * time.Minute)
	c.refuses(savePlan, good, "snapshot_stale", "2026-06-14 23:00")
	c.Ready().Advance(121 * time.Minute)
	c.refuses(savePlan, good, "snapshot_stale")
	c.Ready().Injure("left shin")

	c.refuses(savePlan, planOf("15", sessionOf("run", 20))+`,"override_injury_gate":true}`, "override_requires_confirmation")
	c.refuses(savePlan, `{"plan":{"days":{"monday":{}}}}`, "validation_error", "YYYY-MM-DD")
	c.refuses(savePlan, planOf("15", `{"purpose":"x"}`)+plainly, "validation_error", "planned.type is required")
	c.refuses(savePlan, `{"plan":{"days":{"2026-06-15":{"waivers":["i_20260615_001 0"]}}}}`, "validation_error", "waivers is not a key")
	c.refuses(savePlan, planOf("13", sessionOf("ride", 20))+plainly, "plan_dates", "Monday 2026-06-15")
	c.refuses(savePlan, `{"plan":{"days":{"2026-07-07":{}}}}`, "plan_dates")
	c.gives(savePlan, `{"plan":{"days":{"2026-07-06":{"planned":{"type":"rest"}}}}}`, "status", `"saved"`)
	c.refuses(savePlan, planOf("15", `{"type":"ride","purpose":" ","duration_mins":20}`)+overriding, "purpose_gate")
	c.refuses(savePlan, planOf("15", `{"type":"forest_ride","duration_mins":20}`)+plainly, "injury_gate", "not a sport or exercise that Musette knows", "has no purpose")
	c.refuses(savePlan, planOf("16", sessionOf("long_run", 90))+plainly, "injury_gate", `2026-06-16: "long_run" goes against "running", "impact"`, "left shin")
	c.refuses(savePlan, planOf("16", `{"type":"rest","exercises":[{"name":"BOX_JUMP","reps":5}]}`)+plainly, "injury_gate", "BOX_JUMP")
	c.refuses(savePlan, `{"plan":{"days":{"2026-06-16":{"notes":"Jog 5 km"}}}}`, "injury_gate")
	c.refuses(savePlan, planOf("16", `{"type":"ride","purpose":"x","structure":[{"phase":"interval","mins":3}]}`)+plainly, "authoring_error", "structure[0].mins", "duration_mins")
	c.refuses(savePlan, planOf("16", `{"type":"run","purpose":"x"}`)+overriding, "authoring_error", "2026-06-16.planned[0] needs")
	c.gives("get_weekly_plan", `{"to":"2026-06-16"}`, "plan.days", `{"2026-06-15":{},"2026-06-16":{}}`)
}

func TestResendingAPlanKeepsVerdictsAndThePast(t *testing.T) {
	c := newCoached(t)
	c.Call(savePlan, planOf("15", sessionOf("easy_run", 40), "17", `[`+sessionOf("swim", 20)+`,`+sessionOf("yoga", 15)+`]`, "23", sessionOf("ride", 25))+plainly)
	c.Advance(24 * time.Hour)
	id := c.Ready().Did(c.Today()-1, fitness.Running, 36)
	c.Update(func(tx *coach.Tx) {
		coach.Verdicts.Put(tx, coach.Verdict{Day: tx.Today - 1, Status: coach.VerdictCompleted})
	})
	monday := `{"planned":[` + sessionOf("easy_run", 40) + `],"status":"completed","actual":[{"id":"` + id + `","sport":"running","duration_mins":36,"load":30}]}`
	read := c.gives("get_weekly_plan", `{}`, "plan.days.2026-06-15", monday, "plan.week_end", `"2026-06-23"`, "plan.days.2026-06-17.planned.*.type", `["swim","yoga"]`)

	plan, err := json.Marshal(read.Object["plan"])
	c.Must(err)
	changed := strings.NewReplacer("easy_run", "walk", "completed", "missed", "swim", "ride").Replace(string(plan))
	c.gives(savePlan, `{"plan":`+changed+`}`, "warnings.*.code", `["past_days_kept"]`)
	c.Call(savePlan, planOf("23", `[]`)+plainly)
	c.gives("get_weekly_plan", `{}`, "plan.days.2026-06-15", monday, "plan.week_end", `"2026-06-21"`, "plan.days.2026-06-17.planned.*.type", `["ride","yoga"]`)
	c.Advance(400 * 24 * time.Hour)
	c.gives("get_weekly_plan", `{"from":"2026-06-15"}`, "plan.days.2026-06-15", monday)
}

// runner has run for an hour, a load of 50, on the Saturday and Wednesday of five weeks.
func runner(t *testing.T) coached {
	c := newCoached(t)
	for week := range fitness.Date(5) {
		c.Did(c.Today()-2-7*week, fitness.Running, 60)
		c.Did(c.Today()-5-7*week, fitness.Running, 60)
	}
	return c
}

func TestPlansAreHeldAgainstHistory(t *testing.T) {
	c := runner(t)
	c.gives("get_athlete", `{}`, "baseline", `{"running":{"longest_28d_mins":60,"longest_90d_mins":60,"median_28d_mins":60,"sessions_per_week":2,"weekly_mins":[120,120,120,120]}}`)
	short := planOf("17", sessionOf("easy_run", 30), "21", `{"type":"rest"}`) + plainly
	c.gives(savePlan, short, "warnings.*.code", `["capacity_regression","authoring"]`)
	c.Call("set_threshold_pace", `{"pace":"5:00"}`)
	c.Call("update_phase", `{"new_phase":"taper"}`)
	c.gives(savePlan, short, "warnings", `null`)
	c.Call("update_phase", `{"new_phase":"build"}`)
	c.Call("races", `{"action":"add","name":"Ten","race_date":"2026-06-27","priority":"A"}`)
	c.gives(savePlan, short, "warnings", `null`)
	c.Call("update_athlete", `{"section":"life_constraints","data":{"blocked_days":["Monday"]}}`)
	c.gives(savePlan, planOf("28", sessionOf("tempo_run", 15), "29", sessionOf("tempo_run", 15))+plainly, "warnings.*.code", `["hard_after_race","consecutive_hard_days","blocked_day"]`)
	brick := `{"type":"brick","purpose":"x","legs":[{"type":"ride","duration_mins":30},{"type":"run","duration_mins":79,"warmup_mins":0,"intensity":"recovery"}]}`
	c.gives(savePlan, planOf("26", brick)+plainly, "warnings.*.code", `["session_spike","no_demonstrated_history"]`)

	// 100 on top of the week's 100, against a usual week of 125.
	hour := `{"type":"run","purpose":"x","structure":[{"phase":"interval","duration_mins":60,"pace_sec_per_km":[299.9,300.1]}]}`
	c.Call(savePlan, planOf("17", `[]`, "26", `[]`, "28", `[]`, "29", `[]`)+plainly)
	c.gives(savePlan, planOf("16", hour)+plainly, "status", `"saved"`, "warnings.*.code", `["load_gate"]`, "projection.rows.1", `["2026-06-16",100,1.6]`)
	c.gives("update_methodology", `{"section":"safety_constraints","data":{"block_overload":true}}`, "status", `"saved"`)
	if _, err := c.Coach.ClearPush(t.Context(), c.Actor(), c.Today(), fitness.LastDate, coach.Override{}); !fitness.Is(err, coach.LoadGate) {
		t.Errorf("a push of the overload gives %v", err)
	}
	c.refuses(savePlan, planOf("15", sessionOf("walk", 10))+plainly, "load_gate", "2026-06-16")
	c.gives(savePlan, planOf("16", sessionOf("easy_run", 30))+plainly, "warnings", `null`)
	c.refuses(savePlan, planOf("16", hour)+plainly, "load_gate", "1.60 times")
	c.asks(savePlan, planOf("16", hour)+overriding)
	c.Approve()
	cleared, err := c.Coach.ClearPush(t.Context(), c.Actor(), c.Today(), c.Today()+1, coach.Override{})
	if c.Must(err); len(cleared.Sessions) != 1 || cleared.Sessions[0].Workout.Load != 100 {
		t.Errorf("cleared %+v", cleared)
	}
	week, err := c.Coach.Week(t.Context(), c.Athlete(), c.Today()+3)
	if c.Must(err); len(week) != 7 || !week[1].Overridden || week[1].Form.WeekLoad != 200 || week[6].Form.WeekLoad != 100 {
		t.Errorf("the week is %+v", week)
	}
}

func TestHardDaysAreHeldAgainstSleep(t *testing.T) {
	c := newCoached(t)
	c.Call("set_threshold_pace", `{"pace":"5:00"}`)
	hard := planOf("15", sessionOf("interval_run", 25))
	c.Call("update_methodology", `{"section":"safety_constraints","data":{"block_poor_sleep":true}}`)
	c.gives(savePlan, hard+plainly, "warnings", `null`)
	c.Slept(8, 8, 8, 8, 5, 5, 5)
	c.refuses(savePlan, hard+plainly, "sleep_gate", "5.0 hours", "at low")
	c.gives(savePlan, planOf("15", sessionOf("easy_run", 25), "17", sessionOf("interval_run", 25))+plainly, "warnings", `null`)
	c.asks("update_methodology", `{"section":"safety_constraints","data":{"block_poor_sleep":false}}`)
	c.refuses(savePlan, hard+plainly, "sleep_gate")
	c.Approve()
	c.gives(savePlan, hard+plainly, "status", `"saved"`, "warnings.*.code", `["sleep_gate"]`)
}

func TestPreview(t *testing.T) {
	c := newCoached(t)
	c.gives("preview_workout", `{}`, "schema.$defs.step.properties.pace_sec_per_100m.items.minimum", `45`, "valid", `null`)
	c.gives("set_ftp", `{"ftp_watts":250}`, "ftp_w", `250`)
	ride := `{"session":{"type":"indoor_cycling","structure":[{"phase":"repeat","iterations":2,"steps":[{"phase":"interval","duration_mins":30,"power_pct":100}]}]}`
	c.gives("preview_workout", ride+plainly, "valid", `true`, "workout.estimated_load", `100`, "workout.steps.0.steps.0.target", `{"channel":"power_w","low":238,"high":263}`)
	c.gives("preview_workout", ride+`,"include_payload":true}`, "garmin_payloads.0.workoutSegments.0.workoutSteps.0.workoutSteps.0.targetValueTwo", `263`)
	c.gives("preview_workout", `{"session":{"type":"run"}}`, "valid", `false`, "errors", `["session needs duration_mins, distance_m, structure or exercises."]`)
	c.Injure("ankle")
	c.gives("preview_workout", `{"session":`+sessionOf("run", 30)+plainly, "valid", `true`, "injury_conflicts.#", `1`)
}

func TestPrograms(t *testing.T) {
	c := runner(t)
	set := func(weeks, anchors string) string {
		return `{"action":"set","program":{"name":"Summer","sport":"run","start_date":"2026-06-15","weeks":[` + weeks + `],"capacity_anchor":` + anchors + `}`
	}
	const anchor, week = `{"sport":"running","demonstrated_longest_session_mins":60}`, `{"focus":"base","long_session_mins":60}`
	c.gives("training_program", `{}`, "program", `null`)
	c.refuses("training_program", set(``, anchor)+plainly, "validation_error", "1 to 52")
	c.refuses("training_program", strings.Replace(set(week, anchor), "06-15", "09-14", 1)+plainly, "program_dates")
	c.refuses("training_program", strings.Replace(set(week, anchor), `"run"`, `"golf"`, 1)+plainly, "sport")
	c.refuses("training_program", set(week, strings.Replace(anchor, "60", "76", 1))+overriding, "capacity_anchor_mismatch", "was 60")
	c.refuses("training_program", set(week, strings.Replace(anchor, "running", "cycling", 1))+plainly, "capacity_anchor")
	low := `{"focus":"base","long_session_mins":35}`
	c.refuses("training_program", set(low, anchor)+plainly, "capacity_anchor", "rationale_if_below")
	c.gives("training_program", set(low, strings.Replace(anchor, "}", `,"rationale_if_below":"Was ill"}`, 1))+plainly, "status", `"saved"`)
	c.gives("training_program", set(`{"focus":"a","long_session_mins":80},{"focus":"recovery","long_session_mins":40},{"focus":"b","long_session_mins":90},{"focus":"c","long_session_mins":120}`, anchor)+plainly,
		"warnings.*.code", `["aggressive_start","progression_rate"]`, "end_date", `"2026-07-12"`)

	both := `{"focus":"base","sports":{"run":{"long_session_mins":60,"volume_target_hrs":2},"cycling":{"long_session_mins":120,"volume_target_hrs":3.5}}}`
	c.refuses("training_program", set(both, anchor)+plainly, "capacity_anchor", "[cycling running]")
	triathlon := set(both, `[`+anchor+`,{"sport":"cycling","demonstrated_longest_session_mins":110}]`)
	c.Injure("foot")
	c.refuses("training_program", triathlon+plainly, "injury_gate", `"running"`)
	c.asks("training_program", triathlon+overriding)
	c.gives("training_program", `{"action":"get"}`, "program.weeks.#", `4`)
	c.Approve()
	c.gives("training_program", `{}`, "program.weeks.0.volume_target_hrs", `5.5`, "program.weeks.0.sports.running.long_session_mins", `60`, "current_week", `1`, "earlier_programs.#", `2`)
	c.refuses(savePlan, planOf("16", sessionOf("run", 30))+plainly, "injury_gate")
}
