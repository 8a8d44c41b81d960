package web

import (
	"cmp"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/views"
)

const pushPath = "/api/health-auto-export"

// pushReceipt holds counts and causes, and no health value: an upload key reads nothing.
type pushReceipt struct {
	Verdict ingest.Verdict `json:"verdict"`
	Message string         `json:"message"`
	fileContents
}

// postPush answers once what the phone sent can be queried.
func (s *Server) postPush(c echo.Context) error {
	if err := s.requireUpload(c); err != nil {
		return err
	}
	caller, request := callerOf(c), c.Request()
	limit := s.Ingest.Limits().FileBytes
	tooLarge := fitness.Errorf(fitness.TooLarge, "This push is larger than %s. Turn on Batch Requests in the app, or send fewer days at a time.", views.FileSize(limit))
	if request.ContentLength > limit {
		return tooLarge
	}
	body := &watchedBody{Reader: request.Body}
	file, err := s.Ingest.Push(request.Context(), caller.User.ID, ingest.Push{
		GrantID: caller.Grant.ID, Aggregation: request.Header.Get("automation-aggregation"), Body: body,
	})
	switch {
	case err == nil:
		return c.JSON(http.StatusOK, pushReceipt{file.Verdict, file.Message, contentsOf(file)})
	case body.failure == nil:
		return err
	}
	if status, _ := explain(body.failure); status == http.StatusRequestEntityTooLarge {
		return tooLarge
	}
	return fitness.Errorf(fitness.Invalid, "The push broke off before its end. Send it again.")
}

// watchedBody tells a failure to receive a body from a fault in its content.
type watchedBody struct {
	io.Reader
	failure error
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != io.EOF { //nolint:errorlint // a wrapped EOF is a broken body
		b.failure = cmp.Or(b.failure, err)
	}
	return n, err
}
