// Package analysis is the training maths: what a workout's samples say, the
// thresholds in force, load, and trends over time. It does no I/O.
// docs/metrics.md gives each formula.
package analysis

import (
	"math"

	"github.com/musette/musette/internal/fitness"
)

const (
	// frozenReadings is the fewest equal readings that can be a frozen sensor. A
	// device that writes once a minute repeats a few by chance.
	frozenReadings = 30
	// frozenGapS without a reading ends a stretch: nothing is known of that time.
	frozenGapS = 60
)

// FrozenStretch is a time in which a body sensor repeated one value.
type FrozenStretch struct {
	Channel fitness.Channel
	// From and To are the Unix seconds of the first and the last equal reading.
	From, To int64
}

// frozenAfterS is the time for which no living body holds a channel's value,
// or 0 for a channel that a machine or a standstill can hold for ever.
func frozenAfterS(channel fitness.Channel) int64 {
	switch channel {
	case fitness.HeartRate, fitness.BreathingRate: // whole numbers, smoothed by the device
		return 300
	case fitness.Ventilation, fitness.TidalVolume:
		return 180
	}
	return 0
}

// Frozen finds the stretches in which heart rate, ventilation, breathing rate
// or tidal volume stood still for longer than a body does, by channel and time.
func Frozen(samples fitness.Samples) []FrozenStretch {
	var found []FrozenStretch
	for _, series := range samples.Series {
		least := frozenAfterS(series.Channel)
		if least == 0 {
			continue
		}
		stretch, held, readings := FrozenStretch{Channel: series.Channel}, math.NaN(), 0
		end := func() {
			if readings >= frozenReadings && stretch.To-stretch.From >= least {
				found = append(found, stretch)
			}
		}
		for i, value := range series.Values {
			if math.IsNaN(value) {
				continue
			}
			if value != held || samples.Times[i]-stretch.To > frozenGapS {
				end()
				stretch.From, held, readings = samples.Times[i], value, 0
			}
			stretch.To, readings = samples.Times[i], readings+1
		}
		end()
	}
	return found
}
