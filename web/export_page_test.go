package web_test

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

const exportPath = "/settings/export"

func awaitImports(t *testing.T, site *webtest.Site, user account.User) {
	t.Helper()
	for range 20_000 {
		if imports, err := site.Ingest.Imports(t.Context(), user.ID, 0, 1); err != nil {
			t.Fatal(err)
		} else if imports[0].Finished() {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
	t.Fatal("the import is stuck")
}

func uploadOnPage(t *testing.T, site *webtest.Site, who webtest.Person, content []byte) {
	t.Helper()
	who.Get("/imports").Form("/imports").Attach("files", webtest.File{Name: "file", Content: content}).Submit().Want(http.StatusOK)
	awaitImports(t, site, who.User)
}

func TestAnExportIsDownloadedAndUploadedAgain(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	owner := site.AddUser("owner@example.com")
	uploadOnPage(t, site, owner, fittest.Workout{Name: "Dawn patrol", Seconds: 60}.Bytes(t))
	owner.Get("/settings").Form("/settings").Set("timezone", "Asia/Tokyo").Submit().Want(http.StatusOK)

	site.Advance(account.RecentSignIn)
	confirm := owner.Get("/settings").Follow("Export my data").Form(exportPath).Submit().Want(http.StatusForbidden, "Confirm that it is you")
	confirm.Form(exportPath).Set("password", "a wrong one").Submit().Want(http.StatusBadRequest, "not your password")
	owner.Get("/usage").WantNone("exported")
	file := confirm.Form(exportPath).Set("password", accounttest.Password).Submit()
	if h := file.Header; file.Status != http.StatusOK || h.Get("Content-Type") != "application/zip" || h.Get("Cache-Control") != "no-store" ||
		h.Get("Content-Disposition") != "attachment; filename=musette-export-2026-06-15.zip" {
		t.Fatalf("%d with %v", file.Status, h)
	}
	owner.Get("/usage").Want(http.StatusOK, "Your data was exported")

	other := site.AddUser("other@example.com")
	_, key, err := site.Accounts.CreateKey(t.Context(), other.User, account.NewKey{Name: "Phone", Access: account.Access{Upload: true}})
	if err != nil {
		t.Fatal(err)
	}
	site.WithKey(key).Do(http.MethodPost, "/api/imports", nil, strings.NewReader(file.Body)).Want(http.StatusAccepted)
	awaitImports(t, site, other.User)
	other.Get("/activities").Want(http.StatusOK, "Dawn patrol")
	zone := func() string {
		user, _ := site.Accounts.UserByID(t.Context(), other.ID)
		return user.Timezone
	}
	if zone() != "UTC" {
		t.Error("a key has restored the time zone")
	}
	site.Advance(time.Second)
	if uploadOnPage(t, site, other, []byte(file.Body)); zone() != "Asia/Tokyo" {
		t.Errorf("the zone is %s", zone())
	}
}

func TestAnExportThatFailsMidwayIsNoWholeReply(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	owner := site.AddUser("owner@example.com")
	for day := range 2 {
		ride := fittest.Workout{Start: time.Date(2026, 6, 1+day, 8, 0, 0, 0, time.UTC), Seconds: 1200, Speed: 9, Track: true}.Bytes(t)
		if _, err := site.Ingest.Receive(t.Context(), owner.ID, ingest.Upload{Via: ingest.ViaPage, Body: bytes.NewReader(ride)}); err != nil {
			t.Fatal(err)
		}
		awaitImports(t, site, owner.User)
		site.Advance(time.Second)
	}
	damage := func(which string) {
		if _, err := site.Store.Pool().Exec("UPDATE recording_bodies SET samples = detail WHERE recording_id = (SELECT " + which + "(id) FROM recordings)"); err != nil {
			t.Fatal(err)
		}
	}

	damage("MAX")
	request, _ := http.NewRequest(http.MethodPost, site.URL+exportPath, strings.NewReader(url.Values{"csrf": {owner.CSRFToken()}}.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, cookie := range owner.Cookies() {
		request.AddCookie(cookie)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if part, err := io.ReadAll(reply.Body); err == nil || len(part) == 0 || !strings.Contains(site.Logged(), "an export broke off") {
		t.Errorf("%d with %d bytes ended with %v", reply.StatusCode, len(part), err)
	}

	damage("MIN")
	owner.Get(exportPath).Form(exportPath).Submit().Want(http.StatusInternalServerError, "Something went wrong")
}
