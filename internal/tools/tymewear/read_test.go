package tymewear_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/simulator"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
)

// One world serves all that changes nothing.
func TestReading(t *testing.T) {
	w := newWorld(t)
	w.part("listings", listingsMatchTheirSnapshots)
	w.part("permissions", permissionsDecide)
	w.part("strangers", strangersSeeNothing)
	w.part("power at VT2 in two calls", powerInTwoCalls)
	w.part("the effort ends in the window", effortEndsInTheWindow)
	w.part("a coach's view", anotherAthletesActivity)
	w.part("the store", nothingPrivateIsStored)
	w.part("merging", mergesWithTheBikeComputer)
	w.part("insights", insights)
	w.part("list", list)
	w.part("activity", activity)
	w.part("account", accountTools)
	w.part("analysis", analysisOfSources)
	w.part("stream", stream)
	w.part("intervals", intervals)
	w.part("raw", raw)
	w.part("exports", exports)
	w.part("gates", gates)
	w.part("outage", outage)
	w.part("bad arguments", badArguments)
}

func powerInTwoCalls(w world) {
	last := w.call("tw_get_activities", `"activity_types":["test"],"limit":1`).want(`results.0.name "Garage ramp"`, `total 2`)
	w.call("tw_compute_power_at_threshold", of(last.at("results.0.id").(string))).want(
		`power_at_threshold.vt2 {"at_seconds":200,"power_watts":300,"samples":31,"speed_mps":8,"hr_bpm":150.1,"ventilation_lpm":130,"sources":{
			"power_watts":"Garmin Edge 530 (FIT)","speed_mps":"Garmin Edge 530 (FIT)","hr_bpm":"Tyme Wear","ventilation_lpm":"Tyme Wear"}}`,
		`power_at_threshold.vt1.power_watts 200`, `power_at_threshold.fatmax null`, `truncated_test false`, `ve_targets.vt1 58`, `ve_targets.vt2 null`)

	// The bike computer began at 20 s, and the phone's power does not fill the window.
	w.call("tw_compute_power_at_threshold", of(rampID), `"window_seconds":100`).want(`power_at_threshold.vt1.power_watts 210`, `power_at_threshold.vt1.samples 181`)
	w.call("tw_compute_power_at_threshold", of(rampID), `"window_seconds":0`).want(`power_at_threshold.vt2.samples 1`)
	w.call("tw_compute_power_at_threshold", of(rampID), `"power_samples":[[184,999],[185,250],[200,null],[215,250.5],[216,999]]`).want(
		`power_at_threshold.vt2.power_watts 250.2`, `power_at_threshold.vt2.samples 2`, `power_at_threshold.vt2.sources.power_watts "power_samples"`,
		`power_at_threshold.vt1.power_watts null`)
	w.call("tw_compute_power_at_threshold", of(runID)).want(
		`power_at_threshold.vt1.pace_s_per_km 250`, `power_at_threshold.vt1.power_watts null`, `power_at_threshold.vt1.ventilation_lpm null`,
		`frozen.0 {"channel":"ventilation","start_seconds":20,"end_seconds":219}`, `truncated_test true`)
	if note, _ := w.call("tw_compute_power_at_threshold", of(rideID)).want(`power_at_threshold {}`).at("note").(string); !strings.Contains(note, "only in a test") {
		w.t.Errorf("a ride's note is %q", note)
	}
}

func effortEndsInTheWindow(w world) {
	test := ride()
	test.ID, test.Test, test.VO2Max = tymewearsim.ActivityID(5), true, &tymewearsim.Threshold{AtSecond: 119}
	w.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = append(a.Activities, test) })
	defer w.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = a.Activities[:3] })
	got := w.call("tw_compute_power_at_threshold", of(test.ID)).want(`power_at_threshold.vo2max.power_watts 203.2`)
	if !strings.Contains(got.Text, "power_w averaged 300 up to the threshold and 100 after") {
		w.t.Errorf("no caution in %s", got.Text)
	}
}

