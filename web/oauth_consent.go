package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/views"
)

func (s *Server) consentPage(c echo.Context) error {
	request, err := s.OAuth.Authorize(c.Request().Context(), s.peerOf(c), c.QueryParams())
	if err != nil {
		return err
	}
	form := views.Form{Values: accessValues(account.PresetRead())}
	form.Values.Set("request", c.QueryParams().Encode())
	return s.showConsent(c, request, form)
}

func (s *Server) showConsent(c echo.Context, request oauth.Authorization, form views.Form) error {
	if request.Fault != nil {
		return s.render(c, http.StatusBadRequest, views.FaultyRequestPage(request))
	}
	offer, err := s.offer(c)
	if err != nil {
		return err
	}
	// Chromium holds every redirect after a form to form-action, and callbacks
	// go on to other hosts and to apps' own schemes, which nobody registers.
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, strings.Replace(contentSecurityPolicy, "form-action 'self'; ", "", 1))
	return s.showForm(c, form, views.ConsentPage(request, offer, form))
}

// consent checks the request again, since the form carries it.
func (s *Server) consent(c echo.Context) error {
	ctx, form := c.Request().Context(), posted(c)
	query, _ := url.ParseQuery(form.Get("request")) // Authorize refuses what is missing.
	request, err := s.OAuth.Authorize(ctx, s.peerOf(c), query)
	if err != nil {
		return err
	}
	again := func(c echo.Context, form views.Form) error { return s.showConsent(c, request, form) }
	if form.Get("decision") == views.Deny {
		return redirect(c, request.Refuse())
	}
	access, err := readApproval(form)
	if err != nil {
		return refuse(c, err, again)
	}
	address, err := s.OAuth.Allow(ctx, userOf(c), request, access)
	if err != nil {
		return refuse(c, err, again)
	}
	if form.Get("decision") == views.AllowAndShow && request.Loopback {
		return s.show(c, views.PasteBackPage(address))
	}
	return redirect(c, address)
}

// readApproval reads the access that a user chose, if they pressed Allow.
func readApproval(form url.Values) (account.Access, error) {
	if decision := form.Get("decision"); decision != views.Allow && decision != views.AllowAndShow {
		return account.Access{}, fitness.Errorf(fitness.Invalid, "Choose Allow or Deny.")
	}
	return readAccess(form)
}
