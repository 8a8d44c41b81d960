package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

const (
	// LeastEfforts is how many activities an estimate needs, since one ride does
	// not show whether it was hard.
	LeastEfforts = 5
	// effortDays and peakDays are how long a best effort and a peak heart rate count.
	effortDays, peakDays = 180, 730
	// leastMaxHR is the lowest peak that is taken for a maximum.
	leastMaxHR     = 150
	restingStepBpm = 2
	// mostLead is how many times faster than in all other sessions one can be in a race.
	mostLead = 1.6
	// CheckDays is how far back the efforts reach that a threshold is checked against.
	CheckDays = 90
)

// gauge is a threshold that activities can show.
type gauge struct {
	kind  fitness.ThresholdKind
	sport fitness.Sport
	days  fitness.Date
	read  func(fitness.Marks) *float64
}

func gauges() []gauge {
	speed := func(m fitness.Marks) *float64 { return m.ShownSpeedMps }
	return []gauge{
		{fitness.ThresholdPower, fitness.Cycling, effortDays, func(m fitness.Marks) *float64 { return m.ShownPowerW }},
		{fitness.ThresholdSpeed, fitness.Running, effortDays, speed},
		{fitness.ThresholdSpeed, fitness.Swimming, effortDays, speed},
		{fitness.MaximumHR, "", peakDays, func(m fitness.Marks) *float64 { return m.PeakHRBpm }},
	}
}

// showing is what one activity showed.
type showing struct {
	fitness.DayValue
	id string
}

// showings lists what the activities showed, in order of day.
func (g gauge) showings(activities []fitness.MarkedActivity) []showing {
	info, _ := g.kind.Info()
	var all []showing
	for _, a := range activities {
		if value := g.read(a.Marks); value != nil && !a.ClockUnset && (g.sport == "" || a.Sport == g.sport) && *value >= info.Min && *value <= info.Max {
			all = append(all, showing{fitness.DayValue{Day: a.Day, Value: fitness.Round(*value, info.Decimals)}, a.ID})
		}
	}
	slices.SortStableFunc(all, func(a, b showing) int { return cmp.Compare(a.Day, b.Day) })
	return all
}

// best picks the highest of two showings or more; of heart rates the second
// highest, as wrist sensors now and then count steps for beats. So too of
// speeds, where the highest is far beyond all others: that is another sport.
func (g gauge) best(window []showing) showing {
	var first, second showing
	for _, s := range window {
		if s.Value > first.Value {
			first, second = s, first
		} else if s.Value > second.Value {
			second = s
		}
	}
	farBeyond := g.kind == fitness.ThresholdSpeed && len(window) >= LeastEfforts && first.Value > mostLead*second.Value
	if g.kind == fitness.MaximumHR || farBeyond {
		return second
	}
	return first
}

// Derived works out the statements that follow from the history: the files'
// threshold power, estimates from best efforts, and the resting heart rate.
// resting is in order of day.
func Derived(activities []fitness.MarkedActivity, resting []fitness.DayValue) []fitness.StatedThreshold {
	all := fileThresholds(activities)
	for _, g := range gauges() {
		shown, from, held := g.showings(activities), 0, 0.0
		for i, s := range shown {
			for shown[from].Day <= s.Day-g.days {
				from++
			}
			if i+1-from < LeastEfforts || i+1 < len(shown) && shown[i+1].Day == s.Day {
				continue
			}
			if value := g.best(shown[from : i+1]).Value; value != held && (g.kind != fitness.MaximumHR || value >= leastMaxHR) {
				held = value
				all = append(all, fitness.StatedThreshold{Threshold: fitness.Threshold{Kind: g.kind, Sport: g.sport, Day: s.Day, Value: value}, Origin: fitness.FromEstimate})
			}
		}
	}
	return append(all, restingThresholds(resting)...)
}

