package history

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Steps are metrics through one day, on one clock.
type Steps struct {
	Step time.Duration
	// Starts has each step with data, in order and where it happened.
	Starts []time.Time
	// Values has for each metric a value per step, NaN for none: the sum of an
	// Amount, shared pro rata, and else the mean.
	Values [][]float64
}

// stepLengths divide a day into at most 1440, 720, … 1 steps.
var stepLengths = []int64{1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 240, 360, 720, 1440}

// Through lays a day's metrics on the shortest steps of which at most
// maxPoints have data.
func Through(metrics []MetricDay, day fitness.Date, zone *time.Location, maxPoints int) Steps {
	// The steps start at midnight where the athlete was.
	for _, metric := range metrics {
		if i := slices.IndexFunc(metric.Readings, func(r fitness.Reading) bool { return r.OffsetS != fitness.NoOffset }); i >= 0 {
			r := metric.Readings[i]
			if _, own := time.Unix(r.Start, 0).In(zone).Zone(); own != int(r.OffsetS) {
				zone = time.FixedZone("", int(r.OffsetS))
			}
			break
		}
	}
	var steps Steps
	for _, minutes := range stepLengths {
		if steps = inSteps(metrics, day.Midnight(zone), 60*minutes); len(steps.Starts) <= maxPoints {
			return steps
		}
	}
	return inSteps(metrics, day.Midnight(zone), 2*24*60*60) // a day of 25 hours in one point
}

func inSteps(metrics []MetricDay, midnight time.Time, stepS int64) Steps {
	stepOf := func(second int64) int64 { return max(0, second-midnight.Unix()) / stepS }
	byStep := map[int64][]mean{}
	add := func(step int64, column int, value float64) {
		if byStep[step] == nil {
			byStep[step] = make([]mean, len(metrics))
		}
		byStep[step][column].add(&value)
	}
	for column, metric := range metrics {
		for _, r := range metric.Readings {
			if metric.Rule != fitness.Amount || r.End == r.Start {
				add(stepOf((r.Start+r.End)/2), column, r.Value)
				continue
			}
			for from := r.Start; from < r.End; {
				to := min(r.End, midnight.Unix()+(stepOf(from)+1)*stepS)
				add(stepOf(from), column, r.Value*float64(to-from)/float64(r.End-r.Start))
				from = to
			}
		}
	}
	steps := Steps{Step: time.Duration(stepS) * time.Second, Values: make([][]float64, len(metrics))}
	for _, step := range slices.Sorted(maps.Keys(byStep)) {
		steps.Starts = append(steps.Starts, midnight.Add(time.Duration(step)*steps.Step))
		for column, m := range byStep[step] {
			value := m.sum
			if m.count == 0 {
				value = math.NaN()
			} else if metrics[column].Rule != fitness.Amount {
				value /= float64(m.count)
			}
			steps.Values[column] = append(steps.Values[column], value)
		}
	}
	return steps
}
