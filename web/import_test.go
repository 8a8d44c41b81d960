package web_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

func named(name string, content []byte) webtest.File {
	return webtest.File{Name: name, Content: content}
}

func zipped(t *testing.T, name string, files ...webtest.File) webtest.File {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, file := range files {
		must(must(archive.Create(file.Name))(t).Write(file.Content))(t)
	}
	check(t, archive.Close())
	return named(name, content.Bytes())
}

func onDisk(t *testing.T, files ...webtest.File) (paths []string) {
	t.Helper()
	folder := t.TempDir()
	for _, file := range files {
		paths = append(paths, filepath.Join(folder, file.Name))
		check(t, os.WriteFile(paths[len(paths)-1], file.Content, 0o600))
	}
	return paths
}

// addWorkouts imports files as the command does, without the job queue.
func addWorkouts(t *testing.T, site *webtest.Site, user webtest.Person, contents ...[]byte) {
	t.Helper()
	var files []webtest.File
	for i, content := range contents {
		files = append(files, named(fmt.Sprint("workout-", i), content))
	}
	check(t, site.Ingest.ImportPaths(t.Context(), user.ID, onDisk(t, files...), "", func(file ingest.File) {
		if file.Recordings == 0 {
			t.Errorf("%s: %s", file.Path, file.Message)
		}
	}))
}

func upload(user webtest.Person, files ...webtest.File) *webtest.Page {
	return user.Get("/imports").Form("/imports").Attach("files", files...).Submit()
}

// eventually asks until the answer is yes. Its limit only ends a test that hangs.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(90 * time.Second); !done(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// settled refreshes a page by its own link until nothing on it is under way.
func settled(t *testing.T, page *webtest.Page) *webtest.Page {
	t.Helper()
	eventually(t, page.URL.Path, func() bool {
		if page.Find("[data-poll]").Length() == 0 {
			return true
		}
		page = page.Follow("Refresh")
		return false
	})
	return page
}

func wantText(t *testing.T, page *webtest.Page, selector string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := page.TextOf(selector); !strings.Contains(got, text) {
			t.Errorf("%s: %s does not say %q: %s", page.URL.Path, selector, text, got)
		}
	}
}

func wantCount(t *testing.T, page *webtest.Page, selector string, want int) {
	t.Helper()
	if got := page.Find(selector).Length(); got != want {
		t.Errorf("%s has %d of %s, want %d", page.URL, got, selector, want)
	}
}

func smallLimits() ingest.Limits {
	limits := ingest.DefaultLimits()
	limits.UploadBytes, limits.Entries = 64<<10, 3
	return limits
}

func TestUploadWithoutScript(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	user.Get("/imports").Want(http.StatusOK, "Nothing imported yet", "FIT, TCX and GPX", "4 GiB", "250,000 entries")

	page := upload(user,
		named("ride.fit", fittest.Workout{Seconds: 60, Name: "Openers"}.Bytes(t)),
		named("broken.fit", []byte("not a workout")),
		named("run.tcx", tcxtest.Activity{Seconds: 60, HeartRate: 140}.Bytes()),
	).WantPath("/imports").Want(http.StatusOK, "3 files have arrived", "Waiting")
	user.Get("/").Want(http.StatusOK, "3 imports under way", "broken.fit")
	user.Get("/coverage").Want(http.StatusOK, "3 imports are under way")

	site.RunJobs()
	page = settled(t, page)
	wantCount(t, page, "#imports .badge.good", 2)
	page.Follow("broken.fit").Want(http.StatusOK, "broken.fit: its content is not FIT", "No file could be imported")
	page.Follow("ride.fit").WantNone("No file").Follow("Openers · Sat 4 May 2024, 08:00").Want(http.StatusOK, "Garmin Edge 530")
	user.Get("/").WantNone("under way")

	again := upload(user, named("copy.fit", fittest.Workout{Seconds: 60, Name: "Openers"}.Bytes(t)))
	settled(t, again).Want(http.StatusOK, "copy.fit: it is already in the history").WantNone("No file")
	user.Get("/activities").Want(http.StatusOK, "2 activities")
}

func TestAnArchivesVerdictsArePaged(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	files := []webtest.File{named("ride.fit", fittest.Workout{Seconds: 30}.Bytes(t))}
	for i := range 50 {
		files = append(files, named(fmt.Sprintf("photo-%d.jpg", i), []byte("a photo")))
	}
	page := settled(t, upload(user, zipped(t, "export.zip", append(files, named("empty.gpx", nil))...)))
	page.Want(http.StatusOK, "Partly imported", "52 files: 1 imported, 50 skipped, 1 failed")
	wantText(t, page, "#verdicts li:first-child", "export.zip/empty.gpx: it is empty")
	wantCount(t, page, "#verdicts li", 50)
	last := page.Follow("Next page").WantNone("Next page")
	wantCount(t, last, "#verdicts li", 2)
	last.Follow("Previous page").Want(http.StatusOK, "empty.gpx")

	settled(t, upload(user, zipped(t, "photos.zip", files[1:3]...))).Want(http.StatusOK, "No file could be imported", "2 skipped")
}

