package web_test

import (
	"net/http"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/web/webtest"
)

func TestOverviewLeadsFromStepToStep(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	wantStep := func(title string) {
		t.Helper()
		wantText(t, user.Get("/"), "#steps [aria-current] strong", title)
	}
	wantStep("Bring in your history")
	for _, address := range []string{"/", "/activities", "/coverage"} {
		user.Get(address).Want(http.StatusOK).Follow("Import files").WantPath("/imports")
		user.Get(address).Follow("Connect an account").WantPath("/connections")
	}

	addWorkouts(t, site, user, fittest.Workout{Name: "Openers", Seconds: 60}.Bytes(t))
	wantCount(t, user.Get("/"), `#steps [aria-current] a[href="/start"]`, 1)
	grant, key := createKey(t, site, user.User, "Agent")
	wantStep("Connect your agent")

	recordCall(t, site, key, "list_activities", account.OutcomeOK)
	page := user.Get("/").Want(http.StatusOK, "Show my last ten rides", "1 of 1,000 calls used", "1 active day from 6 Nov 2023 to 4 May 2024")
	wantCount(t, page, "#steps, #readiness", 0)
	wantCount(t, page, ".weeks rect.one", 1)
	page.Follow("Openers").Want(http.StatusOK, "Sources")

	check(t, site.Accounts.RevokeGrant(t.Context(), user.User, grant.ID))
	wantStep("Connect your agent")
}
