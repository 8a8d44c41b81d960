package web_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

func TestDoctorPageNamesFixesAndAsksNobody(t *testing.T) {
	t.Parallel()
	public := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the public address was contacted") }))
	defer public.Close()
	secretKey := strings.Repeat("hidden", 6)
	site := webtest.Start(t, func(c *web.Config) {
		c.Installation.PublicURL = must(url.Parse(public.URL))(t)
		c.Installation.Secret.Value = secretKey
		c.Installation.BadSettings = []error{errors.New("PORT is <b>; set it to a number")}
	})
	page := site.AddAdmin("admin@example.com").Get("/admin").Follow("Doctor").
		Want(http.StatusOK, "1 check failed", "PORT is <b>.", "Fix: Set it to a number.", public.URL+" serves agents on this computer only", "musette doctor "+site.URL).
		WantNone(secretKey)
	if got := page.TextOf("#checks .badge"); got != "failure warning warning ok warning" {
		t.Errorf("the verdicts are %s", got)
	}
}
