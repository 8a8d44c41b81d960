package fit_test

import (
	"slices"
	"testing"
	"time"

	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
)

func TestPoolSwim(t *testing.T) {
	file := fittest.PoolSwim(t, start, 2)
	got := parseOne(t, file)
	equal(t, "summary", []any{got.SubSport, got.PoolLengthM, got.Totals.DistanceM, got.Totals.Strokes}, []any{"pool", new(25.0), new(50.0), new(24.0)})
	equal(t, "lengths", got.Lengths, []fitness.Length{
		{Start: at(0), TimerS: 30, Stroke: "freestyle", Strokes: new(12)},
		{Start: at(30), TimerS: 30, Stroke: "freestyle", Strokes: new(12)},
		{Start: at(60), TimerS: 30, Rest: true},
	})
	equal(t, "laps", []any{got.Laps[0].Stroke, got.Laps[0].Totals.Strokes, got.Laps[1].Intensity}, []any{"freestyle", new(24.0), "rest"})

	const summaries = 200
	cut := parseOne(t, file[:len(file)-summaries])
	equal(t, "from the lengths", []any{cut.Recovered, cut.Totals.DistanceM, cut.Totals.Strokes}, []any{true, new(50.0), new(24.0)})
}

func TestStrengthSets(t *testing.T) {
	got := parseOne(t, fittest.Strength(t, start, 1))
	equal(t, "sport", got.Sport, fitness.Strength)
	equal(t, "sets", got.Sets, []fitness.Set{
		{Start: at(0), DurationS: new(40.0), Exercise: "barbell_bench_press", Reps: new(10), WeightKg: new(60.0)},
		{Start: at(40), DurationS: new(80.0), Rest: true},
	})
}

func TestExerciseNames(t *testing.T) {
	for want, codes := range map[string][2]uint16{
		"squat":        {uint16(typedef.ExerciseCategorySquat), 9999},
		"banded_squat": {uint16(typedef.ExerciseCategoryBandedExercises), uint16(typedef.BandedExercisesExerciseNameSquat)},
		"":             {uint16(typedef.ExerciseCategoryUnknown), 0},
	} {
		m := proto.Message{Num: typedef.MesgNumSet}
		set(&m, fieldnum.SetStartTime, stamp(0))
		set(&m, fieldnum.SetCategory, codes[:1])
		set(&m, fieldnum.SetCategorySubtype, codes[1:])
		set(&m, fieldnum.SetWeight, uint16(0))
		equal(t, "sets", parseMessages(t, append(fittest.Workout{Seconds: 3}.Messages(), m)).Sets, []fitness.Set{{Start: start, Exercise: want}})
	}
}

func TestLapStartsAreRepaired(t *testing.T) {
	for name, fault := range map[string]func(lap *proto.Message){
		"missing":  func(lap *proto.Message) { lap.RemoveFieldByNum(fieldnum.LapStartTime) },
		"far off":  func(lap *proto.Message) { set(lap, fieldnum.LapStartTime, uint32(77)) },
		"repeated": func(lap *proto.Message) { set(lap, fieldnum.LapStartTime, stamp(0)) },
		"no times at all": func(lap *proto.Message) {
			lap.RemoveFieldByNum(fieldnum.LapStartTime)
			lap.RemoveFieldByNum(fieldnum.LapTimestamp)
		},
	} {
		messages := fittest.Workout{Seconds: 90, Laps: 3}.Messages()
		for _, lap := range all(messages, typedef.MesgNumLap) {
			fault(lap)
		}
		var starts []time.Time
		for _, lap := range parseMessages(t, messages).Laps {
			starts = append(starts, lap.Start)
		}
		equal(t, name, starts, []time.Time{at(0), at(30), at(60)})
	}
}

// withGap is the ride without a summary or the records from 100 s to 400 s.
func withGap() []proto.Message {
	return slices.DeleteFunc(without(ride.Messages(), typedef.MesgNumSession, typedef.MesgNumLap), func(m proto.Message) bool {
		written := m.FieldValueByNum(fieldnum.RecordTimestamp).Uint32()
		return m.Num == typedef.MesgNumRecord && written > stamp(100) && written < stamp(400)
	})
}

func TestPauses(t *testing.T) {
	gap := []fitness.Span{{Start: at(100), End: at(400)}}
	got := parseMessages(t, append(withGap(), fittest.Timer(at(100), typedef.EventTypeStop),
		fittest.Timer(at(101), typedef.EventTypeStopAll), fittest.Timer(at(400), typedef.EventTypeStart)))
	equal(t, "from events", []any{got.Pauses, got.Totals.TimerS}, []any{gap, new(299.0)})
	equal(t, "from gaps", parseMessages(t, without(withGap(), typedef.MesgNumEvent)).Pauses, gap)
	equal(t, "events that show none", parseMessages(t, withGap()).Pauses, nil)
	timed := append(without(withGap(), typedef.MesgNumEvent), *session(ride.Messages()))
	equal(t, "a timer time that shows none", parseMessages(t, timed).Pauses, nil)

	saved := ride.Messages()
	set(session(saved), fieldnum.SessionTotalElapsedTime, uint32(700_000))
	equal(t, "stopped, and saved later", parseMessages(t, saved).Pauses, []fitness.Span{{Start: at(600), End: at(700)}})
}

