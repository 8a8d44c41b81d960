package merge

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// View is what a user's settings add to merging.
type View struct {
	Zone *time.Location
	// Preferred is the label of the source pinned for this kind of data, or empty.
	Preferred string
}

// Reach is how many days before and after its own a Part can bear on.
const Reach = 2

// providerRank puts a device's own service before those that pass data on.
func providerRank(provider string) int {
	return slices.Index([]string{fitness.ProviderWithings, fitness.ProviderApple, fitness.ProviderAutoExport}, provider)
}

// compare orders sources by whom to believe first.
func (v View) compare(a, b fitness.Source) int {
	return cmp.Or(
		falseFirst(a.Label() != v.Preferred, b.Label() != v.Preferred),
		cmp.Compare(a.Wear, b.Wear),
		cmp.Compare(providerRank(a.Provider), providerRank(b.Provider)),
		cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Name, b.Name), cmp.Compare(b.ID, a.ID),
	)
}

// voice is all that one source has said of a subject, corrections applied.
type voice struct {
	fitness.Source
	readings []fitness.Reading
	daily    map[fitness.Date]float64
	sleeps   []fitness.Sleep
}

// voices sorts parts by source, the most believed first. A later delivery wins
// the time that it covers, because services correct and re-cut old readings.
// If divisible, what is left of an earlier reading counts pro rata.
func (v View) voices(parts []fitness.Part, divisible bool) []*voice {
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b fitness.Part) int {
		if a.Source != b.Source {
			return v.compare(a.Source, b.Source)
		}
		return cmp.Or(cmp.Compare(b.AsOf, a.AsOf), cmp.Compare(a.Day, b.Day))
	})
	var all []*voice
	for _, ofSource := range runs(parts, func(p fitness.Part) fitness.Source { return p.Source }) {
		said := &voice{Source: ofSource[0].Source, daily: map[fitness.Date]float64{}}
		for _, delivery := range runs(ofSource, func(p fitness.Part) int64 { return p.AsOf }) {
			said.hear(delivery, divisible)
		}
		all = append(all, said)
	}
	return all
}

// hear adds a delivery that is older than those heard so far.
func (v *voice) hear(delivery []fitness.Part, divisible bool) {
	var readings [][]fitness.Reading
	var sleeps []fitness.Sleep
	daily := map[fitness.Date]float64{}
	for _, part := range delivery {
		if part.Form != fitness.FormDaily {
			readings, sleeps = append(readings, part.Readings), append(sleeps, part.Sleeps...)
		} else if known, twice := daily[part.Day]; !twice || part.Readings[0].Value > known {
			daily[part.Day] = part.Readings[0].Value
		}
	}
	for day, value := range daily {
		if _, corrected := v.daily[day]; !corrected {
			v.daily[day] = value
		}
	}
	if fresh := slices.CompactFunc(sorted(slices.Concat(readings...)), sameReading); len(v.readings) == 0 {
		v.readings = fresh
	} else {
		v.readings = sorted(append(v.readings, coverOf(v.readings).rest(fresh, divisible)...))
	}
	slices.SortFunc(sleeps, func(a, b fitness.Sleep) int {
		return cmp.Or(cmp.Compare(b.End-b.Start, a.End-a.Start), cmp.Compare(a.Start, b.Start), cmp.Compare(length(b), length(a)))
	})
	for _, sleep := range sleeps {
		if !slices.ContainsFunc(v.sleeps, func(kept fitness.Sleep) bool { return overlaps(kept, sleep) }) {
			v.sleeps = append(v.sleeps, sleep)
		}
	}
}

func sameReading(a, b fitness.Reading) bool {
	return a.Start == b.Start && a.End == b.End && a.Value == b.Value
}

// Supersedes reports whether a later part corrects all that an earlier one
// said, so that nothing is lost without the earlier.
func Supersedes(later, earlier fitness.Part) bool {
	if later.Source != earlier.Source || later.Form != earlier.Form || later.Day != earlier.Day || later.AsOf <= earlier.AsOf || later.Form == fitness.FormECG {
		return false
	}
	return len(coverOf(later.Readings).rest(earlier.Readings, true)) == 0 && !slices.ContainsFunc(earlier.Sleeps, func(old fitness.Sleep) bool {
		return !slices.ContainsFunc(later.Sleeps, func(s fitness.Sleep) bool { return overlaps(s, old) })
	})
}

