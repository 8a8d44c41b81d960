package web

import (
	"cmp"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

// maxFormBytes limits the body of every route that does not use allowBody.
const maxFormBytes = 64 << 10

const rawBodyKey = "raw body"

// limitBody bounds every body in size and in time, so that the server needs no
// ReadTimeout, which would cut long uploads off.
func (s *Server) limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	limited := allowBody(maxFormBytes)(next)
	return func(c echo.Context) error {
		// Without a body, net/http is already watching for a hang-up, and a
		// deadline would cancel the request.
		if c.Request().ContentLength != 0 {
			s.renewReadDeadline(c)
		}
		// net/http must still find its own Body in the original, or it would wait
		// for a large body before it sends a refusal.
		c.SetRequest(c.Request().WithContext(c.Request().Context()))
		c.Set(rawBodyKey, c.Request().Body)
		return limited(c)
	}
}

// renewReadDeadline goes by the real clock, as the connection does. net/http
// lifts the deadline when the body ends.
func (s *Server) renewReadDeadline(c echo.Context) {
	// It fails only on a connection that is closed, or on a writer without one.
	_ = http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(cmp.Or(s.BodyTimeout, time.Minute)))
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

// allowUpload is allowBody for a body that may take any time, as long as it
// keeps coming.
func (s *Server) allowUpload(limit int64) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return allowBody(limit)(func(c echo.Context) error {
			// Hiding the MaxBytesReader also keeps ParseForm's own, smaller limit.
			c.Request().Body = &progressingBody{ReadCloser: c.Request().Body, progressed: func() { s.renewReadDeadline(c) }}
			return next(c)
		})
	}
}

// progressBytes is what counts as progress, so that a trickle is a stall too.
const progressBytes = 16 << 10

type progressingBody struct {
	io.ReadCloser
	progressed func()
	sinceLast  int
	ended      bool
}

func (b *progressingBody) Read(p []byte) (int, error) {
	// Renewing before the read leaves out the time spent saving the last one.
	if b.sinceLast >= progressBytes && !b.ended {
		b.sinceLast = 0
		b.progressed()
	}
	n, err := b.ReadCloser.Read(p)
	b.sinceLast, b.ended = b.sinceLast+n, err != nil
	return n, err
}
