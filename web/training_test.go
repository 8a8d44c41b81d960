package web_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web/webtest"
)

// trainee has a browser's session and an agent, on the same data.
type trainee struct {
	webtest.Person
	site  *webtest.Site
	agent toolstest.Agent
}

func newTrainee(t *testing.T, files ...[]byte) trainee {
	t.Helper()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	if len(files) > 0 {
		addWorkouts(t, site, user, files...)
	}
	return trainee{user, site, toolstest.Agent{T: t, URL: site.URL + "/mcp", Key: accounttest.Key(t, site.Accounts, user.User, account.PresetRead())}}
}

// seasoned has seven weeks of rides and a run, and three weeks of mornings.
// Today, 15 June, has a low HRV and no sleep.
func seasoned(t *testing.T) trainee {
	t.Helper()
	ride := func(day, seconds, watts int) []byte {
		return fittest.Workout{Start: june(day, 8, 0), Seconds: seconds, Power: watts, ThresholdPower: 250}.Bytes(t)
	}
	a := newTrainee(t, ride(-35, 300, 200), ride(-5, 300, 210), ride(2, 300, 220), ride(9, 1200, 250), ride(10, 300, 300), ride(11, 120, 400),
		fittest.Workout{Start: june(12, 8, 0), Sport: fitness.Running, Seconds: 300, Speed: 4}.Bytes(t))
	var records []string
	for day := -7; day <= 15; day++ {
		hrv, at := 60.0, june(day, 6, 0)
		if day == 15 {
			hrv = 40
		} else {
			records = append(records, appletest.Sleep(appletest.Watch, "AsleepCore", at.Add(-7*time.Hour-11*time.Minute), at))
		}
		records = append(records, appletest.Quantity(appletest.Watch, "HeartRateVariabilitySDNN", hrv, "ms", at, at))
	}
	importNow(t, a.site, a.Person, named("export.zip", appletest.Zip(appletest.XML(june(15, 9, 0), records...), nil)))
	return a
}

// wantFigure checks that a figure of a page is the number that a tool gave.
func wantFigure(t *testing.T, page *webtest.Page, selector, label string, want any) {
	t.Helper()
	for _, entry := range page.Find(selector + " dl > div").EachIter() {
		if entry.Find("dt").Text() == label {
			number := strings.NewReplacer(",", "", "−", "-").Replace(strings.Fields(entry.Find("dd").Text())[0])
			if got, err := strconv.ParseFloat(number, 64); err != nil || got != want {
				t.Errorf("%s: %s is %s, want %v", page.URL, label, number, want)
			}
			return
		}
	}
	t.Errorf("%s has no %s: %s", page.URL, label, page.TextOf(selector))
}

