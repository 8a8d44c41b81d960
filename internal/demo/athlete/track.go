package athlete

import (
	"cmp"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// Sample holds from its second until the next sample. Distance, altitude and
// position are those at its start.
type Sample struct {
	// At is seconds from the leg's start, and Seconds how long the sample holds.
	// The last before a stop or the end holds for none.
	At, Seconds                   int
	HR, PowerW, Cadence, SpeedMps float64
	DistanceM, AltitudeM          float64
	Lat, Lon                      float64
	// Ventilation is in L/min, and BreathingRate in breaths a minute.
	Ventilation, BreathingRate float64
}

// Lap is one step of a workout.
type Lap struct {
	At   int
	Role Role
	Totals
}

// Length is one length of the pool, or with no strokes a rest.
type Length struct{ At, Seconds, Strokes int }

// Stop is a time with the timer paused.
type Stop struct{ From, To int }

// Track is all that happened in a leg.
type Track struct {
	Samples []Sample
	Laps    []Lap
	Lengths []Length
	Stops   []Stop
}

// HasRoute reports whether the leg's samples have positions and altitude.
func (l Leg) HasRoute() bool { return !l.Indoor && l.Sport != fitness.Transition }

// Track works the leg out anew; none is kept.
func (l Leg) Track() Track {
	track := l.simulate()
	for i := range track.Laps {
		lap := &track.Laps[i]
		lap.Totals = track.totals(lap.At, lap.At+lap.ElapsedS)
	}
	if l.HasRoute() {
		l.layRoute(track.Samples)
	}
	return track
}

// totals sums up the samples from one second up to another.
func (t Track) totals(from, to int) Totals {
	find := func(at int) int {
		i, _ := slices.BinarySearchFunc(t.Samples, at, func(s Sample, at int) int { return cmp.Compare(s.At, at) })
		return i
	}
	first, end := find(from), find(to)
	sum := Totals{ElapsedS: to - from, DistanceM: fitness.Round(t.Samples[end].DistanceM-t.Samples[first].DistanceM, 2)}
	for i := first; i < end; i++ {
		s := &t.Samples[i]
		sum.TimerS += s.Seconds
		sum.AvgHR += s.HR * float64(s.Seconds)
		sum.AvgPowerW += s.PowerW * float64(s.Seconds)
		sum.AvgCadence += s.Cadence * float64(s.Seconds)
		sum.MaxHR, sum.MaxPowerW = max(sum.MaxHR, s.HR), max(sum.MaxPowerW, s.PowerW)
		sum.AscentM += max(0, t.Samples[i+1].AltitudeM-s.AltitudeM)
	}
	const kcalPerBeatAboveRest = 0.12
	timer := float64(sum.TimerS)
	sum.Kcal = math.Round((sum.AvgHR - NormalRHR*timer) / 60 * kcalPerBeatAboveRest)
	sum.AvgHR, sum.AvgPowerW, sum.AvgCadence = math.Round(sum.AvgHR/timer), math.Round(sum.AvgPowerW/timer), math.Round(sum.AvgCadence/timer)
	sum.AscentM = math.Round(sum.AscentM)
	return sum
}

// layRoute bends the leg into a loop that starts in open country. Its roads and
// hills are made up. The heading's even harmonics cancel, so the loop closes.
func (l Leg) layRoute(samples []Sample) {
	const metresPerDegree = 111_195
	lat, lon := 50.52, 10.02
	if l.away {
		lat, lon = 39.12, -105.78
	}
	r := dice(l.ability.Day, l.stream)
	towards, wide, tight := within(r, math.Pi), within(r, math.Pi), within(r, math.Pi)
	total, eastward := samples[len(samples)-1].DistanceM, math.Cos(lat*math.Pi/180)
	for i := range samples {
		if i > 0 {
			metres := samples[i].DistanceM - samples[i-1].DistanceM
			turn := 2 * math.Pi * (samples[i].DistanceM - metres/2) / total
			east, north := math.Sincos(towards + turn + 0.8*math.Sin(2*turn+wide) + 0.7*math.Sin(10*turn+tight))
			lat, lon = lat+north*metres/metresPerDegree, lon+east*metres/metresPerDegree/eastward
		}
		samples[i].Lat, samples[i].Lon = lat, lon
	}
}
