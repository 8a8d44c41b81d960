package web_test

import (
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/web/webtest"
)

func coachRules() map[string]rule {
	return map[string]rule{
		"GET /coach":                    {class: ownData},
		"GET /coach/workouts/:name":     {class: ownData, id: "workout file"},
		"GET /coach/garmin/clear":       {class: ownData},
		"POST /coach/garmin/clear":      {class: ownData, readOnly: true},
		"POST /coach/garmin/:id/forget": {class: ownData, testedApart: true},
		"GET /coach/setup":              {class: ownData},
		"POST /coach/setup":             {class: ownData, form: "name=Another"},

		"GET /coach/injuries":             {class: ownData},
		"POST /coach/injuries":            {class: ownData, form: "body_region=left+knee&date=2026-06-14"},
		"GET /coach/injuries/:id":         {class: ownData, id: "injury"},
		"POST /coach/injuries/:id":        {class: ownData, id: "injury", form: "new_status=resolved&seen={injury as seen}"},
		"GET /coach/injuries/:id/delete":  {class: ownData, id: "injury"},
		"POST /coach/injuries/:id/delete": {class: ownData, id: "injury"},

		"GET /coach/races":             {class: ownData},
		"POST /coach/races":            {class: ownData, form: "name=Another&date=2026-09-01&priority=A"},
		"GET /coach/races/:id":         {class: ownData, id: "race"},
		"POST /coach/races/:id":        {class: ownData, id: "race", form: "name=Another&date=2026-09-01&priority=A"},
		"GET /coach/races/:id/remove":  {class: ownData, id: "race"},
		"POST /coach/races/:id/remove": {class: ownData, id: "race"},

		"GET /coach/decisions":            {class: ownData},
		"GET /coach/decisions/erase":      {class: ownData},
		"POST /coach/decisions/erase":     {class: ownData},
		"GET /coach/decisions/:id":        {class: ownData, id: "decision"},
		"POST /coach/decisions/:id":       {class: ownData, id: "decision", form: "decision=Another"},
		"GET /coach/decisions/:id/erase":  {class: ownData, id: "decision"},
		"POST /coach/decisions/:id/erase": {class: ownData, id: "decision"},

		"GET /coach/settings": {class: ownData},
		"POST /coach/settings": {class: ownData, form: "danger_acwr=1.4&max_consecutive_hard_days=2&easy_days_after_race=2&" +
			"max_weekly_increase_pct=10&session_spike_pct=120&max_ride_gust_kmh=40"},
		"POST /coach/calendar":     {class: ownData},
		"GET /coach/calendar/end":  {class: ownData},
		"POST /coach/calendar/end": {class: ownData},
		"GET /calendar/:token":     {class: public, testedApart: true},
		"GET /admin/coach":         {class: adminOnly},
		"POST /admin/coach":        {class: adminOnly, form: "weather=on"},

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
		coach.Profiles.Put(tx, coach.Profile{Name: "Marker athlete"})
		w.ids["decision"] = tx.AddDecision(coach.Decision{Type: "load", Decision: "Marker decision"}, 7).ID
		tx.ProposeOnce("marker", coach.NewProposal{Type: "load", Proposal: "Marker proposal", Rationale: "Why not"})
		w.ids["proposal"] = tx.PendingProposals()[0].ID
		return nil
	}))
	athlete := coach.Athlete(owner.User)
	must(service.SavePlan(ctx, athlete, []byte(`{"days":{"2026-06-16":{"planned":{"type":"ride","name":"Marker session","purpose":"Base","duration_mins":30}}}}`), coach.Override{}))(t)
	must(service.RenewCalendar(ctx, athlete))(t)
	injury := must(service.AddInjury(ctx, agent, coach.NewInjury{Location: "Marker shin"}))(t).Injury
	w.ids["workout file"], w.ids["injury"], w.ids["injury as seen"] = "2026-06-16_1a_cycling.fit", injury.ID, coach.Fingerprint(injury)
	w.ids["race"] = must(service.SaveRace(ctx, agent, coach.Race{Name: "Marker race", Day: service.Today(agent) + 30, Priority: "A"}))(t).ID
	w.markers = append(w.markers, "Marker agent", "Marker proposal", "Marker athlete", "Marker decision", "Marker session", "Marker shin", "Marker race")
}
