package history

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// Kind is a kind of data.
type Kind string

// KindActivities is the workouts.
const KindActivities Kind = "activities"

// ActivityGapDays is the fewest days in a row without an activity that count
// as a gap, since rest days are normal.
const ActivityGapDays = 14

// Coverage says what data an athlete has.
type Coverage struct {
	Today fitness.Date
	// Tracks has, for each kind with data, the merged history and then each
	// source, the most recently used first.
	Tracks []Track
	// ImportsWaiting counts the uploads that are not fully imported yet.
	ImportsWaiting int
}

// Track is the coverage of one kind of data.
type Track struct {
	Kind Kind
	// Source is empty for the merged history.
	Source string
	// Days are the days with data, in order; there is at least one.
	Days []DayCount
	// Count is the number of records.
	Count int
	// Gaps are the long stretches without data between First and Last, in order.
	Gaps []Gap
}

// DayCount is the number of records on a day.
type DayCount struct {
	Day   fitness.Date
	Count int
}

// Gap is a run of days without data, both ends included.
type Gap struct{ From, To fitness.Date }

// Days is the gap's length.
func (g Gap) Days() int { return int(g.To-g.From) + 1 }

// First is the first day with data.
func (t Track) First() fitness.Date { return t.Days[0].Day }

// Last is the last day with data.
func (t Track) Last() fitness.Date { return t.Days[len(t.Days)-1].Day }

// Coverage works out what data the athlete has, by kind and source.
func (s *Service) Coverage(ctx context.Context, viewer Viewer) (Coverage, error) {
	counts, err := s.db.ActivityDays(ctx, viewer.User)
	if err != nil {
		return Coverage{}, err
	}
	backlog, err := s.db.ImportBacklog(ctx, viewer.User)
	if err != nil {
		return Coverage{}, err
	}
	var tracks []Track
	for _, count := range counts {
		if len(tracks) == 0 || tracks[len(tracks)-1].Source != count.Source {
			tracks = append(tracks, Track{Kind: KindActivities, Source: count.Source})
		}
		track := &tracks[len(tracks)-1]
		if len(track.Days) > 0 && count.Day-track.Last() > ActivityGapDays {
			track.Gaps = append(track.Gaps, Gap{track.Last() + 1, count.Day - 1})
		}
		track.Days, track.Count = append(track.Days, DayCount{count.Day, count.Count}), track.Count+count.Count
	}
	// The merged track comes first from the store, and no source ends after it.
	slices.SortStableFunc(tracks, func(a, b Track) int { return int(b.Last() - a.Last()) })
	return Coverage{Today: s.Today(viewer), Tracks: tracks, ImportsWaiting: backlog.Imports}, nil
}
