package analysis

import (
	"math"
	"slices"
	"testing"

	"github.com/musette/musette/internal/fitness"
)

func TestFrozen(t *testing.T) {
	// alive changes every 100 s, which is as steady as a body gets.
	alive := func(s int64) float64 { return float64(140 + s/100%2) }
	stuck := func(from, to int64) func(int64) float64 {
		return func(s int64) float64 {
			if s >= from && s <= to {
				return 77
			}
			return alive(s)
		}
	}
	for name, c := range map[string]struct {
		channel fitness.Channel
		everyS  int64
		value   func(int64) float64
		want    [][2]int64
	}{
		"a steady ride":           {fitness.HeartRate, 1, alive, nil},
		"smart recording":         {fitness.HeartRate, 7, alive, nil},
		"a reading a minute":      {fitness.HeartRate, 60, stuck(600, 1200), nil},
		"a stuck strap":           {fitness.HeartRate, 1, stuck(600, 900), [][2]int64{{600, 900}}},
		"just too short":          {fitness.HeartRate, 1, stuck(600, 899), nil},
		"stuck, smart recording":  {fitness.HeartRate, 8, stuck(600, 1200), [][2]int64{{600, 1200}}},
		"ventilation to the end":  {fitness.Ventilation, 1, stuck(1600, 1800), [][2]int64{{1600, 1800}}},
		"a trainer holding power": {fitness.Power, 1, stuck(0, 1800), nil},
		"equal around a dropout": {fitness.HeartRate, 1, func(s int64) float64 {
			if s > 700 && s < 1100 {
				return math.NaN()
			}
			return stuck(600, 1200)(s)
		}, nil},
	} {
		samples := fitness.Samples{Series: []fitness.Series{{Channel: c.channel}}}
		for s := int64(0); s <= 1800; s += c.everyS {
			samples.Times, samples.Series[0].Values = append(samples.Times, s), append(samples.Series[0].Values, c.value(s))
		}
		var want []FrozenStretch
		for _, w := range c.want {
			want = append(want, FrozenStretch{c.channel, w[0], w[1]})
		}
		if got := Frozen(samples); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
