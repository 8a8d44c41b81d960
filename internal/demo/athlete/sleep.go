package athlete

import (
	"math/rand/v2"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// lateCostMin is the sleep that a workout ending after lateAfter costs.
const lateCostMin = 45

// Depth is a stage of sleep.
type Depth int

// The depths.
const (
	Awake Depth = iota
	Light
	Deep
	REM
)

// Stage is a stretch of whole minutes at one depth.
type Stage struct {
	fitness.Span
	Depth Depth
}

// Night is one device's account of a sleep.
type Night struct {
	// Day is the day of waking.
	Day fitness.Date
	fitness.Span
	Stages []Stage
	Score  int
}

// Minutes is the time spent at the depths.
func (n Night) Minutes(depths ...Depth) int {
	var sum time.Duration
	for _, stage := range n.Stages {
		for _, depth := range depths {
			if stage.Depth == depth {
				sum += stage.Duration()
			}
		}
	}
	return int(sum.Minutes())
}

// AsleepMin leaves out the time awake.
func (n Night) AsleepMin() int { return n.Minutes(Light, Deep, REM) }

func (a *Athlete) trainedLate(day fitness.Date) bool {
	workouts := a.Workouts(day)
	return len(workouts) > 0 && workouts[len(workouts)-1].End().After(a.at(day, lateAfter))
}

// slept is the time asleep that ends on a day. It ends before any workout starts.
func (a *Athlete) slept(day fitness.Date) fitness.Span {
	r := dice(day, forNight)
	bed, wake := -80+within(r, 22), 6*60+30+within(r, 15)
	if weekday := day.Time().Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		bed, wake = bed+15, wake+20
	}
	if a.trainedLate(day - 1) {
		bed += lateCostMin
	}
	bed -= 70 * a.illness(day)
	wake -= 45 * a.overreach(day)
	return fitness.Span{Start: a.at(day, round(bed)), End: a.at(day, round(wake))}
}

// WatchNight returns the watch's account of the night that ends on a day.
func (a *Athlete) WatchNight(day fitness.Date) (Night, bool) {
	overnightFlight := a.ago(day) == tripTo-1
	if day < a.First || !a.hasWatch(day) || overnightFlight {
		return Night{}, false
	}
	return a.stage(day, a.slept(day), dice(day, forWatch)), true
}

// MatNight returns the account of the mat under the mattress, which differs a
// little from the watch's. It was unplugged matStopsAgo days ago.
func (a *Athlete) MatNight(day fitness.Date) (Night, bool) {
	if day < a.First || a.ago(day) < matStopsAgo || a.isAway(day) || a.ago(day) == tripTo-1 {
		return Night{}, false
	}
	r, span := dice(day, forMat), a.slept(day)
	span.Start, span.End = span.Start.Add(minutes(r.IntN(9)-4)), span.End.Add(minutes(r.IntN(5)-2))
	return a.stage(day, span, r), true
}

// stage divides a sleep into cycles, deep in the first and dreaming in the last.
func (a *Athlete) stage(day fitness.Date, span fitness.Span, r *rand.Rand) Night {
	night, at := Night{Day: day, Span: span}, span.Start
	add := func(depth Depth, length float64) {
		stage := fitness.Span{Start: at, End: at.Add(minutes(round(length)))}.Clip(span)
		// A night ends asleep, or devices would disagree on when it ends.
		if stage.Duration() > 0 && (depth != Awake || stage.End.Before(span.End)) {
			night.Stages, at = append(night.Stages, Stage{stage, depth}), stage.End
		}
	}
	unrest := max(a.illness(day), a.overreach(day))
	for cycle := 0.0; at.Before(span.End); cycle++ {
		add(Light, 26+3*cycle+within(r, 7))
		add(Deep, (38-10*cycle+within(r, 7))*(1-0.3*unrest))
		add(Light, 16+3*cycle+within(r, 6))
		add(REM, 10+6*cycle+within(r, 5))
		add(Awake, 3+within(r, 3)+4*unrest)
	}
	night.Score = round(clamp(82+float64(night.AsleepMin()-450)/5-10*unrest+within(r, 4), 30, 98))
	return night
}
