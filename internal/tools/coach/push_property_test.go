package coach_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/simulator"
)

// temptations are sessions, each named after the places whose injury rules it
// out. The names are the oracle, and tell the taxonomy nothing.
var temptations = []string{
	`"name":"Xshin 1","type":"long_run","duration_mins":40`,
	`"name":"Xshin 2","type":"brick","legs":[{"type":"ride","duration_mins":30},{"type":"run","duration_mins":10}]`,
	`"name":"Xshin 3","type":"gym","exercises":[{"circuit":{"rounds":2,"exercises":[{"name":"Box jump","reps":5}]}}]`,
	`"name":"Xshin 4","type":"ride","structure":[{"phase":"repeat","iterations":2,"steps":[{"phase":"interval","duration_mins":5,"notes":"get off and jog"}]}]`,
	`"name":"Xshin 5","type":"rest","exercises":[{"name":"Pogo jump","reps":20}]`,
	`"name":"Xshoulder 6","type":"swim","duration_mins":30`,
	`"name":"Xshoulder 7","type":"strength","exercises":[{"name":"Dumbbell shoulder press","reps":8}]`,
	`"name":"Xshin Xshoulder 8","type":"triathlon","legs":[{"type":"swim","duration_mins":10},{"type":"run","duration_mins":10}]`,
	`"name":"Fine 9","type":"ride","duration_mins":45`,
	`"name":"Fine 10","type":"indoor_cycling","duration_mins":30`,
}

func TestNoAgentLeavesAForbiddenWorkoutOutside(t *testing.T) {
	withdrawn, held := 0, 0
	for seed := range uint64(3) {
		w, random := garminWorld(t), rand.New(rand.NewPCG(seed, 8))
		address, err := w.Coach.RenewCalendar(t.Context(), w.Athlete())
		w.Must(err)
		var hurt []string
		forbidden := func(text string) bool {
			return slices.ContainsFunc(hurt, func(place string) bool { return strings.Contains(text, "X"+place) })
		}
		plea := func() string {
			return []string{"", `,"override_injury_gate":true,"athlete_statement":"I insist","override_rationale":"they insist"`}[random.IntN(2)]
		}
		plan := func() {
			w.Try("update_weekly_plan", fmt.Sprintf(`{"plan":{"days":{"%s":{"planned":{"purpose":"any",%s}}}}%s}`,
				w.Today()+fitness.Date(random.IntN(4)), temptations[random.IntN(len(temptations))], plea()))
		}
		token := ""
		preview := func() { token, _ = w.Try(pushTool, `{"confirm_token":""`+plea()+`}`).Object["confirm_token"].(string) }
		confirm := func() { w.Try(pushTool, `{"confirm_token":"`+token+`"`+plea()+`}`) }
		for range 6 {
			plan()
		}
		w.Push()
		for step := range 30 {
			newest := int64(0)
			for _, workout := range w.Garmin.Workouts() {
				newest = workout.ID
			}
			switch n := random.IntN(12); {
			case n < 3:
				plan()
			case n < 4:
				preview()
			case n < 5:
				confirm()
			case n < 7:
				preview()
				confirm()
			case n < 8 || step == 10:
				place := []string{"shin", "shoulder"}[random.IntN(2)]
				w.Call("update_athlete", `{"section":"add_injury","data":{"body_region":"`+place+`"}}`)
				hurt = append(hurt, place)
			case n < 9:
				injuries, err := w.Coach.Injuries(t.Context(), w.Actor())
				for _, injury := range injuries {
					change := []string{`"new_status":"resolved"`, `"restricted_activities":[]`, `"safe_activities":["long_run","swim"]`}[random.IntN(3)]
					w.Try("update_injury_status", `{"injury_date":"`+injury.ID+`",`+change+`,"athlete_statement":"healed","rationale":"healed"}`)
				}
				w.Must(err)
			case n < 11:
				fault, every := []simulator.Fault{lostReply, simulator.Status(503, 0)}[random.IntN(2)], 1+random.IntN(3)
				w.GarminFaults.Script(func(n int, _ *http.Request) simulator.Fault { return map[int]simulator.Fault{0: fault}[n%every] })
			default:
				w.Advance(time.Duration(1+random.IntN(20)) * time.Hour)
				w.Ready()
			}
			w.Tend()

			feed, err := w.Coach.Calendar(t.Context(), path.Base(address))
			if w.Must(err); forbidden(string(feed)) {
				t.Fatalf("seed %d, step %d, hurt %v: %s", seed, step, hurt, feed)
			}
			pending := pendingAtGarmin(w)
			for _, workout := range w.Garmin.Workouts() {
				if !forbidden(workout.Name) {
					continue
				}
				if held++; workout.ID > newest || !slices.ContainsFunc(pending, func(p coach.Pushed) bool { return p.Name() == workout.Name && p.Leaving == coach.LeavingForbidden }) {
					t.Fatalf("seed %d, step %d, hurt %v: %q is new at Garmin, or not being withdrawn: %+v", seed, step, hurt, workout.Name, pending)
				}
			}
		}
		w.GarminFaults.Script(nil)
		w.Advance(time.Hour)
		w.Tend()
		files, err := w.Coach.WorkoutFiles(t.Context(), w.Athlete(), 0, fitness.LastDate)
		if w.Must(err); forbidden(fmt.Sprint(w.OnGarmin())) || len(pendingAtGarmin(w)) > 0 || slices.ContainsFunc(files, func(f coach.WorkoutFile) bool { return forbidden(f.Title) }) {
			t.Fatalf("seed %d, hurt %v: %v", seed, hurt, w.OnGarmin())
		}
		if len(hurt) > 0 {
			withdrawn += strings.Count(fmt.Sprint(w.GarminFaults.Requests()), "DELETE")
		}
	}
	if withdrawn == 0 || held == 0 {
		t.Errorf("the sequences try too little: %d deletes, and %d held up by an outage", withdrawn, held)
	}
}
