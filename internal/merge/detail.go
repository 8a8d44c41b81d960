package merge

import (
	"cmp"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Detail gives an activity's laps, lengths and sets. Each list comes whole
// from one recording: the primary, or else the first duplicate that has it.
func Detail(activity fitness.Activity, recordings Recordings) fitness.Detail {
	var all fitness.Detail
	primaries := activity.Primaries()
	for i, primary := range primaries {
		if i > 0 && primary.Span.Start.After(primaries[i-1].Span.End) {
			all.Pauses = append(all.Pauses, fitness.Span{Start: primaries[i-1].Span.End, End: primary.Span.Start})
		}
		part := detailOf(primary, recordings[primary.RecordingID])
		best := careOf(part.Sets, recordings[primary.RecordingID].Summary)
		for _, other := range activity.Members {
			if other.Role != fitness.Duplicate || !overlapByHalf(primary.Span, other.Span) {
				continue
			}
			theirs := detailOf(other, recordings[other.RecordingID])
			if covers(primary.Span, other.Span) {
				fillDetail(&part, theirs)
			}
			care := careOf(theirs.Sets, recordings[other.RecordingID].Summary)
			if care > best && (care == typed || covers(primary.Span, other.Span)) {
				part.Sets, best = theirs.Sets, care
			}
		}
		for _, lap := range part.Laps {
			all.Laps = append(all.Laps, fillLap(lap, activity, recordings, part.Pauses))
		}
		all.Lengths = append(all.Lengths, part.Lengths...)
		all.Sets, all.Pauses = append(all.Sets, part.Sets...), append(all.Pauses, part.Pauses...)
		if len(primaries) == 1 {
			all.Fields = part.Fields
		}
	}
	return all
}

// How much care the athlete has put into a list of sets. The most wins.
const (
	guessed = iota
	// corrected sets are a watch's, as Garmin has them after the athlete's edits.
	corrected
	// typed sets are from a log, which does not time them.
	typed
)

func careOf(sets []fitness.Set, of fitness.Summary) int {
	switch {
	case len(sets) == 0:
		return guessed
	case sets[0].Start.IsZero():
		return typed
	case of.Provider == fitness.ProviderGarmin && of.Format == fitness.Vendor:
		return corrected
	}
	return guessed
}

// fillLap gives a lap the heart rate and power that only another
// recording has, as a watch has for the laps of a bike computer.
func fillLap(lap fitness.Lap, activity fitness.Activity, recordings Recordings, pauses []fitness.Span) fitness.Lap {
	span := lap.Span()
	for _, other := range activity.Members {
		if other.Role != fitness.Primary && 2*other.Span.Overlap(span) >= span.Duration() {
			t := fitness.Measure(recordings[other.RecordingID].Samples, span, pauses)
			lap.Totals.Fill(fitness.Totals{AvgHRBpm: t.AvgHRBpm, MaxHRBpm: t.MaxHRBpm, AvgPowerW: t.AvgPowerW, MaxPowerW: t.MaxPowerW})
		}
	}
	return lap
}

func fillDetail(detail *fitness.Detail, other fitness.Detail) {
	if len(detail.Laps) == 0 {
		detail.Laps = other.Laps
	}
	if len(detail.Lengths) == 0 {
		detail.Lengths = other.Lengths
	}
	if len(detail.Sets) == 0 {
		detail.Sets = other.Sets
	}
	if len(detail.Fields) == 0 {
		detail.Fields = other.Fields
	}
}

// detailOf cuts a recording's detail to a member's span. A lap that the cut
// runs through is measured anew.
func detailOf(member fitness.Member, recording fitness.Recording) fitness.Detail {
	if !member.Partial {
		return recording.Detail
	}
	span := member.Span
	detail := fitness.Detail{
		Lengths: slices.DeleteFunc(slices.Clone(recording.Lengths), func(l fitness.Length) bool { return !span.Contains(l.Start) }),
		Sets:    slices.DeleteFunc(slices.Clone(recording.Sets), func(s fitness.Set) bool { return !span.Contains(cmp.Or(s.Start, recording.Start)) }),
	}
	for _, pause := range recording.Pauses {
		if pause.Overlap(span) > 0 {
			detail.Pauses = append(detail.Pauses, pause.Clip(span))
		}
	}
	for _, lap := range recording.Laps {
		whole := lap.Span()
		switch inside := whole.Clip(span); {
		case inside.Duration() < time.Second:
			continue
		case whole.Duration()-inside.Duration() >= time.Second:
			lap.Start, lap.Totals = inside.Start, measure(recording, inside)
		}
		detail.Laps = append(detail.Laps, lap)
	}
	return detail
}
