// Package track turns the timed points of a TCX or GPX file into samples. It
// weeds out the points that would bend a total, and bounds what a file can claim.
package track

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/xmltext"
)

// Point is what a file says about one moment.
type Point struct {
	// Time is as written, or "" when the point has none.
	Time string
	Line int
	// Lat and Lon are in degrees and Odometer in metres; NaN means none.
	Lat, Lon, Odometer float64
	readings           []reading
}

type reading struct {
	channel fitness.Channel
	value   float64
}

// NewPoint returns a point without readings.
func NewPoint(line int) Point {
	return Point{Line: line, Lat: math.NaN(), Lon: math.NaN(), Odometer: math.NaN()}
}

// Set records a reading. NaN is dropped.
func (p *Point) Set(c fitness.Channel, value float64) {
	switch {
	case math.IsNaN(value):
	case c == fitness.Distance:
		p.Odometer = value
	case len(p.readings) < 2*fitness.MaxChannels:
		if p.readings == nil {
			p.readings = make([]reading, 0, 4)
		}
		p.readings = append(p.readings, reading{c, value})
	}
}

// Has reports whether Set has recorded a reading of the channel.
func (p *Point) Has(c fitness.Channel) bool {
	return slices.ContainsFunc(p.readings, func(r reading) bool { return r.channel == c })
}

// point is a Point that has a time.
type point struct {
	ms                 int64
	offsetS            int32
	run, part          int32
	lat, lon, odometer float64
	readings           []reading
	// resumes marks the first point after a break.
	resumes bool
}

func (p point) time() time.Time { return time.UnixMilli(p.ms).UTC() }

// Track collects the points of one workout. The zero value is ready.
type Track struct {
	points    []point
	run, part int32
	// untimed points have no time; unreadable ones have something else there.
	untimed, unreadable int
	badTime             error
}

// Break says that recording stopped between the last point and the next.
func (t *Track) Break() {
	t.run++
	t.part++
}

// Part starts a stretch, such as a lap, in which the odometer may start again
// from zero. It returns the number that Spans knows the stretch by.
func (t *Track) Part() int {
	t.part++
	return int(t.part)
}

// Add takes the next point. One without a usable time is only counted.
func (t *Track) Add(p Point) {
	at, ok := xmltext.Time(p.Time)
	switch {
	case p.Time != "" && !ok:
		if t.unreadable++; t.badTime == nil {
			t.badTime = BadTime(p.Line, p.Time)
		}
		return
	case !Believable(at):
		t.untimed++
		return
	}
	// 0°, 0° is how devices write "no fix".
	if !(math.Abs(p.Lat) <= 90 && math.Abs(p.Lon) <= 180) || p.Lat == 0 && p.Lon == 0 {
		p.Lat, p.Lon = math.NaN(), math.NaN()
	}
	if !(p.Odometer >= 0 && p.Odometer <= maxOdometerM) {
		p.Odometer = math.NaN()
	}
	_, offset := at.Zone()
	t.points = append(t.points, point{
		ms: at.UnixMilli(), offsetS: int32(offset), run: t.run, part: t.part,
		lat: p.Lat, lon: p.Lon, odometer: p.Odometer, readings: p.readings,
	})
}

// BadTime is the error for text that stands where a time should.
func BadTime(line int, text string) error {
	return fitness.Errorf(fitness.Invalid, "line %d: %q is not a time like 2025-03-04T07:00:00Z", line, fitness.CleanLine(text, 40))
}

// Believable rules out the placeholders that programs write for "no time",
// such as the year 1.
func Believable(t time.Time) bool { return t.Unix() >= 0 && t.Year() < 2100 }

// ClockUnset reports whether t counts from a clock's zero: 1970 for most
// programs, 1980 for GPS and the end of 1989 for Garmin's devices.
func ClockUnset(t time.Time) bool { return t.Year() <= 1990 }

// Len is the number of points added, with or without a time.
func (t *Track) Len() int { return len(t.points) + t.untimed + t.unreadable }

// Timed reports whether at least half of the points have a time.
func (t *Track) Timed() bool { return len(t.points) > 0 && 2*len(t.points) >= t.Len() }

// Err is an Invalid error when unreadable times are the rule, not the exception.
func (t *Track) Err() error {
	if t.unreadable > len(t.points) {
		return t.badTime
	}
	return nil
}

// Trace is a finished track.
type Trace struct {
	Samples fitness.Samples
	// Breaks are the times between a Break's two points.
	Breaks []fitness.Span
	// OffsetS is the first point's offset from UTC, unless that is zero.
	OffsetS *int
	points  []point
}

// Finish sorts and cleans the points, and uses the track up. The samples have
// a distance wherever the file gives an odometer or positions.
func (t *Track) Finish(sport fitness.Sport) (Trace, error) {
	points := dropMisplaced(t.points)
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(a.ms, b.ms) })
	points = dropStrays(points)
	if len(points) == 0 {
		return Trace{}, nil
	}
	trace := Trace{Breaks: markBreaks(points), points: points}
	if offset := int(points[0].offsetS); offset != 0 {
		trace.OffsetS = &offset
	}
	dropSpikes(points)
	settleDistance(points)
	settleSpeed(points)
	settleCadence(points, sport)

	var samples fitness.SamplesBuilder
	for _, p := range points {
		samples.At(p.time())
		samples.Set(fitness.Latitude, p.lat)
		samples.Set(fitness.Longitude, p.lon)
		samples.Set(fitness.Distance, p.odometer)
		for _, r := range p.readings {
			samples.Set(r.channel, r.value)
		}
	}
	if err := samples.Err(); err != nil {
		return Trace{}, err
	}
	trace.Samples = samples.Samples()
	return trace, nil
}

// Span is the time from the first point to the last; zero without points.
func (t Trace) Span() fitness.Span { return t.Spans([]int{0})[0] }

// Spans returns, for each stretch that Part began, the time from its first
// point to its last. Parts must be the numbers that Part returned, in order.
func (t Trace) Spans(parts []int) []fitness.Span {
	spans := make([]fitness.Span, len(parts))
	for _, p := range t.points {
		next, _ := slices.BinarySearch(parts, int(p.part)+1)
		if next == 0 {
			continue
		}
		span := &spans[next-1]
		if span.End = p.time().Truncate(time.Second); span.Start.IsZero() {
			span.Start = span.End
		}
	}
	return spans
}
