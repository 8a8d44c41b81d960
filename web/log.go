package web

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/labstack/echo/v4"
)

// logRequest writes one line per request. Nothing that the client chose goes
// into it: paths hold link tokens, and a refusal's message may quote input.
func (s *Server) logRequest(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start := s.Now()
		err := next(c)
		if err != nil {
			c.Error(err)
		}
		method, route := knownMethod(c.Request().Method), cmp.Or(c.Path(), "unknown")
		status, took := c.Response().Status, s.Now().Sub(start)
		if s.Observe != nil {
			s.Observe(method, route, status, took)
		}
		attrs := []slog.Attr{
			slog.String("method", method),
			slog.String("route", route),
			slog.Int("status", status),
			slog.Int64("bytes", c.Response().Size),
			slog.Int64("duration_ms", took.Milliseconds()),
		}
		if current, ok := signedIn(c); ok {
			attrs = append(attrs, slog.Int64("user", int64(current.User.ID)))
		} else if c.Get(callerKey) != nil {
			attrs = append(attrs, slog.Int64("user", int64(callerOf(c).User.ID)))
		}
		level := slog.LevelInfo
		switch {
		case err != nil && status == http.StatusInternalServerError:
			level = slog.LevelError
			attrs = append(attrs, slog.String("error", err.Error()))
		case status == http.StatusOK && (isProbe(c) || c.Path() == assetRoute || isPoll(c)):
			level = slog.LevelDebug
		}
		s.Log.LogAttrs(c.Request().Context(), level, "request", attrs...)
		return nil
	}
}

func knownMethod(method string) string {
	if slices.Contains([]string{
		http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut,
		http.MethodPatch, http.MethodDelete, http.MethodOptions,
	}, method) {
		return method
	}
	return "other"
}

// recoverPanic turns a panic into an internal error that holds the stack.
func recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			value := recover()
			if value == nil {
				return
			}
			cause, _ := value.(error)
			if errors.Is(cause, http.ErrAbortHandler) {
				panic(value)
			}
			// Only the runtime's own messages are known to hold no user data.
			what := fmt.Sprintf("%T", value)
			if fault, ok := errors.AsType[runtime.Error](cause); ok {
				what = fault.Error()
			}
			err = fmt.Errorf("panic: %s\n%s", what, debug.Stack())
		}()
		return next(c)
	}
}
