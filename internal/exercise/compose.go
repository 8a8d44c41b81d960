package exercise

import (
	"cmp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/workout"
)

const (
	warmupMins = 5
	// A repetition is taken to last repS, as workout.Resolve takes it.
	repS, holdS = 3, 30
	maxChosen   = 14
)

// slots has for each focus the categories to draw from, in order. A bar parts alternatives.
var slots = map[string]string{
	"full_body":         "squat bench_press|push_up row deadlift plank lunge pull_up shoulder_press hip_raise core calf_raise shoulder_stability carry",
	"upper_body":        "bench_press|push_up row shoulder_press pull_up shoulder_stability push_up lateral_raise curl triceps_extension flye",
	"lower_body":        "squat deadlift lunge hip_raise calf_raise leg_curl hip_stability ankle_stability leg_extension",
	"push":              "bench_press|push_up shoulder_press push_up triceps_extension lateral_raise flye",
	"pull":              "pull_up row shoulder_stability curl carry hyperextension",
	"core":              "plank core plank core hip_raise crunch carry core",
	"injury_prevention": "hip_stability calf_raise leg_curl plank shoulder_stability ankle_stability hip_raise core",
	"mobility":          "mobility mobility mobility mobility mobility mobility mobility",
}

// Lift is what an athlete last did in an exercise, or said. A zero is unknown.
type Lift struct {
	WeightKg   *float64
	Sets, Reps int
}

// Brief is what a session is composed for.
type Brief struct {
	Focus     string
	Mins      int
	Equipment []Equipment
	// Injured muscles are not used at all, and Tired ones not as prime movers.
	Injured, Tired []Muscle
	// Rules are those of the active injuries.
	Rules []workout.Rules
	// Preferred has a name for some categories, and Lifts is by strength.Key.
	Preferred map[string]string
	Lifts     map[string]Lift
}

// Gap is a category that a session goes without.
type Gap struct {
	Category string `json:"category"`
	Reason   string `json:"reason"`
}

// Compose makes a session that fits the time. It has no exercises if nothing is
// left to do. A weight is only ever one of the athlete's own.
func (l Library) Compose(b Brief) (session workout.Session, gaps []Gap, err error) {
	if slots[b.Focus] == "" {
		return session, nil, fitness.FieldErrorf("focus", "There is no focus %q.", b.Focus)
	}
	session = workout.Session{Type: "strength", Name: "Strength session", Purpose: "Strength: " + strings.ReplaceAll(b.Focus, "_", " "), WarmupMins: new(float64(warmupMins))}
	if b.Focus == "mobility" {
		session = workout.Session{Type: "mobility", Name: "Mobility session", Purpose: "Mobility"}
	}
	if b.forbids(session) {
		// Lifting may be allowed where going hard is not.
		session.Intensity = workout.Easy
	}
	seconds := 0.0
	if session.WarmupMins != nil {
		seconds = warmupMins * 60
	}
	for slot := range strings.FieldsSeq(slots[b.Focus]) {
		categories := strings.Split(slot, "|")
		chosen, reason := b.choose(session, l.Where(func(e Exercise) bool {
			return slices.Contains(categories, e.Category) && !slices.ContainsFunc(session.Exercises, func(x workout.Exercise) bool { return x.Name == e.Name })
		}))
		if gap := (Gap{categories[0], reason}); reason != "" && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
		if chosen.Name == "" {
			continue
		}
		if seconds+secondsOf(chosen) > float64(b.Mins*60) && len(session.Exercises) > 0 || len(session.Exercises) == maxChosen {
			break
		}
		session.Exercises, seconds = append(session.Exercises, chosen), seconds+secondsOf(chosen)
	}
	session.DurationMins = fitness.Round(seconds/60, 0)
	return session, gaps, nil
}

func (b Brief) forbids(session workout.Session) bool {
	return slices.ContainsFunc(b.Rules, func(r workout.Rules) bool { return len(r.Check(session)) > 0 })
}

// choose takes the athlete's preference, else one that they have done, else the first. Failing that, it says why.
func (b Brief) choose(session workout.Session, candidates Library) (chosen workout.Exercise, reason string) {
	rank := func(e Exercise) int {
		if _, done := b.Lifts[strength.Key(e.Name)]; b.Preferred[e.Category] == e.Name {
			return 0
		} else if done {
			return 1
		}
		return 2
	}
	slices.SortStableFunc(candidates, func(x, y Exercise) int { return rank(x) - rank(y) })
	for _, e := range candidates {
		session.Exercises = []workout.Exercise{b.prescribe(e)}
		switch {
		case slices.ContainsFunc(e.Equipment, func(needed Equipment) bool { return !slices.Contains(b.Equipment, needed) }):
		case b.forbids(session):
			reason = cmp.Or(reason, "restricted by an injury")
		case slices.ContainsFunc(b.Injured, e.Works):
			reason = cmp.Or(reason, "loads an injured region")
		case e.Category != "mobility" && slices.ContainsFunc(e.Primary, func(m Muscle) bool { return slices.Contains(b.Tired, m) }):
			reason = cmp.Or(reason, "its muscles are tired")
		default:
			return session.Exercises[0], ""
		}
	}
	if len(candidates) > 0 {
		reason = cmp.Or(reason, "needs other equipment")
	}
	return chosen, reason
}

func (b Brief) prescribe(e Exercise) workout.Exercise {
	sets, rest := 3, 60.0
	switch {
	case e.Category == "mobility":
		sets, rest = 2, 15
	case len(e.Primary) > 1:
		rest = 90
	}
	lift := b.Lifts[strength.Key(e.Name)]
	x := workout.Exercise{Name: e.Name, Category: e.Category, Sets: cmp.Or(lift.Sets, sets), EachSide: e.EachSide, WeightKg: lift.WeightKg, RestSecs: &rest}
	if workout.IsHold(e.Name) {
		x.DurationSecs = holdS
	} else {
		x.Reps = workout.Amount(cmp.Or(lift.Reps, 10))
	}
	return x
}

func secondsOf(x workout.Exercise) float64 {
	work := x.DurationSecs + repS*float64(x.Reps)
	if x.EachSide {
		work *= 2
	}
	return float64(x.Sets) * (work + *x.RestSecs)
}
