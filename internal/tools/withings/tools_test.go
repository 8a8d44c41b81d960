package withings_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

func TestToolsOnOneAccount(t *testing.T) {
	shared := newAthlete(t, withingstest.Account())
	run := func(name string, check func(athlete)) {
		t.Run(name, func(t *testing.T) {
			a := shared
			a.T = t
			a.rig.Advance(time.Minute) // for the limit on calls
			check(a)
		})
	}
	run("listing", checkListing)
	run("other users", checkNoToolReachesAnotherUser)
	run("what is not synced is asked live", checkLive)

	shared.vendor.Faults.Script(func(int, *http.Request) simulator.Fault { return simulator.HTML(http.StatusBadGateway) })
	run("measures while Withings is down", checkMeasures)
	run("summaries while it is down", checkSummaries)
	run("nights while it is down", checkNights)
	run("signals while it is down", checkSignals)
	run("refusals", checkRefusals)
}

func checkMeasures(a athlete) {
	// Both of these are on 14 June in UTC.
	a.wantTable(a.call("get_measures", `{"startdate":"2026-06-13","enddate":"2026-06-13"}`),
		`[["time","device","weight_kg","fat_mass_kg","torso_fat_mass_kg","pulse_bpm","left_leg_muscle_mass_kg","type_999"],
		["2026-06-13T23:30:00-07:00","Body Scan",71.25,11,6,61,12.5,4]]`)
	a.wantTable(a.call("get_measures", `{"startdate":"2026-06-14","meastypes":"9, 10"}`),
		`[["time","manual","diastolic_mmhg","systolic_mmhg"],["2026-06-14T00:10:00-07:00",true,79,121]]`)

	weights := a.call("get_measures", `{"meastype":1}`)
	a.wantTable(weights, `[["time","device","weight_kg"],["2026-06-13T23:30:00-07:00","Body Scan",71.25],["2026-06-10T07:00:00+09:00","Body+",70.5]]`)
	a.want([]any{weights["from"], weights["to"], weights["total"], weights["days_with_data"], weights["synced_at"]}, `["2026-05-17","2026-06-15",2,2,"2026-06-15T03:00:00-07:00"]`)
	a.want(toolstest.Column(a.call("get_measures", `{"meastype":1,"lastupdate":0,"offset":1}`), "weight_kg"), `[70.5,75]`)
	a.want(toolstest.Column(a.call("get_measures", fmt.Sprintf(`{"meastype":1,"lastupdate":%d}`, withingstest.At(6, 12, 0, 0).Unix())), "weight_kg"), `[71.25]`)
	a.want(a.call("get_measures", `{"meastype":4}`)["note"], `"Withings has nothing of this on these days. Try an earlier start."`)
}

