package analysis

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/musette/musette/internal/fitness"
)

const (
	// outdatedDays is how much newer a file's value must be than a provider's to
	// hold beyond its own day.
	outdatedDays = 180
	// carryBackDays before the first stated value, an estimate of the time is the better guess.
	carryBackDays = 365
	// weightDays is how far from its day a weight holds, unless the athlete set it.
	weightDays = 180
	// thresholdOfMax is threshold heart rate as a share of the maximum.
	thresholdOfMax = 0.9
)

// Timeline is all that was ever stated of an athlete's thresholds.
type Timeline struct {
	// lines has, for each kind, each source's statements for one sport in order of day.
	lines map[fitness.ThresholdKind][][]fitness.StatedThreshold
}

// NewTimeline files statements, and drops those that no body can have.
func NewTimeline(stated []fitness.StatedThreshold) Timeline {
	filed := make([]fitness.StatedThreshold, 0, len(stated))
	for _, s := range stated {
		if info, described := s.Kind.Info(); s.Value > 0 && (!described || s.Value >= info.Min && s.Value <= info.Max) {
			s.Threshold = s.Filed()
			filed = append(filed, s)
		}
	}
	byLine := func(a, b fitness.StatedThreshold) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Sport, b.Sport), cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Provider, b.Provider))
	}
	slices.SortFunc(filed, func(a, b fitness.StatedThreshold) int {
		return cmp.Or(byLine(a, b), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Value, b.Value))
	})
	t := Timeline{lines: map[fitness.ThresholdKind][][]fitness.StatedThreshold{}}
	for from, to := 0, 1; from < len(filed); to++ {
		if to == len(filed) || byLine(filed[from], filed[to]) != 0 {
			t.lines[filed[from].Kind], from = append(t.lines[filed[from].Kind], filed[from:to]), to
		}
	}
	return t
}

// Sports lists the sports that have a threshold of their own, in the usual order.
func (t Timeline) Sports() []fitness.Sport {
	return slices.DeleteFunc(fitness.Sports(), func(sport fitness.Sport) bool {
		for _, lines := range t.lines {
			if slices.ContainsFunc(lines, func(line []fitness.StatedThreshold) bool { return line[0].Sport == sport }) {
				return false
			}
		}
		return true
	})
}

// Held is the threshold in force on a day.
type Held struct {
	fitness.StatedThreshold
	// Assumed says that it was first stated after the day.
	Assumed bool
	// Others are what other sources had stated by then, where that differs.
	Others []fitness.StatedThreshold
}

// candidates has each source's last word by a day, or else its first, the one that holds first.
func (t Timeline) candidates(kind fitness.ThresholdKind, sport fitness.Sport, day fitness.Date) []fitness.StatedThreshold {
	var all []fitness.StatedThreshold
	for _, line := range t.lines[kind] {
		if line[0].Sport != sport && line[0].Sport != "" {
			continue
		}
		s := line[max(sort.Search(len(line), func(i int) bool { return line[i].Day > day })-1, 0)]
		if kind != fitness.BodyWeight || s.Origin == fitness.FromAthlete && s.Day <= day || max(s.Day-day, day-s.Day) <= weightDays {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b fitness.StatedThreshold) int {
		x, y := standing(a, day), standing(b, day)
		return slices.Compare(x[:], y[:])
	})
	return all
}

// standing sorts statements by which holds on a day, the lowest first.
func standing(s fitness.StatedThreshold, day fitness.Date) [3]int {
	age, general, notOwn := int(day-s.Day), 0, 1
	if s.Sport == "" {
		general = 1
	}
	if s.Origin == fitness.FromAthlete {
		notOwn = 0
	}
	switch {
	case s.Origin == fitness.FromEstimate && age >= 0:
		return [3]int{4, general, 0}
	case s.Origin == fitness.FromEstimate:
		return [3]int{6, general, 0}
	case age < -carryBackDays:
		return [3]int{5, -age, 2*notOwn + general}
	case age < 0:
		return [3]int{3, -age, 2*notOwn + general}
	case s.Origin == fitness.FromAthlete:
		return [3]int{0, general, 0}
	case s.Origin == fitness.FromFile && age == 0:
		return [3]int{1, 0, 0}
	case s.Origin == fitness.FromFile:
		age += outdatedDays
	}
	return [3]int{2, general, age}
}

func (t Timeline) stated(kind fitness.ThresholdKind, sport fitness.Sport, day fitness.Date) *Held {
	all := t.candidates(kind, sport, day)
	if len(all) == 0 {
		return nil
	}
	held := &Held{StatedThreshold: all[0], Assumed: all[0].Day > day}
	tolerance := 0.005 * held.Value
	if kind == fitness.RestHR { // the measured one moves in steps
		tolerance = restingStepBpm
	}
	for _, other := range all[1:] {
		sameSource := other.Origin == held.Origin && other.Provider == held.Provider
		if other.Day <= day && other.Origin != fitness.FromEstimate && !sameSource && math.Abs(other.Value-held.Value) > tolerance {
			held.Others = append(held.Others, other)
		}
	}
	return held
}

// On gives the threshold in force for a sport on a day, or nil. Threshold and
// maximum heart rate are estimated from each other where one is missing.
func (t Timeline) On(kind fitness.ThresholdKind, sport fitness.Sport, day fitness.Date) *Held {
	held := t.stated(kind, sport, day)
	from := func(other *Held, factor float64) *Held {
		s := other.StatedThreshold
		s.Kind, s.Value, s.Origin, s.Provider = kind, math.Round(s.Value*factor), fitness.FromEstimate, ""
		return &Held{StatedThreshold: s, Assumed: other.Assumed}
	}
	switch {
	case kind == fitness.ThresholdHR && held == nil:
		if top := t.stated(fitness.MaximumHR, sport, day); top != nil {
			return from(top, thresholdOfMax)
		}
	case kind == fitness.MaximumHR && (held == nil || held.Origin == fitness.FromEstimate):
		// The highest rate seen so far may be well short of the maximum.
		if threshold := t.stated(fitness.ThresholdHR, sport, day); threshold != nil && (held == nil || held.Value*thresholdOfMax < threshold.Value) {
			return from(threshold, 1/thresholdOfMax)
		}
	}
	return held
}

func (h *Held) yardstick() fitness.Yardstick {
	if h == nil {
		return fitness.Yardstick{}
	}
	return fitness.Yardstick{Kind: h.Kind, Value: h.Value, Source: h.Source(), Assumed: h.Assumed}
}
