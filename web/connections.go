package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/views"
)

func (s *Server) connectionsPage(c echo.Context) error {
	lastPush, err := s.Ingest.LastPush(c.Request().Context(), userOf(c).ID)
	if err != nil {
		return err
	}
	address, err := url.Parse(s.baseURL(c) + pushPath)
	if err != nil {
		return err
	}
	return s.show(c, views.ConnectionsPage(views.Connections{PushURL: address.String(), Local: isLoopback(address.Hostname()), LastPush: lastPush}))
}
