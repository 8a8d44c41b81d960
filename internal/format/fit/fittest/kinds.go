package fittest

import (
	"slices"
	"testing"
	"time"

	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
)

// PoolSwim returns a swim in a 25 m pool: the given number of freestyle
// lengths, of 30 seconds and 12 strokes each, as one lap, then a rest of 30
// seconds as another. A zero start takes the default of Workout.
func PoolSwim(t testing.TB, start time.Time, lengths int) []byte {
	t.Helper()
	const poolM, lengthS, strokes = 25, 30, 12
	w := Workout{Sport: fitness.Swimming, Start: start, Seconds: (lengths + 1) * lengthS, HeartRate: 130}.withDefaults()
	messages := slices.Concat(w.opening(), w.records())
	for i := range lengths + 1 {
		length := mesgdef.NewLength(nil).SetTimestamp(w.at((i + 1) * lengthS)).SetStartTime(w.at(i * lengthS)).
			SetTotalElapsedTime(lengthS * 1000).SetTotalTimerTime(lengthS * 1000).SetLengthType(typedef.LengthTypeIdle)
		if i < lengths {
			length.SetLengthType(typedef.LengthTypeActive).SetSwimStroke(typedef.SwimStrokeFreestyle).
				SetTotalStrokes(strokes).SetAvgSpeed(poolM * 1000 / lengthS)
		}
		messages = append(messages, length.ToMesg(nil))
	}
	centimetres, cycles := uint32(lengths*poolM*100), uint32(lengths*strokes)
	messages = append(messages,
		w.lap(0, lengths*lengthS).SetTotalDistance(centimetres).SetTotalCycles(cycles).SetSwimStroke(typedef.SwimStrokeFreestyle).ToMesg(nil),
		w.lap(lengths*lengthS, w.Seconds).SetIntensity(typedef.IntensityRest).ToMesg(nil),
		w.session().SetSubSport(typedef.SubSportLapSwimming).SetPoolLength(poolM*100).
			SetTotalDistance(centimetres).SetTotalCycles(cycles).ToMesg(nil))
	return Encode(t, append(messages, w.closing(w.at(w.Seconds))...))
}

// Strength returns a workout of the given number of sets of barbell bench
// press: 10 repetitions with 60 kg in 40 seconds, each followed by a rest of
// 80 seconds. A zero start takes the default of Workout.
func Strength(t testing.TB, start time.Time, sets int) []byte {
	t.Helper()
	const workS, restS = 40, 80
	w := Workout{Sport: fitness.Strength, Start: start, Seconds: sets * (workS + restS), HeartRate: 110}.withDefaults()
	messages := slices.Concat(w.opening(), w.records())
	for i := range sets {
		from := i * (workS + restS)
		messages = append(messages,
			mesgdef.NewSet(nil).SetStartTime(w.at(from)).SetDuration(workS*1000).SetSetType(typedef.SetTypeActive).
				SetCategory([]typedef.ExerciseCategory{typedef.ExerciseCategoryBenchPress}).
				SetCategorySubtype([]uint16{uint16(typedef.BenchPressExerciseNameBarbellBenchPress)}).
				SetRepetitions(10).SetWeightScaled(60).ToMesg(nil),
			mesgdef.NewSet(nil).SetStartTime(w.at(from+workS)).SetDuration(restS*1000).SetSetType(typedef.SetTypeRest).ToMesg(nil))
	}
	messages = append(messages, w.session().ToMesg(nil))
	return Encode(t, append(messages, w.closing(w.at(w.Seconds))...))
}

// Course returns a route to follow: it has timed positions and a lap, yet it
// is no workout.
func Course(t testing.TB) []byte {
	t.Helper()
	w := Workout{Seconds: 30, Speed: 8, Track: true}.withDefaults()
	opening := []proto.Message{w.fileID(typedef.FileCourse), mesgdef.NewCourse(nil).SetName("Loop").ToMesg(nil)}
	return Encode(t, slices.Concat(opening, w.laps(), w.records()))
}