func checkSummaries(a athlete) {
	a.wantTable(a.call("get_activity", `{}`), `[["date","device","relayed","steps","distance_m","active_kcal","total_kcal","avg_hr_bpm"],
		["2026-06-14","ScanWatch",null,9137,7020,410,2210,68],
		["2026-06-12","GoogleFit tracker",true,4000,null,null,null,null],["2026-06-12","ScanWatch",null,6000,null,null,null,null]]`)
	chosen := a.call("get_activity", `{"startdateymd":"2026-06-14","enddateymd":"2026-06-14","data_fields":"calories,distance_m,mood"}`)
	a.wantTable(chosen, `[["date","device","active_kcal","distance_m"],["2026-06-14","ScanWatch",410,7020]]`)
	a.want(chosen["note"], `"There is no field mood."`)

	a.wantTable(a.call("get_workouts", `{"startdateymd":"2026-06-12","enddateymd":"2026-06-13"}`),
		`[["start","category","elapsed_s","device","relayed","distance_m","manual_distance_m","active_kcal","pause_s","avg_hr_bpm","max_hr_bpm"],
		["2026-06-13T23:40:00-07:00","trail_running",3000,"ScanWatch",null,8000,8231,520,120,151,174],
		["2026-06-12T12:00:00-07:00","walking",1800,"Apple Health",true,2500,null,null,null,null,null]]`)
	a.want(a.call("get_workouts", `{"startdateymd":"2026-06-14"}`)["total"], `0`)

	a.wantTable(a.call("get_sleep_summary", `{}`),
		`[["date","start","end","device","asleep_s","in_bed_s","light_s","deep_s","rem_s","awake_s","score","avg_hr_bpm","avg_respiration_brpm","snoring_s"],
		["2026-06-13","2026-06-13T14:00:00-07:00","2026-06-13T14:40:00-07:00","ScanWatch",1800,2400,1800,null,null,null,null,66,null,null],
		["2026-06-13","2026-06-12T23:00:00-07:00","2026-06-13T07:00:00-07:00","Sleep mat",27600,28800,14400,7200,6000,1200,84,51,14,0]]`)

	a.wantTable(a.call("get_user_devices", `{}`), `[["type","model","battery","last_contact"],["Scale","Body Scan","low","2026-06-13T23:30:00-07:00"]]`)
	a.want(a.call("get_user_goals", `{}`), `{"steps":12345,"sleep_s":null,"weight_kg":68.5,"synced_at":"2026-06-15T03:00:00-07:00"}`)
}

func checkNights(a athlete) {
	const day = `{"startdate":"2026-06-13","enddate":"2026-06-13",`
	night := at(a.call("get_sleep", day+`"data_fields":"hr","max_points":4}`), "nights", 1)
	a.wantTable(at(night, "stages"), `[["start","duration_s","stage"],["2026-06-12T23:00:00-07:00",1200,"awake"],["2026-06-12T23:20:00-07:00",14400,"light"],
		["2026-06-13T03:20:00-07:00",7200,"deep"],["2026-06-13T05:20:00-07:00",6000,"rem"]]`)
	a.wantTable(at(night, "series"), `[["time","hr_bpm","min_hr_bpm","max_hr_bpm"],["2026-06-12T23:00:00-07:00",50,50,50],["2026-06-13T00:58:00-07:00",50,50,50],
		["2026-06-13T02:56:00-07:00",53.3,50,90],["2026-06-13T04:54:00-07:00",50,50,50]]`)
	a.want(at(night, "series", "stats"), `{"hr_bpm":{"samples":48,"min":50,"mean":50.8,"max":90}}`)

	near := at(a.call("get_sleep", day+`"from_time":"2026-06-13T04:00","to_time":"2026-06-13T11:10:00Z"}`), "nights").([]any)
	a.want(len(near), `1`)
	a.wantTable(at(near[0], "series"), `[["time","hr_bpm","rmssd_ms","sdnn_ms"],["2026-06-13T04:00:00-07:00",50,60,70],["2026-06-13T04:10:00-07:00",90,60,70]]`)
	a.want(toolstest.Column(at(near[0], "stages"), "stage"), `["deep"]`)

	hrv := at(a.call("get_hrv", `{"startdate":"2026-05-01","enddate":"2026-05-01"}`), "nights", 0)
	a.want([]any{at(hrv, "stages"), at(hrv, "series", "stats")},
		`[null,{"rmssd_ms":{"samples":48,"min":40,"mean":50,"max":60},"sdnn_ms":{"samples":48,"min":70,"mean":70,"max":70}}]`)
	a.want(a.call("get_hrv", `{"startdate":"2026-06-15","enddate":"2026-06-15"}`)["nights"], `[]`)
}

