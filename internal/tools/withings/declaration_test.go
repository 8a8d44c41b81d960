package withings_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

var update = flag.Bool("update", false, "rewrite the snapshot in testdata")

// Agents depend on the listing, so a change must show in review.
func checkListing(a athlete) {
	const path = "testdata/tools.json"
	got, err := json.MarshalIndent(a.Tools(), "", "  ")
	if got = append(got, '\n'); err == nil && *update {
		err = os.WriteFile(path, got, 0o644)
	}
	want, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		a.T.Errorf("%v; if the change is meant, run with -update\n%s", err, diff)
	}
	for _, refused := range []string{`"type": [`, `"oneOf"`, `"anyOf"`, `"allOf"`, `"$ref"`} {
		if strings.Contains(string(got), refused) {
			a.T.Errorf("the listing has %s, which some clients refuse", refused)
		}
	}
}

// Every tool is called by the owner, by a user with another Withings account and
// by an admin without one, with the owner's ids. A new tool fails here until it has a row.
func checkNoToolReachesAnotherUser(owner athlete) {
	t := owner.T
	nights := `{"startdate":"2026-06-13","enddate":"2026-06-15"}`
	calls := map[string]struct{ arguments, secret string }{
		"withings_get_measures":          {`{}`, "71.25"},
		"withings_get_activity":          {`{}`, "9137"},
		"withings_get_intraday_activity": {`{"startdate":"2026-06-13","max_points":1}`, "180"},
		"withings_get_workouts":          {`{}`, "8231"},
		"withings_get_sleep":             {nights, "Sleep mat"},
		"withings_get_hrv":               {nights, "Sleep mat"},
		"withings_get_sleep_summary":     {`{}`, "27600"},
		"withings_list_heart_records":    {`{}`, "7701"},
		"withings_get_heart_signal":      {`{"signalid":"7701","with_filtered":true,"max_points":1}`, "1200"},
		"withings_list_stetho_records":   {`{}`, "8801"},
		"withings_get_stetho_signal":     {`{"signalid":"8801","max_points":1}`, "32256"},
		"withings_get_user_devices":      {`{}`, "Body Scan"},
		"withings_get_user_goals":        {`{}`, "12345"},
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(calls)), owner.ToolNames()); diff != "" {
		t.Fatalf("every tool needs a row:\n%s", diff)
	}
	second := owner.rig.As(owner.rig.AddUser("stranger@example.com"))
	owner.vendor.Sim.Add(withingssim.Account{UserID: 2})
	owner.vendor.Connect(second, 2)
	second.Sync("withings")
	stranger, admin := owner.as(second.User), owner.as(accounttest.Admin(t, owner.rig.Accounts, "admin@example.com"))

	for tool, call := range calls {
		own := owner.Call(tool, call.arguments).Text
		if !strings.Contains(own, call.secret) {
			t.Errorf("%s does not show %q even to its owner: %s", tool, call.secret, own)
		}
		for _, hidden := range []string{fmt.Sprint(withingstest.UserID), "deviceid", "00:24:e4", withingssim.TokenPrefix} {
			if strings.Contains(own, hidden) {
				t.Errorf("%s shows %s", tool, hidden)
			}
		}
		if got := stranger.Try(tool, call.arguments); strings.Contains(got.Text, call.secret) || (got.Code == "not_found") != strings.HasSuffix(tool, "signal") {
			t.Errorf("%s gives a stranger %s", tool, got.Text)
		}
		if got := admin.Try(tool, call.arguments); got.Code != "not_found" || !strings.Contains(got.Message, "/connections/withings") {
			t.Errorf("%s gives a user without a connection %s", tool, got.Text)
		}
	}
}
