package tcx

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/track"
	"github.com/musette/musette/internal/format/xmltext"
)

// maxLaps is the most laps of one activity.
const maxLaps = 10_000

func (p *parser) activity(start xmltext.Element) error {
	a := activity{line: start.Line}
	a.Sport, a.SubSport, _ = fitness.ParseSport(p.xml.Attr("sport"))
	faults := p.xml.Faults()
	for e := range p.xml.Children() {
		switch e.Name {
		case "id":
			a.id = p.xml.Value()
		case "lap":
			if len(a.laps) == maxLaps {
				return fitness.Errorf(fitness.TooLarge, "line %d: an activity has more than %d laps", e.Line, maxLaps)
			}
			a.laps = append(a.laps, p.lap(e, &a.points))
		case "track":
			a.loose = true
			p.track(&a.points)
		case "notes":
			a.Notes = p.xml.Text()
		case "name":
			a.Name = p.xml.Text()
		case "training":
			p.training(&a)
		case "creator":
			a.Device = p.device()
		}
	}
	a.Recovered = p.xml.Faults() > faults
	return p.add(&a)
}

// transition reads a lap that stands by itself between two legs.
func (p *parser) transition(start xmltext.Element) error {
	a := activity{line: start.Line}
	faults := p.xml.Faults()
	a.laps = []lap{p.lap(start, &a.points)}
	a.Sport, a.Recovered = fitness.Transition, p.xml.Faults() > faults
	return p.add(&a)
}

func (p *parser) add(a *activity) error {
	rec, err := a.recording()
	if fitness.Is(err, fitness.NoData) {
		p.reason = err.Error()
		return nil
	}
	if err != nil {
		return err
	}
	return p.file.Add(rec)
}

// training reads the plan's name. Polar puts its sport there, which is finer
// than the three that TCX knows; Garmin puts the workout's name.
func (p *parser) training(a *activity) {
	for leaf, name := range p.xml.Leaves() {
		if leaf.Name != "name" {
			continue
		}
		switch sport, sub, ok := fitness.ParseSport(name); {
		case !ok:
			a.Name = cmp.Or(a.Name, name)
		case !a.Sport.Known(), sport == a.Sport && a.SubSport == "":
			a.Sport, a.SubSport = sport, sub
		}
	}
}

var serial = regexp.MustCompile(`(?i)\(?(unit ?id|serial)\W*\w+\)?|\(?\b\d{6,}\b\)?`)

func (p *parser) device() fitness.Device {
	var name, unit string
	for e := range p.xml.Children() {
		switch e.Name {
		case "name":
			name = fitness.CleanLine(p.xml.Text(), fitness.MaxName)
		case "unitid":
			unit = strings.TrimLeft(p.xml.Value(), "0")
		}
	}
	return fitness.Device{Name: serial.ReplaceAllString(name, ""), ID: cmp.Or(unit, name)}
}

func (p *parser) lap(start xmltext.Element, points *track.Track) lap {
	l := lap{line: start.Line, startText: p.xml.Attr("starttime"), part: points.Part()}
	tracks := 0
	for e := range p.xml.Children() {
		switch e.Name {
		case "track":
			if tracks++; tracks > 1 {
				points.Break()
			}
			p.track(points)
		case "trackpoint":
			points.Add(p.point(e))
		case "intensity":
			l.Intensity = intensity(p.xml.Value())
		case "notes":
			l.notes = p.xml.Text()
		case "extensions":
			for leaf, value := range p.xml.Leaves() {
				l.set(leaf, value)
			}
		default:
			l.set(e, p.xml.Value())
		}
	}
	return l
}

func intensity(text string) string {
	switch text = strings.ToLower(text); text {
	case "resting":
		return "rest"
	case "active", "rest", "warmup", "cooldown", "recovery":
		return text
	}
	return ""
}

// set keeps one of a lap's figures, if it lies in the range of real ones.
func (l *lap) set(e xmltext.Element, text string) {
	number := xmltext.Number(text)
	keep := func(figure **float64, low, high float64) bool {
		ok := number >= low && number <= high
		if ok {
			*figure = &number
		}
		return ok || text == ""
	}
	t, sound := &l.Totals, true
	switch e.Name {
	case "totaltimeseconds":
		sound = keep(&t.TimerS, 0, 366*86400)
	case "distancemeters":
		sound = keep(&t.DistanceM, 0, 4e7)
	case "calories":
		l.badEnergy = !keep(&t.EnergyKcal, 0, 65534)
	case "averageheartratebpm":
		keep(&t.AvgHRBpm, 1, 254)
	case "maximumheartratebpm":
		keep(&t.MaxHRBpm, 1, 254)
	case "cadence", "avgruncadence":
		keep(&t.AvgCadenceRpm, 1, 254)
	case "avgspeed":
		keep(&t.AvgSpeedMps, 0, 400)
	case "maximumspeed":
		keep(&t.MaxSpeedMps, 0, 400)
	case "avgwatts":
		keep(&t.AvgPowerW, 0, 1e4)
	case "maxwatts":
		keep(&t.MaxPowerW, 0, 1e4)
	}
	if !sound {
		l.badSum = fitness.Errorf(fitness.Invalid, "line %d: %q is not a value for <%s>", e.Line, fitness.CleanLine(text, 40), e.Spelling)
	}
}

func (p *parser) track(points *track.Track) {
	for e := range p.xml.Children() {
		if e.Name == "trackpoint" {
			points.Add(p.point(e))
		}
	}
}

func (p *parser) point(start xmltext.Element) track.Point {
	point := track.NewPoint(start.Line)
	for leaf, text := range p.xml.Leaves() {
		if leaf.Name == "time" {
			point.Time, point.Line = text, leaf.Line
			continue
		}
		number := xmltext.Number(text)
		if math.IsNaN(number) {
			continue
		}
		switch leaf.Name {
		case "latitudedegrees":
			point.Lat = number
		case "longitudedegrees":
			point.Lon = number
		case "altitudemeters":
			point.Set(fitness.Altitude, number)
		case "distancemeters":
			point.Set(fitness.Distance, number)
		case "heartratebpm":
			point.Set(fitness.HeartRate, number)
		case "cadence", "runcadence":
			// Some write both, with a zero for the one that does not apply.
			if number > 0 || !point.Has(fitness.Cadence) {
				point.Set(fitness.Cadence, number)
			}
		case "speed":
			point.Set(fitness.Speed, number)
		case "watts", "power":
			point.Set(fitness.Power, number)
		case "temperature":
			point.Set(fitness.Temperature, number)
		case "":
		default:
			point.Set(fitness.ExtraChannel("ext", leaf.Spelling, ""), number)
		}
	}
	return point
}
