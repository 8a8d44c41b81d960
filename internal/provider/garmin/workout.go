package garmin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// Workout is a structured workout as Garmin takes it. In each pair of an id and
// a key, Garmin reads the id and accepts any key.
type Workout struct {
	Name           string           `json:"workoutName"`
	Description    string           `json:"description,omitempty"`
	Sport          workoutSport     `json:"sportType"`
	PoolLength     float64          `json:"poolLength,omitempty"`
	PoolLengthUnit *workoutUnit     `json:"poolLengthUnit,omitempty"`
	Segments       []workoutSegment `json:"workoutSegments"`
}

type workoutSegment struct {
	Order int           `json:"segmentOrder"`
	Sport workoutSport  `json:"sportType"`
	Steps []workoutStep `json:"workoutSteps"`
}

type workoutStep struct {
	Type        string    `json:"type"`
	Order       int       `json:"stepOrder"`
	Phase       stepType  `json:"stepType"`
	End         condition `json:"endCondition"`
	EndValue    float64   `json:"endConditionValue,omitempty"`
	Description string    `json:"description,omitempty"`

	Target targetType `json:"targetType,omitzero"`
	Low    *float64   `json:"targetValueOne,omitempty"`
	High   *float64   `json:"targetValueTwo,omitempty"`
	// A swim's pace is its second target.
	Second     targetType `json:"secondaryTargetType,omitzero"`
	SecondLow  *float64   `json:"secondaryTargetValueOne,omitempty"`
	SecondHigh *float64   `json:"secondaryTargetValueTwo,omitempty"`
	Stroke     strokeType `json:"strokeType,omitzero"`

	Category   string       `json:"category,omitempty"`
	Exercise   string       `json:"exerciseName,omitempty"`
	Weight     *float64     `json:"weightValue,omitempty"`
	WeightUnit *workoutUnit `json:"weightUnit,omitempty"`

	Iterations  int           `json:"numberOfIterations,omitempty"`
	SmartRepeat *bool         `json:"smartRepeat,omitempty"`
	Steps       []workoutStep `json:"workoutSteps,omitempty"`
}

type (
	workoutSport struct {
		ID  int    `json:"sportTypeId"`
		Key string `json:"sportTypeKey"`
	}
	stepType struct {
		ID  int    `json:"stepTypeId"`
		Key string `json:"stepTypeKey"`
	}
	condition struct {
		ID  int    `json:"conditionTypeId"`
		Key string `json:"conditionTypeKey"`
	}
	targetType struct {
		ID  int    `json:"workoutTargetTypeId"`
		Key string `json:"workoutTargetTypeKey"`
	}
	strokeType struct {
		ID  int    `json:"strokeTypeId"`
		Key string `json:"strokeTypeKey"`
	}
	workoutUnit struct {
		ID     int     `json:"unitId"`
		Key    string  `json:"unitKey"`
		Factor float64 `json:"factor"`
	}
)

var (
	// workoutSports leaves out walking and hiking, whose ids are in dispute.
	workoutSports = map[fitness.Sport]workoutSport{
		fitness.Running: {1, "running"}, fitness.Cycling: {2, "cycling"}, fitness.Swimming: {4, "swimming"},
		fitness.Strength: {5, "strength_training"}, fitness.Cardio: {6, "cardio_training"}, fitness.Yoga: {7, "yoga"},
	}
	workoutSubSports = map[string]workoutSport{"pilates": {8, "pilates"}, "hiit": {9, "hiit"}, "mobility": {11, "mobility"}}
	stepTypes        = map[workout.Phase]stepType{
		workout.PhaseWarmup: {1, "warmup"}, workout.PhaseCooldown: {2, "cooldown"}, workout.PhaseInterval: {3, "interval"},
		workout.PhaseRecovery: {4, "recovery"}, workout.PhaseRest: {5, "rest"}, workout.PhaseRepeat: {6, "repeat"},
	}
	conditions = map[workout.End]condition{
		workout.EndOpen: {1, "lap.button"}, workout.EndTime: {2, "time"}, workout.EndDistance: {3, "distance"}, workout.EndReps: {10, "reps"},
	}
	targetTypes = map[fitness.Channel]targetType{
		fitness.Power: {2, "power.zone"}, fitness.Cadence: {3, "cadence"}, fitness.HeartRate: {4, "heart.rate.zone"}, fitness.Speed: {6, "pace.zone"},
	}
	strokeTypes = map[string]strokeType{
		"any": {1, "any_stroke"}, "backstroke": {2, "backstroke"}, "breaststroke": {3, "breaststroke"}, "drill": {4, "drill"},
		"butterfly": {5, "fly"}, "freestyle": {6, "free"}, "medley": {7, "individual_medley"},
	}
	// exerciseNames has the categories that Garmin is known to take, each with the names that it is known to keep.
	exerciseNames = map[string][]string{
		"BENCH_PRESS": {"BARBELL_BENCH_PRESS"}, "DEADLIFT": {"BARBELL_DEADLIFT"}, "PLANK": {"PLANK"}, "PULL_UP": {"PULL_UP"}, "SQUAT": {"BARBELL_BACK_SQUAT"},
		"CALF_RAISE": {}, "CARDIO": {}, "CARRY": {}, "CORE": {}, "CRUNCH": {}, "CURL": {}, "FLYE": {}, "HIP_RAISE": {}, "LATERAL_RAISE": {},
		"LEG_CURL": {}, "LUNGE": {}, "OLYMPIC_LIFT": {}, "PUSH_UP": {}, "ROW": {}, "SHOULDER_PRESS": {}, "TRICEPS_EXTENSION": {},
	}
)

