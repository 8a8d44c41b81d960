package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

const unitlessLog = "Date,Workout Name,Duration,Exercise Name,Set Order,Weight,Reps,Distance,Seconds,Notes,RPE\n" +
	"2025-03-04 07:00:00,Legs,40m,Squat (Barbell),W,220.462,5,0,0,Slow descent,7.5\n"

func TestAnExportEndsWithASummaryAndCanBeUndone(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	page := upload(user, juneExport()).Want(http.StatusOK, "carries on if you close the tab").WantNone("Undo")
	user.Get(page.URL.Path + "/undo").WantPath(page.URL.Path)
	user.Post(page.URL.Path+"/undo", url.Values{"csrf": {user.CSRFToken()}}).Want(http.StatusConflict, "still under way")
	site.RunJobs()
	page = settled(t, page).WantNone("No workout", "No file")
	wantText(t, page, ".totals div > *", "Records read 23", "Workouts read 1", "Bad records 1", "Types not read 1")
	wantText(t, page, "#unread", "EnvironmentalAudioExposure 2")
	wantCount(t, page, "#problems li li", 1)

	confirm := page.Follow("Undo").Want(http.StatusOK, "only this import brought")
	user.Get("/sleep").Want(http.StatusOK, "Average sleep")
	undone := settled(t, confirm.Form("main form").Submit()).Want(http.StatusOK, "Undone").WantNone("No file", "no files")
	wantCount(t, undone, `a[href$="/undo"]`, 0)
	user.Get("/sleep").Want(http.StatusOK, "No sleep yet")

	settled(t, upload(user, named("steps.json", []byte(stepsPush("2026-06-01", 10))))).Want(http.StatusOK, "Imported", "1 record").WantNone("No workout", "No file")
}

func TestACommandsImportShowsNoFolderOfTheServer(t *testing.T) {
	t.Parallel()
	site, user := juneAthlete(t)
	importNow(t, site, user, named("steps.json", []byte(stepsPush("2026-06-01", 10))))
	for name, want := range map[string]string{"export.zip": "export.zip/apple_health_export/electrocardiograms/ecg.csv", "steps.json": "steps.json"} {
		wantEqual(t, "the path", user.Get("/imports").Follow(name).Find("#verdicts strong").First().Text(), want)
	}
}

func TestALogAsksForItsWeightUnit(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	asking := settled(t, upload(user, named("strong.csv", []byte(unitlessLog)))).Want(http.StatusOK, "Needs a unit", "Pounds").WantNone("No file")
	answer := func(unit string) *webtest.Page {
		return asking.Form(asking.URL.Path+"/unit").Set("weight_unit", unit).Submit()
	}
	user.Post(asking.URL.Path+"/unit", url.Values{"csrf": {user.CSRFToken()}, "weight_unit": {"stone"}}).Want(http.StatusBadRequest, "kg or lb")
	user.Get("/").Want(http.StatusOK, "1 import needs your answer", "Pounds")
	wantCount(t, user.Get("/imports"), "#next", 0)
	settled(t, answer("lb")).Want(http.StatusOK, "1 workout")
	user.Get("/").WantNone("your answer")
	user.Get("/imports").Follow("your activities").Want(http.StatusOK, "Legs")
	answer("kg").Want(http.StatusConflict, "undo the import")
	wantText(t, user.Get("/activities").Follow("Legs"), "[aria-label=Sets] tr > *", "RPE", "Squat (Barbell) · warm-up · Slow descent 5 100 7.5")
}

func TestAKeyNamesTheWeightUnit(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	client := site.WithKey(uploadKey(t, site, user))
	send := func(query string) *webtest.Page {
		return client.Do(http.MethodPost, "/api/imports?name=strong.csv"+query, nil, strings.NewReader(unitlessLog))
	}
	send("&weight_unit=stone").Want(http.StatusBadRequest, "kg or lb")
	asking := finishedImport(t, client, send("").Header.Get("Location"))
	if asking.State != "asking" || asking.Counts["needs_unit"] != 1 || asking.Files[0].Verdict != "needs_unit" || !strings.Contains(asking.Question, "?weight_unit=") {
		t.Errorf("without a unit: %+v", asking)
	}
	finishedImport(t, client, send("&weight_unit=kg").Header.Get("Location"))
	wantText(t, user.Get("/activities").Follow("Legs"), "[aria-label=Sets] tr > *", "220.46")
}

func TestAnsweringForAUnitInABrowser(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user, b := site.AddUser("athlete@example.com"), site.Browser()
	b.SignIn(user.Email)
	b.Open("/imports")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("#files"), onDisk(t,
		named("first.csv", []byte(unitlessLog)), named("second.csv", []byte(strings.ReplaceAll(unitlessLog, "03-04", "03-06"))))))
	b.WaitText("#uploads li:nth-child(2)", "carries on if you close the tab")
	site.RunJobs()
	b.WaitText("#imports", "Needs a unit")
	inspect(t, b, "health-asking")
	b.Click("#uploads li:first-child [value=lb]")
	b.WaitText("#uploads li:first-child", "Imported")
	// The list below came by polling, so its form has no token of its own.
	b.WaitText("#imports", "Imported")
	b.Follow("#imports [value=kg]")
	b.WaitText("#import", "1 workout")
}
