package web

import (
	"errors"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/views"
)

func (s *Server) usagePage(c echo.Context) error {
	ctx, user := c.Request().Context(), userOf(c)
	// What is no number gives 0, the first page.
	callsBefore, _ := strconv.ParseInt(c.QueryParam("calls"), 10, 64)
	eventsBefore, _ := strconv.ParseInt(c.QueryParam("events"), 10, 64)

	quota, quotaErr := s.Accounts.Quota(ctx, user)
	policy, policyErr := s.Accounts.Policy(ctx)
	days, daysErr := s.Accounts.CallsPerDay(ctx, user)
	calls, callsErr := s.Accounts.Calls(ctx, user, callsBefore)
	events, eventsErr := s.Accounts.Events(ctx, user, eventsBefore)
	if err := errors.Join(quotaErr, policyErr, daysErr, callsErr, eventsErr); err != nil {
		return err
	}
	return s.show(c, views.UsagePage(views.Usage{
		Quota: quota, CallsPerMinute: policy.CallsPerMinute, Days: days,
		Calls: calls, CallsPaged: callsBefore > 0, Events: events, EventsPaged: eventsBefore > 0,
	}))
}
