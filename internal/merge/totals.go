package merge

import (
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Recordings are an activity's recordings in full, by their stored id.
type Recordings map[int64]fitness.Recording

// NeedsSamples reports whether an activity is more than one whole recording,
// so that its totals must come from Totals.
func NeedsSamples(activity fitness.Activity) bool {
	return len(activity.Members) > 1 || activity.Members[0].Partial
}

// Totals gives an activity's totals: those of its primary recordings, with
// what they lack filled from the others, and without those of excluded channels.
func Totals(activity fitness.Activity, recordings Recordings) fitness.Totals {
	if !NeedsSamples(activity) {
		return without(recordings[activity.Members[0].RecordingID].Totals, activity.Excluded)
	}
	var parts []fitness.Totals
	for _, primary := range activity.Primaries() {
		own := recordings[primary.RecordingID]
		totals := own.Totals
		if primary.Partial {
			totals = measure(own, primary.Span)
		}
		for _, other := range activity.Members {
			if other.Role != fitness.Primary {
				totals.Fill(borrow(recordings[other.RecordingID], other, primary.Span, own.Pauses))
			}
		}
		totals.FillSpeed()
		parts = append(parts, totals)
	}
	totals := fitness.SumTotals(parts...)
	if len(parts) > 1 {
		totals.ElapsedS = new(activity.Span().Duration().Seconds())
		if slices.ContainsFunc(parts, func(t fitness.Totals) bool { return t.DistanceM == nil }) {
			totals.AvgSpeedMps = nil // it would contradict the distance and the time
		}
	}
	return without(totals, activity.Excluded)
}

// covers reports whether a span lacks at most a tenth of another, or a minute
// of one that is shorter than ten minutes.
func covers(span, other fitness.Span) bool {
	return other.Duration()-span.Overlap(other) <= max(other.Duration()/10, min(time.Minute, other.Duration()/4))
}

// borrow gives the figures that another recording can vouch for in a span. Its
// own totals count only when it is about as long. A sum needs nearly all of
// the span, and an average half of it.
func borrow(recording fitness.Recording, member fitness.Member, span fitness.Span, pauses []fitness.Span) fitness.Totals {
	var totals fitness.Totals
	switch {
	case !member.Partial && covers(member.Span, span) && covers(span, member.Span):
		totals = recording.Totals
	case covers(member.Span, span):
		totals = fitness.Measure(recording.Samples, span.Clip(member.Span), pauses)
	case 2*member.Span.Overlap(span) >= span.Duration():
		totals = fitness.Measure(recording.Samples, span.Clip(member.Span), pauses)
		totals.DistanceM, totals.AscentM, totals.DescentM = nil, nil, nil
	}
	// The speed must agree with the distance and time that end up counting.
	totals.TimerS, totals.ElapsedS, totals.AvgSpeedMps = nil, nil, nil
	return totals
}

// measure gives the totals of a part of a recording.
func measure(recording fitness.Recording, span fitness.Span) fitness.Totals {
	pauses, own := recording.Pauses, recording.Totals
	if len(pauses) == 0 && own.TimerS != nil && *own.TimerS+60 < *own.ElapsedS {
		pauses = fitness.GapPauses(recording.Samples.Times)
	}
	totals := own.Share(fitness.Measure(recording.Samples, span, pauses), fitness.Measure(recording.Samples, recording.Span(), pauses))
	if recording.PoolLengthM != nil && len(recording.Lengths) > 0 {
		swum := 0.0
		for _, length := range recording.Lengths {
			if !length.Rest && span.Contains(length.Start) {
				swum += *recording.PoolLengthM
			}
		}
		if totals.DistanceM = nil; swum > 0 {
			totals.DistanceM = &swum
		}
	}
	totals.FillSpeed()
	return totals
}
