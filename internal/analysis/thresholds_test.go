package analysis

import (
	"fmt"
	"slices"
	"testing"

	"github.com/musette/musette/internal/fitness"
)

func TestWhichThresholdHolds(t *testing.T) {
	const own, file, vendor, guess = fitness.FromAthlete, fitness.FromFile, fitness.FromProvider, fitness.FromEstimate
	ftp := func(origin fitness.ThresholdOrigin, day fitness.Date, watts float64) fitness.StatedThreshold {
		return stated(origin, fitness.ThresholdPower, "", day, watts)
	}
	timeline := NewTimeline([]fitness.StatedThreshold{
		ftp(guess, 100, 180), ftp(guess, 1010, 400), ftp(vendor, 1000, 240), ftp(file, 1020, 200), ftp(file, 1300, 255),
		ftp(own, 1400, 260), ftp(vendor, 1450, 275), ftp(own, 1500, 270), ftp(vendor, 1600, 9999),
	})
	for day, want := range map[fitness.Date]string{
		50: "240 Garmin assumed", 200: "180 estimate", 700: "240 Garmin assumed", 1015: "240 Garmin",
		1020: "200 file, Garmin 240", 1021: "240 Garmin, file 200", 1301: "255 file, Garmin 240",
		1460: "260 athlete, Garmin 275, file 255", 1700: "270 athlete, Garmin 275, file 255",
	} {
		held := timeline.On(fitness.ThresholdPower, fitness.Cycling, day)
		got := fmt.Sprint(held.Value, " ", held.Source())
		if held.Assumed {
			got += " assumed"
		}
		for _, other := range held.Others {
			got += fmt.Sprint(", ", other.Source(), " ", other.Value)
		}
		if got != want {
			t.Errorf("day %d: got %q, want %q", day, got, want)
		}
	}
	if held := timeline.On(fitness.ThresholdPower, fitness.Running, 1700); held != nil {
		t.Errorf("running has %+v", held)
	}
	near(t, "an activity's own file", new(timeline.Limits(fitness.Cycling, 1100, new(222.0)).Power.Value), 222, 0)
	near(t, "the athlete over the file", new(timeline.Limits(fitness.Cycling, 1400, new(222.0)).Power.Value), 260, 0)
}

func TestHeartRateZones(t *testing.T) {
	all := []fitness.StatedThreshold{stated(fitness.FromProvider, fitness.MaximumHR, "", 10, 200)}
	floors := func(sport fitness.Sport, want ...float64) {
		t.Helper()
		if got := NewTimeline(all).Limits(sport, 20, nil).Zones[0].Floors; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", sport, got, want)
		}
	}
	floors(fitness.Running, 153, 162, 171, 180)
	for i, kind := range fitness.HRZoneFloors() {
		all = append(all, stated(fitness.FromProvider, kind, "", 10, float64(100+20*i)))
	}
	floors(fitness.Running, 120, 140, 160, 180)
	all = append(all, stated(fitness.FromAthlete, fitness.ThresholdHR, fitness.Cycling, 15, 160))
	floors(fitness.Cycling, 130, 144, 150, 160)
	floors(fitness.Running, 120, 140, 160, 180)
}

func TestEstimatesAndChecks(t *testing.T) {
	var rides []fitness.MarkedActivity
	for i, watts := range []float64{200, 240, 210, 205, 215, 250} {
		peak := []float64{170, 219, 185, 160, 165, 170}[i]
		rides = append(rides, fitness.MarkedActivity{ID: fmt.Sprint(i), Day: fitness.Date(10 * i), Sport: fitness.Cycling, Marks: fitness.Marks{ShownPowerW: &watts, PeakHRBpm: &peak}})
	}
	if got := Derived(rides[:4], nil); got != nil {
		t.Errorf("four rides give %v", got)
	}
	want := []fitness.StatedThreshold{
		stated(fitness.FromEstimate, fitness.ThresholdPower, fitness.Cycling, 40, 240), stated(fitness.FromEstimate, fitness.ThresholdPower, fitness.Cycling, 50, 250),
		stated(fitness.FromEstimate, fitness.MaximumHR, "", 40, 185), stated(fitness.FromReadings, fitness.RestHR, "", 3, 50), stated(fitness.FromReadings, fitness.RestHR, "", 5, 52),
	}
	if got := Derived(rides, []fitness.DayValue{{Day: 1, Value: 49}, {Day: 2, Value: 50}, {Day: 3, Value: 51}, {Day: 4, Value: 54}, {Day: 5, Value: 56}}); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	for _, c := range []struct {
		ftp   float64
		rides int
		want  Fit
	}{{240, 6, TooLow}, {255, 6, Fits}, {280, 6, Unproven}, {280, 3, Unchecked}, {200, 2, TooLow}, {0, 6, Unstated}} {
		timeline := NewTimeline([]fitness.StatedThreshold{stated(fitness.FromAthlete, fitness.ThresholdPower, "", 0, c.ftp)})
		if got := timeline.Checks(rides[:c.rides], 60)[0]; got.Fit != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestOneRunFarBeyondAllOthersSetsNoThreshold(t *testing.T) {
	for last, want := range map[float64]float64{4.2: 4.2, 5.5: 3.2} {
		var runs []fitness.MarkedActivity
		for i, speed := range []float64{3, 3.2, 2.9, 3.1, last} {
			runs = append(runs, fitness.MarkedActivity{Day: fitness.Date(i), Sport: fitness.Running, Marks: fitness.Marks{ShownSpeedMps: &speed}})
		}
		if got := Derived(runs, nil); len(got) != 1 || got[0].Value != want {
			t.Errorf("with %v m/s: %v", last, got)
		}
	}
}
