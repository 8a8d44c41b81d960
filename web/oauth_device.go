package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/views"
)

// devicePage asks for a code or, given one, for the user's consent.
func (s *Server) devicePage(c echo.Context) error {
	typed := c.QueryParam("user_code")
	if typed == "" {
		return s.show(c, views.DeviceCodePage(views.Form{}))
	}
	device, err := s.OAuth.FindDevice(c.Request().Context(), s.peerOf(c), userOf(c), typed)
	if err != nil {
		return s.refuseUserCode(c, err, typed)
	}
	return s.showDeviceConsent(c, device, views.Form{Values: accessValues(account.PresetRead())})
}

func (s *Server) refuseUserCode(c echo.Context, err error, typed string) error {
	return refuse(c, err, func(c echo.Context, form views.Form) error {
		form.Values = url.Values{"user_code": {typed}}
		return s.showForm(c, form, views.DeviceCodePage(form))
	})
}

func (s *Server) showDeviceConsent(c echo.Context, device oauth.Device, form views.Form) error {
	offer, err := s.offer(c)
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.DeviceConsentPage(device, offer, form))
}

func (s *Server) decideDevice(c echo.Context) error {
	ctx, form := c.Request().Context(), posted(c)
	device, err := s.OAuth.FindDevice(ctx, s.peerOf(c), userOf(c), form.Get("user_code"))
	if err != nil {
		return s.refuseUserCode(c, err, form.Get("user_code"))
	}
	again := func(c echo.Context, form views.Form) error { return s.showDeviceConsent(c, device, form) }
	if form.Get("decision") == views.Deny {
		if err := s.OAuth.DenyDevice(ctx, device); err != nil {
			return refuse(c, err, again)
		}
		return done(c, "/keys", "The request is denied, and the agent got nothing.")
	}
	access, err := readApproval(form)
	if err != nil {
		return refuse(c, err, again)
	}
	grant, err := s.OAuth.AllowDevice(ctx, userOf(c), device, access)
	if err != nil {
		return refuse(c, err, again)
	}
	return done(c, views.KeyPath(grant), "Allowed. Go back to your agent, which carries on within a few seconds.")
}
