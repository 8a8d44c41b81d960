package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/google/go-cmp/cmp"
	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

// athleteWith is the only user of a new site, who has imported these files.
func athleteWith(t *testing.T, files ...[]byte) webtest.Person {
	t.Helper()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	addWorkouts(t, site, user, files...)
	return user
}

func may(day, hour, minute int) time.Time {
	return time.Date(2024, 5, day, hour, minute, 0, 0, time.UTC)
}

func linksOf(page *webtest.Page) []string {
	return page.Find("#activities a").Map(func(_ int, a *goquery.Selection) string { return a.AttrOr("href", "") })
}

// activityLinks are in order of start.
func activityLinks(user webtest.Person) []string { return linksOf(user.Get("/activities?sort=oldest")) }

func totalsOf(page *webtest.Page) map[string]string {
	totals := map[string]string{}
	for _, entry := range page.Find("#totals dl > div").EachIter() {
		totals[entry.Find("dt").Text()] = strings.TrimSpace(entry.Find("dd").Text())
	}
	return totals
}

func tableRow(page *webtest.Page, table string, row int) string {
	cells := page.Find(`[aria-label="` + table + `"] tbody tr`).Eq(row).Children()
	return strings.Join(cells.Map(func(_ int, cell *goquery.Selection) string { return strings.TrimSpace(cell.Text()) }), "|")
}

func TestActivitiesShowInTheUsersUnits(t *testing.T) {
	t.Parallel()
	ride := fittest.Workout{Start: may(1, 8, 0), Speed: 10, Power: 200, Cadence: 90, Track: true, Laps: 2}.Messages()
	for i, message := range ride {
		if message.Num == typedef.MesgNumRecord {
			ride[i] = mesgdef.NewRecord(&message).SetTemperature(20).ToMesg(nil)
		}
	}
	user := athleteWith(t,
		fittest.Encode(t, ride),
		fittest.Workout{Start: may(2, 8, 0), Sport: fitness.Running, Speed: 4, HeartRate: 150, Cadence: 85}.Bytes(t),
		fittest.PoolSwim(t, may(3, 8, 0), 8),
		fittest.Strength(t, may(4, 8, 0), 2),
	)
	links := activityLinks(user)
	wantTotals := func(page *webtest.Page, want map[string]string) {
		t.Helper()
		for label, text := range want {
			if got := totalsOf(page)[label]; got != text {
				t.Errorf("%s: %s is %q, want %q", page.TextOf("h1"), label, got, text)
			}
		}
	}
	wantRow := func(page *webtest.Page, table string, row int, want string) {
		t.Helper()
		if got := tableRow(page, table, row); got != want {
			t.Errorf("row %d of %s is %q, want %q", row, table, got, want)
		}
	}

	page := user.Get(links[0])
	wantTotals(page, map[string]string{"Distance": "6 km", "Time": "10:00", "Avg speed": "36 km/h", "Avg power": "200 W", "Avg cadence": "90 rpm", "Avg heart rate": ""})
	wantText(t, page, ".folded .chart", "Temperature steady at 20 °C")
	wantText(t, page, ".route", "5.99 km from south to north")
	wantText(t, page, "#sources", "Garmin Edge 530 (FIT)", "totals, power, speed", "route")
	wantRow(page, "Laps", 1, "2|3|5:00|36|0|200|90")
	page = user.Get(links[1])
	wantTotals(page, map[string]string{"Avg pace": "4:10 /km", "Avg cadence": "170 steps/min", "Avg heart rate": "150 bpm", "Ascent": "", "Avg power": ""})
	wantCount(t, page, ".route", 0)
	page = user.Get(links[2])
	wantTotals(page, map[string]string{"Distance": "200 m", "Pool length": "25 m", "Strokes": "96"})
	wantRow(page, "Strokes", 0, "Freestyle|8|200|4:00|2:00|12")
	wantRow(page, "Lengths", 7, "8 freestyle|0:30|2:00|12")
	wantRow(page, "Lengths", 8, "rest|0:30|–|–")
	wantRow(user.Get(links[3]), "Sets", 1, "2 Barbell bench press|10|60|0:40|1:20")

	user.Get("/settings").Form("/settings").Set("units", "imperial").Submit()
	page = user.Get(links[0])
	wantTotals(page, map[string]string{"Distance": "3.73 mi", "Avg speed": "22.4 mph"})
	wantText(t, page, ".chart", "Altitude steady at 328 ft", "Temperature steady at 68 °F")
	wantTotals(user.Get(links[1]), map[string]string{"Avg pace": "6:42 /mi"})
	page = user.Get(links[2])
	wantTotals(page, map[string]string{"Distance": "219 yd", "Pool length": "25 m"})
	wantRow(page, "Strokes", 0, "Freestyle|8|219|4:00|1:50|12")
	wantRow(user.Get(links[3]), "Sets", 0, "1 Barbell bench press|10|132.3|0:40|1:20")
	user.Get("/activities").Want(http.StatusOK, "3.73 mi", "6:42 /mi").WantNone(" km")
}

