package athlete

import (
	"math"
	"math/rand/v2"

	"github.com/musette/musette/internal/fitness"
)

// body is the athlete during a leg. Heart rate and breathing follow the effort
// with a lag, and both drift upwards as the leg goes on.
type body struct {
	Leg
	Track
	r *rand.Rand

	at                  int
	distance, altitude  float64
	speed               float64
	hr, ventilation     float64
	wander, phase, mood float64
}

func (l Leg) simulate() Track {
	b := body{Leg: l, r: dice(l.ability.Day, l.stream), hr: 85, ventilation: 18, speed: 3, altitude: 620}
	b.phase, b.mood = within(b.r, math.Pi), 1+within(b.r, 0.012)
	b.Samples = make([]Sample, 0, l.TimerS/l.everyS+len(l.steps)+2)
	if l.away {
		b.altitude = 2750
	}
	for _, s := range l.steps {
		from := b.at
		if b.take(s); s.role != stop {
			b.Laps = append(b.Laps, Lap{At: from, Role: s.role, Totals: Totals{ElapsedS: b.at - from}})
		}
	}
	b.halt()
	if l.Sport == fitness.Strength {
		b.Laps = []Lap{{Totals: Totals{ElapsedS: b.at}}}
	}
	return b.Track
}

func (b *body) take(s step) {
	switch from := b.distance; {
	case s.role == stop:
		b.halt()
		b.Stops = append(b.Stops, Stop{b.at, b.at + s.seconds})
		b.at, b.hr, b.speed = b.at+s.seconds, 90, 3
	case b.Sport == fitness.Swimming && b.Indoor:
		b.swim(s)
	case s.seconds > 0:
		b.hold(s, s.seconds)
	default:
		for b.distance < from+s.metres {
			b.advance(s, s.effort, min(b.everyS, int((from+s.metres-b.distance)/b.speed)+1))
		}
	}
}

func (b *body) hold(s step, seconds int) {
	for done := 0; done < seconds; done += b.everyS {
		b.advance(s, s.effort+s.rise*float64(done)/float64(seconds), min(b.everyS, seconds-done))
	}
}

func (b *body) swim(s step) {
	if s.role == Rest {
		b.Lengths, b.speed = append(b.Lengths, Length{At: b.at, Seconds: s.seconds}), 0
		b.hold(s, s.seconds)
		return
	}
	for range int(s.metres) / PoolM {
		took := round(PoolM/(s.effort*b.ability.SwimMps) + within(b.r, 0.9))
		b.Lengths, b.speed = append(b.Lengths, Length{b.at, took, 10 + b.r.IntN(3)}), PoolM/float64(took)
		b.hold(s, took)
	}
}

// halt writes the sample that closes a stretch.
func (b *body) halt() {
	last := b.Samples[len(b.Samples)-1]
	last.At, last.Seconds, last.DistanceM, last.AltitudeM = b.at, 0, b.distance, b.altitude
	b.Samples = append(b.Samples, last)
}

// grade is the slope ahead, as a fraction.
func (b *body) grade(s step) float64 {
	switch {
	case !b.HasRoute() || b.Sport == fitness.Swimming:
		return 0
	case b.climbs && s.role == Work:
		return 0.06
	case b.climbs && s.role == CoolDown:
		return -0.04
	case b.Sport == fitness.Cycling:
		return b.hills * (0.025*math.Sin(b.distance/1400+b.phase) + 0.02*math.Sin(b.distance/390))
	}
	return b.hills * (0.03*math.Sin(b.distance/480+b.phase) + 0.025*math.Sin(b.distance/130))
}

func (b *body) advance(s step, effort float64, seconds int) {
	dt, grade := float64(seconds), b.grade(s)
	// The effort wanders about the plan, less so on a trainer.
	pull := dt / (dt + 20)
	b.wander += within(b.r, 0.03)*math.Sqrt(pull) - b.wander*pull
	sample := Sample{At: b.at, Seconds: seconds, DistanceM: b.distance, AltitudeM: b.altitude}

	// share is of the way from resting to threshold heart rate.
	share, thresholdHR := 0.18+0.82*effort, float64(RideThresholdHR)
	switch b.Sport {
	case fitness.Cycling:
		effort = b.pedal(&sample, effort, grade)
		share = 0.18 + 0.82*effort
	case fitness.Running:
		effort *= 1 + b.wander + 0.6*grade
		b.speed = effort * b.ability.RunMps / (1 + 4*grade + 18*grade*grade)
		sample.Cadence = math.Round(72 + 4*b.speed + within(b.r, 1))
		share, thresholdHR = 1.1*effort-0.1, RunThresholdHR
	case fitness.Swimming:
		if !b.Indoor {
			b.speed = effort * (1 + b.wander) * b.ability.SwimMps
		}
		share = 1.3*effort - 0.42
	default:
		b.speed = 0
	}

	heartDrift, breathDrift := b.drift()
	hr := min(MaxHR-2, (NormalRHR+(thresholdHR-NormalRHR)*share)*b.mood*heartDrift)
	b.hr += (hr - b.hr) * dt / (dt + 28)
	b.ventilation += (ventilationAt(effort)*breathDrift - b.ventilation) * dt / (dt + 25)

	sample.HR, sample.SpeedMps = math.Round(b.hr+within(b.r, 1)), b.speed
	sample.Ventilation = math.Round(10*b.ventilation*(1+within(b.r, 0.03))) / 10
	sample.BreathingRate = math.Round(10*(13+0.23*b.ventilation+within(b.r, 1))) / 10
	b.Samples = append(b.Samples, sample)
	b.at, b.distance, b.altitude = b.at+seconds, b.distance+b.speed*dt, b.altitude+grade*b.speed*dt
}

// pedal sets power, cadence and speed, and returns the effort that was made.
func (b *body) pedal(sample *Sample, effort, grade float64) float64 {
	const massKg, gravity, rolling, drag = 82, 9.81, 0.005, 0.19
	switch {
	case b.Indoor || b.climbs:
		effort *= 1 + b.wander/3 + within(b.r, 0.015)
	case grade < -0.036:
		effort = 0
	default:
		effort *= 1 + 2*b.wander + 5*grade + within(b.r, 0.06)
	}
	if effort > 0 {
		sample.PowerW, sample.Cadence = math.Round(effort*b.ability.FTPW), math.Round(76+16*effort-150*grade+within(b.r, 2))
	}
	for range sample.Seconds {
		force := sample.PowerW/b.speed - massKg*gravity*(rolling+grade) - drag*b.speed*b.speed
		b.speed = max(2, b.speed+force/massKg)
	}
	return effort
}

// drift returns the factors by which heart rate and ventilation have crept up.
func (b *body) drift() (heart, breath float64) {
	hoursPast := func(second int) float64 { return float64(max(0, b.at-second)) / 3600 }
	if b.drifts {
		return 1 + 0.14*hoursPast(heartDriftsAt), 1 + 0.2*hoursPast(breathingDriftsAt)
	}
	return 1 + 0.02*hoursPast(20*60), 1 + 0.02*hoursPast(20*60)
}

// ventilationAt is in L/min. It steepens at each ventilatory threshold.
func ventilationAt(effort float64) float64 {
	return 12 + 64*effort + 80*max(0, effort-vt1Effort) + 110*max(0, effort-vt2Effort)
}
