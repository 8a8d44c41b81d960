package fit

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/fitness"
)

// timed is a lap, length or set, with what the file says of its place in time.
type timed[T any] struct {
	item           T
	start, written time.Time
	seconds        float64
}

// place gives each item a start inside the window and returns them in time
// order. A start that is missing, far off or repeated is counted back from the
// item's timestamp, or else follows the item before.
func place[T any](items []timed[T], window fitness.Span) []timed[T] {
	const slack = time.Minute
	inside := fitness.Span{Start: window.Start.Add(-slack), End: window.End.Add(slack)}
	var placed []timed[T]
	previous, next := time.Time{}, window.Start
	for _, it := range items {
		if it.seconds > inside.Duration().Seconds()+time.Hour.Seconds() || it.start.IsZero() && it.seconds == 0 {
			continue
		}
		given := it.start
		if !inside.Contains(given) || given.Equal(previous) && next.Sub(given) > time.Second {
			it.start = it.written.Add(-fitness.Seconds(it.seconds)).Round(time.Second)
			if !inside.Contains(it.start) || it.written.Equal(given) {
				it.start = next.Round(time.Second)
			}
		}
		if inside.Contains(it.start) {
			placed = append(placed, it)
			previous, next = given, it.start.Add(fitness.Seconds(it.seconds))
		}
	}
	slices.SortStableFunc(placed, func(a, b timed[T]) int { return a.start.Compare(b.start) })
	return placed
}

// takeBefore removes and returns the items that belong before a leg's end.
// Starts are rounded, so one just short of the boundary belongs after it.
func takeBefore[T any](items *[]timed[T], end time.Time) []timed[T] {
	const roundingS = 2
	n := slices.IndexFunc(*items, func(it timed[T]) bool {
		return !it.start.Add(fitness.Seconds(min(it.seconds/2, roundingS))).Before(end)
	})
	if n < 0 {
		n = len(*items)
	}
	taken := (*items)[:n]
	*items = (*items)[n:]
	return taken
}

// recordings turns the activity into one completed recording for each leg.
func (a *activity) recordings(spent *budget) ([]fitness.Recording, error) {
	if len(a.sessions) < 2 {
		a.samples = dropFarRecords(a.samples)
	}
	if a.damaged {
		dropSpikes(a.samples)
	}
	legs := a.legs()
	if len(legs) == 0 {
		return nil, nil
	}
	spent.legs += max(len(legs)-len(a.sessions), 0)
	if err := spent.err(); err != nil {
		return nil, err
	}

	recordings, window := a.divide(legs)
	a.laps, a.lengths, a.sets = place(a.laps, window), place(a.lengths, window), place(a.sets, window)
	slices.SortStableFunc(a.beats, func(x, y beat) int { return cmp.Compare(x.at, y.at) })
	stops, finalStop := a.stops()
	for i := range recordings {
		r := &recordings[i]
		end := window.End.Add(longBreak)
		if i+1 < len(legs) {
			end = legs[i+1].start
		}
		a.addDetails(r, legs[i], end)

		span := extent(r).Clip(fitness.Span{Start: r.Start, End: end})
		r.Pauses = pausesIn(span, r.Totals, stops, finalStop)
		if len(a.timer) == 0 && orZero(r.Totals.TimerS) == 0 {
			r.Pauses = fitness.GapPauses(r.Samples.Times)
		}
		samples, err := withBeats(r.Samples, a.beats, span, r.Pauses)
		if err != nil {
			return nil, err
		}
		spent.readings += readings(samples) - readings(r.Samples)
		r.Samples = samples
		for _, lap := range r.Laps {
			lapSpan := fitness.Span{Start: lap.Start, End: lap.Start.Add(fitness.Seconds(length(lap.Totals)))}
			spent.lapWork += recordsIn(r.Samples.Times, lapSpan)*(1+len(r.Samples.Series)) + len(r.Pauses)*4
		}
		if err := spent.err(); err != nil {
			return nil, err
		}
	}

	recordings = slices.DeleteFunc(recordings, func(r fitness.Recording) bool {
		return length(r.Totals) == 0 && r.Totals.DistanceM == nil && len(r.Samples.Times) < 2 && len(r.Sets) == 0
	})
	for i := range recordings {
		if len(recordings) > 1 {
			recordings[i].Group = legs[0].start.Format("multisport-20060102T150405Z")
		}
		recordings[i].Complete()
	}
	return recordings, nil
}

// extent is the time that a recording's totals or its samples cover.
func extent(r *fitness.Recording) fitness.Span {
	span := fitness.Span{Start: r.Start, End: r.Start.Add(fitness.Seconds(length(r.Totals)))}
	if len(r.Samples.Times) > 0 && sampled(r.Samples).End.After(span.End) {
		span.End = sampled(r.Samples).End
	}
	return span
}

