package analysis

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/musette/musette/internal/fitness"
)

func forSeeds(t *testing.T, n uint64, check func(t *testing.T, r *rand.Rand)) {
	for seed := range n {
		if check(t, rand.New(rand.NewPCG(seed, 7))); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

// ragged has values with dropouts, on a clock with pauses.
func ragged(r *rand.Rand) (at []int32, values []float64) {
	second := int32(0)
	for range 20 + r.IntN(300) {
		if r.IntN(40) == 0 {
			second += r.Int32N(90)
		}
		at, values, second = append(at, second), append(values, float64(r.IntN(500))), second+1
		if r.IntN(15) == 0 {
			values[len(values)-1] = math.NaN()
		}
	}
	return at, values
}

func TestNormalizedAgreesWithTheNaiveWay(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, r *rand.Rand) {
		_, values := ragged(r)
		read := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		var fourths []float64
		for end := 30; end <= len(read); end++ {
			fourths = append(fourths, math.Pow(fitness.StatsOf(read[end-30:end]).Mean, 4))
		}
		if got := Normalized(values); len(fourths) > 0 {
			near(t, "normalized", got, math.Pow(fitness.StatsOf(fourths).Mean, 0.25), 1e-6)
		} else if got != nil {
			t.Errorf("got %v of %d readings", *got, len(read))
		}
	})
}

func TestCurveAgreesWithTheNaiveWay(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, r *rand.Rand) {
		at, values := ragged(r)
		clock := make([]float64, at[len(at)-1]+1)
		for i, value := range values {
			if known(value) {
				clock[at[i]] = value
			}
		}
		curve := meanMaximal(at, values, 1, 5, 60)
		for _, duration := range []int{1, 5, 60} {
			want := 0.0
			for end := duration; end <= len(clock); end++ {
				want = max(want, fitness.StatsOf(clock[end-duration:end]).Mean)
			}
			if got := bestOver(curve, float64(duration)); duration <= fitness.StatsOf(values).Count {
				near(t, "best", got, want, 0.001)
			} else if got != nil {
				t.Errorf("a best over %d s of too few readings", duration)
			}
		}
	})
}

func TestFastestAgreesWithTheNaiveWay(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, r *rand.Rand) {
		// With whole metres, the best stretch starts and ends on one.
		points, arrive, leave := []point{{}}, []float64{0}, []float64{0}
		for range 10 + r.IntN(60) {
			last, seconds, metres := points[len(points)-1], float64(1+r.IntN(9)), max(0, r.IntN(30)-5)
			for m := 1; m <= metres; m++ {
				at := last.seconds + seconds*float64(m)/float64(metres)
				arrive, leave = append(arrive, at), append(leave, at)
			}
			points, leave[len(leave)-1] = append(points, point{last.seconds + seconds, last.metres + float64(metres)}), last.seconds+seconds
		}
		for _, metres := range []int{1, 40, 400} {
			want := 0.0
			for from := 0; from+metres < len(arrive); from++ {
				if took := arrive[from+metres] - leave[from]; want == 0 || took < want {
					want = took
				}
			}
			near(t, "time", new(fastest(points, float64(metres))), want, 1e-6)
		}
	})
}

func TestHistogramsScoreAsTheSamplesDo(t *testing.T) {
	forSeeds(t, 10, func(t *testing.T, r *rand.Rand) {
		const seconds = 600
		hr, watts := make([]float64, seconds+1), make([]float64, seconds+1)
		wantHR, wantW, impulse := make([]float64, 5), make([]float64, 7), 0.0
		above := func(value float64, floors ...float64) int {
			return len(slices.DeleteFunc(floors, func(floor float64) bool { return value < floor }))
		}
		for i := range seconds {
			hr[i], watts[i] = float64(70+r.IntN(120)), float64(r.IntN(450))
			wantHR[above(hr[i], 138, 153, 160, 170)]++
			wantW[above(watts[i], 138, 188, 225, 263, 300, 375)]++
			impulse += TRIMP(1.0/60, hr[i], 40, 200)
		}
		both := channels{fitness.HeartRate: func(s int) float64 { return hr[s] }, fitness.Power: func(s int) float64 { return watts[s] }}
		if zones := scored(workout(fitness.Cycling, seconds, 1, both)).Zones; !slices.Equal(zones[0].Seconds, wantHR) || !slices.Equal(zones[1].Seconds, wantW) {
			t.Errorf("got %v, want %v and %v", zones, wantHR, wantW)
		}
		near(t, "load", scored(workout(fitness.Rowing, seconds, 1, both)).Load, 100*impulse/TRIMP(60, 170, 40, 200), 0.006)
	})
}

func TestFormAgreesWithTheNaiveSum(t *testing.T) {
	forSeeds(t, 5, func(t *testing.T, r *rand.Rand) {
		loads, ctl, atl := make([]float64, 900), 0.0, 0.0
		for i := range loads {
			loads[i] = float64(max(0, r.IntN(250)-80))
			age := float64(len(loads) - 1 - i)
			ctl, atl = ctl+loads[i]*(1-math.Exp(-1.0/42))*math.Exp(-age/42), atl+loads[i]*(1-math.Exp(-1.0/7))*math.Exp(-age/7)
		}
		// Reading only MemoryDays back changes nothing that is shown.
		last := Forms(loads[len(loads)-1-MemoryDays:], 0, 0)[MemoryDays]
		near(t, "fitness", &last.CTL, ctl, 0.005)
		near(t, "fatigue", &last.ATL, atl, 1e-9)
		near(t, "ratio", last.ACWR, fitness.StatsOf(loads[893:]).Mean/fitness.StatsOf(loads[872:]).Mean, 1e-9)
	})
}

// One number that JSON cannot hold would stop a whole history from being derived.
func TestAnySamplesGiveNumbersThatCanBeStored(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, r *rand.Rand) {
		values := channels{}
		for _, channel := range []fitness.Channel{fitness.HeartRate, fitness.Power, fitness.Speed, fitness.Distance, fitness.Altitude, fitness.Ventilation} {
			top := []float64{0, 0.001, 5, 200, channel.Info().Max}[r.IntN(5)]
			levels, holdS := []float64{0, math.NaN(), top, top / 2, r.Float64() * top}, 1+r.IntN(1500)
			if r.Shuffle(len(levels), func(i, j int) { levels[i], levels[j] = levels[j], levels[i] }); r.IntN(5) > 0 {
				values[channel] = func(s int) float64 { return levels[s/holdS%5] * (1 - float64(s%7)/100) }
			}
		}
		seconds := []int{0, 1, 40, 2400, 4000}[r.IntN(5)]
		w := workout([]fitness.Sport{fitness.Running, fitness.Cycling, fitness.Swimming, fitness.Other}[r.IntN(4)], seconds, 1+r.IntN(12)*r.IntN(12), values, [2]int{10, 10 + r.IntN(50)})
		w.PoolLengthM = new(float64(25 * r.IntN(2)))
		for range r.IntN(8) {
			start, took := morning.Add(fitness.Seconds(float64(r.IntN(seconds+100)-50))), float64(r.IntN(3)*r.IntN(200))
			w.Laps = append(w.Laps, fitness.Lap{Start: start, Totals: fitness.Totals{TimerS: &took}, Intensity: []string{"active", "rest", ""}[r.IntN(3)]})
			w.Lengths = append(w.Lengths, fitness.Length{Start: start, TimerS: took})
		}
		report := Analyse(w)
		if _, err := json.Marshal([]any{report, report.Marks, report.Efforts, report.Intervals, report.Drifts(), scored(w)}); err != nil {
			t.Error(err)
		}
	})
}
