package web

import (
	"cmp"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/views"
)

const importAPIPath = "/api/imports"

type importReceipt struct {
	ID        string `json:"id"`
	State     string `json:"state"`
	StatusURL string `json:"status_url"`
	Warning   string `json:"warning,omitempty"`
}

// importStatus holds no time or value of a workout: an upload key reads nothing.
type importStatus struct {
	ID      string `json:"id"`
	State   string `json:"state"`
	Percent int    `json:"percent"`
	Problem string `json:"problem,omitempty"`
	// Question says what an import that is asking waits for.
	Question string        `json:"question,omitempty"`
	Counts   verdictCounts `json:"counts"`
	Files    []fileVerdict `json:"files"`
	// NextURL leads to the next page of Files.
	NextURL string `json:"next_url,omitempty"`
}

type verdictCounts struct {
	Imported  int `json:"imported"`
	Recovered int `json:"recovered"`
	Unchanged int `json:"unchanged"`
	Skipped   int `json:"skipped"`
	Failed    int `json:"failed"`
	NeedsUnit int `json:"needs_unit"`
}

type fileVerdict struct {
	Path    string         `json:"path"`
	Verdict ingest.Verdict `json:"verdict"`
	Message string         `json:"message"`
	fileContents
}

// fileContents counts what a file held, and says what was left out of it.
type fileContents struct {
	Records      int            `json:"records"`
	Workouts     int            `json:"workouts"`
	ProblemCount int            `json:"problem_count,omitempty"`
	Problems     []string       `json:"problems,omitempty"`
	Unread       map[string]int `json:"unread,omitempty"`
}

func contentsOf(file ingest.File) fileContents {
	return fileContents{file.Records, file.Recordings, file.Remarks.ProblemCount, file.Remarks.Problems, file.Remarks.Unread}
}

func (s *Server) importStatusURL(c echo.Context, id string) string {
	return s.baseURL(c) + importAPIPath + "/" + id
}

// uploadBodyBytes limits a request that carries one file.
func (s *Server) uploadBodyBytes() int64 { return s.Ingest.Limits().UploadBytes + multipartSlack }

func (s *Server) requireUpload(c echo.Context) error {
	if !callerOf(c).Grant.Access.Upload {
		return fitness.Errorf(fitness.Forbidden, "This key may not upload files. Create one that allows uploads at %s/keys, or with the command \"musette key create --upload\".", s.baseURL(c))
	}
	return nil
}

func (s *Server) postImport(c echo.Context) error {
	if err := s.requireUpload(c); err != nil {
		return err
	}
	caller, request := callerOf(c), c.Request()
	_, disposition, _ := mime.ParseMediaType(request.Header.Get(echo.HeaderContentDisposition))
	upload := ingest.Upload{
		Name: cmp.Or(c.QueryParam("name"), disposition["filename"]),
		Via:  ingest.ViaAPI, GrantID: caller.Grant.ID, Size: request.ContentLength, Body: request.Body,
		WeightUnit: ingest.WeightUnit(c.QueryParam("weight_unit")),
	}
	// A form that is too long to hold a file within the limit is left whole, for
	// Receive to refuse unread.
	var parts *multipart.Reader
	mediaType, params, _ := mime.ParseMediaType(request.Header.Get(echo.HeaderContentType))
	if mediaType == echo.MIMEMultipartForm && params["boundary"] != "" && request.ContentLength <= s.uploadBodyBytes() {
		parts = multipart.NewReader(request.Body, params["boundary"])
		part, err := nextFile(parts)
		if part == nil {
			return cmp.Or(err, fitness.Errorf(fitness.Invalid, "The form holds no file. Send one as with \"curl -F file=@ride.fit\", or make the file the whole body."))
		}
		upload.Name, upload.Size, upload.Body = cmp.Or(upload.Name, part.FileName()), -1, part
	}
	entry, err := s.Ingest.Receive(request.Context(), caller.User.ID, upload)
	if err != nil {
		return err
	}
	receipt := importReceipt{ID: entry.ID, State: string(entry.State), StatusURL: s.importStatusURL(c, entry.ID)}
	if parts != nil {
		if extra, _ := nextFile(parts); extra != nil {
			receipt.Warning = "Only the first file was taken. Send each file in a request of its own, or several in a ZIP."
		}
	}
	c.Response().Header().Set(echo.HeaderLocation, receipt.StatusURL)
	return c.JSON(http.StatusAccepted, receipt)
}

// getImport answers only the key that sent the file.
func (s *Server) getImport(c echo.Context) error {
	caller := callerOf(c)
	entry, err := s.Ingest.Import(c.Request().Context(), caller.User.ID, c.Param("id"))
	if fitness.Is(err, fitness.NotFound) || err == nil && entry.GrantID != caller.Grant.ID {
		return fitness.Errorf(fitness.NotFound, "This key has sent no import with this id.")
	}
	if err != nil {
		return err
	}
	files, page, err := s.filesOf(c, entry)
	if err != nil {
		return err
	}
	counts := entry.Verdicts
	status := importStatus{
		ID: entry.ID, State: string(entry.State), Percent: entry.Percent, Problem: entry.Problem, Files: make([]fileVerdict, len(files)),
		Counts: verdictCounts{counts[ingest.Imported], counts[ingest.Recovered], counts[ingest.Unchanged], counts[ingest.Skipped], counts[ingest.Failed], counts[ingest.NeedsUnit]},
	}
	for i, file := range files {
		status.Files[i] = fileVerdict{file.Path, file.Verdict, file.Message, contentsOf(file)}
	}
	if entry.State == ingest.StateAsking {
		status.Question = fmt.Sprintf("Are the weights in kg or lb? Answer at %s%s, or send the file again with ?weight_unit=kg or ?weight_unit=lb.", s.baseURL(c), views.ImportURL(entry.ID))
	}
	if page.More {
		status.NextURL = fmt.Sprintf("%s?page=%d", s.importStatusURL(c, entry.ID), page.Number+1)
	}
	return c.JSON(http.StatusOK, status)
}
