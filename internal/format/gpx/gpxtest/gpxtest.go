// Package gpxtest builds made-up GPX files for tests.
package gpxtest

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"math"
	"time"
)

// Activity is one track, due north from 45° N, 7° E, with a point each second
// from Start to Start plus Seconds. A reading left at zero is not written.
type Activity struct {
	// Sport is the track's type, such as "cycling"; the default is "running".
	Sport string
	// Start is written with its offset; the default is 2025-03-04T07:00:00Z.
	Start time.Time
	// Seconds is the duration; the default is 600.
	Seconds int
	// Device is the file's creator.
	Device      string
	Name, Notes string

	HeartRate int
	Power     int
	// SpeedMps spaces the points; at zero they all lie in one place.
	SpeedMps float64
	// Route leaves out the times, which makes the track no workout.
	Route bool
}

// Bytes returns the file.
func (a Activity) Bytes() []byte {
	const metresPerDegree = 6371008.8 * math.Pi / 180
	start := cmp.Or(a.Start, time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC))
	var file bytes.Buffer
	write := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&file, format, args...)
		}
	}
	write(true, `<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="%s" xmlns="http://www.topografix.com/GPX/1/1" xmlns:x="http://www.garmin.com/xmlschemas/TrackPointExtension/v1">
<trk>`, html.EscapeString(a.Device))
	write(a.Name != "", "<name>%s</name>", html.EscapeString(a.Name))
	write(a.Notes != "", "<desc>%s</desc>", html.EscapeString(a.Notes))
	write(true, "<type>%s</type><trkseg>\n", html.EscapeString(cmp.Or(a.Sport, "running")))
	for second := range cmp.Or(a.Seconds, 600) + 1 {
		write(true, `<trkpt lat="%.8f" lon="7">`, 45+a.SpeedMps*float64(second)/metresPerDegree)
		write(!a.Route, "<time>%s</time>", start.Add(time.Duration(second)*time.Second).Format(time.RFC3339))
		write(true, "<extensions>")
		write(a.Power > 0, "<power>%d</power>", a.Power)
		write(a.HeartRate > 0, "<x:TrackPointExtension><x:hr>%d</x:hr></x:TrackPointExtension>", a.HeartRate)
		write(true, "</extensions></trkpt>\n")
	}
	write(true, "</trkseg></trk></gpx>\n")
	return file.Bytes()
}
