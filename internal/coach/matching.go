package coach

import (
	"cmp"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// planSlot is a planned session, or one leg of it, and what was done of it.
type planSlot struct {
	session int
	part    workout.Session
	kind    workout.Kind
	isLeg   bool
	mins    float64
	// timed says that mins is the plan's own figure, and no estimate.
	timed bool
	done  []fitness.Activity
	// substituted says that done is of another type.
	substituted bool
}

func slotsOf(sessions []Cleared) (slots []*planSlot) {
	for i, s := range sessions {
		if s.Session.IsRest() {
			continue
		}
		for leg, part := range s.Session.Parts() {
			w := s.Workout
			if len(w.Legs) > 0 {
				w = w.Legs[leg]
			}
			if kind := part.Kind(); kind.Sport != fitness.Transition || len(s.Session.Legs) == 0 {
				slots = append(slots, &planSlot{
					session: i, part: part, kind: kind, isLeg: len(s.Session.Legs) > 0, mins: fitness.Round(w.Seconds/60, 0),
					timed: !w.Discretion && (part.DurationMins > 0 || len(part.Structure) > 0 && allTimed(w.Steps)),
				})
			}
		}
	}
	return slots
}

func allTimed(steps []workout.Node) bool {
	return !slices.ContainsFunc(steps, func(n workout.Node) bool {
		return n.Phase != workout.PhaseRepeat && n.End != workout.EndTime || !allTimed(n.Steps)
	})
}

func (s *planSlot) takes(a fitness.Activity) bool {
	return s.kind.Matches(a.Sport, a.SubSport, a.Name) || a.SubSport != "" && a.SubSport == fitness.Slug(s.part.Type)
}

func (s *planSlot) doneMins() (mins float64) {
	for _, a := range s.done {
		mins += minsOf(a)
	}
	return mins
}

// share is what was done over what was planned: by distance where the plan gives
// one, else by time. It is 1 where the plan has neither, as an estimate is no yardstick.
func (s *planSlot) share() float64 {
	metres := 0.0
	for _, a := range s.done {
		metres += *cmp.Or(a.Totals.DistanceM, new(0.0))
	}
	switch {
	case s.part.DistanceM > 0 && metres > 0 && s.part.WarmupMins == nil && s.part.CooldownMins == nil:
		return fitness.Round(metres/s.part.DistanceM, 2)
	case s.timed && s.mins > 0:
		return fitness.Round(s.doneMins()/s.mins, 2)
	}
	return 1
}

// pairUp gives each slot its activities, and returns the others that count as training.
func pairUp(slots []*planSlot, activities []fitness.Activity) (left []fitness.Activity) {
	left = slices.Clone(activities)
	for {
		var best *planSlot
		at, nearest := 0, math.Inf(1)
		for _, slot := range slots {
			for i, a := range left {
				gap := math.Abs(minsOf(a) - slot.mins)
				if slot.isLeg != (a.Group != "") {
					gap += 0.5 // between equals, a leg takes a leg
				}
				if slot.done == nil && slot.takes(a) && gap < nearest {
					best, at, nearest = slot, i, gap
				}
			}
		}
		if best == nil {
			break
		}
		best.done = append(best.done, left[at])
		left = slices.Delete(left, at, at+1)
	}
	// A warm-up that was recorded apart belongs to its session.
	left = slices.DeleteFunc(left, func(a fitness.Activity) bool {
		i := slices.IndexFunc(slots, func(s *planSlot) bool { return s.takes(a) && s.doneMins()+minsOf(a)/2 < s.mins })
		if i >= 0 {
			slots[i].done = append(slots[i].done, a)
		}
		return i >= 0 || !isTraining(a)
	})
	// Leftovers are paired only where the plan names no sport that they could contradict.
	open := keep(slots, func(s *planSlot) bool { return s.done == nil })
	if len(open) == 1 && len(left) == 1 && !open[0].kind.Sport.Known() {
		open[0].done, open[0].substituted, left = left, true, nil
	}
	return left
}

// isTraining leaves out what watches record by themselves or by mistake.
func isTraining(a fitness.Activity) bool {
	const leastMins, leastWalkMins = 10, 60
	return a.Sport != fitness.Transition && minsOf(a) >= leastMins && (a.Sport != fitness.Walking || minsOf(a) >= leastWalkMins)
}