func anotherAthletesActivity(w world) {
	test := ramp()
	test.ID = tymewearsim.ActivityID(6)
	w.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = append(a.Activities, test) })
	defer w.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = a.Activities[:3] })
	w.call("tw_get_activity_insights", of(test.ID)).want(`ve_targets.vt1 58`)

	w.faults.Script(func(int, *http.Request) simulator.Fault {
		return func(out http.ResponseWriter, r *http.Request, vendor http.Handler) {
			reply := httptest.NewRecorder()
			vendor.ServeHTTP(reply, r)
			out.WriteHeader(reply.Code)
			_, _ = out.Write(regexp.MustCompile(`"user":\d+`).ReplaceAll(reply.Body.Bytes(), []byte(`"user":5`)))
		}
	})
	w.call("tw_get_activity_insights", of(test.ID)).want(`thresholds.VT1.ve 62.5`, `ve_targets.vt1 null`)
}

func nothingPrivateIsStored(w world) {
	for _, kind := range []string{tw.KindProfile, tw.KindZones, tw.KindRow, tw.KindActivity} {
		documents, err := w.History.Documents(w.t.Context(), history.Viewer{User: w.User.ID}, fitness.ProviderTymeWear, kind, fitness.FirstDate, fitness.LastDate)
		if err != nil || len(documents) == 0 {
			w.t.Fatalf("no %s is stored: %v", kind, err)
		}
		w.wantNoCanary("a stored "+kind, string(documents[0].Content))
	}
}

func mergesWithTheBikeComputer(w world) {
	id := `"id":"` + w.call("tw_get_activity_insights", of(rampID)).at("merged_activity_ids.0").(string) + `"`
	w.call("list_activities").want(`rows.# 3`)
	w.call("get_activity", id).want(`timer_s 275`, `distance_m 2200`, `avg_power_w 259`, `name "Garage ramp"`, `start "2026-06-10T10:00:20+02:00"`)
	w.call("get_activity_samples", id, `"channels":["ventilation_lpm","power_w","hr_bpm"],"from_s":180,"to_s":180`).want(
		`columns ["t_s","ventilation_lpm","power_w","hr_bpm"]`, `rows [[180,130,300,150]]`)
}

func insights(w world) {
	w.call("tw_get_activity_insights", of(rampID)).want(
		`name "Garage ramp"`, `sport "Bike"`, `started_at "2026-06-10T08:00:00Z"`, `fitness_level "Trained"`, `truncated_test false`, `ve_curve_available true`,
		`timestamps {"utc":"2026-06-10T08:00:00Z","local":"2026-06-10T10:00:00+02:00","source":"unix_timestamp","tz_name":"CEST","offset_minutes":120,
			"consistency":{"state":"conflict","delta_seconds":7200}}`,
		`thresholds.VT1.ve 62.5`, `thresholds.VT1.hr 135`, `thresholds.VT1.confidence "high"`, `thresholds.VT1.steady_state_power_w 180.2`,
		`thresholds.VT1.metrics.ve.source_path "thresholds_zone.VT1.VE"`, `thresholds.Endurance null`, `thresholds._quality null`,
		`breakpoints.vt2.time "03:20"`, `breakpoints.vt2.displayed_power_w 270`, `breakpoints.vt2.instant_power_w 277`,
		`breakpoints.fatmax.availability.reason "threshold_not_detected"`, `detected_breakpoints.vt2.power_watts 300`,
		`quality.fit_r2 0.95`, `model_input_bounds.values.HR_max 188`, `metrics.energy.value 50`,
		`raw_channel_completeness.ext_hr {"state":"observed","length":20}`, `raw_channel_completeness.ext_bike_power.state "reported_empty"`)
	w.call("tw_get_activity_insights", of(runID)).want(`truncated_test true`, `thresholds.VT1.confidence "medium"`, `frozen.0.channel "ventilation"`, `ve_targets.vt1 null`)
	w.call("tw_get_activity_insights", of(rideID)).want(`truncated_test false`, `breakpoints.vt1.availability.reason "normal_activity"`, `frozen null`)
}

