package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Kind is a kind of data.
type Kind = fitness.Kind

// KindActivities is the workouts.
const KindActivities = fitness.KindActivities

// ActivityGapDays is the fewest days in a row without an activity that count
// as a gap, since rest days are normal.
const ActivityGapDays = 14

// GapDays is the fewest days in a row without data of a kind that count as a
// gap; 0 for a kind that nobody records regularly.
func GapDays(kind Kind) int {
	switch kind {
	case KindActivities, fitness.KindBody:
		return ActivityGapDays
	case fitness.KindECG:
		return 0
	}
	return 2
}

// Coverage says what data an athlete has.
type Coverage struct {
	Today fitness.Date
	// Tracks has, for each kind with data, the merged history and then each
	// source, the most recently used first.
	Tracks []Track
	// Metrics are those with data, in the catalogue's order.
	Metrics []MetricCoverage
	// ImportsWaiting counts the uploads that are not fully imported yet.
	ImportsWaiting int
}

// Track is the coverage of one kind of data.
type Track struct {
	Kind Kind
	// Source is empty for the merged history.
	Source string
	// Days are the days with data, in order. An Outline leaves them out.
	Days []DayCount
	// DaysWithData counts them, and is at least 1.
	DaysWithData int
	// Count is the number of activities, or for another kind DaysWithData.
	Count int
	// Gaps are the long stretches without data between First and Last, in order.
	Gaps []Gap

	first, last fitness.Date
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
func (t Track) First() fitness.Date { return t.first }

// Last is the last day with data.
func (t Track) Last() fitness.Date { return t.last }

// MetricCoverage is the days on which a metric has data.
type MetricCoverage struct {
	fitness.MetricInfo
	First, Last fitness.Date
}

// Coverage works out what data the athlete has, by kind and source.
func (s *Service) Coverage(ctx context.Context, viewer Viewer) (Coverage, error) {
	return s.coverage(ctx, viewer, true)
}

// Outline is Coverage without each track's Days, which are most of its cost.
func (s *Service) Outline(ctx context.Context, viewer Viewer) (Coverage, error) {
	return s.coverage(ctx, viewer, false)
}

func (s *Service) coverage(ctx context.Context, viewer Viewer, withDays bool) (Coverage, error) {
	sources, err := s.db.ActivityDays(ctx, viewer.User)
	if err != nil {
		return Coverage{}, err
	}
	covered, err := s.db.HealthCoverage(ctx, viewer.User)
	if err != nil {
		return Coverage{}, err
	}
	backlog, err := s.db.ImportBacklog(ctx, viewer.User)
	if err != nil {
		return Coverage{}, err
	}
	var tracks []Track
	for _, source := range sources {
		track := newTracker(KindActivities, source.Source, withDays)
		for day, count := range source.Counts() {
			track.add(day, day, count)
		}
		tracks = append(tracks, track.Track)
	}
	tracks = append(tracks, healthTracks(covered, withDays)...)
	kinds := fitness.Kinds()
	slices.SortFunc(tracks, func(a, b Track) int {
		// The merged track has no source, and no source ends after it.
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), int(b.Last()-a.Last()), cmp.Compare(a.Source, b.Source))
	})
	return Coverage{Today: s.Today(viewer), Tracks: tracks, Metrics: metricCoverage(covered), ImportsWaiting: backlog.Imports}, nil
}

func metricCoverage(covered []store.Covered) []MetricCoverage {
	found := map[fitness.Metric]MetricCoverage{}
	for _, c := range covered {
		days := MetricCoverage{First: c.First, Last: c.First + fitness.Date(c.Days.BitLen()-1)}
		if other, twice := found[fitness.Metric(c.Subject)]; twice {
			days.First, days.Last = min(days.First, other.First), max(days.Last, other.Last)
		}
		found[fitness.Metric(c.Subject)] = days
	}
	var all []MetricCoverage
	for _, info := range fitness.Metrics() {
		if days, has := found[info.Metric]; has {
			all = append(all, MetricCoverage{info, days.First, days.Last})
		}
	}
	return all
}

// Metrics lists the metrics that the athlete has data of, in the catalogue's order.
func (s *Service) Metrics(ctx context.Context, viewer Viewer) ([]MetricCoverage, error) {
	covered, err := s.db.HealthCoverage(ctx, viewer.User)
	return metricCoverage(covered), err
}

// Preferences has the source that the athlete has pinned for each kind of data.
func (s *Service) Preferences(ctx context.Context, viewer Viewer) (map[Kind]string, error) {
	return s.db.Preferences(ctx, viewer.User)
}
