package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// DefaultDays is the length of a range that is not given.
const DefaultDays = 30

// Range is local days, both included, and the length of a row.
type Range struct {
	From, To fitness.Date
	Interval fitness.Interval
}

// Range fills in what is missing of a range: it ends today, starts DefaultDays
// before its end, and has a row a day.
func (s *Service) Range(viewer Viewer, from, to *fitness.Date, interval fitness.Interval) (Range, error) {
	r := Range{To: *cmp.Or(to, new(s.Today(viewer))), Interval: cmp.Or(interval, fitness.Daily)}
	if r.From = *cmp.Or(from, new(r.To-DefaultDays+1)); to == nil {
		r.To = max(r.To, r.From)
	}
	if !slices.Contains([]fitness.Interval{fitness.Daily, fitness.Weekly, fitness.Monthly, fitness.Yearly}, r.Interval) {
		return Range{}, fitness.FieldErrorf("interval", "The interval is day, week, month or year.")
	}
	return r, checkOrder(r.From, r.To)
}

func checkOrder(from, to fitness.Date) error {
	if from > to {
		return fitness.FieldErrorf("from", "The range starts on %s, after its end on %s. Swap the two.", from, to)
	}
	return nil
}

// mean gathers values. Those that are missing do not count.
type mean struct {
	sum   float64
	count int
}

func (m *mean) add(value *float64) {
	if value != nil {
		m.sum, m.count = m.sum+*value, m.count+1
	}
}

func (m mean) value() *float64 {
	if m.count == 0 {
		return nil
	}
	return new(m.sum / float64(m.count))
}

// mostFirst lists the names that were counted, the most frequent first.
func mostFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
