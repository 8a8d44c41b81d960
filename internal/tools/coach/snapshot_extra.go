package coach

import (
	"cmp"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

func (s snapshotter) plan() (view, error) {
	reply, err := s.getWeeklyPlan(s.ctx, s.call, storedPlanInput{})
	return whole(reply, err)
}

func (s snapshotter) patterns() (view, error) {
	var p coach.Patterns
	err := s.records(func(tx *coach.Tx) { p = coach.PatternsOf(coach.Responses.All(tx)) })
	return whole(p, err)
}

func (s snapshotter) activities() (view, error) {
	all, err := s.Activities(s.Today-13, s.Today)
	slices.Reverse(all)
	return func(d detail) any { return activityRows(firstOf(d, "activities", all, fullDetail)) }, err
}

func (s snapshotter) nights() (view, error) {
	nights, err := s.History.Sleep(s.ctx, s.Who.Viewer, s.LastDays(14))
	type night = history.SleepPeriod
	return whole(tools.NewTable(nights,
		columnOf("date", func(n night) tools.Cell { return n.Start }), columnOf("asleep_min", func(n night) tools.Cell { return tools.Maybe(minutesOf(n.AsleepS)) }),
		columnOf("deep_min", func(n night) tools.Cell { return tools.Maybe(minutesOf(n.DeepS)) }), columnOf("nap_min", func(n night) tools.Cell { return tools.Maybe(minutesOf(n.NapS)) }),
		columnOf("score", func(n night) tools.Cell { return tools.Number(n.Score, 0) }),
	), err)
}

func minutesOf(seconds *float64) *float64 {
	if seconds == nil {
		return nil
	}
	return new(fitness.Round(*seconds/60, 0))
}

// meanOfDays is the mean of the days that have a value.
type meanOfDays struct {
	Mean float64 `json:"mean"`
	Days int     `json:"days"`
}

func (s snapshotter) recovery() (view, error) {
	fortnight, fortnightErr := meansOf(s.ctx, s.Study, s.LastDays(14))
	month, err := meansOf(s.ctx, s.Study, s.LastDays(30))
	return whole(map[string]map[fitness.Metric]meanOfDays{"last_14_days": fortnight, "last_30_days": month}, cmp.Or(fortnightErr, err))
}

func (s snapshotter) lifts() (view, error) {
	var baselines []coach.LiftBaseline
	err := s.records(func(tx *coach.Tx) { baselines = coach.LiftBaselines.All(tx) })
	return func(d detail) any { return firstOf(d, "strength", baselines, fullDetail) }, err
}
