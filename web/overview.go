package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/views"
)

// overviewRows is the length of each list on the overview.
const overviewRows = 5

func (s *Server) overviewPage(c echo.Context) error {
	ctx, user := c.Request().Context(), userOf(c)
	var page views.Overview
	// Imports and syncs are read first: if none is under way, what follows has their workouts.
	imports, err := s.Ingest.Imports(ctx, user.ID, 0, importsPerPage)
	if err != nil {
		return err
	}
	for _, entry := range imports {
		if !entry.Finished() && len(page.UnderWay) < overviewRows {
			page.UnderWay = append(page.UnderWay, views.ImportSummary{Import: entry})
		}
		if entry.State == ingest.StateAsking && len(page.Asking) < overviewRows {
			page.Asking = append(page.Asking, views.ImportSummary{Import: entry})
		}
	}
	if page.Accounts, err = s.accountsOf(c); err != nil {
		return err
	}
	recent, err := s.History.Activities(ctx, ownerOf(c), history.Query{Limit: overviewRows})
	if err != nil {
		return err
	}
	page.Recent = recent.Activities
	if page.Coverage, err = s.History.Coverage(ctx, ownerOf(c)); err != nil {
		return err
	}
	if page.Readiness.Readiness, err = s.History.Readiness(ctx, ownerOf(c), page.Coverage.Today); err != nil {
		return err
	}
	if page.Waiting, err = s.Coach.Waiting(ctx, athleteOf(c)); err != nil {
		return err
	}
	if page.Grants, err = s.Accounts.Grants(ctx, user); err != nil {
		return err
	}
	if page.Quota, err = s.Accounts.Quota(ctx, user); err != nil {
		return err
	}
	return s.show(c, views.OverviewPage(page))
}
