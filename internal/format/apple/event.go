package apple

import (
	"math"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

// slack allows for events whose dates are cut to the second and whose
// durations are not.
const slack = 2 * time.Second

type event struct {
	// kind is the type after "HKWorkoutEventType".
	kind      string
	at        time.Time
	durationS float64
	stroke    string
	swolf     float64
}

func (e event) end() time.Time { return e.at.Add(fitness.Seconds(e.durationS)) }

func (e event) lap() fitness.Lap {
	return fitness.Lap{Start: e.at, Totals: fitness.Totals{ElapsedS: new(e.durationS)}}
}

// event adds the current tag to the workout's events, if it is readable.
func (p *parser) event() bool {
	at, ok := p.time(attrDate)
	if !ok {
		p.problemf(p.line(), "the date of a workout's event is not a date like %s", healthkit.TimeExample)
		return false
	}
	e := event{kind: strings.TrimPrefix(p.text(attrType), "HKWorkoutEventType"), at: at.UTC()}
	if duration := p.measure(attrDuration, attrDurationUnit, healthkit.Seconds); duration != nil {
		e.durationS = min(max(*duration, 0), p.draft.span.Duration().Seconds())
	}
	p.draft.events = append(p.draft.events, e)
	return true
}

func (p *parser) eventMetadata(key string, e *event) {
	switch key {
	case "HKSwimmingStrokeStyle":
		e.stroke = map[string]string{
			"1": "mixed", "2": "freestyle", "3": "backstroke", "4": "breaststroke", "5": "butterfly", "6": "drill",
		}[p.text(attrValue)]
	case "HKSWOLFScore":
		e.swolf = p.number(attrValue)
	}
}

// pauses returns when the timer stood still. The watch notes every stop in
// motion, whether or not it paused for it, so those count only when they
// explain the workout's duration better.
func (d *draft) pauses() []fitness.Span {
	pressed, pressedS := d.pausesBy(false)
	all, allS := d.pausesBy(true)
	if d.totals.TimerS != nil {
		if stoppedS := *d.totals.ElapsedS - *d.totals.TimerS; math.Abs(allS-stoppedS) < math.Abs(pressedS-stoppedS) {
			return all
		}
	}
	return pressed
}

func (d *draft) pausesBy(motion bool) (pauses []fitness.Span, seconds float64) {
	var since time.Time
	var pressed, still bool
	end := func(at time.Time) {
		if pause := (fitness.Span{Start: since, End: at}).Clip(d.span); pause.Duration() > 0 {
			pauses, seconds = append(pauses, pause), seconds+pause.Duration().Seconds()
		}
	}
	for _, e := range d.events {
		was := pressed || still
		switch e.kind {
		case "Pause":
			pressed = true
		case "Resume":
			pressed, still = false, false
		case "MotionPaused":
			still = motion
		case "MotionResumed":
			still = false
		}
		if now := pressed || still; now && !was {
			since = e.at
		} else if was && !now {
			end(e.at)
		}
	}
	if pressed || still {
		end(d.span.End)
	}
	return pauses, seconds
}

// chain returns the events of a kind that last and follow one another. The
// watch writes splits by kilometre and by mile over each other, and the shorter
// ones are taken.
func (d *draft) chain(kind string, span fitness.Span) []event {
	var chain []event
	for _, e := range d.events {
		if e.kind != kind || e.durationS == 0 || !span.Contains(e.at) {
			continue
		}
		if n := len(chain); n == 0 || e.at.After(chain[n-1].at) && !e.at.Add(slack).Before(chain[n-1].end()) {
			chain = append(chain, e)
		}
	}
	return chain
}

// marked returns the laps between events that only mark a lap's end.
func (d *draft) marked(span fitness.Span) []event {
	var laps []event
	from := span.Start
	for _, e := range d.events {
		if e.kind == "Lap" && e.durationS == 0 && e.at.After(from) && !e.at.After(span.End) {
			e.at, e.durationS, from = from, e.at.Sub(from).Seconds(), e.at
			laps = append(laps, e)
		}
	}
	return laps
}

func (d *draft) laps(span fitness.Span) []fitness.Lap {
	events := d.chain("Lap", span)
	if len(events) == 0 {
		events = d.marked(span)
		if n := len(events); n > 0 && span.End.Sub(events[n-1].end()) > slack {
			events = append(events, event{at: events[n-1].end(), durationS: span.End.Sub(events[n-1].end()).Seconds()})
		}
	}
	if len(events) == 0 {
		events = d.chain("Segment", span)
	}
	var laps []fitness.Lap
	for _, e := range events {
		laps = append(laps, e.lap())
	}
	return laps
}

// poolLaps reads a pool swim, where a lap event is one length and a segment
// is the lengths between two rests.
func (d *draft) poolLaps(span fitness.Span, poolLengthM *float64) (lengths []fitness.Length, laps []fitness.Lap) {
	events := d.chain("Lap", span)
	if len(events) == 0 {
		events = d.marked(span)
	}
	for _, e := range events {
		length := fitness.Length{Start: e.at, TimerS: e.durationS, Stroke: e.stroke}
		// SWOLF is a length's seconds plus its strokes.
		if strokes := math.Round(e.swolf - e.durationS); strokes > 0 && strokes < 1000 {
			length.Strokes = new(int(strokes))
		}
		lengths = append(lengths, length)
	}
	for _, set := range d.chain("Segment", span) {
		lap, count := set.lap(), 0
		for ; len(events) > 0 && events[0].at.Add(slack).Before(set.end()); events = events[1:] {
			if events[0].at.Add(slack).Before(set.at) {
				continue
			}
			if count++; count == 1 {
				lap.Stroke = events[0].stroke
			} else if lap.Stroke != events[0].stroke {
				lap.Stroke = "mixed"
			}
		}
		if poolLengthM != nil && count > 0 {
			lap.Totals.DistanceM = new(float64(count) * *poolLengthM)
		}
		laps = append(laps, lap)
	}
	return lengths, laps
}
