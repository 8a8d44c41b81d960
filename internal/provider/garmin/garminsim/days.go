package garminsim

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// detailDays is how long Garmin keeps the readings within a day.
const detailDays = 150

func (v visit) faded(d dated) bool { return fitness.DateOf(v.now)-d.date > detailDays }

func (v visit) summary(d dated) reply {
	return ok(object{
		"calendarDate": d.date, "includesWellnessData": d.Steps > 0, "privacyProtected": false, "totalSteps": orNull(d.Steps),
		"activeKilocalories": d.ActiveKcal, "bmrKilocalories": orNull(d.BasalKcal), "floorsAscended": d.Floors, "restingHeartRate": orNull(d.RestingHR),
	})
}

func (v visit) night(d dated) reply {
	sleep := object{"calendarDate": d.date, "sleepTimeSeconds": nil, "sleepStartTimestampGMT": nil, "sleepEndTimestampGMT": nil}
	sleep["dailyNapDTOS"] = rows(d.Naps, func(nap fitness.Span) object {
		if nap.End.After(v.now) {
			return nil
		}
		return object{"calendarDate": d.date, "napTimeSec": nap.Duration().Seconds(), "napStartTimestampGMT": clock(nap.Start.UTC()), "napEndTimestampGMT": clock(nap.End.UTC())}
	})
	levels := []object{}
	if s := d.Sleep; s != nil {
		maps.Copy(sleep, object{
			"sleepTimeSeconds": s.seconds(fitness.Deep, fitness.Light, fitness.REM), "sleepScores": object{"overall": object{"value": orNull(s.Score)}},
			"deepSleepSeconds": s.seconds(fitness.Deep), "lightSleepSeconds": s.seconds(fitness.Light),
			"remSleepSeconds": s.seconds(fitness.REM), "awakeSleepSeconds": s.seconds(fitness.Awake),
			"sleepStartTimestampGMT": s.Start.UnixMilli(), "sleepEndTimestampGMT": s.end().UnixMilli(),
			"sleepStartTimestampLocal": localMillis(s.Start, d.Zone), "sleepEndTimestampLocal": localMillis(s.end(), d.Zone),
		})
		at, numbers := s.Start.UTC(), map[fitness.Stage]float64{fitness.Deep: 0, fitness.Light: 1, fitness.REM: 2, fitness.Awake: 3}
		for i := 0; i < len(s.Stages) && !v.faded(d); i++ {
			end := at.Add(time.Duration(s.Stages[i].Seconds) * time.Second)
			levels = append(levels, object{"startGMT": clock(at), "endGMT": clock(end), "activityLevel": numbers[s.Stages[i].Stage]})
			at = end
		}
	}
	return ok(object{"dailySleepDTO": sleep, "sleepLevels": levels})
}

// sampled lists a row for each step of a span; null if Garmin has no readings.
func (v visit) sampled(d dated, from, to time.Time, step time.Duration, row func(time.Time, Sample) any) (list []any) {
	for at := from; d.Samples != nil && !v.faded(d) && at.Before(to) && at.Before(v.now); at = at.Add(step) {
		list = append(list, row(at, d.Samples(at)))
	}
	return list
}

// series is one column of a day's readings, beside their times.
func (v visit) series(d dated, minutes time.Duration, value func(Sample) any) []any {
	return v.sampled(d, d.date.Midnight(d.Zone), (d.date + 1).Midnight(d.Zone), minutes*time.Minute, func(at time.Time, s Sample) any {
		return []any{at.UnixMilli(), value(s)}
	})
}

// framed adds the day's date and bounds to a reply.
func framed(d dated, body object) reply {
	start, end := d.date.Midnight(d.Zone), (d.date + 1).Midnight(d.Zone)
	maps.Copy(body, object{
		"calendarDate": d.date, "startTimestampGMT": clock(start.UTC()), "endTimestampGMT": clock(end.UTC()),
		"startTimestampLocal": clock(start), "endTimestampLocal": clock(end),
	})
	return ok(body)
}

func (v visit) heartRates(d dated) reply {
	return framed(d, object{"restingHeartRate": orNull(d.RestingHR), "heartRateValues": v.series(d, 2, func(s Sample) any { return orNull(math.Round(s.HeartRate)) })})
}

func (v visit) stresses(d dated) reply {
	battery := v.sampled(d, d.date.Midnight(d.Zone), (d.date + 1).Midnight(d.Zone), 3*time.Minute, func(at time.Time, s Sample) any {
		return []any{at.UnixMilli(), "MEASURED", orNull(math.Round(s.BodyBattery)), 2.0}
	})
	return framed(d, object{
		"avgStressLevel": cmp.Or(d.Stress, -1), "bodyBatteryValuesArray": battery,
		"stressValuesArray": v.series(d, 3, func(s Sample) any { return cmp.Or(math.Round(s.Stress), -1) }),
	})
}

func (v visit) oxygen(d dated) reply {
	return framed(d, object{"averageSpO2": orNull(d.SpO2), "spO2HourlyAverages": v.series(d, 60, func(s Sample) any { return orNull(math.Round(s.SpO2)) })})
}

func (v visit) breaths(d dated) reply {
	return framed(d, object{
		"avgWakingRespirationValue": orNull(d.Respiration),
		"respirationValuesArray":    v.series(d, 2, func(s Sample) any { return cmp.Or(math.Round(s.Respiration), -2) }),
	})
}

func (v visit) hrvReadings(d dated) reply {
	if d.HRV == 0 || d.Sleep == nil {
		return reply{status: http.StatusNoContent}
	}
	return ok(object{"hrvSummary": hrvSummary(d), "hrvReadings": v.sampled(d, d.Sleep.Start, d.Sleep.end(), 5*time.Minute, func(at time.Time, s Sample) any {
		return object{"hrvValue": orNull(math.Round(s.HRV)), "readingTimeGMT": clock(at.UTC()), "readingTimeLocal": clock(at.In(d.Zone))}
	})})
}
