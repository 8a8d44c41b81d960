package fitness

import (
	"math"
	"slices"
	"time"
)

const (
	// maxHoldS is the longest gap that a reading stands for. Devices that
	// save memory write a reading only when something changes.
	maxHoldS = 30
	// minPauseS is the shortest gap between samples that can be a pause.
	minPauseS = 60
	// climbStepM is the smallest change of altitude that counts as climbing
	// rather than as noise.
	climbStepM   = 3
	earthRadiusM = 6371008.8
)

// Measure works out the totals of a span from the samples inside it. Pauses
// are left out of the timer time and of the averages.
func Measure(samples Samples, span Span, pauses []Span) Totals {
	elapsed := span.Duration()
	timer := elapsed
	for _, pause := range pauses {
		timer -= max(0, span.Overlap(pause))
	}
	totals := Totals{ElapsedS: new(elapsed.Seconds()), TimerS: new(max(0, timer).Seconds())}

	samples = samples.During(span)
	weights := weigh(samples.Times, pauses)
	totals.AvgHRBpm, totals.MaxHRBpm = meanAndMax(samples.Values(HeartRate), weights, true)
	totals.AvgPowerW, totals.MaxPowerW = meanAndMax(samples.Values(Power), weights, true)
	totals.AvgCadenceRpm, _ = meanAndMax(samples.Values(Cadence), weights, false)
	_, totals.MaxSpeedMps = meanAndMax(samples.Values(Speed), weights, true)
	totals.AscentM, totals.DescentM = climb(samples.Values(Altitude))
	totals.DistanceM = travelled(samples.Values(Distance))
	totals.dropImpossible()
	return totals
}

// weigh returns the seconds that each sample stands for: 0 inside a pause.
func weigh(times []int64, pauses []Span) []float64 {
	weights := make([]float64, len(times))
	for i, t := range times {
		for len(pauses) > 0 && pauses[0].End.Unix() <= t {
			pauses = pauses[1:]
		}
		if len(pauses) > 0 && pauses[0].Start.Unix() < t {
			continue
		}
		weights[i] = 1
		if i+1 < len(times) && times[i+1]-t <= maxHoldS && (len(pauses) == 0 || pauses[0].Start.Unix() >= times[i+1]) {
			weights[i] = float64(times[i+1] - t)
		}
	}
	return weights
}

func meanAndMax(values, weights []float64, countZeros bool) (mean, top *float64) {
	var sum, total, highest float64
	for i, value := range values {
		if isReading(value) && weights[i] > 0 && (countZeros || value != 0) {
			sum, total = sum+value*weights[i], total+weights[i]
			if value > highest { // max minds NaN and the sign of zero, at twice the cost
				highest = value
			}
		}
	}
	if total == 0 {
		return nil, nil
	}
	return new(sum / total), &highest
}

func climb(altitudes []float64) (ascent, descent *float64) {
	first := slices.IndexFunc(altitudes, isReading)
	if first < 0 {
		return nil, nil
	}
	var up, down float64
	level, direction := altitudes[first], 0.0
	for _, altitude := range altitudes[first:] {
		// A change in the current direction always counts; a turn needs a full step.
		if change := altitude - level; change*direction > 0 || math.Abs(change) >= climbStepM {
			up, down = up+max(change, 0), down-min(change, 0)
			level, direction = altitude, change
		}
	}
	return &up, &down
}

// travelled reads an odometer. One that falls to less than half has been reset.
func travelled(odometer []float64) *float64 {
	first := slices.IndexFunc(odometer, isReading)
	if first < 0 {
		return nil
	}
	total, reached := 0.0, odometer[first]
	for _, reading := range odometer[first:] {
		switch {
		case reading > reached:
			total, reached = total+reading-reached, reading
		case reading > 0 && reading < reached/2:
			reached = reading
		}
	}
	return &total
}

// GapPauses finds the pauses of a source that does not mark them: gaps of over
// a minute between samples, and of ten times their usual spacing.
func GapPauses(times []int64) []Span {
	if len(times) < 3 {
		return nil
	}
	gaps := make([]int64, len(times)-1)
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}
	usual := slices.Sorted(slices.Values(gaps))[(len(gaps)-1)/2]
	var pauses []Span
	for i, gap := range gaps {
		if gap > max(minPauseS, 10*usual) {
			pauses = append(pauses, Span{time.Unix(times[i], 0).UTC(), time.Unix(times[i+1], 0).UTC()})
		}
	}
	return pauses
}

// MetresBetween is the great-circle distance between two points, in degrees.
func MetresBetween(lat1, lon1, lat2, lon2 float64) float64 {
	const radians = math.Pi / 180
	north, east := math.Sin((lat2-lat1)*radians/2), math.Sin((lon2-lon1)*radians/2)
	h := north*north + math.Cos(lat1*radians)*math.Cos(lat2*radians)*east*east
	return 2 * earthRadiusM * math.Asin(math.Sqrt(min(h, 1)))
}

// CoveredSeconds is how much time a channel's readings stand for, so that a
// device which writes every few seconds compares fairly with one at 1 Hz.
func CoveredSeconds(times []int64, values []float64) int64 {
	var covered int64
	previous := -1
	for i, value := range values {
		if !isReading(value) {
			continue
		}
		if previous >= 0 && times[i]-times[previous] <= maxHoldS {
			covered += times[i] - times[previous]
		} else {
			covered++
		}
		previous = i
	}
	return covered
}
