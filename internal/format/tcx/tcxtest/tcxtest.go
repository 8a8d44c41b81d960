// Package tcxtest builds made-up TCX files for tests.
package tcxtest

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"math"
	"time"
)

// Activity is a workout of one lap, with a point each second from Start to
// Start plus Seconds. A reading left at zero is not written.
type Activity struct {
	// Sport is "Running", "Biking" or "Other"; the default is "Running".
	Sport string
	// Start is written with its offset; the default is 2025-03-04T07:00:00Z.
	Start time.Time
	// Seconds is the timer time; the default is 600.
	Seconds int
	// Device and UnitID name the creator.
	Device string
	UnitID uint32
	Notes  string

	HeartRate int
	Power     int
	SpeedMps  float64
	// Track adds positions, due north from 45° N, 7° E at SpeedMps.
	Track bool
}

// Bytes returns the file.
func (a Activity) Bytes() []byte {
	const metresPerDegree = 6371008.8 * math.Pi / 180
	start, seconds := cmp.Or(a.Start, time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC)), cmp.Or(a.Seconds, 600)
	var file bytes.Buffer
	write := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&file, format, args...)
		}
	}
	write(true, `<?xml version="1.0" encoding="UTF-8"?>
<TrainingCenterDatabase xmlns="http://www.garmin.com/xmlschemas/TrainingCenterDatabase/v2" xmlns:x="http://www.garmin.com/xmlschemas/ActivityExtension/v2">
<Activities><Activity Sport="%s"><Id>%s</Id><Lap StartTime="%[2]s">
<TotalTimeSeconds>%d</TotalTimeSeconds><DistanceMeters>%.2f</DistanceMeters><Intensity>Active</Intensity><Track>
`, html.EscapeString(cmp.Or(a.Sport, "Running")), start.Format(time.RFC3339), seconds, a.SpeedMps*float64(seconds))
	for second := range seconds + 1 {
		metres := a.SpeedMps * float64(second)
		write(true, "<Trackpoint><Time>%s</Time>", start.Add(time.Duration(second)*time.Second).Format(time.RFC3339))
		write(a.Track, "<Position><LatitudeDegrees>%.8f</LatitudeDegrees><LongitudeDegrees>7</LongitudeDegrees></Position>", 45+metres/metresPerDegree)
		write(a.SpeedMps > 0, "<DistanceMeters>%.2f</DistanceMeters>", metres)
		write(a.HeartRate > 0, "<HeartRateBpm><Value>%d</Value></HeartRateBpm>", a.HeartRate)
		write(a.Power > 0, "<Extensions><x:TPX><x:Watts>%d</x:Watts></x:TPX></Extensions>", a.Power)
		write(true, "</Trackpoint>\n")
	}
	write(true, "</Track></Lap>\n")
	write(a.Notes != "", "<Notes>%s</Notes>\n", html.EscapeString(a.Notes))
	write(a.Device != "" || a.UnitID != 0, "<Creator><Name>%s</Name><UnitId>%d</UnitId></Creator>\n", html.EscapeString(a.Device), a.UnitID)
	write(true, "</Activity></Activities></TrainingCenterDatabase>\n")
	return file.Bytes()
}