func checkSignals(a athlete) {
	a.wantTable(a.call("list_heart_records", `{"startdate":"2026-06-08","enddate":"2026-06-08"}`),
		`[["time","signalid","afib","hr_bpm","device"],["2026-06-08T20:00:00-07:00","7701","inconclusive",60,"ScanWatch"]]`)
	whole := a.Call("withings_get_heart_signal", `{"signalid":"7701","with_intervals":true}`)
	beats := slices.DeleteFunc(toolstest.Rows(whole.Object), func(row toolstest.Object) bool { return row["max_uv"] != 1200.0 || row["min_uv"] != -300.0 })
	a.want([]any{len(beats), beats[1]["t_s"], whole.Object["step_s"], whole.Object["duration_s"], whole.Object["intervals"], len(whole.Text) <= tools.DefaultBytes},
		`[30,1.5,0.1,30,{"qrs_interval":88},true]`)
	a.wantTable(a.call("get_heart_signal", `{"signalid":"7701","from_s":1.49667,"to_s":1.50333}`), `[["t_s","value_uv"],[1.49667,0],[1.5,1200],[1.50333,-300]]`)
	if most := a.call("get_heart_signal", `{"signalid":"7701","max_points":9000}`); len(at(most, "rows").([]any)) < 1500 || most["step_s"] == nil {
		a.T.Error("the finest answer is not as fine as fits, or does not say that it is coarse")
	}

	a.wantTable(a.call("list_stetho_records", `{"enddate":"2026-06-07"}`), `[["time","signalid","vhd_code"],["2026-06-07T20:00:00-07:00","8801",1]]`)
	a.wantTable(a.call("get_stetho_signal", `{"signalid":"8801","max_points":2}`), `[["t_s","min_pcm16","max_pcm16"],[0,8,8],[0.5,-32256,32256]]`)
	a.want(toolstest.Column(a.call("get_stetho_signal", `{"signalid":"8801","from_s":0.5,"to_s":0.501}`), "value_pcm16"), `[32256,-32256,-8,848,8]`)
}

func checkRefusals(a athlete) {
	for _, c := range []struct{ tool, arguments, code, words string }{
		{"get_measures", `{"startdate":"2026-06-14","enddate":"2026-06-13"}`, "invalid_argument", "is after the last"},
		{"get_measures", `{"meastypes":"weight"}`, "invalid_argument", "1,9,10"},
		{"get_measures", `{"cursor":"next"}`, "invalid_argument", "next_cursor"},
		{"get_activity", `{"data_fields":"mood"}`, "invalid_argument", "steps, distance"},
		{"get_hrv", `{"startdate":"2026-06-13","enddate":"2026-06-13","from_time":"4 am"}`, "invalid_argument", "2026-03-14T23:30"},
		{"get_intraday_activity", `{"startdate":"2026-06-01","enddate":"2026-06-08"}`, "invalid_argument", "7 days"},
		{"get_intraday_activity", `{"startdate":"2026-06-01","enddate":"2026-06-01","from_time":"2026-06-05T10:00"}`, "invalid_argument", "outside"},
		{"get_heart_signal", `{"signalid":"7701","from_s":30}`, "invalid_argument", "lasts 30 s"},
		{"get_heart_signal", `{"signalid":"first"}`, "not_found", "withings_list_heart_records"},
		// These are not synced, and an outage is not an empty day.
		{"get_intraday_activity", `{}`, "unavailable", "502"},
		{"get_sleep", `{"startdate":"2026-03-08","enddate":"2026-03-08"}`, "unavailable", "502"},
	} {
		if got := a.Try("withings_"+c.tool, c.arguments); got.Code != c.code || !strings.Contains(got.Message, c.words) {
			a.T.Errorf("%s %s: %s", c.tool, c.arguments, got.Text)
		}
	}
}

