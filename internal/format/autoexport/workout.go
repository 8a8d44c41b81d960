package autoexport

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/track"
)

const (
	// maxRows bounds a workout's route and its heart rates: a week at 1 Hz.
	maxRows = 7 * 86400
	// maxReadings bounds the samples of all workouts of one body.
	maxReadings = 12 << 20
)

// draft is the workout that is being read.
type draft struct {
	number     int
	name       string
	start, end healthkit.Time
	indoor     bool
	place      string
	totals     fitness.Totals
	// summedKcal is the sum of the energy series, for want of a total.
	summedKcal  *float64
	poolLengthM *float64
	route       fitness.SamplesBuilder
	routeRows   int
	beats       []fitness.Reading
	topBeat     float64
}

func (p *parser) workout(number int) {
	d := &draft{number: number}
	for key := range p.members() {
		p.workoutMember(key, d)
	}
	if !healthkit.Believable(d.start, d.end) {
		p.problemf("workout %d: its start or end is not a possible date like %s", number, healthkit.TimeExample)
	} else if p.err == nil {
		p.keep(d.recording())
	}
}

// measure converts a figure. It is nil when there is none, or when its unit
// is unknown, which is reported.
func (p *parser) measure(d *draft, key string, q quantity, unit healthkit.Unit) *float64 {
	if math.IsNaN(q.value) {
		return nil
	}
	conversion, known := unit.From(q.unit)
	if !known {
		if q.value != 0 {
			p.problemf("workout %d: %s has the unknown unit %q", d.number, key, fitness.CleanLine(q.unit, 40))
		}
		return nil
	}
	return new(conversion.Of(q.value))
}

func (p *parser) workoutMember(key string, d *draft) {
	t := &d.totals
	set := func(into **float64, unit healthkit.Unit) {
		*into = cmp.Or(p.measure(d, key, p.quantity(), unit), *into)
	}
	switch key {
	case "name":
		d.name = p.text()
	case "start":
		d.start = p.time()
	case "end":
		d.end = p.time()
	case "duration":
		q := p.quantity()
		t.TimerS = p.measure(d, key, quantity{q.value, cmp.Or(q.unit, "s")}, healthkit.Seconds)
	case "isindoor":
		text := strings.ToLower(p.text())
		d.indoor = text == "true" || text == "1"
	case "location":
		d.place = fitness.Slug(p.text())
	case "distance":
		set(&t.DistanceM, healthkit.Metres)
	case "activeenergyburned":
		set(&t.EnergyKcal, healthkit.Kilocalories)
	case "activeenergy": // a total in version 1, a series in version 2
		for range p.items() {
			if kcal := p.measure(d, key, p.quantity(), healthkit.Kilocalories); kcal != nil {
				d.summedKcal = new(*kcal + *cmp.Or(d.summedKcal, new(0.0)))
			}
		}
	case "avgheartrate":
		set(&t.AvgHRBpm, healthkit.PerMinute)
	case "maxheartrate":
		set(&t.MaxHRBpm, healthkit.PerMinute)
	case "heartrate":
		for key := range p.members() {
			switch key {
			case "avg":
				set(&t.AvgHRBpm, healthkit.PerMinute)
			case "max":
				set(&t.MaxHRBpm, healthkit.PerMinute)
			}
		}
	case "elevationup":
		set(&t.AscentM, healthkit.Metres)
	case "elevationdown":
		set(&t.DescentM, healthkit.Metres)
	case "elevation":
		p.elevation(d)
	case "totalswimmingstrokecount":
		set(&t.Strokes, healthkit.Count)
	case "laplength":
		set(&d.poolLengthM, healthkit.Metres)
	case "heartratedata":
		p.heartRates(d)
	case "route":
		p.route(d)
	}
}

func (p *parser) elevation(d *draft) {
	up, down, unit := math.NaN(), math.NaN(), ""
	for key := range p.members() {
		switch key {
		case "ascent":
			up = p.number()
		case "descent":
			down = p.number()
		case "units":
			unit = p.text()
		}
	}
	// Version 1 writes zeros for a climb that was not measured.
	if up > 0 {
		d.totals.AscentM = p.measure(d, "elevation", quantity{up, unit}, healthkit.Metres)
	}
	if down > 0 {
		d.totals.DescentM = p.measure(d, "elevation", quantity{down, unit}, healthkit.Metres)
	}
}

func (p *parser) heartRates(d *draft) {
	for number := range p.items() {
		var at healthkit.Time
		q, top := quantity{math.NaN(), "bpm"}, 0.0
		for key := range p.members() {
			switch key {
			case "date":
				at = p.time()
			case "qty", "avg":
				if value := p.number(); !math.IsNaN(value) {
					q.value = value
				}
			case "max":
				top = p.number()
			case "units":
				q.unit = cmp.Or(p.text(), q.unit)
			}
		}
		switch bpm := healthkit.PerMinute.Convert(q.value, q.unit); {
		case at.Unix == 0 || math.IsNaN(bpm):
			p.problemf("workout %d, heart rate %d: its date, value or unit is unreadable", d.number, number)
		case len(d.beats) == maxRows:
			p.tooLarge("heart rates of one workout")
		default:
			d.beats = append(d.beats, fitness.Reading{Start: at.Unix, End: at.Unix, Value: bpm})
			if top = healthkit.PerMinute.Convert(top, q.unit); top > d.topBeat {
				d.topBeat = top
			}
		}
	}
}

