package web

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

func (s *Server) approvalsPage(c echo.Context) error { return s.showApprovals(c, views.Form{}) }

func (s *Server) showApprovals(c echo.Context, form views.Form) error {
	all, err := s.Coach.Approvals(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	return s.showCoach(c, form, func(waiting coach.Waiting) templ.Component { return views.ApprovalsPage(waiting, all, form) })
}

func (s *Server) approvalPage(c echo.Context) error { return s.showApproval(c, views.Form{}) }

func (s *Server) showApproval(c echo.Context, form views.Form) error {
	approval, err := s.Coach.Approval(c.Request().Context(), athleteOf(c), c.Param("id"))
	if err != nil {
		return err
	}
	thresholds, err := s.Coach.Thresholds(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.ApprovalPage(approval, thresholds, form))
}

func (s *Server) decideApproval(c echo.Context) error {
	approve, err := readAnswer(c)
	decide, message := s.Coach.Decline, "Declined. Nothing was changed."
	if approve {
		decide, message = s.Coach.Approve, "Approved. The change is made, and your agent can go on."
	}
	var approval coach.Approval
	if err == nil {
		approval, err = decide(c.Request().Context(), athleteOf(c), c.Param("id"))
	}
	if err != nil {
		return refuse(c, err, s.showApproval)
	}
	return done(c, approval.Link(""), message)
}

func (s *Server) decideProposal(c echo.Context) error {
	approve, err := readAnswer(c)
	var out coach.ProposalOutcome
	message := "Declined. Nothing was changed."
	switch {
	case err != nil:
	case approve:
		out, err = s.Coach.ApproveProposal(c.Request().Context(), athleteOf(c), c.Param("id"))
		message = "Accepted. It is in the decision log."
	default:
		_, err = s.Coach.RejectProposal(c.Request().Context(), athleteOf(c), c.Param("id"), "Declined by the athlete on the site.")
	}
	switch {
	case err == nil && out.Approval != nil:
		return redirect(c, out.Approval.Link(""))
	case err == nil:
		return done(c, "/coach/approvals", message)
	case fitness.Is(err, fitness.Internal), fitness.Is(err, fitness.NotFound):
		return err
	}
	// The gates' own codes have no status.
	return refuse(c, fitness.Errorf(fitness.Conflict, "%s", fitness.AsError(err).Message), s.showApprovals)
}

// readAnswer reads which of two buttons was pressed. Neither is the default.
func readAnswer(c echo.Context) (approve bool, err error) {
	answer := posted(c).Get("answer")
	if answer != "approve" && answer != "decline" {
		return false, fitness.Errorf(fitness.Invalid, "Nothing was changed. Press one of the two buttons.")
	}
	return answer == "approve", nil
}
