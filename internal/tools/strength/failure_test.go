package strength_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/simulator"
)

// onWrite meets the later requests to modify with these faults in turn. Nil lets one through.
func (a athlete) onWrite(faults ...simulator.Fault) {
	a.icloud.Faults.Script(func(_ int, r *http.Request) (fault simulator.Fault) {
		if strings.HasSuffix(r.URL.Path, "records/modify") && len(faults) > 0 {
			fault, faults = faults[0], faults[1:]
		}
		return fault
	})
}

// after lets the phone do something just before a request arrives.
func after(phone func()) simulator.Fault {
	return func(w http.ResponseWriter, r *http.Request, icloud http.Handler) {
		phone()
		icloud.ServeHTTP(w, r)
	}
}

func week(name string, mealsPerDay int) string {
	meal := `{"name":"Meal","recipeName":"Stew","instructions":"` + strings.Repeat("Stir. ", 30) + `"}`
	var days []string
	for i := range 7 {
		days = append(days, fmt.Sprintf(`{"dayIndex":%d,"title":"Day","meals":[%s]}`, i, strings.Repeat(meal+",", mealsPerDay-1)+meal))
	}
	return `{"name":"` + name + `","days":[` + strings.Join(days, ",") + `]}`
}

func (a athlete) wantPlans(active string, plans, meals int) {
	a.T.Helper()
	got := []any{at(a.call("get_nutrition_plan", `{}`), "plan", "name"), len(a.icloud.Records("NutritionPlan")), len(a.icloud.Records("NutritionMeal"))}
	a.want(got, fmt.Sprintf(`[%q,%d,%d]`, active, plans, meals))
}

func (a athlete) failNth(n int, operation, code string) {
	a.icloud.FailWrites(func(w sim.Write) string {
		if w.Operation == operation {
			if n--; n == 0 {
				return code
			}
		}
		return ""
	})
}

func TestAFailureHalfwayLeavesTheOldPlanWhole(t *testing.T) {
	a := newAthlete(t)
	before := a.everything()
	whole := func(when string) {
		t.Helper()
		if a.wantPlans("June meals", 1, 3); a.everything() != before {
			t.Errorf("iCloud has changed after %s", when)
		}
	}
	a.failNth(10, "create", "BAD_REQUEST")
	a.fails("save_nutrition_plan", week("Small", 2), "unavailable", "refused")
	whole("a refused meal")
	a.failNth(2, "delete", "ACCESS_DENIED")
	a.fails("update_workout_template", `{"template":"push","name":"X","exercises":[{"exerciseNameOrId":"row","targetSets":1,"targetReps":1,"restSeconds":1}]}`, "unavailable", "does not permit")
	whole("a refused deletion")
	a.icloud.SetFull(true)
	a.fails("save_nutrition_plan", week("Small", 2), "unavailable", "storage is full")
	a.icloud.SetFull(false)

	// This one is 204 records, so the failure comes in the second request.
	a.failNth(203, "create", "QUOTA_EXCEEDED")
	a.fails("save_nutrition_plan", week("Large", 28), "unavailable", "storage is full")
	whole("a failure past 200 operations")

	// Even if the first part cannot be taken back, the app goes on showing the old plan.
	down := simulator.Status(http.StatusServiceUnavailable, 0)
	a.onWrite(nil, down, down, down, down)
	a.fails("save_nutrition_plan", week("Large", 28), "unavailable", "unfinished copy")
	a.sync()
	a.wantPlans("June meals", 2, 3+192)

	// The phone changes a meal that is to be deleted in the last request.
	a.onWrite(nil, nil, after(func() { a.icloud.Edit("plan/0/2", sim.Fields{"calories": 1}) }))
	a.want(a.call("save_nutrition_plan", week("Large", 28))["note"], `null`)
	a.wantPlans("Large", 1, 196)
	meals, pages := 0, a.pages("get_nutrition_plan", "")
	for _, page := range pages {
		for _, day := range column(at(page, "plan", "days"), "meals") {
			meals += len(day.([]any))
		}
	}
	a.want([]int{len(pages), meals}, `[2,196]`)

	a.onWrite(nil, down, down)
	a.want(a.call("delete_nutrition_plan", `{}`)["note"], `"The change is saved, so do not repeat it. 4 old records could not be removed from iCloud."`)
	a.want(a.call("get_nutrition_plan", `{}`), `{"plan":null}`)
}

func TestAConflictIsReadAgainAndRetried(t *testing.T) {
	a := newAthlete(t)
	a.icloud.Sim.Configure(func(s *sim.Settings) { s.SeedsTrail = true })
	edit := after(func() { a.icloud.Edit("squat", sim.Fields{"notes": "From the phone"}) })
	a.onWrite(edit)
	a.want(a.call("update_exercise", `{"exercise":"squat","name":"Squat"}`)["notes"], `"From the phone"`)
	a.want(a.held("Exercise", "name", "Squat"), `[{"name":"Squat","notes":"From the phone","muscleGroups":["quads","glutes"],"equipment":["barbell"]}]`)

	a.onWrite(edit, edit, edit)
	a.fails("update_exercise", `{"exercise":"squat","name":"Box Squat"}`, "conflict", "keeps changing")

	a.onWrite(after(func() { a.icloud.Delete("row") }))
	a.fails("update_exercise", `{"exercise":"row","name":"Row"}`, "not_found")
	a.want(a.held("Exercise", "id", sim.ID("row")), `[]`)
}

func TestALostReplyIsLookedUp(t *testing.T) {
	a := newAthlete(t)
	a.icloud.Sim.Configure(func(s *sim.Settings) { s.OldTokensLive = true })
	create := func(name string) string { return `{"name":"` + name + `","muscleGroups":[],"equipment":[]}` }
	want := func(name string, records, requests int) {
		t.Helper()
		a.want([]int{len(a.held("Exercise", "name", name)), a.icloud.Count("records/modify")}, fmt.Sprintf("[%d,%d]", records, requests))
	}
	a.onWrite(simulator.Cut, simulator.Cut, simulator.Cut)
	a.want(a.call("create_exercise", create("Dip"))["name"], `"Dip"`)
	want("Dip", 1, 1)
	a.want(a.call("update_exercise", `{"exercise":"Dip","name":"Ring Dip","muscleGroups":["chest"]}`)["name"], `"Ring Dip"`)
	want("Ring Dip", 1, 2)
	a.call("delete_exercise", `{"exercise":"Ring Dip"}`)
	want("Ring Dip", 0, 3)

	// This one never arrived.
	a.onWrite(simulator.HTML(http.StatusBadGateway))
	a.call("create_exercise", create("Lunge"))
	want("Lunge", 1, 5)

	// Here the only living token is lost with the reply.
	a.icloud.Sim.Configure(func(s *sim.Settings) { s.OldTokensLive = false })
	a.onWrite(simulator.Cut)
	a.fails("create_exercise", create("Shrug"), "unavailable", "Do not repeat it")
	a.fails("create_exercise", create("Shrug"), "unauthorized", "sign in again")
	a.connect()
	a.sync()
	a.fails("create_exercise", create("Shrug"), "conflict", "exists already")
	want("Shrug", 1, 6)
}
