package coach_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
)

// logLifts imports a session of a day in June, and returns its id. A set is "exercise,type,kg,reps".
func logLifts(r *coachtest.Rig, day int, sets ...string) string {
	text := "title,start_time,end_time,description,superset_id,exercise_notes,set_index,exercise_title,set_type,weight_kg,reps,distance_km,duration_seconds,rpe\n"
	for i, set := range sets {
		text += fmt.Sprintf("Gym,\"%d Jun 2026, 18:00\",\"%d Jun 2026, 19:00\",,,,%d,%s,,,\n", day, day, i, set)
	}
	file := filepath.Join(r.T.TempDir(), "hevy.csv")
	r.Must(os.WriteFile(file, []byte(text), 0o600))
	r.Must(r.Ingest.ImportPaths(r.T.Context(), r.User.ID, []string{file}, "", func(ingest.File) {}))
	return toolstest.Rows(r.Call("list_activities", fmt.Sprintf(`{"from":"2026-06-%02d","to":"2026-06-%02d"}`, day, day)).Object)[0]["id"].(string)
}

func TestExerciseLibrary(t *testing.T) {
	r := coachtest.New(t, coachtest.Options{})
	names := func(r *coachtest.Rig, arguments string) string {
		return fmt.Sprint(toolstest.Column(r.Call("list_exercises", arguments).Object["exercises"], "name"))
	}
	if all := r.ReadOnly().Call("list_exercises", `{}`); len(all.Text) > tools.DefaultBytes || all.Object["matches"].(float64) < 80 || all.Object["next"] == nil {
		t.Error(all.Text)
	}
	if all := r.Call("list_exercises", `{"limit":200}`).Object; all["matches"] != float64(len(toolstest.Rows(all["exercises"]))) {
		t.Error(all["matches"])
	}
	expectJSON(t, toolstest.Rows(r.Call("list_exercises", `{"search":"nordic"}`).Object["exercises"])[0], `{
		"name":"Nordic hamstring curl","category":"leg_curl","primary_muscles":["hamstrings"],"secondary_muscles":["glutes"],"equipment":["other"],
		"injury_prevention":["thigh","knee"],"cues":"Anchor the heels. Lean forward as slowly as you can. Start with very few.","garmin_category":"LEG_CURL"}`)
	if got := names(r, `{"category":"CALF_RAISE","muscle":"quadriceps","injury_prevention":"achilles"}`); got != "[Bent-knee calf raise]" {
		t.Error(got)
	}
	for _, bad := range []string{`{"category":"juggling"}`, `{"muscle":"spleen"}`, `{"injury_prevention":"soul"}`} {
		expectRefusal(t, r.Try("list_exercises", bad), "invalid_argument", "")
	}

	r.Call("add_exercise", `{"name":"Sissy squat"}`)
	expectJSON(t, r.Call("add_exercise", `{"name":"sissy squats","primary_muscles":["Quads"],"secondary_muscles":["core"],"injury_prevention":["knees"]}`).Object["exercise"],
		`{"name":"sissy squats","category":"squat","primary_muscles":["quads"],"secondary_muscles":["abs"],"injury_prevention":["knee"],"own":true}`)
	if mine, theirs := names(r, `{"search":"sissy"}`), names(r.Other("other@example.com"), `{"search":"sissy"}`); mine != "[sissy squats]" || theirs != "[]" {
		t.Error(mine, theirs)
	}
	expectRefusal(t, r.Try("add_exercise", `{"name":"Squat (Goblet)","primary_muscles":["spleen"]}`), "invalid_argument", "quads")
	expectRefusal(t, r.Try("add_exercise", `{"name":"goblet_squat"}`), "conflict", "built in")
	expectRefusal(t, r.Try("add_exercise", `{"name":" "}`), "invalid_argument", "Name")
}

