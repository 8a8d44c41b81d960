package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/web/webtest"
)

// failJobs gives every job the errors that the queue would have recorded.
func failJobs(t *testing.T, site *webtest.Site, state string, at time.Time) {
	t.Helper()
	errors := `jsonb('[{"error":"marker.fit: a resting rate of 47"}]')`
	if site.Store.Dialect() == store.PostgreSQL {
		errors = "ARRAY[" + errors + "]"
	}
	statement := "UPDATE river_job SET state = '" + state + "', attempt = 5, attempted_at = $1, finalized_at = $1, errors = " + errors
	must(site.Store.Pool().ExecContext(t.Context(), statement, at.UTC()))(t)
}

func TestStatusShowsWhatFailsAndNotWhy(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	site, admin := a.site, a.site.AddAdmin("admin@example.com")
	admin.Get("/admin").Follow("Status").Want(http.StatusOK, "No connection is failing", "No job has failed")

	a.connectWithings()
	page := admin.Get("/admin/status").Want(http.StatusOK, "No connection is failing")
	wantText(t, page, "#jobs", "sync_recent10000")

	failJobs(t, site, "discarded", site.Now())
	must(site.Store.Pool().ExecContext(t.Context(), "UPDATE sync_tasks SET failures = 3, problem = 'marker problem' WHERE name = 'past'"))(t)
	page = admin.Get("/admin/status").WantNone("marker")
	wantText(t, page, "#jobs", "sync_recent00001")
	wantText(t, page, "#failed-jobs", "sync_recent", "5 tries, the last today 10:00", "Given up")
	wantText(t, page, "#failing-connections", "Withings", a.Email, "never synced", "3 failures in a row")

	site.Vendors.Withings.RevokeTokens(withingsUser)
	site.WorkSyncs()
	wantText(t, admin.Get("/admin/status"), "#failing-connections", "Needs their sign-in")

	check(t, site.Accounts.CloseOwn(t.Context(), a.User))
	admin.Get("/admin/status").Want(http.StatusOK, "1 deleted account is still being erased", "No connection is failing")
}

func TestTheQueueForgetsFinishedJobs(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	// The queue goes by the real clock.
	for state, age := range map[string]time.Duration{"completed": 25 * time.Hour, "discarded": 169 * time.Hour} {
		statement := "INSERT INTO river_job (kind, args, max_attempts, state, finalized_at) VALUES ('old', '{}', 1, '" + state + "', $1)"
		must(site.Store.Pool().ExecContext(t.Context(), statement, time.Now().UTC().Add(-age)))(t)
	}
	site.RunJobs()
	eventually(t, "the old jobs are gone", func() bool {
		return len(storetest.Rows(t, site.Store, "SELECT id FROM river_job WHERE kind = 'old'")) == 0
	})
}

func TestAdminsSeeEachOthersActions(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	ctx, admin, user := t.Context(), site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com")
	_, _, err := site.Accounts.CreateKey(ctx, user.User, account.NewKey{Name: "Marker key", Access: account.PresetRead(), ByCommand: true})
	check(t, err)
	createKey(t, site, user.User, "Marker of their own")
	admin.Get("/admin").Follow(user.Email).Form(`form[action$="/quota"]`).Set("quota", "40").Submit()
	admin.Get("/admin/allowlist").Form("/admin/allowlist").Set("entry", "example.org").Submit()
	admin.Get("/admin/server").Form("/admin/server").Set("raw").Submit()
	admin.Get("/admin/coach").Form("/admin/coach").Set("weather").Set("research").Submit()
	site.Vendors.Setenv("MUSETTE_WITHINGS_CLIENT_SECRET", "")
	admin.Get("/admin/connections/withings").Form("/admin/connections/withings").Set("client_secret", "Marker secret").Submit()
	// A refused change is no action.
	confirm(admin.Get("/admin").Follow(admin.Email), "Disable").Want(http.StatusConflict)

	page := admin.Get("/admin").Follow("Log").WantNone("Marker", "disabled")
	wantText(t, page, "#actions",
		"The operator created a key for athlete@example.com, by command.",
		"admin@example.com set the daily quota of athlete@example.com to 40.",
		"admin@example.com put @example.org on the allowlist.",
		"changes on, raw data off.", "weather off, research off.", "saved the settings for Withings.")
	wantCount(t, page, "#actions li", 8)

	var list strings.Builder
	for i := range account.PageSize {
		list.WriteString(strings.Repeat("a", i+1) + "@example.net ")
	}
	must(site.Accounts.Invite(ctx, admin.User, list.String()))(t)
	wantCount(t, admin.Get("/admin/log").Want(http.StatusOK, "invited a@example.net.").Follow("Older actions"), "#actions li", 8)
}
