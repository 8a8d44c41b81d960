package athlete

import (
	"math"

	"github.com/musette/musette/internal/fitness"
)

// Thresholds are what the athlete can hold for about an hour, from a day on.
type Thresholds struct {
	Day                fitness.Date
	FTPW               float64
	RunMps, SwimMps    float64
	VO2max, RideVO2max float64
}

// ability is the body's true thresholds on a day. They rise over the years,
// swing with the seasons, and have risen by 9% in power since the last test.
func (a *Athlete) ability(day fitness.Date) Thresholds {
	tested := a.daysAgo(lastTestAgo)
	before := min(day, tested)
	years := 1 - 0.2*(1-math.Exp(float64(before-tested)/1100))
	season := 1 + 0.02*math.Cos(2*math.Pi*float64(before.Time().YearDay()-215)/365)
	form := years * season * (1 + 0.09*clamp(float64(day-tested)/(lastTestAgo-climbAgo), 0, 1))
	// Running also gained quickly two months ago, so that even in July it is clearly faster than in spring.
	economy := 1 + 0.03*clamp(float64(55-a.ago(day))/25, 0, 1)
	return Thresholds{
		Day: day, FTPW: math.Round(255 * form),
		RunMps: fitness.Round(3.85*economy*math.Pow(form, 0.5), 2), SwimMps: fitness.Round(0.98*math.Pow(form, 0.3), 2),
		VO2max: fitness.Round(53*math.Pow(form, 0.6), 1), RideVO2max: fitness.Round(52*math.Pow(form, 0.7), 1),
	}
}

func (a *Athlete) isTestDay(day fitness.Date) bool {
	return a.ago(day) >= lastTestAgo && (a.ago(day)-lastTestAgo)%testEvery == 0
}

// Settings lists the thresholds that the athlete entered on the devices, the
// oldest first: on the first day, and on the day after each test.
func (a *Athlete) Settings() []Thresholds {
	settings := []Thresholds{a.ability(a.First)}
	for day := a.First; day < a.Today; day++ {
		if a.isTestDay(day) {
			settings = append(settings, a.setting(day+1))
		}
	}
	return settings
}

// setting is what the devices were set to on a day.
func (a *Athlete) setting(day fitness.Date) Thresholds {
	tests := max(0, a.ago(day)-lastTestAgo+testEvery) / testEvery
	tested := a.daysAgo(lastTestAgo + tests*testEvery)
	if tested < a.First {
		return a.ability(a.First)
	}
	set := a.ability(tested)
	set.Day++
	return set
}
