package core_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/tools/toolstest"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

// Agents depend on these listings, so a change must show in review.
func TestListingsMatchTheirSnapshots(t *testing.T) {
	listed := newAthlete(t).with(account.PresetEverything()).Tools()
	if snapshots, _ := filepath.Glob("testdata/*.json"); len(snapshots) != len(listed) && !*update {
		t.Errorf("%d tools for the snapshots %q", len(listed), snapshots)
	}
	for _, tool := range listed {
		path := fmt.Sprintf("testdata/%s.json", tool["name"])
		got, err := json.MarshalIndent(tool, "", "  ")
		if got = append(got, '\n'); err == nil && *update {
			err = os.WriteFile(path, got, 0o644)
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v; if the change is meant, run with -update\n%s", path, err, diff)
		}
		for _, refused := range []string{`"type": [`, `"oneOf"`, `"anyOf"`, `"allOf"`, `"$ref"`} {
			if strings.Contains(string(got), refused) {
				t.Errorf("%s has %s, which some clients refuse", path, refused)
			}
		}
		if tool["name"] == "list_activities" {
			orders, _ := json.Marshal(history.Orders())
			wantJSON(t, tool["inputSchema"].(toolstest.Object)["properties"].(toolstest.Object)["sort"].(toolstest.Object)["enum"], string(orders))
		}
	}
}

// Every tool is called by the owner, by another user and by an admin, with the
// owner's ids. A new tool fails here until it has a row.
func TestNoToolReachesAnotherUsersData(t *testing.T) {
	owner := newAthlete(t)
	id := owner.load(gpxtest.Activity{Name: "Secret hill", Device: "Secret watch", HeartRate: 171, SpeedMps: 3, Seconds: 20}.Bytes())
	recent := owner.add(ingest.Session{Start: june(14), Sport: fitness.Running, Duration: 4321 * time.Second, DistanceM: new(10000.0)})
	owner.set(fitness.ThresholdPower, fitness.Cycling, june(1), 287)
	owner.send(healthExport(reading("StepCount", 7319, "count", 15, 1, 1), reading("StepCount", 50, "count", 14, 1, 1), slept("AsleepCore", 15, -4, 1.25)))
	byID := `{"id":"` + id + `"}`
	calls := map[string]struct{ arguments, secret string }{
		"get_data_coverage":    {`{}`, "Secret watch"},
		"list_activities":      {`{"search":"hill"}`, "Secret hill"},
		"get_activity":         {byID, "Secret hill"},
		"get_activity_samples": {byID, "171,"},
		"call_read_tool":       {`{"name":"get_activity","arguments":` + byID + `}`, "Secret hill"},
		"get_sleep":            {`{}`, ",315,"},
		"get_wellness":         {`{"metrics":["steps"]}`, "7319"},
		"get_intraday":         {`{"metrics":["steps"]}`, "7319"},
		"get_training_load":    {`{}`, `"last_activity":"2026-06-14"`},
		"get_training_summary": {`{}`, "4321"},
		"get_best_efforts":     {`{}`, recent},
		"get_readiness":        {`{}`, ":315,"},
		"get_thresholds":       {`{}`, "287"},
		"correlate":            {`{"x":"steps","y":"asleep_min"}`, `"n":1,`},
		// These two give no athlete's data of their own.
		"search_tools":    {`{}`, ""},
		"call_write_tool": {`{"name":"get_activity","arguments":` + byID + `}`, ""},
	}
	everything := owner.with(account.PresetEverything())
	if diff := cmp.Diff(slices.Sorted(maps.Keys(calls)), everything.ToolNames()); diff != "" {
		t.Fatalf("every tool needs a row:\n%s", diff)
	}
	stranger, admin := addAthlete(t, owner.site, "stranger@example.com"), owner
	stranger.load(gpxtest.Activity{Name: "Own hill", HeartRate: 99, SpeedMps: 3, Seconds: 20}.Bytes())
	admin.user = accounttest.Admin(t, owner.site.Accounts, "admin@example.com")
	others := []toolstest.Agent{stranger.with(account.PresetEverything()), admin.with(account.PresetEverything())}

	for tool, call := range calls {
		if got := everything.Try(tool, call.arguments).Text; !strings.Contains(got, call.secret) {
			t.Errorf("%s does not show %q even to its owner: %s", tool, call.secret, got)
		}
		for _, other := range others {
			got := other.Try(tool, call.arguments)
			if strings.Contains(got.Text, "Secret") || strings.Contains(got.Text, id) || call.secret != "" && strings.Contains(got.Text, call.secret) {
				t.Errorf("%s leaks: %s", tool, got.Text)
			}
			if unknown := other.Try(tool, strings.ReplaceAll(call.arguments, id, "nosuchid")); unknown.Message != got.Message {
				t.Errorf("%s tells that the id exists: %s", tool, got.Text)
			}
		}
	}
}

func TestCoordinatesNeedThePermission(t *testing.T) {
	a := newAthlete(t)
	// The track runs north from 45° N, and an app has added the position again under its own name.
	track := strings.ReplaceAll(string(gpxtest.Activity{HeartRate: 120, SpeedMps: 2, Seconds: 20}.Bytes()), "<extensions>", "<extensions><HomeLatitude>45.000123</HomeLatitude>")
	id := `"id":"` + a.load([]byte(track)) + `"`
	asks := []string{`{` + id + `}`, `{` + id + `,"channels":["hr_bpm","lat_deg"]}`, `{` + id + `,"channels":["ext_home_latitude"]}`}
	located := a.with(account.Access{Toolsets: []account.Toolset{account.Core}, Location: true})
	for _, ask := range asks {
		if got := located.Call("get_activity_samples", ask).Text; !strings.Contains(got, ",45") {
			t.Errorf("%s has no coordinates with the permission: %s", ask, got)
		}
		if got := a.Try("get_activity_samples", ask); strings.Contains(got.Text, ",45]") || strings.Contains(got.Text, "45.0") || strings.Contains(got.Text, "lat_deg") {
			t.Errorf("%s leaks: %s", ask, got.Text)
		}
	}
	if got := a.Try("get_activity_samples", `{`+id+`,"channels":["lon_deg"]}`); got.Code != "forbidden" || !strings.Contains(got.Message, a.site.URL+"/keys") {
		t.Errorf("got %s", got.Text)
	}
	wantJSON(t, a.Call("get_activity", `{`+id+`}`).Object["channels"], `["hr_bpm","speed_mps","distance_m"]`)
}
