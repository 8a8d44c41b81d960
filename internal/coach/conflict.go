package coach

import (
	"slices"
	"sync"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// conflicts judges sessions as a device would get them: an exercise without a category has the library's.
func (tx *Tx) conflicts(active []Injury, day fitness.Date, sessions ...workout.Session) (found []Finding) {
	if len(active) == 0 {
		return nil
	}
	library := sync.OnceValue(tx.Exercises)
	for _, session := range sessions {
		found = append(found, conflicts(active, day, categorised(session, func(name string) string { return library().CategoryOf(name) }))...)
	}
	return found
}

func categorised(s workout.Session, categoryOf func(name string) string) workout.Session {
	s.Legs, s.Exercises = slices.Clone(s.Legs), slices.Clone(s.Exercises)
	for i, leg := range s.Legs {
		s.Legs[i] = categorised(leg, categoryOf)
	}
	for i, e := range s.Exercises {
		if e.Circuit != nil {
			circuit := *e.Circuit
			circuit.Exercises = categorised(workout.Session{Exercises: circuit.Exercises}, categoryOf).Exercises
			s.Exercises[i].Circuit = &circuit
		} else if e.Category == "" {
			s.Exercises[i].Category = categoryOf(e.Name)
		}
	}
	return s
}
