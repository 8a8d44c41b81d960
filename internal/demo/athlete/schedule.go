package athlete

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// When workouts start, in minutes of the day. No evening workout lasts until
// lateAfter, and every late one does.
const (
	morning   = 7*60 + 20
	weekend   = 9 * 60
	afternoon = 16*60 + 30
	evening   = 17*60 + 30
	late      = 20*60 + 15
	lateAfter = 20 * 60
)

// slot is a plan and its time of day.
type slot struct {
	start int
	plan
}

// schedule decides a day's workouts, in order.
func (a *Athlete) schedule(day fitness.Date, r *rand.Rand) []slot {
	if day < a.First || a.illness(day) > 0 || a.travels(day) {
		return nil
	}
	if scripted, ok := a.scripted(day); ok {
		return scripted
	}
	slots := a.ordinary(day, r)
	if race, ok := a.race(day); ok {
		slots = []slot{{weekend, race}}
	}
	return slices.DeleteFunc(slots, func(s slot) bool {
		// The bike stays at home, and without the watch nothing else is recorded.
		rides := s.legs[0].Sport == fitness.Cycling
		return a.isAway(day) && s.legs[0].Sport != fitness.Running || !a.hasWatch(day) && !rides
	})
}

// scripted returns the days that the story fixes.
func (a *Athlete) scripted(day fitness.Date) ([]slot, bool) {
	ago := a.ago(day)
	if _, races := a.race(day); races {
		return nil, false
	}
	switch {
	case ago == climbAgo:
		return []slot{{evening, twentyMinutes("Hill climb, all out", false)}}, true
	case a.isTestDay(day):
		return []slot{{evening, twentyMinutes("FTP test", true)}}, true
	case ago >= rampAgo && ago <= strapDays && (ago-rampAgo)%rampEvery == 0 && !a.isAway(day):
		return []slot{{evening, rampTest(a.ability(day).FTPW)}}, true
	case ago < 0 || ago > overloadDays:
		return nil, false
	}
	easy := func(minutes int) plan { return steadyRun("Easy run", minutes, easyRun) }
	return [overloadDays + 1][]slot{
		0:            {{morning, easy(40)}},
		intervalsAgo: {{morning, easy(45)}, {evening, fadingIntervals()}},
		2:            {{afternoon, steadyRun("Long run", 115, easyRun+0.02)}},
		3:            {{morning, a.lifting(day)}, {evening, tempoRun(35)}},
		4:            {{morning, poolSwim(8)}, {evening, easy(60)}},
		driftAgo:     {{morning, easy(50)}, {afternoon, driftRide()}},
		6:            {{evening, runIntervals(8)}},
	}[ago], true
}

// ordinary is the usual week, bent by the season and by life.
func (a *Athlete) ordinary(day fitness.Date, r *rand.Rand) []slot {
	phase, week := a.Phase(day), weekOf(day)
	scale := phase.volume() * (1 + within(r, 0.1))
	scaled := func(n float64) int { return round(n * scale) }
	run, ride := easyRun+within(r, 0.015), easyRide+within(r, 0.02)
	if from, to := a.hardMonth(); from <= day && day <= to {
		run, ride = run+0.13, ride+0.2
	}
	after := evening
	if r.Float64() < 0.25 {
		after = late
	}
	winter := week < 11 || week > 44
	strap := a.ago(day) <= strapDays && week%2 == 0

	var slots []slot
	switch day.Time().Weekday() {
	case time.Tuesday:
		quality := steadyRide("Easy ride", 50, ride, winter)
		switch phase {
		case Base:
			quality = rideIntervals("Sweet spot", 3, 10, 0.89)
		case Build, Taper:
			quality = rideIntervals("VO2max intervals", max(3, scaled(5)), 4, 1.1)
		}
		quality.strap = strap
		if phase == Base || phase == OffSeason {
			slots = append(slots, slot{morning, a.lifting(day)})
		}
		slots = append(slots, slot{after, quality})
	case time.Wednesday:
		slots = []slot{{morning, poolSwim(scaled(10))}, {after, steadyRun("Easy run", scaled(50), run)}}
	case time.Thursday:
		quality := steadyRun("Easy run", scaled(55), run)
		switch phase {
		case Base:
			quality = tempoRun(scaled(20))
		case Build, Taper:
			quality = runIntervals(scaled(5))
		}
		slots = []slot{{after, quality}}
	case time.Friday:
		slots = []slot{{morning, steadyRide("Easy ride", scaled(50), ride, winter)}}
		if phase != Taper {
			slots = append(slots, slot{after, a.lifting(day)})
		}
	case time.Saturday:
		slots = []slot{{weekend, longRide(scaled(165), ride)}}
	case time.Sunday:
		length := 95.0
		if week > secondTriWeek && week < marathonWeek && !a.isQuiet(day) {
			length = 160
		}
		slots = []slot{{weekend, steadyRun("Long run", scaled(length), run)}}
	}
	missed := 0.06
	if phase == OffSeason {
		missed = 0.3
	}
	return slices.DeleteFunc(slots, func(slot) bool { return r.Float64() < missed && !a.isQuiet(day) })
}
