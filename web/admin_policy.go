package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

func (s *Server) policyPage(c echo.Context) error {
	policy, err := s.Accounts.Policy(c.Request().Context())
	if err != nil {
		return err
	}
	values := url.Values{"default_quota": {strconv.Itoa(policy.DefaultQuota)}, "calls_per_minute": {strconv.Itoa(policy.CallsPerMinute)}}
	if !policy.WriteOff {
		values.Set("write", "on")
	}
	if !policy.RawOff {
		values.Set("raw", "on")
	}
	return s.showPolicy(c, views.Form{Values: values})
}

func (s *Server) showPolicy(c echo.Context, form views.Form) error {
	return s.showForm(c, form, views.PolicyPage(form))
}

func (s *Server) savePolicy(c echo.Context) error {
	form := posted(c)
	policy := account.Policy{WriteOff: !ticked(form, "write"), RawOff: !ticked(form, "raw")}
	// What is no number gives one out of range, which SetPolicy explains.
	policy.DefaultQuota, _ = strconv.Atoi(strings.TrimSpace(form.Get("default_quota")))
	policy.CallsPerMinute, _ = strconv.Atoi(strings.TrimSpace(form.Get("calls_per_minute")))
	if err := s.Accounts.SetPolicy(c.Request().Context(), userOf(c), policy); err != nil {
		return refuse(c, err, s.showPolicy)
	}
	return done(c, "/admin/server", "Saved. It holds from the next request.")
}
