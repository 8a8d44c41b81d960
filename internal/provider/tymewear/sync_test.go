package tymewear_test

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
)

func TestFaults(t *testing.T) {
	t.Parallel()
	syncertest.Faults(t, func(t *testing.T, clock *syncertest.Clock) syncertest.Vendor {
		v, secret := newVendor(t, clock), password
		v.sim.SetVariants(tymewearsim.Variants{LinkField: "url", PageSize: 2})
		return syncertest.Vendor{
			Client: v.client, Faults: v.faults, Expire: v.sim.ExpireTokens, Secrets: append(tymewearsim.Canaries(), password),
			Connect: func(r *syncertest.Rig) { r.Must(connect(r, secret)) },
			Renews:  func(r *http.Request) bool { return r.URL.Path == "/api/session/signin/" },
			Revoke: func() {
				secret += " changed"
				v.sim.Change(email, func(a *tymewearsim.Account) { a.Password = secret })
				v.sim.ExpireTokens()
			},
		}
	})
}

func TestSyncFollowsChanges(t *testing.T) {
	f := synced(t)
	equal(t, "history", f.history(), wholeHistory())
	equal(t, "thresholds", f.thresholds("vt%"), []string{
		"2026-06-14 running vt1_hr_bpm 145", "2026-06-14 running vt1_ventilation_lpm 60", "2026-06-14 running vt2_hr_bpm 168", "2026-06-14 running vt2_ventilation_lpm 90",
		"2026-06-15 cycling vt1_hr_bpm 137", "2026-06-15 cycling vt1_ventilation_lpm 64", "2026-06-15 cycling vt2_hr_bpm 162", "2026-06-15 cycling vt2_ventilation_lpm 97",
	})

	f.sim.Change(email, func(a *tymewearsim.Account) { a.Pinned = rideID })
	equal(t, "details fetched after a pin", f.requests(rideID+"/", f.later), 0)
	f.change(rideID, func(a *tymewearsim.Activity) { a.Name = "Renamed" })
	equal(t, "details fetched after renaming", f.requests("GET /v2/api/activities/"+rideID+"/", f.later), 1)

	fresh := workout(tymewearsim.ActivityID(4), time.June, 14)
	fresh.Start, fresh.Processing, fresh.FIT = fresh.Start.Add(time.Hour), true, nil
	f.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = append(a.Activities, fresh) })
	f.later()
	equal(t, "while it is processed", f.history()[0], "06-15 00:30 -02:30 Evening ride, 0 breaths")
	// The row says "success" before the file is there.
	f.change(fresh.ID, func(a *tymewearsim.Activity) { a.Processing = false })
	f.later()
	f.change(fresh.ID, func(a *tymewearsim.Activity) {
		a.FIT = tymewearsim.AppFile{Start: a.Start, Seconds: slices.Repeat([]tymewearsim.Second{{VE: 60, BR: 20}}, 9)}.Bytes
	})
	f.sim.Change(email, func(a *tymewearsim.Account) { a.Activities = slices.Delete(a.Activities, 2, 3) })
	f.later()
	equal(t, "history", f.history(), []string{"06-15 00:30 -02:30 Evening ride, 9 breaths", "06-01 23:30 -02:30 Renamed, 20 breaths", wholeHistory()[2]})

	f.Advance(24 * time.Hour)
	f.sim.Change(email, func(a *tymewearsim.Account) { a.Bike.Zones.VT1.VE = 66 })
	f.Work()
	f.Advance(24 * time.Hour)
	f.sim.Change(email, func(a *tymewearsim.Account) { a.Bike.Zones = nil })
	f.Work()
	equal(t, "zone 3", f.thresholds("%zone3%"), []string{"2026-06-15 cycling ventilation_zone3_lpm 64", "2026-06-16 cycling ventilation_zone3_lpm 66"})
}

func TestOneBadActivityStopsNothing(t *testing.T) {
	f := newFixture(t)
	f.change(testID, func(a *tymewearsim.Activity) { a.FIT = func() ([]byte, error) { return nil, io.ErrUnexpectedEOF } })
	f.change(rideID, func(a *tymewearsim.Activity) { a.FIT = func() ([]byte, error) { return []byte("no FIT file"), nil } })
	f.Must(connect(f.Rig, password))
	f.Work()
	equal(t, "state", f.Status(name).State, connection.Waiting)
	equal(t, "history beside the failing one", f.history()[0], "06-01 23:30 -02:30 Evening ride, 0 breaths")

	f.Advance(7 * time.Hour)
	f.Work()
	equal(t, "state", f.Status(name).State, connection.Healthy)
	equal(t, "history", f.history(), []string{"06-14 23:30 -02:30 Ramp, 0 breaths", "06-01 23:30 -02:30 Evening ride, 0 breaths", wholeHistory()[2]})

	f.change(testID, func(a *tymewearsim.Activity) { a.FIT = workout(testID, time.June, 14).FIT })
	f.later()
	equal(t, "once the file is served", f.history()[0], wholeHistory()[0])
}

