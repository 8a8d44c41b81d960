package history

import (
	"context"
	"maps"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// Workout is an activity in full, with its recordings merged. It lacks the
// channels that the athlete has excluded.
type Workout struct {
	fitness.Activity
	fitness.Detail
	Samples fitness.Samples
	// ChannelSources names the recordings that each channel came from.
	ChannelSources map[fitness.Channel][]string
	// LocationWithheld says that there are coordinates the viewer may not see.
	LocationWithheld bool
	// Legs are all legs of its multisport event in order, itself included.
	Legs []fitness.Activity
}

// Workout loads one of the athlete's activities in full.
func (s *Service) Workout(ctx context.Context, viewer Viewer, id string) (Workout, error) {
	var workout Workout
	var recordings merge.Recordings
	err := s.db.Snapshot(ctx, func(tx *store.Store) (err error) {
		if workout.Activity, err = tx.Activity(ctx, viewer.User, id); err != nil {
			return err
		}
		if workout.Group != "" {
			if workout.Legs, err = tx.Activities(ctx, viewer.User, Filter{Group: workout.Group}, store.Oldest, nil, maxRelated); err != nil {
				return err
			}
		}
		recordings, err = tx.Recordings(ctx, viewer.User, workout.RecordingIDs())
		return err
	})
	if err != nil {
		return Workout{}, err
	}
	workout.Detail, workout.Samples, workout.ChannelSources = merge.Whole(workout.Activity, recordings)
	if !viewer.Location {
		workout.withholdLocation()
	}
	return workout, nil
}

// Analyse works out what the workout's samples say. What depends on thresholds is in its Score.
func (w Workout) Analyse() analysis.Report {
	return analysis.Analyse(analysis.Workout{Activity: w.Activity, Detail: w.Detail, Samples: w.Samples})
}

func (w *Workout) withholdLocation() {
	w.LocationWithheld = slices.ContainsFunc(w.Samples.Channels(), fitness.Channel.IsLocation)
	w.Samples.Series = slices.DeleteFunc(w.Samples.Series, func(s fitness.Series) bool { return s.Channel.IsLocation() })
	w.Fields = slices.DeleteFunc(w.Fields, func(f fitness.Field) bool { return f.Name.IsLocation() })
	maps.DeleteFunc(w.ChannelSources, func(c fitness.Channel, _ []string) bool { return c.IsLocation() })
}
