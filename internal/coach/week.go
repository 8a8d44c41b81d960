package coach

import (
	"context"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/workout"
)

// WeekDay is one day's plan, what was done, and the form at its end.
type WeekDay struct {
	Day fitness.Date
	// Sessions has all that are planned, also those with Conflicts.
	Sessions         []Cleared
	Notes, Rationale string
	// Overridden says that the athlete has approved the day against a gate.
	Overridden bool
	Actual     []Done
	// Verdict is nil until the day has been judged.
	Verdict *Verdict
	// Form is projected from today on, without the sessions in conflict. It is nil before the first activity.
	Form  *analysis.Form
	Races []Race
}

// maxDays bounds a call of Days.
const maxDays = 92

// Week gives Monday to Sunday of the week that a day is in.
func (s *Service) Week(ctx context.Context, who Actor, day fitness.Date) ([]WeekDay, error) {
	monday := fitness.Weekly.Start(day)
	return s.Days(ctx, who, monday, monday+6)
}

// Days gives every day of a range, which ends within a year from today.
func (s *Service) Days(ctx context.Context, who Actor, from, to fitness.Date) ([]WeekDay, error) {
	if to < from || to-from >= maxDays || to > s.Today(who)+366 {
		return nil, fitness.Errorf(fitness.Invalid, "Ask for 1 to %d days, up to a year from today.", maxDays)
	}
	days := make([]WeekDay, to-from+1)
	for i := range days {
		days[i].Day = from + fitness.Date(i)
	}
	evidence, err := s.Evidence(ctx, who)
	if err != nil {
		return nil, err
	}
	if err := s.addDone(ctx, who, days); err != nil {
		return nil, err
	}
	return view(ctx, s, who, func(tx *Tx) ([]WeekDay, error) {
		var ahead []PlanDay
		for _, planned := range tx.Planned(min(from, tx.Today), to) {
			if len(planned.Conflicts) == 0 {
				ahead = append(ahead, PlanDay{Day: planned.Day, Sessions: []workout.Session{planned.Session}})
			}
			if planned.Day >= from {
				day := &days[planned.Day-from]
				day.Sessions = append(day.Sessions, Cleared{planned, evidence.Resolve(planned.Session)})
			}
		}
		for _, projected := range evidence.Project(ahead, to) {
			if projected.Day >= from && projected.Day <= to {
				days[projected.Day-from].Form = &projected.Form
			}
		}
		for _, plan := range tx.PlanDays(from, to) {
			day := &days[plan.Day-from]
			day.Notes, day.Rationale, day.Overridden = plan.Notes, plan.Rationale, len(plan.Waivers) > 0
		}
		for _, verdict := range Verdicts.Between(tx, from, to) {
			days[verdict.Day-from].Verdict = &verdict
		}
		for _, race := range Races.Between(tx, from, to) {
			days[race.Day-from].Races = append(days[race.Day-from].Races, race)
		}
		return days, nil
	})
}

func (s *Service) addDone(ctx context.Context, who Actor, days []WeekDay) error {
	from, to := days[0].Day, days[len(days)-1].Day
	done, err := s.config.DB.Sessions(ctx, who.User, from, to, "", false)
	if err != nil {
		return err
	}
	for _, a := range done {
		day := &days[a.Day-from]
		day.Actual = append(day.Actual, Done{a.ID, a.Sport, fitness.Round(a.Score.Seconds/60, 0), a.Score.Load})
	}
	load, err := s.config.History.TrainingLoad(ctx, who.Viewer, history.Range{From: from, To: to, Interval: fitness.Daily}, "")
	for _, period := range load.Periods {
		days[period.Start-from].Form = &period.End
	}
	return err
}

// Preview resolves a valid session, and lists the restrictions that it would go against today.
func (s *Service) Preview(ctx context.Context, who Actor, session workout.Session) (workout.Workout, []Finding, error) {
	athlete, err := s.Thresholds(ctx, who)
	if err != nil {
		return workout.Workout{}, nil, err
	}
	found, err := view(ctx, s, who, func(tx *Tx) ([]Finding, error) { return tx.conflicts(tx.ActiveInjuries(), tx.Today, session), nil })
	return workout.Resolve(session, athlete), found, err
}
