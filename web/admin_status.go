package web

import (
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/views"
)

func (s *Server) statusPage(c echo.Context) error {
	oversight, err := s.Accounts.Oversight(c.Request().Context(), userOf(c))
	if err != nil {
		return err
	}
	return s.show(c, views.ServerStatusPage(oversight))
}

func (s *Server) actionsPage(c echo.Context) error {
	// What is no number gives 0, the first page.
	before, _ := strconv.ParseInt(c.QueryParam("before"), 10, 64)
	actions, err := s.Accounts.Actions(c.Request().Context(), userOf(c), before)
	if err != nil {
		return err
	}
	return s.show(c, views.ActionsPage(actions, before > 0))
}