func triathlon() []proto.Message {
	return fittest.MultisportMessages(
		fittest.Workout{Sport: fitness.Swimming, Seconds: 100, Speed: 1},
		fittest.Workout{Sport: fitness.Transition, Seconds: 20, Speed: 2},
		fittest.Workout{Sport: fitness.Cycling, Seconds: 200, Speed: 10, Laps: 2})
}

type legOutline struct {
	Sport              fitness.Sport
	StartS, Rows, Laps int
	LastOdometer       float64
}

func TestMultisport(t *testing.T) {
	sessions := func(change func(i int, s *proto.Message)) []proto.Message {
		messages := triathlon()
		for i, s := range all(messages, typedef.MesgNumSession) {
			change(i, s)
		}
		return messages
	}
	summaries := []typedef.MesgNum{typedef.MesgNumFileId, typedef.MesgNumSession, typedef.MesgNumLap, typedef.MesgNumActivity}
	first := slices.DeleteFunc(sessions(func(_ int, s *proto.Message) { set(s, fieldnum.SessionTimestamp, stamp(0)) }),
		func(m proto.Message) bool { return !slices.Contains(summaries, m.Num) })
	countingOn := triathlon()
	for i, record := range all(countingOn, typedef.MesgNumRecord)[100:] {
		set(record, fieldnum.RecordDistance, record.FieldValueByNum(fieldnum.RecordDistance).Uint32()+[]uint32{9900, 13700}[min(i/20, 1)])
	}
	whole := *session(triathlon())
	set(&whole, fieldnum.SessionSport, uint8(typedef.SportMultisport))

	for name, messages := range map[string][]proto.Message{
		"plain":                  triathlon(),
		"summaries first":        append(first, without(triathlon(), summaries...)...),
		"no start times":         sessions(func(_ int, s *proto.Message) { s.RemoveFieldByNum(fieldnum.SessionStartTime) }),
		"one start time for all": sessions(func(_ int, s *proto.Message) { set(s, fieldnum.SessionStartTime, stamp(0)) }),
		"a session twice":        append(triathlon(), *session(triathlon())),
		"a session for it all":   append(triathlon(), whole),
		"no sessions":            without(triathlon(), typedef.MesgNumSession),
		"no last session":        triathlon()[:len(triathlon())-3],
		"one odometer":           countingOn,
	} {
		t.Run(name, func(t *testing.T) {
			got := parse(t, fittest.Encode(t, messages))
			checkSound(t, got)
			var outlines []legOutline
			for _, r := range got {
				equal(t, "group", r.Group, "multisport-20240504T080000Z")
				equal(t, "recovered", r.Recovered, name == "no sessions" || name == "no last session" && r.Sport == fitness.Cycling)
				outlines = append(outlines, legOutline{
					r.Sport, int(r.Start.Sub(start).Seconds()), len(r.Samples.Times), len(r.Laps), slices.Max(r.Samples.Values(fitness.Distance)),
				})
			}
			equal(t, "legs", outlines, []legOutline{
				{fitness.Swimming, 0, 100, 1, 99}, {fitness.Transition, 100, 20, 1, 38}, {fitness.Cycling, 120, 200, 2, 1990},
			})
		})
	}
}

func TestRecordAtTheChangeStaysWithItsLeg(t *testing.T) {
	messages := fittest.MultisportMessages(fittest.Workout{Sport: fitness.Running, Seconds: 61, Cadence: 85}, fittest.Workout{Seconds: 60, Speed: 9})
	set(all(messages, typedef.MesgNumSession)[1], fieldnum.SessionStartTime, stamp(60))
	got := parse(t, fittest.Encode(t, messages))
	equal(t, "the ride's cadence", got[1].Totals.AvgCadenceRpm, nil)
	equal(t, "the run's rows", len(got[0].Samples.Times), 61)
}

func TestLastLegOfUnknownSport(t *testing.T) {
	messages := without(triathlon(), typedef.MesgNumSport)
	got := parse(t, fittest.Encode(t, messages[:len(messages)-3]))
	last := got[len(got)-1]
	equal(t, "last leg", []any{len(got), last.Sport, last.Recovered, len(last.Samples.Times)}, []any{3, fitness.Other, true, 200})
}

func TestMultisportCutShort(t *testing.T) {
	file := fittest.Encode(t, without(triathlon(), typedef.MesgNumSession))
	got := parse(t, file[:len(file)*8/10])
	equal(t, "legs", len(got), 3)
	equal(t, "last leg", []any{got[2].Sport, got[2].Start, got[2].Recovered}, []any{fitness.Cycling, at(120), true})
}

func TestChainedActivitiesStayApart(t *testing.T) {
	got := parse(t, slices.Concat(ride.Bytes(t), []byte("padding"), fittest.Workout{Sport: fitness.Running, Start: at(7200)}.Bytes(t)))
	equal(t, "count", len(got), 2)
	equal(t, "second", []any{got[1].Sport, got[1].Start, got[1].Group, got[1].Recovered}, []any{fitness.Running, at(7200), "", false})
}