func list(w world) {
	first := w.call("tw_get_activities", `"limit":2`).want(quoted("results.0.id", rampID), quoted("results.1.id", runID), `results.# 2`,
		`results.0.started_at "2026-06-10T10:00:00+02:00"`, `results.0.pinned true`, `results.0.kind "test"`, `total 3`)
	w.call("tw_get_activities", `"cursor":"`+first.at("next").(string)+`"`).want(`results.# 1`, quoted("results.0.id", rideID), `next null`)
	for filter, count := range map[string]string{
		`"sport":1`: "1", `"sport":"2"`: "2", `"sport":1,"sports":[]`: "3", `"sport":1,"sports":["2"]`: "2", `"sport":"","pro_team":"","user_id":""`: "3",
		`"activity_types":["0"]`: "1", `"search":"LAKE"`: "1", `"search":"threshold"`: "2", `"search":"nothing"`: "0",
	} {
		w.call("tw_get_activities", filter).want(`results.# `+count, `total `+count)
	}
	for _, bare := range []bool{false, true} {
		w.sim.SetVariants(tymewearsim.Variants{BareCursor: bare})
		team := w.call("tw_get_activities", `"pro_team":4,"limit":1,"sport":2`).want(quoted("results.0.id", rampID), `total null`)
		w.call("tw_get_activities", `"pro_team":4,"sport":2,"cursor":"`+team.at("next").(string)+`"`).want(quoted("results.0.id", rideID), `next null`)
	}
	w.refuses(fitness.Forbidden, "does not allow", "tw_get_activities", `"user_id":5`)
}

func activity(w world) {
	w.call("tw_get_activity", of(rampID)).want(quoted("id", rampID), `time_stamp "2026-06-10T10:00:00+02:00"`, `x null`, `_omitted_fields.x {"type":"list","length":10}`,
		`new_zone_vt1_metrics.# 28`, `new_zone_vt1_metrics.24 "190"`, `third_party_activities.0.partner "INTERVALS_ICU"`, `_omitted_fields.access_token null`)
	w.call("tw_get_activity", of(rampID), `"include":["weather","ext_hr","owner","gps"]`).want(`weather.temperature 18`, `ext_hr.1 30.01`, `_omitted_fields.ext_hr null`)
	w.call("tw_get_activity_workout_zone_detection", of(rampID), `"include":["transition_points_zone"]`).want(
		`available true`, `thresholds_zone.VT2.VE 95`, `transition_points_zone [112]`, `_omitted_fields.times_zone.length 20`)
	w.call("tw_get_activity_status", of(rampID)).want(quoted("id", rampID), `algo_status "success"`)
	for _, form := range []string{"id", "activity_id", "activity.id", "activity.activity_id"} {
		w.sim.SetVariants(tymewearsim.Variants{PinnedAs: form})
		w.call("tw_get_pinned_activity").want(quoted("activity_id", rampID), `activity.name "Garage ramp"`)
	}

	const points = 1500
	w.sim.SetVariants(tymewearsim.Variants{HeavyPoints: points})
	located, got, pages := w.withLocation(), 0.0, 0
	for cursor := any(""); cursor != nil; pages++ {
		page := located.call("tw_get_activity", of(rampID), `"include":["x"],"cursor":"`+cursor.(string)+`"`).
			want(`new_zone_vt1_metrics.24 "190"`, fmt.Sprint(`x.9.0 `, (3000+got)/100))
		got, cursor = got+page.at("x.9.#").(float64), page.at("next_cursor")
	}
	if got != points || pages < 2 {
		w.t.Errorf("%d pages gave %v of %d points", pages, got, points)
	}
}

