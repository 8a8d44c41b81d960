package athlete

import (
	"math"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Exercise is one line of a Routine.
type Exercise struct {
	Name               string
	Muscles, Equipment []string
	Sets, Reps, RestS  int
	// WeightKg is the working weight at an FTP of 255 W; 0 for body weight.
	WeightKg float64
}

// Routine is a strength workout that the athlete repeats.
type Routine struct {
	Name      string
	Exercises []Exercise
}

// Routines lists the athlete's strength workouts.
func Routines() []Routine {
	barbell := []string{"barbell"}
	return []Routine{
		{"Legs and core", []Exercise{
			{"Back Squat", []string{"quads", "glutes"}, barbell, 4, 6, 150, 85},
			{"Romanian Deadlift", []string{"hamstrings", "glutes"}, barbell, 3, 8, 120, 70},
			{"Standing Calf Raise", []string{"calves"}, []string{"machine"}, 3, 12, 75, 50},
			{"Hanging Leg Raise", []string{"abs"}, []string{"pullUpBar"}, 3, 10, 75, 0},
		}},
		{"Full body", []Exercise{
			{"Deadlift", []string{"hamstrings", "glutes", "back"}, barbell, 3, 5, 150, 105},
			{"Bench Press", []string{"chest", "triceps"}, []string{"barbell", "bench"}, 4, 8, 120, 60},
			{"Pull-Up", []string{"back", "biceps"}, []string{"pullUpBar"}, 3, 8, 120, 0},
			{"Overhead Press", []string{"shoulders", "triceps"}, barbell, 3, 8, 90, 37.5},
		}},
	}
}

// Set is one set as it was lifted.
type Set struct {
	Exercise string
	// At is seconds from the leg's start.
	At, Seconds int
	Reps, RPE   int
	WeightKg    float64
}

// lifting plans a strength session. Weights follow the athlete's form.
func (a *Athlete) lifting(day fitness.Date) plan {
	const plateKg, secondsPerRep = 2.5, 4
	routine := Routines()[weekOf(day)%2]
	if day.Time().Weekday() == time.Tuesday {
		routine = Routines()[(weekOf(day)+1)%2]
	}
	leg, at := Leg{Sport: fitness.Strength, Indoor: true}, 8*60
	steps := []step{{role: WarmUp, seconds: at, effort: 0.35}}
	for _, exercise := range routine.Exercises {
		for n := range exercise.Sets {
			set := Set{
				Exercise: exercise.Name, At: at, Reps: exercise.Reps, RPE: min(9, 7+n),
				WeightKg: plateKg * math.Round(exercise.WeightKg*a.ability(day).FTPW/255/plateKg),
			}
			if n == exercise.Sets-1 && day%3 == 0 {
				set.Reps--
			}
			set.Seconds = set.Reps * secondsPerRep
			leg.Sets, at = append(leg.Sets, set), at+set.Seconds+exercise.RestS
			steps = append(steps, step{seconds: set.Seconds, effort: 0.85}, step{role: Rest, seconds: exercise.RestS, effort: 0.3})
		}
	}
	return single(routine.Name, leg, steps...)
}
