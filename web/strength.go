package web

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/views"
)

func (s *Server) strengthRoutes(to gates) {
	to.user.GET("/strength", s.strengthPage)
	to.user.GET("/strength/lift", s.liftPage)
	to.user.GET("/strength/templates", s.templatesPage)
	to.user.GET("/strength/nutrition", s.nutritionPage)
}

func (s *Server) strengthPage(c echo.Context) error {
	all, err := s.workoutsToShow(c)
	if err != nil {
		return err
	}
	page := views.Strength{Any: len(all) > 0}
	if page.Any {
		first, last := fitness.LastDate, fitness.FirstDate
		for _, workout := range all {
			first, last = min(first, workout.Day()), max(last, workout.Day())
		}
		if page.Period, err = s.periodOf(c, first, last); err != nil {
			return err
		}
		page.Period.Interval, page.Period.Intervals = fitness.Daily, nil
		page.Workouts = slices.DeleteFunc(all, func(w strength.Workout) bool { return w.Day() < page.Period.From || w.Day() > page.Period.To })
	}
	return s.show(c, views.StrengthPage(page))
}

// workoutsToShow has at least those of the page's period. It is the whole history only
// if that is asked for, or if the latest workout must be found to end the period there.
func (s *Server) workoutsToShow(c echo.Context) ([]strength.Workout, error) {
	ctx, today := c.Request().Context(), s.History.Today(ownerOf(c))
	period, err := s.periodOf(c, today, today)
	if err != nil {
		return nil, err
	}
	if period.Span != views.SpanAll {
		// A traveller's latest day can be tomorrow at home.
		if workouts, err := s.Strength.Workouts(ctx, ownerOf(c), period.From, period.To+1); err != nil || len(workouts) > 0 {
			return workouts, err
		}
	}
	return s.Strength.Recent(ctx, ownerOf(c), strength.MaxDays)
}

func (s *Server) liftPage(c echo.Context) error {
	progress, err := s.Strength.Progress(c.Request().Context(), ownerOf(c), c.QueryParam("name"))
	if fitness.Is(err, fitness.NotFound) || fitness.Is(err, fitness.Invalid) {
		return fitness.Errorf(fitness.NotFound, "You have no exercise of exactly that name. Choose one on the Strength page.")
	}
	if err != nil {
		return err
	}
	return s.show(c, views.LiftPage(progress))
}

func (s *Server) templatesPage(c echo.Context) error {
	library, err := s.Strength.Library(c.Request().Context(), ownerOf(c))
	if err != nil {
		return err
	}
	return s.show(c, views.TemplatesPage(library))
}

func (s *Server) nutritionPage(c echo.Context) error {
	library, err := s.Strength.Library(c.Request().Context(), ownerOf(c))
	if err != nil {
		return err
	}
	return s.show(c, views.NutritionPage(library))
}