// divide gives each leg its summary and the records up to the next leg's
// start. The window is the time that they cover together.
func (a *activity) divide(legs []leg) (recordings []fitness.Recording, window fitness.Span) {
	window = fitness.Span{Start: legs[0].start, End: legs[0].start}
	device, first, reached := a.device(), legs[0].start.Unix(), 0.0
	for i, l := range legs {
		r := fitness.Recording{Summary: fitness.Summary{
			Provider: fitness.ProviderFile, Format: fitness.FIT, Device: device,
			Start: l.start, ClockUnset: l.start.Before(instant(uint32(typedef.DateTimeMin))),
			Sport: l.sport.main, SubSport: l.sport.sub, Name: l.title,
			Recovered: a.damaged || a.lostBeats || !l.summarised,
			Totals:    l.totals, ThresholdPowerW: l.thresholdW,
		}, Detail: fitness.Detail{Fields: l.fields}}
		if a.developer.tymeApp {
			r.Provider, r.Device.Name = fitness.ProviderTymeWear, ""
		}
		if a.hasSteps {
			r.Name = cmp.Or(r.Name, a.plan)
		}
		if !r.ClockUnset {
			r.OffsetS = a.offset()
		}
		if r.Sport == fitness.Swimming && r.SubSport != "open_water" && l.poolM != nil {
			r.PoolLengthM, r.SubSport = l.poolM, "pool"
		}

		last := int64(math.MaxInt64 - 1)
		if i+1 < len(legs) {
			last = a.firstSecond(legs[i+1]) - 1
		}
		r.Samples, first = a.samples.Between(first, last), last+1
		if len(a.sessions) > 1 {
			r.Samples = dropFarRecords(r.Samples)
		}
		a.developer.standIn(&r.Samples)
		reached = restartOdometer(r.Samples.Values(fitness.Distance), reached)
		if len(r.Samples.Times) > 0 {
			dropContradicted(&r.Totals, sampled(r.Samples).End.Sub(r.Start).Seconds(), a.damaged)
		}
		if a.damaged {
			dropUnsampled(&r.Totals, r.Samples)
		}
		recordings, window.End = append(recordings, r), extent(&r).End
	}
	// Without records or a session, nothing says how far the laps or sets run.
	if window.Duration() == 0 {
		window.End = window.Start.Add(longestBreak)
	}
	return recordings, window
}

// addDetails gives a recording the laps, lengths and sets that start before
// end, and the totals that they imply when no session gave any.
func (a *activity) addDetails(r *fitness.Recording, l leg, end time.Time) {
	var lapTotals []fitness.Totals
	lapsEnd := r.Start
	for _, it := range takeBefore(&a.laps, end) {
		lap := it.item
		lap.Start = it.start
		dropContradicted(&lap.Totals, extent(r).End.Sub(lap.Start).Seconds(), a.damaged && len(r.Samples.Times) > 0)
		if !l.sport.countsStrokes() {
			lap.Totals.Strokes = nil
		}
		if r.Sport != fitness.Swimming {
			lap.Stroke = ""
		}
		r.Laps = append(r.Laps, lap)
		// Some watches keep automatic laps beside the athlete's own.
		if !lap.Start.Before(lapsEnd.Add(-handover)) {
			lapTotals, lapsEnd = append(lapTotals, lap.Totals), lap.Start.Add(fitness.Seconds(length(lap.Totals)))
		}
	}
	var metres, strokes float64
	for _, it := range takeBefore(&a.lengths, end) {
		it.item.Start = it.start
		r.Lengths = append(r.Lengths, it.item.Length)
		if it.item.metres <= longestPoolM {
			metres += it.item.metres
		}
		if it.item.Strokes != nil {
			strokes += float64(*it.item.Strokes)
		}
	}
	for _, it := range takeBefore(&a.sets, end) {
		it.item.Start = it.start
		r.Sets = append(r.Sets, it.item)
	}

	if length(r.Totals) == 0 && len(lapTotals) > 0 && lapsCover(lapTotals, extent(r)) {
		sum := fitness.SumTotals(lapTotals...)
		if a.damaged {
			dropUnsampled(&sum, r.Samples)
		}
		r.Totals.Fill(sum)
	}
	if r.Totals.DistanceM == nil && !speaks(r.Samples.Values(fitness.Distance)) {
		r.Totals.DistanceM = positive(math.Round(metres))
	}
	r.Totals.Strokes = cmp.Or(r.Totals.Strokes, positive(strokes))
	if !l.sport.countsStrokes() {
		r.Totals.Strokes = nil
	}
}

// lapsCover reports whether the laps account for all of a span. The last lap
// of an unfinished file was never written.
func lapsCover(laps []fitness.Totals, span fitness.Span) bool {
	total := 0.0
	for _, lap := range laps {
		total += length(lap)
	}
	return span.Duration() == 0 || (span.Duration()-fitness.Seconds(total)).Abs() <= handover
}
