package tymewear_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
	"github.com/musette/musette/internal/tools/toolstest"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

// Agents depend on these listings, so a change must show in review.
func listingsMatchTheirSnapshots(w world) {
	listed := w.with(account.Access{Toolsets: []account.Toolset{account.Tymewear}, Write: []account.Toolset{account.Tymewear}, Raw: true, Location: true}).agent().Tools()
	if snapshots, _ := filepath.Glob("testdata/*.json"); len(listed) != 42 || len(snapshots) != 42 && !*update {
		w.t.Errorf("%d tools and %d snapshots, want 42", len(listed), len(snapshots))
	}
	for _, tool := range listed {
		path := fmt.Sprintf("testdata/%s.json", tool["name"])
		got, err := json.MarshalIndent(tool, "", "  ")
		if got = append(got, '\n'); err == nil && *update {
			err = os.WriteFile(path, got, 0o644)
		}
		want, _ := os.ReadFile(path)
		if diff := gocmp.Diff(string(want), string(got)); err != nil || diff != "" {
			w.t.Errorf("%s: %v; if the change is meant, run with -update\n%s", path, err, diff)
		}
		if untyped := withoutType("", tool["inputSchema"]); len(untyped) > 0 {
			w.t.Errorf("%s gives no plain type for %q, for which a strict client refuses the whole list", path, untyped)
		}
		for _, refused := range []string{`"type": [`, `"items": true`, `"oneOf"`, `"anyOf"`, `"allOf"`, `"$ref"`} {
			if strings.Contains(string(got), refused) {
				w.t.Errorf("%s has %s, which some clients refuse", path, refused)
			}
		}
	}
}

// withoutType lists the paths of a schema that do not have exactly one type.
func withoutType(path string, schema any) (paths []string) {
	described, _ := schema.(toolstest.Object)
	switch kind, _ := described["type"].(string); kind {
	case "":
		return []string{path}
	case "array":
		return withoutType(path+"[]", described["items"])
	}
	properties, _ := described["properties"].(toolstest.Object)
	for name, property := range properties {
		paths = append(paths, withoutType(path+"."+name, property)...)
	}
	return paths
}

func permissionsDecide(w world) {
	only := []account.Toolset{account.Tymewear}
	reader := w.with(account.Access{Toolsets: only})
	reads := reader.agent().ToolNames()
	if len(reads) != 28 {
		w.t.Errorf("a reader has %d tools", len(reads))
	}
	const raw = "tw_get_activity_logs tw_get_activity_strap_files tw_get_new_processed_data tw_get_processed_data"
	for want, access := range map[string]account.Access{
		"":  {Toolsets: only, Location: true},
		raw: {Toolsets: only, Raw: true},
		"tw_export_activity_strap_files tw_export_csv tw_export_csv_full tw_export_fit " + raw:                       {Toolsets: only, Raw: true, Location: true},
		"tw_delete_activity tw_pin_activity tw_respond_max_value tw_tag_new_zone tw_tag_threshold tw_update_profile": {Toolsets: only, Write: only},
	} {
		more := slices.DeleteFunc(w.with(access).agent().ToolNames(), func(name string) bool { return slices.Contains(reads, name) })
		if got := strings.Join(more, " "); got != want {
			w.t.Errorf("%+v adds %q", access, got)
		}
	}
	before := len(w.faults.Requests())
	for _, tool := range []string{"tw_delete_activity", "tw_export_fit", "tw_get_processed_data"} {
		if reply := reader.agent().Post(toolstest.Request(tool, "{"+of(rideID)+"}")); !strings.Contains(reply.Body, `"error"`) {
			w.t.Errorf("a reader can call %s: %s", tool, reply.Body)
		}
	}
	reader.refuses(fitness.Forbidden, "raw permission", "tw_get_activity", of(rideID), `"include":["ext_hr"]`)
	w.refuses(fitness.Forbidden, "location", "tw_get_activity", of(rideID), `"include":["x"]`)
	if sent := w.faults.Requests()[before:]; len(sent) > 0 {
		w.t.Errorf("refused calls reached Tyme Wear: %q", sent)
	}
	w.withLocation().call("tw_get_activity_status", of(rideID)).want(`start_lat 47.376913`)
}

// Every tool is called with the owner's ids, by a user without Tyme Wear and by one with another account there.
func strangersSeeNothing(w world) {
	const other = "other@example.net"
	w.sim.Add(tymewearsim.Account{Email: other, Password: password, RawAccess: true})
	unconnected, connected := w.as("nobody@example.com").withLocation(), w.as("somebody@example.com").withLocation()
	connected.connect(other)
	arguments := map[string]string{
		"activity_id": `"` + rampID + `"`, "date": `"2026-06-15"`, "week": `"2026-W25"`, "integration_id": `"garmin"`, "detect": `"laps"`,
		"threshold_type": `"vt1"`, "zone_type": `"vt1"`, "detection_id": "71", "accept": "true", "weight": "90",
	}
	for _, tool := range connected.agent().Tools() {
		name, members := tool["name"].(string), []string(nil)
		if !strings.HasPrefix(name, "tw_") {
			continue
		}
		for argument := range tool["inputSchema"].(toolstest.Object)["properties"].(toolstest.Object) {
			if value, known := arguments[argument]; known {
				members = append(members, `"`+argument+`":`+value)
			}
		}
		if got := unconnected.try(name, members...); !strings.Contains(got.Text, "Tyme Wear is not connected") {
			w.t.Errorf("%s without a connection: %.300s", name, got.Text)
		}
		got := connected.try(name, members...)
		for _, owners := range []string{"Garage ramp", "62.5", "61.5", `"value":191`, "download_url", "algo_status"} {
			if strings.Contains(got.Text, owners) {
				w.t.Errorf("%s shows %s to another user", name, owners)
			}
		}
	}
	if held := w.sim.Account(email); len(held.Activities) != 3 || held.Pinned != rampID || held.WeightKg != 61.5 || held.Tags != nil || held.Detections[0].Accepted != nil {
		w.t.Error("another user has changed the owner's account")
	}
	connected.call("tw_get_ve_targets").want(`reason "thresholds_not_in_profile"`)
	connected.call("tw_get_pinned_activity").want(`activity_id null`)
}
