package web_test

import (
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/web/webtest"
)

func coachRules() map[string]rule {
	return map[string]rule{
		"GET /coach/approvals":      {class: ownData},
		"GET /coach/approvals/:id":  {class: ownData, id: "approval"},
		"POST /coach/approvals/:id": {class: ownData, id: "approval", form: "answer=approve"},
		"POST /coach/proposals/:id": {class: ownData, id: "proposal", form: "answer=decline"},
	}
}

func (w *world) addCoachData(t *testing.T, owner webtest.Person) {
	t.Helper()
	service, ctx := w.site.Coach, t.Context()
	agent := coach.Agent(account.Caller{User: owner.User, Grant: account.Grant{Name: "Marker agent"}})
	looser := must(service.Safety(ctx, agent))(t)
	looser.MaxHardDays++
	w.ids["approval"] = must(service.SetSafety(ctx, agent, looser))(t).Approval.ID
	check(t, service.Update(ctx, agent, func(tx *coach.Tx) error {
		tx.ProposeOnce("marker", coach.NewProposal{Type: "load", Proposal: "Marker proposal", Rationale: "Why not"})
		w.ids["proposal"] = tx.PendingProposals()[0].ID
		return nil
	}))
	w.markers = append(w.markers, "Marker agent", "Marker proposal")
}
