package coach

import (
	"cmp"
	"context"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/workout"
)

func (t toolset) planTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "get_weekly_plan", Title: "Get the plan", Present: true,
			Description: "The planned sessions from this Monday on, with what was done and what an injury now forbids.",
		}, t.getWeeklyPlan),
		tools.Declare(tools.Spec{
			Name: "update_weekly_plan", Title: "Save the plan", Write: true, Idempotent: true,
			Description: "Save days of the plan, up to 21 days ahead, after get_coaching_snapshot. Each day sent replaces the stored one; past and other days stay. " +
				"Refused if it goes against an injury. preview_workout has the session contract.",
		}, t.updateWeeklyPlan),
		tools.Declare(tools.Spec{
			Name: "preview_workout", Title: "Preview a workout",
			Description: "Check a session and see its steps, targets, time and load, without saving it. Without a session, gives the contract for writing one.",
		}, t.previewWorkout),
	}
}

type storedPlanInput struct {
	From *fitness.Date `json:"from,omitempty" jsonschema:"Default this Monday."`
	To   *fitness.Date `json:"to,omitempty" jsonschema:"Default the last planned day."`
}

type storedPlanReply struct {
	Today fitness.Date `json:"today"`
	// Plan can be sent back to update_weekly_plan as it is.
	Plan storedPlan `json:"plan"`
	// NextFrom is the from that continues a plan too large for one answer.
	NextFrom *fitness.Date `json:"next_from,omitempty"`
}

type storedPlan struct {
	WeekStart fitness.Date               `json:"week_start"`
	WeekEnd   fitness.Date               `json:"week_end"`
	Rationale string                     `json:"rationale,omitempty"`
	Days      map[fitness.Date]storedDay `json:"days"`
}

type storedDay struct {
	Planned   []workout.Session   `json:"planned,omitempty"`
	Notes     string              `json:"notes,omitempty"`
	Actual    []coach.Done        `json:"actual,omitempty"`
	Status    coach.VerdictStatus `json:"status,omitempty"`
	Conflicts []string            `json:"conflicts,omitempty"`
}

func storedDayOf(day coach.WeekDay) storedDay {
	d := storedDay{Notes: day.Notes, Actual: day.Actual}
	if day.Verdict != nil {
		d.Status = day.Verdict.Status
	}
	for _, planned := range day.Sessions {
		if d.Planned = append(d.Planned, planned.Session); len(planned.Conflicts) > 0 {
			d.Conflicts = append(d.Conflicts, planned.Conflicts[0].Message)
		}
	}
	return d
}

func (t toolset) getWeeklyPlan(ctx context.Context, call tools.Call, in storedPlanInput) (storedPlanReply, error) {
	today := t.coach.Today(actor(call))
	from := *cmp.Or(in.From, new(fitness.Weekly.Start(*cmp.Or(in.To, &today))))
	days, err := t.coach.Days(ctx, actor(call), from, *cmp.Or(in.To, new(max(from+6, min(today+coach.PlanHorizon, from+27)))))
	if err != nil {
		return storedPlanReply{}, err
	}
	for in.To == nil && len(days) > 7 && len(days[len(days)-1].Sessions) == 0 && days[len(days)-1].Notes == "" {
		days = days[:len(days)-1]
	}
	budget := tools.DefaultBytes
	if in.To != nil {
		budget = tools.MaxBytes
	}
	return tools.Fit(budget, 1, len(days), func(n int) storedPlanReply {
		r := storedPlanReply{Today: today, Plan: storedPlan{WeekStart: from, WeekEnd: days[n-1].Day, Days: map[fitness.Date]storedDay{}}}
		for _, day := range days[:n] {
			if r.Plan.Days[day.Day] = storedDayOf(day); day.Rationale != "" && (day.Day <= today || r.Plan.Rationale == "") {
				r.Plan.Rationale = day.Rationale
			}
		}
		if n < len(days) {
			r.NextFrom = &days[n].Day
		}
		return r
	}), nil
}

type savePlanInput struct {
	Plan object `json:"plan" jsonschema:"{days: {YYYY-MM-DD: {planned: a session or a list, notes}}, rationale}. A session has at least type, purpose and duration_mins."`
	overrideInput
}

type savePlanReply struct {
	outcome
	Days []fitness.Date `json:"days"`
	// Projection is the form at the end of each day if the plan is followed.
	Projection tools.Table `json:"projection"`
}

func (t toolset) updateWeeklyPlan(ctx context.Context, call tools.Call, in savePlanInput) (savePlanReply, error) {
	out, err := t.coach.SavePlan(ctx, actor(call), in.Plan.json(), in.override())
	type column = tools.Column[coach.Projected]
	settled := func(day coach.Projected, value float64) tools.Cell {
		if !day.Settled {
			return nil
		}
		return fitness.Round(value, 1)
	}
	return savePlanReply{outcomeOf(call, out.Outcome), out.Days, tools.NewTable(out.Projection,
		column{Name: "date", Cell: func(d coach.Projected) tools.Cell { return d.Day }},
		column{Name: "planned_load", Cell: func(d coach.Projected) tools.Cell { return fitness.Round(d.PlannedLoad, 0) }},
		column{Name: "ctl", Cell: func(d coach.Projected) tools.Cell { return settled(d, d.CTL) }},
		column{Name: "tsb", Cell: func(d coach.Projected) tools.Cell { return settled(d, d.TSB) }},
		column{Name: "acwr", Cell: func(d coach.Projected) tools.Cell { return tools.Number(d.ACWR, 2) }},
	)}, err
}

type previewSessionInput struct {
	Session        object `json:"session,omitempty"`
	IncludePayload bool   `json:"include_payload,omitempty" jsonschema:"Also give what would be sent to Garmin."`
}

type previewSessionReply struct {
	*workout.Contract
	// Valid is about the contract alone. A plan with Conflicts is refused too.
	Valid     *bool            `json:"valid,omitempty"`
	Errors    []string         `json:"errors,omitempty"`
	Conflicts []string         `json:"injury_conflicts,omitempty"`
	Workout   *workout.Workout `json:"workout,omitempty"`
	// Payloads has one for each leg.
	Payloads []garmin.Workout `json:"garmin_payloads,omitempty"`
}

func (t toolset) previewWorkout(ctx context.Context, call tools.Call, in previewSessionInput) (r previewSessionReply, err error) {
	if len(in.Session) == 0 {
		return previewSessionReply{Contract: new(workout.TheContract())}, nil
	}
	session, refused := workout.Parse(in.Session.json(), "session")
	if r.Valid = new(refused == nil); !*r.Valid {
		r.Errors = []string{refused.Error()}
		return r, nil
	}
	resolved, conflicts, err := t.coach.Preview(ctx, actor(call), session)
	for _, conflict := range conflicts[:min(len(conflicts), 10)] {
		r.Conflicts = append(r.Conflicts, conflict.Message)
	}
	if r.Workout = &resolved; err == nil && in.IncludePayload {
		r.Payloads, err = t.coach.GarminPayloads(ctx, actor(call), resolved)
	}
	return r, err
}
