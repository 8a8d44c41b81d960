package web

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	healthPath  = "/healthz"
	readyPath   = "/readyz"
	pingTimeout = 3 * time.Second
)

// isProbe reports whether the request is one that a platform repeats every few
// seconds, under any host name.
func isProbe(c echo.Context) bool { return c.Path() == healthPath || c.Path() == readyPath }

func (s *Server) health(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), pingTimeout)
	defer cancel()
	if err := s.Ping(ctx); err != nil {
		s.Log.ErrorContext(ctx, "the database does not answer", "error", err)
		return c.JSONBlob(http.StatusServiceUnavailable, []byte(`{"status":"unavailable"}`))
	}
	return c.JSONBlob(http.StatusOK, []byte(`{"status":"ok"}`))
}

// Drain makes /readyz fail from now on. Every other route answers as before.
func (s *Server) Drain() { s.draining.Store(true) }

func (s *Server) ready(c echo.Context) error {
	if s.draining.Load() {
		return c.JSONBlob(http.StatusServiceUnavailable, []byte(`{"status":"draining"}`))
	}
	return s.health(c)
}
