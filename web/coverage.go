package web

import (
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

// coveragePage draws the first track and its latest year, unless the address
// names others that exist.
func (s *Server) coveragePage(c echo.Context) error {
	coverage, err := s.History.Coverage(c.Request().Context(), ownerOf(c))
	if err != nil {
		return err
	}
	page := views.Coverage{Coverage: coverage}
	if page.Accounts, err = s.accountsOf(c); err != nil {
		return err
	}
	if len(coverage.Tracks) > 0 {
		page.Shown = coverage.Tracks[max(0, slices.IndexFunc(coverage.Tracks, func(t history.Track) bool {
			return string(t.Kind) == c.QueryParam("kind") && t.Source == c.QueryParam("source")
		}))]
		page.Year = min(page.Shown.Last(), coverage.Today).Time().Year()
		if year, err := strconv.Atoi(c.QueryParam("year")); err == nil && year >= 1 && year <= 9999 {
			page.Year = year
		}
	}
	return s.show(c, views.CoveragePage(page))
}
