package web

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// onAccount adapts a handler for the user's account at the route's :provider.
func (s *Server) onAccount(handler func(echo.Context, views.Account) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		client, err := s.Connections.Provider(c.Param("provider"))
		if err != nil {
			return err
		}
		a := views.Account{Info: client.Info()}
		if a.Status, err = s.Connections.Status(c.Request().Context(), userOf(c).ID, a.Info.Name); err != nil {
			return err
		}
		return handler(c, a)
	}
}

func (s *Server) accountPage(c echo.Context, a views.Account) error {
	return s.showAccount(c, views.AccountDetail{Account: a, Renewing: c.QueryParams().Has(views.RenewParameter), Polled: isPoll(c)})
}

func (s *Server) showAccount(c echo.Context, page views.AccountDetail) (err error) {
	if page.Offer, err = s.Connections.Offer(c.Request().Context(), userOf(c).ID, page.Info.Name); err != nil {
		return err
	}
	if page.Devices, err = s.factsOf(c, page.Account, fitness.TopicDevice); err != nil {
		return err
	}
	if page.Records, err = s.factsOf(c, page.Account, fitness.TopicRecord); err != nil {
		return err
	}
	return s.showForm(c, page.Refused(), views.AccountPage(page))
}

func (s *Server) factsOf(c echo.Context, a views.Account, topic fitness.Topic) ([]fitness.Fact, error) {
	facts, err := s.History.Facts(c.Request().Context(), ownerOf(c), topic, fitness.FirstDate, fitness.LastDate)
	return slices.DeleteFunc(facts, func(f fitness.Fact) bool { return f.Provider != a.Info.Name }), err
}

// syncNow goes back to the page whose button was pressed.
func (s *Server) syncNow(c echo.Context, a views.Account) error {
	back := a.Path()
	if ticked(posted(c), "list") {
		back = "/connections"
	}
	if err := s.Connections.SyncNow(c.Request().Context(), userOf(c).ID, a.Info.Name); err != nil {
		return failed(c, a.Path(), err)
	}
	return done(c, back, a.Info.Title+" will be synced as soon as it allows.")
}

func (s *Server) readAgain(c echo.Context, a views.Account) error {
	if err := s.Connections.ReadAgain(c.Request().Context(), userOf(c).ID, a.Info.Name); err != nil {
		return failed(c, a.Path(), err)
	}
	return done(c, a.Path(), "Your whole history is being read again. What is here stays in use meanwhile.")
}

func (s *Server) saveOptions(c echo.Context, a views.Account) error {
	err := s.Connections.SetOptions(c.Request().Context(), userOf(c).ID, a.Info.Name, posted(c))
	switch {
	case err == nil:
		return done(c, a.Path(), "The options are saved.")
	case !a.Status.Live():
		return failed(c, a.Path(), err)
	}
	return refuse(c, err, func(c echo.Context, form views.Form) error {
		return s.showAccount(c, views.AccountDetail{Account: a, Options: form})
	})
}
