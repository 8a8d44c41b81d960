package workout

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout/shape"
)

const (
	maxNesting = 3
	// maxSteps counts steps as written, not as repeated.
	maxSteps = 100
)

// Contract tells an agent how to write a session.
type Contract struct {
	Rules []string `json:"rules"`
	// Types has examples of session types for each sport.
	Types  map[string][]string `json:"types"`
	Schema *shape.Schema       `json:"schema"`
}

// TheContract gives the rules that Validate holds to, and the schema of the tags.
func TheContract() Contract {
	return Contract{Schema: shape.Of[Session](), Types: map[string][]string{
		"running": {"easy_run", "long_run", "trail_running", "treadmill"}, "cycling": {"long_ride", "indoor_cycling", "mtb", "ftp_test"},
		"swimming": {"pool_swim", "open_water_swim"}, "strength": {"strength", "gym"}, "mobility": {"yoga", "stretching", "rehab"},
		"multisport": {"brick", "triathlon", "duathlon"}, "rest": {"rest"},
	}, Rules: []string{
		"A session has one of structure, exercises or legs, or else duration_mins or distance_m. Rest has none of the three.",
		`A step has exactly one of duration_secs, duration_mins and distance_m; the value "open" ends it at the lap button.`,
		"A step has at most one target: intensity, hr_target, hr_max, a pace, a power or cadence. A target is [low, high] or one number.",
		"A repeat has only phase, iterations, steps and notes. Repeats nest 3 deep.",
		"An exercise has reps or duration_secs; a hold (plank, hang, carry) has duration_secs. No sets or weights are made up.",
		"A multisport session has two legs or more, each a session of one sport.",
		"Recovery and easy are heart rate ceilings; harder words become pace or power where the threshold is known.",
	}}
}

func refuse(path, format string, args ...any) error {
	return fitness.FieldErrorf(path, "%s %s", path, fmt.Sprintf(format, args...))
}

func count(given ...bool) int {
	return len(slices.DeleteFunc(given, func(is bool) bool { return !is }))
}

// Validate checks the rules between the fields of a decoded session. An error
// names the field at fault, starting with path.
func (s Session) Validate(path string) error {
	kind, bodies := s.Kind(), count(len(s.Structure) > 0, len(s.Exercises) > 0, len(s.Legs) > 0)
	switch {
	case kind.Rest && bodies > 0:
		return refuse(path+".type", "is rest, which takes no structure, exercises or legs. Give the type of what is done.")
	case kind.Rest:
		return nil
	case bodies > 1:
		return refuse(path, "takes only one of structure, exercises and legs.")
	case kind.Multisport:
		return s.validateLegs(path)
	case len(s.Legs) > 0:
		return refuse(path+".legs", "is for a multisport type, such as brick, triathlon or multisport.")
	case bodies == 0 && s.DurationMins == 0 && s.DistanceM == 0:
		return refuse(path, "needs duration_mins, distance_m, structure or exercises.")
	case bodies > 0 && s.DistanceM > 0:
		return refuse(path+".distance_m", "is for a session without steps. Put the distance into a step.")
	case bodies == 0 && s.DistanceM == 0 && valueOf(s.WarmupMins)+valueOf(s.CooldownMins) >= s.DurationMins:
		return refuse(path+".duration_mins", "must be longer than the warm-up and cool-down, which it includes.")
	case written(s.Structure) > maxSteps:
		return refuse(path+".structure", "has more than %d steps. Use repeats.", maxSteps)
	}
	if err := validateSteps(s.Structure, path+".structure", kind, 0); err != nil {
		return err
	}
	return validateExercises(s.Exercises, path+".exercises", false)
}

func valueOf(number *float64) float64 {
	if number == nil {
		return 0
	}
	return *number
}

func written(steps []Step) int {
	n := len(steps)
	for _, step := range steps {
		n += written(step.Steps)
	}
	return n
}

func (s Session) validateLegs(path string) error {
	if len(s.Legs) < 2 {
		return refuse(path+".legs", "needs two sessions or more: one for each sport, in order.")
	}
	if s.WarmupMins != nil || s.CooldownMins != nil || s.DistanceM > 0 {
		return refuse(path, "takes warmup_mins, cooldown_mins and distance_m in its legs.")
	}
	for i, leg := range s.Legs {
		at := fmt.Sprintf("%s.legs[%d]", path, i)
		if kind := leg.Kind(); kind.Multisport || kind.Rest {
			return refuse(at+".type", "must be one sport, or transition.")
		}
		if err := leg.Validate(at); err != nil {
			return err
		}
	}
	return nil
}

