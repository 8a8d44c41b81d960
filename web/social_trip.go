package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/identity"
	"github.com/musette/musette/views"
)

// browserValue is the cookie's secret that ties a trip to the browser that started it.
const browserValue = "browser"

func callbackPath(provider *identity.Provider) string { return "/signin/" + provider.ID + "/callback" }

// ways are the ways to sign in that pages offer.
func (s *Server) ways() views.Ways {
	ways := views.Ways{Password: s.Accounts.PasswordSignIn()}
	for _, provider := range s.Providers {
		ways.Providers = append(ways.Providers, views.Provider{ID: provider.ID, Name: provider.Name, Issuer: provider.Issuer})
	}
	return ways
}

// setOut sends the browser to the provider that the form names.
func (s *Server) setOut(c echo.Context, n account.NewTrip) error {
	ctx := c.Request().Context()
	provider, err := s.Providers.Find(posted(c).Get("provider"))
	if err != nil {
		return err
	}
	n.Provider, n.Browser = provider.ID, sessionOf(c).token(browserValue)
	trip, err := s.Accounts.StartTrip(ctx, n, clientOf(c))
	if err != nil {
		return err
	}
	address, err := provider.Begin(ctx, s.baseURL(c)+callbackPath(provider), trip)
	if err != nil {
		return err
	}
	return s.leave(c, provider.Name, address)
}

func (s *Server) signInThroughProvider(c echo.Context) error {
	if err := s.setOut(c, account.NewTrip{Next: localPath(posted(c).Get("next"))}); err != nil {
		return refuse(c, err, s.showSignIn)
	}
	return nil
}

// relayCallback takes a provider's form_post, as Apple sends. Another site's
// POST comes without the SameSite=Lax cookie, but the GET that it is redirected
// to brings it.
func (s *Server) relayCallback(c echo.Context) error {
	provider, err := s.Providers.Find(c.Param("provider"))
	if err != nil {
		return err
	}
	if c.Request().ParseForm() != nil {
		return fitness.Errorf(fitness.Invalid, "The answer from %s could not be read. Start the sign-in again.", provider.Name)
	}
	reply := url.Values{}
	for _, name := range []string{"state", "code", "error"} {
		if value := posted(c).Get(name); value != "" {
			reply.Set(name, value)
		}
	}
	return redirect(c, callbackPath(provider)+"?"+reply.Encode())
}

// callback is where a provider sends the browser back. The trip's state stands
// in for the CSRF token.
func (s *Server) callback(c echo.Context) error {
	ctx := c.Request().Context()
	provider, err := s.Providers.Find(c.Param("provider"))
	if err != nil {
		return err
	}
	trip, err := s.Accounts.EndTrip(ctx, sessionOf(c).get(browserValue), provider.ID, c.QueryParam("state"))
	if err != nil {
		return err
	}
	proof, err := provider.Finish(ctx, s.baseURL(c)+callbackPath(provider), trip, c.QueryParams())
	if trip.Links() {
		return s.finishLinking(c, trip, proof, err)
	}
	var arrival account.Arrival
	if err == nil {
		arrival, err = s.Accounts.Arrive(ctx, trip, proof, clientOf(c))
	}
	if err != nil {
		return refuse(c, err, func(c echo.Context, form views.Form) error {
			form.Values = url.Values{"next": {trip.Next()}}
			return s.showSignIn(c, form)
		})
	}
	if arrival.NewcomerToken != "" {
		return redirect(c, newcomerPath(arrival.NewcomerToken))
	}
	if err := s.switchSignIn(c, arrival.SignInToken); err != nil {
		return err
	}
	return redirect(c, trip.Next())
}
