package garminsim_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/garmin/garminsim"
)

// The client's tests rely on these refusals to notice its mistakes.
func TestRefusesWhatGarminRefuses(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	sim := garminsim.New(func() time.Time { return now })
	var file map[string]string
	if err := json.Unmarshal([]byte(sim.Add(garminsim.Account{}).TokenFile()), &file); err != nil {
		t.Fatal(err)
	}
	expect := func(what string, want int, r *http.Request) {
		t.Helper()
		reply := httptest.NewRecorder()
		if sim.ServeHTTP(reply, r); reply.Code != want {
			t.Errorf("%s: status %d, want %d", what, reply.Code, want)
		}
	}
	get := func(path string) *http.Request {
		r := httptest.NewRequest(http.MethodGet, path, nil)
		r.Header.Set("Authorization", "Bearer "+file["di_token"])
		return r
	}
	refresh := func() *http.Request {
		form := url.Values{"grant_type": {"refresh_token"}, "client_id": {file["di_client_id"]}, "refresh_token": {file["di_refresh_token"]}}
		r := httptest.NewRequest(http.MethodPost, "/diauth.garmin.com/di-oauth2-service/oauth/token", strings.NewReader(form.Encode()))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.SetBasicAuth(file["di_client_id"], "")
		return r
	}
	const steps = "/usersummary-service/stats/steps/daily/2026-01-01/"
	expect("28 days", 200, get("/connectapi.garmin.com"+steps+"2026-01-28"))
	expect("29 days", 400, get("/connectapi.garmin.com"+steps+"2026-01-29"))
	expect("the other region", 401, get("/connectapi.garmin.cn"+steps+"2026-01-28"))
	expect("no HRV", 204, get("/connectapi.garmin.com/hrv-service/hrv/2026-01-01"))
	expect("another's name", 403, get("/connectapi.garmin.com/personalrecord-service/personalrecord/prs/other"))
	sim.Set(garminsim.Switches{PerMinute: 1})
	expect("too many", 429, get("/connectapi.garmin.com"+steps+"2026-01-28"))
	now = now.Add(24 * time.Hour)
	expect("an old token", 401, get("/connectapi.garmin.com"+steps+"2026-01-28"))
	expect("a refresh", 200, refresh())
	expect("the same again", 400, refresh())
}
