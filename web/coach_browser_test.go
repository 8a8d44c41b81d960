package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
)

func TestAnAgentsLongWordsFitAPhoneInABrowser(t *testing.T) {
	t.Parallel()
	c := newCoachee(t).imperial()
	b, service, ctx, agent := c.site.Browser(), c.site.Coach, t.Context(), c.agent()
	long := strings.Repeat("W", 40)
	c.did(14, fitness.Running, 60)
	c.plan(fmt.Sprintf(`{"2026-06-15":{"notes":%q,"planned":{"type":"brick","intensity":"easy","name":%[1]q,"purpose":%[1]q,"legs":[
		{"type":"ride","structure":[{"phase":"interval","distance_m":20000,"pace":[8,9],"notes":%[1]q}]},{"type":"swim","distance_m":400}]}},
		"2026-06-16":{"planned":{"type":"run","name":%[1]q,"purpose":"Base","duration_mins":30}}}`, long))
	injury := must(service.AddInjury(ctx, agent, coach.NewInjury{Location: "shin " + long, Restricted: []string{long}, Notes: long}))(t).Injury
	must(service.SaveRace(ctx, agent, coach.Race{Name: long, Day: service.Today(agent) + 2, Priority: "A", Type: long, Notes: long}))(t)
	must(service.Propose(ctx, agent, fmt.Appendf(nil, `{"action_type":"x","proposal":%q,"rationale":%[1]q,"proposed_change":{"phase":{"new_phase":"peak","notes":%[1]q}}}`, long)))(t)
	request := must(service.SaveProgram(ctx, agent, fmt.Appendf(nil, `{"name":%q,"sport":"running","start_date":"2026-06-15","rationale":%[1]q,
		"weeks":[{"focus":%[1]q,"long_session_mins":60,"volume_target_hrs":2}],"capacity_anchor":[{"sport":"running","demonstrated_longest_session_mins":60}]}`, long),
		coach.Override{Asked: true, Plea: coach.Plea{Statement: long, Rationale: long}}))(t).Approval.Link("")

	b.SignIn(c.Email)
	for name, path := range map[string]string{
		"week": "/coach", "injuries": "/coach/injuries", "injury": "/coach/injuries/" + injury.ID, "races": "/coach/races", "approvals": "/coach/approvals", "program": request,
	} {
		b.Open(path)
		inspect(t, b, "long-"+name)
	}
	b.Open(request)
	c.site.Advance(coach.ApprovalLife)
	b.Follow(`button[value="approve"]`)
	b.WaitText("#standing", "Expired")
	inspect(t, b, "long-expired")
}
