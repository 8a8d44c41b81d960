package coach

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/exercise"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/workout"
)

type ownExercise struct{ exercise.Exercise }

func (e ownExercise) Key() (string, fitness.Date) { return strength.Key(e.Name), 0 }

const (
	ownExercises Table[ownExercise] = "exercise"
	// variations has the preferred exercise of some categories.
	variations One[map[string]string] = "exercise_preferences"
)

const (
	maxOwnExercises = 300
	// tiredFor is how long muscles rest after tiringSets, and the legs after a hard or a long session on them.
	tiredFor      = 48 * time.Hour
	tiringSets    = 3
	tiringSeconds = 90 * 60
)

// Exercises is the built-in library with the athlete's own.
func (tx *Tx) Exercises() exercise.Library {
	var own []exercise.Exercise
	for _, e := range ownExercises.All(tx) {
		own = append(own, e.Exercise)
	}
	return exercise.With(own...)
}

// Exercises is the Tx's.
func (s *Service) Exercises(ctx context.Context, who Actor) (exercise.Library, error) {
	return view(ctx, s, who, func(tx *Tx) (exercise.Library, error) { return tx.Exercises(), nil })
}

// AddExercise adds one of the athlete's own, or replaces that of its name. A
// category and muscles that are left out are taken from the name.
func (s *Service) AddExercise(ctx context.Context, who Actor, e exercise.Exercise) (exercise.Exercise, error) {
	return update(ctx, s, who, func(tx *Tx) (exercise.Exercise, error) {
		library := tx.Exercises()
		e.Name, e.Cues, e.Own = fitness.CleanLine(e.Name, 80), fitness.CleanLine(e.Cues, 300), true
		if e.Category = cmp.Or(fitness.Slug(e.Category), library.CategoryOf(e.Name)); len(e.Primary) == 0 {
			e.Primary = strength.MusclesOf(e.Name)
		}
		switch old, listed := library.Find(e.Name); {
		case e.Name == "":
			return e, fitness.FieldErrorf("name", "Name the exercise.")
		case listed && !old.Own:
			return e, fitness.Errorf(fitness.Conflict, "%q is built in. Use it, or give the variation a name of its own.", old.Name)
		case e.Category == "" || len(e.Category) > 40:
			return e, fitness.FieldErrorf("category", "Give add_exercise a category of up to 40 letters, best one of: %s.", strings.Join(library.Categories(), ", "))
		case len(e.Primary) == 0:
			return e, fitness.FieldErrorf("primary_muscles", "The name does not tell the muscles. Give add_exercise its primary_muscles.")
		case !listed && len(library.Where(func(e exercise.Exercise) bool { return e.Own })) >= maxOwnExercises:
			return e, fitness.Errorf(fitness.Conflict, "The athlete has %d exercises of their own already.", maxOwnExercises)
		}
		ownExercises.Put(tx, ownExercise{e})
		return e, nil
	})
}

// PreferExercise makes an exercise the one that is generated for its category, and returns all preferences.
func (s *Service) PreferExercise(ctx context.Context, who Actor, category, name string) (map[string]string, error) {
	return update(ctx, s, who, func(tx *Tx) (map[string]string, error) {
		library, category := tx.Exercises(), fitness.Slug(category)
		family := library.Where(func(e exercise.Exercise) bool { return e.Category == category })
		e, found := family.Find(name)
		if like := family.Like(name); !found && len(like) == 1 && strings.TrimSpace(name) != "" {
			e, found = like[0], true
		}
		switch {
		case len(family) == 0:
			return nil, fitness.FieldErrorf("exercise_group", "exercise_group must be a category: %s.", strings.Join(library.Categories(), ", "))
		case !found:
			return nil, fitness.FieldErrorf("preferred_variation", "preferred_variation must be one of %s. Add another with add_exercise.", quoted(family.Names()))
		}
		all := variations.Or(tx, map[string]string{})
		all[category] = e.Name
		variations.Put(tx, all)
		return all, nil
	})
}

// Composed is a strength session that is not saved.
type Composed struct {
	Session        workout.Session
	Gaps           []exercise.Gap
	Injured, Tired []exercise.Muscle
	Equipment      []exercise.Equipment
}

// ComposeStrength makes a session for today. Without a description of the
// equipment it takes the profile's, and without that a gym.
func (s *Service) ComposeStrength(ctx context.Context, who Actor, focus string, mins int, equipment string) (Composed, error) {
	tired, err := s.tiredMuscles(ctx, who)
	if err != nil {
		return Composed{}, err
	}
	return view(ctx, s, who, func(tx *Tx) (c Composed, err error) {
		b := exercise.Brief{Focus: focus, Mins: mins, Tired: tired, Preferred: variations.Or(tx, nil), Lifts: map[string]exercise.Lift{}}
		offered := []string{equipment}
		if profile, _ := Profiles.Get(tx); equipment == "" {
			if offered = profile.Preferences.Equipment; len(offered) == 0 {
				offered = []string{"gym"}
			}
		}
		for _, text := range offered {
			found, understood := exercise.EquipmentIn(text)
			if b.Equipment = append(b.Equipment, found...); !understood && equipment != "" {
				return c, fitness.FieldErrorf("equipment", `equipment must be "gym", "bodyweight", or a list such as "dumbbells, bands, bench".`)
			}
		}
		for _, injury := range tx.ActiveInjuries() {
			b.Rules, b.Injured = append(b.Rules, injury.Rules()), append(b.Injured, exercise.MusclesAt(injury.Region)...)
		}
		for _, lift := range tx.liftBaselines() {
			b.Lifts[strength.Key(lift.Exercise)] = exercise.Lift{WeightKg: lift.WeightKg, Sets: lift.Sets, Reps: lift.Reps}
		}
		c = Composed{Injured: distinct(b.Injured), Tired: tired, Equipment: distinct(b.Equipment)}
		c.Session, c.Gaps, err = tx.Exercises().Compose(b)
		return c, err
	})
}

func distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// lifting reads the lifting history, and has no way to write.
func (s *Service) lifting() *strength.Service {
	return strength.New(s.config.History, nil, nil, s.config.Now)
}

func (s *Service) tiredMuscles(ctx context.Context, who Actor) (tired []exercise.Muscle, err error) {
	workouts, err := s.lifting().Recent(ctx, who.Viewer, int(tiredFor.Hours()/24))
	if err != nil {
		return nil, err
	}
	sets := map[exercise.Muscle]int{}
	for _, w := range workouts {
		for _, lift := range w.Lifts {
			for _, muscle := range lift.Muscles {
				if sets[muscle] += len(workingSets(lift)); sets[muscle] >= tiringSets {
					tired = append(tired, muscle)
				}
			}
		}
	}
	done, err := s.config.DB.Sessions(ctx, who.User, s.Today(who)-3, s.Today(who), "", false)
	for _, session := range done {
		onLegs := session.Sport == fitness.Running || session.Sport == fitness.Cycling
		if onLegs && s.Now(who).Sub(time.Unix(session.StartS, 0)) < tiredFor && (session.Score.Effort == fitness.Hard || session.Score.Seconds >= tiringSeconds) {
			tired = append(tired, "quads", "hamstrings", "calves")
		}
	}
	return distinct(tired), err
}
