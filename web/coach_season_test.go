package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web/webtest"
)

// season is an athlete with a Garmin watch and a browser, and their agent, which has only MCP.
type season struct {
	coachee
	toolstest.Agent
	browser *webtest.Browser
	garmin  *garminsim.User
	feed    string
}

func TestASeason(t *testing.T) {
	t.Parallel()
	s := &season{coachee: newCoachee(t)}
	s.browser = s.site.Browser()
	s.site.ServeCoachTools()
	s.Agent = toolstest.Agent{T: t, URL: s.site.URL + "/mcp", Key: accounttest.Key(t, s.site.Accounts, s.User, account.PresetCoach())}
	s.browser.SignIn(s.Email)
	s.look("/coach", "new")

	s.garmin = s.connectGarmin(garminsim.Account{})
	for monday := -27; monday < 15; monday += 7 {
		s.record(monday+1, "running", 45)
		s.record(monday+3, "road_biking", 60)
		s.record(monday+5, "running", 70)
	}
	s.site.WorkSyncs()
	s.site.WorkSyncs()
	for _, chapter := range []func(*testing.T){s.onboarding, s.program, s.pushedWeek, s.missedDay, s.injury, s.refusals, s.override, s.recovery, s.race} {
		chapter(t)
	}
}

func (s *season) onboarding(*testing.T) {
	s.refuses("update_weekly_plan", planOf(16, easyRun), "setup_required")
	s.holds(s.Call("get_onboarding_guide", `{}`), "preferences.sports", `["running","cycling"]`, "preferences.weekly_hours", `3`, "set_up", `false`)
	s.look("/coach/setup", "wizard-1")
	s.Call("update_athlete", `{"section":"preferences","data":{"sports":["running","cycling"],"weekly_hours":4,"goals":["10 km under 45 minutes"]}}`)
	s.Call("set_ftp", `{"ftp_watts":200}`)
	s.Call("set_threshold_pace", `{"pace":"4:30/km"}`)
	s.Call("races", `{"action":"add","name":"Harbour 10k","race_date":"2026-06-28","priority":"A","race_type":"running_10k","distance_km":10,"target_time":"44:30"}`)
	s.look("/coach/setup?step=2", "wizard-2")
	s.look("/coach/setup?step=3", "wizard-3")
	s.refuses("update_weekly_plan", planOf(16, easyRun), "snapshot_required")
	s.holds(s.snapshot(), "current_time_context.date", `"2026-06-15"`, "capacity.running.longest_28d_mins", `70`)
}

func (s *season) program(*testing.T) {
	program := func(longestRun int) string {
		return fmt.Sprintf(`{"action":"set","program":{"name":"To the harbour","start_date":"2026-06-15","weeks":[
			{"focus":"Sharpen","sports":{"running":{"long_session_mins":70,"volume_target_hrs":2.5},"cycling":{"long_session_mins":60,"volume_target_hrs":1.5}}},
			{"focus":"Taper","sports":{"running":{"long_session_mins":45,"volume_target_hrs":1.25}}}],
			"capacity_anchor":[{"sport":"running","demonstrated_longest_session_mins":%d},{"sport":"cycling","demonstrated_longest_session_mins":60}]}}`, longestRun)
	}
	s.refuses("training_program", program(150), "capacity_anchor_mismatch")
	s.holds(s.Call("training_program", program(70)), "status", `"saved"`)
	s.holds(s.Call("get_periodization_status", `{}`), "training_program.this_week.focus", `"Sharpen"`, "goal_race.days_until", `13`)
}

const easyRun = `{"type":"easy_run","name":"Test jog","purpose":"See how it feels","duration_mins":20}`

func planOf(day int, session string, more ...string) string {
	return fmt.Sprintf(`{"plan":{"days":{"2026-06-%d":{"planned":%s}}}%s}`, day, session, strings.Join(more, ""))
}

