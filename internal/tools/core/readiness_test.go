package core_test

import (
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
)

func TestReadinessHeedsInjuries(t *testing.T) {
	t.Parallel()
	r := coachtest.New(t, coachtest.Options{}).With(account.PresetRead())
	add := func(injury coach.NewInjury) coach.Injury {
		out, err := r.Coach.AddInjury(t.Context(), r.Athlete(), injury)
		r.Must(err)
		return out.Injury
	}
	add(coach.NewInjury{Location: "shoulder", Severity: coach.Severe, Status: coach.InjuryResolved})
	wantJSON(t, pick(r.Call("get_readiness", `{}`).Object, "advice injuries"), `["not_enough",null]`)

	knee := add(coach.NewInjury{Location: "left knee", Severity: coach.Mild, Restricted: []string{"running"}})
	got := r.Call("get_readiness", `{}`).Object
	wantJSON(t, got["advice"], `"moderate"`)
	listed := got["injuries"].([]any)
	wantJSON(t, []any{len(listed), pick(listed[0], "location severity date")}, `[1,["left knee","mild","`+knee.Day.String()+`"]]`)
	if restricted := pick(listed[0], "restricted_activities")[0].([]any); len(restricted) == 0 || len(restricted) != len(knee.Restricted) {
		t.Errorf("got %v, want %v", restricted, knee.Restricted)
	}
	wantJSON(t, r.Call("get_readiness", `{"date":"`+(knee.Day-1).String()+`"}`).Object["injuries"], `null`)

	add(coach.NewInjury{Location: "ankle", Severity: coach.Severe})
	wantJSON(t, r.Call("get_readiness", `{}`).Object["advice"], `"easy_or_rest"`)
	wantJSON(t, r.Other("other@example.com").Call("get_readiness", `{}`).Object["injuries"], `null`)
}
