package web

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/views"
)

const (
	// multipartSlack is room for the headers and boundaries around files.
	multipartSlack = 1 << 20
	// maxRefusals ends a form whose files keep being refused.
	maxRefusals = 20
)

// uploadFormBytes limits a form of several files to as much as may wait to be imported.
func (s *Server) uploadFormBytes() int64 { return 2*s.Ingest.Limits().UploadBytes + multipartSlack }

// uploadFiles makes an import of each file in the form. A refused file does not
// stop the others.
func (s *Server) uploadFiles(c echo.Context) error {
	noFile := fitness.Errorf(fitness.Invalid, "Choose at least one file.")
	parts, err := c.Request().MultipartReader()
	if err != nil {
		return s.refuseFiles(c, 0, noFile)
	}
	var received []string
	var refusals []error
	for len(refusals) < maxRefusals {
		part, err := nextFile(parts)
		if err != nil {
			refusals = append(refusals, err)
		}
		if part == nil {
			break
		}
		entry, err := s.Ingest.Receive(c.Request().Context(), userOf(c).ID, ingest.Upload{Name: part.FileName(), Via: ingest.ViaPage, Size: -1, Body: part})
		switch {
		case fitness.Is(err, fitness.Internal):
			return err
		case fitness.Is(err, fitness.RateLimited):
			refusals = append(refusals, fitness.Errorf(fitness.RateLimited, "%s: %s", fitness.CleanLine(part.FileName(), fitness.MaxName), err))
		case err != nil:
			refusals = append(refusals, err)
		default:
			received = append(received, entry.ID)
		}
	}
	switch {
	case len(refusals) >= maxRefusals:
		return s.refuseFiles(c, len(received), append(refusals, fitness.Errorf(fitness.Invalid, "Any files after these were not read."))...)
	case len(refusals) > 0:
		return s.refuseFiles(c, len(received), refusals...)
	case len(received) == 0:
		return s.refuseFiles(c, 0, noFile)
	case len(received) == 1:
		return redirect(c, views.ImportURL(received[0]))
	}
	return done(c, "/imports", fmt.Sprintf("%d files have arrived. Each has its verdict below.", len(received)))
}

func (s *Server) refuseFiles(c echo.Context, received int, refusals ...error) error {
	messages := make([]string, len(refusals))
	for i, refusal := range refusals {
		_, failure := explain(refusal)
		messages[i] = failure.Message
	}
	status, _ := explain(refusals[0])
	return s.showImports(c, status, views.Sent{Received: received, Refusals: messages})
}

// nextFile passes over a form's other fields. After the last file it returns nil.
func nextFile(parts *multipart.Reader) (*multipart.Part, error) {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken body
			return nil, nil
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, err
		}
		if err != nil {
			return nil, fitness.Errorf(fitness.Invalid, "The form did not arrive whole. Send again what is missing.")
		}
		if part.FileName() != "" {
			return part, nil
		}
	}
}
