package gpx

import (
	"math"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/track"
	"github.com/musette/musette/internal/format/xmltext"
)

func (p *parser) point(start xmltext.Element) track.Point {
	point := track.NewPoint(start.Line)
	point.Lat, point.Lon = xmltext.Number(p.xml.Attr("lat")), xmltext.Number(p.xml.Attr("lon"))
	elevation := math.NaN()
	for e := range p.xml.Children() {
		switch e.Name {
		case "time":
			point.Time, point.Line = p.xml.Value(), e.Line
		case "ele":
			elevation = xmltext.Number(p.xml.Value())
		case "extensions", "trackpointextension":
			for leaf, value := range p.xml.Leaves() {
				if number := xmltext.Number(value); leaf.Name != "" && !math.IsNaN(number) {
					point.Set(p.extension(leaf), number)
				}
			}
		default: // GPX 1.0 has no <extensions>, so readings stand in the point itself.
			if c := channel(e.Name); c != "" {
				point.Set(c, xmltext.Number(p.xml.Value()))
			}
		}
	}
	point.Set(fitness.Altitude, elevation) // last, to win over an extension's
	return point
}

// channel knows the names that makers give to the catalogue's channels. They
// agree on the units: m, m/s, °C, W and counts per minute.
func channel(name string) fitness.Channel {
	switch name {
	case "hr", "heartrate", "heart_rate", "heartratebpm":
		return fitness.HeartRate
	case "cad", "cadence", "runcadence":
		return fitness.Cadence
	case "power", "powerinwatts", "watts", "pwr":
		return fitness.Power
	case "speed":
		return fitness.Speed
	case "distance", "dist", "distancemeters":
		return fitness.Distance
	case "atemp", "temp", "temperature":
		return fitness.Temperature
	case "altitude":
		return fitness.Altitude
	case "depth":
		return fitness.Depth
	}
	return ""
}

func (p *parser) extension(e xmltext.Element) fitness.Channel {
	if c := channel(e.Name); c != "" {
		return c
	}
	c, ok := p.extras[e.Name]
	if !ok {
		if c = fitness.ExtraChannel("ext", e.Spelling, ""); len(p.extras) < 1000 {
			p.extras[e.Name] = c
		}
	}
	return c
}
