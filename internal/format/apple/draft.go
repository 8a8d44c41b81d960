package apple

import (
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/xmltext"
)

// Limits on what workouts may claim, since they are held until the file ends.
const (
	maxHeldBytes = 96 << 20
	// These three are for one workout.
	maxEvents     = 20_000
	maxActivities = 1000
	maxRoutes     = 100

	workoutBytes, lapBytes, locationBytes = 1000, 200, 24
)

// stretch is a workout, or one of the activities inside it.
type stretch struct {
	span   fitness.Span
	kind   string
	totals fitness.Totals
	// The distances are in metres, by the way they were covered.
	onFoot, cycled, swum, otherwise float64
	steps                           float64
}

// draft is the workout that is being read.
type draft struct {
	stretch
	line       int
	source     fitness.Source
	activities []stretch
	events     []event
	paths      []string
	route      []location

	inActivity, inEvent, inRoute, tooLong bool

	zone        *time.Location
	indoor      bool
	water       string
	poolLengthM *float64
}

func (p *parser) beginWorkout() {
	if whole, ok := p.stretch("a workout"); ok {
		whole.totals.DistanceM = p.measure(attrDistance, attrDistanceUnit, healthkit.Metres)
		whole.totals.EnergyKcal = p.measure(attrEnergy, attrEnergyUnit, healthkit.Kilocalories)
		p.draft = &draft{stretch: whole, line: p.line(), source: p.writer().Source}
	}
}

func (p *parser) stretch(what string) (stretch, bool) {
	start, end, ok := p.span(what)
	if !ok {
		return stretch{}, false
	}
	timer := p.measure(attrDuration, attrDurationUnit, healthkit.Seconds)
	if end == start && timer != nil && *timer > 0 && *timer < math.MaxInt32 {
		end.Unix += int64(*timer)
	}
	if !healthkit.Believable(start, end) {
		p.problemf(p.line(), "%s has an impossible time", what)
		return stretch{}, false
	}
	elapsed := float64(end.Unix - start.Unix)
	const roundingS = 60
	if timer != nil && *timer > elapsed+roundingS {
		p.problemf(p.line(), "the duration of %s is longer than the time from its start to its end", what)
		timer = nil
	}
	return stretch{
		span:   fitness.Span{Start: start.UTC(), End: end.UTC()},
		kind:   strings.TrimPrefix(p.text(attrWorkoutType), "HKWorkoutActivityType"),
		totals: fitness.Totals{TimerS: timer, ElapsedS: &elapsed},
	}, true
}

// measure reads a figure whose unit is in another attribute. It is nil when the
// tag has none, or one that is unreadable and so is reported.
func (p *parser) measure(attr, unitAttr attribute, unit healthkit.Unit) *float64 {
	if len(p.raw(attr)) == 0 {
		return nil
	}
	number := p.number(attr)
	conversion, known := unit.From(p.text(unitAttr))
	switch {
	case math.IsNaN(number):
		p.problemf(p.line(), "the %s in a workout is not a number", attributeNames[attr])
	case known:
		return figure(conversion.Of(number))
	case number != 0:
		p.problemf(p.line(), "the %s in a workout has the unknown unit %s", attributeNames[attr], quoted(p.raw(unitAttr)))
	}
	return nil
}