func TestImportsArePaged(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	upload(user, named("oldest.fit", []byte("x")))
	site.Advance(time.Minute)
	var files []webtest.File
	for i := range 25 {
		files = append(files, named(fmt.Sprint(i, ".fit"), []byte("x")))
	}
	last := upload(user, files...).WantNone("oldest.fit").Follow("Next page").Want(http.StatusOK, "oldest.fit")
	wantCount(t, last, "#imports li", 1)
}

func TestUploadLimits(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, smallLimits())
	site.RunJobs()
	user := site.AddUser("athlete@example.com")
	user.Get("/imports").Want(http.StatusOK, "Up to 64 KiB each", "3 entries")
	wantText(t, upload(user).Want(http.StatusBadRequest), "#files-error", "Choose at least one file")

	page := upload(user,
		named("before.fit", fittest.Workout{Seconds: 30}.Bytes(t)),
		named("huge.zip", make([]byte, 64<<10+1)),
		named("after.gpx", gpxtest.Activity{Seconds: 30, SpeedMps: 3}.Bytes()),
	).Want(http.StatusRequestEntityTooLarge, "2 other files have arrived")
	wantText(t, page, "#files-error", "huge.zip: it is larger than 64 KiB")
	wantCount(t, settled(t, page), "#imports li", 2)
	user.Get("/activities").Want(http.StatusOK, "2 activities")

	many := zipped(t, "many.zip", named("1", nil), named("2", nil), named("3", nil), named("4", nil))
	wantText(t, settled(t, upload(user, many)), ".outcome", "Stopped", "3 ")
}

func TestAFormThatBreaksOffKeepsItsWholeFiles(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	user := site.AddUser("athlete@example.com")
	part := "--x\r\nContent-Disposition: form-data; name=files; filename=%s\r\n\r\nsome content\r\n"
	header := http.Header{"Content-Type": {"multipart/form-data; boundary=x"}, "X-CSRF-Token": {user.CSRFToken()}}
	page := user.Do(http.MethodPost, "/imports", header, strings.NewReader(fmt.Sprintf(part+part, "whole.fit", "half.fit")))
	wantText(t, page.Want(http.StatusBadRequest), "#files-error", "half.fit: the upload broke off")
	wantText(t, page, "#imports", "whole.fit")
	wantCount(t, page, "#imports li", 1)
}

func TestUploadingSeveralFilesInABrowser(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, smallLimits())
	user, b := site.AddUser("athlete@example.com"), site.Browser()
	b.SignIn(user.Email)
	b.Open("/imports")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("#files"), onDisk(t,
		named("<img src=x>.fit", []byte("not a workout")),
		named("huge.zip", make([]byte, 64<<10+1)),
		named("ride.fit", fittest.Workout{Seconds: 60}.Bytes(t)),
	)))
	b.WaitText("#uploads li:nth-child(2)", "Not sent It is larger than 64 KiB")
	b.WaitText("#uploads li:nth-child(3):has(a[href] + .outcome progress)", "Waiting")

	site.RunJobs()
	b.WaitText("#uploads li:nth-child(1)", "Its content is not FIT")
	b.WaitText("#uploads li:nth-child(1) a", "<img src=x>.fit")
	b.WaitText("#uploads li:nth-child(3)", "Imported")
	b.WaitText("#imports", "ride.fit")
	if sent := strings.Count(site.Logged(), "method=POST route=/imports "); sent != 2 {
		t.Errorf("%d uploads reached the server, want one for each file within the limit", sent)
	}

	drop := func(name string) {
		webtest.Run(b, chromedp.Evaluate[bool](fmt.Sprintf(`{
			const dataTransfer = new DataTransfer();
			dataTransfer.items.add(new File([%q], %q));
			document.querySelector(".dropzone").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
		}`, gpxtest.Activity{Seconds: 30, SpeedMps: 3}.Bytes(), name)))
	}
	drop("dropped.gpx")
	b.WaitText("#uploads li:nth-child(4)", "Imported")
	user.Get("/activities").Want(http.StatusOK, "2 activities")

	user.Get("/settings/sign-ins/end").Form("main form").Submit()
	drop("late.gpx")
	b.WaitText("#uploads li:nth-child(5)", "You are signed out")
	inspect(t, b, "uploaded")
}
