package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

const injuriesPath = "/coach/injuries"

func (s *Server) injuriesPage(c echo.Context) error {
	return s.showInjuries(c, views.Form{Values: url.Values{"date": {s.Coach.Today(athleteOf(c)).String()}, "severity": {string(coach.Moderate)}}})
}

func (s *Server) showInjuries(c echo.Context, form views.Form) error {
	ctx, who := c.Request().Context(), athleteOf(c)
	all, err := s.Coach.Injuries(ctx, who)
	conflicts, conflictsErr := s.Coach.InConflict(ctx, who)
	pushed, pushedErr := s.Coach.AtGarmin(ctx, who)
	if err := cmp.Or(err, conflictsErr, pushedErr); err != nil {
		return err
	}
	return s.showCoach(c, form, func(waiting coach.Waiting) templ.Component {
		return views.InjuriesPage(waiting, views.Injuries{All: all, InConflict: conflicts, AtGarmin: pushed}, form)
	})
}

func (s *Server) addInjury(c echo.Context) error {
	f := coachForm{Values: posted(c)}
	injury := coach.NewInjury{
		Location: f.text("body_region"), Type: f.text("type"), Day: new(f.date("date")), Severity: coach.Severity(f.Get("severity")), Notes: f.text("notes"),
	}
	if f.err == nil {
		_, f.err = s.Coach.AddInjury(c.Request().Context(), athleteOf(c), injury)
	}
	if f.err != nil {
		return refuseCoach(c, f.err, s.showInjuries)
	}
	return done(c, injuriesPath, "Saved. Its restrictions hold from now, for every agent.")
}

// recordOf finds the route's :id among the athlete's records.
func recordOf[R coach.Record](c echo.Context, all []R, err error) (none R, _ error) {
	i := slices.IndexFunc(all, func(r R) bool {
		id, _ := r.Key()
		return id == c.Param("id")
	})
	if err != nil || i < 0 {
		return none, cmp.Or[error](err, echo.ErrNotFound)
	}
	return all[i], nil
}

func (s *Server) injuryOf(c echo.Context) (coach.Injury, error) {
	all, err := s.Coach.Injuries(c.Request().Context(), athleteOf(c))
	return recordOf(c, all, err)
}

func (s *Server) injuryPage(c echo.Context) error { return s.showInjury(c, views.Form{}) }

func (s *Server) showInjury(c echo.Context, form views.Form) error {
	injury, err := s.injuryOf(c)
	if err != nil {
		return err
	}
	if form.Values.Get("seen") != coach.Fingerprint(injury) {
		form.Values = url.Values{
			"new_status": {string(injury.Status)}, "severity": {string(injury.Severity)}, "notes": form.Values["notes"],
			"restricted_activities": {strings.Join(injury.Restricted, "\n")}, "safe_activities": {strings.Join(injury.Safe, "\n")},
		}
	}
	return s.showForm(c, form, views.InjuryPage(injury, form))
}

func (s *Server) changeInjury(c echo.Context) error {
	injury, err := s.injuryOf(c)
	if err != nil {
		return err
	}
	f := coachForm{Values: posted(c)}
	// An old form would lift, unseen, a restriction that an agent has added since.
	if f.Get("seen") != coach.Fingerprint(injury) {
		return refuse(c, fitness.Errorf(fitness.Conflict, "This injury has changed since you opened the page, so nothing was saved. Here it is as it stands now."), s.showInjury)
	}
	change := coach.InjuryChange{Injury: injury.ID, Status: coach.InjuryStatus(f.Get("new_status")), Severity: coach.Severity(f.Get("severity")), Notes: f.text("notes")}
	if f.Has("restricted_activities") {
		change.Restricted, change.Safe = new(f.lines("restricted_activities")), new(f.lines("safe_activities"))
	}
	out, err := s.Coach.UpdateInjury(c.Request().Context(), athleteOf(c), change)
	switch {
	case err != nil:
		return refuseCoach(c, err, s.showInjury)
	case out.Injury.Status == coach.InjuryResolved:
		return done(c, injuriesPath, "Resolved, so its restrictions no longer hold. "+out.Injury.Referral())
	}
	return done(c, injuriesPath, "Saved.")
}

func (s *Server) confirmDeleteInjury(c echo.Context) error {
	injury, err := s.injuryOf(c)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question: "Erase the injury “" + injury.Location + "”?", Verb: "Erase", Cancel: injuriesPath + "/" + injury.ID,
		Consequence: "Its restrictions end and its notes are lost. This is for one entered by mistake: if it has healed, mark it as resolved, so that your agents remember it.",
	}))
}

func (s *Server) deleteInjury(c echo.Context) error {
	injury, err := s.injuryOf(c)
	if err == nil {
		err = s.Coach.DeleteInjury(c.Request().Context(), athleteOf(c), injury.ID)
	}
	if err != nil {
		return err
	}
	return done(c, injuriesPath, "The injury is erased.")
}
