package analysis

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
)

func TestEachMethodInItsTurn(t *testing.T) {
	hr, watts := beating(170), steady(200)
	typed := func(sport fitness.Sport, change func(*Workout)) Workout {
		w := workout(sport, 3600, 1, nil)
		change(&w)
		return w
	}
	for name, c := range map[string]struct {
		w      Workout
		method fitness.LoadMethod
		load   float64
	}{
		"power before heart rate":  {workout(fitness.Cycling, 3600, 1, channels{fitness.Power: watts, fitness.HeartRate: hr}), fitness.ByPower, 64},
		"smart recording":          {workout(fitness.Cycling, 3600, 8, channels{fitness.Power: watts}), fitness.ByPower, 64},
		"running power is not FTP": {run(3600, steady(1000.0/255), channels{fitness.Power: steady(400)}), fitness.ByPace, 100},
		"a ride has no pace":       {workout(fitness.Cycling, 3600, 1, channels{fitness.Speed: steady(4), fitness.HeartRate: hr}), fitness.ByHeartRate, 100},
		"a meter that died early":  {workout(fitness.Cycling, 3600, 1, channels{fitness.Power: steps(600, 400, 1, math.NaN()), fitness.HeartRate: hr}), fitness.ByHeartRate, 100},
		"a meter gone mad":         {workout(fitness.Cycling, 3600, 1, channels{fitness.Power: steady(1200), fitness.HeartRate: hr}), fitness.ByHeartRate, 100},
		"a treadmill by GPS":       {run(3600, steady(0.1), channels{fitness.HeartRate: hr}), fitness.ByHeartRate, 100},
		"a frozen half hour":       {workout(fitness.Rowing, 3600, 1, channels{fitness.HeartRate: func(s int) float64 { return min(hr(s), steps(1900, 999, 1, 80)(s)) }}), fitness.ByHeartRate, 100},
		"frozen most of the way":   {workout(fitness.Rowing, 3600, 1, channels{fitness.HeartRate: func(s int) float64 { return min(hr(s), steps(600, 999, 1, 80)(s)) }}), fitness.ByDuration, 50},
		"an average in each point": {workout(fitness.Rowing, 3600, 1, channels{fitness.HeartRate: steady(170)}), fitness.ByHeartRate, 100},
		"a swim by its own speed":  {typed(fitness.Swimming, func(w *Workout) { w.Totals.DistanceM = new(2880.0) }), fitness.ByPace, 51.2},
		"heart rate before RPE":    {typed(fitness.Strength, func(w *Workout) { w.Totals.AvgHRBpm, w.RPE = new(170.0), new(2.0) }), fitness.ByHeartRate, 100},
		"RPE":                      {typed(fitness.Strength, func(w *Workout) { w.RPE = new(3.5) }), fitness.ByRPE, 50},
		"duration":                 {typed(fitness.Yoga, func(*Workout) {}), fitness.ByDuration, 20},
	} {
		got := scored(c.w)
		if near(t, name, got.Load, c.load, 0.1); got.Method != c.method || got.TimerDoubtful {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestPausesDropoutsAndSpikes(t *testing.T) {
	paused := Analyse(workout(fitness.Cycling, 1800, 1, channels{fitness.Power: steady(200)}, [2]int{600, 1200}))
	near(t, "normalized power over a pause", paused.NormalizedPowerW, 200, 0)
	near(t, "20 minutes on the clock", bestOver(paused.Efforts.Power, 1200), 100, 0)

	faulty := Analyse(workout(fitness.Cycling, 900, 1, channels{fitness.Power: steps(100, 200, 2, 2000, 100, 200, 20, 4000, 100, 200, 1, 600, 25, math.NaN(), 1, 200)}))
	near(t, "5 s with a spike and a dropout", bestOver(faulty.Efforts.Power, 5), 280, 0)
	near(t, "normalized power", faulty.NormalizedPowerW, 200, 1)

	sprint := Analyse(workout(fitness.Cycling, 300, 1, channels{fitness.Power: steps(100, 200, 5, 1100, 1, 100)}))
	near(t, "a true sprint", bestOver(sprint.Efforts.Power, 5), 1100, 0)

	jumped := Analyse(run(600, steps(300, 4, 1, 500, 1, 4), nil))
	near(t, "1 km with a jump of the position", bestOver(jumped.Efforts.Pace, 1000), 250, 0)
	if driven := Analyse(run(600, steady(11), nil)); driven.Efforts.Pace != nil || driven.SpeedMps != nil || driven.ShownSpeedMps != nil {
		t.Errorf("a drive counts as a run: %+v", driven.Digest)
	}
}

func TestATimerLeftRunningMakesNoGiantLoad(t *testing.T) {
	const days = 2 * 24 * 3600
	overnight := func(s int) float64 { return steps(3600, 170, 1, 60)(s) + float64(s/60%3-1) }
	for name, c := range map[string]struct {
		w           Workout
		least, most float64
	}{
		"no samples":           {workout(fitness.Strength, days, 1, nil), 80, 80},
		"standing in the shed": {workout(fitness.Cycling, days, 60, channels{fitness.Power: steps(3600, 250, 1, 0)}), 100, 100},
		"a watch worn to bed":  {workout(fitness.Strength, days, 60, channels{fitness.HeartRate: overnight}), 100, 110},
		"samples of an hour":   {workout(fitness.Running, days, 60, channels{fitness.Distance: func(s int) float64 { return float64(s)*1000/255 + steps(3660, 0, 1, math.NaN())(s) }}), 98, 100},
	} {
		if got := scored(c.w); *got.Load < c.least || *got.Load > c.most || !got.TimerDoubtful || got.Split.Total() > 2*3600 {
			t.Errorf("%s: load %v of %+v", name, *got.Load, got)
		}
	}
	long := scored(workout(fitness.Cycling, 12*3600, 60, channels{fitness.Power: steady(125)}))
	near(t, "a true ride of 12 hours", long.Load, 300, 0)
}

func TestGradeAdjustedPace(t *testing.T) {
	climb := Analyse(run(600, steady(2), channels{fitness.Altitude: func(s int) float64 { return 0.2 * float64(s) }}))
	near(t, "2 m/s up 10%", climb.GradedSpeedMps, 2*5.968/3.6, 0.002)
	near(t, "the best km, which is not adjusted", bestOver(climb.Efforts.Pace, 1000), 500, 0)
}

func TestDecouplingAndEfficiency(t *testing.T) {
	got := Analyse(workout(fitness.Cycling, 3600, 1, channels{fitness.Power: steady(210), fitness.HeartRate: func(s int) float64 { return beating(steps(1800, 135, 1, 150)(s))(s) }}))
	near(t, "decoupling", got.DecouplingPct, 10, 1e-9)
	near(t, "efficiency", got.Efficiency, 210/142.5, 1e-9)
	if short := Analyse(workout(fitness.Cycling, 900, 1, channels{fitness.Power: steady(210), fitness.HeartRate: beating(140)})); short.DecouplingPct != nil || short.Efficiency != nil {
		t.Errorf("15 minutes give %+v", short)
	}
}

func TestPoolSwim(t *testing.T) {
	w := workout(fitness.Swimming, 900, 1, nil)
	w.PoolLengthM = new(25.0)
	at := morning
	// Three times 100 m with rests, and a last length that the watch cut in two.
	for _, seconds := range []float64{25, 25, 25, 25, -30, 26, 26, 26, 26, -30, 27.5, 27.5, 27.5, 27.5, -30, 12, 13} {
		w.Lengths, at = append(w.Lengths, fitness.Length{Start: at, TimerS: math.Abs(seconds), Rest: seconds < 0}), at.Add(fitness.Seconds(math.Abs(seconds)))
	}
	got := Analyse(w)
	if want := []fitness.Best{{Over: 50, Value: 50}, {Over: 100, Value: 100}}; !slices.Equal(got.Efforts.Pace, want) || len(got.Intervals.Reps) != 3 {
		t.Fatalf("got %v and %v", got.Efforts.Pace, got.Intervals)
	}
	near(t, "fade", &got.Intervals.Fade.Pct, 100*(1-100.0/110), 1e-9)
	near(t, "load without the rests", scored(w).Load, 7.61, 0)
}

func TestAHardSwimIsNotEasyByItsHeartRate(t *testing.T) {
	all := func(scale float64, bin int) fitness.Histogram {
		return fitness.Histogram{Scale: scale, First: bin, Seconds: []int32{1800}}
	}
	swim := fitness.Digest{Sport: fitness.Swimming, Seconds: 1800, Histograms: map[fitness.Channel]fitness.Histogram{
		fitness.HeartRate: all(1, 125), fitness.Speed: all(100, 100),
	}}
	limits := Limits{Zones: []Zones{
		{Channel: fitness.HeartRate, Floors: []float64{138, 153, 160, 170}}, {Channel: fitness.Speed, Floors: []float64{0.87, 0.94, 0.98, 1.04}},
	}}
	if split := Score(swim, limits).Split; split != (fitness.Split{0, 0, 1800}) {
		t.Errorf("got %v", split)
	}
}

func TestIntervals(t *testing.T) {
	noisy := func(level func(int) float64, by float64) func(int) float64 {
		return func(s int) float64 { return level(s) * (1 + by*math.Sin(float64(s)*2.1)) }
	}
	ride := func(seconds int, watts func(int) float64) Workout {
		return workout(fitness.Cycling, seconds, 1, channels{fitness.Power: noisy(watts, 0.08)})
	}
	lapped := func(w Workout, intensities bool, seconds ...float64) Workout {
		at := morning
		for i, took := range seconds {
			lap := fitness.Lap{Start: at, Totals: fitness.Totals{TimerS: &took}, Intensity: "active"}
			if intensities && i%2 == 0 {
				lap.Intensity = "recovery"
			}
			w.Laps, at = append(w.Laps, lap), at.Add(time.Duration(took)*time.Second)
		}
		return w
	}
	fading := steps(600, 150, 240, 300, 120, 120, 240, 290, 120, 120, 240, 270, 1, 130)
	walked := noisy(steps(600, 3.1, 180, 4.5, 300, 1.3, 180, 4.5, 300, 1.3, 180, 4.05, 300, 1.3, 1, 2.8), 0.03)
	for name, c := range map[string]struct {
		w       Workout
		from    string
		seconds []float64
		fadePct float64
	}{
		"from the samples":    {ride(2000, fading), "samples", []float64{240, 240, 240}, 10},
		"a structured ride":   {lapped(ride(2000, fading), true, 600, 240, 120, 240, 120, 240, 440), "laps", []float64{240, 240, 240}, 10},
		"laps by hand":        {lapped(ride(2000, fading), false, 600, 240, 120, 240, 120, 240, 440), "laps", []float64{240, 240, 240}, 10},
		"walks between":       {run(2800, walked, nil), "samples", []float64{180, 180, 180}, 10},
		"a pyramid":           {ride(2000, steps(600, 140, 60, 330, 120, 130, 180, 300, 120, 130, 60, 330, 1, 130)), "samples", []float64{60, 180, 60}, 0},
		"a steady ride":       {w: ride(2000, steady(200))},
		"traffic lights":      {w: run(2000, noisy(steps(400, 3, 40, 0, 400, 3, 40, 0, 400, 3, 40, 0, 1, 3), 0.03), nil)},
		"rolling, on and off": {w: ride(3000, func(s int) float64 { return 180 + 50*math.Sin(float64(s*s)/60000) + 40*math.Sin(float64(s)/37) })},
	} {
		got := Analyse(c.w).Intervals
		var seconds []float64
		for _, rep := range got.Reps {
			seconds = append(seconds, rep.Seconds)
		}
		if got.From != c.from || !slices.Equal(seconds, c.seconds) {
			t.Errorf("%s: got %+v", name, got)
		} else if c.seconds != nil {
			near(t, name, &got.Fade.Pct, c.fadePct, 0.3)
		}
	}
}

func TestDrift(t *testing.T) {
	watts := func(s int) float64 { return 200 + 20*math.Sin(float64(s)/150) }
	// Each follows the power, and from a second on also rises by a share an hour.
	body := func(base float64, fromS int, share float64) func(int) float64 {
		return func(s int) float64 {
			return base * (0.5 + watts(s)/400 + share*float64(max(0, s-fromS))/3600 + 0.01*math.Sin(float64(s)/11))
		}
	}
	drifts := func(seconds int, hr, breath func(int) float64) []Drift {
		return Analyse(workout(fitness.Cycling, seconds, 5, channels{fitness.Power: watts, fitness.HeartRate: hr, fitness.Ventilation: breath})).Drifts()
	}
	// Breathing rises by more, and would pass any fixed margin first although it starts later.
	got := drifts(6000, body(140, 1800, 0.05), body(60, 3000, 0.4))
	near(t, "heart rate", got[0].OnsetS, 1800, 90)
	near(t, "ventilation", got[1].OnsetS, 3000, 90)
	for want, got := range map[string][]Drift{
		"heart_rate": got,
		"breathing":  drifts(6000, body(140, 0, 0), body(60, 3000, 0.2)),
		"together":   drifts(6000, body(140, 3000, 0.1), body(60, 3000, 0.2)),
		"neither":    drifts(6000, body(140, 0, 0), body(60, 0, 0)),
		"not_enough": drifts(1800, body(140, 900, 0.2), body(60, 900, 0.2)),
	} {
		if first, _ := FirstToDrift(got); first != want {
			t.Errorf("got %s, want %s, from %+v", first, want, got)
		}
	}
}

func BenchmarkAnalyse(b *testing.B) {
	w := workout(fitness.Cycling, 3600, 1, channels{
		fitness.Power: func(s int) float64 { return float64(150 + s*7%120) }, fitness.HeartRate: beating(140), fitness.Speed: steady(9), fitness.Cadence: steady(90),
	})
	b.ReportAllocs()
	for b.Loop() {
		Analyse(w)
	}
}

func TestAMotorMakesNoRecords(t *testing.T) {
	w := workout(fitness.Cycling, 3600, 1, channels{fitness.Power: steady(350), fitness.HeartRate: beating(170)})
	w.SubSport = "e_bike"
	if got := Analyse(w); got.Efforts.Power != nil || got.Efforts.AtHR != nil || got.ShownPowerW != nil || got.Efficiency != nil || scored(w).Method != fitness.ByHeartRate {
		t.Errorf("got %+v", got.Digest)
	}
	w.Samples = fitness.Samples{}
	if got := scored(w); got.Method != fitness.ByHeartRate {
		t.Errorf("without samples: %+v", got)
	}
}

func TestARideSavedAsARunMakesNoRecords(t *testing.T) {
	// 21 km/h, which the best runners hold, but with a descent that none could.
	w := run(3600, steps(1800, 5.8, 60, 11, 1, 5.8), channels{fitness.HeartRate: beating(170)})
	if got := Analyse(w); !got.TooFast || got.Efforts.Pace != nil || got.Efforts.AtHR != nil || got.ShownSpeedMps != nil || scored(w).Method != fitness.ByHeartRate {
		t.Errorf("got %+v", got.Digest)
	}
	if got := Analyse(run(3600, steady(5.8), nil)); got.TooFast || got.Efforts.Pace == nil || got.ShownSpeedMps == nil {
		t.Errorf("a champion's hour: %+v", got.Digest)
	}
}

func TestAFewFastMinutesAreNoHardSession(t *testing.T) {
	for seconds, want := range map[int]fitness.Effort{120: fitness.Easy, 900: fitness.Hard} {
		if got := scored(run(seconds, steady(4), nil)).Effort; got != want {
			t.Errorf("%d s at threshold are %q", seconds, got)
		}
	}
}
