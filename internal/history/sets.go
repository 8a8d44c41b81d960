package history

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// Lifting is an activity with the sets that count for it, rests left out.
type Lifting struct {
	fitness.Activity
	Sets []fitness.Set
}

// Liftings returns the strength activities of some days, the newest first, and
// those that a watch filed under cardio or no sport but that have sets.
func (s *Service) Liftings(ctx context.Context, viewer Viewer, from, to fitness.Date) ([]Lifting, error) {
	var activities []fitness.Activity
	var recordings merge.Recordings
	err := s.db.Snapshot(ctx, func(tx *store.Store) (err error) {
		if activities, err = tx.ActivitiesOfSports(ctx, viewer.User, []fitness.Sport{fitness.Strength, fitness.Cardio, fitness.Other}, from, to); err != nil {
			return err
		}
		var ids []int64
		for _, activity := range activities {
			ids = append(ids, activity.RecordingIDs()...)
		}
		recordings, err = tx.RecordedSets(ctx, viewer.User, ids)
		return err
	})
	if err != nil {
		return nil, err
	}
	var liftings []Lifting
	for _, activity := range activities {
		sets := slices.DeleteFunc(merge.Detail(activity, recordings).Sets, func(set fitness.Set) bool { return set.Rest })
		if activity.Sport == fitness.Strength || len(sets) > 0 {
			liftings = append(liftings, Lifting{activity, sets})
		}
	}
	// Merging keeps different sports apart, but the same sets must not count twice.
	return slices.DeleteFunc(slices.Clone(liftings), func(l Lifting) bool {
		return l.Sport != fitness.Strength && slices.ContainsFunc(liftings, func(other Lifting) bool {
			return other.Sport == fitness.Strength && len(other.Sets) > 0 && 2*other.Span().Overlap(l.Span()) >= l.Span().Duration()
		})
	}), nil
}
