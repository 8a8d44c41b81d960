package web_test

import (
	"bytes"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/web/webtest"
)

func TestOtherSitesCannotPostEvenWithTheToken(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t, publicAt("http", "musette.example.com"))
	user := site.AddUser("athlete@example.com")
	for _, c := range []struct {
		header http.Header
		want   int
	}{
		{http.Header{"Sec-Fetch-Site": {"cross-site"}}, http.StatusForbidden},
		{http.Header{"Sec-Fetch-Site": {"same-site"}}, http.StatusForbidden},
		{http.Header{"Origin": {"http://example.org"}}, http.StatusForbidden},
		{http.Header{"Origin": {"null"}}, http.StatusForbidden},
		{http.Header{"Sec-Fetch-Site": {"same-origin"}}, http.StatusOK},
		// As behind a proxy that has rewritten Host.
		{http.Header{"Origin": {"http://musette.example.com"}}, http.StatusOK},
	} {
		user.Header = c.header
		if got := user.Get("/settings").Form("/settings").Submit().Status; got != c.want {
			t.Errorf("%v: status %d, want %d", c.header, got, c.want)
		}
	}
}

// A browser sends another site's POST without our cookie, but keeps one from the reply.
func TestRefusedPostCannotReplaceTheCookie(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	for _, path := range []string{"/signin", "/signout", "/keys", "/nowhere"} {
		if page := site.Visitor().Post(path, nil); page.Status < http.StatusBadRequest || page.Header.Get("Set-Cookie") != "" {
			t.Errorf("%s: status %d with %v", path, page.Status, page.Header["Set-Cookie"])
		}
	}
}

func TestCSRFTokenInTheQueryDoesNotCount(t *testing.T) {
	t.Parallel()
	user := webtest.Start(t).AddUser("athlete@example.com")
	user.Post("/settings?csrf="+user.CSRFToken(), url.Values{"timezone": {"UTC"}, "units": {"metric"}}).Want(http.StatusForbidden, "reload")
}

func TestMultipartUploadIsCheckedAndStillStreams(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	reached := make(chan struct{}, 1)
	site.AddUploadRoute("/upload", 1<<20, func(c echo.Context) error {
		reached <- struct{}{}
		parts, err := c.Request().MultipartReader()
		if err != nil {
			return err
		}
		var all bytes.Buffer
		for {
			part, err := parts.NextPart()
			if errors.Is(err, io.EOF) {
				return c.String(http.StatusOK, all.String())
			}
			if err == nil {
				_, err = all.ReadFrom(part)
			}
			if err != nil {
				return err
			}
		}
	})
	user := site.AddUser("athlete@example.com")
	token, half := user.CSRFToken(), strings.Repeat("0123456789", 5000)

	// The second half is sent only once the handler runs, so a check that
	// buffered the body would never finish.
	body, pipe := io.Pipe()
	writer := multipart.NewWriter(pipe)
	go func() {
		err := errors.Join(writer.WriteField("csrf", token), writer.WriteField("file", half))
		select {
		case <-reached:
		case <-t.Context().Done():
		}
		pipe.CloseWithError(errors.Join(err, writer.WriteField("file", half), writer.Close()))
	}()
	page := user.Do(http.MethodPost, "/upload", http.Header{"Content-Type": {writer.FormDataContentType()}}, body)
	if page.Body != token+half+half {
		t.Errorf("status %d; the handler read %d bytes that differ from the %d sent", page.Status, len(page.Body), len(token)+2*len(half))
	}

	for name, fields := range map[string][][2]string{
		"no token":          {{"file", "data"}},
		"a wrong token":     {{"csrf", token + "x"}, {"file", "data"}},
		"a token too late":  {{"file", "data"}, {"csrf", token}},
		"no parts whatever": {},
	} {
		var body bytes.Buffer
		writer := multipart.NewWriter(&body)
		for _, field := range fields {
			check(t, writer.WriteField(field[0], field[1]))
		}
		check(t, writer.Close())
		if got := user.Do(http.MethodPost, "/upload", http.Header{"Content-Type": {writer.FormDataContentType()}}, &body).Status; got != http.StatusForbidden {
			t.Fatalf("%s: status %d", name, got)
		}
	}
}
