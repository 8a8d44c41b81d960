package autoexport

import (
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

// maxPoints bounds what is held of one metric, whose name and unit may come
// after its points. It is more than a body of 200 MB has.
const maxPoints = 3 << 20

// point is one entry of a metric. Its time is zero, and a value NaN, when it
// has no readable one.
type point struct {
	at healthkit.Time
	// value is the systolic pressure where there is a diastolic one.
	value, diastolic float64
	// onWrist says that a watch had a part in it.
	onWrist bool
}

const sleepName, pressureName = "sleep_analysis", "blood_pressure"

func isRead(name string) bool {
	_, known := healthkit.Pushed(name)
	return known || name == sleepName || name == pressureName
}

func (p *parser) metric(number int) {
	const nightPoints = 8 // a night weighs about as much as this many points
	var name, unit string
	var points []point
	var nights []night
	count := 0
	for key := range p.members() {
		switch key {
		case "name":
			name = fitness.Slug(p.text())
		case "units":
			unit = p.text()
		case "data":
			wanted := name == "" || isRead(name)
			for range p.items() {
				if count++; !wanted {
					continue
				}
				point, night := p.point()
				if night.isOne || name == sleepName {
					nights = append(nights, night)
				}
				if points = append(points, point); len(points)+nightPoints*len(nights) > maxPoints {
					p.tooLarge("points of one metric")
				}
			}
		}
	}
	switch {
	case p.err != nil, count == 0:
	case name == "":
		p.problemf("metric %d has no name", number)
	case name == sleepName:
		for range len(points) - len(nights) {
			p.problemf("%s: a point has no readable start and end", name)
		}
		p.sleep(nights, unit)
	case name == pressureName:
		low := slices.Clone(points)
		for i := range low {
			low[i].value = low[i].diastolic
		}
		p.series(name+"_systolic", unit, points)
		p.series(name+"_diastolic", unit, low)
	case isRead(name):
		p.series(name, unit, points)
	default:
		p.into.NotRead(name, count)
	}
}

func (p *parser) point() (point, night) {
	at, n := point{value: math.NaN(), diastolic: math.NaN()}, night{}
	mean := math.NaN()
	for key := range p.members() {
		switch key {
		case "date":
			at.at = p.time()
		case "qty", "systolic":
			if value := p.number(); !math.IsNaN(value) {
				at.value = value
			}
		case "avg":
			mean = p.number()
		case "diastolic":
			at.diastolic = p.number()
		default:
			p.nightMember(key, &n)
		}
	}
	if math.IsNaN(at.value) {
		at.value = mean
	}
	if at.at.Unix == 0 {
		at.at = n.segment.from
	}
	at.onWrist = strings.Contains(strings.ToLower(n.source), "watch")
	return at, n
}

// series takes a metric's points, now or once the body has shown its bucket.
func (p *parser) series(name, unit string, points []point) {
	quantity, _ := healthkit.Pushed(name)
	conversion, known := quantity.Unit.From(unit)
	if !known {
		p.problemf("%s has the unknown unit %q", name, fitness.CleanLine(unit, 40))
		return
	}
	s := series{name: name, points: points[:0]}
	s.MetricInfo, _ = quantity.Metric.Info()
	for i, point := range points {
		switch {
		case !healthkit.Believable(point.at, point.at):
			p.problemf("%s, point %d: the date is not one like %s", name, i+1, healthkit.TimeExample)
		case math.IsNaN(point.value):
			p.problemf("%s, point %d: the value is not a number", name, i+1)
		default:
			point.value = conversion.Of(point.value)
			s.points = append(s.points, point)
		}
	}
	if len(s.points) > 0 {
		p.place(s)
	}
}