func TestStrengthBaselines(t *testing.T) {
	r := coachtest.New(t, coachtest.Options{})
	expectRefusal(t, r.Try("sync_strength_session", `{}`), "not_found", "")
	expectRefusal(t, r.Try("sync_strength_session", `{"activity_id":"`+r.Did(r.Today()-1, fitness.Running, 30)+`"}`), "no_data", "no sets")
	const bench = "Bench Press (Barbell),"
	older := logLifts(r, 3, bench+"normal,55,10")
	logLifts(r, 10, bench+"warmup,70,1", bench+"normal,60,13", bench+"normal,60,12", bench+"normal,60,11", bench+"normal,40,20",
		"Pull Up,normal,,12", "Pull Up,normal,,12", "Pull Up,normal,,12")
	baselines := func() any {
		return r.Call("get_strength_baseline", `{}`).Object["baselines"].(toolstest.Object)["rows"]
	}
	synced := r.Call("sync_strength_session", `{}`)
	if synced.Object["date"] != "2026-06-10" || synced.Object["changed"] != true {
		t.Error(synced.Text)
	}
	expectJSON(t, synced.Object["baselines"], `{"columns":["exercise","weight_kg","sets","reps","date","suggested_weight_kg"],
		"rows":[["bench_press_barbell",60,3,12,"2026-06-10",62.5],["pull_up",null,3,12,"2026-06-10",null]]}`)

	expectRefusal(t, r.Try("approve_progression", `{"exercise":"pull-up"}`), "conflict", "No heavier weight")
	expectRefusal(t, r.Try("approve_progression", `{"exercise":""}`), "not_found", "")
	for range 2 {
		expectJSON(t, r.Call("approve_progression", `{"exercise":"barbell bench press"}`).Object, `{"exercise":"bench_press_barbell","weight_kg":62.5,"sets":3,"date":"2026-06-15"}`)
	}
	if again := r.Call("sync_strength_session", `{}`); again.Object["changed"] != false {
		t.Error(again.Text)
	}
	r.Call("sync_strength_session", `{"activity_id":"`+older+`"}`)
	expectJSON(t, baselines(), `[["bench_press_barbell",62.5,3,null,"2026-06-15"],["pull_up",null,3,12,"2026-06-10"]]`)
	history := r.ReadOnly().Call("get_strength_baseline", `{"exercise":"bench"}`).Object["history"].([]any)
	if expectJSON(t, history[0], `{"activity_id":"`+older+`","start":"2026-06-03T18:00:00Z","weight_kg":55,"sets":1,"mean_reps":10}`); len(history) != 2 {
		t.Error(history)
	}
	expectRefusal(t, r.Other("other@example.com").Try("sync_strength_session", `{"activity_id":"`+older+`"}`), "not_found", "")
}

func TestGeneratedStrength(t *testing.T) {
	r := coachtest.New(t, coachtest.Options{}).Ready()
	generate := func(arguments, want string) toolstest.Object {
		t.Helper()
		result := r.Call("generate_strength_workout", arguments).Object
		var got []string
		if session, made := result["session"].(toolstest.Object); made {
			for _, e := range session["exercises"].([]any) {
				got = append(got, strings.TrimSuffix(fmt.Sprint(e.(toolstest.Object)["name"], " ", e.(toolstest.Object)["weight_kg"]), " <nil>"))
			}
			text, _ := json.Marshal(session)
			r.Call("update_weekly_plan", `{"plan":{"days":{"2026-06-15":{"planned":`+string(text)+`}}}}`)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: %s", arguments, strings.Join(got, ", "))
		}
		return result
	}
	generate(`{"duration_mins":31}`, "Barbell back squat, Barbell bench press, Dumbbell row, Barbell deadlift")
	generate(`{"duration_mins":25,"equipment":"bodyweight"}`, "Bodyweight squat, Push-up, Single-leg Romanian deadlift")
	expectRefusal(t, r.Try("generate_strength_workout", `{"equipment":"rocks"}`), "invalid_argument", "bodyweight")

	r.Call("update_athlete", `{"section":"strength_baseline","data":{"exercises":[{"exercise":"Dumbbell bench press","weight_kg":24}]}}`)
	expectJSON(t, r.Call("set_exercise_preference", `{"exercise_group":"squat","preferred_variation":"goblet"}`).Object, `{"preferences":{"squat":"Goblet squat"}}`)
	expectRefusal(t, r.Try("set_exercise_preference", `{"exercise_group":"squat","preferred_variation":"Push-up"}`), "invalid_argument", "Leg press")
	generate(`{"duration_mins":20}`, "Goblet squat, Dumbbell bench press 24")

	logLifts(r, 14, "Pull Up,normal,,8", "Pull Up,normal,,8", "Pull Up,normal,,8")
	r.Did(r.Today(), fitness.Running, 100)
	tired := generate(`{"duration_mins":20}`, "Dumbbell bench press 24, Plank")
	expectJSON(t, tired["tired_muscles"], `["back","biceps","calves","hamstrings","quads"]`)

	r.Injure("right shoulder")
	injured := generate(`{"focus":"push","equipment":"dumbbells, bench"}`, "")
	expectJSON(t, injured["left_out"].([]any)[0], `{"category":"bench_press","reason":"restricted by an injury"}`)
	generate(`{"focus":"core","duration_mins":20}`, "Dead bug, Bird dog")
}
