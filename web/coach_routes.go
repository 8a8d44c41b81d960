package web

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/views"
)

func (s *Server) coachRoutes(to gates) {
	to.user.GET("/coach", s.weekPage)
	to.user.GET("/coach/workouts/:name", s.workoutFile)
	to.user.GET("/coach/garmin/clear", s.confirmClearGarmin)
	to.user.POST("/coach/garmin/clear", s.clearGarmin)
	to.user.POST("/coach/garmin/:id/forget", s.forgetPushed)

	to.user.GET("/coach/setup", s.wizardPage)
	to.user.POST("/coach/setup", s.saveWizardStep)

	to.user.GET("/coach/injuries", s.injuriesPage)
	to.user.POST("/coach/injuries", s.addInjury)
	to.user.GET("/coach/injuries/:id", s.injuryPage)
	to.user.POST("/coach/injuries/:id", s.changeInjury)
	to.user.GET("/coach/injuries/:id/delete", s.confirmDeleteInjury)
	to.user.POST("/coach/injuries/:id/delete", s.deleteInjury)

	to.user.GET("/coach/races", s.racesPage)
	to.user.POST("/coach/races", s.addRace)
	to.user.GET("/coach/races/:id", s.racePage)
	to.user.POST("/coach/races/:id", s.changeRace)
	to.user.GET("/coach/races/:id/remove", s.confirmRemoveRace)
	to.user.POST("/coach/races/:id/remove", s.removeRace)

	to.user.GET("/coach/approvals", s.approvalsPage)
	to.user.GET("/coach/approvals/:id", s.approvalPage)
	to.user.POST("/coach/approvals/:id", s.decideApproval)
	to.user.POST("/coach/proposals/:id", s.decideProposal)

	to.user.GET("/coach/decisions", s.decisionsPage)
	to.user.GET("/coach/decisions/erase", s.confirmEraseDecisions)
	to.user.POST("/coach/decisions/erase", s.eraseDecisions)
	to.user.GET("/coach/decisions/:id", s.decisionPage)
	to.user.POST("/coach/decisions/:id", s.editDecision)
	to.user.GET("/coach/decisions/:id/erase", s.confirmEraseDecision)
	to.user.POST("/coach/decisions/:id/erase", s.eraseDecision)

	to.user.GET("/coach/settings", s.coachSettingsPage)
	to.user.POST("/coach/settings", s.saveSafety)
	to.user.POST("/coach/calendar", s.renewCalendar)
	to.user.GET("/coach/calendar/end", s.confirmEndCalendar)
	to.user.POST("/coach/calendar/end", s.endCalendar)
	to.open.GET(coach.CalendarPath+":token", s.calendarFeed, hideAddress)

	to.admin.GET("/admin/coach", s.outsidePage)
	to.admin.POST("/admin/coach", s.saveOutside)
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
