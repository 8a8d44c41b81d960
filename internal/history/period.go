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

// Previous is the range to compare with: the same days of the week, month or
// year before if it is the start of one, and else as many days just before it.
func (r Range) Previous() Range {
	starts := func(period fitness.Interval) bool {
		return period.Start(r.From) == r.From && period.Start(r.To) == r.From
	}
	switch {
	case starts(fitness.Weekly):
		return Range{r.From - 7, r.To - 7, r.Interval}
	case starts(fitness.Monthly):
		return r.monthsBefore(1)
	case starts(fitness.Yearly):
		return r.YearBefore()
	}
	return Range{2*r.From - r.To - 1, r.From - 1, r.Interval}
}

// DaysOf counts the days of a period that are in the range.
func (r Range) DaysOf(start fitness.Date) (days int) {
	for day := max(start, r.From); day <= r.To && r.Interval.Start(day) == start; day++ {
		days++
	}
	return days
}

// YearBefore is the same dates a year earlier.
func (r Range) YearBefore() Range { return r.monthsBefore(12) }

func (r Range) monthsBefore(months int) Range {
	lastOf := func(first fitness.Date) fitness.Date { return fitness.DateOf(first.Time().AddDate(0, 1, -1)) }
	earlier := func(day fitness.Date, keepEnd bool) fitness.Date {
		own := fitness.Monthly.Start(day)
		first := fitness.DateOf(own.Time().AddDate(0, -months, 0))
		if keepEnd && day == lastOf(own) {
			return lastOf(first)
		}
		return min(first+day-own, lastOf(first))
	}
	return Range{earlier(r.From, false), earlier(r.To, true), r.Interval}
}
