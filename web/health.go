package web

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	healthPath  = "/healthz"
	pingTimeout = 3 * time.Second
)

func (s *Server) health(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), pingTimeout)
	defer cancel()
	if err := s.Ping(ctx); err != nil {
		s.Log.ErrorContext(ctx, "the database does not answer", "error", err)
		return c.JSONBlob(http.StatusServiceUnavailable, []byte(`{"status":"unavailable"}`))
	}
	return c.JSONBlob(http.StatusOK, []byte(`{"status":"ok"}`))
}