func (s Step) ends() int { return count(s.DurationSecs != 0, s.DurationMins != 0, s.DistanceM != 0) }

func (s Step) targets() int {
	return count(s.Intensity != "", len(s.HRTarget) > 0, s.HRMax > 0, len(s.PaceSecPerKm) > 0, len(s.PaceSecPer100m) > 0,
		len(s.Pace) > 0, len(s.PowerWatts) > 0, len(s.PowerPct) > 0, len(s.Cadence) > 0)
}

func validateSteps(steps []Step, path string, kind Kind, depth int) error {
	for i, step := range steps {
		at := fmt.Sprintf("%s[%d]", path, i)
		if err := step.validate(at, kind, depth); err != nil {
			return err
		}
		if err := validateSteps(step.Steps, at+".steps", kind, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s Step) validate(path string, kind Kind, depth int) error {
	if s.Phase == PhaseRepeat {
		switch {
		case s.Iterations == 0 || len(s.Steps) == 0 || s.ends()+s.targets() > 0 || s.Stroke != "":
			return refuse(path, "is a repeat, which takes iterations and steps, and besides them only notes.")
		case depth >= maxNesting:
			return refuse(path, "is a repeat more than %d deep.", maxNesting)
		}
		return nil
	}
	swims := kind.Sport == fitness.Swimming
	slowest, fastest := speedBounds(kind.Sport)
	switch {
	case s.Iterations > 0 || len(s.Steps) > 0:
		return refuse(path+".phase", "must be repeat in a step that has iterations or steps.")
	case s.ends() != 1:
		return refuse(path, `needs exactly one of duration_secs, duration_mins and distance_m, with a number or "open".`)
	case s.targets() > 1:
		return refuse(path, "takes at most one of intensity, hr_target, hr_max, pace_sec_per_km, pace_sec_per_100m, pace, power_watts, power_pct and cadence.")
	case len(s.PaceSecPerKm) > 0 && !kind.onFoot():
		return refuse(path+".pace_sec_per_km", "is for a session on foot. A swim takes pace_sec_per_100m, and a run within another sport is a leg.")
	case !swims && (len(s.PaceSecPer100m) > 0 || s.Stroke != ""):
		return refuse(path, "takes pace_sec_per_100m and stroke only in a swim.")
	case len(s.Pace) > 0 && (slices.Min(s.Pace) < slowest || slices.Max(s.Pace) > fastest):
		return refuse(path+".pace", "must be from %g to %g metres a second in this sport.", slowest, fastest)
	case len(s.PowerWatts) > 0 && slices.Max(s.PowerWatts) < 30:
		return refuse(path+".power_watts", "must reach 30 watts. For a share of threshold power use power_pct.")
	}
	return nil
}

// speedBounds are in metres a second.
func speedBounds(sport fitness.Sport) (slowest, fastest float64) {
	switch sport {
	case fitness.Swimming:
		return 0.27, 2.3
	case fitness.Running, fitness.Walking, fitness.Hiking:
		return 0.8, 8.4
	}
	return 0.25, 25
}

func validateExercises(exercises []Exercise, path string, inCircuit bool) error {
	for i, e := range exercises {
		at := fmt.Sprintf("%s[%d]", path, i)
		var err error
		switch c := e.Circuit; {
		case c != nil && (inCircuit || e != Exercise{Circuit: c} || len(c.Exercises) == 0):
			err = refuse(at+".circuit", "stands alone in its item, has exercises, and holds no other circuit.")
		case c != nil:
			err = validateExercises(c.Exercises, at+".circuit.exercises", true)
		case strings.TrimSpace(e.Name) == "":
			err = refuse(at+".name", "is required.")
		case count(e.Reps != 0, e.DurationSecs != 0) != 1:
			err = refuse(at, `needs exactly one of reps (a number or "open") and duration_secs.`)
		case float64(e.Reps) != math.Trunc(float64(e.Reps)):
			err = refuse(at+".reps", "must be a whole number.")
		case e.Reps > 0 && IsHold(e.Name):
			err = refuse(at+".reps", "does not fit a hold. Give duration_secs.")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
