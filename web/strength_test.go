package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/web/webtest"
)

func strengthRules() map[string]rule {
	return map[string]rule{
		"GET /strength":           {class: ownData},
		"GET /strength/lift":      {class: ownData, testedApart: true},
		"GET /strength/templates": {class: ownData},
		"GET /strength/nutrition": {class: ownData},
	}
}

const (
	benchPress = "Bench Press / Flat"
	benchURL   = "/strength/lift?name=Bench+Press+%2F+Flat"
)

// addGymTimer gives the athlete three workouts, two templates and a plan in iCloud.
func (a athlete) addGymTimer() *cloudkitsim.Account {
	bench := func(id string, start time.Time, weight float64, more ...cloudkitsim.Performed) cloudkitsim.Session {
		sets := []cloudkitsim.Set{{Reps: 6, Weight: weight, RPE: 8}, {Reps: 10, Weight: 60}}
		return cloudkitsim.Session{
			ID: id, TemplateName: "Push day", Start: start, Duration: time.Hour,
			Exercises: append([]cloudkitsim.Performed{{ExerciseID: "bench", Name: benchPress, Sets: sets}}, more...),
		}
	}
	today := a.site.Now().Add(-3 * time.Hour)
	phone := a.site.Vendors.CloudKit.Account(vendorEmail)
	phone.Save(
		cloudkitsim.Exercise{ID: "bench", Name: benchPress, Muscles: []string{"chest", "triceps"}},
		cloudkitsim.Exercise{ID: "odd", Name: "Garden gate"},
		bench("old", today.AddDate(0, 0, -45), 80), bench("best", today.AddDate(0, 0, -9), 100),
		bench("new", today.AddDate(0, 0, -2), 90, cloudkitsim.Performed{ExerciseID: "odd", Name: "Garden gate", Sets: []cloudkitsim.Set{{Reps: 20}}}),
		cloudkitsim.Cycle{ID: "block", Name: "Summer block", Start: today},
		cloudkitsim.Template{ID: "push", Name: "Push day", CycleID: "block", Duration: time.Hour, Slots: []cloudkitsim.Slot{
			{ExerciseID: "bench", Sets: 3, Reps: 8, Weight: 82.5, RestSeconds: 120, Superset: 1},
			{ExerciseID: "odd", Sets: 3, Reps: 12, RepsPerSet: []int{12, 10, 8}, Superset: 1},
		}},
		cloudkitsim.Template{ID: "winter", Name: "Winter base", Archived: true, Slots: []cloudkitsim.Slot{{ExerciseID: "bench", Sets: 5, Reps: 5}}},
		cloudkitsim.Preferences{Calories: 2800},
		cloudkitsim.NutritionPlan{ID: "plan", Name: "Race week", Start: today, Created: today, Days: []cloudkitsim.NutritionDay{
			{Index: 0, Title: "Long ride", Meals: []cloudkitsim.Meal{
				{Name: "Breakfast", Recipe: "Porridge", Time: "07:00", Calories: 600, ProteinG: 25, CarbsG: 90, FatG: 12, Ingredients: []string{"80 g oats"}, Instructions: "Simmer."},
				{Name: "Dinner", Calories: 900, ProteinG: 50, CarbsG: 100, FatG: 30},
			}},
			{Index: 6, Meals: []cloudkitsim.Meal{{Name: "Brunch", Calories: 777}, {Name: "Eating out"}}},
		}},
	)
	return phone
}

// signInAtApple pastes the final address, and returns the page that asks for the unit.
func (a athlete) signInAtApple(address string) *webtest.Page {
	a.t.Helper()
	return a.Get("/connections/gymtimer?renew").Form("#form-start").Submit().Form("#form-paste").Set("address", address).Submit()
}

