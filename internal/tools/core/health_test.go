package core_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
)

// local is an hour of a day of June 2026 for the athlete, whose today is the 15th.
func local(day int, hour float64) time.Time {
	zone, _ := time.LoadLocation("America/Los_Angeles")
	return time.Date(2026, time.June, day, 0, int(hour*60), 0, 0, zone)
}

func reading(kind string, value float64, unit string, day int, from, to float64) string {
	return appletest.Quantity(appletest.Watch, kind, value, unit, local(day, from), local(day, to))
}

func slept(stage string, day int, from, to float64) string {
	return appletest.Sleep(appletest.Watch, stage, local(day, from), local(day, to))
}

func healthExport(elements ...string) []byte { return appletest.XML(local(15, 0), elements...) }

func TestWellness(t *testing.T) {
	a := newAthlete(t)
	a.send(healthExport(
		reading("StepCount", 1000, "count", 7, 8, 9), reading("StepCount", 2000, "count", 8, 22, 23), reading("StepCount", 4000, "count", 12, 8, 9),
		reading("HeartRateVariabilitySDNN", 60, "ms", 8, 3, 3), reading("HeartRateVariabilitySDNN", 70, "ms", 8, 4, 4), reading("HeartRateVariabilitySDNN", 80, "ms", 9, 3, 3),
		reading("DietaryProtein", 30, "g", 9, 12, 12),
	))
	got := a.Call("get_wellness", `{}`).Object
	wantJSON(t, []any{got["from"], got["to"], got["columns"], got["rows"]},
		`["2026-05-17","2026-06-15",["date","steps","hrv_sdnn_ms"],[["2026-06-07",1000,null],["2026-06-08",2000,65],["2026-06-09",null,80],["2026-06-12",4000,null]]]`)

	got = a.Call("get_wellness", `{"metrics":["steps","hrv_sdnn_ms","hrv_rmssd_ms"],"interval":"week","from":"2026-06-03"}`).Object
	wantJSON(t, []any{got["columns"], got["rows"], got["metrics"]}, `[["date","steps","steps_days","hrv_sdnn_ms"],[["2026-06-01",1000,1,null],["2026-06-08",6000,2,72.5]],{
		"steps":{"days_with_data":3,"daily_mean":2333.3,"total":7000,"sources":["Apple Watch (Apple Health)"],"last_day":"2026-06-12"},
		"hrv_sdnn_ms":{"days_with_data":2,"daily_mean":72.5,"sources":["Apple Watch (Apple Health)"],"last_day":"2026-06-09"},
		"hrv_rmssd_ms":{"days_with_data":0,"last_day":null}}]`)

	if got := a.Try("get_wellness", `{"metrics":["hrv"]}`); got.Message != `There is no metric "hrv". This athlete has: steps, hrv_sdnn_ms, protein_g.` {
		t.Errorf("got %s", got.Text)
	}
	coverage := a.Call("get_data_coverage", `{}`).Object
	wantJSON(t, []any{coverage["metrics"], toolstest.Column(coverage["coverage"], "kind"), toolstest.Rows(coverage["coverage"])[0]["recent_gaps"]},
		`[["steps","hrv_sdnn_ms","protein_g"],["movement","movement","vitals","vitals","nutrition","nutrition"],[["2026-06-09","2026-06-11"]]]`)
}

func TestSleep(t *testing.T) {
	a := newAthlete(t)
	a.send(healthExport(
		slept("AsleepCore", 9, -1, 5), slept("AsleepDeep", 9, 5, 6), slept("AsleepUnspecified", 9, 14, 15),
		slept("AsleepCore", 10, 0.5, 6.5), slept("AsleepREM", 10, 6.5, 8.5),
	))
	got := a.Call("get_sleep", `{}`).Object
	wantJSON(t, []any{toolstest.Rows(got)[0], got["note"]}, `[{"date":"2026-06-09","asleep_min":420,"deep_min":60,"light_min":360,"rem_min":0,"awake_min":0,"nap_min":60,
		"bed_time":"2026-06-08T23:00:00-07:00","wake_time":"2026-06-09T06:00:00-07:00","source":"Apple Watch (Apple Health)"},
		"Last night is missing: the latest night ended on 2026-06-10."]`)
	// The mean of 23:00 and 00:30 is near midnight, not noon.
	wantJSON(t, toolstest.Rows(a.Call("get_sleep", `{"interval":"month"}`).Object), `[{"date":"2026-06-01","asleep_min":450,"deep_min":30,"light_min":360,"rem_min":60,
		"awake_min":0,"nap_min":30,"bed_time":"23:45","wake_time":"07:15","source":"Apple Watch (Apple Health)","nights":2}]`)
}

func TestIntraday(t *testing.T) {
	a := newAthlete(t)
	a.send(appletest.Zip(healthExport(
		reading("StepCount", 900, "count", 9, 11, 14), reading("HeartRate", 60, "count/min", 9, 0.5, 0.5),
		reading("HeartRate", 180, "count/min", 9, 11.5, 11.5), reading("HeartRate", 99, "count/min", 10, 0.5, 0.5),
	), map[string][]byte{"electrocardiograms/ecg.csv": appletest.ECG(local(9, 20), "Sinus Rhythm", 1, 2, 3)}))
	got := a.Call("get_intraday", `{"date":"2026-06-09","max_points":2}`).Object
	wantJSON(t, []any{got["step_min"], got["columns"], got["rows"], got["metrics"].(toolstest.Object)["hr_bpm"], toolstest.Column(got["ecgs"], "classification")},
		`[720,["time","steps","hr_bpm"],[["2026-06-09T00:00:00-07:00",300,120],["2026-06-09T12:00:00-07:00",600,null]],
		{"value":120,"min":60,"max":180,"readings":2,"sources":["Apple Watch (Apple Health)"]},["Sinus Rhythm"]]`)
	if got := a.Call("get_intraday", `{"metrics":["steps"]}`).Text; !strings.Contains(got, "No steps on this day.") {
		t.Errorf("got %s", got)
	}
}

func TestYearsFitOrContinue(t *testing.T) {
	const days = 400
	a := newAthlete(t)
	var records []string
	for day := 16 - days; day <= 15; day++ {
		records = append(records, slept("InBed", day, -2, 2.5), slept("AsleepCore", day, -1, 1), slept("AsleepDeep", day, 1, 2), slept("Asleep", day-1, 14, 15),
			reading("StepCount", 12345, "count", day, 0, 1), reading("ActiveEnergyBurned", 654, "kcal", day, 0, 1), reading("BodyMass", 74.85, "kg", day, 1, 1))
	}
	a.send(healthExport(records...))
	for _, tool := range []string{"get_sleep", "get_wellness"} {
		for _, arguments := range []string{`{}`, `{"from":"2025-06-16","interval":"week"}`} {
			if got := a.Call(tool, arguments); len(got.Text) > tools.DefaultBytes || got.Object["next_cursor"] != nil {
				t.Errorf("%s %s: %d bytes, cursor %v", tool, arguments, len(got.Text), got.Object["next_cursor"])
			}
		}
	}
	nights, pages := 0, 0
	for cursor := ""; cursor != "" || pages == 0; pages++ {
		page := a.Call("get_sleep", fmt.Sprintf(`{"from":"0001-01-01","to":"9999-12-31","cursor":%q}`, cursor)).Object
		for _, minutes := range toolstest.Column(page, "asleep_min") {
			if minutes != nil {
				nights++
			}
		}
		cursor, _ = page["next_cursor"].(string)
	}
	if nights != days || pages < 2 {
		t.Errorf("%d nights on %d pages", nights, pages)
	}
}
