package analysis

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
)

var morning = time.Date(2026, 3, 4, 7, 0, 0, 0, time.UTC)

// channels give each second's reading; NaN is none.
type channels map[fitness.Channel]func(second int) float64

// workout has a row every so many seconds, but none in its pauses.
func workout(sport fitness.Sport, seconds, everyS int, values channels, pauses ...[2]int) Workout {
	at := func(second int) time.Time { return morning.Add(time.Duration(second) * time.Second) }
	r := fitness.Recording{Summary: fitness.Summary{Start: morning, Sport: sport, Totals: fitness.Totals{ElapsedS: new(float64(seconds))}}}
	for _, pause := range pauses {
		r.Pauses = append(r.Pauses, fitness.Span{Start: at(pause[0]), End: at(pause[1])})
	}
	var b fitness.SamplesBuilder
	for second := 0; second <= seconds && len(values) > 0; second += everyS {
		if !slices.ContainsFunc(pauses, func(p [2]int) bool { return second >= p[0] && second < p[1] }) {
			b.At(at(second))
			for channel, value := range values {
				b.Set(channel, value(second))
			}
		}
	}
	r.Samples = b.Samples()
	r.Complete()
	activity := fitness.Activity{Start: morning, Sport: sport, Totals: r.Totals, Members: []fitness.Member{{Role: fitness.Primary, Span: r.Span()}}}
	return Workout{activity, r.Detail, r.Samples}
}

func steady(value float64) func(int) float64 { return func(int) float64 { return value } }

// beating wavers by one around a mean, as a live heart does.
func beating(bpm float64) func(int) float64 {
	return func(second int) float64 { return bpm + float64(second%3-1) }
}

// steps takes pairs of seconds and a value, and holds the last value after them.
func steps(pairs ...float64) func(int) float64 {
	return func(second int) float64 {
		i := 0
		for left := float64(second); i+2 < len(pairs) && left >= pairs[i]; i += 2 {
			left -= pairs[i]
		}
		return pairs[i+1]
	}
}

// odometer adds up a speed.
func odometer(seconds int, speed func(int) float64) func(int) float64 {
	metres := make([]float64, seconds+2)
	for i := range seconds + 1 {
		metres[i+1] = metres[i] + speed(i)
	}
	return func(second int) float64 { return metres[second] }
}

func run(seconds int, speed func(int) float64, more channels) Workout {
	all := channels{fitness.Speed: speed, fitness.Distance: odometer(seconds, speed)}
	for channel, value := range more {
		all[channel] = value
	}
	return workout(fitness.Running, seconds, 1, all)
}

func near(t *testing.T, name string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is missing, want %v", name, want)
	} else if !(math.Abs(*got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", name, *got, want)
	}
}

func stated(origin fitness.ThresholdOrigin, kind fitness.ThresholdKind, sport fitness.Sport, day fitness.Date, value float64) fitness.StatedThreshold {
	s := fitness.StatedThreshold{Threshold: fitness.Threshold{Kind: kind, Sport: sport, Day: day, Value: value}, Origin: origin}
	if origin == fitness.FromProvider {
		s.Provider = fitness.ProviderGarmin
	}
	return s
}

// scored judges a workout for an athlete with an FTP of 250 W, a threshold pace
// of 4:15/km, a swim speed of 1 m/s and heart rates of 40, 170 and 200.
func scored(w Workout) fitness.Score {
	own := fitness.FromAthlete
	timeline := NewTimeline([]fitness.StatedThreshold{
		stated(own, fitness.ThresholdPower, "", 0, 250), stated(own, fitness.ThresholdSpeed, "", 0, 1000.0/255), stated(own, fitness.ThresholdSpeed, fitness.Swimming, 0, 1),
		stated(own, fitness.RestHR, "", 0, 40), stated(own, fitness.ThresholdHR, "", 0, 170), stated(own, fitness.MaximumHR, "", 0, 200),
	})
	return Score(Analyse(w).Digest, timeline.Limits(w.Sport, 1, nil))
}

func bestOver(curve []fitness.Best, over float64) *float64 {
	if i := slices.IndexFunc(curve, func(b fitness.Best) bool { return b.Over == over }); i >= 0 {
		return &curve[i].Value
	}
	return nil
}
