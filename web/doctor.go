package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/views"
)

func (s *Server) doctorPage(c echo.Context) error {
	return s.show(c, views.DoctorPage(s.Installation.Examine(c.Request().Context()), s.publicOrigin()))
}