func TestSigningIn(t *testing.T) {
	f := newFixture(t)
	for _, status := range []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden} {
		f.sim.SetVariants(tymewearsim.Variants{RefusalStatus: status})
		if err := fitness.AsError(connect(f.Rig, "wrong")); err.Field != "password" || strings.Contains(err.Message, "canary") {
			t.Errorf("status %d gives %+v", status, err)
		}
	}
	f.Must(connect(f.Rig, password))
	ask := func() {
		f.Must(f.Connections.Use(t.Context(), f.User.ID, name, func(link provider.Link) error {
			_, err := f.client.FetchProfile(t.Context(), link)
			return err
		}))
	}
	for _, keeps := range []bool{false, true} {
		f.sim.SetVariants(tymewearsim.Variants{TokenLife: 20 * time.Hour, RefreshKeepsToken: keeps})
		for range 2 {
			f.Advance(13 * time.Hour)
			equal(t, "sign-ins while the token can be refreshed", f.requests("signin/", ask), 0)
		}
		f.Advance(21 * time.Hour)
		equal(t, "sign-ins after it ran out", f.requests("signin/", ask), 1)
	}

	f.sim.Change(email, func(a *tymewearsim.Account) { a.Password = "changed" })
	f.sim.ExpireTokens()
	equal(t, "tries of the old password", f.requests("signin/", func() { f.later(); f.later() }), 1)
	equal(t, "state", f.Status(name).State, connection.NeedsSignIn)
}

// fetch reads the test without storing it.
func (f fixture) fetch() (fetched tymewear.Fetched, err error) {
	err = f.Connections.Use(f.T.Context(), f.User.ID, name, func(link provider.Link) (err error) {
		fetched, err = f.client.Fetch(f.T.Context(), link, testID, false)
		return err
	})
	return fetched, err
}

func TestVariants(t *testing.T) {
	f := newFixture(t)
	f.sim.SetVariants(tymewearsim.Variants{ProfileInArray: true, BareCursor: true, PageSize: 1, TestType: "11", HTMLErrors: true, HeavyPoints: 500})
	f.Must(connect(f.Rig, password))
	f.Sync(name)
	equal(t, "history", f.history(), wholeHistory())
	equal(t, "a test's threshold", f.thresholds("vt2_hr%")[0], "2026-06-14 running vt2_hr_bpm 168")
	for _, kind := range []string{tymewear.KindRow, tymewear.KindActivity, tymewear.KindProfile} {
		documents, err := f.History.Documents(t.Context(), f.Viewer(), name, kind, fitness.FirstDate, fitness.LastDate)
		if f.Must(err); len(documents) == 0 || len(documents[0].Content) > 8<<10 {
			t.Errorf("what is kept of a %s is missing or not slim", kind)
		}
	}

	want, err := smallAccount().Activities[2].FIT()
	f.Must(err)
	for _, v := range []tymewearsim.Variants{
		{Gzip: true}, {LinkField: "url"}, {LinkField: "download_url", Gzip: true}, {LinkField: "file_url", LinkRedirects: 1},
		{ExportFITStatus: http.StatusForbidden}, {ExportFITStatus: http.StatusNotFound, HTMLErrors: true, LinkField: "url"},
	} {
		f.sim.SetVariants(v)
		if got, err := f.fetch(); err != nil || !bytes.Equal(got.File, want) {
			t.Errorf("%+v: %d bytes, %v", v, len(got.File), err)
		}
	}

	for _, silent := range []bool{false, true} {
		f.Advance(time.Hour)
		f.sim.SetVariants(tymewearsim.Variants{PerMinute: 1, NoRetryAfter: silent})
		if _, err := f.fetch(); !fitness.Is(err, fitness.RateLimited) {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func TestLinksLeadOnlyToTheFileHost(t *testing.T) {
	f := newFixture(t)
	f.Must(connect(f.Rig, password))
	var reached atomic.Int64
	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	refused := func(what string) {
		t.Helper()
		if got, err := f.fetch(); err != nil || got.FileProblem != tymewear.FileRefused || reached.Load() > 0 {
			t.Errorf("%s: problem %q, %d requests elsewhere, %v", what, got.FileProblem, reached.Load(), err)
		}
	}
	f.sim.SetVariants(tymewearsim.Variants{LinkField: "url"})
	for _, address := range []string{elsewhere, strings.Replace(f.filesURL, "//", "//user@", 1), f.filesURL + "/#", strings.Replace(f.filesURL, "http", "https", 1), ""} {
		f.sim.SetFilesURL(address)
		refused(address)
	}
	f.sim.SetFilesURL(f.filesURL)
	f.sim.SetVariants(tymewearsim.Variants{LinkField: "url", LinkRedirects: 2})
	refused("two redirects")
	f.faults.Script(func(_ int, r *http.Request) simulator.Fault {
		if !strings.HasPrefix(r.URL.Path, "/exports/") {
			return nil
		}
		return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, elsewhere, http.StatusFound)
		}
	})
	refused("a redirect elsewhere")
}

func TestCheck(t *testing.T) {
	f := newFixture(t)
	f.Must(connect(f.Rig, password))
	for status, works := range map[int]bool{0: true, http.StatusOK: false, http.StatusForbidden: false} {
		if f.faults.Script(nil); status != 0 {
			f.faults.Script(func(int, *http.Request) simulator.Fault { return simulator.HTML(status) })
		}
		err := f.Connections.Use(t.Context(), f.User.ID, name, func(link provider.Link) error { return f.client.Check(t.Context(), link) })
		if (err == nil) != works {
			t.Errorf("behind a page of status %d: %v", status, err)
		}
	}
}