func TestAChartShowsAGap(t *testing.T) {
	t.Parallel()
	messages := slices.DeleteFunc(fittest.Workout{HeartRate: 150, Seconds: 300}.Messages(), func(m proto.Message) bool {
		at := mesgdef.NewRecord(&m).Timestamp
		return m.Num == typedef.MesgNumRecord && at.After(may(4, 8, 1)) && at.Before(may(4, 8, 3))
	})
	user := athleteWith(t, fittest.Encode(t, messages))
	chart := user.Get(activityLinks(user)[0]).Find(`.chart[data-channel="hr_bpm"]`)
	if got := chart.Find("[role=img]").AttrOr("aria-label", ""); got != "Heart rate over time: steady at 150 bpm, with 1 gap" {
		t.Errorf("the text alternative is %q", got)
	}
	// The first minute ends at 200 of 1000, and the fourth starts at 600.
	if line := chart.Find(".line").AttrOr("d", ""); !strings.Contains(line, " 200 500M 600 500 ") {
		t.Errorf("the line does not break: %s", line)
	}
	labels := chart.Find("text").Map(func(_ int, s *goquery.Selection) string { return s.Text() })
	if diff := cmp.Diff([]string{"149", "150", "151", "0:00", "2:00", "4:00"}, labels); diff != "" {
		t.Error(diff)
	}
}

func TestDeveloperFieldsAreShown(t *testing.T) {
	t.Parallel()
	messages := fittest.Workout{HeartRate: 150, Seconds: 30}.Messages()
	for i, message := range messages {
		if message.Num == typedef.MesgNumRecord || message.Num == typedef.MesgNumSession {
			messages[i].DeveloperFields = []proto.DeveloperField{{Num: 1, Value: proto.Uint16(61)}}
		}
	}
	user := athleteWith(t, fittest.Encode(t, slices.Insert(messages, 1,
		mesgdef.NewDeveloperDataId(nil).SetDeveloperDataIndex(0).ToMesg(nil),
		mesgdef.NewFieldDescription(nil).SetDeveloperDataIndex(0).SetFieldDefinitionNumber(1).SetFitBaseTypeId(basetype.Uint16).
			SetFieldName([]string{"Form Power"}).SetUnits([]string{"Watts"}).ToMesg(nil))))
	page := user.Get(activityLinks(user)[0])
	wantText(t, page, ".folded .chart", "Form power watts steady at 61")
	wantText(t, page, ".fields", "Form power watts", "61")
}

func TestLegsLinkToEachOther(t *testing.T) {
	t.Parallel()
	user := athleteWith(t, fittest.Multisport(t,
		fittest.Workout{Sport: fitness.Swimming, Seconds: 60}, fittest.Workout{Seconds: 60}, fittest.Workout{Sport: fitness.Running, Seconds: 60}))
	links := activityLinks(user)
	page := user.Get(links[0])
	wantCount(t, page, "#legs li", 3)
	wantText(t, page.Follow("Running").WantPath(links[2]), "#legs [aria-current]", "Running")
}

func TestNoticesAboutTheFile(t *testing.T) {
	t.Parallel()
	whole := fittest.Workout{HeartRate: 120, Seconds: 200}.Bytes(t)
	sincePowerOn := time.Date(1989, 12, 31, 1, 0, 0, 0, time.UTC)
	user := athleteWith(t, fittest.Workout{Start: sincePowerOn, HeartRate: 120, Seconds: 60}.Bytes(t), whole[:len(whole)/2])
	links := activityLinks(user)
	user.Get(links[0]).Want(http.StatusOK, "clock was not set", "Date unknown").WantNone("1989", "damaged")
	user.Get(links[1]).Want(http.StatusOK, "damaged or unfinished file").WantNone("clock was not set")
}

func TestNamesAndNotesStayText(t *testing.T) {
	t.Parallel()
	const hostile = `"'><b id=injected onclick=alert(1)>{{.}}`
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	imported := settled(t, upload(user, zipped(t, "<b id=injected>.zip",
		named(hostile+".gpx", gpxtest.Activity{Name: hostile, Notes: hostile + "\n<script>alert(1)</script>", Device: hostile, Seconds: 30, SpeedMps: 3}.Bytes()),
		named(hostile+".tcx", tcxtest.Activity{Start: time.Date(2025, 3, 4, 9, 0, 0, 0, time.UTC), Device: hostile, Seconds: 30, HeartRate: 120}.Bytes()),
	)))
	links := activityLinks(user)
	for _, address := range []string{
		imported.URL.Path, "/imports", "/", "/activities", "/coverage", links[0], links[0] + "/delete", links[0] + "/edit", links[1] + "/edit",
	} {
		page := user.Get(address).Want(http.StatusOK, "<b id=injected")
		wantCount(t, page, "#injected, [onclick], script:not([src])", 0)
	}
	user.Get(links[0]).Want(http.StatusOK, "<script>alert(1)</script>")
	found := user.Get("/activities").Form("/activities").Set("search", hostile).Submit().Want(http.StatusOK, "1 activity")
	wantCount(t, found, "#injected", 0)
}
