package fit

import (
	"math"

	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/fitness"
)

const longestPoolM = 200

// totalFields holds the field numbers in which sessions and laps differ.
type totalFields struct {
	avgHR, maxHR, avgPower, maxPower, ascent, descent byte
	avgSpeed, maxSpeed, enhancedAvg, enhancedMax      byte
	cadence, cadenceFraction                          byte
}

var sessionFields = totalFields{
	fieldnum.SessionAvgHeartRate, fieldnum.SessionMaxHeartRate, fieldnum.SessionAvgPower, fieldnum.SessionMaxPower,
	fieldnum.SessionTotalAscent, fieldnum.SessionTotalDescent,
	fieldnum.SessionAvgSpeed, fieldnum.SessionMaxSpeed, fieldnum.SessionEnhancedAvgSpeed, fieldnum.SessionEnhancedMaxSpeed,
	fieldnum.SessionAvgCadence, fieldnum.SessionAvgFractionalCadence,
}

var lapFields = totalFields{
	fieldnum.LapAvgHeartRate, fieldnum.LapMaxHeartRate, fieldnum.LapAvgPower, fieldnum.LapMaxPower,
	fieldnum.LapTotalAscent, fieldnum.LapTotalDescent,
	fieldnum.LapAvgSpeed, fieldnum.LapMaxSpeed, fieldnum.LapEnhancedAvgSpeed, fieldnum.LapEnhancedMaxSpeed,
	fieldnum.LapAvgCadence, fieldnum.LapAvgFractionalCadence,
}

// seconds reads a duration. FIT's own range for one ends at 50 days.
func seconds(m message, nums ...byte) *float64 {
	if value := m.number(nums...); value >= 0 && value < math.MaxUint32/1000 {
		return &value
	}
	return nil
}

// readTotals puts the cycles in Strokes, whatever the sport.
func readTotals(m message, f totalFields) fitness.Totals {
	return fitness.Totals{
		TimerS:        seconds(m, fieldnum.SessionTotalTimerTime),
		ElapsedS:      seconds(m, fieldnum.SessionTotalElapsedTime),
		DistanceM:     positive(m.number(fieldnum.SessionTotalDistance)),
		EnergyKcal:    positive(m.number(fieldnum.SessionTotalCalories)),
		Strokes:       positive(m.number(fieldnum.SessionTotalCycles)),
		AscentM:       optional(m.number(f.ascent)),
		DescentM:      optional(m.number(f.descent)),
		AvgHRBpm:      positive(m.number(f.avgHR)),
		MaxHRBpm:      positive(m.number(f.maxHR)),
		AvgPowerW:     positive(m.number(f.avgPower)),
		MaxPowerW:     positive(m.number(f.maxPower)),
		AvgSpeedMps:   firstPositive(m, f.enhancedAvg, f.avgSpeed),
		MaxSpeedMps:   firstPositive(m, f.enhancedMax, f.maxSpeed),
		AvgCadenceRpm: positive(cadence(m, f.cadence, f.cadenceFraction)),
	}
}

func firstPositive(m message, enhanced, plain byte) *float64 {
	if value := positive(m.number(enhanced)); value != nil {
		return value
	}
	return positive(m.number(plain))
}

// length is the longer of the two times; some apps get one of them wrong.
func length(t fitness.Totals) float64 { return max(orZero(t.ElapsedS), orZero(t.TimerS)) }

func (a *activity) readSession(m message) leg {
	l := leg{
		summarised: true,
		start:      m.instant(fieldnum.SessionStartTime),
		written:    m.instant(fieldnum.SessionTimestamp),
		sport:      readSport(m, fieldnum.SessionSport, fieldnum.SessionSubSport),
		totals:     readTotals(m, sessionFields),
	}
	if watts := m.number(fieldnum.SessionThresholdPower); watts <= fitness.Power.Info().Max {
		l.thresholdW = positive(watts)
	}
	if metres := m.number(fieldnum.SessionPoolLength); metres <= longestPoolM {
		l.poolM = positive(metres)
	}
	l.fields, l.title = a.developer.summary(m)
	return l
}

func readLap(m message) timed[fitness.Lap] {
	lap := fitness.Lap{Totals: readTotals(m, lapFields), Stroke: stroke(m, fieldnum.LapSwimStroke)}
	switch intensity := typedef.Intensity(m.code(fieldnum.LapIntensity)); intensity {
	case typedef.IntensityActive, typedef.IntensityInterval:
		lap.Intensity = "active"
	case typedef.IntensityRest, typedef.IntensityWarmup, typedef.IntensityCooldown, typedef.IntensityRecovery:
		lap.Intensity = intensity.String()
	}
	start, written := m.instant(fieldnum.LapStartTime), m.instant(fieldnum.LapTimestamp)
	if lap.Totals.ElapsedS == nil && lap.Totals.TimerS == nil && !start.IsZero() && written.After(start) {
		lap.Totals.ElapsedS = new(written.Sub(start).Seconds())
	}
	// Pool watches mark a rest only by its having no length swum.
	if lap.Totals.DistanceM == nil && m.number(fieldnum.LapNumActiveLengths) == 0 && known(m.number(fieldnum.LapFirstLengthIndex)) {
		lap.Intensity = "rest"
	}
	return timed[fitness.Lap]{lap, start, written, length(lap.Totals)}
}

func stroke(m message, num byte) string {
	switch s := typedef.SwimStroke(m.code(num)); s {
	case typedef.SwimStrokeIm, typedef.SwimStrokeImByRound, typedef.SwimStrokeRimo:
		return "medley"
	default:
		return profileName(s)
	}
}

// poolLength is a length, with the distance that its speed implies.
type poolLength struct {
	fitness.Length
	metres float64
}

func readLength(m message) timed[poolLength] {
	l := poolLength{Length: fitness.Length{
		TimerS: orZero(seconds(m, fieldnum.LengthTotalTimerTime, fieldnum.LengthTotalElapsedTime)),
		Rest:   m.number(fieldnum.LengthLengthType) == float64(typedef.LengthTypeIdle),
	}}
	if !l.Rest {
		l.Stroke = stroke(m, fieldnum.LengthSwimStroke)
		if strokes := m.number(fieldnum.LengthTotalStrokes); strokes > 0 {
			l.Strokes = count(strokes)
		}
		l.metres = orZero(positive(m.number(fieldnum.LengthAvgSpeed))) * l.TimerS
	}
	return timed[poolLength]{l, m.instant(fieldnum.LengthStartTime), m.instant(fieldnum.LengthTimestamp), l.TimerS}
}

func readSet(m message) timed[fitness.Set] {
	const heaviestKg = 2000
	set := fitness.Set{
		DurationS: seconds(m, fieldnum.SetDuration),
		Rest:      m.number(fieldnum.SetSetType) == float64(typedef.SetTypeRest),
	}
	if !set.Rest {
		// The arrays hold the watch's guesses, the likeliest first.
		set.Exercise = exercise(typedef.ExerciseCategory(m.code(fieldnum.SetCategory)), uint16(m.code(fieldnum.SetCategorySubtype)))
		set.Reps = count(m.number(fieldnum.SetRepetitions))
		if kg := m.number(fieldnum.SetWeight); kg <= heaviestKg {
			set.WeightKg = positive(kg)
		}
	}
	return timed[fitness.Set]{set, m.instant(fieldnum.SetStartTime), m.instant(fieldnum.SetTimestamp), orZero(set.DurationS)}
}