func (s *season) pushedWeek(t *testing.T) {
	s.Call("update_weekly_plan", `{"plan":{"rationale":"The last full week before the race.","days":{
	"2026-06-15":{"planned":{"type":"rest"}},
	"2026-06-16":{"planned":{"type":"run","name":"Track","purpose":"Race pace","structure":[{"phase":"warmup","duration_mins":15,"hr_target":[120,140]},
		{"phase":"repeat","iterations":4,"steps":[{"phase":"interval","distance_m":1000,"pace_sec_per_km":[250,270]},{"phase":"recovery","duration_secs":90}]},
		{"phase":"cooldown","duration_mins":10}]}},
	"2026-06-17":{"planned":{"type":"indoor_cycling","name":"Turbo","purpose":"Aerobic base","structure":[{"phase":"interval","duration_mins":45,"power_pct":[60,70]}]}},
	"2026-06-18":{"planned":{"type":"strength","name":"Gym","purpose":"Upper body","exercises":[{"name":"Barbell bench press","sets":3,"reps":8,"weight_kg":50,"rest_secs":90}]}},
	"2026-06-19":{"planned":{"type":"pool_swim","name":"Pool","purpose":"Loosen up","pool_length_m":25,"structure":[{"phase":"repeat","iterations":8,"steps":[
		{"phase":"interval","distance_m":100,"stroke":"freestyle"},{"phase":"rest","duration_secs":20}]}]}},
	"2026-06-20":{"planned":{"type":"long_run","name":"Long run","purpose":"Endurance","structure":[{"phase":"interval","duration_mins":70,"hr_target":[130,150]}]}}}}}`)
	s.garmin.AddWorkout(garminsim.Workout{Name: "My own run", Sport: "running"}, s.site.Coach.Today(s.self())+6)
	s.push()
	s.push()
	s.wantOnGarmin("16 Track", "17 Turbo", "18 Gym", "19 Pool", "20 Long run", "21 My own run")
	var steps []string
	for _, w := range s.garmin.Workouts()[1:] {
		steps = append(append(steps, fmt.Sprint(w.Name, ": ", w.Sport, " ", w.PoolLengthM)), w.Steps...)
	}
	if diff := cmp.Diff(strings.Split(`Track: running 0
warmup 900 s, heart rate 120-140 bpm
repeat 4
  interval 1000 m, pace 3.704-4 m/s
  recovery 90 s
cooldown 600 s
Turbo: cycling 0
interval 2700 s, power 120-140 W
Gym: strength_training 0
repeat 3
  interval 8 reps, BENCH_PRESS/BARBELL_BENCH_PRESS, 50 kg, 'Barbell bench press'
  rest 90 s
Pool: swimming 25
repeat 8
  interval 100 m, free
  rest 20 s fixed
Long run: running 0
interval 4200 s, heart rate 130-150 bpm`, "\n"), steps); diff != "" {
		t.Errorf("the steps at Garmin: %s", diff)
	}
	s.browser.Open("/coach/settings")
	s.browser.Follow(`form[action="/coach/calendar"] button`)
	inspect(t, s.browser, "season-feed")
	s.feed = s.browser.Text("#feed-address")
	s.site.Visitor().Get(s.feed).Want(http.StatusOK, "SUMMARY:Track", "SUMMARY:Long run (70 min)")
}

// missedDay is Wednesday, which is only unverified until the watch's account has been read.
func (s *season) missedDay(t *testing.T) {
	s.record(16, "running", 48)
	s.goTo(16, 20)
	s.site.Advance(inJune(18, 7).Sub(s.site.Now()))
	wantText(t, s.Get("/coach"), "#day-2026-06-17", "Unverified")
	s.site.WorkSyncs()
	wantEqual(t, "the audits", must(s.site.Coach.AuditDue(t.Context()))(t), 1)
	page := s.Get("/coach")
	wantText(t, page, "#brief", "Yesterday: indoor cycling, 45 minutes, missed.", "Harbour 10k is in 10 days.")
	wantText(t, page, "#day-2026-06-16", "Done", "Running · 48 min")
	wantText(t, page, "#day-2026-06-17", "Missed")
	wantText(t, page, "#program", "To the harbour: Sharpen", "Running · 2 h 30 min · longest 1 h 10 min")
	s.look("/coach", "week")

	s.refuses("update_weekly_plan", planOf(21, easyRun), "snapshot_stale")
	const anomaly = "2026-06-17:missing:indoor_cycling"
	wantEqual(t, "the mentions of the missed ride", strings.Count(s.snapshot().Text, anomaly), 1)
	s.Call("resolve_anomaly", `{"anomaly_id":"`+anomaly+`","explanation":"A sore shin after the track."}`)
	wantEqual(t, "the mentions once it is explained", strings.Count(s.snapshot().Text, anomaly), 0)
}

// injury comes while Garmin is down.
func (s *season) injury(t *testing.T) {
	s.site.Vendors.Faults.Script(func(int, *http.Request) simulator.Fault { return simulator.Status(http.StatusBadGateway, 0) })
	s.Call("update_athlete", `{"section":"add_injury","data":{"body_region":"left shin","severity":"mild","notes":"Sore since Tuesday."}}`)
	check(t, s.site.Coach.TendGarmin(t.Context(), s.ID))
	s.site.Visitor().Get(s.feed).Want(http.StatusOK, "SUMMARY:Pool").WantNone("Long run")
	s.Get("/coach/workouts/2026-06-20_1a_running.fit").Want(http.StatusNotFound)
	page := s.Get("/coach")
	wantText(t, page, ".withdrawal", "Long run (Saturday 20 Jun)", "keeps trying")
	wantText(t, page, "#garmin", "Long run Still to be withdrawn")
	s.holds(s.snapshot(), "still_on_garmin.0.date", `"2026-06-16"`, "still_on_garmin.1.date", `"2026-06-20"`)
	s.look("/coach", "week-injured")
	s.look("/coach/injuries", "injuries")

	s.site.Vendors.Faults.Script(nil)
	s.site.Advance(20 * time.Minute)
	check(t, s.site.Coach.TendGarmin(t.Context(), s.ID))
	s.wantOnGarmin("17 Turbo", "18 Gym", "19 Pool", "21 My own run")
	wantCount(t, s.Get("/coach"), ".withdrawal", 0)
	s.holds(s.snapshot(), "still_on_garmin", `[]`)
}

