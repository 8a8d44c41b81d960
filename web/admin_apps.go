package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

func (s *Server) appsPage(c echo.Context) error {
	var apps []connection.App
	for _, info := range s.Connections.Providers() {
		app, err := s.Connections.App(c.Request().Context(), info.Name)
		if err != nil {
			return err
		}
		apps = append(apps, app)
	}
	return s.show(c, views.AppsPage(apps))
}

func (s *Server) appPage(c echo.Context) error { return s.showApp(c, views.Form{}) }

func (s *Server) showApp(c echo.Context, form views.Form) error {
	app, err := s.Connections.App(c.Request().Context(), c.Param("provider"))
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.AppPage(app, s.Connections.CallbackURL(app.Info.Name), form))
}

func (s *Server) saveApp(c echo.Context) error {
	if err := s.Connections.SaveApp(c.Request().Context(), c.Param("provider"), posted(c)); err != nil {
		return refuse(c, err, s.showApp)
	}
	if err := s.Accounts.NoteSettings(c.Request().Context(), userOf(c), "the settings for "+fitness.ProviderName(c.Param("provider"))); err != nil {
		return err
	}
	return done(c, views.AppPath(c.Param("provider")), "The settings are saved.")
}

func (s *Server) checkApp(c echo.Context) error {
	client, err := s.Connections.Provider(c.Param("provider"))
	if err != nil {
		return err
	}
	info := client.Info()
	if err := s.Connections.Check(c.Request().Context(), info.Name); err != nil {
		return failed(c, views.AppPath(info.Name), err)
	}
	return done(c, views.AppPath(info.Name), "The check passed: "+info.Title+" answers this server.")
}
