package analysis

import (
	"cmp"
	"math"

	"github.com/musette/musette/internal/fitness"
)

const (
	// shortestRepS is the shortest effort that the samples are searched for.
	shortestRepS = 20
	// dipS is the longest easing that does not end an effort.
	dipS = 10
	// FadedPct is the fall from the first to the last effort that counts as fading.
	FadedPct = 3
)

// Intervals are the efforts of an interval session.
type Intervals struct {
	// Channel is that of each Rep's Value: power, or speed, which on foot is grade-adjusted.
	Channel fitness.Channel
	// From is "laps", "lengths" or "samples".
	From string
	Reps []Rep
	// Fade is nil unless two efforts or more are alike.
	Fade *Fade
}

// Rep is one effort.
type Rep struct {
	StartS, Seconds, Value float64
	AvgHRBpm               *float64
	// InSet says that it is one of the like efforts that Fade compares.
	InSet bool
}

// Fade compares the like efforts of a session. A fall is positive.
type Fade struct {
	Reps        int
	First, Last float64
	// Pct is from the first to the last, and HalvesPct from the first half of them to the second.
	Pct, HalvesPct float64
	HRRiseBpm      *float64
}

func (in Intervals) mean() float64 {
	var work, seconds float64
	for _, rep := range in.Reps {
		work, seconds = work+rep.Value*rep.Seconds, seconds+rep.Seconds
	}
	return work / seconds
}

// findIntervals believes the laps of a structured workout, then laps that the
// athlete marked by hand, and else searches the samples.
func findIntervals(w Workout, t *track) Intervals {
	output, channel := t.output()
	contrast := 1.3
	if w.Sport == fitness.Running && hasPace(w.Activity) {
		output, channel, contrast = t.graded, fitness.Speed, 1.15
	}
	laps := measureLaps(w, t, output, channel)
	if in, _ := newIntervals(channel, "laps", structuredReps(w.Laps, laps)); len(in.Reps) >= 2 {
		return in
	}
	if in, _ := newIntervals(channel, "laps", markedReps(w.Laps, laps, contrast)); in.Fade != nil && in.Fade.Reps >= 3 {
		return in
	}
	smooth := smoothed(output, dipS/2)
	search := func(low, high float64) (in Intervals, regular, distinct bool) {
		if high < contrast*low || high == 0 {
			return Intervals{}, false, false
		}
		spans, distinct := searchReps(t.at, output, smooth, low, high)
		var reps []Rep
		all := 0.0
		for _, span := range spans {
			reps = append(reps, Rep{StartS: float64(t.at[span[0]]), Seconds: float64(span[1] - span[0]), Value: *meanIn(output, span[0], span[1]), AvgHRBpm: meanIn(t.hr, span[0], span[1])})
			all += float64(span[1] - span[0])
		}
		// Hills and junctions make surges too, but not of one length or one level.
		in, setS := newIntervals(channel, "samples", reps)
		return in, in.Fade != nil && setS >= 0.75*all && (in.Fade.Reps >= 3 || setS >= 2*480 && distinct), distinct
	}
	// Values far below the mean are stops and coasting, and have no say.
	low, high := twoLevels(smooth, 0.4*fitness.StatsOf(smooth).Mean)
	// With walks between the efforts, the warm-up is a third level in the middle.
	if in, regular, _ := search(twoLevels(smooth, (low+high)/2)); regular && in.Fade.Reps >= 3 && in.Reps[0].Seconds >= 60 {
		return in
	}
	if in, regular, distinct := search(low, high); regular || distinct && len(in.Reps) >= 3 {
		return in
	}
	return Intervals{}
}

// newIntervals also returns the time of the efforts that are of like duration.
func newIntervals(channel fitness.Channel, from string, reps []Rep) (in Intervals, setS float64) {
	in = Intervals{Channel: channel, From: from, Reps: reps}
	seconds := make([]float64, len(reps))
	for i, rep := range reps {
		seconds[i] = rep.Seconds
	}
	setS = in.compare(seconds, 0.2)
	return in, setS
}

// measureLaps has a Rep for each lap, whose Value is 0 if it is not known.
func measureLaps(w Workout, t *track, output []float64, channel fitness.Channel) []Rep {
	reps := make([]Rep, len(w.Laps))
	for i, lap := range w.Laps {
		span := lap.Span()
		from := t.index(span.Start.Unix() - w.Start.Unix())
		to := max(from, t.index(span.End.Unix()-w.Start.Unix()))
		value, hr := meanIn(output, from, to), meanIn(t.hr, from, to)
		if output == nil {
			if value = lap.Totals.AvgPowerW; channel == fitness.Speed {
				value = lap.Totals.AvgSpeedMps
			}
		}
		if t.hr == nil {
			hr = lap.Totals.AvgHRBpm
		}
		reps[i] = Rep{StartS: span.Start.Sub(w.Start).Seconds(), Seconds: *cmp.Or(lap.Totals.TimerS, new(span.Duration().Seconds())), Value: *cmp.Or(value, new(0.0)), AvgHRBpm: hr}
	}
	return reps
}

