package history

import (
	"cmp"
	"context"
	"math/big"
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
	// Days are the days with data, in order; there is at least one.
	Days []DayCount
	// Count is the number of activities, or for another kind that of Days.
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

// MetricCoverage is the days on which a metric has data.
type MetricCoverage struct {
	fitness.MetricInfo
	First, Last fitness.Date
}

// Coverage works out what data the athlete has, by kind and source.
func (s *Service) Coverage(ctx context.Context, viewer Viewer) (Coverage, error) {
	counts, err := s.db.ActivityDays(ctx, viewer.User)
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
	for _, count := range counts {
		if len(tracks) == 0 || tracks[len(tracks)-1].Source != count.Source {
			tracks = append(tracks, Track{Kind: KindActivities, Source: count.Source})
		}
		tracks[len(tracks)-1].add(count.Day, count.Count)
	}
	tracks = append(tracks, healthTracks(covered)...)
	kinds := fitness.Kinds()
	slices.SortFunc(tracks, func(a, b Track) int {
		// The merged track has no source, and no source ends after it.
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), int(b.Last()-a.Last()), cmp.Compare(a.Source, b.Source))
	})
	return Coverage{Today: s.Today(viewer), Tracks: tracks, Metrics: metricCoverage(covered), ImportsWaiting: backlog.Imports}, nil
}

// add appends a later day.
func (t *Track) add(day fitness.Date, count int) {
	if least := GapDays(t.Kind); len(t.Days) > 0 && least > 0 && int(day-t.Last()) > least {
		t.Gaps = append(t.Gaps, Gap{t.Last() + 1, day - 1})
	}
	t.Days, t.Count = append(t.Days, DayCount{day, count}), t.Count+count
}

func healthTracks(covered []store.Covered) []Track {
	type key struct {
		kind   Kind
		source string
	}
	sets := map[key]*big.Int{}
	for _, c := range covered {
		for _, k := range []key{{c.Subject.Kind(), ""}, {c.Subject.Kind(), c.Source}} {
			sets[k] = new(big.Int).Or(c.Days, cmp.Or(sets[k], c.Days))
		}
	}
	var tracks []Track
	for k, days := range sets {
		track := Track{Kind: k.kind, Source: k.source}
		for day := int(days.TrailingZeroBits()); day < days.BitLen(); day++ {
			if days.Bit(day) == 1 {
				track.add(fitness.Date(day), 1)
			}
		}
		if k.kind != "" {
			tracks = append(tracks, track)
		}
	}
	return tracks
}

func metricCoverage(covered []store.Covered) []MetricCoverage {
	var all []MetricCoverage
	for _, info := range fitness.Metrics() {
		days := new(big.Int)
		for _, c := range covered {
			if c.Subject == fitness.Subject(info.Metric) {
				days.Or(days, c.Days)
			}
		}
		if days.Sign() != 0 {
			all = append(all, MetricCoverage{info, fitness.Date(days.TrailingZeroBits()), fitness.Date(days.BitLen() - 1)})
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
