package tymewear_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
	"github.com/musette/musette/internal/tools/toolstest"
)

// No sync runs here, so what the reading tools show is what a write has stored.
func TestWriting(t *testing.T) {
	w := newWorld(t)
	holds := func(w world, what string, got, want any) {
		w.t.Helper()
		if diff := gocmp.Diff(want, got); diff != "" {
			w.t.Errorf("the simulator's %s:\n%s", what, diff)
		}
	}

	w.part("profile", func(w world) {
		w.call("tw_update_profile", `"weight":60.2,"units":"imperial"`).want(`weight 60.2`, `id null`)
		held := w.sim.Account(email)
		holds(w, "profile", []any{held.WeightKg, held.HeightCm, held.Units}, []any{60.2, 170.0, "imperial"})
		w.call("tw_get_profile").want(`weight 60.2`, `units "imperial"`)
	})

	w.part("pin", func(w world) {
		before := len(w.faults.Requests())
		w.call("tw_pin_activity", of(runID)).want(`pinned true`)
		holds(w, "pin", w.sim.Account(email).Pinned, runID)
		w.call("tw_get_activities").want(`results.0.pinned false`, `results.1.pinned true`)
		w.call("tw_get_activity", of(runID)).want(`pinned true`)
		w.call("tw_get_ve_targets").want(`thresholds.running.vt1.ve 55`, `availability.reason "thresholds_partial"`)
		w.call("tw_pin_activity", of(runID)).want(`pinned false`)
		holds(w, "pin", w.sim.Account(email).Pinned, "")
		w.call("tw_get_ve_targets").want(`pinned_activity null`, `availability.reason "profile_ve_only"`)
		if slices.Contains(w.faults.Requests()[before:], "GET /v2/api/activities/"+runID+"/") {
			w.t.Error("a pin fetched the detail again")
		}
	})

	w.part("tags", func(w world) {
		w.sim.Change(email, func(a *tymewearsim.Account) { a.Activities[1].VT1.AtSecond = 240 })
		w.call("tw_tag_threshold", of(runID), `"threshold_type":"vt1"`).want(`tagged "vt1"`, `note null`)
		w.call("tw_get_ve_targets").want(`running.vt1 55`)
		w.call("tw_get_activity_insights", of(runID)).want(`breakpoints.vt1.time_seconds 240`)
		w.call("tw_tag_threshold", of(runID), `"threshold_type":"vo2max"`)
		w.call("tw_tag_new_zone", of(rideID), `"zone_type":"vo2max"`).want(quoted("activity_id", rideID))
		holds(w, "tags", w.sim.Account(email).Tags, []tymewearsim.Tag{
			{Route: "tag-vt1", ActivityID: runID}, {Route: "tag-v02max", ActivityID: runID}, {Route: "tag-new-zone-vo2max", ActivityID: rideID},
		})
	})

	w.part("maximum", func(w world) {
		w.call("tw_respond_max_value", `"detection_id":71,"accept":true`).want(`id 71`, `accepted true`)
		w.call("tw_respond_max_value", `"detection_id":72,"accept":false`)
		held := w.sim.Account(email)
		holds(w, "maximum", []any{held.MaxHR, held.Detections[1].Accepted}, []any{191.0, new(false)})
		w.refuses(fitness.Invalid, "refused", "tw_respond_max_value", `"detection_id":71,"accept":false`)
		w.refuses(fitness.NotFound, "no such thing", "tw_respond_max_value", `"detection_id":73,"accept":true`)
	})

	w.part("a lost reply", func(w world) {
		w.faults.Script(func(int, *http.Request) simulator.Fault { return simulator.Cut })
		w.refuses(fitness.Unavailable, "may or may not", "tw_pin_activity", of(rideID))
		holds(w, "pin", w.sim.Account(email).Pinned, rideID)
	})

	w.part("an outage after the change", func(w world) {
		w.faults.Script(func(n int, _ *http.Request) (fault simulator.Fault) {
			if n > 1 {
				fault = simulator.Status(http.StatusBadGateway, 0)
			}
			return fault
		})
		if note, _ := w.call("tw_pin_activity", of(rideID)).at("note").(string); !strings.Contains(note, "do not repeat") {
			w.t.Errorf("the note is %q", note)
		}
		holds(w, "pin", w.sim.Account(email).Pinned, "")
	})

	w.part("a channel that the athlete has marked as bad", func(w world) {
		id := w.call("tw_get_activity_insights", of(rampID)).at("merged_activity_ids.0").(string)
		w.Must(w.Ingest.ExcludeChannels(w.t.Context(), w.User.ID, id, []fitness.Channel{fitness.Power}))
		w.call("tw_compute_power_at_threshold", of(rampID)).want(
			`power_at_threshold.vt2.power_watts null`, `power_at_threshold.vt2.ventilation_lpm 130`, `excluded_channels ["power"]`)
		w.call("tw_get_activity_stream", of(rampID), `"limit":1`).want(`summary.power.sample_count 0`, `excluded_channels ["power"]`)
	})

	w.part("delete", func(w world) {
		w.call("tw_delete_activity", of(rampID)).want(`status "deleted"`, quoted("activity_id", rampID))
		w.sim.SetVariants(tymewearsim.Variants{DeleteWithBody: true})
		w.call("tw_delete_activity", of(runID)).want(`status "deleted"`)
		left := w.sim.Account(email).Activities
		holds(w, "activities", []any{len(left), left[0].ID}, []any{1, rideID})
		w.call("tw_get_activities").want(`results.# 1`)
		holds(w, "merged history", toolstest.Column(w.call("list_activities").Object, "sources"), []any{[]any{"Garmin Edge 530 (FIT)"}, []any{"Tyme Wear"}})
		w.refuses(fitness.NotFound, "no activity", "tw_get_activity_insights", of(rampID))
		w.refuses(fitness.NotFound, "no such thing", "tw_delete_activity", of(rampID))
	})
}
