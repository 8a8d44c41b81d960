package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/views"
)

func (s *Server) agentsGuide(c echo.Context) error {
	text, err := views.AgentsMarkdown(s.serverAddress(c))
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "text/markdown; charset=utf-8", []byte(text))
}
