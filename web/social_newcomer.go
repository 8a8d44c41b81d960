package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/views"
)

func newcomerPath(token string) string { return "/welcome/" + token }

func (s *Server) newcomerPage(c echo.Context) error { return s.showNewcomer(c, views.Form{}) }

func (s *Server) showNewcomer(c echo.Context, form views.Form) error {
	newcomer, err := s.Accounts.Newcomer(c.Request().Context(), sessionOf(c).get(browserValue), c.Param("token"))
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.NewcomerPage(newcomer, newcomerPath(c.Param("token")), form))
}

func (s *Server) welcome(c echo.Context) error {
	newcomer, token, err := s.Accounts.Welcome(c.Request().Context(), sessionOf(c).get(browserValue), c.Param("token"), posted(c).Get("timezone"), clientOf(c))
	if err != nil {
		return refuse(c, err, s.showNewcomer)
	}
	if err := s.switchSignIn(c, token); err != nil {
		return err
	}
	return done(c, newcomer.Next, "Welcome. You are signed in as "+newcomer.Email+".")
}

func (s *Server) askForAccess(c echo.Context) error {
	if err := s.Accounts.AskForAccess(c.Request().Context(), sessionOf(c).get(browserValue), c.Param("token")); err != nil {
		return refuse(c, err, s.showNewcomer)
	}
	return redirect(c, newcomerPath(c.Param("token")))
}
