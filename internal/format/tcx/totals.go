package tcx

import (
	"cmp"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/track"
)

// addTotals gives the recording its laps and their sum. What a lap lacks is
// measured first, or the sum would silently fall short.
func addTotals(rec *fitness.Recording, laps []lap) {
	sampled := *rec
	sampled.Complete()
	rec.Samples, rec.Pauses, rec.Totals = sampled.Samples, sampled.Pauses, sampled.Totals
	if len(laps) == 0 {
		return
	}
	settleSpeeds(laps, sampled.Totals)

	parts := make([]fitness.Totals, len(laps))
	for i, l := range laps {
		own := &laps[i].Totals
		if l.timer() == 0 || own.DistanceM == nil {
			span := fitness.Span{Start: l.Start, End: l.Start.Add(fitness.Seconds(*own.ElapsedS))}
			measured := fitness.Measure(rec.Samples, span, rec.Pauses)
			own.DistanceM = cmp.Or(own.DistanceM, measured.DistanceM)
			if l.timer() == 0 {
				own.TimerS = measured.TimerS
			}
		}
		if rec.Sport == fitness.Running && own.AvgCadenceRpm != nil && *own.AvgCadenceRpm > track.MaxLegCadence {
			own.AvgCadenceRpm = new(*own.AvgCadenceRpm / 2)
		}
		parts[i] = *own
		rec.Laps = append(rec.Laps, laps[i].Lap)
	}

	timer := fitness.SumTotals(parts...).TimerS
	for i, l := range laps {
		parts[i].TimerS = new(weight(l, rec.Samples.Times))
	}
	sum := fitness.SumTotals(parts...)
	sum.TimerS = timer
	for _, figure := range []func(*fitness.Totals) **float64{
		func(t *fitness.Totals) **float64 { return &t.AvgHRBpm },
		func(t *fitness.Totals) **float64 { return &t.AvgPowerW },
		func(t *fitness.Totals) **float64 { return &t.AvgCadenceRpm },
		func(t *fitness.Totals) **float64 { return &t.MaxHRBpm },
		func(t *fitness.Totals) **float64 { return &t.MaxPowerW },
		func(t *fitness.Totals) **float64 { return &t.MaxSpeedMps },
	} {
		if slices.ContainsFunc(parts, func(t fitness.Totals) bool { return *figure(&t) == nil }) {
			*figure(&sum) = cmp.Or(*figure(&sampled.Totals), *figure(&sum))
		}
	}
	if slices.ContainsFunc(parts, func(t fitness.Totals) bool { return t.AvgSpeedMps == nil }) {
		sum.AvgSpeedMps = nil
	}
	if slices.ContainsFunc(laps, func(l lap) bool { return l.badEnergy }) {
		sum.EnergyKcal = nil
	}
	if slices.ContainsFunc(laps, func(l lap) bool { return l.badSum != nil && l.Totals.DistanceM == nil }) {
		sum.DistanceM = nil
	}
	last := laps[len(laps)-1]
	sum.ElapsedS = new(max(*sampled.Totals.ElapsedS, *sum.TimerS, last.Start.Sub(rec.Start).Seconds()+*last.Totals.ElapsedS))
	rec.Totals = sum
}

// weight is the seconds that a lap's averages stand for. Garmin Connect counts
// stops into a lap's time but not into its averages, so gaps of ten times the
// usual spacing are left out.
func weight(l lap, times []int64) float64 {
	first, _ := slices.BinarySearch(times, l.Start.Unix())
	last, _ := slices.BinarySearch(times, l.Start.Unix()+int64(*l.Totals.ElapsedS)+1)
	var gaps []int64
	for i := first + 1; i < last; i++ {
		gaps = append(gaps, times[i]-times[i-1])
	}
	slices.Sort(gaps)
	stopped := 0.0
	for _, gap := range gaps {
		if gap > 10*gaps[len(gaps)/2] {
			stopped += float64(gap)
		}
	}
	if stopped == 0 {
		return *l.Totals.TimerS
	}
	return min(*l.Totals.TimerS, *l.Totals.ElapsedS-stopped)
}

// settleSpeeds mends the laps' speeds where they are in km/h, as Polar's are.
// Average speeds prove it against distance and time. Without them, top speeds
// far above any in the samples are dropped.
func settleSpeeds(laps []lap, sampled fitness.Totals) {
	const kmh, tolerance, farAbove = 3.6, 0.03, 2.8
	var claimed, covered, top float64
	for _, l := range laps {
		if t := l.Totals; t.AvgSpeedMps != nil && t.DistanceM != nil {
			claimed += *t.AvgSpeedMps * l.timer().Seconds()
			covered += *t.DistanceM
		}
		if l.Totals.MaxSpeedMps != nil {
			top = max(top, *l.Totals.MaxSpeedMps)
		}
	}
	for i := range laps {
		t := &laps[i].Totals
		switch {
		case covered > 0 && math.Abs(claimed/covered/kmh-1) < tolerance:
			for _, speed := range []*float64{t.AvgSpeedMps, t.MaxSpeedMps} {
				if speed != nil {
					*speed /= kmh
				}
			}
		case claimed == 0 && sampled.MaxSpeedMps != nil && top > farAbove**sampled.MaxSpeedMps:
			t.MaxSpeedMps = nil
		}
	}
}
