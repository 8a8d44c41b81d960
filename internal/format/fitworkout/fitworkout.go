// Package fitworkout writes a planned workout as a FIT file, which a watch, a
// bike computer or a trainer app can follow.
package fitworkout

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"math"
	"strings"
	"time"

	"github.com/muktihari/fit/encoder"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// ContentType is that of a FIT file.
const ContentType = "application/vnd.ant.fit"

// Up to these, a target's value is a percentage; above, it is absolute.
const heartRateOffset, powerOffset = 100, 1000

var (
	intensities = map[workout.Phase]typedef.Intensity{
		workout.PhaseWarmup: typedef.IntensityWarmup, workout.PhaseInterval: typedef.IntensityActive, workout.PhaseRecovery: typedef.IntensityRecovery,
		workout.PhaseRest: typedef.IntensityRest, workout.PhaseCooldown: typedef.IntensityCooldown,
	}
	strokes = map[string]typedef.SwimStroke{
		"freestyle": typedef.SwimStrokeFreestyle, "backstroke": typedef.SwimStrokeBackstroke, "breaststroke": typedef.SwimStrokeBreaststroke,
		"butterfly": typedef.SwimStrokeButterfly, "drill": typedef.SwimStrokeDrill, "medley": typedef.SwimStrokeIm,
	}
)

// Encode writes a workout of one sport that has steps. A device tells workouts
// apart by created and by a number made from the name.
func Encode(w workout.Workout, created time.Time) ([]byte, error) {
	if len(w.Steps) == 0 {
		return nil, fitness.Errorf(fitness.Invalid, "A workout without steps makes no file.")
	}
	out := writer{swims: w.Sport == fitness.Swimming}
	out.add(w.Steps)
	head := mesgdef.NewWorkout(nil).SetWktName(fitted(w.Name)).SetWktDescription(fitted(w.Description)).SetNumValidSteps(uint16(len(out.steps)))
	head.Sport, head.SubSport = sportOf(w)
	if out.swims && w.PoolLengthM > 0 {
		head.PoolLength, head.PoolLengthUnit = uint16(scaled(w.PoolLengthM, 100)), typedef.DisplayMeasureMetric
	}
	id := mesgdef.NewFileId(nil).SetType(typedef.FileWorkout).SetManufacturer(typedef.ManufacturerDevelopment).SetProduct(0).
		SetSerialNumber(crc32.ChecksumIEEE([]byte(w.Name)) | 1).SetTimeCreated(created)
	var file bytes.Buffer
	err := encoder.New(&file).Encode(&proto.FIT{Messages: append([]proto.Message{id.ToMesg(nil), head.ToMesg(nil)}, out.steps...)})
	return file.Bytes(), err
}

func sportOf(w workout.Workout) (typedef.Sport, typedef.SubSport) {
	switch w.Sport {
	case fitness.Strength:
		return typedef.SportTraining, typedef.SubSportStrengthTraining
	case fitness.Cardio:
		return typedef.SportTraining, typedef.SubSportCardioTraining
	case fitness.Yoga:
		return typedef.SportTraining, typedef.SubSportYoga
	case fitness.Swimming:
		if w.SubSport == "open_water" {
			return typedef.SportSwimming, typedef.SubSportOpenWater
		}
		return typedef.SportSwimming, typedef.SubSportLapSwimming
	}
	if sport := typedef.SportFromString(string(w.Sport)); sport != typedef.SportInvalid {
		return sport, typedef.SubSportGeneric
	}
	return typedef.SportGeneric, typedef.SubSportGeneric
}

// fitted cuts a text to the bytes that a field holds.
func fitted(text string) string { return strings.ToValidUTF8(text[:min(len(text), 200)], "") }

func scaled(value, scale float64) uint32 { return uint32(math.Round(value * scale)) }

type writer struct {
	swims bool
	steps []proto.Message
}

// add flattens steps: a repeat follows those that it repeats, and points back at the first.
func (w *writer) add(nodes []workout.Node) {
	for _, node := range nodes {
		step := mesgdef.NewWorkoutStep(nil)
		if first := len(w.steps); node.Phase == workout.PhaseRepeat {
			w.add(node.Steps)
			step.DurationType, step.DurationValue = typedef.WktStepDurationRepeatUntilStepsCmplt, uint32(first)
			step.TargetType, step.TargetValue = typedef.WktStepTargetOpen, uint32(node.Iterations)
		} else {
			step.Intensity, step.Notes = intensities[node.Phase], fitted(node.Caption())
			step.DurationType, step.DurationValue = endOf(node)
			w.aim(step, node)
			setExercise(step, node.Exercise)
		}
		w.steps = append(w.steps, step.SetMessageIndex(typedef.MessageIndex(len(w.steps))).ToMesg(nil))
	}
}

// endOf gives milliseconds, centimetres or repetitions.
func endOf(node workout.Node) (typedef.WktStepDuration, uint32) {
	switch node.End {
	case workout.EndTime:
		return typedef.WktStepDurationTime, scaled(node.Value, 1000)
	case workout.EndDistance:
		return typedef.WktStepDurationDistance, scaled(node.Value, 100)
	case workout.EndReps:
		return typedef.WktStepDurationReps, scaled(node.Value, 1)
	}
	return typedef.WktStepDurationOpen, 0
}

// aim sets a step's targets. In a swim the first is the stroke.
func (w *writer) aim(step *mesgdef.WorkoutStep, node workout.Node) {
	step.TargetType, step.TargetValue = typedef.WktStepTargetOpen, 0
	stroke, named := strokes[node.Stroke]
	if w.swims && node.Phase != workout.PhaseRest {
		if !named {
			stroke = typedef.SwimStrokeInvalid // any
		}
		step.TargetType, step.TargetValue = typedef.WktStepTargetSwimStroke, uint32(stroke)
	}
	t := node.Target
	if t == nil {
		return
	}
	kind, scale, offset := typedef.WktStepTargetCadence, 1.0, uint32(0)
	switch t.Channel {
	case fitness.HeartRate:
		kind, offset = typedef.WktStepTargetHeartRate, heartRateOffset
	case fitness.Power:
		kind, offset = typedef.WktStepTargetPower, powerOffset
	case fitness.Speed:
		kind, scale = typedef.WktStepTargetSpeed, 1000
	}
	low, high := max(scaled(t.Low, scale), 1)+offset, scaled(t.High, scale)+offset
	if w.swims {
		step.SecondaryTargetType, step.SecondaryTargetValue, step.SecondaryCustomTargetValueLow, step.SecondaryCustomTargetValueHigh = kind, 0, low, high
	} else {
		step.TargetType, step.CustomTargetValueLow, step.CustomTargetValueHigh = kind, low, high
	}
}

func setExercise(step *mesgdef.WorkoutStep, m *workout.Movement) {
	if m == nil {
		return
	}
	step.WktStepName, step.ExerciseCategory = fitted(m.Name), typedef.ExerciseCategoryFromString(fitness.Slug(cmp.Or(m.Category, m.Name)))
	if m.WeightKg != nil {
		step.ExerciseWeight, step.WeightDisplayUnit = uint16(scaled(*m.WeightKg, 100)), typedef.FitBaseUnitKilogram
	}
}
