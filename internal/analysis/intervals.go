package analysis

import (
	"math"
	"slices"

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

// findIntervals believes the laps of a structured workout, and else searches the samples.
func findIntervals(w Workout, t *track) Intervals {
	output, channel := t.output()
	if w.Sport == fitness.Running && hasPace(w.Activity) {
		channel = fitness.Speed
		output = t.graded
	}
	in := Intervals{Channel: channel, From: "laps", Reps: lapReps(w, t, output, channel)}
	if len(in.Reps) >= 2 {
		in.compare(durations(in.Reps), 0.2)
		return in
	}
	spans, distinct := searchReps(t.at, output, channel)
	in.From, in.Reps = "samples", nil
	all := 0.0
	for _, span := range spans {
		if value := meanIn(output, span[0], span[1]); value != nil && *value > 0 {
			in.Reps = append(in.Reps, Rep{StartS: float64(t.at[span[0]]), Seconds: float64(span[1] - span[0]), Value: *value, AvgHRBpm: meanIn(t.hr, span[0], span[1])})
			all += float64(span[1] - span[0])
		}
	}
	setS := in.compare(durations(in.Reps), 0.2)
	// Hills and junctions make surges too, but not of one length or one level.
	regular := in.Fade != nil && setS >= 0.75*all && (in.Fade.Reps >= 3 || setS >= 2*480 && distinct)
	if regular || distinct && len(in.Reps) >= 3 {
		return in
	}
	return Intervals{}
}

func durations(reps []Rep) []float64 {
	seconds := make([]float64, len(reps))
	for i, rep := range reps {
		seconds[i] = rep.Seconds
	}
	return seconds
}

// lapReps takes the active laps beside a recovery as the efforts.
func lapReps(w Workout, t *track, output []float64, channel fitness.Channel) []Rep {
	eases := func(lap fitness.Lap) bool { return lap.Intensity == "rest" || lap.Intensity == "recovery" }
	if !slices.ContainsFunc(w.Laps, eases) {
		return nil
	}
	var reps []Rep
	for i, lap := range w.Laps {
		span := lap.Span()
		besideRest := i > 0 && eases(w.Laps[i-1]) || i+1 < len(w.Laps) && eases(w.Laps[i+1])
		if lap.Intensity != "active" || !besideRest || span.Duration().Seconds() < dipS {
			continue
		}
		from, to := t.index(span.Start.Unix()-w.Start.Unix()), t.index(span.End.Unix()-w.Start.Unix())
		rep := Rep{StartS: span.Start.Sub(w.Start).Seconds(), Seconds: span.Duration().Seconds(), AvgHRBpm: meanIn(t.hr, from, to)}
		value := meanIn(output, from, to)
		if output == nil {
			if value, rep.AvgHRBpm = lap.Totals.AvgPowerW, lap.Totals.AvgHRBpm; channel == fitness.Speed {
				value = lap.Totals.AvgSpeedMps
			}
		}
		if value != nil && *value > 0 {
			rep.Value = *value
			reps = append(reps, rep)
		}
	}
	// A cool-down that the device calls active is no effort.
	top := 0.0
	for _, rep := range reps {
		top = max(top, rep.Value)
	}
	if n := len(reps); n > 2 && reps[n-1].Value < 0.75*top && math.Abs(reps[n-1].Seconds-reps[n-2].Seconds) > 0.2*reps[n-2].Seconds {
		reps = reps[:n-1]
	}
	return reps
}

// searchReps splits the smoothed output into a low and a high level, and returns
// the stretches at the high one. distinct says that it was rarely in between.
func searchReps(at []int32, output []float64, channel fitness.Channel) (spans [][2]int, distinct bool) {
	contrast := 1.3
	if channel == fitness.Speed {
		contrast = 1.15
	}
	smooth := smoothed(output, dipS/2)
	low, high, ok := twoLevels(smooth)
	if !ok || high < contrast*low {
		return nil, false
	}
	edge, between := (low+high)/2, 0
	for i, value := range smooth {
		if math.Abs(value-edge) < (high-low)/6 {
			between++
		}
		if value < edge {
			continue
		}
		if last := len(spans) - 1; last >= 0 && at[i]-at[spans[last][1]-1] <= dipS {
			spans[last][1] = i + 1
		} else {
			spans = append(spans, [2]int{i, i + 1})
		}
	}
	// Smoothing blurs the edges; the readings themselves say where they are.
	for k := range spans {
		from, to := max(spans[k][0]-dipS/2, 0), min(spans[k][1]+dipS/2, len(output))
		for from < to && (!(output[from] >= edge) || from < spans[k][0] && at[spans[k][0]]-at[from] > dipS) {
			from++
		}
		for to > from && (!(output[to-1] >= edge) || to > spans[k][1] && at[to-1]-at[spans[k][1]-1] > dipS) {
			to--
		}
		spans[k] = [2]int{from, to}
	}
	spans = slices.DeleteFunc(spans, func(s [2]int) bool { return s[1]-s[0] < shortestRepS })
	working := 0
	for _, s := range spans {
		working += s[1] - s[0]
	}
	if 5*working > 4*len(output) { // steady work with a few stops
		return nil, false
	}
	return spans, 12*between < len(smooth)
}

// smoothed is the mean of the readings within reach of each second, or 0 without any.
func smoothed(values []float64, reach int) []float64 {
	smooth := make([]float64, len(values))
	sum, count := 0.0, 0
	for i := -reach; i < len(values); i++ {
		if in := i + reach; in < len(values) && known(values[in]) {
			sum, count = sum+values[in], count+1
		}
		if out := i - reach - 1; out >= 0 && known(values[out]) {
			sum, count = sum-values[out], count-1
		}
		if i >= 0 && count > 0 {
			smooth[i] = sum / float64(count)
		}
	}
	return smooth
}

// twoLevels finds the two means that fit the values best (Otsu's method). Values
// far below the mean are stops and coasting, and have no say.
func twoLevels(values []float64) (low, high float64, ok bool) {
	const bins = 128
	stats := fitness.StatsOf(values)
	if stats.Count == 0 || stats.Max < 1e-3 {
		return 0, 0, false
	}
	var counts, sums [bins + 1]float64
	var count, sum float64
	for _, value := range values {
		if value >= 0.4*stats.Mean && value > 0 {
			bin := int(value / stats.Max * bins)
			counts[bin], sums[bin], count, sum = counts[bin]+1, sums[bin]+value, count+1, sum+value
		}
	}
	var best, below, belowSum float64
	for bin := range bins {
		if below, belowSum = below+counts[bin], belowSum+sums[bin]; below > 0 && below < count {
			l, h := belowSum/below, (sum-belowSum)/(count-below)
			if spread := below * (count - below) * (h - l) * (h - l); spread > best {
				best, low, high = spread, l, h
			}
		}
	}
	return low, high, best > 0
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
