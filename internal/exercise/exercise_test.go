package exercise_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/musette/musette/internal/exercise"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/workout"
)

func TestTheLibraryAgreesWithTheTaxonomy(t *testing.T) {
	library := exercise.With()
	if len(library) < 80 {
		t.Fatalf("%d exercises", len(library))
	}
	for _, e := range library {
		if found, _ := library.Find(strings.ToUpper(e.Name)); found.Name != e.Name || len(e.Primary) == 0 || e.Cues == "" {
			t.Errorf("%+v is found as %q", e, found.Name)
		}
		if slices.ContainsFunc(slices.Concat(e.Primary, e.Secondary), func(m exercise.Muscle) bool { return !slices.Contains(gymtimer.Muscles(), m) }) ||
			slices.ContainsFunc(e.Equipment, func(q exercise.Equipment) bool { return !slices.Contains(gymtimer.AllEquipment(), q) }) ||
			slices.ContainsFunc(e.Protects, func(r workout.Region) bool { return !slices.Contains(workout.Regions(), r) }) ||
			slices.ContainsFunc(e.Primary, func(m exercise.Muscle) bool { return slices.Contains(e.Secondary, m) }) {
			t.Errorf("%+v has a word out of place", e)
		}
		// An exercise that the taxonomy does not know is refused under any restriction.
		if hits := (workout.Rules{Restricted: []string{"golf"}}).CheckExercises(workout.Exercise{Name: e.Name, Category: e.Category}); hits != nil {
			t.Errorf("%s: %+v", e.Name, hits)
		}
	}
}

func TestCategoryOf(t *testing.T) {
	for name, want := range map[string]string{"Bench Press (Barbell)": "bench_press", "Zercher squats": "squat", "seated_leg_curl": "leg_curl", "Juggling": ""} {
		if got := exercise.With().CategoryOf(name); got != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestComposedSessionsAreValidAndSafe(t *testing.T) {
	library := exercise.With()
	for _, focus := range strings.Fields("full_body upper_body lower_body push pull core injury_prevention mobility") {
		for _, region := range []workout.Region{"", "knee", "shoulder", "back", "head"} {
			brief := exercise.Brief{Focus: focus, Mins: 45, Equipment: gymtimer.AllEquipment(), Injured: exercise.MusclesAt(region)}
			var rules workout.Rules
			if region != "" {
				rules.Restricted = region.Restrictions()
				brief.Rules = []workout.Rules{rules}
			}
			session, _, err := library.Compose(brief)
			if n := len(session.Exercises); err != nil || region == "" && n < 4 || region == "head" && n > 0 {
				t.Errorf("%s, %s: %d exercises, %v", focus, region, n, err)
			}
			if len(session.Exercises) == 0 {
				continue
			}
			raw, _ := json.Marshal(session)
			if _, err := workout.Parse(raw, "session"); err != nil || rules.Check(session) != nil || session.DurationMins > 45 || strings.Contains(string(raw), "weight_kg") {
				t.Errorf("%s, %s: %v %s", focus, region, err, raw)
			}
		}
	}
}
