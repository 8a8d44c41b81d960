package fitworkout_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/muktihari/fit/decoder"
	"github.com/muktihari/fit/profile/filedef"
	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fitworkout"
	"github.com/musette/musette/internal/workout"
)

func decoded(t *testing.T, w workout.Workout) *filedef.Workout {
	t.Helper()
	created := time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)
	content, err := fitworkout.Encode(w, created)
	if err != nil {
		t.Fatal(err)
	}
	messages, err := decoder.New(bytes.NewReader(content)).Decode()
	if err != nil {
		t.Fatal(err)
	}
	file := filedef.NewWorkout(messages.Messages...)
	if file.FileId.Type != typedef.FileWorkout || !file.FileId.TimeCreated.Equal(created) || int(file.Workout.NumValidSteps) != len(file.WorkoutSteps) {
		t.Fatalf("%+v %+v", file.FileId, file.Workout)
	}
	return file
}

func TestStepsAreReadBack(t *testing.T) {
	work := func(end workout.End, value float64, channel fitness.Channel, low, high float64) workout.Node {
		return workout.Node{Phase: workout.PhaseInterval, End: end, Value: value, Target: &workout.Target{Channel: channel, Low: low, High: high}}
	}
	repeat := func(times int, steps ...workout.Node) workout.Node {
		return workout.Node{Phase: workout.PhaseRepeat, Iterations: times, Steps: steps}
	}
	file := decoded(t, workout.Workout{Name: "Über 400s", Sport: fitness.Running, Steps: []workout.Node{
		{Phase: workout.PhaseWarmup, End: workout.EndOpen},
		repeat(2,
			work(workout.EndTime, 600, fitness.HeartRate, 140, 150),
			repeat(4, work(workout.EndDistance, 400, fitness.Speed, 4, 4.167), workout.Node{Phase: workout.PhaseRecovery, End: workout.EndTime, Value: 30})),
		work(workout.EndTime, 60, fitness.Power, 0, 250),
		work(workout.EndTime, 60, fitness.Cadence, 85, 95),
	}})
	var got []string
	for _, s := range file.WorkoutSteps {
		got = append(got, fmt.Sprint(uint16(s.MessageIndex), " ", s.DurationType, " ", s.DurationValue, " ", s.TargetType, " ", s.TargetValue,
			" ", int32(s.CustomTargetValueLow), " ", int32(s.CustomTargetValueHigh), " ", uint8(s.Intensity)))
	}
	if diff := cmp.Diff([]string{
		"0 open 0 open 0 -1 -1 2",
		"1 time 600000 heart_rate 0 240 250 0",
		"2 distance 40000 speed 0 4000 4167 0",
		"3 time 30000 open 0 -1 -1 4",
		"4 repeat_until_steps_cmplt 2 open 4 -1 -1 255",
		"5 repeat_until_steps_cmplt 1 open 2 -1 -1 255",
		"6 time 60000 power 0 1001 1250 0",
		"7 time 60000 cadence 0 85 95 0",
	}, got); diff != "" || file.Workout.WktName != "Über 400s" || file.Workout.Sport != typedef.SportRunning {
		t.Errorf("%+v %s", file.Workout, diff)
	}
}

func TestSwim(t *testing.T) {
	file := decoded(t, workout.Workout{Name: "Swim", Sport: fitness.Swimming, PoolLengthM: 22.86, Steps: []workout.Node{
		{Phase: workout.PhaseInterval, End: workout.EndDistance, Value: 100, Stroke: "butterfly", Target: &workout.Target{Channel: fitness.Speed, Low: 0.9, High: 1}},
	}})
	if w, s := file.Workout, file.WorkoutSteps[0]; w.PoolLength != 2286 || w.SubSport != typedef.SubSportLapSwimming ||
		s.TargetType != typedef.WktStepTargetSwimStroke || s.TargetValue != 3 ||
		s.SecondaryTargetType != typedef.WktStepTargetSpeed || s.SecondaryCustomTargetValueLow != 900 || s.SecondaryCustomTargetValueHigh != 1000 {
		t.Errorf("%+v %+v", w, s)
	}
}

func TestStrengthAndLongTexts(t *testing.T) {
	long := "a" + strings.Repeat("重", 499)
	file := decoded(t, workout.Workout{Name: "Gym", Description: long, Sport: fitness.Strength, Steps: []workout.Node{
		{Phase: workout.PhaseInterval, End: workout.EndReps, Value: 8, Exercise: &workout.Movement{Name: "Goblet squat", Category: "squat", WeightKg: new(22.5)}},
		{Phase: workout.PhaseInterval, End: workout.EndOpen, Notes: long, Exercise: &workout.Movement{Name: "Odd", EachSide: true}},
	}})
	squat, odd := file.WorkoutSteps[0], file.WorkoutSteps[1]
	if file.Workout.SubSport != typedef.SubSportStrengthTraining || squat.DurationType != typedef.WktStepDurationReps || squat.DurationValue != 8 ||
		squat.ExerciseCategory != typedef.ExerciseCategorySquat || squat.ExerciseWeight != 2250 || squat.WktStepName != "Goblet squat" {
		t.Errorf("%+v", squat)
	}
	if odd.ExerciseWeight != 0xFFFF || odd.ExerciseCategory != typedef.ExerciseCategoryInvalid || !strings.HasPrefix(odd.Notes, "Odd, each side. a重") ||
		!utf8.ValidString(odd.Notes+file.Workout.WktDescription) {
		t.Errorf("%+v", odd)
	}
	if _, err := fitworkout.Encode(workout.Workout{Name: "Rest"}, time.Time{}); !fitness.Is(err, fitness.Invalid) {
		t.Errorf("without steps: %v", err)
	}
}
