// Package gymtimertest serves a simulated iCloud with a small account, for tests.
package gymtimertest

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/gymtimer"
	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/simulator"
)

// Vendor is a running simulator, its one account and a client of it.
type Vendor struct {
	*sim.Account
	Sim    *sim.Simulator
	Faults *simulator.Faults
	Config gymtimer.Config
	Client *gymtimer.Client
	// Settings stand for the environment.
	Settings map[string]string
}

// Serve starts a simulator whose account has the Seeds. The asset host has a port of its own.
func Serve(t testing.TB, now func() time.Time) Vendor {
	v := Vendor{Sim: sim.New(now), Faults: &simulator.Faults{}, Settings: map[string]string{"MUSETTE_GYMTIMER_API_TOKEN": sim.APIToken}}
	api, assets := httptest.NewServer(v.Faults.Before(v.Sim)), httptest.NewServer(v.Faults.Before(v.Sim))
	t.Cleanup(api.Close)
	t.Cleanup(assets.Close)
	v.Sim.Configure(func(s *sim.Settings) { s.AssetURL = assets.URL })
	v.Config = gymtimer.Config{BaseURL: api.URL, AssetDomain: "127.0.0.1"}
	v.Account, v.Client = v.Sim.Account("athlete@example.com"), gymtimer.New(v.Config)
	v.Save(Seeds()...)
	return v
}

// Forms returns the forms of a new sign-in in order, each as its name and then pairs of field and value.
func (v Vendor) Forms(unit string) [][]string {
	return [][]string{{gymtimer.StartForm}, {gymtimer.PasteForm, gymtimer.AddressField, v.SignIn(true)}, {gymtimer.UnitForm, gymtimer.UnitOption, unit}}
}

// Count is how many requests so far went to an endpoint, such as "records/modify"; "" counts all.
func (v Vendor) Count(endpoint string) (count int) {
	for _, request := range v.Faults.Requests() {
		if strings.HasSuffix(request, endpoint) {
			count++
		}
	}
	return count
}

// NoCanary fails the test if a text has one of the simulator's canaries.
func NoCanary(t testing.TB, what, text string) {
	t.Helper()
	for _, canary := range append(sim.Canaries(), "ckAPIToken") {
		if strings.Contains(text, canary) {
			t.Errorf("%s has the canary %s: %.500s", what, canary, text)
		}
	}
}

// June is an hour of a day of June 2026, in UTC.
func June(day, hour int) time.Time { return time.Date(2026, time.June, day, hour, 0, 0, 0, time.UTC) }

// Seeds are a little of everything, up to 13 June 2026. The weights are those of an athlete who thinks in pounds.
func Seeds() []sim.Seed {
	return []sim.Seed{
		sim.Exercise{ID: "bench", Name: "Bench Press (Barbell)", Muscles: []string{"chest", "triceps"}, Equipment: []string{"barbell", "bench"}, Category: "compound", MovementPattern: "push", HasPhoto: true},
		sim.Exercise{ID: "incline", Name: "Incline Bench Press", Muscles: []string{"chest"}, Equipment: []string{"dumbbell", "bench"}},
		sim.Exercise{ID: "squat", Name: "Back Squat", Muscles: []string{"quads", "glutes"}, Equipment: []string{"barbell"}, Notes: "Belt on"},
		sim.Exercise{ID: "row", Name: "Band Row", Muscles: []string{"back"}, Equipment: []string{"band"}},
		sim.Cycle{ID: "spring", Name: "Spring block", Phase: "strength", Start: June(1, 0)},
		sim.Template{ID: "push", Name: "Push Day", CycleID: "spring", Created: June(1, 8), Duration: 45 * time.Minute, Slots: []sim.Slot{
			{ExerciseID: "bench", Sets: 3, Reps: 8, RestSeconds: 120, RepsPerSet: []int{12, 8, 8}, Weight: 135, Cadence: "3-1-1", Intensity: "RIR 2", Superset: 7},
			{ExerciseID: "incline", Sets: 2, Reps: 10, RestSeconds: 90, Superset: 7},
		}},
		sim.Template{ID: "legs", Name: "Leg Day", Created: June(2, 8), Archived: true, Slots: []sim.Slot{{ExerciseID: "squat", Sets: 2, Reps: 5, RestSeconds: 180}}},
		sim.Session{ID: "saturday", TemplateID: "push", Notes: "Felt strong", Start: June(13, 16), Duration: time.Hour, AverageHeartRate: 118, Difficulty: 4, Exercises: []sim.Performed{
			{ExerciseID: "bench", Name: "Flat Bench", Sets: []sim.Set{{Reps: 10, Weight: 135}, {Reps: 5, Weight: 185, RPE: 8.5}}},
			{ExerciseID: "row", Sets: []sim.Set{{Reps: 12, ResistanceLevel: 3}}},
		}},
		sim.Session{ID: "tuesday", TemplateName: "Old legs", Start: June(9, 6), Duration: 40 * time.Minute, Exercises: []sim.Performed{
			{ExerciseID: "squat", Name: "Back Squat", Sets: []sim.Set{{Reps: 5, Weight: 225}, {Reps: 5, Weight: 225}}},
			{ExerciseID: "deleted", Name: "Mystery Move", Sets: []sim.Set{{Reps: 20}}},
		}},
		sim.Preferences{
			Goal: "strength", ExperienceLevel: "intermediate", Equipment: []string{"barbell", "band"}, DietaryRestrictions: []string{"peanuts", "crème fraîche"}, ArchivedRestrictions: true,
			DaysPerWeek: 4, SessionDuration: time.Hour, HeightCm: 180, WeightKg: 78.5, Age: 34, Calories: 2800, ProteinG: 160, CarbsG: 330, FatG: 85,
			Injuries: "Left knee", Sex: "male", BodyType: "mesomorph", FatDistribution: "even", ActivityLevel: "active", FoodPreferences: "Thai", NutritionGoal: "maintain",
		},
		sim.NutritionPlan{ID: "plan", Name: "June meals", Notes: "No peanuts", Start: June(8, 0), Created: June(7, 9), Days: []sim.NutritionDay{
			{Index: 0, Title: "Training day 2", Meals: []sim.Meal{
				{Name: "Breakfast", Recipe: "Porridge", Time: "07:00", Ingredients: []string{"80 g oats", "Blåbær 🫐"}, Instructions: "Simmer.", Calories: 500, ProteinG: 20, CarbsG: 80, FatG: 10.5},
				{Name: "Snack", Recipe: "Apple", Calories: 90, CarbsG: 22},
				{Name: "Snack", Recipe: "Skyr", Calories: 150, ProteinG: 25, CarbsG: 9},
			}},
			{Index: 6, Title: "Rest day", Notes: "Eat out"},
		}},
	}
}
