package analysis

import (
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// smoothingS is the window of normalized power.
const smoothingS = 30

// curveSeconds are the durations of a power curve.
var curveSeconds = []int32{5, 15, 30, 60, 120, 180, 300, 480, 720, 1200, 1800, 3600, 7200, 14400}

// Normalized is the fourth root of the mean fourth power of the 30-second
// rolling mean of one value a second. Seconds without a reading are left out.
// It is nil for less than one window.
func Normalized(values []float64) *float64 {
	var window [smoothingS]float64
	var sum, total float64
	count := 0
	for _, value := range values {
		if !known(value) {
			continue
		}
		slot := count % smoothingS
		sum, window[slot] = sum+value-window[slot], value
		if count++; count >= smoothingS {
			total += sum * sum * sum * sum
		}
	}
	if count < smoothingS {
		return nil
	}
	return new(math.Sqrt(math.Sqrt(total/float64(count-smoothingS+1))) / smoothingS)
}

// meanMaximal gives the highest mean over each duration, on the clock: pauses
// and dropouts count as zero, so that neither can make a record. A duration
// needs as many seconds with a reading.
func meanMaximal(at []int32, values []float64, durations ...int32) []fitness.Best {
	if values == nil {
		return nil
	}
	sums, readings := make([]float64, len(values)+1), 0
	for i, value := range values {
		if sums[i+1] = sums[i]; known(value) {
			sums[i+1], readings = sums[i]+value, readings+1
		}
	}
	var curve []fitness.Best
	for _, duration := range durations {
		if int(duration) > readings {
			break
		}
		best, end := 0.0, 0
		for i := 0; end < len(at); i++ {
			for end < len(at) && at[end] < at[i]+duration {
				end++
			}
			if sum := sums[end] - sums[i]; sum > best {
				best = sum
			}
		}
		if best > 0 {
			curve = append(curve, fitness.Best{Over: float64(duration), Value: fitness.Round(best/float64(duration), 3)})
		}
	}
	return curve
}

// shown is the threshold that a curve proves: the largest of its values at the
// given points, each times its factor.
func shown(curve []fitness.Best, factors ...fitness.Best) *float64 {
	var most *float64
	for _, factor := range factors {
		i := slices.IndexFunc(curve, func(b fitness.Best) bool { return b.Over == factor.Over })
		if i >= 0 && (most == nil || curve[i].Value*factor.Value > *most) {
			most = new(curve[i].Value * factor.Value)
		}
	}
	return most
}

// shownByTime takes 95% of the best 20 minutes or all of the best hour, and of a
// curve that has them 93% of the best 15 minutes, since a 5 km race is over sooner.
func shownByTime(curve []fitness.Best) *float64 {
	return shown(curve, fitness.Best{Over: 900, Value: 0.93}, fitness.Best{Over: 1200, Value: 0.95}, fitness.Best{Over: 3600, Value: 1})
}

// Critical is the two-parameter model: a rate that can be held, and a reserve
// to spend above it. They are watts and joules, or m/s and metres.
type Critical struct{ Rate, Reserve float64 }

// FitCritical regresses work on time. Each effort is the work done, in joules or
// metres, over its seconds. It reports false without two different durations.
func FitCritical(efforts []fitness.Best) (Critical, bool) {
	seconds, work := make([]float64, len(efforts)), make([]float64, len(efforts))
	for i, effort := range efforts {
		seconds[i], work[i] = effort.Over, effort.Value
	}
	line, ok := fitLine(seconds, work)
	return Critical{line.slope, line.intercept}, ok
}

// CriticalPower fits a power curve's efforts of 2 to 20 minutes. It is nil
// unless they are spread widely and look like all-out efforts.
func CriticalPower(curve []fitness.Best) *Critical {
	efforts := make([]fitness.Best, len(curve))
	for i, best := range curve {
		efforts[i] = fitness.Best{Over: best.Over, Value: best.Over * best.Value}
	}
	return believableFit(efforts, 5000, 45000)
}

// CriticalSpeed is CriticalPower for a run's or a swim's best times.
func CriticalSpeed(curve []fitness.Best, sport fitness.Sport) *Critical {
	efforts := make([]fitness.Best, len(curve))
	for i, best := range curve {
		efforts[i] = fitness.Best{Over: best.Value, Value: best.Over}
	}
	if sport == fitness.Swimming {
		return believableFit(efforts, 5, 80)
	}
	return believableFit(efforts, 50, 500)
}

func believableFit(efforts []fitness.Best, leastReserve, mostReserve float64) *Critical {
	longer := slices.DeleteFunc(slices.Clone(efforts), func(e fitness.Best) bool { return e.Over <= 1200 })
	efforts = slices.DeleteFunc(efforts, func(e fitness.Best) bool { return e.Over < 120 || e.Over > 1200 })
	if len(efforts) < 3 || efforts[len(efforts)-1].Over < 2.5*efforts[0].Over {
		return nil
	}
	fit, ok := FitCritical(efforts)
	// The model overrates long efforts, so one that beats it shows that the short ones were not all out.
	beaten := slices.ContainsFunc(longer, func(e fitness.Best) bool { return e.Value > 1.001*(fit.Rate*e.Over+fit.Reserve) })
	if !ok || beaten || fit.Rate <= 0 || fit.Reserve < leastReserve || fit.Reserve > mostReserve {
		return nil
	}
	return &fit
}
