package analysis

import (
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// paceOf gives the slowest believable and the typical average speed of a sport
// in m/s; 0 for a sport that is not about covering ground.
func paceOf(sport fitness.Sport) (slowest, typical float64) {
	switch sport {
	case fitness.Cycling:
		return 2, 6.5
	case fitness.Running, fitness.CrossCountrySkiing, fitness.Rowing, fitness.Skating:
		return 1, 2.7
	case fitness.Walking, fitness.Hiking, fitness.Paddling:
		return 0.4, 1.2
	case fitness.Swimming:
		return 0.25, 0.7
	}
	return 0, 0
}

// hasPace reports whether the athlete lets the activity's speed and distance count.
func hasPace(a fitness.Activity) bool {
	return !slices.Contains(a.Excluded, fitness.Speed) && !slices.Contains(a.Excluded, fitness.Distance)
}

// GradeFactor is the cost of running on a slope over that on the flat, by
// Minetti's polynomial. Nobody turns all of a descent into speed, hence the floor.
func GradeFactor(grade float64) float64 {
	g := min(max(grade, -0.3), 0.3)
	return max(0.85, (((((155.4*g-30.4)*g-43.3)*g+46.3)*g+19.5)*g+3.6)/3.6)
}

// gradeAdjusted gives the speed on the flat that would cost the same. The slope
// is taken over half a minute, since single steps of altitude are mostly noise.
func gradeAdjusted(speed, altitude []float64) []float64 {
	const reachS, leastRunM = 15, 20
	if speed == nil || altitude == nil {
		return speed
	}
	covered := make([]float64, len(speed)+1)
	for i, v := range speed {
		if covered[i+1] = covered[i]; known(v) {
			covered[i+1] += v
		}
	}
	graded := slices.Clone(speed)
	for i := range graded {
		from, to := max(i-reachS, 0), min(i+reachS, len(speed)-1)
		// A steeper slope is an altimeter that has reset itself.
		if run, rise := covered[to]-covered[from], altitude[to]-altitude[from]; run >= leastRunM && math.Abs(rise) < 0.7*run {
			graded[i] *= GradeFactor(rise / run)
		}
	}
	return graded
}

// mark is a distance of a pace curve, and a speed a little above its world record.
type mark struct{ metres, recordMps float64 }

var (
	runMarks  = []mark{{400, 9.4}, {800, 8}, {1000, 7.7}, {1609.344, 7.3}, {3000, 6.9}, {5000, 6.7}, {10000, 6.5}, {21097.5, 6.3}, {42195, 6}}
	swimMarks = []mark{{50, 2.5}, {100, 2.3}, {200, 2.05}, {400, 1.9}, {800, 1.85}, {1000, 1.8}, {1500, 1.8}, {3800, 1.7}}
)

// point is the metres covered by a second.
type point struct{ seconds, metres float64 }

// odometerPoints reads the distance channel. A step faster than limitMps is a
// jump of the position, and covers no ground.
func odometerPoints(samples fitness.Samples, limitMps float64) []point {
	const staleS = 10
	odometer := samples.Values(fitness.Distance)
	points := make([]point, 0, len(odometer))
	var total, reached float64
	var changedAt int64
	for i, reading := range odometer {
		if !known(reading) {
			continue
		}
		at := samples.Times[i]
		switch step := reading - reached; {
		case len(points) == 0 || reading < reached/2: // the start, or a reset
			reached, changedAt = reading, at
		case step > 0:
			// Some devices repeat a distance for a few seconds and then catch up.
			since := max(min(at-changedAt, staleS), at-samples.Times[0]-int64(points[len(points)-1].seconds))
			if step <= limitMps*float64(since) {
				total += step
			}
			reached, changedAt = reading, at
		}
		points = append(points, point{float64(at - samples.Times[0]), total})
	}
	return points
}

// fastest is the least time on the clock in which a distance was covered, or 0.
// The best stretch starts or ends at a point, so both are tried.
func fastest(points []point, metres float64) float64 {
	const slackM = 1e-6
	best := math.Inf(1)
	between := func(a, b point, at float64) float64 {
		return a.seconds + (b.seconds-a.seconds)*min(max((at-a.metres)/(b.metres-a.metres), 0), 1)
	}
	from, to := 0, 0
	for _, p := range points {
		if begin := p.metres - metres; begin >= points[0].metres-slackM {
			for points[from+1].metres <= begin+slackM {
				from++
			}
			best = min(best, p.seconds-between(points[from], points[from+1], begin))
		}
		if end := p.metres + metres; end <= points[len(points)-1].metres+slackM {
			for points[to].metres < end-slackM {
				to++
			}
			best = min(best, between(points[to-1], points[to], end)-p.seconds)
		}
	}
	if math.IsInf(best, 1) {
		return 0
	}
	return best
}

// paceCurve gives the best time for each mark within any one of the stretches.
func paceCurve(marks []mark, stretches ...[]point) []fitness.Best {
	var curve []fitness.Best
	for _, m := range marks {
		best := math.Inf(1)
		for _, points := range stretches {
			if len(points) < 2 || points[len(points)-1].metres-points[0].metres < m.metres-1 {
				continue
			}
			if seconds := fastest(points, m.metres); seconds*m.recordMps >= m.metres {
				best = min(best, seconds)
			}
		}
		if !math.IsInf(best, 1) {
			curve = append(curve, fitness.Best{Over: m.metres, Value: fitness.Round(best, 1)})
		}
	}
	return curve
}

// marksWithin lists the marks of at most some metres.
func marksWithin(marks []mark, metres float64) []mark {
	return slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return m.metres > metres })
}

// wholeAsBest lets a workout without samples count for a mark that it passes by
// at most 5%, as a race does.
func wholeAsBest(marks []mark, totals fitness.Totals) []fitness.Best {
	if totals.DistanceM == nil || totals.ElapsedS == nil {
		return nil
	}
	near := slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return *totals.DistanceM > 1.05*m.metres })
	return paceCurve(near, []point{{}, {*totals.ElapsedS, *totals.DistanceM}})
}

// repeat is lengths of a pool swum without a rest.
type repeat struct {
	startS float64
	points []point
}

func (r repeat) total() point { return r.points[len(r.points)-1] }

// repeatsOf cuts a pool swim at its rests, and at lengths too fast to be true:
// a watch that takes a pause for a turn makes two lengths of one.
func repeatsOf(w Workout) []repeat {
	const restS = 5
	if w.PoolLengthM == nil || *w.PoolLengthM <= 0 {
		return nil
	}
	var times []float64
	for _, length := range w.Lengths {
		if !length.Rest {
			times = append(times, length.TimerS)
		}
	}
	leastS := max(*w.PoolLengthM/swimMarks[0].recordMps, 0.6*median(times))
	var repeats []repeat
	open := false
	for _, length := range w.Lengths {
		if length.Rest || length.TimerS < leastS {
			open = false
			continue
		}
		startS := length.Start.Sub(w.Start).Seconds()
		if last := len(repeats) - 1; !open || startS > repeats[last].startS+repeats[last].total().seconds+restS {
			repeats, open = append(repeats, repeat{startS, []point{{}}}), true
		}
		r := &repeats[len(repeats)-1]
		r.points = append(r.points, point{r.total().seconds + length.TimerS, r.total().metres + *w.PoolLengthM})
	}
	return repeats
}
