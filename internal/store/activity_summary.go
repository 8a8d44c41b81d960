package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/musette/musette/internal/fitness"
)

// ActivitySummary is what everyday questions need of all of a user's activities,
// in one row, so that they cost the same after one year and after ten.
//
// Each write to an activity drops it in the same transaction, and deriving saves it
// anew at its end. Until then the activities themselves are read, so it is never stale.
type ActivitySummary struct {
	tally Tally
	// latestDay is that of the latest activity, dated or not.
	latestDay fitness.Date
	// recency is a Recency, sources a []SourceDays and kinds a []loadKind, as JSON.
	recency, sources, kinds []byte
	// loads has loadBytes for each DayLoad, in order: its day, the index of its kind, and the load.
	loads []byte
}

const loadBytes = 4 + 2 + 8

type loadKind struct {
	Sport  fitness.Sport
	Method fitness.LoadMethod
}

// SourceDays is the days on which a source has activities; Source is empty for the merged history.
type SourceDays struct {
	Source string
	// Packed has two varints a day: the days since the one before, and the count.
	Packed []byte
}

// Counts yields each day, in order, with its number of activities.
func (d SourceDays) Counts() iter.Seq2[fitness.Date, int] {
	return func(yield func(fitness.Date, int) bool) {
		var day fitness.Date
		for rest := d.Packed; len(rest) > 0; {
			step, n := binary.Varint(rest)
			count, m := binary.Uvarint(rest[max(n, 0):])
			if day += fitness.Date(step); n <= 0 || m <= 0 || !yield(day, int(count)) {
				return
			}
			rest = rest[n+m:]
		}
	}
}

// SummariseActivities reads all of a user's activities. Nothing may change them until it is saved.
func (s *Store) SummariseActivities(ctx context.Context, user fitness.UserID) (summary ActivitySummary, err error) {
	if summary.tally, err = s.countActivities(ctx, user, ActivityFilter{}); err != nil {
		return summary, err
	}
	sources, err := s.countActivityDays(ctx, user)
	if err != nil {
		return summary, err
	}
	loads, err := s.sumDayLoads(ctx, user, math.MinInt32, math.MaxInt32)
	if err != nil {
		return summary, err
	}
	recency, err := s.readRecency(ctx, user, math.MaxInt32)
	if err == nil {
		err = s.read(ctx).Raw("SELECT COALESCE(MAX(day), 0) FROM activities WHERE user_id = ?", user).Row().Scan(&summary.latestDay)
	}
	if err != nil {
		return summary, err
	}
	var kinds []loadKind
	summary.loads = make([]byte, 0, len(loads)*loadBytes)
	for _, l := range loads {
		kind := slices.Index(kinds, loadKind{l.Sport, l.Method})
		if kind < 0 {
			kind, kinds = len(kinds), append(kinds, loadKind{l.Sport, l.Method})
		}
		summary.loads = binary.LittleEndian.AppendUint32(summary.loads, uint32(l.Day))
		summary.loads = binary.LittleEndian.AppendUint16(summary.loads, uint16(kind))
		summary.loads = binary.LittleEndian.AppendUint64(summary.loads, math.Float64bits(l.Load))
	}
	var failures [3]error
	summary.recency, failures[0] = json.Marshal(recency)
	summary.sources, failures[1] = json.Marshal(sources, jsontext.AllowInvalidUTF8(true))
	summary.kinds, failures[2] = json.Marshal(kinds)
	return summary, errors.Join(failures[:]...)
}

// SaveActivitySummary follows MarkDerived. The summary counts only while that revision is the
// derived one, since a replica of an earlier release derives without dropping it.
func (s *Store) SaveActivitySummary(ctx context.Context, user fitness.UserID, revision int64, summary ActivitySummary) error {
	if err := s.dropActivitySummary(ctx, user); err != nil {
		return err
	}
	_, err := s.insertRows(ctx, "activity_summaries (user_id, revision, activities, days, latest_day, recency, kinds, sources, loads)", []any{
		user, revision, summary.tally.Activities, summary.tally.Days, summary.latestDay,
		string(summary.recency), string(summary.kinds), string(summary.sources), summary.loads,
	}, "")
	return err
}