// ExerciseCategory is Garmin's spelling of a category such as "bench_press", or
// empty if Garmin is not known to take it.
func ExerciseCategory(category string) string {
	if key := strings.ToUpper(fitness.Slug(category)); exerciseNames[key] != nil {
		return key
	}
	return ""
}

// NewWorkout renders a workout of one sport that has steps.
func NewWorkout(w workout.Workout) Workout {
	sport := cmp.Or(workoutSports[w.Sport], workoutSport{3, "other"})
	if w.Sport == fitness.Yoga || w.Sport == fitness.Cardio {
		sport = cmp.Or(workoutSubSports[w.SubSport], sport)
	}
	made := Workout{Name: w.Name, Description: w.Description, Sport: sport}
	made.Segments = []workoutSegment{{1, sport, (&stepWriter{sport: w.Sport}).steps(w.Steps)}}
	if w.Sport == fitness.Swimming && w.PoolLengthM > 0 {
		made.PoolLength, made.PoolLengthUnit = w.PoolLengthM, &workoutUnit{1, "meter", 100}
	}
	return made
}

// stepWriter numbers steps depth first, repeats included.
type stepWriter struct {
	sport   fitness.Sport
	written int
}

func (w *stepWriter) steps(nodes []workout.Node) (steps []workoutStep) {
	for _, node := range nodes {
		w.written++
		step := workoutStep{Order: w.written, Phase: stepTypes[node.Phase]}
		if node.Phase == workout.PhaseRepeat {
			// Without this end condition Garmin drops the count and says nothing.
			step.Type, step.End, step.EndValue = "RepeatGroupDTO", condition{7, "iterations"}, float64(node.Iterations)
			step.Iterations, step.SmartRepeat, step.Steps = node.Iterations, new(false), w.steps(node.Steps)
		} else {
			w.fill(&step, node)
		}
		steps = append(steps, step)
	}
	return steps
}

func (w *stepWriter) fill(step *workoutStep, node workout.Node) {
	step.Type, step.End, step.EndValue, step.Description = "ExecutableStepDTO", conditions[node.End], node.Value, node.Caption()
	step.Target, step.Stroke = targetType{1, "no.target"}, strokeTypes[node.Stroke]
	swims := w.sport == fitness.Swimming
	if swims && node.Phase == workout.PhaseRest && node.End == workout.EndTime {
		step.End = condition{8, "fixed.rest"}
	}
	switch t := node.Target; {
	case t == nil:
	case t.Channel == fitness.Speed && swims:
		step.Second, step.SecondLow, step.SecondHigh = targetTypes[t.Channel], &t.Low, &t.High
	case t.Channel == fitness.Speed && w.sport == fitness.Cycling:
		step.Target, step.Low, step.High = targetType{5, "speed.zone"}, &t.Low, &t.High
	default:
		step.Target, step.Low, step.High = targetTypes[t.Channel], &t.Low, &t.High
	}
	if m := node.Exercise; m != nil {
		step.Category = ExerciseCategory(m.Category)
		if name := strings.ToUpper(fitness.Slug(m.Name)); slices.Contains(exerciseNames[step.Category], name) {
			step.Exercise = name
		}
		if m.WeightKg != nil {
			step.Weight, step.WeightUnit = m.WeightKg, &workoutUnit{8, "kilogram", 1000}
		}
	}
}
