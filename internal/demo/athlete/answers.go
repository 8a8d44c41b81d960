package athlete

import (
	"cmp"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Answers are the true answers to what an athlete would ask at one instant of
// the story's today. They are counted the slow and obvious way from what the
// devices recorded, and share no maths with the product that they check.
type Answers struct {
	a   *Athlete
	now time.Time
}

// Answers looks back from now.
func (a *Athlete) Answers(now time.Time) Answers { return Answers{a, now} }

// Days is a range of days, both included.
type Days struct{ From, To fitness.Date }

// Last is so many days up to today.
func (q Answers) Last(days int) Days { return Days{q.a.daysAgo(days - 1), q.a.Today} }

// Week is that of a day, from Monday to Sunday.
func Week(day fitness.Date) Days {
	monday := day - fitness.Date(day.Time().Weekday()+6)%7
	return Days{monday, monday + 6}
}

// Year is the calendar year of a day.
func Year(day fitness.Date) Days {
	first := day - fitness.Date(day.Time().YearDay()) + 1
	return Days{first, fitness.DateOf(first.Time().AddDate(1, 0, -1))}
}

// Spring is the latest March to May that ended before the last 30 days.
func (q Answers) Spring() Days {
	for year := q.a.Today.Time().Year(); ; year-- {
		first := time.Date(year, time.March, 1, 0, 0, 0, 0, time.UTC)
		if spring := (Days{fitness.DateOf(first), fitness.DateOf(first.AddDate(0, 3, -1))}); spring.To < q.Last(30).From {
			return spring
		}
	}
}

// HardMonth is the month in which the easy days were not easy.
func (q Answers) HardMonth() Days {
	from, to := q.a.hardMonth()
	return Days{from, to}
}

// Gap is when the watch was away for repair.
func (q Answers) Gap() Days { return Days{q.a.daysAgo(repairFrom), q.a.daysAgo(repairTo)} }

// MatStopped is the day of the sleep mat's last night.
func (q Answers) MatStopped() fitness.Date { return q.a.daysAgo(matStopsAgo) }

// Night is the watch's account of a night that has ended, or else the mat's.
func (q Answers) Night(day fitness.Date) (Night, bool) {
	night, ok := q.a.WatchNight(day)
	if !ok {
		night, ok = q.a.MatNight(day)
	}
	return night, ok && !night.End.After(q.now)
}

// mean is over the days that have a value, and 0 if none has.
func mean(days Days, value func(day fitness.Date) (float64, bool)) float64 {
	sum, n := 0.0, 0.0
	for day := days.From; day <= days.To; day++ {
		if v, ok := value(day); ok {
			sum, n = sum+v, n+1
		}
	}
	return sum / max(n, 1)
}

// AsleepMin is the mean night of some days.
func (q Answers) AsleepMin(days Days) float64 {
	return mean(days, func(day fitness.Date) (float64, bool) {
		night, ok := q.Night(day)
		return float64(night.AsleepMin()), ok
	})
}

// AsleepAfter is the mean night after the days of late training, or after those of earlier training.
func (q Answers) AsleepAfter(days Days, late bool) float64 {
	return mean(days, func(day fitness.Date) (float64, bool) {
		night, ok := q.Night(day + 1)
		return float64(night.AsleepMin()), ok && len(q.a.Workouts(day)) > 0 && q.a.trainedLate(day) == late
	})
}

// Vitals are the mean HRV and resting heart rate of some mornings.
func (q Answers) Vitals(days Days) (hrv, restingHR float64) {
	of := func(pick func(Morning) int) float64 {
		return mean(days, func(day fitness.Date) (float64, bool) {
			night, ok := q.a.WatchNight(day)
			return float64(pick(q.a.Morning(day))), ok && !night.End.After(q.now)
		})
	}
	return of(func(m Morning) int { return m.HRV }), of(func(m Morning) int { return m.RestingHR })
}

// Body is the mean weigh-in of some days.
func (q Answers) Body(days Days) WeighIn {
	of := func(pick func(WeighIn) float64) float64 {
		return mean(days, func(day fitness.Date) (float64, bool) {
			w, ok := q.a.WeighIn(day)
			return pick(w), ok && !w.At.After(q.now)
		})
	}
	return WeighIn{
		WeightKg: of(func(w WeighIn) float64 { return w.WeightKg }),
		FatKg:    of(func(w WeighIn) float64 { return w.FatKg }),
		MuscleKg: of(func(w WeighIn) float64 { return w.MuscleKg }),
	}
}

// Legs lists those of some days in a sport, or with none in all.
func (q Answers) Legs(days Days, sport fitness.Sport) []Leg {
	var legs []Leg
	for _, w := range q.a.Done(days.From, days.To, q.now) {
		for _, leg := range w.Legs {
			if sport == "" || leg.Sport == sport {
				legs = append(legs, leg)
			}
		}
	}
	return legs
}

// Volume is the timer time and distance of some legs.
func Volume(legs []Leg) (timerS, distanceM float64) {
	for _, leg := range legs {
		timerS, distanceM = timerS+float64(leg.TimerS), distanceM+leg.DistanceM
	}
	return timerS, distanceM
}

// Ramp is the last week's time in a sport over the mean week of the last four.
func (q Answers) Ramp(sport fitness.Sport) float64 {
	week, _ := Volume(q.Legs(q.Last(7), sport))
	month, _ := Volume(q.Legs(q.Last(28), sport))
	return week / (month / 4)
}

// LongestRuns lists the longest first.
func (q Answers) LongestRuns(n int) []Leg {
	runs := q.Legs(Days{q.a.First, q.a.Today}, fitness.Running)
	slices.SortFunc(runs, func(x, y Leg) int { return cmp.Compare(y.DistanceM, x.DistanceM) })
	return runs[:n]
}

// Intervals is yesterday's ride, and the mean power of each of its efforts.
func (q Answers) Intervals() (Workout, []float64) {
	ride := q.a.Workouts(q.a.daysAgo(intervalsAgo))[1]
	var watts []float64
	for _, lap := range ride.Legs[0].Track().Laps {
		if lap.Role == Work {
			watts = append(watts, lap.AvgPowerW)
		}
	}
	return ride, watts
}

// DriftRide is the steady ride, and the seconds from which breathing and heart rate drift.
func (q Answers) DriftRide() (ride Workout, breathingS, heartS int) {
	return q.a.Workouts(q.a.daysAgo(driftAgo))[1], breathingDriftsAt, heartDriftsAt
}

// LastRampTest is the latest test with the breathing strap.
func (q Answers) LastRampTest() Workout { return q.a.Workouts(q.a.daysAgo(rampAgo))[0] }

// Setting is what the devices are still set to.
func (q Answers) Setting() Thresholds { return q.a.setting(q.a.Today) }
