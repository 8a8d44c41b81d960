package web

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

func (s *Server) serveMCP(c echo.Context) error {
	s.Tools.Serve(c.Response(), c.Request(), tools.Call{Caller: callerOf(c), SiteURL: s.baseURL(c)})
	return nil
}

// checkOrigin refuses a request that another site's page makes. Agents are not
// browsers and send no Origin.
func (s *Server) checkOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		origin := c.Request().Header.Get(echo.HeaderOrigin)
		if origin != "" && !strings.EqualFold(origin, s.baseURL(c)) && !strings.EqualFold(origin, s.publicOrigin()) {
			return fitness.Errorf(fitness.Forbidden, "Pages of other sites may not call this endpoint. If this is the server's own address, set MUSETTE_URL to it.")
		}
		return next(c)
	}
}