func (p *parser) route(d *draft) {
	for number := range p.items() {
		var at healthkit.Time
		lat, lon, altitude, speed := math.NaN(), math.NaN(), math.NaN(), math.NaN()
		for key := range p.members() {
			switch key {
			case "timestamp":
				at = p.time()
			case "lat", "latitude":
				lat = p.number()
			case "lon", "longitude":
				lon = p.number()
			case "altitude":
				altitude = p.number()
			case "speed":
				speed = p.number()
			}
		}
		switch d.routeRows++; {
		case at.Unix == 0 || !(math.Abs(lat) <= 90 && math.Abs(lon) <= 180):
			p.problemf("workout %d, route point %d: its time or place is unreadable", d.number, number)
		case d.routeRows > maxRows:
			p.tooLarge("points of one route")
		default:
			d.route.At(at.UTC())
			d.route.Set(fitness.Latitude, lat)
			d.route.Set(fitness.Longitude, lon)
			d.route.Set(fitness.Altitude, altitude)
			d.route.Set(fitness.Speed, speed)
		}
	}
}

// recording leaves out the workout's id, which only version 2 has, so that its
// key is its start in both. It names no device because the app does not.
func (d *draft) recording() fitness.Recording {
	const roundingS, longestPoolM = 60, 200
	rec := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderAutoExport, Format: fitness.Relayed, Start: d.start.UTC(), Totals: d.totals,
	}}
	if d.start.OffsetS != fitness.NoOffset {
		rec.OffsetS = new(int(d.start.OffsetS))
	}
	if rec.Sport, rec.SubSport = sportOf(d.name, d.place, d.indoor); !rec.Sport.Known() {
		rec.Name = d.name
	}
	if length := d.poolLengthM; rec.Sport == fitness.Swimming && rec.SubSport != "open_water" && length != nil && *length >= 5 && *length <= longestPoolM {
		rec.SubSport, rec.PoolLengthM = "pool", length
	}
	// Routes are a setting of the app, and a push without must not undo one with.
	rec.Incomplete = d.routeRows == 0
	t := &rec.Totals
	t.ElapsedS, t.EnergyKcal = new(float64(d.end.Unix-d.start.Unix)), cmp.Or(t.EnergyKcal, d.summedKcal)
	if t.TimerS != nil && *t.TimerS > *t.ElapsedS+roundingS {
		t.TimerS = nil
	}

	slices.SortStableFunc(d.beats, func(a, b fitness.Reading) int { return cmp.Compare(a.Start, b.Start) })
	if d.beatsAreRecovery() {
		d.beats, t.AvgHRBpm, t.MaxHRBpm = nil, nil, nil
	} else if t.MaxHRBpm == nil && d.topBeat > 0 {
		t.MaxHRBpm = &d.topBeat
	}
	if len(d.beats) > 1 && !slices.ContainsFunc(d.beats, func(r fitness.Reading) bool { return (r.Start-d.beats[0].Start)%60 != 0 }) {
		for i := range d.beats { // each is the mean of a minute
			d.beats[i].End += 60
		}
	}
	rec.Samples = healthkit.Samples(rec.Span(), []fitness.Samples{d.route.Samples()}, map[fitness.Channel][]fitness.Reading{fitness.HeartRate: d.beats})
	rec.Complete()
	return rec
}

// beatsAreRecovery knows a release of the app that sent the minutes after the
// workout as its heart rate, and worked out the mean and the peak from them.
func (d *draft) beatsAreRecovery() bool {
	const earlyS = 10
	n := len(d.beats)
	return n > 0 && d.beats[0].Start >= max(d.end.Unix-earlyS, d.start.Unix+1) && d.beats[n-1].Start >= d.end.Unix
}

// keep holds one workout for each key. Of two apps' copies, the fuller stays.
func (p *parser) keep(rec fitness.Recording) {
	size := func(r fitness.Recording) int { return len(r.Samples.Times) * (len(r.Samples.Series) + 1) }
	p.readings += size(rec)
	switch i, met := p.workoutAt[rec.Key()]; {
	case p.readings > maxReadings || len(p.workouts) == 5*track.MaxRecordings:
		p.tooLarge("workouts")
	case !met:
		p.workoutAt[rec.Key()] = len(p.workouts)
		p.workouts = append(p.workouts, rec)
	case size(rec) > size(p.workouts[i]):
		p.workouts[i] = rec
	}
}
