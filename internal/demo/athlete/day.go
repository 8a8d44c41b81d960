package athlete

import (
	"math"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// BasalKcal is the energy of a whole day at rest.
const BasalKcal = 1740

// Morning is what the watch knows on waking.
type Morning struct {
	RestingHR, HRV         int
	Readiness, BodyBattery int
	SpO2, BreathingRate    float64
	VO2max, RideVO2max     float64
	Phase                  Phase
	Overreaching           bool
}

// Morning returns a day's figures from its night.
func (a *Athlete) Morning(day fitness.Date) Morning {
	r := dice(day, forDay)
	ill, worn := a.illness(day), a.overreach(day)
	// strain is yesterday's training, about 0 after a usual day.
	strain := -0.5
	for _, w := range a.Workouts(day - 1) {
		for _, leg := range w.Legs {
			strain += leg.Kcal / 1600
		}
	}
	if a.isAway(day) {
		strain += 0.7 // altitude, and the flight
	}
	toll := clamp(0.2*strain+1.5*ill+worn, -1, 1.6)
	ability := a.ability(day)
	return Morning{
		RestingHR:   round(NormalRHR + 7*toll + within(r, 1.5)),
		HRV:         round(68 * math.Exp(-0.33*toll+within(r, 0.09))),
		Readiness:   round(clamp(72-48*toll+within(r, 8), 1, 100)),
		BodyBattery: round(clamp(86-36*toll+within(r, 7), 25, 100)),
		SpO2:        math.Round(96.3 - 2*ill + within(r, 1)), BreathingRate: math.Round(13.4 + 2.5*ill + within(r, 0.7)),
		VO2max: ability.VO2max, RideVO2max: ability.RideVO2max,
		Phase: a.Phase(day), Overreaching: worn > 0.5,
	}
}

// Moment is a reading of the watch.
type Moment struct {
	At time.Time
	// Steps are those since the moment before. Stress is -1 during a workout.
	HR, Steps, Stress, BodyBattery int
	Asleep                         bool
}

// Day is what the watch has counted of a day so far.
type Day struct {
	Date fitness.Date
	// Span runs from midnight to midnight, or to now.
	fitness.Span
	// Morning is nil until the night has ended, and after one without the watch.
	Morning *Morning

	Steps, Floors, IntensityMin      int
	DistanceM, ActiveKcal, BasalKcal float64
	MinHR, MaxHR, Stress, MaxStress  int
	BodyBatteryHigh, BodyBatteryLow  int
}

// MomentEvery is the time between two moments.
const MomentEvery = 5 * time.Minute

// Day sums up a day until now. It reports false for one without a reading.
func (a *Athlete) Day(date fitness.Date, now time.Time) (Day, bool) {
	moments := a.Moments(date, now)
	if len(moments) == 0 {
		return Day{}, false
	}
	day := Day{Date: date, Span: a.span(date, now), MinHR: MaxHR, BodyBatteryLow: 100}
	if night, ok := a.WatchNight(date); ok && !night.End.After(now) {
		day.Morning = new(a.Morning(date))
	}
	calm := 0
	for _, m := range moments {
		day.Steps += m.Steps
		day.MinHR, day.MaxHR, day.MaxStress = min(day.MinHR, m.HR), max(day.MaxHR, m.HR), max(day.MaxStress, m.Stress)
		day.BodyBatteryLow, day.BodyBatteryHigh = min(day.BodyBatteryLow, m.BodyBattery), max(day.BodyBatteryHigh, m.BodyBattery)
		if m.Stress >= 0 {
			day.Stress, calm = day.Stress+m.Stress, calm+1
		}
	}
	day.Stress /= max(1, calm)
	day.Floors, day.DistanceM, day.ActiveKcal = day.Steps/1300, math.Round(0.85*float64(day.Steps)), math.Round(0.02*float64(day.Steps))
	day.BasalKcal = math.Round(BasalKcal * day.Duration().Hours() / 24)
	for _, w := range a.Done(date, date, now) {
		for _, leg := range w.Legs {
			day.ActiveKcal, day.IntensityMin = day.ActiveKcal+leg.Kcal, day.IntensityMin+leg.TimerS/60
			day.MaxHR = max(day.MaxHR, int(leg.MaxHR))
		}
	}
	return day, true
}

func (a *Athlete) span(day fitness.Date, now time.Time) fitness.Span {
	// The day of the flight home is cut short by the next, and the first one abroad starts late.
	span := fitness.Span{Start: a.at(day, 0), End: a.at(day, 24*60)}
	if next := a.at(day+1, 0); next.Before(span.End) {
		span.End = next
	}
	return span.Clip(fitness.Span{Start: span.Start, End: now.In(span.Start.Location())})
}

// Moments lists the watch's readings of a day until now.
func (a *Athlete) Moments(day fitness.Date, now time.Time) []Moment {
	if day < a.First || !a.hasWatch(day) {
		return nil
	}
	r, span, morning := dice(day, forIntraday), a.span(day, now), a.Morning(day)
	woke, bed, workouts := a.slept(day).End, a.slept(day+1).Start, a.Workouts(day)
	busy := (1 + within(r, 0.35)) * (1 - 0.8*a.illness(day))
	tension := float64(86-morning.BodyBattery) / 2.5
	battery := float64(morning.BodyBattery) - 48

	moments := make([]Moment, 0, 24*time.Hour/MomentEvery)
	for at := span.Start; at.Before(span.End); at = at.Add(MomentEvery) {
		m := Moment{At: at, Asleep: at.Before(woke) || !at.Before(bed)}
		switch leg := legAt(workouts, at); {
		case m.Asleep:
			m.HR, m.Stress = morning.RestingHR-1+r.IntN(7), round(max(1, 11+tension+within(r, 6)))
			battery = min(battery+0.65, float64(morning.BodyBattery))
		case leg != nil:
			m.HR, m.Stress = round(leg.AvgHR+within(r, 4)), -1
			if leg.Sport == fitness.Running {
				m.Steps = round(2 * leg.AvgCadence * MomentEvery.Minutes())
			}
			battery -= leg.AvgHR / 130
		default:
			if r.Float64() < 0.3 {
				m.Steps = round(busy * 240 * r.Float64())
			}
			m.HR, m.Stress = morning.RestingHR+12+m.Steps/9+r.IntN(9), round(max(1, 29+tension+within(r, 16)))
			battery -= 0.24
		}
		battery = max(5, battery)
		m.BodyBattery = round(battery)
		moments = append(moments, m)
	}
	return moments
}

func legAt(workouts []Workout, at time.Time) *Leg {
	for _, w := range workouts {
		for i := range w.Legs {
			if leg := &w.Legs[i]; !at.Before(leg.Start) && at.Before(leg.End()) {
				return leg
			}
		}
	}
	return nil
}
