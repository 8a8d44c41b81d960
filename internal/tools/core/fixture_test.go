package core_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web/webtest"
)

// athlete is a user on the real site, with a default key. The site's clock
// stands at 2026-06-15 10:00 UTC.
type athlete struct {
	toolstest.Agent
	site *webtest.Site
	user account.User
}

func newAthlete(t *testing.T) athlete {
	t.Parallel()
	return addAthlete(t, webtest.Start(t), "athlete@example.com")
}

func addAthlete(t *testing.T, site *webtest.Site, email string) athlete {
	a := athlete{site: site, user: accounttest.Add(t, site.Accounts, account.NewUser{Email: email, Timezone: "America/Los_Angeles"})}
	a.Agent = toolstest.Agent{T: t, URL: site.URL + "/mcp"}
	a.Agent = a.with(account.PresetRead())
	return a
}

// with returns an agent with another key of the athlete.
func (a athlete) with(access account.Access) toolstest.Agent {
	a.Key = accounttest.Key(a.T, a.site.Accounts, a.user, access)
	return a.Agent
}

// load imports files and returns the id of the newest activity.
func (a athlete) load(files ...[]byte) string {
	a.T.Helper()
	a.send(files...)
	return toolstest.Column(a.Call("list_activities", `{"limit":1}`).Object, "id")[0].(string)
}

// send imports files.
func (a athlete) send(files ...[]byte) {
	a.T.Helper()
	dir := a.T.TempDir()
	for i, content := range files {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), content, 0o600); err != nil {
			a.T.Fatal(err)
		}
	}
	err := a.site.Ingest.ImportPaths(a.T.Context(), a.user.ID, []string{dir}, "", func(file ingest.File) {
		if file.Verdict == ingest.Failed || file.Verdict == ingest.Skipped {
			a.T.Errorf("%s: %s", file.Path, file.Message)
		}
	})
	if err != nil {
		a.T.Fatal(err)
	}
}

// add types in a session and returns its id.
func (a athlete) add(session ingest.Session) string {
	a.T.Helper()
	id, err := a.site.Ingest.AddSession(a.T.Context(), a.user.ID, session)
	a.must(err)
	return id
}

// set sets one of the athlete's own thresholds.
func (a athlete) set(kind fitness.ThresholdKind, sport fitness.Sport, from time.Time, value float64) {
	a.T.Helper()
	a.must(a.site.Ingest.SetThreshold(a.T.Context(), a.user.ID, fitness.Threshold{Kind: kind, Sport: sport, Day: fitness.DateOf(from), Value: value}))
}

func (a athlete) must(err error) {
	a.T.Helper()
	if err != nil {
		a.T.Fatal(err)
	}
}

// june is 10:00 on a day of June 2026 where the athlete lives; days up to 0 lie in May and before.
func june(day int) time.Time {
	return time.Date(2026, 6, day, 10, 0, 0, 0, time.FixedZone("", -7*3600))
}

// march is 18:00 UTC on a day of March 2026; later days run on into April.
func march(day int) time.Time { return time.Date(2026, 3, day, 18, 0, 0, 0, time.UTC) }

// wantJSON compares a part of a result with JSON text.
func wantJSON(t *testing.T, got any, want string) {
	t.Helper()
	var gotValue, wantValue any
	text, err := json.Marshal(got)
	if err != nil || json.Unmarshal(text, &gotValue) != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(want), &wantValue); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(wantValue, gotValue); diff != "" {
		t.Errorf("got %s\n%s", text, diff)
	}
}
