package garminsim

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const watchID = 3000000001

func (visit) steps(days []dated) reply {
	return ok(rows(days, func(d dated) object {
		return object{"calendarDate": d.date, "totalSteps": orNull(d.Steps), "totalDistance": orNull(d.DistanceM), "stepGoal": 8000}
	}))
}

func (visit) intensity(days []dated) reply {
	return ok(rows(days, func(d dated) object {
		return object{"calendarDate": d.date, "weeklyGoal": 150, "moderateValue": d.ModerateMin, "vigorousValue": d.VigorousMin}
	}))
}

// stat is a row of the statistics, which leave out the days without data.
func (d dated) stat(given bool, values object) object {
	if !given {
		return nil
	}
	return object{"calendarDate": d.date, "values": values}
}

func (visit) stress(days []dated) reply {
	return ok(rows(days, func(d dated) object { return d.stat(d.known, object{"overallStressLevel": cmp.Or(d.Stress, -1)}) }))
}

func (visit) bodyBattery(days []dated) reply {
	return ok(rows(days, func(d dated) object {
		return d.stat(d.BodyBatteryHigh > 0, object{"highBodyBattery": d.BodyBatteryHigh, "lowBodyBattery": orNull(d.BodyBatteryLow)})
	}))
}

func (visit) nights(days []dated) reply {
	return ok(object{"overallStats": nil, "individualStats": rows(days, func(d dated) object {
		s := d.Sleep
		if s == nil {
			return nil
		}
		return d.stat(true, object{
			"totalSleepTimeInSeconds": s.seconds(fitness.Deep, fitness.Light, fitness.REM), "sleepScore": orNull(s.Score),
			"deepTime": s.seconds(fitness.Deep), "lightTime": s.seconds(fitness.Light), "remTime": s.seconds(fitness.REM), "awakeTime": s.seconds(fitness.Awake),
			"gmtSleepStartTimeInMillis": s.Start.UnixMilli(), "gmtSleepEndTimeInMillis": s.end().UnixMilli(),
			"localSleepStartTimeInMillis": localMillis(s.Start, d.Zone), "localSleepEndTimeInMillis": localMillis(s.end(), d.Zone),
			"restingHeartRate": orNull(d.RestingHR), "avgOvernightHrv": orNull(d.HRV),
		})
	})})
}

func hrvSummary(d dated) object {
	if d.HRV == 0 {
		return nil
	}
	return object{"calendarDate": d.date, "lastNightAvg": d.HRV, "lastNight5MinHigh": math.Round(d.HRV * 1.5), "status": "BALANCED"}
}

func (v visit) hrv(days []dated) reply {
	summaries := rows(days, hrvSummary)
	if len(summaries) == 0 {
		return reply{status: http.StatusNoContent}
	}
	return ok(object{"hrvSummaries": summaries, "userProfilePk": v.id})
}

func (v visit) userStats(days []dated) reply {
	metrics := object{}
	for _, id := range v.URL.Query()["metricId"] {
		name, known := map[string]string{
			"22": "WELLNESS_ACTIVE_CALORIES", "23": "WELLNESS_BMR_CALORIES", "53": "WELLNESS_FLOORS_ASCENDED", "60": "WELLNESS_RESTING_HEART_RATE",
		}[id]
		if !known {
			return refusal(http.StatusNotFound, "HTTP 404 Not Found")
		}
		metrics[name] = rows(days, func(d dated) object {
			if !d.known {
				return nil
			}
			values := object{"22": d.ActiveKcal, "23": d.BasalKcal, "53": d.Floors, "60": orNull(d.RestingHR)}
			return object{"calendarDate": d.date, "value": values[id]}
		})
	}
	return ok(object{"userProfileId": v.id, "allMetrics": object{"metricsMap": metrics}, "groupedMetrics": nil})
}

func (v visit) vo2Max(days []dated) reply {
	return ok(rows(days, func(d dated) object {
		estimate := func(value float64) object {
			if value == 0 {
				return nil
			}
			return object{"calendarDate": d.date, "vo2MaxPreciseValue": value, "vo2MaxValue": math.Round(value)}
		}
		if d.VO2Max == 0 && d.VO2MaxCycling == 0 {
			return nil
		}
		return object{"userId": v.id, "generic": estimate(d.VO2Max), "cycling": estimate(d.VO2MaxCycling)}
	}))
}

