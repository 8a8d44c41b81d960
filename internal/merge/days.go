package merge

import (
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// Day is a metric's day with the readings that counted.
type Day struct {
	fitness.MetricDay
	// Readings are in order of start. When a source's own daily value counts,
	// they are the best that there are, and may come to another value.
	Readings []fitness.Reading
	// ReadingSources names where the readings came from.
	ReadingSources []string
}

// account is what one source said of one day: readings, or its own value.
type account struct {
	source   fitness.Source
	readings []fitness.Reading
	said     fitness.Said
}

// Days merges a metric's parts into the days from one to another. The parts
// must include all those within Reach of them.
func (v View) Days(info fitness.MetricInfo, parts []fitness.Part, from, to fitness.Date) []Day {
	divisible := info.Rule == fitness.Amount
	accounts := map[fitness.Date][]*account{}
	for _, voice := range v.voices(parts, divisible) {
		label := voice.Label()
		for day, value := range voice.daily {
			accounts[day] = append(accounts[day], &account{source: voice.Source, said: fitness.Said{Source: label, Value: value}})
		}
		for day, readings := range byDay(voice.readings, v.Zone, divisible) {
			said := fitness.Said{Source: label, Value: valueOf(info.Rule, readings), Readings: len(readings)}
			accounts[day] = append(accounts[day], &account{voice.Source, sorted(readings), said})
		}
	}
	var days []Day
	for date := from; date <= to; date++ {
		if all := accounts[date]; all != nil {
			day := v.settle(info, all)
			day.Metric, day.Day, day.Value = info.Metric, date, fitness.Round(day.Value, 4)
			for _, a := range all {
				a.said.Value, a.said.Share = fitness.Round(a.said.Value, 4), fitness.Round(a.said.Share, 4)
				day.Said = append(day.Said, a.said)
			}
			slices.SortStableFunc(day.Said, func(a, b fitness.Said) int { return falseFirst(!a.Counted, !b.Counted) })
			days = append(days, day)
		}
	}
	return days
}

func valueOf(rule fitness.Rule, readings []fitness.Reading) float64 {
	if rule == fitness.WeighIn {
		return readings[0].Value
	}
	sum := 0.0
	for _, r := range readings {
		sum += r.Value
	}
	if rule == fitness.Amount {
		return sum
	}
	return sum / float64(len(readings))
}

// settle applies the metric's rule to a day's accounts, which are in order of
// belief, and marks those that count.
func (v View) settle(info fitness.MetricInfo, all []*account) (day Day) {
	if info.Rule == fitness.Amount {
		return v.settleAmount(all)
	}
	withReadings := slices.DeleteFunc(slices.Clone(all), func(a *account) bool { return a.readings == nil })
	switch pinned := all[0].said.Source == v.Preferred; {
	case info.Rule == fitness.Level || len(withReadings) == 0 || pinned && withReadings[0].said.Source != v.Preferred:
		day.Value, all[0].said.Counted = all[0].said.Value, true
		if len(withReadings) > 0 {
			day.Readings, day.ReadingSources = withReadings[0].readings, []string{withReadings[0].said.Source}
		}
		return day
	case pinned:
		withReadings = slices.DeleteFunc(withReadings, func(a *account) bool { return a.said.Source != v.Preferred })
	}
	return settleMeasurements(info, withReadings)
}

// relayS is how far the time of a relayed measurement may be from the original's.
const relayS = 120

// settleMeasurements counts a measurement that another source repeats once.
func settleMeasurements(info fitness.MetricInfo, all []*account) (day Day) {
	var first *account
	for _, a := range all {
		earlier := day.Readings
		for _, r := range a.readings {
			if slices.ContainsFunc(earlier, func(o fitness.Reading) bool {
				return max(r.Start-o.Start, o.Start-r.Start) <= relayS && math.Abs(r.Value-o.Value) <= 0.005*r.Value
			}) {
				continue
			}
			if first == nil || r.Start < day.Readings[0].Start {
				first = a
			}
			day.Readings, a.said.Counted = sorted(append(slices.Clone(day.Readings), r)), true
		}
		if a.said.Counted {
			day.ReadingSources = append(day.ReadingSources, a.said.Source)
		}
	}
	if day.Value = valueOf(info.Rule, day.Readings); info.Rule == fitness.WeighIn {
		for _, a := range all {
			a.said.Counted = a == first
		}
	}
	return day
}

// total is one way to count a day: a source's own value, or a provider's
// readings with each stretch of time taken from one source.
type total struct {
	Day
	shares    map[*account]float64
	preferred bool
}

func (v View) settleAmount(all []*account) Day {
	var totals []*total
	byProvider := map[string]*total{}
	for _, a := range all {
		t := byProvider[a.source.Provider]
		if t == nil || a.readings == nil {
			t = &total{shares: map[*account]float64{}}
			totals = append(totals, t)
		}
		share := a.said.Value
		if a.readings != nil {
			byProvider[a.source.Provider] = t
			if share = t.fill(a); share == 0 && len(t.shares) > 0 {
				continue
			}
		}
		t.Value, t.shares[a], t.preferred = t.Value+share, share, t.preferred || a.said.Source == v.Preferred
	}
	// Ties, to the precision that is stored, go to the most believed.
	slices.SortStableFunc(totals, func(a, b *total) int {
		if a.preferred != b.preferred {
			return falseFirst(!a.preferred, !b.preferred)
		}
		return int(math.Round((b.Value - a.Value) * 1e4))
	})
	day := totals[0].Day
	for a, share := range totals[0].shares {
		a.said.Counted, a.said.Share = true, share
	}
	if i := slices.IndexFunc(totals, func(t *total) bool { return t.Readings != nil }); i >= 0 {
		day.Readings, day.ReadingSources = totals[i].Readings, totals[i].ReadingSources
	}
	return day
}

// fill adds a source's readings for the time that better sources left
// uncovered, and returns what they come to.
func (t *total) fill(a *account) float64 {
	rest := a.readings
	if t.Readings == nil {
		t.Readings = rest
	} else if rest = coverOf(t.Readings).rest(rest, true); len(rest) > 0 {
		t.Readings = sorted(slices.Concat(t.Readings, rest))
	}
	if len(rest) > 0 && !slices.Contains(t.ReadingSources, a.said.Source) {
		t.ReadingSources = append(t.ReadingSources, a.said.Source)
	}
	return valueOf(fitness.Amount, rest)
}

// Readings returns one source's readings of a metric that start in a span: the
// wanted source's if it has any, else those of the source that has the most.
func Readings(parts []fitness.Part, wanted fitness.Source, span fitness.Span) []fitness.Reading {
	var best []fitness.Reading
	for _, voice := range (View{}).voices(parts, false) {
		inside := slices.DeleteFunc(voice.readings, func(r fitness.Reading) bool { return r.Start < span.Start.Unix() || r.Start > span.End.Unix() })
		if len(inside) > 0 && voice.Label() == wanted.Label() {
			return inside
		}
		if len(inside) > len(best) && voice.Provider == wanted.Provider {
			best = inside
		}
	}
	return best
}

// ECGs returns the electrocardiograms among parts, each once, in order.
func ECGs(parts []fitness.Part) []fitness.SaidECG {
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b fitness.Part) int { return View{}.compare(a.Source, b.Source) })
	var all []fitness.SaidECG
	for _, part := range parts {
		for _, ecg := range part.ECGs {
			const sameS = 5
			if !slices.ContainsFunc(all, func(o fitness.SaidECG) bool { return max(o.Start-ecg.Start, ecg.Start-o.Start) <= sameS }) {
				all = append(all, fitness.SaidECG{Source: part.Source.Label(), ECG: ecg})
			}
		}
	}
	slices.SortFunc(all, func(a, b fitness.SaidECG) int { return int(a.Start - b.Start) })
	return all
}
