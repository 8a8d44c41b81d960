package withings_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/internal/tools/withings"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

// athlete is a user in Los Angeles, where it is 03:00 on 15 June 2026, whose
// account has been synced, and their agent.
type athlete struct {
	toolstest.Agent
	vendor withingstest.Vendor
	rig    *syncertest.Rig
}

func newAthlete(t *testing.T, seed withingssim.Account) athlete {
	t.Parallel()
	clock := syncertest.NewClock()
	vendor := withingstest.Serve(t, withingssim.Config{Now: clock.Now, PageSize: 50, PerMinute: -1}, seed)
	rig := vendor.Rig(t, clock, "")
	vendor.Connect(rig, seed.UserID)
	rig.Sync(fitness.ProviderWithings)

	server, err := tools.New(rig.Accounts, rig.Log, "test", withings.Tools(rig.History, rig.Connections)...)
	rig.Must(err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := rig.Accounts.Authenticate(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		server.Serve(w, r, tools.Call{Caller: caller, SiteURL: "https://musette.example"})
	}))
	t.Cleanup(site.Close)
	a := athlete{toolstest.Agent{T: t, URL: site.URL + "/mcp"}, vendor, rig}
	return a.as(rig.User)
}

// as returns the same site with another user's agent.
func (a athlete) as(user account.User) athlete {
	a.Key = accounttest.Key(a.T, a.rig.Accounts, user, account.Access{Toolsets: []account.Toolset{account.Withings}})
	return a
}

func (a athlete) call(tool, arguments string) toolstest.Object {
	a.T.Helper()
	return a.Call("withings_"+tool, arguments).Object
}

// want compares a part of a result with JSON text.
func (a athlete) want(got any, want string) {
	a.T.Helper()
	text, err := json.Marshal(got)
	a.rig.Must(err)
	var values [2]any
	a.rig.Must(json.Unmarshal(text, &values[0]))
	a.rig.Must(json.Unmarshal([]byte(want), &values[1]))
	if !cmp.Equal(values[0], values[1]) {
		a.T.Errorf("got  %s\nwant %s", text, want)
	}
}

// wantTable compares a table with its columns and rows as one JSON list.
func (a athlete) wantTable(table any, want string) {
	a.T.Helper()
	a.want(append([]any{at(table, "columns")}, at(table, "rows").([]any)...), want)
}

// at follows keys and indexes into a result.
func at(value any, path ...any) any {
	for _, step := range path {
		if key, isKey := step.(string); isKey {
			value = value.(toolstest.Object)[key]
		} else {
			value = value.([]any)[step.(int)]
		}
	}
	return value
}
