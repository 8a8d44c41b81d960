package analysis

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

const (
	// believedS is the longest timer that is taken at its word, and unknownS is
	// what a longer one counts for when nothing shows how long the workout was.
	believedS, unknownS = 6 * 3600, 2 * 3600
	// steadyS is the least time for efficiency and decoupling.
	steadyS = 20 * 60
	// warmUpS is left out where the heart rate must have settled.
	warmUpS = 10 * 60
	bandBpm = 5
)

// Report is what a workout's samples say, whatever the thresholds.
type Report struct {
	fitness.Digest
	// GradedSpeedMps is a run's mean grade-adjusted speed, if it has altitudes.
	GradedSpeedMps *float64
	// DecouplingPct is how much output per beat fell from the first half to the
	// second. It says something of endurance only when Steady.
	DecouplingPct *float64
	Steady        bool
	Intervals     Intervals
	Frozen        []FrozenStretch
	// TooFast says that a run beat a world record, so it was at least in part a
	// ride or a drive. Its pace then counts for nothing.
	TooFast bool

	track *track
}

// Analyse works out all that does not depend on a threshold.
func Analyse(w Workout) Report {
	t := newTrack(w)
	r := Report{track: t, Frozen: t.frozen}
	r.Sport, r.RPE, r.Meant = w.Sport, w.RPE, meant(w.Name)
	r.Histograms = map[fitness.Channel]fitness.Histogram{}
	r.Seconds, r.TimerDoubtful = trainingSeconds(w, t)
	r.count(fitness.Ventilation, t.ventilation, 1)
	r.readHeart(w)
	r.readPower(w)
	switch {
	case !hasPace(w.Activity):
	case w.Sport == fitness.Running:
		r.readRun(w)
	case w.Sport == fitness.Swimming:
		r.readSwim(w)
	}
	if w.Sport != fitness.Swimming && !r.TooFast && !Assisted(w.Activity) {
		r.Intervals = findIntervals(w, t)
	}
	if len(r.Intervals.Reps) > 0 {
		r.Work, r.WorkChannel = new(r.Intervals.mean()), r.Intervals.Channel
	}
	if w.Sport == fitness.Cycling || t.graded != nil {
		r.readCoupling()
	}
	return r
}

// meant reads the effort from a name, by the first word that gives one.
func meant(name string) fitness.Effort {
	for word := range strings.SplitSeq(fitness.Slug(name), "_") {
		switch word {
		case "easy", "recovery", "z2":
			return fitness.Easy
		case "tempo", "threshold", "interval", "intervals", "fartlek", "race":
			return fitness.Hard
		}
	}
	return ""
}

// trainingSeconds is the timer time, unless the timer was left running.
func trainingSeconds(w Workout, t *track) (seconds float64, doubtful bool) {
	timer, recorded := *cmp.Or(w.Totals.TimerS, w.Totals.ElapsedS, new(0.0)), float64(len(t.at))
	seconds = max(timer-float64(t.idleS), min(timer, recorded))
	slowest, typical := paceOf(w.Sport)
	distance, moving := *cmp.Or(w.Totals.DistanceM, new(0.0)), 0.0
	if seconds > believedS {
		for i := range t.at {
			if t.moves(i) {
				moving++
			}
		}
	}
	speed, paced := meanOf(t.speed)
	wholeWay := w.Sport != fitness.Swimming && distance > 0 && paced > 0 && *speed*float64(paced) >= 0.9*distance
	switch {
	case strings.HasPrefix(w.Members[0].Key, fitness.ProviderManual+":"):
	case seconds > 1.5*recorded && wholeWay:
		seconds = recorded
	case seconds <= believedS, slowest > 0 && distance >= slowest*seconds:
	case recorded >= steadyS && moving >= recorded/2:
		seconds = min(seconds, recorded)
	case wholeWay && slowest > 0 && *speed >= slowest:
		seconds = min(seconds, float64(paced))
	case slowest > 0 && distance > 0:
		seconds = min(seconds, distance/typical)
	case recorded >= steadyS:
		seconds = min(recorded, unknownS)
	default:
		seconds = unknownS
	}
	return seconds, timer > 1.5*seconds && timer-seconds > 1800
}

// covers reports whether so many seconds can speak for the whole activity.
func (r *Report) covers(seconds int) bool { return seconds > 0 && 2*float64(seconds) >= r.Seconds }

// count keeps the histogram of a channel, with scale bins to its unit.
func (r *Report) count(channel fitness.Channel, values []float64, scale float64) {
	stats := fitness.StatsOf(values)
	if stats.Count == 0 {
		return
	}
	bin := func(value float64) int { return int(value*scale + 0.5) }
	h := fitness.Histogram{Scale: scale, First: bin(stats.Min)}
	h.Seconds = make([]int32, bin(stats.Max)-h.First+1)
	for _, value := range values {
		if known(value) {
			h.Seconds[bin(value)-h.First]++
		}
	}
	r.Histograms[channel] = h
}

