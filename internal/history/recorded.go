package history

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Recorded is what the history holds of the recordings of one file.
type Recorded struct {
	// Own are the recordings themselves, in order.
	Own []fitness.Recording
	// Workouts are the activities that they are part of or lend to, in order.
	Workouts []Workout
}

// Recorded finds recordings by their natural keys and the time that they cover.
// Those that the athlete has deleted are left out.
func (s *Service) Recorded(ctx context.Context, viewer Viewer, keys []string, span fitness.Span) (Recorded, error) {
	var found Recorded
	err := s.db.Snapshot(ctx, func(tx *store.Store) error {
		activities, err := tx.Activities(ctx, viewer.User, Filter{During: &span}, store.Oldest, nil, maxRelated)
		if err != nil {
			return err
		}
		var ids []int64
		for _, activity := range activities {
			members := slices.DeleteFunc(slices.Clone(activity.Members), func(m fitness.Member) bool { return !slices.Contains(keys, m.Key) })
			if len(members) == 0 {
				continue
			}
			for _, member := range members {
				if !slices.Contains(ids, member.RecordingID) {
					ids = append(ids, member.RecordingID)
				}
			}
			workout, err := New(tx, s.now).Workout(ctx, viewer, activity.ID)
			if err != nil {
				return err
			}
			found.Workouts = append(found.Workouts, workout)
		}
		recordings, err := tx.Recordings(ctx, viewer.User, ids)
		for _, id := range ids {
			found.Own = append(found.Own, viewer.Seen(recordings[id]))
		}
		return err
	})
	return found, err
}

// Seen returns a recording without the coordinates that the viewer may not see.
func (v Viewer) Seen(recording fitness.Recording) fitness.Recording {
	if !v.Location {
		w := Workout{Detail: recording.Detail, Samples: recording.Samples}
		w.withholdLocation()
		recording.Detail, recording.Samples = w.Detail, w.Samples
	}
	return recording
}

// RecordingFile returns the file that a recording was read from. A file may
// hold coordinates, so it is Forbidden to a viewer who may see none.
func (s *Service) RecordingFile(ctx context.Context, viewer Viewer, key string) ([]byte, error) {
	if !viewer.Location {
		return nil, fitness.Errorf(fitness.Forbidden, "A file may hold coordinates, so it needs the location permission.")
	}
	return s.db.RecordingFile(ctx, viewer.User, key)
}
