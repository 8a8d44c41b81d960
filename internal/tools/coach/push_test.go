package coach_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/tools/toolstest"
)

const pushTool = "push_plan_to_garmin"

func garminWorld(t *testing.T) *coachtest.World {
	w := coachtest.NewWorld(t, coachtest.Options{}).ConnectGarmin()
	w.Ready()
	return w
}

// plainSession is the JSON of a session of half an hour.
func plainSession(kind, name string) string {
	return fmt.Sprintf(`{"type":%q,"name":%q,"purpose":"base","duration_mins":30}`, kind, name)
}

// runAndRide are the days of a plan with a run on Thursday and a ride on Friday.
func runAndRide(run, ride string) string {
	return `{"2026-06-18":{"planned":` + plainSession("long_run", run) + `},"2026-06-19":{"planned":` + plainSession("ride", ride) + `}}`
}

func expectOnGarmin(t *testing.T, w *coachtest.World, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, w.OnGarmin()); diff != "" {
		t.Fatalf("at Garmin: %s", diff)
	}
}

// expectJSON compares a part of a result with JSON.
func expectJSON(t *testing.T, got any, want string) {
	t.Helper()
	var wanted any
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	if text, _ := json.Marshal(got); !cmp.Equal(got, wanted) {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func expectRefusal(t *testing.T, r toolstest.Result, code, words string) {
	t.Helper()
	if r.Code != code || !strings.Contains(r.Message, words) {
		t.Errorf("want %s with %q, got %s", code, words, r.Text)
	}
}

const structuredWeek = `{
"2026-06-15":{"planned":{"type":"run","name":"Track","purpose":"speed","description":"On the track.","structure":[
	{"phase":"warmup","duration_mins":"open","hr_target":[120,140]},
	{"phase":"repeat","iterations":2,"steps":[
		{"phase":"repeat","iterations":4,"steps":[{"phase":"interval","distance_m":400,"pace_sec_per_km":[200,250]},{"phase":"recovery","duration_mins":0.5}]},
		{"phase":"rest","duration_secs":180,"notes":"Drink"}]},
	{"phase":"cooldown","distance_m":1000}]}},
"2026-06-16":{"planned":{"type":"indoor_cycling","name":"Turbo","purpose":"power","structure":[
	{"phase":"interval","duration_mins":10,"power_pct":[90,100]},{"phase":"interval","duration_mins":3,"intensity":"vo2"},
	{"phase":"interval","duration_mins":2,"cadence":[100,110]},{"phase":"cooldown","duration_mins":5,"pace":[7,8]}]}},
"2026-06-17":{"planned":{"type":"pool_swim","name":"Pool","purpose":"form","pool_length_m":25,"structure":[{"phase":"repeat","iterations":6,"steps":[
	{"phase":"interval","distance_m":100,"stroke":"butterfly","pace_sec_per_100m":[100,125]},{"phase":"rest","duration_secs":20}]}]}},
"2026-06-18":{"planned":{"type":"strength","name":"Gym","purpose":"strength","exercises":[
	{"name":"Barbell back squat","sets":3,"reps":5,"weight_kg":82.5,"rest_secs":120},{"name":"Push-up","reps":"open"},
	{"name":"Side plank","duration_secs":30,"each_side":true},{"name":"Clamshell","reps":12,"each_side":true}]}},
"2026-06-19":{"planned":{"type":"rest"}},
"2026-06-20":{"planned":{"type":"brick","name":"Brick","purpose":"race","legs":[
	{"type":"ride","duration_mins":60},{"type":"transition","duration_mins":2},{"type":"run","distance_m":3000}]}},
"2026-06-21":{"planned":{"type":"hike","purpose":"fun","intensity":"discretion","duration_mins":90}}}`

func TestPushAWeekStepByStep(t *testing.T) {
	w := garminWorld(t)
	w.Call("set_ftp", `{"ftp_watts":200}`)
	w.Call("update_weekly_plan", `{"plan":{"days":`+structuredWeek+`}}`)
	preview := w.Call(pushTool, `{}`).Object
	expectJSON(t, preview["workouts"].([]any)[0], `{"date":"2026-06-15","name":"Track","sport":"running","steps":[
		"warmup until the lap button at 120-140 bpm","repeat 2 times","  repeat 4 times","    interval 400 m at 3:20-4:10 per km","    recovery 30 s",
		"  rest 3 min: Drink","cooldown 1000 m"]}`)
	expectJSON(t, preview["skipped"], `[{"date":"2026-06-21","type":"hike","reason":"It is left to the athlete, and has no steps."}]`)
	if w.GarminSim.Requests("workout") > 0 {
		t.Error("the preview asked Garmin")
	}

	result := w.Call(pushTool, `{"confirm_token":"`+preview["confirm_token"].(string)+`"}`)
	if result.Object["status"] != "success" || len(toolstest.Rows(result.Object["scheduled"])) != 6 {
		t.Error(result.Text)
	}
	expectOnGarmin(t, w, "2026-06-15 Track", "2026-06-16 Turbo", "2026-06-17 Pool", "2026-06-18 Gym", "2026-06-20 Brick 1/2: Ride", "2026-06-20 Brick 2/2: Run")
	var got []string
	for _, workout := range w.Garmin.Workouts() {
		got = append(append(got, fmt.Sprint("# ", workout.Sport, " ", workout.PoolLengthM)), workout.Steps...)
	}
	if diff := cmp.Diff(strings.Split(`# running 0
warmup lap button, heart rate 120-140 bpm
repeat 2
  repeat 4
    interval 400 m, pace 4-5 m/s
    recovery 30 s
  rest 180 s, 'Drink'
cooldown 1000 m
# cycling 0
interval 600 s, power 180-200 W
interval 180 s, power 210-240 W
interval 120 s, cadence 100-110
cooldown 300 s, speed 7-8 m/s
# swimming 25
repeat 6
  interval 100 m, also pace 0.8-1 m/s, fly
  rest 20 s fixed
# strength_training 0
repeat 3
  interval 5 reps, SQUAT/BARBELL_BACK_SQUAT, 82.5 kg, 'Barbell back squat'
  rest 120 s
interval lap button, PUSH_UP, 'Push-up'
interval 30 s, PLANK, 'Side plank. Left side.'
interval 30 s, PLANK, 'Side plank. Right side.'
interval 12 reps, 'Clamshell, each side'
# cycling 0
interval 3600 s
# running 0
interval 3000 m`, "\n"), got); diff != "" {
		t.Error(diff)
	}
	if text := w.Garmin.Workouts()[0].Description; !strings.HasPrefix(text, "On the track.\n[Musette ") {
		t.Error(text)
	}
}

func TestPushChangesOnlyWhatDiffersAndOnlyOurs(t *testing.T) {
	w := garminWorld(t)
	for i := range 120 { // so that ours are on the second page
		w.Garmin.AddWorkout(garminsim.Workout{Name: fmt.Sprint("Own ", i)})
	}
	w.Plan(runAndRide("A", "B"))
	w.Push()
	first := w.Garmin.Workouts()[120]
	w.Garmin.AddWorkout(first, w.Today()+3) // the athlete's copy, with our name and mark
	ours := func() string { return strings.Join(w.OnGarmin()[:len(w.OnGarmin())-120], ", ") }

	writes := w.GarminSim.Requests("/schedule/")
	if text := w.Call(pushTool, `{}`).Text; strings.Count(text, `"already_pushed":true`) != 2 {
		t.Error(text)
	}
	if w.Push(); w.GarminSim.Requests("/schedule/") != writes || ours() != "2026-06-18 A, 2026-06-18 A, 2026-06-19 B" {
		t.Errorf("after a repeat: %s", ours())
	}

	w.Plan(runAndRide("C", "B"))
	expectJSON(t, w.Call(pushTool, `{}`).Object["workouts_to_delete"],
		fmt.Sprintf(`{"columns":["date","name","workout_id","state"],"rows":[["2026-06-18","A","%d","scheduled"]]}`, first.ID))
	before := len(w.GarminFaults.Requests())
	if result := w.Push(); result.Object["deleted"] != 1.0 || ours() != "2026-06-18 A, 2026-06-18 C, 2026-06-19 B" {
		t.Errorf("%s: %s", result.Text, ours())
	}
	var methods []string
	for _, request := range w.GarminFaults.Requests()[before:] {
		methods = append(methods, strings.Fields(request)[0])
	}
	if order := strings.Join(methods, " "); order != "GET GET POST POST DELETE DELETE" {
		t.Errorf("uploads must come before deletes: %s", order)
	}

	w.Garmin.DeleteWorkout(w.Garmin.Workouts()[120].ID) // B
	if w.Push(); ours() != "2026-06-18 A, 2026-06-18 C, 2026-06-19 B" {
		t.Errorf("after the athlete deleted one: %s", ours())
	}
	if err := w.Coach.ClearGarmin(t.Context(), w.Actor()); err == nil {
		t.Error("an agent cleared Garmin")
	}
	w.Must(w.Coach.ClearGarmin(t.Context(), w.Athlete()))
	if w.Tend(); ours() != "2026-06-18 A" {
		t.Errorf("after clearing: %s", ours())
	}
}

func TestPushGatesAndTokens(t *testing.T) {
	w := coachtest.NewWorld(t, coachtest.Options{})
	expectRefusal(t, w.Try(pushTool, `{}`), "setup_required", "")
	expectRefusal(t, w.Ready().Try(pushTool, `{}`), "plan_dates", "Nothing is planned")
	w.Plan(runAndRide("A", "B"))
	expectRefusal(t, w.Try(pushTool, `{}`), "not_found", "calendar feed")
	second := w.ConnectGarmin().With(account.PresetCoach())
	expectRefusal(t, second.Try(pushTool, `{}`), "snapshot_required", "")

	token := w.Confirmation()
	expectRefusal(t, w.Try(pushTool, `{"confirm_token":"msp_guess"}`), "confirm_token_invalid", "")
	expectRefusal(t, second.Ready().Try(pushTool, token), "confirm_token_invalid", "")
	w.Plan(runAndRide("A", "C"))
	expectRefusal(t, w.Try(pushTool, token), "confirm_token_mismatch", "")

	token = w.Confirmation()
	w.Advance(10 * time.Minute)
	expectRefusal(t, w.Try(pushTool, token), "confirm_token_expired", "")
	w.Advance(105 * time.Minute)
	token = w.Confirmation()
	w.Advance(6 * time.Minute)
	expectRefusal(t, w.Try(pushTool, token), "snapshot_stale", "")
	w.GarminSim.Set(garminsim.Switches{Failing: map[string]int{"/workouts": 500}})
	expectRefusal(t, w.Ready().Try(pushTool, token), "garmin_library_unavailable", "status 500")
	expectOnGarmin(t, w)

	w.GarminSim.Set(garminsim.Switches{})
	w.Call(pushTool, token)
	expectRefusal(t, w.Try(pushTool, token), "confirm_token_invalid", "used")
	expectOnGarmin(t, w, "2026-06-18 A", "2026-06-19 C")
}

func TestPushOfAForbiddenSessionNeedsTheAthlete(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	token := w.Confirmation()
	w.Injure("left shin")
	expectRefusal(t, w.Try(pushTool, token), "injury_gate", "long_run")
	expectRefusal(t, w.Try(pushTool, `{}`), "injury_gate", "long_run")
	const plea = `"override_injury_gate":true,"athlete_statement":"I am fine","override_rationale":"cleared"}`
	if r := w.Call(pushTool, strings.TrimSuffix(token, "}")+","+plea); r.Object["status"] != "approval_required" || r.Object["confirm_token"] != nil {
		t.Error(r.Text)
	}
	expectOnGarmin(t, w)

	w.Approve()
	w.Push()
	w.Tend()
	expectOnGarmin(t, w, "2026-06-18 A", "2026-06-19 B")
	w.Injure("right ankle") // the approval was for the shin alone
	w.Tend()
	expectOnGarmin(t, w, "2026-06-19 B")
}

func TestPushesAtOnceMakeNoDuplicates(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	second := w.With(account.PresetCoach()).Ready()
	token, other := w.Confirmation(), second.Confirmation()
	var group sync.WaitGroup
	var twice [2]toolstest.Result
	group.Go(func() { twice[0] = w.Try(pushTool, token) })
	group.Go(func() { twice[1] = w.Try(pushTool, token) })
	group.Go(func() { second.Try(pushTool, other) })
	if group.Wait(); twice[0].Code == "" && twice[1].Code == "" {
		t.Error("a token worked twice")
	}
	w.Tend()
	expectOnGarmin(t, w, "2026-06-18 A", "2026-06-19 B")
}
