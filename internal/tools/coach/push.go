package coach

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

func (t toolset) pushTools() []tools.Tool {
	return []tools.Tool{tools.Declare(tools.Spec{
		Name: "push_plan_to_garmin", Title: "Push the plan to Garmin", Write: true, Destructive: true, OpenWorld: true,
		Description: "Puts the saved plan, from today on, into the athlete's Garmin calendar as structured workouts, and removes Musette's earlier ones. " +
			"Call it without confirm_token for a preview, show that to the athlete, then call it with the preview's token.",
	}, t.push)}
}

type pushInput struct {
	ConfirmToken string `json:"confirm_token,omitempty" jsonschema:"From your latest preview. It works once, for 10 minutes."`
	overrideInput
}

type pushResult struct {
	// Its Status is "preview", "success", "partial" or "approval_required".
	outcome
	ConfirmToken string          `json:"confirm_token,omitempty"`
	ExpiresAt    time.Time       `json:"expires_at,omitzero"`
	Workouts     []previewedPush `json:"workouts,omitempty"`
	Skipped      []skippedPush   `json:"skipped,omitempty"`
	ToDelete     *tools.Table    `json:"workouts_to_delete,omitempty"`
	Scheduled    *tools.Table    `json:"scheduled,omitempty"`
	Deleted      int             `json:"deleted,omitempty"`
	// Pending is what Garmin does not yet have as it should, from earlier pushes too.
	Pending *tools.Table `json:"pending,omitempty"`
	Next    string       `json:"next,omitempty"`
}

type previewedPush struct {
	Date          fitness.Date  `json:"date"`
	Name          string        `json:"name"`
	Sport         fitness.Sport `json:"sport"`
	AlreadyPushed bool          `json:"already_pushed,omitempty"`
	Steps         []string      `json:"steps,omitempty"`
	StepsLeftOut  bool          `json:"steps_left_out,omitempty"`
}

type skippedPush struct {
	Date   fitness.Date `json:"date"`
	Type   string       `json:"type"`
	Reason string       `json:"reason"`
}

func (t toolset) push(ctx context.Context, call tools.Call, in pushInput) (pushResult, error) {
	if in.ConfirmToken == "" {
		return t.previewPush(ctx, call, in)
	}
	p, err := t.coach.ConfirmPush(ctx, actor(call), in.ConfirmToken, in.override())
	r := pushResultOf(call, p)
	if err != nil || p.Approval != nil {
		return r, err
	}
	r.Status, r.Scheduled, r.Pending = "success", pushedTable(p.AtGarmin, coach.Pushed.Scheduled), pushedTable(p.AtGarmin, coach.Pushed.Pending)
	for _, old := range p.Obsolete {
		if !slices.ContainsFunc(p.AtGarmin, func(still coach.Pushed) bool { return still.ID == old.ID }) {
			r.Deleted++
		}
	}
	if r.Pending != nil {
		r.Status, r.Next = "partial", "Musette keeps trying what is pending; a preview shows how it stands. Change a workout that Garmin refused, and push again."
	}
	return r, nil
}

func pushResultOf(call tools.Call, p coach.Push) pushResult {
	r := pushResult{outcome: outcomeOf(call, p.Outcome)}
	for _, s := range p.Skipped {
		r.Skipped = append(r.Skipped, skippedPush{s.Day, s.Session.Type, "It is left to the athlete, and has no steps."})
	}
	return r
}

func (t toolset) previewPush(ctx context.Context, call tools.Call, in pushInput) (pushResult, error) {
	p, err := t.coach.PreviewPush(ctx, actor(call), in.override())
	r := pushResultOf(call, p)
	if err != nil || p.Approval != nil {
		return r, err
	}
	there, err := t.coach.AtGarmin(ctx, actor(call))
	r.Status, r.ConfirmToken, r.ExpiresAt = "preview", p.Token, p.ExpiresAt
	r.ToDelete, r.Pending = pushedTable(p.Obsolete, func(coach.Pushed) bool { return true }), pushedTable(there, coach.Pushed.Pending)
	r.Next = "Nothing has been sent. Once the athlete agrees, call again with confirm_token."
	return tools.Fit(tools.MaxBytes, 0, len(p.Workouts), func(withSteps int) pushResult {
		r.Workouts = make([]previewedPush, len(p.Workouts))
		for i, w := range p.Workouts {
			r.Workouts[i] = previewedPush{Date: w.Day, Name: w.Workout.Name, Sport: w.Workout.Sport, AlreadyPushed: w.Known, StepsLeftOut: i >= withSteps}
			if i < withSteps {
				r.Workouts[i].Steps = w.Workout.Outline()
			}
		}
		return r
	}), err
}

// pushedTable is nil when no workout passes the test.
func pushedTable(all []coach.Pushed, test func(coach.Pushed) bool) *tools.Table {
	if all = slices.DeleteFunc(slices.Clone(all), func(p coach.Pushed) bool { return !test(p) }); len(all) == 0 {
		return nil
	}
	return new(tools.NewTable(all, []tools.Column[coach.Pushed]{
		{Name: "date", Cell: func(p coach.Pushed) tools.Cell { return p.Day }},
		{Name: "name", Cell: func(p coach.Pushed) tools.Cell { return p.Name() }},
		{Name: "workout_id", Cell: func(p coach.Pushed) tools.Cell { return tools.Text(p.WorkoutID) }},
		{Name: "state", Cell: func(p coach.Pushed) tools.Cell { return p.State() }},
		{Name: "reason", Cell: func(p coach.Pushed) tools.Cell { return tools.Text(string(p.Leaving)) }},
		{Name: "failure", Cell: func(p coach.Pushed) tools.Cell { return tools.Text(p.Failure) }},
	}...))
}
