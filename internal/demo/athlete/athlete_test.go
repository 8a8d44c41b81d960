package athlete

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
)

func made(t *testing.T, instant string, years int) (*Athlete, time.Time) {
	t.Helper()
	now, err := time.Parse(time.RFC3339, instant)
	if err != nil {
		t.Fatal(err)
	}
	a, err := New(now, years)
	if err != nil {
		t.Fatal(err)
	}
	return a, now
}

func TestTheStoryHoldsOnAnyDayAndHour(t *testing.T) {
	for name, instant := range map[string]string{
		"the first minutes of a year": "2027-01-01T00:05:00+01:00",
		"a Monday after a marathon":   "2026-10-05T12:00:00+02:00",
		"clocks go forward":           "2027-03-28T08:30:00+02:00",
		"spring has just ended":       "2028-07-01T23:55:00+02:00",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, now := made(t, instant, 2)
			checkStory(t, a, now)
		})
	}
}

func checkStory(t *testing.T, a *Athlete, now time.Time) {
	q := a.Answers(now)
	between := func(what string, got, low, high float64) {
		t.Helper()
		if !(got >= low && got <= high) {
			t.Errorf("on %s %s is %.3f, want %v to %v", a.Today, what, got, low, high)
		}
	}
	hrv, resting := q.Vitals(q.Last(4))
	normalHRV, normalResting := q.Vitals(Days{a.Today - 60, a.Today - 8})
	between("HRV against normal", hrv/normalHRV, 0.6, 0.85)
	between("resting heart rate above normal", resting-normalResting, 4, 10)
	between("the running ramp", q.Ramp(fitness.Running), 1.5, 2.3)
	between("the cycling ramp", q.Ramp(fitness.Cycling), 0.5, 1.15)

	_, watts := q.Intervals()
	between("the fade", 1-watts[4]/watts[0], 0.09, 0.11)
	between("FTP against its setting", 0.95*q.BestPower(q.Last(30), 1200).Value/q.Setting().FTPW, 1.07, 1.11)
	between("metres a beat against spring", q.MetresPerBeat(q.Last(30))/q.MetresPerBeat(q.Spring()), 1.025, 1.15)
	between("the easy share of the hard month", q.EasyShare(q.HardMonth(), 0.85), 0, 0.3)
	between("the easy share now", q.EasyShare(q.Last(30), 0.85), 0.65, 0.95)
	between("the cost of late training", q.AsleepAfter(q.Last(180), false)-q.AsleepAfter(q.Last(180), true), 30, 55)

	before, after := q.Body(Days{a.Today - dietDays - 14, a.Today - dietDays}), q.Body(q.Last(14))
	between("the fat lost", before.FatKg-after.FatKg, 2, 3)
	between("the muscle lost", before.MuscleKg-after.MuscleKg, -0.3, 0.3)

	_, vt2, _ := q.LastRampTest().Breakpoints()
	between("the power ridden at VT2", q.LastRampTest().Legs[0].Track().Samples[vt2.At].PowerW/vt2.PowerW, 0.97, 1.03)
	ride, breathingS, heartS := q.DriftRide()
	samples := ride.Legs[0].Track().Samples
	early, middle, last := samples[breathingS-1], samples[heartS-1], samples[len(samples)-1]
	between("ventilation before the heart drifts", middle.Ventilation/early.Ventilation, 1.04, 1.2)
	between("heart rate until then", middle.HR/early.HR, 0.98, 1.02)
	between("heart rate at the end", last.HR/early.HR, 1.05, 1.12)

	year := a.Done(a.Today-364, a.Today+1, now)
	hours, _ := Volume(q.Legs(q.Last(365), ""))
	between("the hours of a week", hours/3600/52, 6, 10)
	if !slices.ContainsFunc(year, func(w Workout) bool { return len(w.Legs) == 5 }) {
		t.Errorf("the year before %s has no triathlon", a.Today)
	}
	for i, w := range year {
		night, _ := q.Night(w.Day)
		if w.End().After(now) || w.Start().Before(night.End) || w.End().After(a.slept(w.Day+1).Start) || i > 0 && w.Start().Before(year[i-1].End()) {
			t.Errorf("%s on %s is in the future, in bed, or inside another workout", w.Name, w.Day)
		}
	}
}

func TestNothingLiesInTheFuture(t *testing.T) {
	a, now := made(t, "2026-10-25T02:30:00+01:00", 1)
	if day, ok := a.Day(a.Today, now); !ok || day.Morning != nil || day.Steps != 0 || len(a.Moments(a.Today, now)) != 42 {
		t.Errorf("3.5 hours into the day on which clocks go back: %+v, %d moments", day, len(a.Moments(a.Today, now)))
	}
	if _, ok := a.Day(a.Today+1, now); ok {
		t.Error("tomorrow has readings")
	}
	run := a.Workouts(a.Today)[0]
	if len(a.Done(a.Today, a.Today, run.End().Add(-time.Second))) != 0 || len(a.Done(a.Today, a.Today, run.End())) != 1 {
		t.Error("today's run does not appear as it ends")
	}
}

func TestADayIsTheSameWheneverItIsAskedFor(t *testing.T) {
	a, _ := made(t, "2026-06-10T06:00:00Z", 1)
	b, _ := made(t, "2026-06-10T21:00:00Z", 10)
	b.Workouts(b.Today - 3)
	for day := a.Today - 7; day <= a.Today; day++ {
		if !reflect.DeepEqual(a.Answers(a.at(day, 1400)).Legs(Days{day, day}, ""), b.Answers(a.at(day, 1400)).Legs(Days{day, day}, "")) || a.Morning(day) != b.Morning(day) {
			t.Errorf("%s differs", day)
		}
	}
}

func TestIllnessTripAndRoute(t *testing.T) {
	a, _ := made(t, "2026-12-25T12:00:00Z", 1)
	if worst := a.daysAgo(illnessFrom - 1); len(a.Workouts(worst)) != 0 || a.Morning(worst).RestingHR < NormalRHR+7 || a.Morning(worst).HRV > 50 {
		t.Errorf("the illness: %+v", a.Morning(worst))
	}
	abroad := a.Done(a.daysAgo(tripFrom), a.daysAgo(tripTo), a.at(a.Today, 0))
	if _, offset := abroad[0].Start().Zone(); offset != -6*3600 {
		t.Errorf("the first run abroad is at %s", abroad[0].Start())
	}
	run := abroad[0].Legs[0]
	samples, metres := run.Track().Samples, 0.0
	for i, s := range samples[1:] {
		metres += fitness.MetresBetween(samples[i].Lat, samples[i].Lon, s.Lat, s.Lon)
	}
	first, last := samples[0], samples[len(samples)-1]
	if apart := fitness.MetresBetween(first.Lat, first.Lon, last.Lat, last.Lon); apart > 50 || math.Abs(metres/run.DistanceM-1) > 0.005 {
		t.Errorf("a run of %.0f m has a route of %.0f m that ends %.0f m from its start", run.DistanceM, metres, apart)
	}
}

func TestYearsAreBounded(t *testing.T) {
	for _, years := range []int{-1, 0, MaxYears + 1} {
		if _, err := New(time.Now(), years); err == nil {
			t.Errorf("%d years are accepted", years)
		}
	}
}
