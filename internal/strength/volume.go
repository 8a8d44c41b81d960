package strength

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
)

// Unspecified is the muscle group of exercises that have none.
const Unspecified gymtimer.Muscle = "unspecified"

// Work adds up sets. Warm-ups are in none of its figures but their own count.
type Work struct {
	Sets, WarmupSets int
	// Reps is nil if no set has any.
	Reps *int
	// VolumeKg is repetitions times weight, of the sets that have both; nil if none has.
	VolumeKg *float64
	// UnweighedSets counts those that add nothing to it, such as bodyweight sets.
	UnweighedSets int
}

func plus[N int | float64](sum *N, n N) *N { return new(*cmp.Or(sum, new(N)) + n) }

func (w *Work) add(lift Lift) {
	for _, set := range lift.Sets {
		if set.Warmup() {
			w.WarmupSets++
			continue
		}
		if w.Sets++; set.Reps != nil {
			w.Reps = plus(w.Reps, *set.Reps)
		}
		if set.Reps == nil || set.WeightKg == nil || lift.Assisted {
			w.UnweighedSets++
		} else {
			w.VolumeKg = plus(w.VolumeKg, float64(*set.Reps)**set.WeightKg)
		}
	}
}

// WorkOf adds up lifts.
func WorkOf(lifts ...Lift) (work Work) {
	for _, lift := range lifts {
		work.add(lift)
	}
	return work
}

// Group is the work of one muscle group or exercise.
type Group struct {
	Name string
	Work
}

// Volume is the work of some workouts. Each list has the most sets first.
type Volume struct {
	// Total counts each set once, and ByMuscle in full for each of its muscle groups.
	Total                Work
	ByMuscle, ByExercise []Group
	// Unmapped are the exercises under Unspecified.
	Unmapped []Group
	// Workouts counts them all, and WithoutSets those of which no source has the sets.
	Workouts, WithoutSets int
	Sources               []string
}

type tally map[string]*Group

func (t tally) add(key, name string, lift Lift) {
	if t[key] == nil {
		t[key] = &Group{Name: name}
	}
	t[key].add(lift)
}

func (t tally) sorted() (groups []Group) {
	for group := range maps.Values(t) {
		groups = append(groups, *group)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Sets-a.Sets, strings.Compare(a.Name, b.Name)) })
	return groups
}

// VolumeOf adds up workouts.
func VolumeOf(workouts []Workout) Volume {
	v := Volume{Workouts: len(workouts)}
	muscles, exercises, unmapped := tally{}, tally{}, tally{}
	for _, workout := range workouts {
		if v.Sources = append(v.Sources, workout.Sources()...); len(workout.Lifts) == 0 {
			v.WithoutSets++
		}
		for _, lift := range workout.Lifts {
			v.Total.add(lift)
			exercises.add(lift.key, lift.Exercise, lift)
			for _, muscle := range lift.Muscles {
				muscles.add(string(muscle), string(muscle), lift)
			}
			if len(lift.Muscles) == 0 && WorkOf(lift).Sets > 0 {
				muscles.add(string(Unspecified), string(Unspecified), lift)
				unmapped.add(lift.key, lift.Exercise, lift)
			}
		}
	}
	slices.Sort(v.Sources)
	v.ByMuscle, v.ByExercise, v.Unmapped, v.Sources = muscles.sorted(), exercises.sorted(), unmapped.sorted(), slices.Compact(v.Sources)
	return v
}

// RecoveryDays is how far back Recovery looks.
const RecoveryDays = 365

// Recovery is how long each muscle group has rested.
type Recovery struct {
	// Muscles has the most recently trained first. Untrained are the others.
	Muscles   []Rest
	Untrained []gymtimer.Muscle
	// Week is the last 7 times 24 hours. Its unmapped exercises and its workouts
	// without sets may have trained any muscle.
	Week Volume
}

// Rest is one muscle group's.
type Rest struct {
	Muscle gymtimer.Muscle
	// Last is the start of the last workout with a working set for it.
	Last       time.Time
	Since      time.Duration
	WeeklySets int
}

// Recovery says when each muscle group was last trained.
func (s *Service) Recovery(ctx context.Context, viewer history.Viewer) (Recovery, error) {
	workouts, err := s.Recent(ctx, viewer, RecoveryDays)
	return recoveryOf(workouts, s.now()), err
}

// recoveryOf takes workouts with the newest first.
func recoveryOf(workouts []Workout, now time.Time) Recovery {
	week := slices.DeleteFunc(slices.Clone(workouts), func(w Workout) bool { return now.Sub(w.Start) > 7*24*time.Hour })
	r, seen := Recovery{Week: VolumeOf(week)}, map[gymtimer.Muscle]bool{}
	for _, workout := range workouts {
		for _, lift := range workout.Lifts {
			for _, muscle := range lift.Muscles {
				if seen[muscle] || WorkOf(lift).Sets == 0 {
					continue
				}
				seen[muscle] = true
				weekly := first(r.Week.ByMuscle, func(g Group) bool { return g.Name == string(muscle) })
				r.Muscles = append(r.Muscles, Rest{muscle, workout.Start, max(0, now.Sub(workout.Start)), weekly.Sets})
			}
		}
	}
	slices.SortFunc(r.Muscles, func(a, b Rest) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Muscle, b.Muscle)) })
	r.Untrained = slices.DeleteFunc(gymtimer.Muscles(), func(m gymtimer.Muscle) bool { return seen[m] })
	return r
}
