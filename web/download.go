package web

import (
	"mime"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"
)

// download serves a file that a tool exported to whoever has its link.
func (s *Server) download(c echo.Context) error {
	file, err := s.Downloads.Open(c.Request().Context(), c.Param("token"))
	if err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	header.Set(echo.HeaderContentLength, strconv.Itoa(len(file.Content)))
	return c.Blob(http.StatusOK, file.ContentType, file.Content)
}
