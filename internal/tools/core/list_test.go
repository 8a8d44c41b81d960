package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
)

func TestListActivities(t *testing.T) {
	a := newAthlete(t)
	a.load(
		gpxtest.Activity{Sport: "cycling", Name: "Über 100%", Start: march(1), Seconds: 100, SpeedMps: 10, Power: 200}.Bytes(),
		gpxtest.Activity{Sport: "trail_running", Name: "Evening", Notes: "sore knee", Start: march(2).Add(9 * time.Hour), Seconds: 200, SpeedMps: 3, HeartRate: 150}.Bytes(),
		gpxtest.Activity{Sport: "cycling", Name: "Commute", Start: march(20), Seconds: 50, SpeedMps: 8}.Bytes(),
	)
	for arguments, want := range map[string]string{
		`{}`:                              "Commute,Evening,Über 100%",
		`{"sport":"rides"}`:               "Commute,Über 100%",
		`{"sport":"Trail Run"}`:           "Evening",
		`{"sport":"all","sort":"oldest"}`: "Über 100%,Evening,Commute",
		`{"from":"2026-03-02","to":"2026-03-02"}`: "Evening",
		`{"from":"2026-03-03"}`:                   "Commute",
		`{"search":"über"}`:                       "Über 100%",
		`{"search":"%"}`:                          "Über 100%",
		`{"search":"KNEE trail"}`:                 "Evening",
		`{"search":"\u0000_"}`:                    "",
		`{"min_distance_m":500,"max_timer_s":99}`: "",
		`{"max_distance_m":700,"min_timer_s":60}`: "Evening",
		`{"sort":"distance"}`:                     "Über 100%,Evening,Commute",
		`{"sort":"duration","limit":1}`:           "Evening",
	} {
		var names []string
		for _, name := range toolstest.Column(a.Call("list_activities", arguments).Object, "name") {
			names = append(names, name.(string))
		}
		if got := strings.Join(names, ","); got != want {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}

	// The evening run is on the next day in UTC, and nobody measured its power.
	rows := toolstest.Rows(a.Call("list_activities", `{"to":"2026-03-02"}`).Object)
	if run := rows[0]; run["start"] != "2026-03-02T19:00:00-08:00" || run["avg_power_w"] != nil || run["avg_hr_bpm"] != 150.0 || run["distance_m"] != 600.0 || rows[1]["avg_power_w"] != 200.0 {
		t.Errorf("got %v", rows)
	}
	for arguments, want := range map[string]string{
		`{"sport":"curling"}`:                     "Use one of: running, cycling",
		`{"from":"2026-03-05","to":"2026-03-01"}`: "Swap the two",
		`{"min_timer_s":5,"max_timer_s":4}`:       "Swap the two",
		`{"cursor":"nonsense"}`:                   "does not belong",
	} {
		if got := a.Try("list_activities", arguments); got.Code != "invalid_argument" || !strings.Contains(got.Message, want) {
			t.Errorf("%s: %s", arguments, got.Text)
		}
	}
}

func TestPagesKeepToTheirSizeAndMissNothing(t *testing.T) {
	const count = 70
	a := newAthlete(t)
	var files [][]byte
	for i := range count {
		// Long names make the pages short; ties and missing figures test the cursor.
		files = append(files, gpxtest.Activity{Name: strings.Repeat("🚴", 200), Start: march(i), Seconds: 3, SpeedMps: 3, Power: 100 * (i % 3)}.Bytes())
	}
	a.load(files...)
	for _, c := range []struct {
		arguments string
		budget    int
	}{{`"sort":"newest"`, tools.DefaultBytes}, {`"sort":"avg_power","limit":9`, tools.MaxBytes}, {`"sort":"oldest","limit":100000`, tools.MaxBytes}} {
		var ids []string
		pages := 0
		for cursor := ""; cursor != "" || pages == 0; pages++ {
			page := a.Call("list_activities", fmt.Sprintf(`{%s,"cursor":%q}`, c.arguments, cursor))
			if len(page.Text) > c.budget || page.Object["total"] != float64(count) {
				t.Fatalf("%s: %d bytes, total %v", c.arguments, len(page.Text), page.Object["total"])
			}
			for _, id := range toolstest.Column(page.Object, "id") {
				ids = append(ids, id.(string))
			}
			cursor, _ = page.Object["next_cursor"].(string)
		}
		if slices.Sort(ids); len(ids) != count || len(slices.Compact(ids)) != count || pages < 2 {
			t.Errorf("%s: %d ids on %d pages", c.arguments, len(ids), pages)
		}
	}
}

func TestCoverage(t *testing.T) {
	a := newAthlete(t)
	if empty := a.Call("get_data_coverage", `{}`); !strings.Contains(empty.Object["note"].(string), a.site.URL+"/imports") {
		t.Errorf("got %s", empty.Text)
	}
	run := func(day int, device string) []byte {
		return tcxtest.Activity{Start: march(day), Seconds: 20, Device: device, SpeedMps: 3}.Bytes()
	}
	// 13 days without an activity are no gap, and 14 are one.
	a.load(run(1, "Watch"), run(1, "Phone"), run(15, "Watch"), run(30, "Watch"))
	a.site.Advance(20 * time.Hour) // the next day in UTC, but not for the athlete
	got := a.Call("get_data_coverage", `{}`).Object
	wantJSON(t, []any{got["today"], got["timezone"], got["quota"]},
		`["2026-06-15","America/Los_Angeles",{"used":1,"limit":1000,"left":999,"resets_at":"2026-06-16T17:00:00-07:00"}]`)
	wantJSON(t, got["coverage"], `{"columns":["kind","source","first_day","last_day","age_days","count","days_with_data","gap_count","recent_gaps"],"rows":[
		["activities","all","2026-03-01","2026-03-30",77,3,3,1,[["2026-03-16","2026-03-29"]]],
		["activities","Watch (TCX)","2026-03-01","2026-03-30",77,3,3,1,[["2026-03-16","2026-03-29"]]],
		["activities","Phone (TCX)","2026-03-01","2026-03-01",106,1,1,0,[]]]}`)
}
