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
	// Excluded are the values of weigh-ins that do not count.
	Excluded []fitness.ExcludedReading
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

// with returns the cover with another added, touching only where they meet.
func (c cover) with(other cover) cover {
	if len(other) == 0 {
		return c
	}
	first := sort.Search(len(c), func(i int) bool { return c[i].to >= other[0].from })
	end := sort.Search(len(c), func(i int) bool { return c[i].from > other[len(other)-1].to })
	var both []fitness.Reading
	for _, stretch := range slices.Concat(c[first:end], other) {
		both = append(both, fitness.Reading{Start: stretch.from, End: stretch.to})
	}
	return slices.Replace(c, first, end, coverOf(sorted(both))...)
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
