package analysis

import (
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// maxVariability is the most that a steady session's normalized output exceeds its mean.
const maxVariability = 1.15

// readCoupling relates output to heart rate, over the seconds that have both.
func (r *Report) readCoupling() {
	t := r.track
	all, channel := t.output()
	if all == nil || t.hr == nil {
		return
	}
	output, hr := make([]float64, 0, len(all)), make([]float64, 0, len(all))
	for i, value := range all {
		if known(value) && known(t.hr[i]) {
			output, hr = append(output, value), append(hr, t.hr[i])
		}
	}
	n := len(output)
	if n < steadyS {
		return
	}
	perBeat := func(from, to int) float64 { return *meanIn(output, from, to) / *meanIn(hr, from, to) }
	if first := perBeat(0, n/2); first > 0 {
		r.DecouplingPct = new(100 * (first - perBeat(n/2, n)) / first)
	}
	normalized := *Normalized(output)
	if r.Steady = len(r.Intervals.Reps) == 0 && normalized > 0 && normalized <= maxVariability**meanIn(output, 0, n); !r.Steady {
		return
	}
	if r.Efficiency = new(normalized / *meanIn(hr, 0, n)); channel == fitness.Speed {
		*r.Efficiency *= 60
	}
	// Minutes, not seconds, since the heart follows the effort with a delay.
	var bands []fitness.HRBand
	for from := warmUpS; from+60 <= n; from += 60 {
		if mean := *meanIn(output, from, from+60); mean > normalized/2 {
			bands = append(bands, fitness.HRBand{Seconds: 60, HRBpm: *meanIn(hr, from, from+60), Output: mean})
		}
	}
	r.Efforts.AtHR = JoinBands(bands)
	for i, band := range r.Efforts.AtHR {
		r.Efforts.AtHR[i].HRBpm, r.Efforts.AtHR[i].Output = fitness.Round(band.HRBpm, 2), fitness.Round(band.Output, 3)
	}
}

func bandOf(b fitness.HRBand) int { return int(b.HRBpm / bandBpm) }

// JoinBands makes one band of those that share five beats, in order of heart rate.
func JoinBands(bands []fitness.HRBand) []fitness.HRBand {
	var joined []fitness.HRBand
	for _, b := range bands {
		i, found := slices.BinarySearchFunc(joined, b, func(x, y fitness.HRBand) int { return bandOf(x) - bandOf(y) })
		if !found {
			joined = slices.Insert(joined, i, b)
			continue
		}
		j := &joined[i]
		j.Seconds += b.Seconds
		j.HRBpm, j.Output = j.HRBpm+(b.HRBpm-j.HRBpm)*b.Seconds/j.Seconds, j.Output+(b.Output-j.Output)*b.Seconds/j.Seconds
	}
	return joined
}

// SameHR compares the output of two periods at the heart rates that both have.
type SameHR struct {
	HRBpm, Output, OtherOutput float64
	// Seconds is the time that the two have in common.
	Seconds float64
}

// LeastSharedS is the time at the same heart rates that a comparison needs.
const LeastSharedS = 30 * 60

// AtSameHR weighs each band by the shorter of its two times. It is nil when they share too little.
func AtSameHR(bands, others []fitness.HRBand) *SameHR {
	var sum SameHR
	others = JoinBands(others)
	for _, b := range JoinBands(bands) {
		if i := slices.IndexFunc(others, func(o fitness.HRBand) bool { return bandOf(o) == bandOf(b) }); i >= 0 {
			o, weight := others[i], min(b.Seconds, others[i].Seconds)
			sum = SameHR{sum.HRBpm + weight*b.HRBpm, sum.Output + weight*b.Output, sum.OtherOutput + weight*o.Output*b.HRBpm/o.HRBpm, sum.Seconds + weight}
		}
	}
	if sum.Seconds < LeastSharedS {
		return nil
	}
	return &SameHR{sum.HRBpm / sum.Seconds, sum.Output / sum.Seconds, sum.OtherOutput / sum.Seconds, sum.Seconds}
}

// Drift is how a body channel rose while the output stayed the same.
type Drift struct {
	Channel fitness.Channel
	// OnsetS is when the rise began, in seconds from the start; nil if there was none.
	OnsetS *float64
	// RisePct is the rise by the end.
	RisePct float64
}

// LeastDriftMinutes of steady work after the warm-up are needed to date a drift.
const LeastDriftMinutes = 25

// Drifts dates the drift of heart rate, ventilation and breathing rate. A
// channel with too few steady minutes is left out, as are all in an interval session.
func (r Report) Drifts() []Drift {
	t := r.track
	output, _ := t.output()
	if output == nil || len(r.Intervals.Reps) > 0 {
		return nil
	}
	var starts []int
	var levels []float64
	for from := warmUpS; from+60 <= len(output); from += 60 {
		if mean, count := meanOf(output[from : from+60]); count >= 45 {
			starts, levels = append(starts, from), append(levels, *mean)
		}
	}
	usual := median(levels)
	var drifts []Drift
	for _, c := range []fitness.Series{{Channel: fitness.HeartRate, Values: t.hr}, {Channel: fitness.Ventilation, Values: t.ventilation}, {Channel: fitness.BreathingRate, Values: t.breathing}} {
		var at, work, body []float64
		for i := 0; i < len(starts) && c.Values != nil; i++ {
			if mean, count := meanOf(c.Values[starts[i] : starts[i]+60]); count >= 45 && *mean > 0 && math.Abs(levels[i]-usual) <= usual/4 {
				at, work, body = append(at, float64(t.at[starts[i]+30])), append(work, levels[i]), append(body, *mean)
			}
		}
		if len(at) >= LeastDriftMinutes {
			drift := fitHinge(at, work, body)
			drift.Channel = c.Channel
			drifts = append(drifts, drift)
		}
	}
	return drifts
}

// fitHinge fits body = a + b × work + c × (time after the onset), trying each
// minute as the onset. Taking work out of both sides first leaves a straight line.
func fitHinge(at, work, body []float64) Drift {
	const leastRisePct, leastErrors, lastMinutes, mostTries = 3, 4, 5, 600
	rest, hinge := residuals(work, body), make([]float64, len(at))
	var best line
	var onset float64
	for k, found := 0, false; k < len(at)-lastMinutes; k += 1 + len(at)/mostTries {
		for i := range at {
			hinge[i] = max(0, at[i]-at[k])
		}
		if fit, ok := fitLine(residuals(work, hinge), rest); ok && (!found || fit.unexplained < best.unexplained) {
			best, onset, found = fit, at[k], true
		}
	}
	base := 0.0
	for i := range at {
		base += (body[i] - best.slope*max(0, at[i]-onset)) / float64(len(at))
	}
	if base <= 0 {
		return Drift{}
	}
	drift := Drift{RisePct: 100 * best.slope * (at[len(at)-1] - onset) / base}
	if drift.RisePct >= leastRisePct && best.slope >= leastErrors*best.slopeError {
		drift.OnsetS = &onset
	}
	return drift
}

// FirstToDrift says which began to drift first: "breathing", "heart_rate",
// "together", "neither", or "not_enough" unless both were followed. Breathing is
// ventilation, or else the breathing rate. leadS is nil unless both drifted.
func FirstToDrift(drifts []Drift) (first string, leadS *float64) {
	const togetherS = 3 * 60
	if len(drifts) < 2 || drifts[0].Channel != fitness.HeartRate {
		return "not_enough", nil
	}
	heart, breath := drifts[0].OnsetS, drifts[1].OnsetS
	if heart != nil && breath != nil {
		leadS = new(math.Abs(*heart - *breath))
	}
	switch {
	case heart == nil && breath == nil:
		return "neither", nil
	case leadS != nil && *leadS <= togetherS:
		return "together", leadS
	case heart == nil || breath != nil && *breath < *heart:
		return "breathing", leadS
	}
	return "heart_rate", leadS
}

// Verdict is "faster" or "slower" beyond 2%, else "same"; for nil, "not_enough".
func (s *SameHR) Verdict() string {
	switch {
	case s == nil:
		return "not_enough"
	case s.Output > 1.02*s.OtherOutput:
		return "faster"
	case s.Output < 0.98*s.OtherOutput:
		return "slower"
	}
	return "same"
}
