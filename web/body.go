package web

import (
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
)

// maxFormBytes limits the body of every route that does not use allowBody.
const maxFormBytes = 64 << 10

const rawBodyKey = "raw body"

func limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	limited := allowBody(maxFormBytes)(next)
	return func(c echo.Context) error {
		c.Set(rawBodyKey, c.Request().Body)
		return limited(c)
	}
}

// allowBody gives a route its own limit, in bytes. Reading past it fails with
// an http.MaxBytesError, which is answered with 413.
func allowBody(limit int64) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.Request().Body = http.MaxBytesReader(c.Response().Writer, c.Get(rawBodyKey).(io.ReadCloser), limit)
			return next(c)
		}
	}
}
