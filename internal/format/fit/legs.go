package fit

import (
	"cmp"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const (
	// handover is how far apart the end of one stretch and the start of the
	// next may be written.
	handover = 5 * time.Second
	// firstRecordWait is how long a leg may go before its first record.
	firstRecordWait = 30 * time.Second
)

// leg is the part of an activity that becomes one recording.
type leg struct {
	// summarised means that a session message describes the leg.
	summarised bool
	// written is the session's timestamp: its end, or in some files its start.
	start, written    time.Time
	sport             sport
	totals            fitness.Totals
	thresholdW, poolM *float64
	fields            []fitness.Field
	title             string
}

func (l leg) span() fitness.Span {
	return fitness.Span{Start: l.start, End: l.start.Add(fitness.Seconds(length(l.totals)))}
}

// legs cuts the activity into legs, each starting later than the one before.
func (a *activity) legs() []leg {
	legs := a.summarisedLegs()
	if len(legs) == 1 && len(a.samples.Times) > 0 {
		a.anchor(&legs[0])
	}
	if len(legs) == 0 {
		first := leg{start: a.opening(), sport: a.firstSport()}
		if first.start.IsZero() {
			return nil
		}
		legs = append(legs, first)
	}
	return a.appendUnfinished(legs)
}

// firstSport is how the activity began, by everything but its sessions.
func (a *activity) firstSport() sport {
	if len(a.sports) == 0 {
		return cmp.Or(a.hinted, sport{main: fitness.Other})
	}
	return a.sports[0].sport
}

// opening is when the activity began, by everything but its sessions. It
// follows what devices put in the session, so that a truncated copy of a file
// starts when the whole one does.
func (a *activity) opening() time.Time {
	var starts []time.Time
	if len(a.laps) > 0 {
		starts = append(starts, a.laps[0].start)
	}
	if i := slices.IndexFunc(a.timer, func(e timerEvent) bool { return e.running }); i >= 0 {
		starts = append(starts, a.timer[i].at)
	}
	if len(a.sets) > 0 {
		starts = append(starts, a.sets[0].start)
	}
	for _, start := range starts {
		if len(a.samples.Times) == 0 && !start.IsZero() {
			return start
		}
		if len(a.samples.Times) > 0 {
			if lead := sampled(a.samples).Start.Sub(start); lead >= -2*time.Second && lead <= longBreak {
				return start
			}
		}
	}
	if len(a.samples.Times) == 0 {
		return time.Time{}
	}
	return sampled(a.samples).Start
}

// summarisedLegs returns the sessions in time order, without repeats and
// without one that only sums up the others.
func (a *activity) summarisedLegs() []leg {
	hasParts := slices.ContainsFunc(a.sessions, func(l leg) bool { return !l.sport.whole })
	var legs []leg
	for _, l := range a.sessions {
		empty := length(l.totals) == 0 && l.totals.DistanceM == nil
		if l.sport.whole && hasParts || empty && len(a.sessions) > 1 && !l.written.After(l.start) {
			continue
		}
		if len(a.sessions) > 1 && a.damaged && len(a.samples.Times) > 0 && sampled(a.samples).Overlap(l.span()) < -longestBreak {
			l.start = time.Time{}
		}
		twin := slices.IndexFunc(legs, func(other leg) bool { return other.start.Equal(l.start) })
		if twin >= 0 && legs[twin].sport == l.sport {
			if length(l.totals) >= length(legs[twin].totals) {
				legs[twin] = l
			}
			continue
		}
		if twin >= 0 || l.start.IsZero() {
			l.start = a.impliedStart(l, legs)
		}
		if !l.start.IsZero() {
			legs = append(legs, l)
		}
	}
	slices.SortStableFunc(legs, func(x, y leg) int { return x.start.Compare(y.start) })
	for i := 1; i < len(legs); i++ {
		if !legs[i].start.After(legs[i-1].start) {
			legs[i].start = legs[i-1].start.Add(time.Second)
		}
	}
	if len(legs) == 1 && legs[0].sport == (sport{main: fitness.Other}) && len(a.sports) > 0 {
		legs[0].sport = a.sports[0].sport
	}
	return legs
}

// impliedStart is the start of a session that has none of its own.
func (a *activity) impliedStart(l leg, before []leg) time.Time {
	var counted time.Time
	if !l.written.IsZero() {
		counted = l.written.Add(-fitness.Seconds(length(l.totals))).Round(time.Second)
	}
	if len(before) == 0 {
		if opening := a.opening(); !opening.IsZero() {
			return opening
		}
		return counted
	}
	end := before[len(before)-1].span().End.Round(time.Second)
	if counted.After(end) && counted.Sub(end) < longBreak {
		return counted
	}
	return end
}

// firstSecond is where the records of a later leg begin. A record in the very
// second of the change is the old leg's when it came before the sport message.
func (a *activity) firstSecond(l leg) int64 {
	for _, mark := range a.sports {
		if wait := mark.at.Sub(l.start); mark.sport.main == l.sport.main && wait >= 0 && wait <= firstRecordWait {
			return min(mark.at.Unix(), l.start.Unix()+1)
		}
	}
	return l.start.Unix()
}

// anchor moves a file's only session onto its records when its start is
// plainly wrong: local time, the end time, or a clock that was set later.
func (a *activity) anchor(l *leg) {
	const slack = time.Minute
	span, records := l.span(), sampled(a.samples)
	outside := 2*recordsIn(a.samples.Times, span) < len(a.samples.Times)
	lead := records.Start.Sub(l.start)
	fits := records.Duration() <= span.Duration()+slack
	if lead > longBreak || lead < -slack && (outside || fits) || lead > slack && outside && fits {
		l.start = a.opening()
	}
}

// appendUnfinished adds the legs that were never summed up: one for each later
// change of sport, or one for records that run on in a file that was not closed.
func (a *activity) appendUnfinished(legs []leg) []leg {
	const fewestS = 60
	if len(a.samples.Times) == 0 {
		return legs
	}
	records, summarised := sampled(a.samples), len(legs)
	var lapEnds []int64
	for _, lap := range a.laps {
		lapEnds = append(lapEnds, lap.start.Add(fitness.Seconds(lap.seconds)).Unix())
	}
	slices.Sort(lapEnds)
	for _, mark := range a.sports {
		last := legs[len(legs)-1]
		if mark.sport.main == last.sport.main || !mark.at.After(last.start) || !mark.at.Before(records.End) {
			continue
		}
		// Noise can pass for a sport message; a real change of sport ends a lap.
		believed := !a.damaged || last.summarised || recordsIn(lapEnds, fitness.Span{Start: mark.at.Add(-firstRecordWait), End: mark.at.Add(handover)}) > 0
		if believed && mark.at.After(last.span().End.Add(-handover)) && (!last.summarised || length(last.totals) > 0) {
			legs = append(legs, leg{start: mark.at, sport: mark.sport})
		}
	}
	last := legs[len(legs)-1]
	if end := last.span().End; len(legs) == summarised && !a.closed && length(last.totals) > 0 {
		rest := a.samples.Between(max(end.Unix(), last.start.Unix()+1), records.End.Unix())
		if len(rest.Times) > 0 && sampled(rest).Duration().Seconds() >= fewestS && !last.written.After(end.Add(handover)) {
			legs = append(legs, leg{start: sampled(rest).Start, sport: sport{main: fitness.Other}})
		}
	}
	return legs
}
