package garminsim

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// What the ids mean. The keys beside them are never read.
var (
	sportWords = map[int]string{
		1: "running", 2: "cycling", 3: "other", 4: "swimming", 5: "strength_training", 6: "cardio_training",
		7: "yoga", 8: "pilates", 9: "hiit", 10: "multi_sport", 11: "mobility",
	}
	stepWords = map[int]string{1: "warmup", 2: "cooldown", 3: "interval", 4: "recovery", 5: "rest", 7: "other", 8: "main"}
	endWords  = map[int]string{2: "s", 3: "m", 4: "kcal", 5: "W", 6: "bpm", 8: "s fixed", 9: "s send-off", 10: "reps"}
	// targetWords have a place for the range.
	targetWords = map[int]string{2: "power %s W", 3: "cadence %s", 4: "heart rate %s bpm", 5: "speed %s m/s", 6: "pace %s m/s"}
	strokeWords = map[int]string{1: "any stroke", 2: "backstroke", 3: "breaststroke", 4: "drill", 5: "fly", 6: "free", 7: "medley", 8: "mixed"}
	weightWords = map[int]string{8: "kg", 9: "lb"}
)

const categories = " BENCH_PRESS CALF_RAISE CARDIO CARRY CORE CRUNCH CURL DEADLIFT FLYE HIP_RAISE LATERAL_RAISE LEG_CURL LUNGE " +
	"OLYMPIC_LIFT PLANK PULL_UP PUSH_UP ROW SHOULDER_PRESS SQUAT TRICEPS_EXTENSION "

type sentStep struct {
	Type, Description, Category, ExerciseName        string
	StepOrder, NumberOfIterations, ZoneNumber        int
	StepType                                         struct{ StepTypeID int }
	EndCondition                                     struct{ ConditionTypeID int }
	TargetType, SecondaryTargetType                  struct{ WorkoutTargetTypeID int }
	StrokeType                                       struct{ StrokeTypeID int }
	WeightUnit                                       struct{ UnitID int }
	EndConditionValue                                float64
	TargetValueOne, TargetValueTwo                   float64
	SecondaryTargetValueOne, SecondaryTargetValueTwo float64
	WeightValue                                      *float64
	WorkoutSteps                                     []sentStep
}

func readWorkout(body []byte) (Workout, error) {
	var sent struct {
		WorkoutName, Description string
		SportType                struct{ SportTypeID int }
		PoolLength               float64
		WorkoutSegments          []struct {
			SegmentOrder int
			SportType    struct{ SportTypeID int }
			WorkoutSteps []sentStep
		}
	}
	if json.Unmarshal(body, &sent) != nil || sent.WorkoutName == "" || utf8.RuneCountInString(sent.Description) > 512 ||
		sportWords[sent.SportType.SportTypeID] == "" || len(sent.WorkoutSegments) == 0 {
		return Workout{}, errors.New("invalid workout")
	}
	w := Workout{Name: sent.WorkoutName, Description: sent.Description, Sport: sportWords[sent.SportType.SportTypeID], PoolLengthM: sent.PoolLength}
	for i, segment := range sent.WorkoutSegments {
		if segment.SegmentOrder != i+1 || sportWords[segment.SportType.SportTypeID] == "" {
			return w, errors.New("invalid segment")
		}
		if err := w.addSteps(segment.WorkoutSteps, ""); err != nil {
			return w, err
		}
	}
	return w, nil
}

func (w *Workout) addSteps(steps []sentStep, indent string) error {
	if len(steps) == 0 {
		return errors.New("no steps")
	}
	for _, step := range steps {
		switch {
		case step.StepOrder != len(w.Steps)+1:
			return errors.New("invalid stepOrder")
		case step.Type == "RepeatGroupDTO" && step.StepType.StepTypeID == 6:
			if step.EndCondition.ConditionTypeID != 7 {
				step.NumberOfIterations = 0
			}
			w.Steps = append(w.Steps, fmt.Sprintf("%srepeat %d", indent, step.NumberOfIterations))
			if err := w.addSteps(step.WorkoutSteps, indent+"  "); err != nil {
				return err
			}
		case step.Type != "ExecutableStepDTO" || stepWords[step.StepType.StepTypeID] == "",
			step.EndCondition.ConditionTypeID != 1 && endWords[step.EndCondition.ConditionTypeID] == "",
			step.Category != "" && !strings.Contains(categories, " "+step.Category+" "):
			return errors.New("invalid step")
		default:
			w.Steps = append(w.Steps, indent+step.String())
		}
	}
	return nil
}

func (s sentStep) String() string {
	end := "lap button"
	if unit := endWords[s.EndCondition.ConditionTypeID]; unit != "" {
		end = fmt.Sprintf("%g %s", s.EndConditionValue, unit)
	}
	parts := []string{stepWords[s.StepType.StepTypeID] + " " + end}
	add := func(when bool, text string) {
		if when {
			parts = append(parts, text)
		}
	}
	span := fmt.Sprintf("%.4g-%.4g", s.TargetValueOne, s.TargetValueTwo)
	if s.ZoneNumber > 0 {
		span = fmt.Sprint("zone ", s.ZoneNumber)
	}
	first, second := targetWords[s.TargetType.WorkoutTargetTypeID], targetWords[s.SecondaryTargetType.WorkoutTargetTypeID]
	add(first != "", strings.Replace(first, "%s", span, 1))
	add(second != "", "also "+strings.Replace(second, "%s", fmt.Sprintf("%.4g-%.4g", s.SecondaryTargetValueOne, s.SecondaryTargetValueTwo), 1))
	add(s.StrokeType.StrokeTypeID != 0, strokeWords[s.StrokeType.StrokeTypeID])
	add(s.Category != "", strings.TrimSuffix(s.Category+"/"+s.ExerciseName, "/"))
	if s.WeightValue != nil {
		parts = append(parts, fmt.Sprintf("%g %s", *s.WeightValue, weightWords[s.WeightUnit.UnitID]))
	}
	add(s.Description != "", "'"+s.Description+"'")
	return strings.Join(parts, ", ")
}
