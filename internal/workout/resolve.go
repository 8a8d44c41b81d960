package workout

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Athlete is what a session is resolved against.
type Athlete struct {
	// Limits gives the thresholds of a sport.
	Limits func(fitness.Sport) Limits
	// Load scores a time at a share of threshold; a nil share is the sport's usual one.
	Load func(sport fitness.Sport, seconds float64, share *float64) float64
}

// Limits are an athlete's thresholds in one sport. A 0 is unknown.
type Limits struct {
	PowerW, SpeedMps, HRBpm, MaxBpm, RestBpm float64
	// These are the lower edges of the zones from the second on: four, or for
	// power six. They are nil when unknown.
	HRFloors, PowerFloors, SpeedFloors []float64
}

// Workout is a session in absolute terms, which any device's format can be made from.
type Workout struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Sport is Other for rest, a multisport workout and an unknown type.
	Sport       fitness.Sport `json:"sport"`
	SubSport    string        `json:"sub_sport,omitempty"`
	PoolLengthM float64       `json:"pool_length_m,omitempty"`
	// Steps is empty for rest, for a workout of Legs, and for one at the athlete's Discretion.
	Steps      []Node    `json:"steps,omitempty"`
	Legs       []Workout `json:"legs,omitempty"`
	Rest       bool      `json:"rest,omitempty"`
	Discretion bool      `json:"discretion,omitempty"`
	// Seconds and Load are estimates. Hard says that it has work above the easy zones.
	Seconds  float64  `json:"estimated_s"`
	Load     float64  `json:"estimated_load"`
	Hard     bool     `json:"hard,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// MaybeHard says that it is Hard, or says so in words, or has a target that no threshold measures.
	MaybeHard bool `json:"-"`
}

// Node is a step, or with PhaseRepeat a repeat of Steps.
type Node struct {
	Phase Phase `json:"phase"`
	// Iterations and Steps are a repeat's, which has nothing else but Notes.
	Iterations int    `json:"iterations,omitempty"`
	Steps      []Node `json:"steps,omitempty"`
	// Value is in the unit of End: whole seconds, metres or repetitions.
	End      End       `json:"end,omitempty"`
	Value    float64   `json:"value,omitempty"`
	Target   *Target   `json:"target,omitempty"`
	Stroke   string    `json:"stroke,omitempty"`
	Exercise *Movement `json:"exercise,omitempty"`
	Notes    string    `json:"notes,omitempty"`
}

// End is what ends a step.
type End string

// The ends. EndOpen is the lap button.
const (
	EndTime     End = "time_s"
	EndDistance End = "distance_m"
	EndReps     End = "reps"
	EndOpen     End = "open"
)

// Target is a range to stay in. Low is the smaller number, so for a speed the slower.
type Target struct {
	// Channel is fitness.HeartRate, Speed, Power or Cadence, in that channel's unit.
	Channel fitness.Channel `json:"channel"`
	Low     float64         `json:"low"`
	High    float64         `json:"high"`
}

// Movement is the exercise of a step. With EachSide, the step's Value is for one side.
type Movement struct {
	Name     string   `json:"name"`
	Category string   `json:"category,omitempty"`
	WeightKg *float64 `json:"weight_kg,omitempty"`
	EachSide bool     `json:"each_side,omitempty"`
}

// resolver adds up one sport's steps.
type resolver struct {
	athlete Athlete
	kind    Kind
	limits  Limits
	// word is the session's intensity.
	word Intensity
	*Workout
	// guessed says that some step has no time of its own; workShare is the share of the hardest such.
	guessed   bool
	workShare *float64
}

// Resolve turns a valid session into steps. What it cannot work out for want of
// a threshold has no target, and a warning says so.
func Resolve(s Session, athlete Athlete) Workout {
	kind := s.Kind()
	w := Workout{
		Name: cmp.Or(s.Name, fitness.CleanLine(fitness.Sport(cmp.Or(fitness.Slug(s.Type), "workout")).Label(), 40)), Description: s.Description,
		Sport: kind.Sport, SubSport: kind.Sub, PoolLengthM: s.PoolLengthM, Rest: s.IsRest(),
	}
	if w.Rest {
		return w
	}
	for _, leg := range s.Legs {
		leg.Intensity = cmp.Or(leg.Intensity, s.Intensity)
		part := Resolve(leg, athlete)
		w.Seconds, w.Load, w.Hard = w.Seconds+part.Seconds, w.Load+part.Load, w.Hard || part.Hard
		w.Warnings, part.Warnings = append(w.Warnings, part.Warnings...), nil
		w.Legs, w.MaybeHard = append(w.Legs, part), w.MaybeHard || part.MaybeHard
	}
	if len(s.Legs) == 0 {
		r := resolver{athlete: athlete, kind: kind, limits: athlete.Limits(kind.Sport), word: s.intensity(), Workout: &w}
		r.session(s)
	}
	w.MaybeHard = w.MaybeHard || w.Hard || s.saysHard()
	w.Seconds, w.Load = math.Round(w.Seconds), fitness.Round(w.Load, 1)
	return w
}

// intensity is the session's word, or else the one in its type.
func (s Session) intensity() Intensity {
	if s.Intensity != "" {
		return s.Intensity
	}
	slug := "_" + fitness.Slug(s.Type) + "_"
	for _, row := range []struct {
		words string
		means Intensity
	}{
		{"vo2 vo2max sprints", VO2}, {"threshold interval intervals race test trial fartlek hard repeats hiit", Threshold}, {"sweet_spot sweetspot", SweetSpot},
		{"tempo", Tempo}, {"recovery", Recovery}, {"easy long endurance base", Easy},
	} {
		if slices.ContainsFunc(strings.Fields(row.words), func(word string) bool { return strings.Contains(slug, "_"+word+"_") }) {
			return row.means
		}
	}
	return ""
}

func (r *resolver) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}

func (r *resolver) session(s Session) {
	warmup, cooldown, main := valueOf(s.WarmupMins), valueOf(s.CooldownMins), s.Structure
	if len(s.Structure)+len(s.Exercises) == 0 {
		warmup, cooldown, main = r.plain(s)
	}
	edge := func(phase Phase, mins float64) []Node {
		if mins == 0 {
			return nil
		}
		return r.steps([]Step{{Phase: phase, DurationMins: Amount(mins)}}, 1)
	}
	r.Steps = slices.Concat(edge(PhaseWarmup, warmup), r.steps(main, 1), r.exercises(s.Exercises, 1), edge(PhaseCooldown, cooldown))
	if stated := s.DurationMins * 60; r.guessed && stated > r.Seconds {
		r.add(stated-r.Seconds, r.workShare)
	} else if !r.guessed && stated > 0 && math.Abs(stated-r.Seconds) > 0.1*stated {
		r.warn("The steps add up to %.0f minutes, not to duration_mins.", r.Seconds/60)
	}
	if r.Discretion = r.word == Discretion && len(s.Structure)+len(s.Exercises) == 0; r.Discretion {
		r.Steps = nil
	}
}

// plain lays out a session without steps. A timed run or indoor ride gets a warm-up and a cool-down within its time.
func (r *resolver) plain(s Session) (warmup, cooldown float64, main []Step) {
	switch mins := s.DurationMins; {
	case s.DistanceM > 0:
		return valueOf(s.WarmupMins), valueOf(s.CooldownMins), []Step{{Phase: PhaseInterval, DistanceM: Amount(s.DistanceM)}}
	case s.WarmupMins != nil || s.CooldownMins != nil:
		warmup, cooldown = valueOf(s.WarmupMins), valueOf(s.CooldownMins)
	case r.kind.Sport == fitness.Running:
		warmup, cooldown = min(mins/10, 5), min(mins/10, 5)
	case r.kind.Sport == fitness.Cycling && r.kind.Indoor():
		warmup, cooldown = min(mins/10, 10), min(mins/20, 5)
	}
	return warmup, cooldown, []Step{{Phase: PhaseInterval, DurationMins: Amount(s.DurationMins - warmup - cooldown)}}
}

func (r *resolver) add(seconds float64, share *float64) {
	r.Seconds, r.Load = r.Seconds+seconds, r.Load+r.athlete.Load(r.kind.Sport, seconds, share)
}

// steps resolves steps that are done so many times in all.
func (r *resolver) steps(steps []Step, times float64) (nodes []Node) {
	for _, step := range steps {
		node := Node{Phase: step.Phase, Notes: step.Notes, Stroke: step.Stroke}
		if step.Phase == PhaseRepeat {
			node.Iterations, node.Steps = step.Iterations, r.steps(step.Steps, times*float64(step.Iterations))
			nodes = append(nodes, node)
			continue
		}
		var share *float64
		node.Target, share = r.target(step)
		r.Hard = r.Hard || share != nil && *share > r.easyTop()
		r.MaybeHard = r.MaybeHard || node.Target != nil && node.Target.Channel != fitness.Cadence && r.measure(node.Target) == nil
		seconds := 0.0
		switch {
		case min(step.DurationSecs, step.DurationMins, step.DistanceM) == Open:
			node.End = EndOpen
		case step.DistanceM > 0:
			node.End, node.Value = EndDistance, float64(step.DistanceM)
			seconds = node.Value / r.speed(node.Target, share)
		default:
			node.End, node.Value = EndTime, max(1, math.Round(float64(step.DurationSecs+60*step.DurationMins)))
			seconds = node.Value
		}
		if node.End != EndTime {
			if r.guessed = true; valueOf(share) > valueOf(r.workShare) {
				r.workShare = share
			}
		} else if len(step.HRTarget) > 0 && seconds < hrLagS {
			r.warn("Heart rate lags: in a step under 3 minutes, give a pace or a power.")
		}
		r.add(seconds*times, share)
		nodes = append(nodes, node)
	}
	return nodes
}

// The times taken for what has none: a repetition, a set of open repetitions, and a rest until ready.
const repS, openSetS, openRestS = 3, 45, 60

func (r *resolver) exercises(exercises []Exercise, times float64) (nodes []Node) {
	for _, e := range exercises {
		r.guessed = true
		r.Hard = r.Hard || zoneOf(r.word) >= 2
		if c := e.Circuit; c != nil {
			rounds := times * float64(c.Rounds)
			nodes = append(nodes, Node{Phase: PhaseRepeat, Iterations: c.Rounds, Steps: append(r.exercises(c.Exercises, rounds), r.rest(c.RestSecs, true, rounds)...)})
			continue
		}
		node := Node{Phase: PhaseInterval, End: EndOpen, Exercise: &Movement{e.Name, e.Category, e.WeightKg, e.EachSide}, Notes: e.Notes}
		if e.Station != "" {
			node.Notes = strings.TrimSuffix(e.Station+": "+e.Notes, ": ")
		}
		seconds, sets := float64(openSetS), times*float64(max(e.Sets, 1))
		if e.Reps > 0 {
			node.End, node.Value, seconds = EndReps, float64(e.Reps), repS*float64(e.Reps)
		} else if e.DurationSecs > 0 {
			node.End, node.Value, seconds = EndTime, math.Round(e.DurationSecs), e.DurationSecs
		}
		if e.EachSide {
			seconds *= 2
		}
		r.add(seconds*sets, nil)
		set := append([]Node{node}, r.rest(e.RestSecs, e.Sets > 1, sets)...)
		if e.Sets > 1 {
			set = []Node{{Phase: PhaseRepeat, Iterations: e.Sets, Steps: set}}
		}
		nodes = append(nodes, set...)
	}
	return nodes
}

// rest follows a set or a round. Between repeats, one without a time lasts until the athlete is ready.
func (r *resolver) rest(seconds *float64, repeated bool, times float64) []Node {
	switch {
	case seconds == nil && repeated:
		r.add(openRestS*times, nil)
		return []Node{{Phase: PhaseRest, End: EndOpen}}
	case valueOf(seconds) < 1:
		return nil
	}
	r.add(*seconds*times, nil)
	return []Node{{Phase: PhaseRest, End: EndTime, Value: math.Round(*seconds)}}
}
