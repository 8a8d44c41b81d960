package strength

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
)

// Workout is a strength activity, however many sources have it.
type Workout struct {
	fitness.Activity
	// Session is GymTimer's account of it, or nil.
	Session *gymtimer.Session
	// Lifts is empty if no source has its sets.
	Lifts []Lift
}

// Lift is the sets of one exercise that were done in a row.
type Lift struct {
	// Name is what the source called it then, and Exercise what the library calls it now, else the same.
	Name, Exercise string
	// Muscles is empty for an exercise that is neither in the library nor a common one.
	Muscles []gymtimer.Muscle
	Sets    []Set
	// Assisted says that its weights help, and are no load.
	Assisted bool
	// key is shared by all sources' lifts of one exercise.
	key string
}

// Set is one set of a Lift.
type Set struct {
	fitness.Set
	ResistanceLevel *float64
}

const warmupKind = "warmup"

// Warmup reports whether the set counts for nothing.
func (s Set) Warmup() bool { return s.Kind == warmupKind }

// Workouts returns those of some local days, the newest first.
func (s *Service) Workouts(ctx context.Context, viewer history.Viewer, from, to fitness.Date) ([]Workout, error) {
	liftings, err := s.history.Liftings(ctx, viewer, from, to)
	if err != nil {
		return nil, err
	}
	library, err := s.Library(ctx, viewer)
	if err != nil {
		return nil, err
	}
	// A session's own day may differ from its activity's: by a watch's zone, or by a join.
	documents, err := s.history.Documents(ctx, viewer, fitness.ProviderGymTimer, gymtimer.SessionKind, from-2, to+2)
	if err != nil {
		return nil, err
	}
	c := newCatalogue(library.Exercises)
	for _, document := range documents {
		session, err := gymtimer.ReadSession(document.Content)
		if err != nil {
			return nil, err
		}
		c.sessions[session.Key()] = session
	}
	workouts := make([]Workout, len(liftings))
	for i, lifting := range liftings {
		workouts[i] = c.workout(lifting)
	}
	return workouts, nil
}

// MaxDays is the longest window, which is any history in full.
const MaxDays = 36500

// Recent returns the workouts that started in the last days times 24 hours, the newest first.
func (s *Service) Recent(ctx context.Context, viewer history.Viewer, days int) ([]Workout, error) {
	now := s.now()
	since := now.Add(-time.Duration(min(days, MaxDays)) * 24 * time.Hour)
	workouts, err := s.Workouts(ctx, viewer, fitness.DateOf(since.UTC())-1, fitness.DateOf(now.UTC())+1)
	return slices.DeleteFunc(workouts, func(w Workout) bool { return w.Start.Before(since) }), err
}

// catalogue says what is known of the exercises in workouts.
type catalogue struct {
	byRef, byKey map[string]gymtimer.Exercise
	sessions     map[string]gymtimer.Session
	// described spares working out a name for each of its thousands of sets.
	described map[[2]string]description
}

type description struct {
	lift   Lift
	warmup bool
}

func newCatalogue(exercises []gymtimer.Exercise) catalogue {
	c := catalogue{map[string]gymtimer.Exercise{}, map[string]gymtimer.Exercise{}, map[string]gymtimer.Session{}, map[[2]string]description{}}
	for _, exercise := range slices.Backward(exercises) {
		c.byRef[exercise.Ref], c.byKey[keyOf(exercise.Name)] = exercise, exercise
	}
	return c
}

// describe prefers the athlete's library, by the link or else by the name, to the common exercises.
func (c catalogue) describe(name, ref string) description {
	if d, ok := c.described[[2]string{name, ref}]; ok {
		return d
	}
	own, linked := c.byRef[ref]
	if !linked {
		own = c.byKey[keyOf(name)]
	}
	lift := Lift{Name: cmp.Or(readable(name), gymtimer.UnknownExercise), Muscles: own.Muscles}
	lift.Exercise = cmp.Or(own.Name, lift.Name)
	if lift.key, lift.Assisted = keyOf(lift.Exercise), assisted(lift.Exercise); len(lift.Muscles) == 0 {
		lift.Muscles = MusclesOf(lift.Exercise)
	}
	d := description{lift, warmsUp(lift.Exercise)}
	c.described[[2]string{name, ref}] = d
	return d
}

func (d description) with(sets []Set) Lift {
	for i := 0; i < len(sets) && d.warmup; i++ {
		sets[i].Kind = warmupKind
	}
	d.lift.Sets = sets
	return d.lift
}

func (c catalogue) workout(lifting history.Lifting) Workout {
	w := Workout{Activity: lifting.Activity}
	var logged gymtimer.Session
	for _, member := range slices.SortedStableFunc(slices.Values(lifting.Members), func(a, b fitness.Member) int { return a.Span.Start.Compare(b.Span.Start) }) {
		if session, ok := c.sessions[member.Key]; ok && member.Role != fitness.Lender {
			w.Session, logged.Exercises = cmp.Or(w.Session, &session), append(logged.Exercises, session.Exercises...)
		}
	}
	// Where GymTimer's sets are those that count, its own account also has the links to the library.
	if reflect.DeepEqual(logged.Sets(), lifting.Sets) {
		for _, performed := range logged.Exercises {
			var sets []Set
			for _, set := range performed.Sets {
				sets = append(sets, Set{fitness.Set{Exercise: performed.Name, Reps: set.Reps, WeightKg: set.WeightKg, RPE: set.RPE}, set.ResistanceLevel})
			}
			if len(sets) > 0 {
				w.Lifts = append(w.Lifts, c.describe(performed.Name, performed.ExerciseRef).with(sets))
			}
		}
		return w
	}
	var sets []Set
	for i, set := range lifting.Sets {
		if set.WeightKg != nil && *set.WeightKg <= 0 {
			set.WeightKg = nil // a watch's word for none
		}
		if sets = append(sets, Set{Set: set}); i+1 == len(lifting.Sets) || lifting.Sets[i+1].Exercise != set.Exercise {
			w.Lifts, sets = append(w.Lifts, c.describe(set.Exercise, "").with(sets)), nil
		}
	}
	return w
}
