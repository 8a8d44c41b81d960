package workout

import (
	"cmp"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// hrLagS is how long heart rate takes to settle.
const hrLagS = 180

// zoneOf counts zones from 0, and is -1 for a word that names none.
func zoneOf(word Intensity) int {
	if word == SweetSpot {
		word = Tempo
	}
	return slices.Index([]Intensity{Recovery, Easy, Tempo, Threshold, VO2, MaxEffort}, word)
}

// shareOf is the output in a zone as a share of threshold. Speed falls off less than power.
func (r *resolver) shareOf(zone int) *float64 {
	if r.kind.Sport == fitness.Running || r.kind.Sport == fitness.Swimming {
		return new([]float64{0.72, 0.8, 0.91, 1, 1.1, 1.2}[zone])
	}
	return new([]float64{0.5, 0.66, 0.84, 0.98, 1.12, 1.35}[zone])
}

// easyTop is the share between the easy zones and tempo.
func (r *resolver) easyTop() float64 {
	if r.kind.Sport == fitness.Running || r.kind.Sport == fitness.Swimming {
		return 0.87
	}
	return 0.76
}

func (r *resolver) endurance() bool {
	return slices.Contains([]fitness.Sport{fitness.Running, fitness.Cycling, fitness.Swimming, fitness.Rowing, fitness.CrossCountrySkiing}, r.kind.Sport)
}

// spread gives a band's ends; a lone value gets so much room to either side.
func (b Band) spread(room float64) (low, high float64) {
	if low, high = slices.Min(b), slices.Max(b); low == high {
		return max(low-room, 0), high + room
	}
	return low, high
}

func newTarget(channel fitness.Channel, low, high float64) *Target {
	decimals := 0
	if channel == fitness.Speed {
		decimals = 3
	}
	return &Target{channel, fitness.Round(low, decimals), fitness.Round(high, decimals)}
}

// target gives a step's target, and its output as a share of threshold where that can be told.
func (r *resolver) target(step Step) (*Target, *float64) {
	word := step.Intensity
	if step.Phase == PhaseInterval {
		word = cmp.Or(word, r.word)
	}
	target := r.stated(step)
	if target == nil && len(step.PowerPct) == 0 && zoneOf(word) >= 0 {
		target = r.zone(word)
	}
	switch share := r.measure(target); {
	case len(step.PowerPct) > 0:
		return target, new((slices.Min(step.PowerPct) + slices.Max(step.PowerPct)) / 200)
	case share != nil && step.Intensity == "" && step.targets() > 0:
		return target, share
	case zoneOf(word) >= 2, zoneOf(word) >= 0 && r.endurance():
		return target, r.shareOf(zoneOf(word))
	case step.Phase == PhaseRest && r.endurance():
		return target, new(0.0)
	case step.Phase != PhaseInterval && r.endurance():
		return target, r.shareOf(0)
	}
	return target, nil
}

// stated is the target that a step gives in numbers.
func (r *resolver) stated(step Step) *Target {
	of := func(channel fitness.Channel, band Band, room, scale float64) *Target {
		low, high := band.spread(room)
		return newTarget(channel, low*scale, high*scale)
	}
	pace := func(band Band, room, metres float64) *Target {
		fast, slow := band.spread(room)
		return newTarget(fitness.Speed, metres/slow, metres/fast)
	}
	switch {
	case len(step.HRTarget) > 0:
		return of(fitness.HeartRate, step.HRTarget, 5, 1)
	case step.HRMax > 0:
		return r.ceiling(step.HRMax)
	case len(step.PaceSecPerKm) > 0:
		return pace(step.PaceSecPerKm, 5, 1000)
	case len(step.PaceSecPer100m) > 0:
		return pace(step.PaceSecPer100m, 2, 100)
	case len(step.Pace) > 0:
		return of(fitness.Speed, step.Pace, 0.02*step.Pace[0], 1)
	case len(step.PowerWatts) > 0:
		return of(fitness.Power, step.PowerWatts, 0.05*step.PowerWatts[0], 1)
	case len(step.PowerPct) > 0 && r.limits.PowerW == 0:
		r.warn("power_pct has no target without a threshold power. Set one, or give power_watts.")
	case len(step.PowerPct) > 0:
		return of(fitness.Power, step.PowerPct, 5, r.limits.PowerW/100)
	case len(step.Cadence) > 0:
		return of(fitness.Cadence, step.Cadence, 5, 1)
	}
	return nil
}

// ceiling has a floor so low that a watch does not complain of going gently.
func (r *resolver) ceiling(bpm float64) *Target {
	rest := cmp.Or(r.limits.RestBpm, 60)
	floor := rest + 0.3*(max(r.limits.MaxBpm, bpm)-rest)
	return newTarget(fitness.HeartRate, min(floor, bpm-10), bpm)
}

// zone is the target for a word: power or pace where it fits and is known, and else heart rate.
func (r *resolver) zone(word Intensity) *Target {
	zone, l := zoneOf(word), r.limits
	within := func(channel fitness.Channel, bottom float64, floors []float64, top float64) *Target {
		edges := slices.Concat([]float64{bottom}, floors, []float64{top})
		i := min(zone, len(floors))
		return newTarget(channel, edges[i], edges[i+1])
	}
	byHR := len(l.HRFloors) >= 4 && r.kind.Sport != fitness.Swimming
	switch {
	case !r.endurance() && !r.kind.onFoot() && r.kind.Sport != fitness.Cardio:
		return nil
	case r.kind.Sport == fitness.Cycling && len(l.PowerFloors) > 0 && (zone >= 2 || r.kind.Indoor() || !byHR):
		if word == SweetSpot {
			return newTarget(fitness.Power, 0.84*l.PowerW, 0.9*l.PowerW)
		}
		return within(fitness.Power, 0.4*l.PowerW, l.PowerFloors, 2*l.PowerW)
	case r.kind.Sport != fitness.Cycling && len(l.SpeedFloors) > 0 && (zone >= 2 || !byHR):
		return within(fitness.Speed, 0.7*l.SpeedMps, l.SpeedFloors, 1.18*l.SpeedMps)
	case byHR && zone < 2:
		return r.ceiling(l.HRFloors[zone])
	case byHR:
		return within(fitness.HeartRate, 0, l.HRFloors, max(l.MaxBpm, l.HRFloors[3]+5))
	}
	r.warn("%s has no target, as no threshold is known for %s.", word, r.kind.Sport)
	return nil
}

// measure puts a target on the scale of threshold; nil if the threshold is unknown.
func (r *resolver) measure(t *Target) *float64 {
	switch l := r.limits; {
	case t == nil:
	case t.Channel == fitness.Power && l.PowerW > 0:
		return new((t.Low + t.High) / 2 / l.PowerW)
	case t.Channel == fitness.Speed && l.SpeedMps > 0:
		return new((t.Low + t.High) / 2 / l.SpeedMps)
	case t.Channel == fitness.HeartRate && len(l.HRFloors) > 0:
		// A ceiling's floor says nothing, so the top of the range decides.
		zone, _ := slices.BinarySearch(l.HRFloors, t.High)
		return r.shareOf(zone)
	}
	return nil
}

// speed guesses how fast a distance is covered, in metres a second.
func (r *resolver) speed(t *Target, share *float64) float64 {
	switch {
	case t != nil && t.Channel == fitness.Speed:
		return (t.Low + t.High) / 2
	case r.limits.SpeedMps > 0 && r.kind.Sport != fitness.Cycling:
		return r.limits.SpeedMps * cmp.Or(valueOf(share), 0.8)
	}
	return cmp.Or(map[fitness.Sport]float64{fitness.Cycling: 7.2, fitness.Swimming: 0.8, fitness.Walking: 1.4, fitness.Hiking: 1.1, fitness.Rowing: 3.7}[r.kind.Sport], 2.8)
}
