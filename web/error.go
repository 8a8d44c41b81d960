package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/views"
)

// statusClientGone is the customary log status for a client that hung up.
const statusClientGone = 499

// showError answers any error that a handler or middleware returns.
func (s *Server) showError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	if errors.Is(err, context.Canceled) && c.Request().Context().Err() != nil {
		c.Response().WriteHeader(statusClientGone)
		return
	}
	if kind := outage.Of(err); kind != 0 {
		s.Log.Warn("an outage has stopped a request", "error", err)
		if c.Request().URL.Path == "/mcp" {
			tools.RefuseForOutage(c.Response(), c.Request(), kind)
			return
		}
	}
	status, failure := explain(err)
	setRetryAfter(c, err)
	if isForPrograms(c.Request().URL.Path) {
		_ = c.JSON(status, fitness.NewErrorReply(failure.Code, failure.Message))
		return
	}
	// An unknown address has passed no middleware that looks for a sign-in.
	if status == http.StatusNotFound && sessionOf(c) == nil {
		_ = s.openSession(c)
	}
	if s.render(c, status, views.ErrorPage(errorTitle(status), failure.Message)) != nil {
		_ = c.String(status, failure.Message)
	}
}

func setRetryAfter(c echo.Context, err error) {
	if limit, ok := errors.AsType[*account.LimitError](err); ok {
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(int(limit.RetryAfter.Seconds())))
	} else if kind := outage.Of(err); kind != 0 {
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(int(kind.RetryAfter().Seconds())))
	}
}

func isForPrograms(path string) bool {
	return path == "/mcp" || strings.HasPrefix(path, "/api/") || strings.HasPrefix(path, connection.HookPath)
}

// explain gives the status for err and the words that are safe to show.
func explain(err error) (int, *fitness.Error) {
	switch tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](err); {
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return http.StatusMethodNotAllowed, &fitness.Error{Code: fitness.Invalid, Message: "This address does not take that kind of request."}
	case outage.Is(err):
		err = outage.Of(err).Failure()
	case errors.Is(err, echo.ErrNotFound):
		err = fitness.Errorf(fitness.NotFound, "There is nothing at this address. Check it for typing mistakes.")
	case isTooLarge && !fitness.Is(err, fitness.TooLarge):
		err = fitness.Errorf(fitness.TooLarge, "That is more than this address takes (%s). Send less at a time.", views.FileSize(tooLarge.Limit))
	}
	failure := fitness.AsError(err)
	return statusOf(failure.Code), failure
}

func statusOf(code fitness.Code) int {
	switch code {
	case fitness.Invalid:
		return http.StatusBadRequest
	case fitness.Unauthorized:
		return http.StatusUnauthorized
	case fitness.Forbidden:
		return http.StatusForbidden
	case fitness.NotFound:
		return http.StatusNotFound
	case fitness.Conflict:
		return http.StatusConflict
	case fitness.TooLarge:
		return http.StatusRequestEntityTooLarge
	case fitness.NoData:
		return http.StatusUnprocessableEntity
	case fitness.RateLimited, fitness.QuotaExceeded:
		return http.StatusTooManyRequests
	case fitness.Unavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func errorTitle(status int) string {
	switch status {
	case http.StatusUnauthorized:
		return "Signed out"
	case http.StatusForbidden:
		return "Not allowed"
	case http.StatusNotFound:
		return "Not found"
	case http.StatusRequestEntityTooLarge:
		return "Too large"
	case http.StatusTooManyRequests:
		return "Too many at once"
	case http.StatusServiceUnavailable:
		return "Not available now"
	case http.StatusInternalServerError:
		return "Something went wrong"
	}
	return "That did not work"
}
