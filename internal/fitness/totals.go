package fitness

import "math"

// Totals are the figures of a workout or a lap. Nil means not measured.
type Totals struct {
	// TimerS leaves out pauses; ElapsedS does not.
	TimerS     *float64 `json:"timer_s,omitempty"`
	ElapsedS   *float64 `json:"elapsed_s,omitempty"`
	DistanceM  *float64 `json:"distance_m,omitempty"`
	AscentM    *float64 `json:"ascent_m,omitempty"`
	DescentM   *float64 `json:"descent_m,omitempty"`
	EnergyKcal *float64 `json:"energy_kcal,omitempty"`
	// Strokes counts swim, rowing or paddle strokes.
	Strokes *float64 `json:"strokes,omitempty"`

	AvgHRBpm      *float64 `json:"avg_hr_bpm,omitempty"`
	AvgPowerW     *float64 `json:"avg_power_w,omitempty"`
	AvgSpeedMps   *float64 `json:"avg_speed_mps,omitempty"`
	AvgCadenceRpm *float64 `json:"avg_cadence_rpm,omitempty"`

	MaxHRBpm    *float64 `json:"max_hr_bpm,omitempty"`
	MaxPowerW   *float64 `json:"max_power_w,omitempty"`
	MaxSpeedMps *float64 `json:"max_speed_mps,omitempty"`
}

// combining says how a figure of two stretches becomes the figure of both.
type combining int

const (
	summed combining = iota
	averaged
	largest
)

type figure struct {
	value     **float64
	combining combining
	// limit is the largest believable value.
	limit float64
}

// maxSeconds is a year: a timer left running is kept, a corrupt number is not.
const maxSeconds = 366 * secondsPerDay

func (t *Totals) figures() [14]figure {
	return [...]figure{
		{&t.TimerS, summed, maxSeconds}, {&t.ElapsedS, summed, maxSeconds}, {&t.DistanceM, summed, 4e7},
		{&t.AscentM, summed, 1e6}, {&t.DescentM, summed, 1e6}, {&t.EnergyKcal, summed, 1e6}, {&t.Strokes, summed, 1e7},
		{&t.AvgHRBpm, averaged, 254}, {&t.AvgPowerW, averaged, 1e4}, {&t.AvgSpeedMps, averaged, 400}, {&t.AvgCadenceRpm, averaged, 254},
		{&t.MaxHRBpm, largest, 254}, {&t.MaxPowerW, largest, 1e4}, {&t.MaxSpeedMps, largest, 400},
	}
}

// Fill takes from other each figure that t lacks.
func (t *Totals) Fill(other Totals) {
	theirs := other.figures()
	for i, mine := range t.figures() {
		if *mine.value == nil {
			*mine.value = *theirs[i].value
		}
	}
}

// Share gives the totals of a stretch of a recording whose own totals are t,
// from what its samples give for the stretch and for all of it. A sum is the
// stretch's share of t's, by the samples or else by time, so that the stretches
// of a recording add up to what its device said.
func (t Totals) Share(stretch, whole Totals) Totals {
	ofStretch, ofWhole, byTime := stretch.figures(), whole.figures(), *stretch.TimerS/max(*whole.TimerS, 1)
	for i, own := range t.figures() {
		part, all := ofStretch[i].value, *ofWhole[i].value
		switch {
		case *own.value == nil || own.value == &t.ElapsedS || own.value == &t.AvgSpeedMps:
		case own.combining == averaged && all == nil:
			*part = *own.value
		case own.combining != summed:
		case all == nil || *all == 0:
			*part = new(**own.value * byTime)
		case *part != nil:
			*part = new(**own.value * **part / *all)
		}
	}
	stretch.TimerS = new(min(*stretch.TimerS, *stretch.ElapsedS))
	return stretch
}

// dropImpossible removes figures that no workout has. Devices write 0 for
// "no sensor", so a zero goes too, except where it is a time or a climb.
func (t *Totals) dropImpossible() {
	for _, f := range t.figures() {
		if *f.value == nil {
			continue
		}
		zeroCounts := f.value == &t.TimerS || f.value == &t.ElapsedS || f.value == &t.AscentM || f.value == &t.DescentM
		if v := **f.value; math.IsNaN(v) || v < 0 || v > f.limit || v == 0 && !zeroCounts {
			*f.value = nil
		}
	}
}

// Believable reports whether every figure is one that a workout can have.
func (t Totals) Believable() bool {
	for _, f := range t.figures() {
		if v := *f.value; v != nil && !(*v >= 0 && *v <= f.limit) {
			return false
		}
	}
	return true
}

// SumTotals gives the totals of stretches done one after another. Averages
// are weighted by timer time, over the stretches that have them.
func SumTotals(parts ...Totals) Totals {
	if len(parts) == 1 {
		return parts[0]
	}
	var all Totals
	for i, f := range all.figures() {
		var sum, weighted, weights, top float64
		found := false
		for _, part := range parts {
			value := *part.figures()[i].value
			if value == nil {
				continue
			}
			found, sum, top = true, sum+*value, max(top, *value)
			if part.TimerS != nil {
				weighted, weights = weighted+*value**part.TimerS, weights+*part.TimerS
			}
		}
		switch {
		case found && f.combining == summed:
			*f.value = &sum
		case found && f.combining == largest:
			*f.value = &top
		case weights > 0:
			*f.value = new(weighted / weights)
		}
	}
	return all
}