func TestStrengthPages(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	a.Get("/strength").Want(http.StatusOK, "No strength workouts yet", "Strong or Hevy")
	for _, address := range []string{"/strength/templates", "/strength/nutrition"} {
		a.Get(address).Follow("Connect GymTimer").Want(http.StatusOK, "Apple Health is not in iCloud")
	}
	phone := a.addGymTimer()
	unit := a.signInAtApple(phone.SignIn(true)).Form("#form-unit")
	wantBeside(t, unit.Submit(), "weight_unit", "Choose one")
	unit.Set("weight_unit", "kg").Submit().Want(http.StatusOK, "is connected")
	a.site.WorkSyncs()

	page := a.Get("/strength")
	wantText(t, page, "#totals dl div", "Workouts2", "Working sets5", "Repetitions52", "Volume2,340 kg")
	wantText(t, page, "#totals", "leaves out 1 set")
	wantText(t, page, "#muscles li", "Chest 4 sets · 2,340 kg", "Triceps 4 sets · 2,340 kg", "Unspecified 1 set")
	wantText(t, page, "#unmapped", "Garden gate")
	wantText(t, page, "#exercises td", "4 2,340 120 1 – –")
	wantText(t, page, ".sets li", "6 × 90 kg · RPE 8 10 × 60 kg 20 reps 6 × 100 kg")
	wantCount(t, page.Follow("3 months"), "#workouts > li", 3)
	wantCount(t, page.Follow("All"), "#workouts > li", 3)
	a.Get("/strength?from=2020-01-01&to=2020-02-01").Want(http.StatusOK).WantNone("No strength workouts yet", "Push day")
	page = page.Follow(benchPress).Want(http.StatusOK, "Latest 108 kg, best 120 kg on 6 Jun 2026", "est. 1RM 96 kg")
	wantParts(t, page, ".chart .dots", 3)
	a.Get("/strength/lift?name=Garden+gate").Want(http.StatusOK, "this exercise has none")
	a.Get("/strength/lift").Want(http.StatusNotFound)

	page = a.Get("/strength/templates").Want(http.StatusOK, "about 1 h 00 min · Summer block", "3 × 8 · 82.5 kg", "Superset 1 · rest 120 s", "12, 10, 8 reps")
	wantText(t, page, "details h2", "Winter base")
	page = a.Get("/strength/nutrition").Want(http.StatusOK, "Race week", "07:00 · Breakfast · Porridge", "600 kcal 25 g protein", "80 g oats")
	wantText(t, page, "#intake tbody :not(tr, span)", "Your target 2,800 – – – Monday 1,500 75 190 42 Sunday –")

	other := a.site.AddAdmin("admin@example.com")
	for _, address := range []string{"/strength", "/strength/templates", "/strength/nutrition"} {
		other.Get(address).Want(http.StatusOK).WantNone("Push day", "Race week")
	}
	other.Get(benchURL).Want(http.StatusNotFound)
	a.site.Visitor().Get(benchURL).WantPath("/signin")

	a.Get("/settings").Form("/settings").Set("units", "imperial").Submit()
	a.Get(benchURL).Want(http.StatusOK, "6 × 220.5 lb", "best 264.6 lb")
	a.Get("/strength/templates").Want(http.StatusOK, "3 × 8 · 181.9 lb")

	// The weights were pounds after all.
	options := a.Get("/connections/gymtimer").Form("/connections/gymtimer/options")
	options.Values.Set("weight_unit", "stone")
	wantBeside(t, options.Submit(), "weight_unit", "Choose one")
	wantText(t, options.Set("weight_unit", "lb").Submit(), "option[selected]", "Pounds")
	phone.Delete("plan")
	a.site.WorkSyncs()
	a.Get(benchURL).Want(http.StatusOK, "6 × 100 lb", "best 120 lb")
	a.Get("/strength/nutrition").Want(http.StatusOK, "No nutrition plan yet", "a key that may write")

	// After a long break, the range ends with the last workout.
	a.site.Advance(40 * 24 * time.Hour)
	wantCount(t, a.site.SignIn(a.Email).Get("/strength").Want(http.StatusOK, "so the range ends there"), "#workouts > li", 2)
}
