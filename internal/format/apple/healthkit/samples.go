package healthkit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const (
	// holdS is how long a reading stands when no other follows it.
	holdS = 30
	// rowEveryS spaces the rows of a reading that lasts, such as a minute's mean.
	rowEveryS = 10
)

// Samples puts a workout's routes and sensor readings on one clock, inside
// span. HealthKit samples each sensor at its own few seconds, so a reading is
// held until the next, as a sports watch does it. The routes' own odometers
// are left out, since they know nothing of the workout's pauses or each other.
func Samples(span fitness.Span, routes []fitness.Samples, sensors map[fitness.Channel][]fitness.Reading) fitness.Samples {
	from, to := span.Start.Unix(), span.End.Unix()
	var builder fitness.SamplesBuilder
	var rows []int64
	routed := map[fitness.Channel]bool{}
	for _, route := range routes {
		route = route.During(span)
		rows = append(rows, route.Times...)
		series := slices.DeleteFunc(route.Series, func(s fitness.Series) bool {
			return s.Channel == fitness.Distance || !s.Channel.Catalogued()
		})
		for _, s := range series {
			routed[s.Channel] = true
		}
		for i, second := range route.Times {
			builder.At(time.Unix(second, 0))
			for _, s := range series {
				builder.Set(s.Channel, s.Values[i])
			}
		}
	}

	inside := map[fitness.Channel][]fitness.Reading{}
	for channel, readings := range sensors {
		if !routed[channel] {
			inside[channel] = within(readings, from, to)
			rows = appendRows(rows, inside[channel])
		}
	}
	slices.Sort(rows)
	channels := slices.Sorted(maps.Keys(inside))
	for _, second := range slices.Compact(rows) {
		builder.At(time.Unix(second, 0))
		for _, channel := range channels {
			left := inside[channel]
			for len(left) > 1 && left[1].Start <= second {
				left = left[1:]
			}
			if inside[channel] = left; len(left) > 0 && left[0].Start <= second && second <= max(left[0].End, left[0].Start+holdS) {
				builder.Set(channel, left[0].Value)
			}
		}
	}
	return builder.Samples()
}

// within returns the readings that touch the time, cut to it and sorted.
func within(readings []fitness.Reading, from, to int64) []fitness.Reading {
	var kept []fitness.Reading
	for _, r := range readings {
		if r.Start <= to && (r.Start >= from || r.End > from) {
			r.Start, r.End = max(r.Start, from), min(r.End, to)
			kept = append(kept, r)
		}
	}
	slices.SortFunc(kept, func(a, b fitness.Reading) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Value, b.Value))
	})
	return kept
}

func appendRows(rows []int64, readings []fitness.Reading) []int64 {
	for i, r := range readings {
		if i+1 < len(readings) && readings[i+1].Start <= r.End {
			r.End = readings[i+1].Start
		} else if r.End > r.Start {
			rows = append(rows, r.End-1) // without it, its last seconds would not count
		}
		rows = append(rows, r.Start)
		for second := r.Start + rowEveryS; second < r.End; second += rowEveryS {
			rows = append(rows, second)
		}
	}
	return rows
}
