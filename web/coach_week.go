package web

import (
	"cmp"
	"mime"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

func (s *Server) weekPage(c echo.Context) error {
	ctx, who := c.Request().Context(), athleteOf(c)
	today := s.Coach.Today(who)
	week := views.PlanWeek{Last: fitness.Weekly.Start(today + 357)}
	day, err := fitness.ParseDate(cmp.Or(c.QueryParam("week"), today.String()))
	monday := fitness.Weekly.Start(day)
	if err != nil || monday < 0 || monday > week.Last {
		return fitness.Errorf(fitness.Invalid, "Choose a week by a date such as %s, up to a year ahead.", today)
	}
	var errs [5]error
	week.Days, errs[0] = s.Coach.ReviewedWeek(ctx, who, monday)
	week.Files, errs[1] = s.Coach.WorkoutFiles(ctx, who, monday, monday+6)
	week.AtGarmin, errs[2] = s.Coach.AtGarmin(ctx, who)
	week.Brief, errs[3] = s.Coach.LatestBrief(ctx, who)
	week.Program, errs[4] = s.Coach.ProgramOn(ctx, who, min(max(today, monday), monday+6))
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	return s.showCoach(c, views.Form{}, func(waiting coach.Waiting) templ.Component { return views.WeekPage(waiting, week) })
}

func (s *Server) workoutFile(c echo.Context) error {
	file, err := s.Coach.WorkoutFile(c.Request().Context(), athleteOf(c), c.Param("name"))
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	return c.Blob(http.StatusOK, file.ContentType, file.Content)
}

func (s *Server) confirmClearGarmin(c echo.Context) error {
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question: "Remove Musette's workouts from Garmin?", Verb: "Remove", Cancel: "/coach",
		Consequence: "Those that you made yourself stay, and so does your plan. Your agent can push it again.",
	}))
}

func (s *Server) clearGarmin(c echo.Context) error {
	if err := s.Coach.ClearGarmin(c.Request().Context(), athleteOf(c)); err != nil {
		return err
	}
	return done(c, "/coach", "Musette is removing its workouts from Garmin. Sync your watch once they are gone from this page.")
}

func (s *Server) forgetPushed(c echo.Context) error {
	if err := s.Coach.ForgetPushed(c.Request().Context(), athleteOf(c), c.Param("id")); err != nil {
		return err
	}
	return done(c, "/coach", "Musette no longer tries to remove that workout.")
}
