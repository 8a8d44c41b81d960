package web_test

import (
	"net/http"
	"testing"

	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

func TestReadinessNeedsTheDatabaseAndEndsWithDraining(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t, publicAt("https", "musette.example.com"))
	probe := site.Visitor()
	probe.Header.Set("Host", "192.0.2.1:8080")
	probe.Get("/readyz").Want(http.StatusOK, `{"status":"ok"}`)
	site.Drain()
	probe.Get("/readyz").Want(http.StatusServiceUnavailable, `{"status":"draining"}`)
	probe.Get("/healthz").Want(http.StatusOK)

	site = webtest.StartIdle(t, ingest.DefaultLimits())
	check(t, site.Store.Close())
	site.Visitor().Get("/readyz").Want(http.StatusServiceUnavailable, `{"status":"unavailable"}`)
}
