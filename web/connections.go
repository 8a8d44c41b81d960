package web

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/connection"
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
	page := views.Connections{PushURL: address.String(), Local: isLoopback(address.Hostname()), LastPush: lastPush}
	if page.Accounts, err = s.accountsOf(c); err != nil {
		return err
	}
	return s.show(c, views.ConnectionsPage(page))
}

// accountsOf says how the user stands with every provider.
func (s *Server) accountsOf(c echo.Context) (accounts views.Accounts, err error) {
	statuses, err := s.Connections.Statuses(c.Request().Context(), userOf(c).ID)
	for _, info := range s.Connections.Providers() {
		status := connection.Status{Provider: info.Name, State: connection.NotConnected}
		if i := slices.IndexFunc(statuses, func(s connection.Status) bool { return s.Provider == info.Name }); i >= 0 {
			status = statuses[i]
		}
		accounts = append(accounts, views.Account{Info: info, Status: status})
	}
	return accounts, err
}
