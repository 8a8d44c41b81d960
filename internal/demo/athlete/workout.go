package athlete

import (
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Devices record every second for fineDays, and in tests and races. Older
// workouts are coarser, so that years of them sync in seconds.
const (
	fineDays           = 21
	coarseS, coarsestS = 5, 10
	coarsestDays       = 90
)

// PoolM is the length of the athlete's pool.
const PoolM = 25

// Workout is what one press of the start button records.
type Workout struct {
	// ID is unique, and rises with time.
	ID   int64
	Day  fitness.Date
	Name string
	Kind Kind
	// Legs has one leg, but for a triathlon.
	Legs []Leg
	// Strap is set if the breathing strap was worn, and Both if the watch
	// recorded a ride beside the bike computer.
	Strap, Both bool
	// SetFTPW is the FTP that the devices were set to.
	SetFTPW float64
}

// Start has the zone where the workout happened.
func (w Workout) Start() time.Time { return w.Legs[0].Start }

// End is when the last leg ended.
func (w Workout) End() time.Time { return w.Legs[len(w.Legs)-1].End() }

// Leg is a workout in one sport.
type Leg struct {
	Sport  fitness.Sport
	Indoor bool
	Start  time.Time
	Totals
	Sets []Set

	steps []step
	// hills scales the terrain; 1 is rolling country. With climbs, work is uphill.
	hills          float64
	climbs, drifts bool
	ability        Thresholds
	away           bool
	everyS         int
	stream         stream
}

// End is when the timer was stopped.
func (l Leg) End() time.Time { return l.Start.Add(seconds(l.ElapsedS)) }

// Totals sum up a leg or a lap. What the sport does not have is 0.
type Totals struct {
	TimerS, ElapsedS     int
	DistanceM, AscentM   float64
	AvgHR, MaxHR         float64
	AvgPowerW, MaxPowerW float64
	AvgCadence, Kcal     float64
}

// Workouts returns those of a day, in order, whether or not they have happened yet.
func (a *Athlete) Workouts(day fitness.Date) []Workout {
	if known, ok := a.workouts.Load(day); ok {
		return known.([]Workout)
	}
	r := dice(day, forPlan)
	var workouts []Workout
	for i, s := range a.schedule(day, r) {
		w := Workout{
			ID: int64(day)*10 + int64(i), Day: day, Name: s.name, Kind: s.kind, Legs: s.legs,
			Strap: s.strap, Both: s.both && a.hasWatch(day), SetFTPW: a.setting(day).FTPW,
		}
		start := a.at(day, s.start).Add(seconds(r.IntN(600)))
		for j := range w.Legs {
			leg := &w.Legs[j]
			leg.Start, leg.ability, leg.away = start, a.ability(day), a.isAway(day)
			leg.everyS, leg.stream = a.everyS(w), forSamples+stream(10*i+j)
			track := leg.simulate()
			leg.Totals = track.totals(0, track.Samples[len(track.Samples)-1].At)
			start = leg.End()
		}
		workouts = append(workouts, w)
	}
	a.workouts.Store(day, workouts)
	return workouts
}

func (a *Athlete) everyS(w Workout) int {
	switch ago := a.ago(w.Day); {
	case ago <= fineDays || w.Strap || w.Kind != Training:
		return 1
	case ago <= coarsestDays:
		return coarseS
	}
	return coarsestS
}

// Done lists the workouts of some days that had ended by now.
func (a *Athlete) Done(from, to fitness.Date, now time.Time) []Workout {
	var done []Workout
	for day := max(from, a.First); day <= to; day++ {
		for _, w := range a.Workouts(day) {
			if !w.End().After(now) {
				done = append(done, w)
			}
		}
	}
	return done
}

// Breakpoint is a moment of a ramp test.
type Breakpoint struct {
	At                      int
	PowerW, HR, Ventilation float64
}

// Breakpoints returns where a ramp test crossed VT1 and VT2, and where it ended.
func (w Workout) Breakpoints() (vt1, vt2, peak Breakpoint) {
	leg := w.Legs[0]
	samples := leg.Track().Samples
	at := func(effort float64) Breakpoint {
		second := rampWarmUpS + round(float64(rampSeconds(leg.ability.FTPW)-1)*(effort-rampFoot)/(rampTop-rampFoot))
		return Breakpoint{second, fitness.Round(effort*leg.ability.FTPW, 0), samples[second].HR, samples[second].Ventilation}
	}
	return at(vt1Effort), at(vt2Effort), at(rampTop)
}
