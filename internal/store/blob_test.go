package store

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/fitness"
)

func randomSamples(random *rand.Rand) fitness.Samples {
	samples := fitness.Samples{Times: []int64{random.Int64N(4e9) - 1e9}}
	for range random.IntN(300) {
		samples.Times = append(samples.Times, samples.Times[len(samples.Times)-1]+1+random.Int64N(100))
	}
	for _, channel := range []fitness.Channel{fitness.HeartRate, fitness.Altitude, fitness.Distance, fitness.Longitude, "dev_anything"} {
		info, series := channel.Info(), fitness.Series{Channel: channel}
		for range samples.Times {
			value := fitness.Round(info.Min+random.Float64()*(info.Max-info.Min), info.Decimals)
			if random.IntN(5) == 0 {
				value = math.NaN()
			}
			series.Values = append(series.Values, value)
		}
		samples.Series = append(samples.Series, series)
	}
	return samples
}

func TestSamplesComeBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		samples := randomSamples(random)
		got, err := decodeSamples(versioned(sampleBytes(samples)))
		if diff := cmp.Diff(samples, got, cmpopts.EquateNaNs()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	}
}

// The bytes are what a release stores, so they must always read like this.
func TestSamplesOfVersion1(t *testing.T) {
	raw := []byte{3, 1, 200, 1, 2, 4, 9, 's', 'p', 'e', 'e', 'd', '_', 'm', 'p', 's', 2, 0xf5, 3, 0, 100}
	got, err := decodeSamples(append([]byte{1}, compress(raw)...))
	want := fitness.Samples{Times: []int64{100, 101, 103}, Series: []fitness.Series{{Channel: fitness.Speed, Values: []float64{2.5, math.NaN(), 2}}}}
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for length := range raw {
		if _, err := decodeSamples(append([]byte{1}, compress(raw[:length])...)); err == nil {
			t.Errorf("the first %d bytes read as whole", length)
		}
	}
}

// A recording's digest covers its rounded readings, so a file that was imported
// earlier must round the same.
func TestNearestIsMathRound(t *testing.T) {
	for whole := -70000.0; whole <= 70000; whole += 7 {
		for _, base := range []float64{whole, whole + 0.5, whole * 1e6, whole*1e6 + 0.5} {
			for _, x := range []float64{math.Nextafter(base, math.Inf(-1)), base, math.Nextafter(base, math.Inf(1))} {
				if nearest(x) != int64(math.Round(x)) {
					t.Fatalf("%v rounds to %d", x, nearest(x))
				}
			}
		}
	}
}
