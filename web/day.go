package web

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

// dayPage shows the day that ?date= names, or else the latest with data.
func (s *Server) dayPage(c echo.Context) error {
	ctx, viewer := c.Request().Context(), ownerOf(c)
	date, err := optionalDate(c.QueryParams(), "date")
	if err != nil {
		return err
	}
	coverage, err := s.History.Coverage(ctx, viewer)
	if err != nil {
		return err
	}
	latest, _ := daysAround(coverage, coverage.Today+1)
	page := views.Day{Date: *cmp.Or(date, latest, &coverage.Today)}
	page.Before, page.After = daysAround(coverage, page.Date)
	var metrics []fitness.MetricInfo
	for _, metric := range coverage.Metrics {
		if metric.First <= page.Date && page.Date <= metric.Last {
			metrics = append(metrics, metric.MetricInfo)
		}
	}
	if page.Metrics, err = s.History.MetricsOn(ctx, viewer, metrics, page.Date); err != nil {
		return err
	}
	if page.Night, err = s.History.NightOn(ctx, viewer, page.Date); err != nil {
		return err
	}
	if page.ECGs, err = s.History.ECGsOn(ctx, viewer, page.Date); err != nil {
		return err
	}
	if page.WeighIns, err = s.History.WeighIns(ctx, viewer, page.Date, page.Date); err != nil {
		return err
	}
	found, err := s.History.Activities(ctx, viewer, history.Query{Filter: history.Filter{From: &page.Date, To: &page.Date}, Limit: activitiesPerPage})
	if err != nil {
		return err
	}
	page.Activities = found.Activities
	return s.show(c, views.DayPage(page))
}

// daysAround finds the nearest days with data on either side of a day.
func daysAround(coverage history.Coverage, day fitness.Date) (before, after *fitness.Date) {
	for _, track := range coverage.Tracks {
		for _, other := range track.Days {
			if other.Day < day && (before == nil || other.Day > *before) {
				before = new(other.Day)
			}
			if other.Day > day && (after == nil || other.Day < *after) {
				after = new(other.Day)
			}
		}
	}
	return before, after
}