func accountTools(w world) {
	w.call("tw_auth_status").want(`status "authenticated"`, `user_type "trainee"`, `subscription_tier "paid"`)
	w.call("tw_get_profile").want(`weight 61.5`, `bike_ve_target_vt1 58`, `bike_ve_target_vt2 null`, `raw_data_access true`, `external_accounts.GARMIN "2025-01-05T10:00:00Z"`)
	w.call("tw_get_ve_targets").want(`availability.reason "thresholds_include_power_ve_hr"`, `bike.vt1 58`, quoted("pinned_activity.activity_id", rampID),
		`current_zones.bike.levels.vt1 {"ve":64,"hr":137}`, `current_zones.bike.first_seen "2026-06-15"`, `current_zones.running null`,
		`thresholds.bike.vt1 {"ve":58,"hr":135,"power_w":180.2,"sources":{"ve":"athlete_profile","hr":"pinned_activity","power_w":"pinned_activity"}}`,
		`thresholds.bike.vt2.ve 95`, `thresholds.running.vt1.ve null`)
	w.call("tw_get_zone_distribution").want(`seconds {"Zone 1":307,"Zone 2":513}`)
	w.call("tw_get_max_value_detections").want(`data.0.id 71`, `data.0.value 191`)
	w.call("tw_get_resting_max_values").want(`available true`, `hr_rest.value 44`, `hr_max.value 188`)
	for _, byID := range []bool{false, true} {
		w.sim.SetVariants(tymewearsim.Variants{PlansByID: byID})
		w.call("tw_get_training_plan").want(`available true`, `period "2026-06-15"`, `workouts.1.name "VT2 intervals"`)
	}
	w.call("tw_get_training_plan_by_date", `"date":"2026-07-01"`).want(`period "2026-07-01"`)
	w.call("tw_get_training_plan_by_week", `"week":"2026-W09"`).want(`period "2026-W09"`)
	w.call("tw_get_training_plan_history").want(`available true`, `data.0.weeks 8`)
	w.call("tw_get_training_plan_config").want(`days_per_week 5`)
	w.call("tw_get_training_plan_preview").want(`name "Build"`)
	w.call("tw_get_workout_recommendation").want(`minutes 45`)
	w.call("tw_get_integrations").want(`data.1.id "intervals-icu"`, `data.1.is_connected true`)
	w.call("tw_get_integration", `"integration_id":"garmin"`).want(`available true`, `slug "garmin"`)
	w.call("tw_get_integration_health", `"integration_id":"garmin"`).want(`connection_state "connected"`, `ingestion_state "healthy"`, `auth_state "unknown"`,
		`availability.reason "current_snapshot_incomplete"`, `error.present false`, `checked true`)
	w.call("tw_get_integration_health", `"integration_id":"intervals-icu"`).want(`ingestion_state "error"`, `error {"present":true}`)
	w.call("tw_get_subscription_status").want(`available true`, `tier "paid"`)
	w.call("tw_get_subscription_plans").want(`data.1.price 150`)
}

func gates(w world) {
	w.sim.Change(email, func(a *tymewearsim.Account) { a.RawAccess, a.Subscribed = false, false })
	defer w.sim.Change(email, func(a *tymewearsim.Account) { a.RawAccess, a.Subscribed = true, true })
	located := w.withLocation()
	for _, html := range []bool{false, true} {
		w.sim.SetVariants(tymewearsim.Variants{HTMLErrors: html})
		w.call("tw_get_training_plan").want(`available false`, `reason "subscription_required"`, `status_code 403`, `availability.state "permission_denied"`)
		w.call("tw_get_processed_data", of(rideID)).want(`available false`, `reason "processed_data_not_available"`, `status_code 404`, `availability.state "unavailable"`)
		w.call("tw_get_new_processed_data", of(rideID)).want(`reason "new_processed_data_not_available"`)
		w.call("tw_get_activity_strap_files", of(rideID)).want(`reason "raw_data_access_disabled"`)
		located.call("tw_export_activity_strap_files", of(rideID)).want(`reason "raw_data_access_disabled"`, `download_url null`)
		w.call("tw_get_integration", `"integration_id":"polar"`).want(`reason "not_found"`)
		w.call("tw_get_integration_health", `"integration_id":"polar"`).want(`reason "integration_not_configured"`, `checked false`)
		w.refuses(fitness.NotFound, "tw_get_activities", "tw_get_activity", of(tymewearsim.ActivityID(9)))
		w.refuses(fitness.NotFound, "no such thing", "tw_get_activity_status", of(tymewearsim.ActivityID(9)))
	}
	w.sim.SetVariants(tymewearsim.Variants{StrapStatus: http.StatusNotFound})
	w.call("tw_get_activity_strap_files", of(rideID)).want(`reason "not_found"`)
	w.call("tw_get_activity_analysis", of(rideID), `"limit":1`).want(`availability.reason "partial_analysis_available"`, `channels.ventilation.source "fit_export"`)
}