func TestTrainingPagesAgreeWithTheTools(t *testing.T) {
	t.Parallel()
	a := seasoned(t)

	ready := a.agent.Call("get_readiness", `{}`).Object
	if ready["advice"] != "easy_or_rest" {
		t.Errorf("the tool advises %v", ready["advice"])
	}
	for _, page := range []*webtest.Page{a.Get("/"), a.Get("/readiness")} {
		wantText(t, page, "#advice", "Go easy, or rest", ready["warnings"].([]any)[0].(string), ready["warnings"].([]any)[1].(string))
		wantText(t, page, "#signal-hrv", "HRV (SDNN)", "40 ms Low", "Normal is 55.7 ms to 64.7 ms")
		wantText(t, page, "#signal-sleep dd:not(.week)", "– Missing", "The latest is from 14 Jun 2026")
		wantText(t, page, "#signal-resting-hr", "No resting heart rate for this day or the weeks before it")
		wantText(t, page, "#freshness", "Your last activity is from 12 Jun 2026")
	}
	today := a.Get("/readiness").WantNone("To bed", "Next day")
	wantFigure(t, today, "#totals", "Form", ready["load"].(toolstest.Object)["tsb"])
	wantText(t, today.Follow("Previous day").Want(http.StatusOK, "To bed", "22:49"), "#signal-sleep .figure", "7 h 11 min")

	for _, sport := range []string{"", "cycling"} {
		latest := a.agent.Call("get_training_load", fmt.Sprintf(`{"sport":%q}`, sport)).Object["latest"].(toolstest.Object)
		page := a.Get("/fitness?sport=" + sport)
		for label, name := range map[string]string{"Fitness": "ctl", "Fatigue": "atl", "Form": "tsb", "Load of 7 days": "load_7d", "Usual week": "usual_load_7d"} {
			wantFigure(t, page, "#totals", label, latest[name])
		}
		wantText(t, page, "#acwr", "High", fmt.Sprint(latest["acwr"], " times"), "does not predict injury")
	}

	const days = "from=2026-06-01&to=2026-06-14"
	total := toolstest.Rows(a.agent.Call("get_training_summary", `{"from":"2026-06-01","to":"2026-06-14"}`).Object["totals"])[0]
	volume := a.Get("/volume?" + days)
	for label, name := range map[string]string{"Sessions": "count", "Load": "load", "High": "high_pct"} {
		wantFigure(t, volume, "#totals", label, total[name])
	}
	wantText(t, volume, "#zones-cycling tr > *", "Z4 20 min 63%")
	wantParts(t, volume, `[data-plot="time"] path.series-1`, 2)
	volume.Follow("Week of 8 Jun 2026").Want(http.StatusOK, "4 activities")
	runs := volume.Follow("Running")
	wantFigure(t, runs, "#totals", "Distance", 1.2)
	wantFigure(t, runs.Follow("Year"), "#totals", "Sessions", 1.0)

	efforts := a.agent.Call("get_best_efforts", `{"from":"2026-06-08","to":"2026-06-14"}`).Object["sports"].(toolstest.Object)["cycling"].(toolstest.Object)
	bests := a.Get("/bests?from=2026-06-08&to=2026-06-14").Want(http.StatusOK, "“Before” is 1 Jun 2026 to 7 Jun 2026")
	wantText(t, bests, "tbody tr > *", "5 min +36.4% 300 W 10 Jun 2026 220 W 2 Jun 2026", "1 km 4:10 4:10 /km")
	wantFigure(t, bests, "main", "Critical power", efforts["critical_power_w"])
	for i, best := range toolstest.Rows(efforts["power"]) {
		link := bests.Find(`[aria-label="Cycling power"] tbody tr`).Eq(i).Find("a").First()
		if link.Text() != fmt.Sprint(best["power_w"], " W") || link.AttrOr("href", "") != fmt.Sprint("/activities/", best["id"]) {
			t.Errorf("the page has %s where the tool has %v", link.Text(), best)
		}
	}
	bests.Follow("A year earlier").Want(http.StatusOK, "8 Jun 2025 to 14 Jun 2025").WantNone("220 W")

	// Twenty minutes at threshold are a third of 100.
	ride := bests.Follow("250 W")
	wantText(t, ride, "#load", "By power, against a threshold power (FTP) of 250 W, from an activity file")
	for label, want := range map[string]float64{"Load": 33, "Intensity": 1, "Normalized power": 250} {
		wantFigure(t, ride, "#load", label, want)
	}
	wantText(t, ride, ".zones tr > *", "Z4 225–263 20:00 100%")
	wantText(t, ride, ".best-power div > *", "20 min 250 W")
	wantText(t, a.Get("/activities?sort=load"), "#activities li:first-child", "Load 33")

	for _, path := range []string{"/fitness", "/volume", "/bests"} {
		for query, status := range map[string]int{
			"range=all": 200, "range=1y&interval=month": 200, "from=2001-01-01&to=2001-01-01": 200, "from=2030-01-01": 200,
			"from=May": 400, "from=2026-06-09&to=2026-06-01": 400, "from=0001-01-01": 400,
		} {
			a.Get(path+"?"+query).Want(status).WantNone("NaN", "Inf")
		}
	}
	for _, address := range []string{"/volume?sport=chess", "/readiness?date=2026-07-01", "/readiness?date=soon", "/thresholds?date=soon"} {
		a.Get(address).Want(http.StatusBadRequest)
	}

	newcomer := a.site.AddUser("newcomer@example.com")
	for path, text := range map[string]string{
		"/readiness": "Nothing to judge", "/fitness": "No activities yet", "/volume": "No activities yet", "/bests": "No activities yet", "/thresholds": "No thresholds yet", "/": "Get started",
	} {
		newcomer.Get(path).Want(http.StatusOK, text).WantNone("250 W", "40 ms", "Go easy")
	}
}

func TestReadinessNamesAnInjuryWithoutAnyOtherData(t *testing.T) {
	t.Parallel()
	a := newTrainee(t)
	check(t, a.site.Store.SaveCoachRecord(t.Context(), a.ID, store.CoachRecord{
		Kind: "injury", ID: "knee", Day: fitness.DateOf(june(12, 0, 0)),
		Body: `{"date":"2026-06-12","location":"left knee","severity":"severe","status":"active","restricted_activities":["running"]}`,
	}))
	a.Get("/readiness").Want(http.StatusOK, "Go easy, or rest", "Left knee: a severe injury since 12 Jun 2026, which rules out running.")
}

// The pages of TestEveryPageInABrowser have too little training to draw.
func TestTrainingPagesInABrowser(t *testing.T) {
	t.Parallel()
	a := seasoned(t)
	b := a.site.Browser()
	b.SignIn(a.Email)
	for _, name := range []string{"readiness", "fitness", "volume", "bests?range=30d"} {
		b.Open("/" + name)
		inspect(t, b, "training-"+strings.TrimSuffix(name, "?range=30d"))
	}
	b.Emulate(360, false)
	b.Follow(`.nav a[href="/readiness"]`)
	b.Follow(`.tabs a[href="/thresholds"]`)
	b.Type("#value", "275")
	b.Follow("#set button.primary")
	b.WaitText("#own", "275 W")
	inspect(t, b, "training-thresholds")
}
