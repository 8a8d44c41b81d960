package web

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// AddOpenRoute adds a GET route without a gate, to try the shared middleware on.
func (s *Server) AddOpenRoute(path string, handler echo.HandlerFunc) {
	s.gates().open.GET(path, handler)
}

// AddUploadRoute adds a POST route for users that takes a body of limit bytes.
func (s *Server) AddUploadRoute(path string, limit int64, handler echo.HandlerFunc) {
	s.gates().user.POST(path, handler, allowBody(limit))
}

// AddKeyRoute adds a POST route that answers with the name of the caller's key.
func (s *Server) AddKeyRoute(path string) {
	s.gates().key.POST(path, func(c echo.Context) error { return c.String(http.StatusOK, callerOf(c).Grant.Name) })
}
