package web_test

import (
	"bytes"
	"math"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

// june is a time in the month in which a test site's clock starts, on the 15th.
func june(day, hour, minute int) time.Time {
	return time.Date(2026, time.June, day, hour, minute, 0, 0, time.UTC)
}

// juneExport has a little of each kind, from a watch and a phone that overlap.
func juneExport() webtest.File {
	watch, phone := appletest.Watch, appletest.Phone
	at := func(source, kind string, value float64, unit string, when time.Time) string {
		return appletest.Quantity(source, kind, value, unit, when, when)
	}
	trace := make([]float64, 512*7)
	for i := range trace {
		trace[i] = math.Round(900*math.Exp(-math.Pow(float64(i%480-200)/6, 2)) + 200*math.Exp(-math.Pow(float64(i%480-340)/30, 2)) - 50)
	}
	return named("export.zip", appletest.Zip(appletest.XML(june(15, 9, 0),
		appletest.Quantity(watch, "StepCount", 3000, "count", june(9, 8, 0), june(9, 9, 0)),
		appletest.Quantity(phone, "StepCount", 2500, "count", june(9, 8, 0), june(9, 9, 0)),
		appletest.Quantity(phone, "StepCount", 1000, "count", june(9, 18, 0), june(9, 19, 0)),
		appletest.Quantity(watch, "StepCount", 6000, "count", june(11, 8, 0), june(11, 9, 0)),
		appletest.Quantity(watch, "DistanceWalkingRunning", 8.04672, "km", june(9, 8, 0), june(9, 9, 0)),
		at(watch, "RestingHeartRate", 50, "count/min", june(8, 8, 0)), at(watch, "RestingHeartRate", 52, "count/min", june(9, 8, 0)),
		at(watch, "RestingHeartRate", 57, "count/min", june(12, 8, 0)),
		at(watch, "HeartRate", 60, "count/min", june(9, 8, 0)), at(watch, "HeartRate", 120, "count/min", june(9, 8, 10)), at(watch, "HeartRate", 90, "count/min", june(9, 15, 0)),
		at(watch, "HeartRateVariabilitySDNN", 44, "ms", june(9, 3, 0)), at(phone, "BodyTemperature", 37, "degC", june(9, 7, 0)),
		at(phone, "BodyMass", 80, "kg", june(9, 7, 0)), at(phone, "Height", 180.34, "cm", june(9, 7, 0).AddDate(-2, 0, 0)),
		at(phone, "DietaryProtein", 120, "g", june(9, 12, 0)),
		appletest.Sleep(watch, "AsleepCore", june(8, 23, 0), june(9, 3, 0)), appletest.Sleep(watch, "AsleepDeep", june(9, 3, 0), june(9, 4, 0)),
		appletest.Sleep(watch, "AsleepREM", june(9, 4, 0), june(9, 6, 0)), appletest.Sleep(watch, "AsleepUnspecified", june(9, 14, 0), june(9, 14, 30)),
		appletest.Sleep(phone, "InBed", june(8, 22, 30), june(9, 6, 30)), appletest.Sleep(watch, "AsleepUnspecified", june(12, 1, 0), june(12, 7, 0)),
		appletest.Workout(watch, "Running", june(9, 8, 0), june(9, 8, 30)),
		at(watch, "EnvironmentalAudioExposure", 60, "dBASPL", june(9, 8, 0)), at(watch, "EnvironmentalAudioExposure", 61, "dBASPL", june(9, 9, 0)),
		at(watch, "HeartRate", 9000, "count/min", june(9, 9, 0)),
	), map[string][]byte{"electrocardiograms/ecg.csv": appletest.ECG(june(9, 10, 5), "Sinus Rhythm", trace...)}))
}

func importNow(t *testing.T, site *webtest.Site, user webtest.Person, files ...webtest.File) {
	t.Helper()
	check(t, site.Ingest.ImportPaths(t.Context(), user.ID, onDisk(t, files...), "", func(file ingest.File) {
		if file.Verdict == ingest.Failed {
			t.Errorf("%s: %s", file.Path, file.Message)
		}
	}))
}

func juneAthlete(t *testing.T) (*webtest.Site, webtest.Person) {
	t.Helper()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	importNow(t, site, user, juneExport())
	return site, user
}

// wantParts checks how many separate shapes a path has.
func wantParts(t *testing.T, page *webtest.Page, selector string, want int) {
	t.Helper()
	if path := page.Find(selector).AttrOr("d", ""); strings.Count(path, "M") != want {
		t.Errorf("%s should have %d parts: %q", selector, want, path)
	}
}

func TestWellnessTrends(t *testing.T) {
	t.Parallel()
	site, user := juneAthlete(t)
	importNow(t, site, user, named("steps.json", []byte(stepsPush("2025-01-10", 700))))
	page := user.Get("/wellness").Want(http.StatusOK, "17 May 2026 to 15 Jun 2026", "Nutrition").WantNone("Weight", "RMSSD", "latest data")
	wantText(t, page, "[data-plot=steps] figcaption", "Average 5,000 a day · 2 of 30 days")
	wantText(t, page, "[data-plot=resting_hr_bpm] figcaption", "Average 53 bpm, latest 57 bpm")
	wantText(t, page, "[data-plot=hrv_sdnn_ms] figcaption", "HRV (SDNN)", "44 ms")
	wantParts(t, page, "[data-plot=steps] .bars", 2)
	wantParts(t, page, "[data-plot=resting_hr_bpm] .line", 2)
	wantCount(t, page, "[data-plot=steps] a", 2)
	wantText(t, page, "[aria-label=Movement] tbody tr > *", "11 Jun 2026 6,000 – 9 Jun 2026 4,000 8.05")
	page.Follow("11 Jun 2026").WantPath("/days").Want(http.StatusOK, "Thu 11 Jun 2026")

	weeks := page.Follow("Weeks").Want(http.StatusOK, "average of its days with data")
	wantText(t, weeks, "[aria-label=Movement] tbody tr > *", "Week of 8 Jun 2026 5,000")
	weeks.Follow("Week of 8 Jun 2026").Want(http.StatusOK, "8 Jun 2026 to 14 Jun 2026", "2 of 7 days")
	wantText(t, page.Follow("All").Follow("Years"), "[aria-label=Movement] tbody tr > *", "2026 5,000 8.05 2025 700")

	user.Get("/wellness?from=2020-01-01&to=2020-01-31").Want(http.StatusOK, "no data in this range").Follow("Show all that there is").Want(http.StatusOK, "10 Jan 2025 to")
	user.Get("/wellness?range=nonsense&interval=fortnight").Want(http.StatusOK, "2 of 30 days")
	for _, query := range []string{"from=soon", "from=2026-02-02&to=2026-02-01", "from=0001-01-01&to=9999-01-01"} {
		user.Get("/wellness?" + query).Want(http.StatusBadRequest)
	}
}

func TestOldDataIsShownRatherThanAnEmptyRange(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	for _, address := range []string{"/wellness", "/sleep", "/body", "/days"} {
		user.Get(address).Want(http.StatusOK).Follow("Get your data").WantPath("/connections")
	}
	push(site.WithKey(uploadKey(t, site, user)), stepsPush("2025-01-30", 700))
	user.Get("/wellness").Want(http.StatusOK, "1 Jan 2025 to 30 Jan 2025", "Your latest data is from 30 Jan 2025", "Average 700")
	user.Get("/days").Want(http.StatusOK, "Thu 30 Jan 2025")

	overview := user.Get("/").Want(http.StatusOK, "Movement on 1 day").WantNone("active day")
	overview.Follow("Connect an agent").WantPath("/start")
	wantText(t, overview, "#steps [aria-current]", "Connect your agent")
	overview.Follow("Movement").WantPath("/wellness")
	coverage := user.Get("/coverage").Want(http.StatusOK, "2 days or more without movement data", "1 day · 30 Jan 2025").WantNone("1 activity")
	coverage.Follow("30 Jan 2025: Movement").Want(http.StatusOK, "700")
}

func TestHealthPagesUseTheUsersUnits(t *testing.T) {
	t.Parallel()
	_, user := juneAthlete(t)
	body := user.Get("/body").Want(http.StatusOK, "80 kg").WantNone("Steps")
	wantText(t, body, "#outside", "Height 9 Jun 2024")
	body.Follow("9 Jun 2024").Want(http.StatusOK, "180.3 cm")

	user.Get("/settings").Form("/settings").Set("units", "imperial").Submit()
	user.Get("/body?range=all").Want(http.StatusOK, "176.4 lb", "5 ft 11 in")
	user.Get("/wellness").Want(http.StatusOK, "Average 5 mi a day", "98.6 °F")
	user.Get("/days?date=2026-06-09").Want(http.StatusOK, "176.4 lb", "5 mi", "98.6 °F")
}

func TestSleepTrend(t *testing.T) {
	t.Parallel()
	_, user := juneAthlete(t)
	page := user.Get("/sleep")
	wantText(t, page, "#sleep .stats dd", "6 h 30 min 00:00 06:30 2 of 30 1")
	for _, stage := range []string{"deep", "light", "rem", "asleep", "nap"} {
		wantParts(t, page, "[data-plot=sleep] path."+stage, 1)
	}
	wantParts(t, page, "[data-plot=bedtime] .bars", 2)
	wantText(t, page, "tbody tr:last-child > *", "9 Jun 2026 7 h 00 min 1 h 00 min 4 h 00 min 2 h 00 min", "23:00 06:00 30 min Apple Watch")
	wantText(t, page.Follow("Months"), "tbody", "Jun 2026 6 h 30 min")
}

func TestADayShowsWhatEachSourceSaid(t *testing.T) {
	t.Parallel()
	_, user := juneAthlete(t)
	page := user.Get("/days?date=2026-06-09").Want(http.StatusOK, "1 activity", "ECG at 10:05", "Sinus Rhythm")
	wantText(t, page, "#steps h3, #steps li > *, #steps figcaption", "Steps 4,000", "Apple Watch (Apple Health) 3,000 from 1 reading Counted", "iPhone (Apple Health) 3,500 from 2 readings 1,000 counted", "Up to 3,000 in an hour")
	wantParts(t, page, "#steps .bars", 2)
	wantParts(t, page, "#hr_bpm .line", 2)
	wantText(t, page, "#sleeps li:first-child", "Apple Watch", "23:00 to 06:00", "Counted")
	wantText(t, page, ".stats div > *", "Asleep 7 h 00 min Deep 1 h 00 min")
	wantText(t, page, "#sleeps", "14:00 to 14:30", "Nap, counted", "iPhone", "Time in bed only")
	wantText(t, page, "[data-plot=stages] .value", "REM Light Deep")
	wantCount(t, page, "[data-plot=ecg]", 2)

	page.Follow("Previous day").Want(http.StatusOK, "Mon 8 Jun 2026", "50 bpm").WantNone("ECG")
	page.Follow("Next day").Want(http.StatusOK, "Nothing on this day").Follow("11 Jun 2026").Want(http.StatusOK, "6,000")
	user.Get("/days?date=2026-02-30").Want(http.StatusBadRequest)
	for _, date := range []string{"0001-01-01", "9999-12-31"} {
		if page := user.Get("/days?date=" + date); page.Status >= http.StatusInternalServerError {
			t.Errorf("%s got %d", date, page.Status)
		}
	}
}

func TestPreferringASource(t *testing.T) {
	t.Parallel()
	_, user := juneAthlete(t)
	prefer := func(source string) *webtest.Page {
		return user.Get("/settings").Form("/settings/sources").Set("movement", source).Submit()
	}
	wantText(t, prefer("iPhone (Apple Health)").Want(http.StatusOK, "are saved", "A night with stages"), "#movement [selected]", "iPhone")
	wantText(t, user.Get("/days?date=2026-06-09"), "#steps", "Steps 3,500", "Not counted")
	wantText(t, user.Get("/wellness"), "[aria-label=Movement] tbody tr > *", "9 Jun 2026 3,500")
	user.Post("/settings/sources", url.Values{"csrf": {user.CSRFToken()}, "movement": {"Nothing I own"}}).Want(http.StatusBadRequest, "from its list")
	prefer("")
	wantText(t, user.Get("/wellness"), "[aria-label=Movement] tbody tr > *", "9 Jun 2026 4,000")
}

func TestHealthPagesInABrowser(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user, b := site.AddUser("athlete@example.com"), site.Browser()
	visit := func(pages map[string]string) {
		for name, address := range pages {
			b.Open(address)
			inspect(t, b, "health-"+name)
		}
	}
	b.SignIn(user.Email)
	visit(map[string]string{"empty-wellness": "/wellness", "empty-sleep": "/sleep", "empty-body": "/body", "empty-day": "/days"})
	var export bytes.Buffer
	must(appletest.WriteExport(&export, 20, 1))(t)
	importNow(t, site, user, named("december.zip", export.Bytes()))
	importNow(t, site, user, juneExport())
	const december = "?from=2025-12-05&to=2025-12-31"
	visit(map[string]string{
		"wellness": "/wellness" + december, "sleep": "/sleep" + december, "sleep-year": "/sleep?range=1y", "body": "/body?range=all",
		"day": "/days?date=2026-06-09", "full-day": "/days?date=2025-12-30", "overview": "/", "coverage": "/coverage?kind=sleep", "settings": "/settings",
		"import": user.Get("/imports").Follow("export.zip").URL.Path,
	})
}
