package coach

import (
	"context"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

func (t toolset) liftTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "sync_strength_session", Title: "Take a session into the baselines", Write: true, Idempotent: true, Present: true,
			Description: "Updates the working weights from the sets of a recorded strength session, from any source, and suggests where to add weight.",
		}, t.syncLifts),
		tools.Declare(tools.Spec{
			Name: "get_strength_baseline", Title: "Strength baselines",
			Description: "The athlete's working weight, sets and repetitions for each exercise, and any heavier weight that is suggested. One exercise comes with its history.",
		}, t.liftBaselines),
		tools.Declare(tools.Spec{
			Name: "approve_progression", Title: "Approve a heavier weight", Write: true, Idempotent: true,
			Description: "Makes an exercise's suggested weight its baseline. Ask the athlete first.",
		}, t.approveProgression),
	}
}

type syncLiftsInput struct {
	ActivityID string `json:"activity_id,omitempty" jsonschema:"From list_activities; by default the latest session with sets."`
}

type syncLiftsResult struct {
	ActivityID  string       `json:"activity_id"`
	Date        fitness.Date `json:"date"`
	Changed     bool         `json:"changed"`
	Baselines   tools.Table  `json:"baselines"`
	UnnamedSets int          `json:"sets_without_exercise,omitempty"`
}

func (t toolset) syncLifts(ctx context.Context, call tools.Call, in syncLiftsInput) (syncLiftsResult, error) {
	out, err := t.coach.SyncLifts(ctx, actor(call), in.ActivityID)
	return syncLiftsResult{out.Activity, out.Day, out.Changed, liftTable(out.Lifts), out.Unnamed}, err
}

func liftTable(lifts []coach.LiftStanding) tools.Table {
	count := func(n int) tools.Cell {
		if n == 0 {
			return nil
		}
		return n
	}
	return tools.NewTable(lifts, []tools.Column[coach.LiftStanding]{
		{Name: "exercise", Cell: func(l coach.LiftStanding) tools.Cell { return l.Exercise }},
		{Name: "weight_kg", Cell: func(l coach.LiftStanding) tools.Cell { return tools.Maybe(l.WeightKg) }},
		{Name: "sets", Cell: func(l coach.LiftStanding) tools.Cell { return count(l.Sets) }},
		{Name: "reps", Cell: func(l coach.LiftStanding) tools.Cell { return count(l.Reps) }},
		{Name: "date", Cell: func(l coach.LiftStanding) tools.Cell { return l.Day }},
		{Name: "suggested_weight_kg", Cell: func(l coach.LiftStanding) tools.Cell { return tools.Maybe(l.SuggestedKg) }},
	}...)
}

type liftBaselinesInput struct {
	Exercise string `json:"exercise,omitempty" jsonschema:"A name or a part of one; all by default."`
}

type liftBaselinesResult struct {
	Baselines tools.Table         `json:"baselines"`
	History   []coach.Performance `json:"history,omitempty"`
	Next      string              `json:"next,omitempty"`
}

func (t toolset) liftBaselines(ctx context.Context, call tools.Call, in liftBaselinesInput) (liftBaselinesResult, error) {
	lifts, err := t.coach.LiftStandings(ctx, actor(call), in.Exercise)
	r := liftBaselinesResult{Baselines: liftTable(lifts)}
	switch len(lifts) {
	case 0:
		r.Next = "There is no such baseline. Call sync_strength_session, or ask the athlete and use update_athlete, section strength_baseline. Do not guess a weight."
	case 1:
		r.History = lifts[0].History
	}
	return r, err
}

type approveProgressionInput struct {
	Exercise string `json:"exercise" jsonschema:"As get_strength_baseline names it."`
}

func (t toolset) approveProgression(ctx context.Context, call tools.Call, in approveProgressionInput) (coach.LiftBaseline, error) {
	lift, err := t.coach.ApproveProgression(ctx, actor(call), in.Exercise)
	return lift.LiftBaseline, err
}
