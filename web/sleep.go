package web

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

func (s *Server) sleepPage(c echo.Context) error {
	ctx, viewer := c.Request().Context(), ownerOf(c)
	coverage, err := s.History.Coverage(ctx, viewer)
	if err != nil {
		return err
	}
	merged := slices.IndexFunc(coverage.Tracks, func(t history.Track) bool { return t.Kind == fitness.KindSleep })
	if merged < 0 {
		return s.show(c, views.SleepPage(views.Sleep{}))
	}
	page := views.Sleep{Any: true}
	if page.Period, err = s.periodOf(c, coverage.Tracks[merged].First(), coverage.Tracks[merged].Last()); err != nil {
		return err
	}
	if page.Periods, err = s.History.Sleep(ctx, viewer, page.Period.Range); err != nil {
		return err
	}
	if page.Days, err = s.History.Sleep(ctx, viewer, history.Range{From: page.Period.From, To: page.Period.To, Interval: fitness.Daily}); err != nil {
		return err
	}
	return s.show(c, views.SleepPage(page))
}
