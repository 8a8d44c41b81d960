package coach

import (
	"cmp"
	"context"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/workout"
)

const doctrine = `# How to coach with Musette

## Four duties
1. **Look first.** Call get_coaching_snapshot before advice or a plan. Other agents share this athlete, and a conversation goes stale.
2. **Injuries bind.** Plan nothing that a restriction forbids, under any name. Refer anything worse than mild to a clinician.
3. **A claim is not a record.** Keep training that you are told of with record_activity_claim. It counts once a recording bears it out.
4. **Build on what was shown.** Start each sport from its longest recent session, neither far above it nor, outside a taper or an injury, far below.

## Load
When figures disagree, the earlier wins: the overall ACWR, a sport's ACWR, a sport's CTL. An hour at threshold is a load of 100.
ACWR flags a steep change and predicts no injury, so weigh it with sleep, readiness and what the athlete says.

## Approvals
Put a change of phase, goal or volume to the athlete with propose_coaching_action, and log what is decided with its reason.
Whatever loosens safety gives a link. Only the athlete's approval there counts: hand it over, and never open it yourself.

## Dates
Take today from the snapshot, which is in the athlete's zone. Today's session is pending until the day is over.
Unverified means no data, never missed. Name the day of an anomaly when you ask about it.
`

// Resources returns the toolset's documents.
func Resources(service *coach.Service) []tools.Resource {
	t := toolset{service}
	personal := func(path, title, description string, read func(context.Context, tools.Call) (any, error)) tools.Resource {
		return tools.Resource{URI: "coach://" + path, Name: path, Title: title, Description: description, Toolset: account.Coach, Personal: true, Read: read}
	}
	return []tools.Resource{
		personal("athlete/profile", "Athlete", "The profile, thresholds, capacity and injuries.", func(ctx context.Context, call tools.Call) (any, error) {
			return t.getAthlete(ctx, call, struct{}{})
		}),
		personal("plan/current", "Current plan", "The plan from this Monday on, or the status no_plan.", t.currentPlan),
		personal("config/training", "Season", "Events, goals, the phase and the program's week.", func(ctx context.Context, call tools.Call) (any, error) {
			return service.Study(ctx, actor(call)).Season()
		}),
		personal("coaching/decisions", "Decisions", "Ten open decisions, their total, and what waits for approval.", t.openDecisions),
		personal("context/now", "Now", "The date, weekday and hour in the athlete's zone.", func(ctx context.Context, call tools.Call) (any, error) {
			return service.Study(ctx, actor(call)).TimeContext(), nil
		}),
		{URI: "coach://coaching/doctrine", Name: "coaching/doctrine", Title: "Doctrine", Description: "The rules to coach by.", Toolset: account.Coach, Markdown: doctrine},
		{
			URI: "coach://authoring/contract", Name: "authoring/contract", Title: "Session contract", Description: "The rules and schema that a planned session is held to.",
			Toolset: account.Coach, Read: func(context.Context, tools.Call) (any, error) { return workout.TheContract(), nil },
		},
	}
}

func (t toolset) currentPlan(ctx context.Context, call tools.Call) (any, error) {
	reply, err := t.getWeeklyPlan(ctx, call, storedPlanInput{})
	status := "no_plan"
	viewErr := t.coach.View(ctx, actor(call), func(tx *coach.Tx) error {
		if len(tx.PlanDays(reply.Plan.WeekStart, tx.Today+coach.PlanHorizon)) > 0 {
			status = "planned"
		}
		return nil
	})
	return struct {
		Status string `json:"status"`
		storedPlanReply
	}{status, reply}, cmp.Or(err, viewErr)
}

func (t toolset) openDecisions(ctx context.Context, call tools.Call) (any, error) {
	active, activeErr := t.getActiveDecisions(ctx, call, cursorInput{})
	pending, err := t.listPendingApprovals(ctx, call, cursorInput{})
	return struct {
		Decisions []coach.Decision `json:"decisions"`
		Total     int              `json:"total"`
		Pending   pendingReply     `json:"pending_approvals"`
	}{active.Decisions[:min(len(active.Decisions), 10)], active.Total, pending}, cmp.Or(activeErr, err)
}
