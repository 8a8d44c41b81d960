package coach

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/exercise"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// conflicts judges sessions with all that the library knows of their exercises.
func (tx *Tx) conflicts(active []Injury, day fitness.Date, sessions ...workout.Session) (found []Finding) {
	if len(active) == 0 {
		return nil
	}
	for _, session := range sessions {
		session = tx.categorised(session)
		for _, injury := range active {
			found = append(found, injury.findings(&day, injury.Rules().Check(session))...)
		}
	}
	return found
}

// categorised gives each exercise the library's category beside its own. It is for judging, not for a device.
func (tx *Tx) categorised(s workout.Session) workout.Session {
	s.Legs = slices.Clone(s.Legs)
	for i, leg := range s.Legs {
		s.Legs[i] = tx.categorised(leg)
	}
	if len(s.Exercises) > 0 {
		s.Exercises = categorised(s.Exercises, tx.Exercises())
	}
	return s
}

func categorised(exercises []workout.Exercise, library exercise.Library) []workout.Exercise {
	exercises = slices.Clone(exercises)
	for i, e := range exercises {
		if e.Circuit != nil {
			circuit := *e.Circuit
			circuit.Exercises = categorised(circuit.Exercises, library)
			exercises[i].Circuit = &circuit
		} else {
			exercises[i].Category = strings.Join(union([]string{library.CategoryOf(e.Name)}, strings.Split(e.Category, " and ")), " and ")
		}
	}
	return exercises
}
