package merge

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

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
	// Bucketed says that the readings are means, so their extremes are not the day's.
	Bucketed bool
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
		v.strikeOut(info.Metric, voice)
		label := voice.Label()
		for day, value := range voice.daily {
			accounts[day] = append(accounts[day], &account{source: voice.Source, said: fitness.Said{Source: label, Value: value}})
		}
		for day, readings := range byDay(voice.readings, v.Zone, divisible) {
			said := fitness.Said{Source: label, Value: valueOf(info.Rule, sorted(readings)), Readings: len(readings)}
			accounts[day] = append(accounts[day], &account{voice.Source, readings, said})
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
	if rule == fitness.Level {
		// A watch reads every few seconds during a workout, and every few minutes
		// otherwise, so each five minutes count once.
		bins, sum := runs(readings, func(r fitness.Reading) int64 { return r.Start / 300 }), 0.0
		for _, bin := range bins {
			sum += valueOf(fitness.Spot, bin)
		}
		return sum / float64(len(bins))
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
		return v.settleAmount(info, all)
	}
	if info.Rule == fitness.Level {
		v.putGlimpsesLast(all)
	}
	withReadings := slices.DeleteFunc(slices.Clone(all), func(a *account) bool { return a.readings == nil })
	switch pinned := all[0].said.Source == v.Preferred; {
	case info.Rule == fitness.Level || len(withReadings) == 0 || pinned && withReadings[0].said.Source != v.Preferred:
		day.Value, all[0].said.Counted = all[0].said.Value, true
		if len(withReadings) > 0 {
			day.Readings, day.ReadingSources = withReadings[0].readings, []string{withReadings[0].said.Source}
			day.Bucketed = withReadings[0].source.Provider == fitness.ProviderAutoExport
		}
		return day
	case pinned:
		withReadings = slices.DeleteFunc(withReadings, func(a *account) bool { return a.said.Source != v.Preferred })
	}
	return settleMeasurements(info, withReadings)
}

// putGlimpsesLast moves back the sources that saw under half as many hours of
// the day as another: an export made at breakfast, or yesterday's watch.
func (v View) putGlimpsesLast(all []*account) {
	const enoughHours = 6
	hours, most := map[*account]int{}, 0
	for i := 0; i < len(all) && len(all) > 1; i++ {
		hours[all[i]] = len(runs(all[i].readings, func(r fitness.Reading) int64 { return r.Start / hourS }))
		most = max(most, hours[all[i]])
	}
	glimpse := func(a *account) bool {
		return a.readings != nil && most >= enoughHours && 2*hours[a] < most && a.said.Source != v.Preferred
	}
	slices.SortStableFunc(all, func(a, b *account) int { return falseFirst(glimpse(a), glimpse(b)) })
}

// relayS is how far the time of a relayed measurement may be from the original's.
const relayS = 120

// repeats reports whether a source's reading is one of some others, which are
// in order. A pushed point on the hour stands for all readings of that hour.
func repeats(source fitness.Source, r fitness.Reading, others []fitness.Reading) bool {
	isHour := source.Provider == fitness.ProviderAutoExport && fitness.Local(r.Start, r.OffsetS, time.UTC).Format("04:05") == "00:00"
	first := sort.Search(len(others), func(i int) bool { return others[i].Start >= r.Start-relayS })
	for _, o := range others[first:] {
		switch {
		case isHour && o.Start >= r.Start && o.Start < r.Start+hourS:
			return true
		case o.Start > r.Start+relayS:
			return false
		case math.Abs(r.Value-o.Value) <= 0.005*r.Value:
			return true
		}
	}
	return false
}

// settleMeasurements counts a measurement that another source repeats once.
func settleMeasurements(info fitness.MetricInfo, all []*account) (day Day) {
	var first *account
	for _, a := range all {
		own := slices.DeleteFunc(slices.Clone(a.readings), func(r fitness.Reading) bool { return repeats(a.source, r, day.Readings) })
		if len(own) == 0 {
			continue
		}
		if first == nil || own[0].Start < day.Readings[0].Start {
			first = a
		}
		a.said.Counted, day.Readings, day.ReadingSources = true, sorted(append(day.Readings, own...)), append(day.ReadingSources, a.said.Source)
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
	// outranked marks readings of a provider that has given its own daily value.
	outranked bool
}

func (v View) newTotal(accounts ...*account) *total {
	t := &total{shares: map[*account]float64{}}
	for _, a := range accounts {
		share := a.said.Value
		if a.readings != nil {
			share = t.fill(a)
		}
		if share > 0 || len(t.shares) == 0 {
			t.Value, t.shares[a], t.preferred = t.Value+share, share, t.preferred || a.said.Source == v.Preferred
		}
	}
	return t
}

// isDayTotal reports whether an app has written a whole day's movement as one
// reading. Sharing that out over the hours at rest would count it twice.
func isDayTotal(info fitness.MetricInfo, a *account) bool {
	return info.Kind == fitness.KindMovement && a.source.Wear == fitness.Elsewhere &&
		slices.ContainsFunc(a.readings, func(r fitness.Reading) bool { return r.End-r.Start >= 12*hourS })
}

// totals lists the ways to count a day.
func (v View) totals(info fitness.MetricInfo, all []*account) (totals []*total) {
	var providers []string
	filling, hasDaily := map[string][]*account{}, map[string]bool{}
	var alone []*total
	for _, a := range all {
		provider := a.source.Provider
		// A pushed total may be hours old, so the push's other groupings rival it.
		pushed, whole := provider == fitness.ProviderAutoExport, a.readings == nil || isDayTotal(info, a)
		if whole || pushed {
			alone = append(alone, v.newTotal(a))
		}
		if hasDaily[provider] = hasDaily[provider] || a.readings == nil && !pushed; whole {
			continue
		}
		if filling[provider] == nil {
			providers = append(providers, provider)
		}
		filling[provider] = append(filling[provider], a)
	}
	for _, provider := range providers {
		totals = append(totals, v.newTotal(filling[provider]...))
		totals[len(totals)-1].outranked = hasDaily[provider]
	}
	return append(totals, alone...)
}

func (v View) settleAmount(info fitness.MetricInfo, all []*account) Day {
	totals := v.totals(info, all)
	// Ties, to the precision that is stored, go to readings.
	slices.SortStableFunc(totals, func(a, b *total) int {
		return cmp.Or(falseFirst(!a.preferred, !b.preferred), falseFirst(a.outranked, b.outranked), int(math.Round((b.Value-a.Value)*1e4)))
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
