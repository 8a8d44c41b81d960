package web

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/views"
)

func (s *Server) coachRoutes(to gates) {
	to.user.GET("/coach/approvals", s.approvalsPage)
	to.user.GET("/coach/approvals/:id", s.approvalPage)
	to.user.POST("/coach/approvals/:id", s.decideApproval)
	to.user.POST("/coach/proposals/:id", s.decideProposal)
}

// athleteOf is the only actor that can approve. Like userOf, it needs a sign-in, which no key or token gives.
func athleteOf(c echo.Context) coach.Actor { return coach.Athlete(userOf(c)) }

// showCoach answers with one of the coach's pages, each of which says what waits for the athlete.
func (s *Server) showCoach(c echo.Context, form views.Form, page func(coach.Waiting) templ.Component) error {
	waiting, err := s.Coach.Waiting(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	return s.showForm(c, form, page(waiting))
}
