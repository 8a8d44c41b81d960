package athlete

import (
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Phase is a week's place in the season.
type Phase string

// The phases.
const (
	Base      Phase = "base"
	Build     Phase = "build"
	Recovery  Phase = "recovery"
	Taper     Phase = "taper"
	OffSeason Phase = "off-season"
)

// The weeks of the year that end with a race.
const (
	halfMarathonWeek = 15
	firstTriWeek     = 24
	secondTriWeek    = 34
	marathonWeek     = 40
)

func weekOf(day fitness.Date) int {
	_, week := day.Time().ISOWeek()
	return week
}

func (a *Athlete) isQuiet(day fitness.Date) bool { return a.ago(day) >= 0 && a.ago(day) <= quietDays }

// Phase follows the calendar, but the last weeks are a build in any season.
func (a *Athlete) Phase(day fitness.Date) Phase {
	switch week := weekOf(day); {
	case a.isQuiet(day):
		return Build
	case week == halfMarathonWeek || week == firstTriWeek || week == secondTriWeek || week == marathonWeek:
		return Taper
	case week > marathonWeek && week <= marathonWeek+5:
		return OffSeason
	case week%4 == 0 || week == firstTriWeek+1 || week == secondTriWeek+1:
		return Recovery
	case week > marathonWeek || week < 12:
		return Base
	}
	return Build
}

// volume scales the length of a phase's workouts.
func (p Phase) volume() float64 {
	return map[Phase]float64{Base: 0.95, Build: 1, Recovery: 0.65, Taper: 0.55, OffSeason: 0.6}[p]
}

// race returns the day's race, if it has one.
func (a *Athlete) race(day fitness.Date) (plan, bool) {
	if a.isQuiet(day) || a.isAway(day) {
		return plan{}, false
	}
	// Nobody runs the shortest line, so a watch measures more than the course.
	long := 1.003 + 0.006*dice(day, forPlan).Float64()
	switch week, weekday := weekOf(day), day.Time().Weekday(); {
	case weekday == time.Saturday && week%13 == 6:
		return runRace("5 km race", 5000*long, 1.06), true
	case weekday != time.Sunday:
	case week == halfMarathonWeek:
		return runRace("Half marathon", 21097*long, 0.96), true
	case week == marathonWeek:
		return runRace("Marathon", 42195*long, 0.88), true
	case week == firstTriWeek || week == secondTriWeek:
		return triathlon(long), true
	}
	return plan{}, false
}

// hardMonth is the calendar month in which easy days were not easy.
func (a *Athlete) hardMonth() (from, to fitness.Date) {
	year, month, _ := a.Today.Time().Date()
	first := time.Date(year, month-5, 1, 0, 0, 0, 0, time.UTC)
	return fitness.DateOf(first), fitness.DateOf(first.AddDate(0, 1, -1))
}