func (s *Store) dropActivitySummary(ctx context.Context, user fitness.UserID) error {
	return s.write(ctx).Exec("DELETE FROM activity_summaries WHERE user_id = ?", user).Error
}

// readSummary reads some columns of a user's summary, if there is one that counts.
func (s *Store) readSummary(ctx context.Context, user fitness.UserID, columns string, into ...any) (found bool, err error) {
	err = s.brief(ctx, "SELECT "+columns+` FROM activity_summaries s
		JOIN derive_states d ON d.user_id = s.user_id AND d.derived_revision = s.revision WHERE s.user_id = ?`, user).Row().Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// TallyActivities counts what a filter lets through.
func (s *Store) TallyActivities(ctx context.Context, user fitness.UserID, f ActivityFilter) (tally Tally, err error) {
	if f == (ActivityFilter{}) {
		if found, err := s.readSummary(ctx, user, "s.activities, s.days", &tally.Activities, &tally.Days); found || err != nil {
			return tally, err
		}
	}
	return s.countActivities(ctx, user, f)
}

// ActivityDays counts a user's activities per source and day. Activities whose device had no clock are on no day.
func (s *Store) ActivityDays(ctx context.Context, user fitness.UserID) (sources []SourceDays, err error) {
	if found, err := s.readSummary(ctx, user, "s.sources", fromJSON{&sources}); found || err != nil {
		return sources, err
	}
	return s.countActivityDays(ctx, user)
}

func (s *Store) countActivityDays(ctx context.Context, user fitness.UserID) (sources []SourceDays, err error) {
	type row struct {
		source     string
		day, count int64
	}
	rows, err := scanEach(s.read(ctx).Raw(`
		SELECT '' AS source, day, COUNT(*) FROM activities WHERE user_id = ? AND NOT clock_unset GROUP BY day
		UNION ALL
		SELECT source, day, COUNT(*) FROM activity_sources WHERE user_id = ? GROUP BY source, day
		ORDER BY 1, 2`, user, user), func(r *row) []any { return []any{&r.source, &r.day, &r.count} })
	var before int64
	for i, r := range rows {
		if i == 0 || r.source != rows[i-1].source {
			sources, before = append(sources, SourceDays{Source: r.source}), 0
		}
		last := &sources[len(sources)-1]
		last.Packed, before = binary.AppendUvarint(binary.AppendVarint(last.Packed, r.day-before), uint64(r.count)), r.day
	}
	return sources, err
}

// DayLoads sums the loads of some days, in order of day.
func (s *Store) DayLoads(ctx context.Context, user fitness.UserID, from, to fitness.Date) ([]fitness.DayLoad, error) {
	var kinds []loadKind
	var packed []byte
	found, err := s.readSummary(ctx, user, "s.kinds, s.loads", fromJSON{&kinds}, &packed)
	if err != nil {
		return nil, err
	}
	if !found {
		return s.sumDayLoads(ctx, user, from, to)
	}
	dayAt := func(i int) fitness.Date { return fitness.Date(binary.LittleEndian.Uint32(packed[i*loadBytes:])) }
	first := sort.Search(len(packed)/loadBytes, func(i int) bool { return dayAt(i) >= from })
	end := sort.Search(len(packed)/loadBytes, func(i int) bool { return dayAt(i) > to })
	loads := make([]fitness.DayLoad, 0, max(end-first, 0))
	for i := first; i < end; i++ {
		entry := packed[i*loadBytes:]
		kind := kinds[binary.LittleEndian.Uint16(entry[4:])]
		loads = append(loads, fitness.DayLoad{Day: dayAt(i), Sport: kind.Sport, Method: kind.Method, Load: math.Float64frombits(binary.LittleEndian.Uint64(entry[6:]))})
	}
	return loads, nil
}

func (s *Store) sumDayLoads(ctx context.Context, user fitness.UserID, from, to fitness.Date) ([]fitness.DayLoad, error) {
	return scanEach(s.read(ctx).Raw(`SELECT day, sport, load_method, SUM(training_load) FROM activities
		WHERE user_id = ? AND day BETWEEN ? AND ? AND NOT clock_unset AND training_load IS NOT NULL
		GROUP BY day, sport, load_method ORDER BY day, sport, load_method`, user, from, to),
		func(d *fitness.DayLoad) []any { return []any{&d.Day, &d.Sport, &d.Method, &d.Load} })
}
