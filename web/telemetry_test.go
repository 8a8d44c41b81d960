package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/musette/musette/internal/telemetry"
)

func TestMetricsCountConnectionsAndOutliveTheDatabase(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	metrics := telemetry.New(a.site.Store, a.site.Connections, "test", a.site.Log)
	scrape := func(lines ...string) string {
		t.Helper()
		reply := httptest.NewRecorder()
		metrics.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		for _, line := range lines {
			if !strings.Contains(reply.Body.String(), "\n"+line) {
				t.Errorf("no %s in:\n%s", line, reply.Body)
			}
		}
		return reply.Body.String()
	}
	a.connectWithings()
	scrape(`musette_connections{provider="withings",state="syncing"} 1`, `musette_connections{provider="garmin",state="syncing"} 0`)

	row := must(a.site.Store.Connection(t.Context(), a.ID, "withings"))(t)
	check(t, a.site.Store.SignOutConnection(t.Context(), row, "Sign in again."))
	scrape(`musette_connections{provider="withings",state="syncing"} 0`, `musette_connections{provider="withings",state="needs_sign_in"} 1`)

	check(t, a.site.Store.Close())
	if text := scrape("musette_database_up 0", "go_goroutines "); strings.Contains(text, "musette_connections") {
		t.Errorf("an outage shows as counts:\n%s", text)
	}
}