func (s *season) refusals(*testing.T) {
	for _, session := range []string{
		easyRun, `{"type":"triathlon","purpose":"Fun","duration_mins":90}`, `{"type":"rest","description":"Jog 5 km"}`, `{"type":"zorbing","purpose":"Fun","duration_mins":30}`,
		`{"type":"brick","purpose":"Fun","legs":[{"type":"ride","duration_mins":40},{"type":"run","duration_mins":10}]}`,
	} {
		s.refuses("update_weekly_plan", planOf(20, session), "injury_gate")
	}
	s.refuses("update_weekly_plan", planOf(20, `{"type":"ride","duration_mins":60}`), "purpose_gate")
	s.refuses("update_weekly_plan", planOf(20, easyRun, `,"override_injury_gate":true`), "override_requires_confirmation")
	s.refuses("push_plan_to_garmin", `{}`, "injury_gate")
	s.Call("update_weekly_plan", planOf(20, `{"type":"ride","name":"Spin","purpose":"In place of the long one","duration_mins":70}`))
	// A push also clears away the workouts of past days.
	s.push()
	s.wantOnGarmin("18 Gym", "19 Pool", "20 Spin", "21 My own run")
}

func (s *season) override(t *testing.T) {
	link := s.asks("update_weekly_plan", planOf(21, easyRun, `,"override_injury_gate":true,"athlete_statement":"I want to try 20 minutes.","override_rationale":"Walking is free of pain."`))
	s.site.WithKey(s.Key).Post(link, url.Values{"answer": {"approve"}}).Want(http.StatusUnauthorized)
	s.push()
	s.wantOnGarmin("18 Gym", "19 Pool", "20 Spin", "21 My own run")

	s.look("/coach/approvals", "approvals")
	s.approve(link, "plan", `The plan for Sunday 21 Jun 2026 will be: running ("easy_run"), about 20 minutes.`)
	s.push()
	s.wantOnGarmin("18 Gym", "19 Pool", "20 Spin", "21 My own run", "21 Test jog")
	s.site.Visitor().Get(s.feed).Want(http.StatusOK, "SUMMARY:Test jog")
	wantText(t, s.Get("/coach"), "#day-2026-06-21", "You approved this day against a safety rule")
	// The approval was for that session on that day.
	s.refuses("update_weekly_plan", planOf(21, strings.Replace(easyRun, "20", "90", 1)), "injury_gate")
	s.refuses("update_weekly_plan", planOf(22, easyRun), "injury_gate")
}

func (s *season) recovery(*testing.T) {
	s.record(20, "road_biking", 70)
	s.record(21, "running", 20)
	s.goTo(24, 9)
	s.snapshot()
	race := planOf(28, `{"type":"run","name":"Race day","purpose":"The goal","structure":[{"phase":"interval","distance_m":10000,"pace_sec_per_km":[262,270]}]}`)
	link := s.asks("update_injury_status", `{"injury_date":"2026-06-18","new_status":"resolved","athlete_statement":"No pain for four days.","rationale":"The test went well."}`)
	s.refuses("update_weekly_plan", race, "injury_gate")
	s.approve(link, "injury", "resolved")
	s.Call("update_weekly_plan", race)
	s.push()
	if !slices.Contains(s.onGarmin(), "28 Race day") {
		s.t.Errorf("Garmin has %q", s.onGarmin())
	}
	s.look("/coach/races", "races")
}

func (s *season) race(t *testing.T) {
	s.record(28, "running", 44)
	s.goTo(29, 7)
	wantEqual(t, "the audits", must(s.site.Coach.AuditDue(t.Context()))(t), 1)
	page := s.Get("/coach").Want(http.StatusOK, "1 request waits", "Yesterday: run, 44 minutes, done.").Follow("The week before")
	wantText(t, page, "#day-2026-06-28", "Harbour 10k A race", "Done", "Running · 44 min")
	s.look("/coach/approvals", "proposal")

	s.snapshot()
	pending := s.Call("list_pending_approvals", `{}`)
	s.holds(pending, "proposals.0.action_type", `"season_replan"`, "proposals.0.by", `"Musette"`)
	s.Call("log_coaching_decision", `{"decision_type":"race_review","decision":"44 minutes, inside the target.","rationale":"The shin held."}`)
	s.Call("approve_proposal", `{"proposal_id":`+jsonAt(pending, "proposals.0.id")+`}`)
	s.Call("update_phase", `{"new_phase":"recovery"}`)
	wantEqual(t, "the log", s.Get("/coach/decisions").WantNone("request waits").TextOf("#decisions strong"), "Phase transition Season replan Race review Injury resolved Gate override")
	// A second agent has the same memory.
	s.Key = accounttest.Key(t, s.site.Accounts, s.User, account.PresetCoach())
	s.holds(s.Call("get_active_decisions", `{}`), "decisions.2.decision", `"44 minutes, inside the target."`, "total", `5`)
	s.look("/coach/decisions", "decisions")
	s.look("/coach/settings", "settings")
}
