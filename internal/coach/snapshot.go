package coach

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// GridDay is what was recorded on a day.
type GridDay struct {
	Day    fitness.Date
	Sports []fitness.Sport
	// Mins, Load and Rest are nil for a day without an activity that is not known to have had none.
	Mins, Load *float64
	Rest       *bool
}

// Grid gives the 7 days up to today, whatever day of the week that is.
func (st *Study) Grid() ([]GridDay, error) {
	known, knownErr := st.currency()
	recent, err := st.recent()
	var grid []GridDay
	for day := st.Today - 6; day <= st.Today; day++ {
		g, mins, load := GridDay{Day: day, Sports: []fitness.Sport{}}, 0.0, 0.0
		for _, a := range onDays(recent, day, day) {
			if mins, load = mins+minsOf(a), load+*cmp.Or(a.Score.Load, new(0.0)); !slices.Contains(g.Sports, a.Sport) {
				g.Sports = append(g.Sports, a.Sport)
			}
		}
		if len(g.Sports) > 0 || known.knows(day, "") {
			g.Mins, g.Load, g.Rest = &mins, &load, new(len(g.Sports) == 0)
		}
		grid = append(grid, g)
	}
	return grid, cmp.Or(knownErr, err)
}

// Adherence covers the 7 days up to today, and the rest of this week.
func (st *Study) Adherence() ([]PillarAdherence, error) {
	a, aimsErr := st.aims()
	days, err := st.Reviewed(st.Today-6, fitness.Weekly.Start(st.Today)+6)
	return adherenceOf(a.pillars, days), cmp.Or(aimsErr, err)
}

// SportShares gives each sport's share of the races ahead, in percent.
func (st *Study) SportShares() (map[fitness.Sport]float64, error) {
	a, err := st.aims()
	return a.sportShares(st.Today), err
}

// DataGaps lists what is missing or out of date, as codes.
func (st *Study) DataGaps() ([]string, error) {
	a, aimsErr := st.aims()
	load, loadErr := st.load()
	unverified, knownErr := st.UnverifiedFrom()
	ahead, aheadErr := st.Reviewed(st.Today, st.Today+PlanHorizon)
	figures, _, err := st.service.Figures(st.ctx, st.Who)
	gaps := []string{}
	gap := func(code string, is bool) {
		if is {
			gaps = append(gaps, code)
		}
	}
	does := func(sport fitness.Sport) bool { return SportFigures(load)[sport] != nil }
	phase := a.phaseStanding(st.Today)
	gap("setup_required", !a.setUp)
	gap("no_activities", load.Now == nil)
	gap("history_not_current", unverified != nil)
	gap("history_still_arriving", load.Freshness.Backfilling)
	gap("no_heart_rate_threshold", figures.ThresholdHR == nil)
	gap("no_ftp", figures.FTP == nil && does(fitness.Cycling))
	gap("no_threshold_pace", figures.RunPace == nil && does(fitness.Running))
	gap("plan_stale", !slices.ContainsFunc(ahead, func(r DayReview) bool { return r.Status != VerdictNoPlan }))
	gap("no_upcoming_events", a.goalRace(st.Today) == nil)
	gap("phase_overdue", phase != nil && phase.OverdueDays > 0)
	viewErr := st.records(func(tx *Tx) {
		gap("injury_without_restrictions", slices.ContainsFunc(tx.ActiveInjuries(), func(i Injury) bool { return len(i.Restricted) == 0 }))
		gap("a_race_in_past", slices.ContainsFunc(a.races, func(r Race) bool {
			return r.Priority == "A" && r.LastDay() < st.Today && r.Day >= st.Today-replanDays && !tx.raceReviewed(r)
		}))
	})
	return gaps, cmp.Or(aimsErr, loadErr, knownErr, aheadErr, err, viewErr)
}

// Excuse words the failure of one part of an answer, and logs it if it is the server's own.
func (s *Service) Excuse(ctx context.Context, part string, err error) string {
	if fitness.Is(err, fitness.Internal) && ctx.Err() == nil {
		s.config.Log.Error("a part of the coach's answer failed", "part", part, "error", err)
	}
	return fitness.AsError(err).Message
}
