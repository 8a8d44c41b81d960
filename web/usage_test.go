package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/web/webtest"
)

func TestUsage(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := accounttest.Add(t, site.Accounts, account.NewUser{Email: "athlete@example.com", Password: accounttest.Password, Timezone: "America/Denver", DailyQuota: 2})
	client := site.SignIn(user.Email)
	// 10:00 UTC is 04:00 in Denver, and midnight UTC is 18:00.
	client.Get("/usage").Want(http.StatusOK, "0 of 2 calls used", "today 18:00 (America/Denver)", "No calls yet", "created your account by command")

	_, key := createKey(t, site, user, "Laptop")
	recordCall(t, site, key, "list_activities", account.OutcomeOK)
	site.Advance(24 * time.Hour)
	recordCall(t, site, key, "get_activity", string(fitness.NotFound))
	client.Get("/usage").Want(http.StatusOK, "1 of 2 calls used", "1 left")
	recordCall(t, site, key, "get_data_coverage", account.OutcomeOK)

	page := client.Get("/usage").Want(http.StatusOK, "2 of 2 calls used", "Used up", "yesterday 04:00", "3 calls in 30 days")
	for selector, want := range map[string]string{
		"#calls tbody tr:nth-child(2) td > *": "get_activity Laptop not found",
		"#calls tbody tr:last-child .hint":    "Laptop ok · 12 ms",
		".day-bars title":                     "15 Jun: 1 call 16 Jun: 2 calls",
	} {
		if got := page.TextOf(selector); got != want {
			t.Errorf("%s is %q, want %q", selector, got, want)
		}
	}
}

func TestUsagePagesThroughCalls(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := accounttest.Add(t, site.Accounts, account.NewUser{Email: "athlete@example.com", Password: accounttest.Password, DailyQuota: account.Unlimited})
	_, key := createKey(t, site, user, "Laptop")
	recordCall(t, site, key, "first_tool", account.OutcomeOK)
	for range account.PageSize {
		recordCall(t, site, key, "later_tool", account.OutcomeOK)
	}
	site.SignIn(user.Email).Get("/usage?calls=nonsense").Want(http.StatusOK, "with no limit", "later_tool").WantNone("first_tool").
		Follow("Older calls").Want(http.StatusOK, "first_tool").WantNone("later_tool", "Older calls").
		Follow("Newest calls").Want(http.StatusOK, "later_tool")
}
