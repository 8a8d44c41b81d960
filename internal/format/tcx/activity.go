package tcx

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/track"
	"github.com/musette/musette/internal/format/xmltext"
)

// activity is what the file says of one workout.
type activity struct {
	fitness.Summary
	line int
	// id is meant to be the start time.
	id     string
	laps   []lap
	points track.Track
	// loose marks points that stand outside every lap.
	loose bool
}

type lap struct {
	fitness.Lap
	line             int
	startText, notes string
	// part is the lap's number in the track, and points the time that its points cover.
	part   int
	points fitness.Span
	// badSum is set when the time or the distance is unreadable.
	badSum    error
	badEnergy bool
}

func (l lap) timer() time.Duration {
	if l.Totals.TimerS == nil {
		return 0
	}
	return fitness.Seconds(*l.Totals.TimerS)
}

// recording gives the workout, lacking only Complete, or NoData for an empty one.
func (a *activity) recording() (fitness.Recording, error) {
	none := fitness.Recording{}
	if err := a.points.Err(); err != nil {
		return none, err
	}
	trace, err := a.points.Finish(a.Sport)
	if err != nil {
		return none, err
	}
	a.matchLaps(trace)
	for _, l := range a.laps {
		if l.badSum != nil && l.points.Duration() == 0 {
			return none, l.badSum
		}
	}
	if len(trace.Samples.Times) < 2 && !slices.ContainsFunc(a.laps, func(l lap) bool { return l.timer() > 0 }) {
		return none, fitness.Errorf(fitness.NoData, "its activity is empty, with no time recorded")
	}

	rec := fitness.Recording{Summary: a.Summary, Samples: trace.Samples}
	rec.Provider, rec.Format = fitness.ProviderFile, fitness.TCX
	rec.Pauses = slices.Concat(trace.Breaks, fitness.GapPauses(rec.Samples.Times))
	// Every lap is measured against every pause.
	if len(rec.Pauses)*len(a.laps) > 1e7 {
		return none, fitness.Errorf(fitness.TooLarge, "line %d: an activity has %d laps and %d pauses", a.line, len(a.laps), len(rec.Pauses))
	}
	if rec.Start, rec.OffsetS, err = a.start(trace); err != nil {
		return none, err
	}
	rec.ClockUnset = track.ClockUnset(rec.Start)
	rec.Notes = cmp.Or(rec.Notes, a.lapNotes())
	placeLaps(a.laps, rec.Start)
	addTotals(&rec, a.laps)
	return rec, nil
}

// matchLaps gives each lap its stated start and its points, drops the laps
// that hold nothing, and sorts the rest.
func (a *activity) matchLaps(trace track.Trace) {
	parts := make([]int, len(a.laps))
	for i, l := range a.laps {
		parts[i] = l.part
	}
	for i, span := range trace.Spans(parts) {
		l := &a.laps[i]
		if !a.loose {
			l.points = span
		}
		if at, ok := xmltext.Time(l.startText); ok && track.Believable(at) {
			l.Start = at.Truncate(time.Second)
		}
	}
	a.laps = slices.DeleteFunc(a.laps, func(l lap) bool {
		moved := l.Totals.DistanceM != nil && *l.Totals.DistanceM > 0
		return l.timer() == 0 && l.points.Duration() == 0 && !moved && l.badSum == nil
	})
	// Points are the better witness, where every lap has some.
	for _, when := range []func(lap) time.Time{
		func(l lap) time.Time { return l.points.Start },
		func(l lap) time.Time { return l.Start },
	} {
		if !slices.ContainsFunc(a.laps, func(l lap) bool { return when(l).IsZero() }) {
			slices.SortStableFunc(a.laps, func(x, y lap) int { return when(x).Compare(when(y)) })
			return
		}
	}
}

// start is the first lap's start, or else the activity's id, unless the points
// contradict it: some apps write a local time there and call it UTC.
func (a *activity) start(trace track.Trace) (time.Time, *int, error) {
	var stated time.Time
	var timer time.Duration
	line, text := a.line, a.id
	if len(a.laps) > 0 {
		stated, line, text = a.laps[0].Start, a.laps[0].line, cmp.Or(a.laps[0].startText, a.id)
	}
	for _, l := range a.laps {
		timer += l.timer()
	}
	if at, ok := xmltext.Time(a.id); stated.IsZero() && ok && track.Believable(at) {
		stated = at.Truncate(time.Second)
	}
	offset := trace.OffsetS
	if _, seconds := stated.Zone(); offset == nil && seconds != 0 {
		offset = &seconds
	}

	points := trace.Span()
	if points.Start.IsZero() {
		switch {
		case !stated.IsZero():
			return stated.UTC(), offset, nil
		case text == "":
			return stated, nil, fitness.Errorf(fitness.Invalid, "line %d: an activity has no start time", line)
		}
		return stated, nil, track.BadTime(line, text)
	}
	// Points may begin late, as reception does, if the timer has room for the wait.
	const slack, smallestZone = time.Minute, 30 * time.Minute
	wait := points.Start.Sub(stated)
	if stated.IsZero() || wait < -slack || wait > timer+slack || wait >= smallestZone && points.Duration()+slack >= timer {
		return points.Start, offset, nil
	}
	return stated.UTC(), offset, nil
}

func (a *activity) lapNotes() string {
	var notes []string
	for _, l := range a.laps {
		if l.notes != "" && (len(notes) == 0 || notes[len(notes)-1] != l.notes) {
			notes = append(notes, l.notes)
		}
	}
	return strings.Join(notes, "\n")
}

// placeLaps puts the laps one after another on the samples' clock. Polar's
// stated starts leave out the pauses before them, and some apps give every lap
// the same one; the lap's own points, or the lap before, then decide.
func placeLaps(laps []lap, start time.Time) {
	const rounding, slack = 2 * time.Second, time.Minute
	for i := range laps {
		l := &laps[i]
		if l.Start = l.Start.UTC(); i == 0 {
			l.Start = start
			continue
		}
		before := laps[i-1]
		earliest := before.Start.Add(before.timer()).Truncate(time.Second)
		switch first := l.points.Start; {
		case first.IsZero() || first.Before(earliest.Add(-slack)) && before.points.Start.IsZero():
			if l.Start.Before(earliest.Add(-rounding)) {
				l.Start = earliest
			}
		case l.Start.Before(before.points.End.Add(-rounding)), l.Start.After(first.Add(slack)), !l.Start.After(before.Start):
			l.Start = first
		}
		if l.Start.Before(before.Start) {
			l.Start = before.Start
		}
	}
	for i := range laps {
		l := &laps[i]
		length := max(l.timer(), l.points.End.Sub(l.Start))
		if i+1 < len(laps) {
			room := laps[i+1].Start.Sub(l.Start)
			if length == 0 {
				length = room
			}
			length = min(length, max(room, min(l.timer(), room+rounding)))
		}
		l.Totals.ElapsedS = new(length.Seconds())
	}
}
