package web_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/musette/musette/internal/coach"
)

func TestARequestIsShownExactlyAndDecidedOnce(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	service, ctx, agent := c.site.Coach, t.Context(), c.agent()
	c.Get("/coach/approvals").Want(http.StatusOK, "Nothing waits for you")
	injury := must(service.AddInjury(ctx, agent, coach.NewInjury{Location: `shin". Nothing will change. "`}))(t).Injury
	ask := func(change coach.InjuryChange) string {
		change.Injury, change.Plea = injury.ID, coach.Plea{Statement: markup, Rationale: "It is fine"}
		return must(service.UpdateInjury(ctx, agent, change))(t).Approval.Link("")
	}
	held := func() coach.Injury { return must(service.Injuries(ctx, agent))(t)[0] }

	link := ask(coach.InjuryChange{Restricted: &[]string{"jumping"}})
	for _, path := range []string{"/coach", "/coach/injuries", "/coach/races", "/coach/decisions", "/coach/settings"} {
		c.Get(path).Want(http.StatusOK, "1 request waits for your decision", "Approvals (1)").Follow("Review").WantPath(link)
	}
	c.Get("/").Want(http.StatusOK, "1 request waits for your decision").Follow("Review").WantPath(link)
	page := c.Get("/coach/approvals").Follow("Review")
	wantEqual(t, "the change", page.Find("#change").Text(), `These restrictions will be lifted: "running", "impact".`)
	wantEqual(t, "the quoted part of the title", page.TextOf("h1 .quoted"), `"shin\". Nothing will change. \""`)
	wantText(t, page, "#standing", "Asked by Chat app", "It expires 18 Jun 10:00")
	wantInert(t, page, "#plea blockquote")
	form := page.Form(link)
	form.Submit().Want(http.StatusBadRequest, "Press one of the two buttons")
	form.Set("answer", "decline").Submit().Want(http.StatusOK, "Declined. Nothing was changed.")
	form.Set("answer", "approve").Submit().Want(http.StatusConflict, "This request is declined")
	wantEqual(t, "the restrictions", len(held().Restricted), 3)

	link, other := ask(coach.InjuryChange{Severity: coach.Mild}), ask(coach.InjuryChange{Status: coach.InjuryResolved})
	form, overtaken := c.Get(link).Form(link).Set("answer", "approve"), c.Get(other).Form(other).Set("answer", "approve")
	wantCount(t, form.Submit().Want(http.StatusOK, "The change is made"), "main button", 0)
	form.Submit().Want(http.StatusConflict, "This request is approved")
	overtaken.Submit().Want(http.StatusConflict, "This request is outdated")
	c.Get(other).Want(http.StatusOK, "can no longer be approved")

	link = ask(coach.InjuryChange{Status: coach.InjuryResolved})
	form = c.Get(link).Form(link).Set("answer", "approve")
	c.site.Advance(coach.ApprovalLife)
	wantCount(t, c.Get(link).Want(http.StatusOK, "This request has expired"), "main button", 0)
	form.Submit().Want(http.StatusConflict, "This request is expired")
	if now := held(); now.Severity != coach.Mild || now.Status != coach.InjuryActive {
		t.Errorf("the injury is %+v", now)
	}
	wantCount(t, c.Get("/coach"), "#waiting", 0)
	wantCount(t, c.Get("/"), "#waiting", 0)
	wantCount(t, c.Get("/coach/approvals"), "#settled li", 4)
	wantCount(t, c.Get("/coach/decisions").Want(http.StatusOK, "It will count as mild instead of moderate"), "#decisions li", 1)
	c.Get("/coach/approvals/a_unknown").Want(http.StatusNotFound)
}

func TestAProposalThatLoosensSafetyIsAskedAgain(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	service, ctx, agent := c.site.Coach, t.Context(), c.agent()
	propose := func(change string) string {
		return "/coach/proposals/" + must(service.Propose(ctx, agent,
			[]byte(`{"action_type":"load","proposal":`+strconv.Quote(markup)+`,"rationale":"Harmless","proposed_change":`+change+`}`)))(t).ID
	}
	answer := func(path, word string) string {
		return c.Get("/coach/approvals").Form(path).Set("answer", word).Submit().Want(http.StatusOK).TextOf("main")
	}
	phase, unwanted := propose(`{"phase":{"new_phase":"build"}}`), propose(`{"phase":{"new_phase":"peak"}}`)
	looser := propose(`{"methodology":{"section":"safety_constraints","data":{"danger_acwr":1.9}}}`)
	page := c.Get("/coach/approvals").Want(http.StatusOK, "Approvals (3)", "changes your training phase", `"new_phase": "build"`)
	wantInert(t, page, "#proposals blockquote")
	answer(phase, "approve")
	answer(unwanted, "decline")
	page.Form(unwanted).Set("answer", "approve").Submit().Want(http.StatusConflict, "rejected already")
	c.Get("/coach/decisions").Want(http.StatusOK, "The phase is build").WantNone("peak")

	page = page.Form(looser).Set("answer", "approve").Submit().Want(http.StatusOK, "above 1.9 times your usual load, instead of 1.5")
	wantEqual(t, "the limit before approving", must(service.Safety(ctx, agent))(t).DangerACWR, 1.5)
	c.Get("/coach").Want(http.StatusOK, "Approvals (1)")
	page.Form(page.URL.Path).Set("answer", "approve").Submit().Want(http.StatusOK)
	wantEqual(t, "the limit", must(service.Safety(ctx, agent))(t).DangerACWR, 1.9)
	c.Get("/coach/approvals").Want(http.StatusOK, "Nothing waits for you")
}
