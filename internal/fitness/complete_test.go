package fitness_test

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/fitness"
)

var start = time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC)

func second(s int) time.Time { return start.Add(time.Duration(s) * time.Second) }

type readings map[fitness.Channel]float64

// record has a row at each of the seconds for which at gives readings.
func record(last int, at func(s int) readings) fitness.Recording {
	var b fitness.SamplesBuilder
	for s := range last + 1 {
		for channel, value := range at(s) {
			b.At(second(s))
			b.Set(channel, value)
		}
	}
	return fitness.Recording{Samples: b.Samples()}
}

func want(t *testing.T, name string, got *float64, want, within float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is missing, want %v", name, want)
	} else if math.Abs(*got-want) > within {
		t.Errorf("%s is %v, want %v", name, *got, want)
	}
}

func TestBuilderSortsRowsAndJoinsThoseOfOneSecond(t *testing.T) {
	var b fitness.SamplesBuilder
	for _, row := range []struct {
		s       int
		channel fitness.Channel
		value   float64
	}{{2, fitness.Power, 200}, {0, fitness.HeartRate, 0}, {1, fitness.HeartRate, 120}, {2, fitness.HeartRate, 130}, {2, fitness.Power, 210}, {1, fitness.Speed, math.Inf(1)}} {
		b.At(second(row.s))
		b.Set(row.channel, row.value)
	}
	none := math.NaN()
	if diff := cmp.Diff(fitness.Samples{
		Times:  []int64{start.Unix(), start.Unix() + 1, start.Unix() + 2},
		Series: []fitness.Series{{Channel: fitness.HeartRate, Values: []float64{none, 120, 130}}, {Channel: fitness.Power, Values: []float64{none, none, 210}}},
	}, b.Samples(), cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

func TestTheDevicesFiguresWinAndItsZerosMeanNone(t *testing.T) {
	r := record(100, func(s int) readings {
		return readings{fitness.HeartRate: 140, fitness.Power: 0, fitness.Distance: float64(3 * s)}
	})
	r.Totals = fitness.Totals{DistanceM: new(305.0), AvgPowerW: new(0.0), EnergyKcal: new(math.NaN())}
	r.Complete()
	want(t, "distance", r.Totals.DistanceM, 305, 0)
	want(t, "heart rate", r.Totals.AvgHRBpm, 140, 0)
	want(t, "speed", r.Totals.AvgSpeedMps, 3.05, 1e-9)
	if r.Totals.AvgPowerW != nil || r.Totals.EnergyKcal != nil || r.Samples.Values(fitness.Power) != nil {
		t.Errorf("a sensor that was not there has figures: %+v", r.Totals)
	}
}

func TestAveragesWeighTimeAndLeaveOutPauses(t *testing.T) {
	// 100 s of 100 bpm at 1 Hz, a pause of 100 s at 60, then 100 s of 160 every 10 s.
	r := record(300, func(s int) readings {
		switch {
		case s < 100:
			return readings{fitness.HeartRate: 100}
		case s > 100 && s < 200:
			return readings{fitness.HeartRate: 60}
		case s >= 200 && s%10 == 0:
			return readings{fitness.HeartRate: 160}
		}
		return nil
	})
	r.Pauses = []fitness.Span{{Start: second(100), End: second(200)}}
	r.Complete()
	want(t, "elapsed", r.Totals.ElapsedS, 300, 0)
	want(t, "timer", r.Totals.TimerS, 200, 0)
	want(t, "heart rate", r.Totals.AvgHRBpm, 130, 0.2)
}

func TestDistanceComesFromPositionsButNotDuringAPause(t *testing.T) {
	const metre = 1 / 111195.08
	r := record(200, func(s int) readings {
		switch {
		case s == 50:
			return readings{fitness.Latitude: 0, fitness.Longitude: 0} // no fix
		case s <= 100:
			return readings{fitness.Latitude: 45 + float64(s)*metre, fitness.Longitude: 7}
		case s >= 150:
			return readings{fitness.Latitude: 46 + float64(s)*metre, fitness.Longitude: 7}
		}
		return nil
	})
	r.Pauses = []fitness.Span{{Start: second(100), End: second(150)}}
	r.Complete()
	want(t, "distance", r.Totals.DistanceM, 150, 0.1)
	want(t, "top speed", r.Totals.MaxSpeedMps, 1, 0.01)
}

func TestClimbIgnoresNoise(t *testing.T) {
	r := record(400, func(s int) readings {
		hill := 100 - math.Abs(float64(s-200))/2
		return readings{fitness.Altitude: 500 + hill + float64(s%2)*2}
	})
	r.Complete()
	want(t, "ascent", r.Totals.AscentM, 100, 3)
	want(t, "descent", r.Totals.DescentM, 100, 3)
}

func TestElapsedTimeIsNeverBelowTimerTime(t *testing.T) {
	r := record(2760, func(int) readings { return readings{fitness.Power: 140} })
	r.Totals = fitness.Totals{TimerS: new(2760.0), ElapsedS: new(1632.0)}
	r.Complete()
	want(t, "elapsed", r.Totals.ElapsedS, 2760, 0)
}

func TestSumTotals(t *testing.T) {
	sum := fitness.SumTotals(
		fitness.Totals{TimerS: new(100.0), DistanceM: new(300.0), AvgHRBpm: new(100.0), MaxHRBpm: new(170.0)},
		fitness.Totals{TimerS: new(300.0), DistanceM: new(700.0), AvgHRBpm: new(140.0), MaxHRBpm: new(150.0), AvgPowerW: new(200.0)},
	)
	if diff := cmp.Diff(fitness.Totals{
		TimerS: new(400.0), DistanceM: new(1000.0), AvgHRBpm: new(130.0), MaxHRBpm: new(170.0), AvgPowerW: new(200.0),
	}, sum); diff != "" {
		t.Error(diff)
	}
}

func TestALapWithoutDistanceGainsNoneFromDrift(t *testing.T) {
	r := record(100, func(s int) readings { return readings{fitness.HeartRate: 140, fitness.Distance: float64(s)} })
	r.Totals.DistanceM = new(100.0)
	r.Laps = []fitness.Lap{
		{Start: second(0), Totals: fitness.Totals{TimerS: new(90.0)}},
		{Start: second(90), Totals: fitness.Totals{TimerS: new(10.0), DistanceM: new(0.0)}},
	}
	r.Complete()
	want(t, "the first lap", r.Laps[0].Totals.DistanceM, 90, 0)
	want(t, "the rest's heart rate", r.Laps[1].Totals.AvgHRBpm, 140, 0)
	if r.Laps[1].Totals.DistanceM != nil {
		t.Errorf("the rest covers %v m", *r.Laps[1].Totals.DistanceM)
	}
}
