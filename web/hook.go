package web

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// hook takes a vendor's check of a webhook, or with a POST its news. The body is never read.
func (s *Server) hook(c echo.Context) error {
	if err := s.Connections.Hook(c.Request().Context(), c.Param("token"), c.Request().Method == http.MethodPost); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}
