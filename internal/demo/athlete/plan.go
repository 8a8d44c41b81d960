package athlete

import (
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// Efforts are shares of threshold power or speed.
const (
	easyRun  = 0.75
	easyRide = 0.62
	// vt1Effort and vt2Effort are where breathing steepens, on the bike.
	vt1Effort = 0.76
	vt2Effort = 1.0
)

// The drift ride holds one power, and these are the seconds from which
// ventilation and heart rate climb.
const (
	breathingDriftsAt = 50 * 60
	heartDriftsAt     = 85 * 60
)

// Kind tells the workouts that are not plain training.
type Kind string

// The kinds.
const (
	Training Kind = ""
	Race     Kind = "race"
	// AllOut is a best effort over 20 minutes.
	AllOut   Kind = "all out"
	RampTest Kind = "ramp test"
)

// Role is what a step is for.
type Role int

// The roles. During a stop the timer is paused.
const (
	Work Role = iota
	WarmUp
	Rest
	CoolDown
	stop
)

// step is one lap. It ends after its seconds, or else after its metres.
type step struct {
	role    Role
	seconds int
	metres  float64
	// effort rises by rise over the step.
	effort, rise float64
}

// plan is a workout before it is done.
type plan struct {
	name string
	kind Kind
	legs []Leg
	// strap adds the breathing strap, and both adds the watch to the bike computer.
	strap, both bool
}

func single(name string, leg Leg, steps ...step) plan {
	leg.steps = steps
	return plan{name: name, legs: []Leg{leg}}
}

func timed(role Role, minutes int, effort float64) step {
	return step{role: role, seconds: minutes * 60, effort: effort}
}

// repeats puts a rest between the efforts, and a warm-up and cool-down around them.
func repeats(efforts []step, rest step, easy float64) []step {
	steps := []step{timed(WarmUp, 15, easy)}
	for _, effort := range efforts {
		steps = append(steps, effort, rest)
	}
	steps[len(steps)-1] = timed(CoolDown, 10, easy-0.05)
	return steps
}

func steadyRun(name string, minutes int, effort float64) plan {
	return single(name, Leg{Sport: fitness.Running, hills: 1}, timed(Work, minutes, effort))
}

func tempoRun(minutes int) plan {
	return single("Tempo run", Leg{Sport: fitness.Running, hills: 0.5}, repeats([]step{timed(Work, minutes, 0.92)}, step{}, easyRun)...)
}

func runIntervals(n int) plan {
	efforts := slices.Repeat([]step{{metres: 1000, effort: 1.04}}, n)
	return single(fmt.Sprintf("%d × 1 km", n), Leg{Sport: fitness.Running, hills: 0.15}, repeats(efforts, timed(Rest, 2, 0.58), easyRun)...)
}

func runRace(name string, metres, effort float64) plan {
	p := single(name, Leg{Sport: fitness.Running, hills: 0.2}, step{metres: metres, effort: effort})
	p.kind = Race
	return p
}

func steadyRide(name string, minutes int, effort float64, indoor bool) plan {
	return single(name, Leg{Sport: fitness.Cycling, Indoor: indoor, hills: 0.6}, timed(Work, minutes, effort))
}

// longRide has a sprint for the sign of the village with the café.
func longRide(minutes int, effort float64) plan {
	sprint := step{seconds: 20, effort: 2.4}
	p := single("Long ride", Leg{Sport: fitness.Cycling, hills: 1},
		timed(Work, minutes*3/5, effort+0.03), sprint, timed(Rest, 3, 0.45), timed(stop, 8, 0), timed(Work, minutes*2/5, effort+0.02))
	p.both = true
	return p
}

func rideIntervals(name string, n, minutes int, effort float64) plan {
	efforts := slices.Repeat([]step{timed(Work, minutes, effort)}, n)
	return single(fmt.Sprintf("%s %d × %d min", name, n, minutes), Leg{Sport: fitness.Cycling, Indoor: true}, repeats(efforts, timed(Rest, 4, 0.48), 0.58)...)
}

// fadingIntervals ends a tenth weaker than it starts.
func fadingIntervals() plan {
	var efforts []step
	for _, effort := range []float64{1.1, 1.09, 1.06, 1.025, 0.99} {
		efforts = append(efforts, timed(Work, 5, effort))
	}
	return single("VO2max intervals 5 × 5 min", Leg{Sport: fitness.Cycling, Indoor: true}, repeats(efforts, timed(Rest, 4, 0.48), 0.58)...)
}

func driftRide() plan {
	p := single("Steady ride with breathing strap", Leg{Sport: fitness.Cycling, Indoor: true, drifts: true}, timed(Work, 120, 0.68))
	p.strap = true
	return p
}

// twentyMinutes is ridden at the power of which FTP is 95%.
func twentyMinutes(name string, indoor bool) plan {
	p := single(name, Leg{Sport: fitness.Cycling, Indoor: indoor, hills: 0.3, climbs: !indoor}, repeats([]step{timed(Work, 20, 1/0.95)}, step{}, 0.6)...)
	p.kind = AllOut
	return p
}

// The ramp starts after rampWarmUpS and gains rampWPerMin until rampTop.
const (
	rampWarmUpS = 300
	rampFoot    = 0.4
	rampTop     = 1.24
	rampWPerMin = 12
)

func rampSeconds(ftpW float64) int { return round((rampTop - rampFoot) * ftpW / rampWPerMin * 60) }

func rampTest(ftpW float64) plan {
	p := single("Ramp test", Leg{Sport: fitness.Cycling, Indoor: true},
		step{role: WarmUp, seconds: rampWarmUpS, effort: rampFoot},
		step{seconds: rampSeconds(ftpW), effort: rampFoot, rise: rampTop - rampFoot}, timed(CoolDown, 6, rampFoot))
	p.kind, p.strap = RampTest, true
	return p
}

func poolSwim(hundreds int) plan {
	rest := step{role: Rest, seconds: 20, effort: 0.4}
	steps := []step{{role: WarmUp, metres: 400, effort: 0.86}, rest}
	for range hundreds {
		steps = append(steps, step{metres: 100, effort: 1.01}, rest)
	}
	steps = append(steps, step{metres: 400, effort: 0.93}, rest, step{role: CoolDown, metres: 200, effort: 0.82})
	return single("Pool swim", Leg{Sport: fitness.Swimming, Indoor: true}, steps...)
}

func triathlon(long float64) plan {
	change := func(seconds int) Leg {
		return Leg{Sport: fitness.Transition, steps: []step{{seconds: seconds, effort: 0.85}}}
	}
	return plan{name: "Olympic-distance triathlon", kind: Race, legs: []Leg{
		{Sport: fitness.Swimming, steps: []step{{metres: 1500 * long, effort: 0.95}}},
		change(160),
		{Sport: fitness.Cycling, hills: 0.4, steps: []step{{metres: 40_000 * long, effort: 0.88}}},
		change(85),
		{Sport: fitness.Running, hills: 0.2, steps: []step{{metres: 10_000 * long, effort: 0.95}}},
	}}
}