func (r *Report) readHeart(w Workout) {
	const peakS = 15
	t := r.track
	froze := slices.ContainsFunc(t.frozen, func(s FrozenStretch) bool { return s.Channel == fitness.HeartRate })
	_, seconds := meanOf(t.hr)
	r.count(fitness.HeartRate, t.hr, 1)
	if peak := meanMaximal(t.at, t.hr, peakS); len(peak) > 0 {
		r.PeakHRBpm = new(math.Round(peak[0].Value))
	} else if top := w.Totals.MaxHRBpm; !froze && top != nil && *top <= maxHumanBpm {
		r.PeakHRBpm = top
	}
	if r.covers(seconds) || r.TimerDoubtful {
		return
	}
	// Some apps write the average into every point. A few readings, though, or
	// a strap that froze on the way, make an average that says little.
	if all := fitness.StatsOf(w.Samples.Values(fitness.HeartRate)); all.Count == 0 || all.Min == all.Max {
		r.AvgHRBpm = w.Totals.AvgHRBpm
	}
}

func (r *Report) readPower(w Workout) {
	t := r.track
	mean, seconds := meanOf(t.power)
	r.count(fitness.Power, t.power, 1)
	r.NormalizedPowerW, r.Efforts.Power = Normalized(t.power), meanMaximal(t.at, t.power, curveSeconds...)
	r.ShownPowerW = shownByTime(r.Efforts.Power)
	switch {
	case r.covers(seconds):
		r.PowerW = cmp.Or(r.NormalizedPowerW, mean)
	case seconds == 0 && !r.TimerDoubtful && !Assisted(w.Activity):
		r.PowerW = w.Totals.AvgPowerW
	}
}

// paceFromTotals is for a workout whose samples say too little of its speed.
func (r *Report) paceFromTotals(w Workout) {
	if w.Totals.DistanceM != nil && r.Seconds > 0 && !r.TimerDoubtful {
		r.SpeedMps, r.PacedS = new(*w.Totals.DistanceM/r.Seconds), r.Seconds
	}
}

// checkPace drops a speed that is not of the sport, such as a treadmill's by GPS.
func (r *Report) checkPace(fastestMps float64) {
	if slowest, _ := paceOf(r.Sport); r.SpeedMps != nil && (*r.SpeedMps < slowest || *r.SpeedMps > fastestMps) {
		r.dropPace()
	}
}

func (r *Report) dropPace() {
	r.SpeedMps, r.ShownSpeedMps = nil, nil
	delete(r.Histograms, fitness.Speed)
}

func (r *Report) readRun(w Workout) {
	t := r.track
	mean, seconds := meanOf(t.graded)
	r.count(fitness.Speed, t.graded, 100)
	if r.covers(seconds) {
		r.SpeedMps, r.PacedS = cmp.Or(Normalized(t.graded), mean), r.Seconds
	} else {
		r.paceFromTotals(w)
	}
	if t.altitude != nil {
		r.GradedSpeedMps = mean
	}
	r.ShownSpeedMps = shownByTime(meanMaximal(t.at, t.graded, 900, 1200, 3600))
	if points := odometerPoints(w.Samples, maxRunningMps); len(points) > 1 {
		r.Efforts.Pace = paceCurve(runMarks, points)
		// The curve lacks a mark that was covered only if that beat its record.
		r.TooFast = len(r.Efforts.Pace) < len(marksWithin(runMarks, points[len(points)-1].metres))
	} else {
		r.Efforts.Pace = wholeAsBest(runMarks, w.Totals)
	}
	if r.TooFast {
		r.Efforts.Pace, r.GradedSpeedMps = nil, nil
		r.dropPace()
	}
	if r.checkPace(runMarks[2].recordMps); r.SpeedMps == nil {
		t.graded = nil
	}
}

func (r *Report) readSwim(w Workout) {
	repeats := repeatsOf(w)
	var stretches [][]point
	var swum point
	var speeds []float64
	for _, rep := range repeats {
		stretches, swum = append(stretches, rep.points), point{swum.seconds + rep.total().seconds, swum.metres + rep.total().metres}
		for i, p := range rep.points[1:] {
			seconds := p.seconds - rep.points[i].seconds
			speeds = append(speeds, slices.Repeat([]float64{*w.PoolLengthM / seconds}, int(min(math.Round(seconds), maxHoldS)))...)
		}
	}
	if len(repeats) > 0 {
		r.SpeedMps, r.PacedS = new(swum.metres/swum.seconds), swum.seconds
		r.count(fitness.Speed, speeds, 100)
		r.Efforts.Pace, r.Intervals = paceCurve(swimMarks, stretches...), swimIntervals(repeats, r.track)
	} else {
		r.paceFromTotals(w)
		// In a pool the odometer moves a length at a time, which would make records.
		if points := odometerPoints(w.Samples, 2*swimMarks[0].recordMps); len(points) > 1 && w.PoolLengthM == nil {
			r.Efforts.Pace = paceCurve(swimMarks[3:], points)
		} else {
			r.Efforts.Pace = wholeAsBest(swimMarks, w.Totals)
		}
	}
	bySpeed := make([]fitness.Best, len(r.Efforts.Pace))
	for i, best := range r.Efforts.Pace {
		bySpeed[i] = fitness.Best{Over: best.Over, Value: best.Over / best.Value}
	}
	r.ShownSpeedMps = shown(bySpeed, fitness.Best{Over: 400, Value: 0.95}, fitness.Best{Over: 1000, Value: 1}, fitness.Best{Over: 1500, Value: 1})
	r.checkPace(swimMarks[0].recordMps)
}
