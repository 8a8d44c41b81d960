package analysis

import (
	"math"

	"github.com/musette/musette/internal/fitness"
)

const (
	// FitnessDays is the time constant of fitness.
	FitnessDays = 42
	// FatigueDays is that of fatigue.
	FatigueDays = 7
	// MemoryDays is how far back loads are read. Older ones weigh under 0.005% together.
	MemoryDays = 10 * FitnessDays
	// ChronicDays is the long window of the acute to chronic ratio, which needs
	// that much history and leastLoadedDays with a load in it.
	ChronicDays     = 28
	leastLoadedDays = 4
	maxMonotony     = 10
)

// Form is the state of training at the end of a day.
type Form struct {
	Day  fitness.Date
	Load float64
	// CTL is fitness, ATL fatigue, and TSB form: the first less the second.
	CTL, ATL, TSB float64
	// WeekLoad is the load of the 7 days up to it, and UsualWeekLoad the mean week of the 28.
	WeekLoad, UsualWeekLoad float64
	// ACWR, Monotony and Strain are nil where the history cannot carry them.
	ACWR, Monotony, Strain *float64
	// Settled says that the history is FitnessDays long. Before that, fitness
	// is still rising from zero and form reads too low.
	Settled bool
}

// Forms carries daily loads forward from zero. The first is that of the day
// from, and first is the day of the athlete's first activity.
func Forms(loads []float64, from, first fitness.Date) []Form {
	return LastForms(loads, from, first, len(loads))
}

// LastForms is the last n of Forms, or all if they are fewer.
func LastForms(loads []float64, from, first fitness.Date, n int) []Form {
	slow, quick := 1-math.Exp(-1.0/FitnessDays), 1-math.Exp(-1.0/FatigueDays)
	forms := make([]Form, 0, min(n, len(loads)))
	var ctl, atl float64
	for i, load := range loads {
		ctl, atl = ctl+(load-ctl)*slow, atl+(load-atl)*quick
		if i < len(loads)-n {
			continue
		}
		day := from + fitness.Date(i)
		f := Form{Day: day, Load: load, CTL: ctl, ATL: atl, TSB: ctl - atl, Settled: day-first+1 >= FitnessDays}
		week, loaded := loads[max(0, i+1-FatigueDays):i+1], 0
		for _, past := range week {
			f.WeekLoad += past
		}
		for _, past := range loads[max(0, i+1-ChronicDays) : i+1] {
			if f.UsualWeekLoad += past / 4; past > 0 {
				loaded++
			}
		}
		if day-first+1 >= ChronicDays && loaded >= leastLoadedDays {
			f.ACWR = new(f.WeekLoad / f.UsualWeekLoad)
		}
		if day-first+1 >= FatigueDays && len(week) == FatigueDays && f.WeekLoad > 0 {
			f.Monotony = new(Monotony(week))
			f.Strain = new(f.WeekLoad * *f.Monotony)
		}
		forms = append(forms, f)
	}
	return forms
}

// Monotony is the mean of loads over their standard deviation, at most 10.
func Monotony(loads []float64) float64 {
	mean, sd := meanAndSD(loads)
	if mean >= maxMonotony*sd {
		return maxMonotony
	}
	return mean / sd
}

// Ramp is a flag on the acute to chronic ratio. It predicts no injury.
type Ramp string

// The flags.
const (
	RampUnknown  Ramp = "not_enough"
	RampLow      Ramp = "low"
	RampUsual    Ramp = "usual"
	RampElevated Ramp = "elevated"
	RampHigh     Ramp = "high"
)

// Ramp flags the ratio as it is shown, to two decimals.
func (f Form) Ramp() Ramp {
	if f.ACWR == nil {
		return RampUnknown
	}
	switch ratio := fitness.Round(*f.ACWR, 2); {
	case ratio < 0.8:
		return RampLow
	case ratio <= 1.3:
		return RampUsual
	case ratio <= 1.5:
		return RampElevated
	}
	return RampHigh
}

// veryTired is the form below which fatigue is taken as a warning.
const veryTired = -30

// State puts form into a word. With no fitness left, a form of 0 is not freshness.
func (f Form) State() string {
	switch {
	case !f.Settled || f.CTL < 1:
		return "not_enough"
	case f.TSB > 15:
		return "very_fresh"
	case f.TSB > 0:
		return "fresh"
	case f.TSB > -15:
		return "slightly_tired"
	case f.TSB > veryTired:
		return "tired"
	}
	return "very_tired"
}