func checkLive(a athlete) {
	day := a.call("get_intraday_activity", `{"startdate":"2026-06-13","max_points":2}`)
	a.wantTable(day, `[["time","steps","hr_bpm","min_hr_bpm","max_hr_bpm"],["2026-06-13T00:00:00-07:00",1440,70,70,70],["2026-06-13T11:58:00-07:00",1440,70.8,70,180]]`)
	a.want(day["stats"], `{"steps":{"samples":288,"total":2880},"hr_bpm":{"samples":288,"min":70,"mean":70.4,"max":180}}`)
	a.wantTable(a.call("get_intraday_activity", `{"from_time":"2026-06-13T23:55","to_time":"2026-06-14T00:00","data_fields":"steps"}`),
		`[["time","steps"],["2026-06-13T23:55:00-07:00",10],["2026-06-14T00:00:00-07:00",10]]`)
	// The clocks went back on this day, which is longer than Withings answers at once.
	a.want(at(a.call("get_intraday_activity", `{"startdate":"2025-11-02","max_points":1}`), "stats", "steps"), `{"samples":300,"total":3000}`)
	a.want(at(a.call("get_intraday_activity", `{}`), "stats", "steps", "samples"), `37`)

	// They went forward in this night.
	for range 2 {
		night := at(a.call("get_sleep", `{"startdate":"2026-03-08","enddate":"2026-03-08"}`), "nights", 0)
		a.want(append(toolstest.Column(at(night, "stages"), "start"), at(night, "end")),
			`["2026-03-07T23:00:00-08:00","2026-03-07T23:20:00-08:00","2026-03-08T04:20:00-07:00","2026-03-08T06:20:00-07:00","2026-03-08T08:00:00-07:00"]`)
	}
	a.want(a.vendor.Sim.Counts().Repeated, `0`)

	a.vendor.Sim.Change(withingstest.UserID, func(account *withingssim.Account) { account.Intraday = nil })
	a.rig.Advance(time.Minute)
	if got := a.call("get_intraday_activity", `{}`); len(at(got, "rows").([]any)) != 0 || !strings.Contains(got["note"].(string), "no samples") {
		a.T.Errorf("got %v", got)
	}
}

func TestPagesLeaveNothingOut(t *testing.T) {
	seed := withingssim.Account{UserID: withingstest.UserID}
	var weights []any
	for i := range 200 {
		// Three at a time share a second.
		seed.Groups = append(seed.Groups, withingstest.Weight(int64(1000+i), withingstest.At(6, 14, 7, -i/3), float64(100+i)))
		weights = append(weights, float64(100+i))
	}
	for i := range 9 {
		seed.Nights = append(seed.Nights, withingstest.Night(int64(1+i), withingstest.At(1, 1+i, 23, 0)))
	}
	a := newAthlete(t, seed)
	first := a.Call("withings_get_measures", `{}`)
	if len(first.Text) > tools.DefaultBytes || first.Object["next_cursor"] == nil || first.Object["total"] != 200.0 {
		t.Fatalf("%d bytes: %.200s", len(first.Text), first.Text)
	}
	a.vendor.Sim.Change(seed.UserID, func(s *withingssim.Account) { s.Groups = append(s.Groups, withingstest.Weight(1, a.rig.Now(), 60)) })
	a.rig.Sync("withings")
	second := a.call("get_measures", fmt.Sprintf(`{"cursor":%q}`, first.Object["next_cursor"]))
	if got := append(toolstest.Column(first.Object, "weight_kg"), toolstest.Column(second, "weight_kg")...); !slices.Equal(got, weights) || second["next_cursor"] != nil {
		t.Errorf("got %v", got)
	}

	const january = `{"startdate":"2026-01-01","enddate":"2026-01-31","max_points":2`
	week := a.call("get_sleep", january+`}`)
	rest := a.call("get_sleep", fmt.Sprintf(january+`,"cursor":%q}`, week["next_cursor"]))
	a.want([]any{at(week, "nights", 0, "date"), at(week, "nights", 6, "date"), at(rest, "nights", 0, "date"), len(at(rest, "nights").([]any)), rest["next_cursor"]},
		`["2026-01-10","2026-01-04","2026-01-03",2,null]`)

	_, err := a.rig.Connections.Disconnect(t.Context(), a.rig.User.ID, "withings", true)
	a.rig.Must(err)
	a.want(a.call("get_workouts", `{}`)["note"], `"Withings has been disconnected, so nothing after synced_at is known."`)
}
