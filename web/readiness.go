package web

import (
	"cmp"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

// readinessDays is how many days the charts of readiness have.
const readinessDays = 28

// readinessPage shows the day that ?date= names, or else today.
func (s *Server) readinessPage(c echo.Context) error {
	ctx, viewer := c.Request().Context(), ownerOf(c)
	date, err := optionalDate(c.QueryParams(), "date")
	if err != nil {
		return err
	}
	today := s.History.Today(viewer)
	day := *cmp.Or(date, &today)
	// A traveller's latest day can be tomorrow at home.
	if day > today+1 {
		return fitness.FieldErrorf("date", "%s has not come yet. Choose a day up to today.", day)
	}
	page := views.Readiness{Weeks: history.Range{From: day - readinessDays + 1, To: day, Interval: fitness.Daily}}
	if page.Readiness, err = s.History.Readiness(ctx, viewer, day); err != nil {
		return err
	}
	if page.Nights, err = s.History.Sleep(ctx, viewer, page.Weeks); err != nil {
		return err
	}
	vitals := slices.DeleteFunc(fitness.Metrics(), func(m fitness.MetricInfo) bool { return m.Metric != page.HRVMetric && m.Metric != fitness.RestingHR })
	trends, err := s.History.Trends(ctx, viewer, vitals, page.Weeks)
	if err != nil {
		return err
	}
	page.Vitals = slices.DeleteFunc(trends, func(t history.Trend) bool { return t.Days == 0 })
	return s.show(c, views.ReadinessPage(page))
}