// readiness has a score from before waking and one from after training too.
func (visit) readiness(days []dated) reply {
	list := []object{}
	for _, d := range slices.Backward(days) {
		row := func(hour time.Duration, context string, score float64) object {
			return object{
				"calendarDate": d.date, "timestamp": clock(d.date.Midnight(d.Zone).Add(hour * time.Hour).UTC()),
				"inputContext": context, "score": math.Ceil(score), "validSleep": hour > 2, "deviceId": watchID,
			}
		}
		if d.Readiness > 0 {
			list = append(list, row(18, "AFTER_POST_EXERCISE_RESET", d.Readiness/2), row(7, "AFTER_WAKEUP_RESET", d.Readiness), row(2, "UPDATE_REALTIME_VARIABLES", d.Readiness*0.9))
		}
	}
	return ok(list)
}

// trainingStatus has a second device, which disagrees.
func (v visit) trainingStatus(days []dated) reply {
	of := func(primary bool) []object {
		return rows(days, func(d dated) object {
			row := object{"calendarDate": d.date, "trainingStatus": d.TrainingStatus, "primaryTrainingDevice": primary}
			switch {
			case d.TrainingStatus == 0:
				return nil
			case !primary:
				row["trainingStatus"] = 1
			}
			return row
		})
	}
	return ok(object{"weeklyTrainingStatus": object{"statusCode": 200, "successful": true, "payload": object{
		"userId": v.id, "reportData": object{"3000000000": of(false), "3000000001": of(true)},
	}}})
}

func (v visit) weights(days []dated) reply {
	slices.Reverse(days)
	return ok(object{"dailyWeightSummaries": rows(days, func(d dated) object {
		all := rows(d.WeighIns, func(w WeighIn) object {
			if w.At.After(v.now) {
				return nil
			}
			grams := func(kg float64) any { return orNull(math.Round(kg * 1000)) }
			return object{
				"samplePk": w.At.UnixMilli() + 7, "calendarDate": d.date, "timestampGMT": w.At.UnixMilli(), "date": localMillis(w.At, d.Zone), "sourceType": "INDEX_SCALE",
				"weight": grams(w.Kg), "muscleMass": grams(w.MuscleKg), "boneMass": grams(w.BoneKg),
				"bodyFat": orNull(w.FatPct), "bodyWater": orNull(w.WaterPct), "bmi": orNull(w.BMI),
			}
		})
		if len(all) == 0 {
			return nil
		}
		day := object{"summaryDate": d.date, "numOfWeightEntries": len(all), "latestWeight": all[len(all)-1], "allWeightMetrics": []object{}}
		if v.URL.Query().Get("includeAll") == "true" {
			day["allWeightMetrics"] = all
		}
		return day
	})})
}

var summaryQuery = regexp.MustCompile(`^query\s*{\s*userDailySummaryV2Scalar\(startDate:\s*"(.*)",\s*endDate:\s*"(.*)"\)\s*}$`)

func (v visit) graphQL() reply {
	var sent struct{ Query string }
	if json.NewDecoder(v.Body).Decode(&sent) != nil || v.Header.Get("Content-Type") != "application/json" {
		return refusal(http.StatusBadRequest, "Not JSON")
	}
	dates := summaryQuery.FindStringSubmatch(sent.Query)
	if dates == nil {
		return ok(object{"data": nil, "errors": []object{{"message": "Validation error"}}})
	}
	return v.span(dates[1], dates[2], 365, func(_ visit, days []dated) reply {
		return ok(object{"data": object{"userDailySummaryV2Scalar": object{"data": rows(days, func(d dated) object {
			if !d.known {
				return nil
			}
			return object{
				"calendarDate": d.date, "includesWellnessData": d.Steps > 0, "movement": object{"steps": object{"value": d.Steps}},
				"pulseOx": object{"avgValue": orNull(d.SpO2)}, "respiration": object{"avgValue": orNull(d.Respiration)},
			}
		})}}})
	})
}