func outage(w world) {
	w.faults.Script(func(int, *http.Request) simulator.Fault { return simulator.HTML(http.StatusBadGateway) })
	w.call("tw_get_activities").want(`results.# 3`)
	w.call("tw_get_profile").want(`weight 61.5`)
	w.call("tw_get_ve_targets").want(`current_zones.bike.levels.vt2.ve 97`)
	w.call("tw_get_activity", of(rampID)).want(`new_zone_vt2 "03:20"`)
	w.call("tw_get_activity_workout_zone_detection", of(rampID)).want(`thresholds_zone.VT2.HR 160`)
	w.call("tw_compute_power_at_threshold", of(rampID)).want(`power_at_threshold.vt2.power_watts 300`)
	w.call("tw_get_activity_analysis", of(rideID), `"limit":1`).want(`capabilities.processed_data.reason "upstream_unavailable"`, `raw_samples.data.0.ventilation 40`)
	w.withLocation().call("tw_export_fit", of(rideID)).want(`format "fit"`)
	w.call("tw_auth_status").want(`status "error"`, `message "Tyme Wear answered with status 502."`)
	w.refuses(fitness.Unavailable, "status 502", "tw_get_training_plan")
}

func badArguments(w world) {
	before := len(w.faults.Requests())
	for _, id := range []string{"", " " + rideID, "..", "a/b", `a\\b`, "a?b", "a#b", "%252e%252e"} {
		w.refuses(fitness.Invalid, "activity_id", "tw_get_activity_status", of(id))
	}
	for _, tc := range []struct{ tool, members, words string }{
		{"tw_get_activities", `"limit":1001`, "1000"},
		{"tw_get_activities", `"sport":"bike"`, "sport"},
		{"tw_get_activities", `"pro_team":true`, "pro_team"},
		{"tw_get_activities", `"sports":2`, "a list"},
		{"tw_compute_power_at_threshold", of(rampID) + `,"power_samples":"200"`, "a list"},
		{"tw_get_activities", `"cursor":"bm8"`, "cursor"},
		{"tw_get_integration", `"integration_id":"a/b"`, "integration_id"},
		{"tw_get_training_plan_by_week", `"week":"2026-W54"`, "ISO week"},
		{"tw_update_profile", ``, "at least one"},
		{"tw_update_profile", `"height":1700`, "300"},
		{"tw_respond_max_value", `"detection_id":71`, "accept"},
		{"tw_get_activity", of(rideID) + `,"include":["nothing"]`, "_omitted_fields"},
		{"tw_compute_power_at_threshold", of(rampID) + `,"power_samples":[[1]]`, "Item 1"},
		{"tw_compute_power_at_threshold", of(rampID) + `,"window_seconds":121`, "120"},
		{"tw_get_activity_analysis", of(rideID) + `,"limit":"5"`, "whole number"},
		{"tw_get_activity_analysis", of(rideID) + `,"channels":[]`, "1 to 32"},
		{"tw_get_activity_analysis", of(rideID) + `,"channels":["position_lat"]`, "include_location"},
		{"tw_get_activity_stream", of(rideID) + `,"start_seconds":5,"end_seconds":4`, "Swap"},
		{"tw_get_activity_stream", of(rideID) + `,"channels":["speed"]`, "1 to 6"},
		{"tw_get_activity_intervals", of(rideID), "Give intervals"},
		{"tw_get_activity_intervals", of(rideID) + `,"detect":"power"`, "work_power_w"},
		{"tw_get_activity_intervals", of(rideID) + `,"intervals":[{"start_seconds":5,"end_seconds":4}]`, "Interval 1"},
		{"tw_get_activity_intervals", of(rideID) + `,"intervals":[{"start_seconds":5,"label":null}]`, "intervals[0].end_seconds is required"},
		{"tw_get_processed_data", of(rideID) + `,"window_start":1`, "mode window"},
		{"tw_get_processed_data", of(rideID) + `,"mode":"window","window_start":1`, "window_end"},
	} {
		w.refuses(fitness.Invalid, tc.words, tc.tool, tc.members)
	}
	if sent := w.faults.Requests()[before:]; len(sent) > 0 {
		w.t.Errorf("bad arguments reached Tyme Wear: %q", sent)
	}
}
