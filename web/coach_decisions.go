package web

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

const (
	decisionsPath    = "/coach/decisions"
	decisionsPerPage = 30
)

func (s *Server) decisionsPage(c echo.Context) error {
	all, err := s.Coach.Decisions(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	number := min(pageNumber(c), max(len(all)-1, 0)/decisionsPerPage+1)
	first := (number - 1) * decisionsPerPage
	end := min(first+decisionsPerPage, len(all))
	page := views.NumberedPage{Number: number, More: end < len(all)}
	return s.showCoach(c, views.Form{}, func(waiting coach.Waiting) templ.Component { return views.DecisionsPage(waiting, all[first:end], page) })
}

func (s *Server) decisionOf(c echo.Context) (coach.Decision, error) {
	all, err := s.Coach.Decisions(c.Request().Context(), athleteOf(c))
	return recordOf(c, all, err)
}

func (s *Server) decisionPage(c echo.Context) error { return s.showDecision(c, views.Form{}) }

func (s *Server) showDecision(c echo.Context, form views.Form) error {
	d, err := s.decisionOf(c)
	if err != nil {
		return err
	}
	if form.Values == nil {
		form.Values = url.Values{"decision": {d.Decision}, "rationale": {d.Rationale}, "outcome": {d.Outcome}, "status": {string(d.Status)}}
	}
	return s.showForm(c, form, views.DecisionPage(d, form))
}

func (s *Server) editDecision(c echo.Context) error {
	f := coachForm{Values: posted(c)}
	edit := coach.DecisionEdit{
		Status: coach.DecisionStatus(f.Get("status")), Decision: f.text("decision"), Rationale: new(f.text("rationale")), Outcome: new(f.text("outcome")),
	}
	if edit.Decision == "" {
		f.err = fitness.FieldErrorf("decision", "Say what was decided, or erase the decision.")
	} else {
		_, f.err = s.Coach.EditDecision(c.Request().Context(), athleteOf(c), c.Param("id"), edit)
	}
	if f.err != nil {
		return refuseCoach(c, f.err, s.showDecision)
	}
	return done(c, decisionsPath, "The decision is saved.")
}

func (s *Server) confirmEraseDecision(c echo.Context) error {
	d, err := s.decisionOf(c)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question: "Erase this decision?", Consequence: "Your agents can no longer read it. What it changed, such as a plan, stays as it is.",
		Verb: "Erase", Cancel: decisionsPath + "/" + d.ID,
	}))
}

func (s *Server) eraseDecision(c echo.Context) error {
	if err := s.Coach.EraseDecision(c.Request().Context(), athleteOf(c), c.Param("id")); err != nil {
		return err
	}
	return done(c, decisionsPath, "The decision is erased.")
}

func (s *Server) confirmEraseDecisions(c echo.Context) error {
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question: "Erase the whole decision log?", Verb: "Erase all", Cancel: decisionsPath,
		Consequence: "Every decision and every settled proposal is lost for good. Your plan, injuries, races and safety settings stay.",
	}))
}

func (s *Server) eraseDecisions(c echo.Context) error {
	if err := s.Coach.EraseDecisions(c.Request().Context(), athleteOf(c)); err != nil {
		return err
	}
	return done(c, decisionsPath, "The log is erased.")
}
