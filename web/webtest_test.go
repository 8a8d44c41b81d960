package web_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/web/webtest"
)

// failureCatcher keeps a test's non-fatal failures instead of reporting them.
type failureCatcher struct {
	testing.TB
	failures *strings.Builder
}

func (c failureCatcher) Errorf(format string, args ...any) {
	fmt.Fprintf(c.failures, format+"\n", args...)
}

func TestWhatThePolicyBlocksIsNoticedInABrowser(t *testing.T) {
	t.Parallel()
	var failures strings.Builder
	opened := false
	t.Run("a faulty page", func(t *testing.T) {
		site := webtest.Start(failureCatcher{t, &failures})
		site.AddOpenRoute("/faulty", func(c echo.Context) error {
			return c.HTML(http.StatusOK, `<p style="color: red"><script>alert(1)</script><img src="/static/gone.svg">`)
		})
		site.Browser().Open("/faulty")
		opened = true
	})
	for _, want := range []string{"style-src", "script-src", "gone.svg"} {
		if opened && !strings.Contains(failures.String(), want) {
			t.Errorf("no failure mentions %s: %s", want, &failures)
		}
	}
}

func TestClientSendsFilesThroughAForm(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	token := user.CSRFToken()
	site.AddOpenRoute("/form", func(c echo.Context) error {
		return c.HTML(http.StatusOK, `<form method="post" action="/upload" enctype="multipart/form-data">
			<input type="hidden" name="csrf" value="`+token+`"><input type="file" name="a-file"></form>`)
	})
	site.AddUploadRoute("/upload", 1<<20, func(c echo.Context) error {
		file, header, err := c.Request().FormFile("a-file")
		if err != nil {
			return err
		}
		return c.Stream(http.StatusOK, "text/plain", io.MultiReader(strings.NewReader(header.Filename+": "), file))
	})
	user.Get("/form").Form("/upload").Attach("a-file", webtest.File{Name: "ride.fit", Content: []byte("content")}).Submit().Want(http.StatusOK, "ride.fit: content")
}
