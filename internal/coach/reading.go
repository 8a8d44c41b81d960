package coach

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// ReadingConfig is what the snapshot and the daily audit need besides Config.
type ReadingConfig struct {
	// Connections is asked for syncs. Without it, none is.
	Connections *connection.Service
	// Patience is how long a sync that was asked for is waited for.
	Patience time.Duration
}

// startReading gives the queue their jobs.
func (s *Service) startReading() {
	s.config.Queue.Every(auditEvery, "coach_audits", func(ctx context.Context) error {
		_, err := s.AuditDue(ctx)
		return err
	})
}

// lookBackDays reaches the oldest claim that can still be waiting.
const lookBackDays = capacityDays + ClaimDays

// Study answers the questions of one call about one athlete. It reads each part
// of the history once, when first needed, so it is not to be kept.
type Study struct {
	Who     Actor
	Now     time.Time
	Today   fitness.Date
	History *history.Service

	service  *Service
	ctx      context.Context
	evidence func() (Evidence, error)
	// load has the last 28 days.
	load func() (history.TrainingLoad, error)
	// recent and reviews go back lookBackDays; reviews reach to the PlanHorizon.
	recent   func() ([]fitness.Activity, error)
	currency func() (currency, error)
	reviews  func() ([]DayReview, error)
	aims     func() (aims, error)
}

// Study starts one.
func (s *Service) Study(ctx context.Context, who Actor) *Study {
	now := s.Now(who).Truncate(time.Second)
	st := &Study{Who: who, Now: now, Today: fitness.DateOf(now), History: s.config.History, service: s, ctx: ctx}
	st.evidence = sync.OnceValues(func() (Evidence, error) { return s.Evidence(ctx, who) })
	st.load = sync.OnceValues(func() (history.TrainingLoad, error) {
		return st.History.TrainingLoad(ctx, who.Viewer, st.LastDays(recentDays), "")
	})
	st.recent = sync.OnceValues(func() ([]fitness.Activity, error) { return st.Activities(st.Today-lookBackDays, st.Today) })
	st.currency, st.aims = sync.OnceValues(st.readCurrency), sync.OnceValues(st.readAims)
	st.reviews = sync.OnceValues(func() ([]DayReview, error) { return st.Review(st.Today-lookBackDays, st.Today+PlanHorizon) })
	return st
}

// LastDays is so many days, today being the last.
func (st *Study) LastDays(days int) history.Range {
	return history.Range{From: st.Today - fitness.Date(days) + 1, To: st.Today, Interval: fitness.Daily}
}

// Activities lists the dated activities of some days, the oldest first.
func (st *Study) Activities(from, to fitness.Date) (all []fitness.Activity, err error) {
	query := history.Query{Filter: history.Filter{From: &from, To: &to}, Order: "oldest", Limit: 500}
	for more := true; more; more = query.Cursor != "" {
		page, err := st.History.Activities(st.ctx, st.Who.Viewer, query)
		if err != nil {
			return nil, err
		}
		all, query.Cursor = append(all, page.Activities...), page.Next
	}
	// A flight west can put a later start on an earlier day.
	slices.SortStableFunc(all, func(a, b fitness.Activity) int { return int(a.Day() - b.Day()) })
	return slices.DeleteFunc(all, func(a fitness.Activity) bool { return a.ClockUnset }), nil
}

// activitiesOf is Activities, from what has been read already where that reaches.
func (st *Study) activitiesOf(from, to fitness.Date) ([]fitness.Activity, error) {
	if from < st.Today-lookBackDays {
		return st.Activities(from, min(to, st.Today))
	}
	recent, err := st.recent()
	return onDays(recent, from, to), err
}

func onDays(all []fitness.Activity, from, to fitness.Date) []fitness.Activity {
	return keep(all, func(a fitness.Activity) bool { return a.Day() >= from && a.Day() <= to })
}

func minsOf(a fitness.Activity) float64 { return fitness.Round(a.Score.Seconds/60, 0) }

func doneOf(a fitness.Activity) Done {
	return Done{a.ID, a.Sport, minsOf(a), roundedOrNil(a.Score.Load, 1)}
}

func roundedOrNil(value *float64, decimals int) *float64 {
	if value == nil {
		return nil
	}
	return new(fitness.Round(*value, decimals))
}

// records runs work on the coach's records as of one moment.
func (st *Study) records(work func(tx *Tx)) error {
	return st.service.View(st.ctx, st.Who, func(tx *Tx) error {
		work(tx)
		return nil
	})
}
