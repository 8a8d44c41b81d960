package analysis

import (
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

const (
	// thresholdRPE is how an hour at threshold feels, which puts RPE on the scale of load.
	thresholdRPE = 7
	// restingReserve is the share of the heart rate reserve below which one may
	// as well be resting. At most unknownS of such time adds to a load.
	restingReserve = 0.35
	// maxIntensity cannot be held for ten minutes: the sensor or the threshold is wrong.
	maxIntensity = 1.6
)

// StressScore is the load of a time at an intensity: 100 for an hour at threshold.
func StressScore(seconds, intensity float64) float64 { return seconds / 36 * intensity * intensity }

// TRIMP is Banister's training impulse of some minutes at a heart rate.
func TRIMP(minutes, bpm, restBpm, maxBpm float64) float64 {
	reserve := min(max((bpm-restBpm)/(maxBpm-restBpm), 0), 1)
	return minutes * reserve * 0.64 * math.Exp(1.92*reserve)
}

// SessionRPE is Foster's load of a session, in its own units.
func SessionRPE(rpe, minutes float64) float64 { return rpe * minutes }

// hourlyLoad is what an hour of a sport counts for when nothing else is known.
func hourlyLoad(sport fitness.Sport) float64 {
	switch sport {
	case fitness.Walking, fitness.Yoga, fitness.Golf:
		return 20
	case fitness.Hiking, fitness.AlpineSkiing, fitness.Snowboarding, fitness.WaterSport, fitness.Transition:
		return 30
	case fitness.Strength, fitness.Climbing, fitness.Other:
		return 40
	}
	return 50
}

// Score judges an activity by the limits of its day.
func Score(d fitness.Digest, l Limits) fitness.Score {
	s := fitness.Score{Seconds: d.Seconds, TimerDoubtful: d.TimerDoubtful, NormalizedPowerW: d.NormalizedPowerW, Efficiency: d.Efficiency}
	if d.Seconds <= 0 {
		return s
	}
	set := func(method fitness.LoadMethod, load float64, intensity *float64, against *fitness.Yardstick) {
		s.Method, s.Load, s.Intensity, s.Against = method, new(fitness.Round(load, 2)), intensity, against
	}
	power, pace, heart := intensityOf(d.PowerW, l.Power, d.Seconds), intensityOf(d.SpeedMps, l.Speed, d.PacedS), heartLoad(d, l)
	switch {
	case power != nil:
		set(fitness.ByPower, StressScore(d.Seconds, *power), power, &l.Power)
	case pace != nil && d.Sport == fitness.Swimming: // drag makes the cost rise with the cube of the speed
		set(fitness.ByPace, StressScore(d.PacedS, *pace)**pace, pace, &l.Speed)
	case pace != nil:
		set(fitness.ByPace, StressScore(d.PacedS, *pace), pace, &l.Speed)
	case heart != nil:
		set(fitness.ByHeartRate, *heart, new(math.Sqrt(*heart/StressScore(d.Seconds, 1))), &l.HR)
	case d.RPE != nil:
		set(fitness.ByRPE, 100*SessionRPE(*d.RPE, d.Seconds/60)/SessionRPE(thresholdRPE, 60), nil, nil)
	default:
		set(fitness.ByDuration, hourlyLoad(d.Sport)*d.Seconds/3600, nil, nil)
	}
	s.Zones, s.Split = zoneTimes(d, l)
	s.Effort = effortOf(d, l, s)
	return s
}

func intensityOf(value *float64, threshold fitness.Yardstick, seconds float64) *float64 {
	if value == nil || *value <= 0 || threshold.Value == 0 || seconds >= 600 && *value > maxIntensity*threshold.Value {
		return nil
	}
	return new(*value / threshold.Value)
}

// heartLoad is the activity's TRIMP over that of an hour at threshold, times 100.
func heartLoad(d fitness.Digest, l Limits) *float64 {
	const leastReserveBpm = 20
	if l.HR.Value < l.RestBpm+leastReserveBpm {
		return nil
	}
	top := max(l.MaxBpm, l.HR.Value+1)
	var working, resting, restingS, coveredS float64
	each(d.Histograms[fitness.HeartRate], func(bpm, seconds float64) {
		if coveredS += seconds; bpm < l.RestBpm+restingReserve*(top-l.RestBpm) {
			resting, restingS = resting+TRIMP(seconds/60, bpm, l.RestBpm, top), restingS+seconds
		} else {
			working += TRIMP(seconds/60, bpm, l.RestBpm, top)
		}
	})
	var impulse float64
	switch {
	case 2*coveredS >= d.Seconds:
		impulse = (working + resting*unknownS/max(restingS, unknownS)) * max(1, d.Seconds/coveredS)
	case d.AvgHRBpm != nil:
		impulse = TRIMP(d.Seconds/60, *d.AvgHRBpm, l.RestBpm, top)
	default:
		return nil
	}
	return new(100 * impulse / TRIMP(60, l.HR.Value, l.RestBpm, top))
}

// zoneTimes also splits the time by intensity: by the first of heart rate, power
// and pace that covers half of it, or else all of it by the average heart rate.
// The heart beats slower in water than its zones expect, so a swim's pace comes first.
func zoneTimes(d fitness.Digest, l Limits) (times []fitness.ZoneTime, split fitness.Split) {
	for _, zones := range l.Zones {
		h, recorded := d.Histograms[zones.Channel]
		if !recorded {
			continue
		}
		time, own := zones.time(h), fitness.Split{}
		// The hours of a timer left running are the ones at the bottom.
		if d.TimerDoubtful {
			above := 0.0
			for _, seconds := range time.Seconds[1:] {
				above += seconds
			}
			time.Seconds[0] = min(time.Seconds[0], max(0, math.Round(d.Seconds-above)))
		}
		for zone, seconds := range time.Seconds {
			own[levelOf(zone)] += seconds
		}
		first := split.Total() == 0 || d.Sport == fitness.Swimming && zones.Channel == fitness.Speed
		if times = append(times, time); first && zones.Channel != fitness.Ventilation && 2*own.Total() >= d.Seconds {
			split = own
		}
	}
	if split.Total() == 0 && d.AvgHRBpm != nil && len(l.Zones) > 0 && l.Zones[0].Channel == fitness.HeartRate {
		split[levelOf(zoneOf(l.Zones[0].Floors, *d.AvgHRBpm))] = math.Round(d.Seconds)
	}
	return times, split
}

// effortOf leaves room between easy and hard, so that an easy day that was
// ridden too hard still counts among the easy ones, where it shows.
func effortOf(d fitness.Digest, l Limits, s fitness.Score) fitness.Effort {
	const hardRPE, hardWork, leastHardS = 6, 0.95, 5 * 60
	if !slices.Contains([]fitness.Sport{fitness.Running, fitness.Cycling, fitness.Swimming, fitness.Rowing, fitness.CrossCountrySkiing}, d.Sport) {
		return ""
	}
	hardFrom, threshold := 0.92, l.Speed.Value
	if s.Method == fitness.ByPower {
		hardFrom = 0.85
	}
	hardFrom -= 0.02 * min(max(d.Seconds/3600-1, 0), 3) // the longer, the less it takes
	if d.WorkChannel == fitness.Power {
		threshold = 0.9 * l.Power.Value
	}
	switch {
	case d.Meant != "":
		return d.Meant
	case d.Work != nil && *d.Work >= hardWork*threshold && (threshold > 0 || d.Sport != fitness.Swimming),
		s.Intensity != nil && *s.Intensity >= hardFrom && d.Seconds >= leastHardS, d.RPE != nil && *d.RPE >= hardRPE:
		return fitness.Hard
	case s.Method == fitness.ByDuration:
		return ""
	}
	return fitness.Easy
}
