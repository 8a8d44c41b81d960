package demo

import (
	"time"

	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
)

// device is one of the athlete's two Garmins.
type device struct {
	name    string
	product typedef.GarminProduct
	serial  int64
	// power is set for the one that is paired with the power meter.
	power bool
}

func watch() device {
	return device{"Forerunner 965", typedef.GarminProductFr965, 3_400_000_001, false}
}
func bikeComputer() device {
	return device{"Edge 840", typedef.GarminProductEdge840, 3_400_000_002, true}
}

// devicesOf lists the devices that recorded a workout. In a triathlon the watch has the power.
func devicesOf(w athlete.Workout) []device {
	switch {
	case len(w.Legs) > 1:
		paired := watch()
		paired.power = true
		return []device{paired}
	case w.Legs[0].Sport != fitness.Cycling:
		return []device{watch()}
	case w.Both:
		return []device{bikeComputer(), watch()}
	}
	return []device{bikeComputer()}
}

// fitFile is a device's file of a workout.
func fitFile(w athlete.Workout, d device) []byte {
	var e fitEncoder
	e.write(typedef.MesgNumFileId, enum(fieldnum.FileIdType, typedef.FileActivity),
		u16(fieldnum.FileIdManufacturer, float64(typedef.ManufacturerGarmin)), u16(fieldnum.FileIdProduct, float64(d.product)),
		field{fieldnum.FileIdSerialNumber, basetype.Uint32z, d.serial}, instant(fieldnum.FileIdTimeCreated, w.Start()))
	e.timer(w.Start(), typedef.EventTypeStart)
	for i, leg := range w.Legs {
		track := leg.Track()
		if i < len(w.Legs)-1 {
			track.Samples = track.Samples[:len(track.Samples)-1] // that second is the next leg's
		}
		l := legWriter{&e, leg, d.power && leg.Sport == fitness.Cycling}
		l.records(track)
		l.lengths(track.Lengths)
		l.sets()
		l.laps(track.Laps)
		l.session(w.SetFTPW)
	}
	e.timer(w.End(), typedef.EventTypeStopAll)
	_, offset := w.Start().Zone()
	e.write(typedef.MesgNumActivity, instant(fieldnum.ActivityTimestamp, w.End()),
		u16(fieldnum.ActivityNumSessions, float64(len(w.Legs))), instant(fieldnum.ActivityLocalTimestamp, w.End().Add(seconds(offset))))
	return e.file()
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func (e *fitEncoder) timer(at time.Time, kind typedef.EventType) {
	e.write(typedef.MesgNumEvent, instant(fieldnum.EventTimestamp, at), enum(fieldnum.EventEvent, typedef.EventTimer), enum(fieldnum.EventEventType, kind))
}

type legWriter struct {
	*fitEncoder
	athlete.Leg
	power bool
}

func (l legWriter) at(second int) time.Time { return l.Start.Add(seconds(second)) }

func (l legWriter) inPool() bool { return l.Sport == fitness.Swimming && l.Indoor }

func (l legWriter) records(track athlete.Track) {
	moves := l.DistanceM > 0 && !l.inPool()
	fields := make([]field, 0, 10)
	for _, s := range track.Samples {
		if len(track.Stops) > 0 && s.At >= track.Stops[0].To {
			l.timer(l.at(track.Stops[0].From), typedef.EventTypeStopAll)
			l.timer(l.at(track.Stops[0].To), typedef.EventTypeStart)
			track.Stops = track.Stops[1:]
		}
		fields = append(fields[:0], instant(fieldnum.RecordTimestamp, l.at(s.At)), u8(fieldnum.RecordHeartRate, s.HR))
		if moves {
			fields = append(fields, u32(fieldnum.RecordDistance, 100*s.DistanceM), u32(fieldnum.RecordEnhancedSpeed, 1000*s.SpeedMps))
		}
		if l.HasRoute() {
			fields = append(fields, degrees(fieldnum.RecordPositionLat, s.Lat), degrees(fieldnum.RecordPositionLong, s.Lon),
				u32(fieldnum.RecordEnhancedAltitude, 5*(s.AltitudeM+500)))
		}
		if l.power || l.Sport == fitness.Running {
			fields = append(fields, u8(fieldnum.RecordCadence, s.Cadence))
		}
		if l.power {
			fields = append(fields, u16(fieldnum.RecordPower, s.PowerW))
		}
		l.write(typedef.MesgNumRecord, fields...)
	}
}

// span has the fields that lengths, laps and sessions number alike.
func (l legWriter) span(at, elapsedS int) []field {
	return []field{instant(fieldnum.LapTimestamp, l.at(at+elapsedS)), instant(fieldnum.LapStartTime, l.at(at))}
}

func (l legWriter) lengths(lengths []athlete.Length) {
	for _, length := range lengths {
		fields := append(l.span(length.At, length.Seconds),
			millis(fieldnum.LengthTotalElapsedTime, length.Seconds), millis(fieldnum.LengthTotalTimerTime, length.Seconds))
		if length.Strokes == 0 {
			l.write(typedef.MesgNumLength, append(fields, enum(fieldnum.LengthLengthType, typedef.LengthTypeIdle))...)
			continue
		}
		l.write(typedef.MesgNumLength, append(fields, enum(fieldnum.LengthLengthType, typedef.LengthTypeActive),
			enum(fieldnum.LengthSwimStroke, typedef.SwimStrokeFreestyle), u16(fieldnum.LengthTotalStrokes, float64(length.Strokes)),
			u16(fieldnum.LengthAvgSpeed, 1000*athlete.PoolM/float64(length.Seconds)))...)
	}
}

// sets are as a watch sees them: it counts, and knows neither exercise nor weight.
func (l legWriter) sets() {
	for _, set := range l.Sets {
		l.write(typedef.MesgNumSet, instant(fieldnum.SetStartTime, l.at(set.At)), millis(fieldnum.SetDuration, set.Seconds),
			u8(fieldnum.SetSetType, float64(typedef.SetTypeActive)), u16(fieldnum.SetRepetitions, float64(set.Reps)))
	}
}

// totalFields are the numbers of the fields in which laps and sessions differ.
type totalFields struct{ avgHR, maxHR, cadence, avgPower, maxPower, ascent, speed byte }

func (l legWriter) totals(at int, t athlete.Totals, num totalFields) []field {
	fields := append(l.span(at, t.ElapsedS), millis(fieldnum.LapTotalElapsedTime, t.ElapsedS), millis(fieldnum.LapTotalTimerTime, t.TimerS),
		u16(fieldnum.LapTotalCalories, t.Kcal), u8(num.avgHR, t.AvgHR), u8(num.maxHR, t.MaxHR))
	if t.DistanceM > 0 {
		fields = append(fields, u32(fieldnum.LapTotalDistance, 100*t.DistanceM), u32(num.speed, 1000*t.DistanceM/float64(t.TimerS)))
	}
	if l.HasRoute() {
		fields = append(fields, u16(num.ascent, t.AscentM))
	}
	if l.power || l.Sport == fitness.Running {
		fields = append(fields, u8(num.cadence, t.AvgCadence))
	}
	if l.power {
		fields = append(fields, u16(num.avgPower, t.AvgPowerW), u16(num.maxPower, t.MaxPowerW))
	}
	return fields
}

func (l legWriter) laps(laps []athlete.Lap) {
	intensities := map[athlete.Role]typedef.Intensity{
		athlete.Work: typedef.IntensityActive, athlete.WarmUp: typedef.IntensityWarmup,
		athlete.Rest: typedef.IntensityRest, athlete.CoolDown: typedef.IntensityCooldown,
	}
	for _, lap := range laps {
		fields := l.totals(lap.At, lap.Totals, totalFields{
			fieldnum.LapAvgHeartRate, fieldnum.LapMaxHeartRate, fieldnum.LapAvgCadence,
			fieldnum.LapAvgPower, fieldnum.LapMaxPower, fieldnum.LapTotalAscent, fieldnum.LapEnhancedAvgSpeed,
		})
		l.write(typedef.MesgNumLap, append(fields, enum(fieldnum.LapIntensity, intensities[lap.Role]))...)
	}
}

func (l legWriter) session(ftpW float64) {
	sport, sub := typedef.SportFromString(string(l.Sport)), typedef.SubSportGeneric
	fields := l.totals(0, l.Totals, totalFields{
		fieldnum.SessionAvgHeartRate, fieldnum.SessionMaxHeartRate, fieldnum.SessionAvgCadence,
		fieldnum.SessionAvgPower, fieldnum.SessionMaxPower, fieldnum.SessionTotalAscent, fieldnum.SessionEnhancedAvgSpeed,
	})
	switch {
	case l.Sport == fitness.Strength:
		sport, sub = typedef.SportTraining, typedef.SubSportStrengthTraining
	case l.inPool():
		sub, fields = typedef.SubSportLapSwimming, append(fields, u16(fieldnum.SessionPoolLength, 100*athlete.PoolM))
	case l.Sport == fitness.Swimming:
		sub = typedef.SubSportOpenWater
	case l.Sport == fitness.Cycling && l.Indoor:
		sub = typedef.SubSportIndoorCycling
	case l.Sport == fitness.Cycling:
		sub = typedef.SubSportRoad
	}
	if l.power {
		fields = append(fields, u16(fieldnum.SessionThresholdPower, ftpW))
	}
	l.write(typedef.MesgNumSession, append(fields, enum(fieldnum.SessionSport, sport), enum(fieldnum.SessionSubSport, sub))...)
}
