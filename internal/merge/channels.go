package merge

import (
	"math"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// betterCoverage is how much more of an activity a less trusted recording must
// cover to supply a channel, so that twins do not trade it over a few seconds.
const betterCoverage = 1.02

// stretch is one channel over one primary recording's time.
type stretch struct {
	times    []int64
	values   []float64
	coveredS int64
	member   fitness.Member
}

// Channels aligns an activity's recordings on UTC. Each channel comes from the
// recording that covers most of it, and all breathing from that with the
// ventilation; sources says which.
func Channels(activity fitness.Activity, recordings Recordings) (samples fitness.Samples, sources map[fitness.Channel][]string) {
	chosen := map[fitness.Channel][]stretch{}
	sources = map[fitness.Channel][]string{}
	for _, primary := range activity.Primaries() {
		for channel, best := range bestStretches(primary, activity.Members, recordings) {
			chosen[channel] = append(chosen[channel], best)
			if !slices.Contains(sources[channel], best.member.Source) {
				sources[channel] = append(sources[channel], best.member.Source)
			}
		}
	}
	if !NeedsSamples(activity) {
		return during(activity.Members[0].Span, recordings[activity.Members[0].RecordingID]), sources
	}

	for _, stretches := range chosen {
		for _, s := range stretches {
			samples.Times = append(samples.Times, s.times...)
		}
	}
	slices.Sort(samples.Times)
	samples.Times = slices.Compact(samples.Times)
	for channel, stretches := range chosen {
		if channel == fitness.Distance {
			stretches = oneOdometer(stretches)
		}
		samples.Series = append(samples.Series, fitness.Series{Channel: channel, Values: align(samples.Times, stretches)})
	}
	slices.SortFunc(samples.Series, func(a, b fitness.Series) int { return a.Channel.Compare(b.Channel) })
	return samples, sources
}

// during includes the sample of the second in which a span ends.
func during(span fitness.Span, recording fitness.Recording) fitness.Samples {
	span.End = span.End.Add(time.Second - time.Nanosecond)
	return recording.Samples.During(span)
}

func bestStretches(primary fitness.Member, members []fitness.Member, recordings Recordings) map[fitness.Channel]stretch {
	best := map[fitness.Channel]stretch{}
	var besideVentilation map[fitness.Channel]stretch
	for _, member := range members {
		if member.Role == fitness.Primary && member.Ref != primary.Ref {
			continue
		}
		samples := during(member.Span.Clip(primary.Span), recordings[member.RecordingID])
		own := map[fitness.Channel]stretch{}
		for _, series := range samples.Series {
			covered := fitness.CoveredSeconds(samples.Times, series.Values)
			own[series.Channel] = stretch{samples.Times, series.Values, covered, member}
			if float64(covered) > betterCoverage*float64(best[series.Channel].coveredS) {
				if best[series.Channel] = own[series.Channel]; series.Channel == fitness.Ventilation {
					besideVentilation = own
				}
			}
		}
	}
	// A strap measures the breaths that a watch infers from heartbeats, and
	// ventilation is rate times volume only within one recording.
	for _, channel := range []fitness.Channel{fitness.BreathingRate, fitness.TidalVolume} {
		if measured := besideVentilation[channel]; measured.coveredS > 0 {
			best[channel] = measured
		}
	}
	return best
}

// oneOdometer shifts distances so that they count from the activity's start.
func oneOdometer(stretches []stretch) []stretch {
	reached := 0.0
	for i, s := range stretches {
		stats := fitness.StatsOf(s.values)
		shift := reached
		if s.member.Partial || s.member.Role != fitness.Primary {
			shift -= stats.Min
		}
		stretches[i].values = slices.Clone(s.values)
		for j := range s.values {
			stretches[i].values[j] += shift
		}
		reached = stats.Max + shift
	}
	return stretches
}

func align(times []int64, stretches []stretch) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(times))
	for _, s := range stretches {
		row, _ := slices.BinarySearch(times, s.times[0])
		for i, t := range s.times {
			for times[row] < t {
				row++
			}
			if !math.IsNaN(s.values[i]) {
				values[row] = s.values[i]
			}
		}
	}
	return values
}
