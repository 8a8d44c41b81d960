package web_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

const pushPath = "/api/health-auto-export"

func stepsPush(day string, steps int) string {
	return fmt.Sprintf(`{"data":{"metrics":[{"name":"step_count","units":"count","data":[{"date":"%s 00:00:00 +0000","qty":%d}]}]}}`, day, steps)
}

func push(client *webtest.Client, body string) *webtest.Page {
	return client.Do(http.MethodPost, pushPath, http.Header{"Content-Type": {"application/json"}}, strings.NewReader(body))
}

func TestSettingUpAPhoneAndPushing(t *testing.T) {
	t.Parallel()
	// No job runs, so what the pages show was there when the push was answered.
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	page := user.Get("/connections").Want(http.StatusOK, "Nothing has been pushed", site.URL+pushPath, "only on the computer that runs Musette", "Export All Health Data")
	key := page.Form("/keys").Submit().TextOf("#key")
	if access := must(site.Accounts.Authenticate(t.Context(), key))(t).Grant.Access; !access.Upload || len(access.Toolsets) > 0 {
		t.Errorf("the key may do %+v", access)
	}

	reply := push(site.WithKey(key), `{"data":{"metrics":[
		{"name":"step_count","units":"count","data":[{"date":"2026-06-14 00:00:00 +0000","qty":8123},{"date":"2026-06-13 00:00:00 +0000","qty":987654321}]},
		{"name":"handwashing","units":"s","data":[{"date":"2026-06-14 00:00:00 +0000","qty":4567}]}]}}`).Want(http.StatusOK).WantNone("8123", "8,123", "987", "4567")
	var receipt fileReply
	check(t, json.Unmarshal([]byte(reply.Body), &receipt))
	if receipt.Verdict != "imported" || receipt.Records != 1 || receipt.ProblemCount != 1 || len(receipt.Problems) != 1 || receipt.Unread["handwashing"] != 1 {
		t.Errorf("the receipt is %s", reply.Body)
	}
	wantText(t, user.Get("/days?date=2026-06-14"), "#steps h3", "8,123")
	user.Get("/connections").Want(http.StatusOK, "The last push came today").Follow("See what it brought").Want(http.StatusOK, "pushes from your phone").
		Follow("Health Auto Export").Want(http.StatusOK, "handwashing").Follow("Undo").Want(http.StatusOK, "the phone goes on pushing")
	site.AddUser("other@example.com").Get("/connections").Want(http.StatusOK, "Nothing has been pushed")
	if quota := must(site.Accounts.Quota(t.Context(), user.User))(t); quota.Used != 0 {
		t.Errorf("a push spent %d calls", quota.Used)
	}
	site.Advance(4 * 24 * time.Hour)
	wantText(t, user.Get("/connections"), "#last-push .warn", "15 Jun", "unlocked")
}

func TestPushesThatAreRefused(t *testing.T) {
	t.Parallel()
	limits := ingest.DefaultLimits()
	limits.FileBytes = 64 << 10
	site := webtest.StartIdle(t, limits)
	user := site.AddUser("athlete@example.com")
	phone, steps := site.WithKey(uploadKey(t, site, user)), stepsPush("2026-06-14", 100)

	push(site.WithKey(accounttest.Key(t, site.Accounts, user.User, account.PresetRead())), steps).Want(http.StatusForbidden, "--upload")
	push(phone, steps[:40]).Want(http.StatusBadRequest, "JSON")
	push(phone, "Date,Steps\n").Want(http.StatusBadRequest, "JSON")
	long := strings.Repeat(" ", 64<<10) + steps
	push(phone, long).Want(http.StatusRequestEntityTooLarge, "64 KiB", "Batch Requests")
	phone.Do(http.MethodPost, pushPath, nil, io.MultiReader(strings.NewReader(long))).Want(http.StatusRequestEntityTooLarge, "Batch Requests")
	if weekly := phone.Do(http.MethodPost, pushPath, http.Header{"Automation-Aggregation": {"Weeks"}}, strings.NewReader(steps)); !strings.Contains(weekly.Body, "week") {
		t.Errorf("a week's total got %d: %s", weekly.Status, weekly.Body)
	}
	user.Get("/wellness").Want(http.StatusOK, "No wellness data yet")
}
