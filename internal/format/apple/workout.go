package apple

import (
	"maps"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

// Workout is a workout, or one leg of a multisport workout, before its route
// and sensor readings are joined to it.
type Workout struct {
	// Recording has no samples and is not completed.
	Recording fitness.Recording
	// RoutePaths name GPX files, relative to the export's folder.
	RoutePaths []string
	Source     fitness.Source
	// route holds the points that old exports write into the XML itself.
	route []location
}

// location is kept small because all of an export's are held at once.
type location struct {
	second uint32
	// lat and lon are in units of 1/perDegree.
	lat, lon        int32
	altitude, speed float32
}

const perDegree = 1e7

// Span is the time from the workout's start to its end.
func (w Workout) Span() fitness.Span { return w.Recording.Span() }

// Metrics lists the metrics whose readings during Span belong to the workout.
func (w Workout) Metrics() []fitness.Metric { return slices.Sorted(maps.Keys(w.channels())) }

func (w Workout) channels() map[fitness.Metric]fitness.Channel {
	channels := map[fitness.Metric]fitness.Channel{fitness.HeartRateAll: fitness.HeartRate}
	switch w.Recording.Sport {
	case fitness.Running:
		channels[fitness.RunningPower] = fitness.Power
		channels[fitness.RunningSpeed] = fitness.Speed
		channels[fitness.RunningStride] = fitness.StepLength
		channels[fitness.RunningBounce] = fitness.VerticalOscillation
		channels[fitness.RunningContact] = fitness.GroundContact
	case fitness.Cycling:
		channels[fitness.CyclingPower] = fitness.Power
		channels[fitness.CyclingSpeed] = fitness.Speed
		channels[fitness.CyclingCadence] = fitness.Cadence
	}
	return channels
}

// Join returns the completed recording, with the part of the routes and of the
// readings that lies inside Span as its samples. The workout's own totals win.
// It changes neither the workout nor its arguments.
func (w Workout) Join(routes []fitness.Recording, readings map[fitness.Metric][]fitness.Reading) fitness.Recording {
	var inline fitness.SamplesBuilder
	for _, l := range w.route {
		inline.At(time.Unix(int64(l.second), 0))
		inline.Set(fitness.Latitude, float64(l.lat)/perDegree)
		inline.Set(fitness.Longitude, float64(l.lon)/perDegree)
		inline.Set(fitness.Altitude, float64(l.altitude))
		inline.Set(fitness.Speed, float64(l.speed))
	}
	tracks := []fitness.Samples{inline.Samples()}
	for _, route := range routes {
		tracks = append(tracks, route.Samples)
	}
	sensors := map[fitness.Channel][]fitness.Reading{}
	for metric, channel := range w.channels() {
		sensors[channel] = readings[metric]
	}

	rec := w.Recording
	rec.Laps, rec.Pauses = slices.Clone(rec.Laps), slices.Clone(rec.Pauses)
	rec.Samples = healthkit.Samples(w.Span(), tracks, sensors)
	rec.Complete()
	return rec
}
