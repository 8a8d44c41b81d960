package core

import (
	"cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// compareInput names a second range.
type compareInput struct {
	Compare     string        `json:"compare,omitempty" enum:"previous,year_before" jsonschema:"Compare with the period before (for a week or month so far, the same days of the last one), or with the same dates a year earlier."`
	CompareFrom *fitness.Date `json:"compare_from,omitempty" jsonschema:"Or with any period, from this day."`
	CompareTo   *fitness.Date `json:"compare_to,omitempty" jsonschema:"Its last day. Default: the same length."`
}

// rangeOf is the days of a result.
type rangeOf struct {
	From fitness.Date `json:"from"`
	To   fitness.Date `json:"to"`
}

// other is nil when no comparison is asked for.
func (in compareInput) other(r history.Range) (*history.Range, error) {
	dated, days := in.CompareFrom != nil || in.CompareTo != nil, r.To-r.From
	switch {
	case dated && in.Compare != "":
		return nil, fitness.FieldErrorf("compare", "Give either compare, or compare_from and compare_to.")
	case in.Compare == "previous":
		return new(r.Previous()), nil
	case in.Compare != "":
		return new(r.YearBefore()), nil
	case !dated:
		return nil, nil
	case in.CompareFrom == nil:
		in.CompareFrom = new(*in.CompareTo - days)
	}
	r.From, r.To = *in.CompareFrom, *cmp.Or(in.CompareTo, new(*in.CompareFrom+days))
	if r.From > r.To {
		return nil, fitness.FieldErrorf("compare_from", "The period to compare with starts after its end. Swap compare_from and compare_to.")
	}
	return &r, nil
}

// soFar cuts off the days after the last that has begun, which would set a part
// of a period against a whole one. Unless its end was named, the other range,
// which may be nil, then keeps only as many days.
func (in compareInput) soFar(r history.Range, other *history.Range, last fitness.Date) (history.Range, *history.Range) {
	if r.From <= last && last < r.To {
		if r.To = last; other != nil && in.CompareTo == nil {
			other.To = min(other.To, other.From+r.To-r.From)
		}
	}
	if other != nil && other.From <= last {
		other.To = min(other.To, last)
	}
	return r, other
}

// rangeAndSport reads the arguments that the tools on training share. Load and
// bests are kept per sport, so a finer kind is refused rather than widened.
func (t toolset) rangeAndSport(who history.Viewer, from, to *fitness.Date, interval fitness.Interval, name string) (history.Range, fitness.Sport, error) {
	sport, sub, err := parseSport(name)
	if err != nil {
		return history.Range{}, "", err
	}
	if sub != "" {
		return history.Range{}, "", fitness.FieldErrorf("sport", "This tool takes whole sports. Use %q; list_activities can pick out %q.", sport, sub)
	}
	r, err := t.history.Range(who, from, to, interval)
	return r, sport, err
}