// structuredReps takes the active laps beside a recovery as the efforts.
func structuredReps(laps []fitness.Lap, measured []Rep) (reps []Rep) {
	eases := func(i int) bool {
		return i >= 0 && i < len(laps) && (laps[i].Intensity == "rest" || laps[i].Intensity == "recovery")
	}
	top := 0.0
	for i, rep := range measured {
		if laps[i].Intensity == "active" && (eases(i-1) || eases(i+1)) && rep.Seconds >= dipS && rep.Value > 0 {
			reps, top = append(reps, rep), max(top, rep.Value)
		}
	}
	// A warm-up or cool-down that the device calls active is no effort.
	gentle := func(rep, beside Rep) bool {
		return rep.Value < 0.8*top && math.Abs(rep.Seconds-beside.Seconds) > 0.2*beside.Seconds
	}
	if n := len(reps); n > 2 && gentle(reps[n-1], reps[n-2]) {
		reps = reps[:n-1]
	}
	if len(reps) > 2 && gentle(reps[0], reps[1]) {
		reps = reps[1:]
	}
	return reps
}

// markedReps takes the laps that stand out from both neighbours, unless the
// device made a lap at every so many metres.
func markedReps(laps []fitness.Lap, measured []Rep, contrast float64) (reps []Rep) {
	automatic := 0
	for i := 1; i < len(laps); i++ {
		if a, b := laps[i-1].Totals.DistanceM, laps[i].Totals.DistanceM; a != nil && b != nil && math.Abs(*a-*b) < 0.002**a {
			automatic++
		}
		rep, last := measured[i], i+1 == len(laps)
		if rep.Seconds >= dipS && rep.Value > contrast*measured[i-1].Value && (last || rep.Value > contrast*measured[i+1].Value) {
			reps = append(reps, rep)
		}
	}
	if 2*automatic > len(laps) {
		return nil
	}
	return reps
}

// swimIntervals takes the swims between rests as the efforts.
func swimIntervals(repeats []repeat, t *track) Intervals {
	if len(repeats) < 3 {
		return Intervals{}
	}
	in := Intervals{Channel: fitness.Speed, From: "lengths"}
	var metres []float64
	for _, r := range repeats {
		total := r.total()
		hr := meanIn(t.hr, t.index(int64(r.startS)), t.index(int64(r.startS+total.seconds)))
		in.Reps, metres = append(in.Reps, Rep{StartS: r.startS, Seconds: total.seconds, Value: total.metres / total.seconds, AvgHRBpm: hr}), append(metres, total.metres)
	}
	in.compare(metres, 0.01)
	return in
}

// compare finds the set of like efforts that took the most time, sets Fade from
// it and returns that time. Efforts are alike when their sizes are within a tolerance.
func (in *Intervals) compare(sizes []float64, tolerance float64) (seconds float64) {
	const mostTries = 200
	var set []int
	for _, size := range sizes[:min(len(sizes), mostTries)] {
		var like []int
		total := 0.0
		for i, other := range sizes {
			if math.Abs(other-size) <= tolerance*size {
				like, total = append(like, i), total+in.Reps[i].Seconds
			}
		}
		if len(like) >= 2 && (len(like) > 2 && len(set) <= 2 || total > seconds && (len(like) > 2 || len(set) <= 2)) {
			set, seconds = like, total
		}
	}
	if set == nil {
		return 0
	}
	values := make([]float64, len(set))
	for k, i := range set {
		in.Reps[i].InSet, values[k] = true, in.Reps[i].Value
	}
	first, last, n := in.Reps[set[0]], in.Reps[set[len(set)-1]], len(set)
	in.Fade = &Fade{
		Reps: n, First: first.Value, Last: last.Value, Pct: 100 * (1 - last.Value/first.Value),
		HalvesPct: 100 * (1 - *meanIn(values, n-n/2, n) / *meanIn(values, 0, n/2)),
	}
	if first.AvgHRBpm != nil && last.AvgHRBpm != nil {
		in.Fade.HRRiseBpm = new(*last.AvgHRBpm - *first.AvgHRBpm)
	}
	return seconds
}
