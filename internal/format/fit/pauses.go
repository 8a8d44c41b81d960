package fit

import (
	"slices"
	"time"

	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/fitness"
)

type timerEvent struct {
	at      time.Time
	running bool
}

func readTimerEvent(m message, at time.Time) (timerEvent, bool) {
	if typedef.Event(m.code(fieldnum.EventEvent)) != typedef.EventTimer || at.IsZero() {
		return timerEvent{}, false
	}
	switch typedef.EventType(m.code(fieldnum.EventEventType)) {
	case typedef.EventTypeStart:
		return timerEvent{at, true}, true
	case typedef.EventTypeStop, typedef.EventTypeStopAll, typedef.EventTypeStopDisable, typedef.EventTypeStopDisableAll:
		return timerEvent{at, false}, true
	}
	return timerEvent{}, false
}

// stops returns the times from each stop of the timer to the next start, and
// the last stop if no start followed it.
func (a *activity) stops() (pauses []fitness.Span, final time.Time) {
	const strayRecords = 10
	slices.SortStableFunc(a.timer, func(x, y timerEvent) int { return x.at.Compare(y.at) })
	for _, event := range a.timer {
		switch {
		case event.running && !final.IsZero():
			pauses, final = append(pauses, fitness.Span{Start: final, End: event.at}), time.Time{}
		case event.running:
		case final.IsZero():
			final = event.at
		case a.damaged && recordsIn(a.samples.Times, fitness.Span{Start: final, End: event.at}) > strayRecords:
			// The start between two stops was lost with the damage.
			final = event.at
		}
	}
	return pauses, final
}

// pausesIn returns the pauses of one leg. The final stop begins one only when
// the device's own times leave room for it: elapsed time may run on until the
// workout is saved.
func pausesIn(span fitness.Span, totals fitness.Totals, stops []fitness.Span, final time.Time) []fitness.Span {
	const roundingS = 5
	var pauses []fitness.Span
	spare := orZero(totals.ElapsedS) - orZero(totals.TimerS)
	for _, stop := range stops {
		if pause := stop.Clip(span); pause.End.After(pause.Start) {
			pauses, spare = append(pauses, pause), spare-pause.Duration().Seconds()
		}
	}
	last := fitness.Span{Start: final, End: span.End}
	if seconds := last.Duration().Seconds(); totals.TimerS != nil && span.Contains(final) && seconds > roundingS && seconds <= spare+roundingS {
		pauses = append(pauses, last)
	}
	return pauses
}
