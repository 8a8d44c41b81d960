package ingest

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// SetThreshold sets one of the athlete's own thresholds from a day on, or changes
// the one of that kind, sport and day. It wins over every other source until the
// athlete sets a later one or removes it. Errors name the fields kind, sport, day and value.
func (s *Service) SetThreshold(ctx context.Context, user fitness.UserID, t fitness.Threshold) error {
	t, err := s.CheckThreshold(t)
	if err != nil {
		return err
	}
	return s.change(ctx, user, func(tx *store.Store) error { return tx.SaveThreshold(ctx, user, t) })
}

// CheckThreshold returns a threshold as SetThreshold would save it, or its error.
func (s *Service) CheckThreshold(t fitness.Threshold) (fitness.Threshold, error) {
	t, err := checkThresholdKey(t)
	if err != nil {
		return t, err
	}
	info, _ := t.Kind.Info()
	if t.Kind == fitness.ThresholdSpeed && t.Sport == fitness.Swimming {
		info.Max = 2.2
	} else if t.Kind == fitness.ThresholdSpeed {
		info.Min = 1
	}
	switch {
	case t.Day < 0 || t.Day > fitness.DateOf(s.now())+1:
		return t, fitness.FieldErrorf("day", "Choose a day from 1970 up to today.")
	case t.Kind == fitness.ThresholdSpeed && t.Sport != fitness.Running && t.Sport != fitness.Swimming:
		return t, fitness.FieldErrorf("sport", "A threshold pace is for running or swimming.")
	case !(t.Value >= info.Min && t.Value <= info.Max):
		return t, fitness.FieldErrorf("value", "%s must be from %v to %v %s.", info.Label, info.Min, info.Max, info.Unit)
	}
	return t, nil
}

// RemoveThreshold removes the athlete's own threshold of a kind, sport and day; its Value is ignored.
func (s *Service) RemoveThreshold(ctx context.Context, user fitness.UserID, t fitness.Threshold) error {
	t, err := checkThresholdKey(t)
	if err != nil {
		return err
	}
	return s.change(ctx, user, func(tx *store.Store) error { return tx.DeleteThreshold(ctx, user, t) })
}

func checkThresholdKey(t fitness.Threshold) (fitness.Threshold, error) {
	if _, described := t.Kind.Info(); !described {
		return t, fitness.FieldErrorf("kind", "Choose a kind of threshold from the list.")
	}
	if t.Sport != "" && !slices.Contains(fitness.Sports(), t.Sport) {
		return t, fitness.FieldErrorf("sport", "Choose a sport from the list.")
	}
	return t.Filed(), nil
}
