package strength

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Formula says how OneRepMaxKg estimates.
const Formula = "Epley: weight x (1 + reps / 30), from working sets of 1 to 12 reps; a single counts as lifted"

// maxEstimateReps is where sets begin to tell more of endurance than of strength.
const maxEstimateReps = 12

// OneRepMaxKg is the best estimate among the lift's sets, or nil.
func (l Lift) OneRepMaxKg() (best *float64) {
	for _, set := range l.Sets {
		if l.Assisted || set.Warmup() || set.WeightKg == nil || set.Reps == nil || *set.Reps < 1 || *set.Reps > maxEstimateReps {
			continue
		}
		estimate := *set.WeightKg
		if *set.Reps > 1 {
			estimate *= 1 + float64(*set.Reps)/30
		}
		if best == nil || estimate > *best {
			best = &estimate
		}
	}
	return best
}

// Progress is one exercise through the whole history.
type Progress struct {
	Exercise string
	// Entries has the newest first.
	Entries []Entry
	// Similar are other exercises that the name asked for is a part of.
	Similar []string

	// names are all that it has had.
	names []string
}

// Entry is all sets of one exercise in one workout.
type Entry struct {
	Workout Workout
	Lift
}

// Best is the entry with the highest estimated one-rep maximum, the earliest of equals, or nil.
func (p Progress) Best() (best *Entry) {
	highest := 0.0
	for i, entry := range p.Entries {
		if estimate := entry.OneRepMaxKg(); estimate != nil && *estimate >= highest {
			best, highest = &p.Entries[i], *estimate
		}
	}
	return best
}

// ProgressOf follows each exercise through workouts that have the newest first.
// The exercise that was done last comes first.
func ProgressOf(workouts []Workout) (all []Progress) {
	at := map[string]int{}
	for _, workout := range workouts {
		for _, lift := range workout.Lifts {
			if _, known := at[lift.key]; !known {
				at[lift.key], all = len(all), append(all, Progress{Exercise: lift.Exercise, names: []string{lift.Exercise}})
			}
			p := &all[at[lift.key]]
			if !slices.Contains(p.names, lift.Name) {
				p.names = append(p.names, lift.Name)
			}
			if last := len(p.Entries) - 1; last >= 0 && p.Entries[last].Workout.ID == workout.ID {
				p.Entries[last].Sets = slices.Concat(p.Entries[last].Sets, lift.Sets)
			} else {
				p.Entries = append(p.Entries, Entry{workout, lift})
			}
		}
	}
	return all
}

// Progress follows the one exercise that a name, present or former, stands for.
func (s *Service) Progress(ctx context.Context, viewer history.Viewer, name string) (Progress, error) {
	workouts, err := s.Recent(ctx, viewer, MaxDays)
	if err != nil {
		return Progress{}, err
	}
	library, err := s.Library(ctx, viewer)
	if err != nil {
		return Progress{}, err
	}
	name, all := fitness.CleanLine(name, fitness.MaxName), ProgressOf(workouts)
	// One of the library that was never done must not be taken for another with a longer name.
	for _, exercise := range library.Exercises {
		key := keyOf(exercise.Name)
		if key == keyOf(name) && !slices.ContainsFunc(all, func(p Progress) bool { return keyOf(p.Exercise) == key }) {
			all = append(all, Progress{Exercise: exercise.Name, names: []string{exercise.Name}})
		}
	}
	found := first(all, func(p Progress) bool { return keyOf(p.Exercise) == keyOf(name) })
	if found.Exercise == "" {
		logged := finder[Progress]{"logged exercise", all, func(p Progress) handle { return handle{names: p.names} }}
		if found, err = logged.find(name); err != nil {
			return Progress{}, err
		}
	}
	for _, other := range all {
		if other.Exercise != found.Exercise && resembles(other.Exercise, name) {
			found.Similar = append(found.Similar, other.Exercise)
		}
	}
	return found, nil
}