func (p *parser) workoutChild() {
	d, opens := p.draft, p.shape == opening
	switch p.element {
	case elemActivity:
		if d.inActivity = opens; p.shape != closing && d.fits(len(d.activities) < maxActivities) {
			// One that is unreadable still takes its own statistics with it.
			activity, _ := p.stretch("a part of a workout")
			d.activities = append(d.activities, activity)
		}
	case elemEvent:
		d.inEvent = p.shape != closing && d.fits(len(d.events) < maxEvents) && p.event() && opens
	case elemRoute:
		d.inRoute = opens
	}
	if p.shape == closing {
		return
	}
	switch p.element {
	case elemStatistics:
		if !d.inActivity {
			p.statistics(&d.stretch)
		} else if !d.tooLong {
			p.statistics(&d.activities[len(d.activities)-1])
		}
	case elemMetadata:
		p.workoutMetadata()
	case elemFile:
		// Cleaning from the root keeps the path inside the export.
		name := path.Clean("/" + strings.ReplaceAll(p.text(attrPath), `\`, "/"))[1:]
		if name != "" && !slices.Contains(d.paths, name) && d.fits(len(d.paths) < maxRoutes) {
			d.paths = append(d.paths, name)
		}
	case elemLocation:
		if d.fits(p.heldBytes+(len(d.route)+workoutBytes)*locationBytes < maxHeldBytes*3/4) {
			p.location()
		}
	}
}

func (d *draft) fits(room bool) bool {
	d.tooLong = d.tooLong || !room
	return room
}

func (p *parser) statistics(s *stretch) {
	of := func(attr attribute, unit healthkit.Unit) *float64 { return p.measure(attr, attrUnit, unit) }
	sum := func(into *float64, unit healthkit.Unit) {
		if total := of(attrSum, unit); total != nil {
			*into = *total
		}
	}
	var found fitness.Totals
	switch name := identifier(p.text(attrType)); name {
	case "ActiveEnergyBurned":
		found.EnergyKcal = of(attrSum, healthkit.Kilocalories)
	case "HeartRate":
		found.AvgHRBpm, found.MaxHRBpm = of(attrAverage, healthkit.PerMinute), of(attrMaximum, healthkit.PerMinute)
	case "RunningPower", "CyclingPower":
		found.AvgPowerW, found.MaxPowerW = of(attrAverage, healthkit.Watts), of(attrMaximum, healthkit.Watts)
	case "RunningSpeed", "CyclingSpeed":
		found.MaxSpeedMps = of(attrMaximum, healthkit.MetresPerSecond)
	case "CyclingCadence":
		found.AvgCadenceRpm = of(attrAverage, healthkit.PerMinute)
	case "SwimmingStrokeCount":
		found.Strokes = of(attrSum, healthkit.Count)
	case "StepCount":
		sum(&s.steps, healthkit.Count)
	case "DistanceWalkingRunning":
		sum(&s.onFoot, healthkit.Metres)
	case "DistanceCycling":
		sum(&s.cycled, healthkit.Metres)
	case "DistanceSwimming":
		sum(&s.swum, healthkit.Metres)
	default:
		if strings.HasPrefix(name, "Distance") {
			sum(&s.otherwise, healthkit.Metres)
		}
	}
	found.Fill(s.totals)
	s.totals = found
}

func (p *parser) workoutMetadata() {
	d, key := p.draft, p.text(attrKey)
	if d.inEvent {
		p.eventMetadata(key, &d.events[len(d.events)-1])
		return
	}
	// metres reads a value such as "418 cm".
	metres := func() *float64 {
		number, unit, _ := strings.Cut(p.text(attrValue), " ")
		value := figure(healthkit.Metres.Convert(xmltext.Number(number), unit))
		if value == nil {
			p.problemf(p.line(), "the %s of a workout is not a length like 25 m", key)
		}
		return value
	}
	switch {
	case key == "HKLapLength":
		d.poolLengthM = metres()
	case key == "HKSwimmingLocationType":
		d.water = map[string]string{"1": "pool", "2": "open_water"}[p.text(attrValue)]
	case d.inActivity, d.inRoute:
	case key == "HKTimeZone":
		d.zone = p.zone(p.raw(attrValue))
	case key == "HKIndoorWorkout":
		d.indoor = p.number(attrValue) == 1
	case key == "HKElevationAscended":
		d.totals.AscentM = metres()
	case key == "HKElevationDescended":
		d.totals.DescentM = metres()
	}
}

func (p *parser) location() {
	at, ok := p.time(attrDate)
	lat, lon := p.number(attrLatitude), p.number(attrLongitude)
	if !ok || !healthkit.Believable(at, at) || !(math.Abs(lat) <= 90 && math.Abs(lon) <= 180) {
		p.problemf(p.line(), "a point of a route has no readable time or place")
		return
	}
	p.draft.route = append(p.draft.route, location{
		second: uint32(at.Unix), lat: int32(math.Round(lat * perDegree)), lon: int32(math.Round(lon * perDegree)),
		altitude: float32(p.number(attrAltitude)), speed: float32(p.number(attrSpeed)),
	})
}

func (p *parser) finishWorkout() {
	d := p.draft
	p.draft = nil
	switch {
	case p.cutOff: // its totals come last, and half of them would pass for all
		p.problemf(d.line, "the file ends inside a workout")
		return
	case d.tooLong:
		p.problemf(d.line, "a workout has more laps or route points than can be kept, so the rest were left out")
	}
	p.heldBytes += len(d.route) * locationBytes
	for _, w := range d.workouts() {
		rec := &w.Recording
		size := workoutBytes + lapBytes*(len(rec.Laps)+len(rec.Lengths)+len(rec.Pauses)) + len(strings.Join(w.RoutePaths, ""))
		if p.heldBytes+size > maxHeldBytes {
			p.problemf(d.line, "the file has more workouts than can be kept")
			return
		}
		p.heldBytes += size
		p.keep(w)
	}
}

// keep gives each workout a key of its own. Apps write some workouts twice;
// the fuller copy stays.
func (p *parser) keep(w Workout) {
	i, met := p.workoutAt[w.Recording.Key()]
	if met && p.workouts[i].Recording.Sport != w.Recording.Sport {
		w.Recording.Device.ID += "#" + string(w.Recording.Sport)
		i, met = p.workoutAt[w.Recording.Key()]
	}
	if !met {
		p.workoutAt[w.Recording.Key()] = len(p.workouts)
		p.workouts = append(p.workouts, w)
		return
	}
	old := p.workouts[i]
	longer, routed := w.Span().Duration()-old.Span().Duration(), len(w.RoutePaths)+len(w.route) > len(old.RoutePaths)+len(old.route)
	if longer > 0 || longer == 0 && routed {
		p.workouts[i] = w
	}
}
