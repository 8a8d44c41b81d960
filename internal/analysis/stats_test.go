package analysis

import (
	"math"
	"slices"
	"testing"

	"github.com/musette/musette/internal/fitness"
)

func pairsOf(n int, at func(i float64) (x, y float64)) []Pair {
	pairs := make([]Pair, n)
	for i := range pairs {
		pairs[i].Day = fitness.Date(i)
		pairs[i].X, pairs[i].Y = at(float64(i))
	}
	return pairs
}

func TestCorrelate(t *testing.T) {
	// Anscombe's first set, twice: r is 0.816 and the slope 0.500.
	x, y := []float64{10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5}, []float64{8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68}
	pairs := pairsOf(22, func(i float64) (float64, float64) { return x[int(i)%11], y[int(i)%11] })
	got := Correlate(pairs)
	near(t, "r", &got.R, 0.816, 0.001)
	near(t, "slope", &got.Slope, 0.5, 0.001)
	near(t, "rank", &got.Rank, 0.818, 0.001)
	near(t, "lower end", &got.Low, math.Tanh(math.Atanh(0.8164)-1.96/math.Sqrt(19)), 0.01)
	if Correlate(pairs[:13]) != nil || Correlate(pairsOf(30, func(i float64) (float64, float64) { return i, 0.1 })) != nil {
		t.Error("too few pairs, or one side constant, give a coefficient")
	}
	trends := Correlate(pairsOf(60, func(i float64) (float64, float64) { return i + math.Sin(i*2), i + math.Sin(i*1.3) }))
	if trends.R < 0.99 || trends.Low > 0 || math.Abs(trends.Detrended) > 0.2 {
		t.Errorf("two trends look sure: %+v", trends)
	}
}

func TestGroupsKeepEqualValuesTogether(t *testing.T) {
	pairs := pairsOf(8, func(i float64) (float64, float64) { return max(i, 4), i })
	if got, want := Groups(pairs, nil), []Group{{4, 4, 2, 5}, {5, 5, 5, 1}, {6, 7, 6.5, 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got, want := Groups(pairs, new(7.0)), []Group{{4, 6, 3, 7}, {7, 7, 7, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCriticalPowerNeedsAllOutEfforts(t *testing.T) {
	var model, easy []fitness.Best
	for _, seconds := range curveSeconds {
		s := float64(seconds)
		model, easy = append(model, fitness.Best{Over: s, Value: 250 + 20000/s}), append(easy, fitness.Best{Over: s, Value: 150 + 500/s})
	}
	fit := CriticalPower(model)
	near(t, "CP", &fit.Rate, 250, 1e-6)
	near(t, "W′", &fit.Reserve, 20000, 1e-3)
	if CriticalPower(easy) != nil || CriticalPower(model[:6]) != nil {
		t.Error("easy or short efforts give a critical power")
	}
	if CriticalPower(append(model[:10:10], fitness.Best{Over: 3600, Value: 260})) != nil {
		t.Error("a fit that an hour's effort beats gives a critical power")
	}
	// 4 m/s and 200 m.
	speed := CriticalSpeed([]fitness.Best{{Over: 400, Value: 70}, {Over: 800, Value: 150}, {Over: 1000, Value: 200}, {Over: 3000, Value: 700}}, fitness.Running)
	near(t, "critical speed", &speed.Rate, 4, 1e-9)
}

func TestAtSameHR(t *testing.T) {
	now := []fitness.HRBand{{Seconds: 1800, HRBpm: 144, Output: 216}, {Seconds: 9000, HRBpm: 165, Output: 300}}
	// Within a band, 140 W at 140 bpm stands for 144 W at 144.
	got := AtSameHR(now, []fitness.HRBand{{Seconds: 3600, HRBpm: 140, Output: 140}, {Seconds: 9000, HRBpm: 120, Output: 100}})
	if *got != (SameHR{144, 216, 144, 1800}) || got.Verdict() != "faster" {
		t.Errorf("got %+v", got)
	}
	if got := AtSameHR(now, []fitness.HRBand{{Seconds: 600, HRBpm: 140, Output: 140}}); got.Verdict() != "not_enough" {
		t.Errorf("ten minutes give %+v", got)
	}
}