// runs cuts a list wherever the key changes.
func runs[T any, K comparable](list []T, key func(T) K) [][]T {
	var all [][]T
	for len(list) > 0 {
		n := 1
		for n < len(list) && key(list[n]) == key(list[0]) {
			n++
		}
		all, list = append(all, list[:n]), list[n:]
	}
	return all
}

func sorted(readings []fitness.Reading) []fitness.Reading {
	if !slices.IsSortedFunc(readings, fitness.CompareReadings) {
		slices.SortFunc(readings, fitness.CompareReadings)
	}
	return readings
}

// stop is the second after a reading; that of a moment lasts one second.
func stop(r fitness.Reading) int64 { return max(r.End, r.Start+1) }

// cover is the time that readings account for: separate stretches, in order.
type cover []struct{ from, to int64 }

func coverOf(inOrder []fitness.Reading) cover {
	var c cover
	for _, r := range inOrder {
		if last := len(c) - 1; last >= 0 && r.Start <= c[last].to {
			c[last].to = max(c[last].to, stop(r))
		} else {
			c = append(c, cover{{r.Start, stop(r)}}...)
		}
	}
	return c
}

// rest returns the readings outside the cover. One that lies partly inside
// gives its pieces outside if divisible, and otherwise nothing.
func (c cover) rest(readings []fitness.Reading, divisible bool) []fitness.Reading {
	var kept []fitness.Reading
	for _, r := range readings {
		i := sort.Search(len(c), func(i int) bool { return c[i].to > r.Start })
		if i == len(c) || c[i].from >= stop(r) {
			kept = append(kept, r)
			continue
		}
		for from := r.Start; divisible && from < r.End; i++ {
			to := r.End
			if i < len(c) {
				to = min(to, c[i].from)
			}
			if to > from {
				kept = append(kept, slice(r, from, to))
			}
			if from = r.End; i < len(c) {
				from = c[i].to
			}
		}
	}
	return kept
}

// slice is the share of an amount that falls between two seconds inside it.
func slice(r fitness.Reading, from, to int64) fitness.Reading {
	r.Value *= float64(to-from) / float64(r.End-r.Start)
	r.Start, r.End = from, to
	return r
}

// calendar finds local days. It remembers the last, as readings come in order.
type calendar struct {
	zone     *time.Location
	day      fitness.Date
	from, to int64
}

// at returns the day of a second, and the second at which the next day starts.
func (c *calendar) at(second int64, offsetS int32) (fitness.Date, int64) {
	const day = 24 * 60 * 60
	if offsetS != fitness.NoOffset {
		date := (second + int64(offsetS)) / day
		return fitness.Date(date), (date+1)*day - int64(offsetS)
	}
	if second < c.from || second >= c.to {
		c.day = fitness.DateOf(time.Unix(second, 0).In(c.zone))
		c.from, c.to = c.day.Midnight(c.zone).Unix(), (c.day + 1).Midnight(c.zone).Unix()
	}
	return c.day, max(c.to, second+1)
}

// byDay sorts readings into local days. An amount that runs past midnight is
// shared pro rata; any other reading belongs to the day of its middle.
func byDay(readings []fitness.Reading, zone *time.Location, divisible bool) map[fitness.Date][]fitness.Reading {
	days, c := map[fitness.Date][]fitness.Reading{}, calendar{zone: zone}
	var current fitness.Date
	all, first := make([]fitness.Reading, 0, len(readings)+64), 0
	add := func(day fitness.Date, r fitness.Reading) {
		if day != current && len(all) > first {
			days[current], first = join(days[current], all[first:]), len(all)
		}
		current, all = day, append(all, r)
	}
	for _, r := range readings {
		if !divisible {
			day, _ := c.at((r.Start+r.End)/2, r.OffsetS)
			add(day, r)
			continue
		}
		day, next := c.at(r.Start, r.OffsetS)
		for r.End > next {
			add(day, slice(r, r.Start, next))
			r = slice(r, next, r.End)
			day, next = c.at(r.Start, r.OffsetS)
		}
		add(day, r)
	}
	if len(all) > first {
		days[current] = join(days[current], all[first:])
	}
	return days
}

// join avoids a copy in the usual case, where a day's readings come together.
func join(earlier, more []fitness.Reading) []fitness.Reading {
	if earlier == nil {
		return slices.Clip(more)
	}
	return append(earlier, more...)
}