// fileThresholds has one statement per sport and day: of several, the highest.
func fileThresholds(activities []fitness.MarkedActivity) []fitness.StatedThreshold {
	var all []fitness.StatedThreshold
	for _, a := range activities {
		if a.FileThresholdW != nil && !a.ClockUnset {
			all = append(all, fitness.StatedThreshold{Threshold: fitness.Threshold{Kind: fitness.ThresholdPower, Sport: a.Sport, Day: a.Day, Value: *a.FileThresholdW}, Origin: fitness.FromFile})
		}
	}
	slices.SortFunc(all, func(a, b fitness.StatedThreshold) int {
		return cmp.Or(cmp.Compare(a.Sport, b.Sport), cmp.Compare(a.Day, b.Day), cmp.Compare(b.Value, a.Value))
	})
	return slices.CompactFunc(all, func(a, b fitness.StatedThreshold) bool { return a.Sport == b.Sport && a.Day == b.Day })
}

// restingThresholds follows the mean of 30 days, in steps of two beats or more.
func restingThresholds(days []fitness.DayValue) (all []fitness.StatedThreshold) {
	const windowDays, leastDays = 30, 3
	from, sum, held := 0, 0.0, 0.0
	for i, day := range days {
		for sum += day.Value; days[from].Day <= day.Day-windowDays; from++ {
			sum -= days[from].Value
		}
		if mean := math.Round(sum / float64(i+1-from)); i+1-from >= leastDays && math.Abs(mean-held) >= restingStepBpm {
			held = mean
			all = append(all, fitness.StatedThreshold{Threshold: fitness.Threshold{Kind: fitness.RestHR, Day: day.Day, Value: mean}, Origin: fitness.FromReadings})
		}
	}
	return all
}

// Fit says whether a threshold agrees with recent efforts.
type Fit string

// The fits. Efforts can prove a threshold too low, but never too high: the
// athlete may simply not have tried.
const (
	TooLow    Fit = "too_low"
	Fits      Fit = "fits"
	Unproven  Fit = "not_reached"
	Unchecked Fit = "not_enough"
	// Unstated is for a threshold that only the efforts themselves give.
	Unstated Fit = "not_set"
)

// Check is a threshold beside what recent activities show.
type Check struct {
	Kind  fitness.ThresholdKind
	Sport fitness.Sport
	// Held is nil when none is in force, and Shown when the efforts are too few.
	Held, Shown *float64
	// ActivityID and Day are those of the effort behind Shown.
	ActivityID string
	Day        fitness.Date
	Efforts    int
	Fit        Fit
}

// Checks compares the thresholds of a day with the activities of the CheckDays up to it.
func (t Timeline) Checks(recent []fitness.MarkedActivity, day fitness.Date) []Check {
	var checks []Check
	for _, g := range gauges() {
		shown, held := g.showings(recent), t.On(g.kind, g.sport, day)
		if g.sport == "" { // the highest of any sport, as the peaks are
			for _, sport := range t.Sports() {
				if own := t.On(g.kind, sport, day); own != nil && own.Origin != fitness.FromEstimate && (held == nil || held.Origin == fitness.FromEstimate || own.Value > held.Value) {
					held = own
				}
			}
		}
		if held == nil && len(shown) == 0 {
			continue
		}
		check := Check{Kind: g.kind, Sport: g.sport, Efforts: len(shown), Fit: Unchecked}
		if held != nil {
			check.Held = &held.Value
		}
		best, above := g.best(shown), 1.03
		if g.kind == fitness.MaximumHR {
			above = 1.01
		}
		stated := held != nil && held.Origin != fitness.FromEstimate
		switch {
		case stated && best.Value > above*held.Value:
			check.Fit = TooLow
		case stated && best.Value >= 0.95*held.Value:
			check.Fit = Fits
		case len(shown) < LeastEfforts:
		case stated:
			check.Fit = Unproven
		default:
			check.Fit = Unstated
		}
		if check.Fit != Unchecked {
			check.Shown, check.ActivityID, check.Day = &best.Value, best.id, best.Day
		}
		checks = append(checks, check)
	}
	return checks
}
