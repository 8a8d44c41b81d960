package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

func (s *Server) confirmDisconnect(c echo.Context, a views.Account) error {
	if !a.Status.Live() {
		return redirect(c, a.Path())
	}
	return s.show(c, views.DisconnectPage(a, views.Form{Values: url.Values{"data": {views.KeepData}}}))
}

func (s *Server) disconnect(c echo.Context, a views.Account) error {
	choice := posted(c).Get("data")
	switch {
	case !a.Status.Live():
		return failed(c, a.Path(), fitness.Errorf(fitness.Conflict, "%s is not connected, so nothing was changed.", a.Info.Title))
	case choice != views.KeepData && choice != views.EraseData:
		return refuse(c, fitness.FieldErrorf("data", "Choose one of these."), func(c echo.Context, form views.Form) error {
			return s.showForm(c, form, views.DisconnectPage(a, form))
		})
	}
	revoked, err := s.Connections.Disconnect(c.Request().Context(), userOf(c).ID, a.Info.Name, choice == views.KeepData)
	if err != nil {
		return failed(c, a.Path(), err)
	}
	if !revoked {
		sessionOf(c).caution("Access was not revoked at the other end. " + a.Info.ByHand)
		return done(c, "/connections", a.Info.Title+" is disconnected, and Musette has erased its sign-in.")
	}
	return done(c, "/connections", a.Info.Title+" is disconnected, and has revoked Musette's access.")
}

func (s *Server) confirmErase(c echo.Context, a views.Account) error {
	if a.Status.State != connection.Disconnected {
		return redirect(c, a.Path())
	}
	return s.show(c, views.ConfirmPage(views.EraseQuestion(a)))
}

// erase is for kept data only, so that an old tab cannot end a newer connection.
func (s *Server) erase(c echo.Context, a views.Account) error {
	if a.Status.State != connection.Disconnected {
		return failed(c, a.Path(), fitness.Errorf(fitness.Conflict, "There is no kept data to erase, so nothing was changed."))
	}
	if _, err := s.Connections.Disconnect(c.Request().Context(), userOf(c).ID, a.Info.Name, false); err != nil {
		return failed(c, a.Path(), err)
	}
	return done(c, "/connections", "The data from "+a.Info.Title+" is being erased.")
}
