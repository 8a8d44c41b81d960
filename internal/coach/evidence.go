package coach

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/workout"
)

// Evidence is what the athlete's history says that a plan is judged by.
type Evidence struct {
	Today   fitness.Date
	Athlete workout.Athlete
	// Capacity has each of workout.CapacitySports that was done in the last 90 days.
	Capacity map[fitness.Sport]Capacity
	Sleep    SleepGate
	// HardDays has those of the last 90 with a hard session.
	HardDays map[fitness.Date]bool
	// loads are those of the days up to today, and first is the day of the first activity.
	loads []float64
	first fitness.Date
}

// Evidence reads it from the history. Call it outside a Tx.
func (s *Service) Evidence(ctx context.Context, who Actor) (e Evidence, err error) {
	e = Evidence{Today: s.Today(who), HardDays: map[fitness.Date]bool{}}
	if e.Athlete, err = s.Thresholds(ctx, who); err != nil {
		return e, err
	}
	done, err := s.config.DB.Sessions(ctx, who.User, e.Today-capacityDays+1, e.Today, "", false)
	if err != nil {
		return e, err
	}
	e.Capacity = capacityOf(done, e.Today)
	for _, session := range done {
		e.HardDays[session.Day] = e.HardDays[session.Day] || session.Score.Effort == fitness.Hard
	}
	nights, err := s.config.History.Sleep(ctx, who.Viewer, history.Range{From: e.Today - 6, To: e.Today, Interval: fitness.Daily})
	if err != nil {
		return e, err
	}
	e.Sleep = JudgeSleep(nights, e.Today)
	load, err := s.config.History.TrainingLoad(ctx, who.Viewer, history.Range{From: e.Today - analysis.MemoryDays, To: e.Today, Interval: fitness.Daily}, "")
	if e.first, e.loads = e.Today, []float64{0}; len(load.Periods) > 0 {
		e.first, e.loads = load.Periods[0].Start, nil
		for _, day := range load.Periods {
			e.loads = append(e.loads, day.Load)
		}
	}
	return e, err
}

// Resolve turns a valid session into steps, by today's thresholds.
func (e Evidence) Resolve(session workout.Session) workout.Workout {
	return workout.Resolve(session, e.Athlete)
}

// Projected is the form at the end of a day if the plan is followed.
type Projected struct {
	analysis.Form
	// PlannedLoad is the plan's estimate. Today's Load is that or what was done, whichever is more.
	PlannedLoad float64
}

// Project gives the form of each day from today to last, with the history's own maths.
func (e Evidence) Project(plan []PlanDay, last fitness.Date) []Projected {
	projected := make([]Projected, max(last-e.Today, 0)+1)
	loads, today := append(slices.Clone(e.loads), make([]float64, len(projected)-1)...), len(e.loads)-1
	for _, day := range plan {
		if i := int(day.Day - e.Today); i >= 0 && i < len(projected) {
			for _, session := range day.Sessions {
				projected[i].PlannedLoad += e.Resolve(session).Load
			}
			loads[today+i] = max(loads[today+i], projected[i].PlannedLoad)
		}
	}
	for i, form := range analysis.Forms(loads, e.first, e.first)[today:] {
		projected[i].Form = form
	}
	return projected
}

const capacityDays, recentDays = 90, 28

// Capacity is what the athlete has shown in one sport. Times are minutes.
type Capacity struct {
	// Longest28 and Median28 are nil without a session in the last 28 days.
	Longest28       *float64 `json:"longest_28d_mins"`
	Longest90       float64  `json:"longest_90d_mins"`
	Median28        *float64 `json:"median_28d_mins"`
	SessionsPerWeek float64  `json:"sessions_per_week"`
	// WeeklyMins are the totals of the last four times 7 days, the oldest first.
	WeeklyMins [4]float64 `json:"weekly_mins"`
}

// DemonstratedMins is the longest session of 28 days, or else of 90; 0 for none.
func (c Capacity) DemonstratedMins() float64 {
	if c.Longest28 != nil {
		return *c.Longest28
	}
	return c.Longest90
}

func capacityOf(done []fitness.Session, today fitness.Date) map[fitness.Sport]Capacity {
	all := map[fitness.Sport]Capacity{}
	for _, sport := range workout.CapacitySports() {
		var c Capacity
		var recent []float64
		for _, session := range done {
			mins, ago := fitness.Round(session.Score.Seconds/60, 0), today-session.Day
			if session.Sport != sport || mins == 0 {
				continue
			}
			if c.Longest90 = max(c.Longest90, mins); ago < recentDays {
				recent = append(recent, mins)
				c.WeeklyMins[3-ago/7] += mins
			}
		}
		if slices.Sort(recent); len(recent) > 0 {
			n := len(recent)
			c.Longest28, c.Median28, c.SessionsPerWeek = &recent[n-1], new((recent[(n-1)/2]+recent[n/2])/2), float64(n)/4
		}
		if c.Longest90 > 0 {
			all[sport] = c
		}
	}
	return all
}

// Thresholds gives today's, in the form that workout.Resolve takes.
func (s *Service) Thresholds(ctx context.Context, who Actor) (workout.Athlete, error) {
	held, err := s.config.History.Thresholds(ctx, who.Viewer, s.Today(who))
	return workout.Athlete{Limits: func(sport fitness.Sport) workout.Limits { return limitsOf(held, sport) }, Load: plannedLoad}, err
}

// limitsOf lays a sport's own thresholds over those of every sport.
func limitsOf(held history.Thresholds, sport fitness.Sport) (l workout.Limits) {
	values := map[fitness.ThresholdKind]*float64{
		fitness.ThresholdPower: &l.PowerW, fitness.ThresholdSpeed: &l.SpeedMps, fitness.ThresholdHR: &l.HRBpm, fitness.MaximumHR: &l.MaxBpm, fitness.RestHR: &l.RestBpm,
	}
	floors := map[fitness.Channel]*[]float64{fitness.HeartRate: &l.HRFloors, fitness.Power: &l.PowerFloors, fitness.Speed: &l.SpeedFloors}
	for _, of := range held.Sports {
		if of.Sport != "" && of.Sport != sport {
			continue
		}
		for _, threshold := range of.Held {
			if value := values[threshold.Kind]; value != nil {
				*value = threshold.Value
			}
		}
		for _, zones := range of.Zones {
			if edges := floors[zones.Channel]; edges != nil {
				*edges = zones.Floors
			}
		}
	}
	return l
}

// plannedLoad scores a planned time as the history would score it once done.
func plannedLoad(sport fitness.Sport, seconds float64, share *float64) float64 {
	switch {
	case seconds <= 0:
		return 0
	case share == nil:
		return *analysis.Score(fitness.Digest{Sport: sport, Seconds: seconds}, analysis.Limits{}).Load
	case *share == 0:
		return 0
	case sport == fitness.Swimming:
		return analysis.StressScore(seconds, *share) * *share
	}
	return analysis.StressScore(seconds, *share)
}
