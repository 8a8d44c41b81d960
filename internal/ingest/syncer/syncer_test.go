package syncer_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/store/storetest"
)

func TestFaults(t *testing.T) {
	t.Parallel()
	syncertest.Faults(t, func(t *testing.T, clock *syncertest.Clock) syncertest.Vendor {
		v := startToy(t, clock, 40)
		return syncertest.Vendor{
			Client: v.client(), Faults: &v.Faults, Secrets: []string{"toy-token-"},
			Connect: func(r *syncertest.Rig) { connect(r, "first") },
			Expire:  func() { v.do(func() { v.expired = true }) },
			Revoke:  func() { v.do(func() { v.revoked = true }) },
			Renews:  func(r *http.Request) bool { return r.URL.Path == "/renew" },
		}
	})
}

func TestTheLastMonthComesFirstThenHistoryThenDetail(t *testing.T) {
	w := newWorld(t, 3)
	old := w.Today() - 380 // a year's silence is bridged by the run
	w.vendor.do(func() { w.vendor.series["runs"][w.Today()-300], w.vendor.series["steps"][old] = 9000, 77 })
	w.Work()
	want := []string{
		"steps 2026-05-17 2026-06-16", "runs 2026-05-17 2026-06-16", "pulse 2026-06-14 2026-06-15",
		"pulse 2026-06-04 2026-06-13", "pulse 2026-05-25 2026-06-03", "pulse 2026-05-15 2026-05-24",
		"steps 2026-02-06 2026-05-16", "runs 2025-10-29 2026-05-16", "steps 2025-10-29 2026-02-05",
	}
	asked := w.vendor.takeAsked()
	if diff := cmp.Diff(want, asked[:len(want)]); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"steps 2024-03-08 2024-06-15", "runs 2024-03-08 2024-09-23"}, []string{last(asked, "steps"), last(asked, "runs")}); diff != "" {
		t.Errorf("the backfill did not end a year before the oldest data: %s", diff)
	}
	if got := asked[len(asked)-2:]; got[0] != "pulse 2026-05-05 2026-05-14" || got[1] != "pulse 2026-04-25 2026-05-04" {
		t.Errorf("the backfill ended with %v", got)
	}
	if status := w.Status(toy); w.count(w.steps(380, 77)) != 1 || status.State != connection.Healthy || !status.LastSync.Equal(w.Now()) {
		t.Errorf("got %+v with\n%s", status, strings.Join(w.Dump(), "\n"))
	}
}

func last(asked []string, kind string) string {
	for _, window := range slices.Backward(asked) {
		if strings.HasPrefix(window, kind) {
			return window
		}
	}
	return ""
}

func TestIncrementsFindLateUploadsEditsAndDeletions(t *testing.T) {
	w := newWorld(t, 12)
	w.Work()
	revision := storetest.Rows(t, w.DB, "SELECT revision FROM derive_states")
	w.vendor.takeAsked()
	if w.after(syncer.Interval - time.Second); len(w.vendor.takeAsked()) != 0 {
		t.Error("it synced before its time")
	}
	w.after(time.Second)
	if diff := cmp.Diff([]string{"steps 2026-06-10 2026-06-16", "runs 2026-06-03 2026-06-16", "pulse 2026-06-14 2026-06-15"}, w.vendor.takeAsked()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(revision, storetest.Rows(t, w.DB, "SELECT revision FROM derive_states")); diff != "" {
		t.Errorf("a sync without news changed the history: %s", diff)
	}

	today := w.Today()
	w.vendor.do(func() {
		series := w.vendor.series
		series["steps"][today-1], series["steps"][today-3], series["runs"][today-4], series["runs"][today] = 111, -5, 7000, 5100
		delete(series["steps"], today-2)
		delete(series["runs"], today-10)
	})
	w.after(syncer.Interval)
	if w.count(w.steps(1, 111)) != 1 || w.count("activity") != 2 || w.count("recording") != 2 || w.count(w.steps(2, 8002)) != 1 || w.Status(toy).Skipped != 1 {
		t.Errorf("after one sync: %+v\n%s", w.Status(toy), strings.Join(w.Dump(), "\n"))
	}
	if w.after(syncer.Interval); w.count(w.steps(2, 8002)) != 0 || w.count("part steps") != 10 {
		t.Errorf("a day that two syncs left out is still there:\n%s", strings.Join(w.Dump(), "\n"))
	}
}

func TestListsThatComeBackEmptyEraseNothingForADay(t *testing.T) {
	w := newWorld(t, 8)
	w.Work()
	want := w.Dump()
	w.vendor.Script(func(_ int, r *http.Request) simulator.Fault {
		if r.URL.Path == "/pulse" || r.FormValue("from") == r.FormValue("to") {
			return nil
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, "{}") }
	})
	w.after(time.Hour)
	w.after(20 * time.Hour)
	if w.count("day steps") != 8 || w.count("activity") != 1 {
		t.Errorf("an outage was taken for rest:\n%s", strings.Join(w.Dump(), "\n"))
	}
	w.vendor.Script(nil)
	w.after(time.Hour)
	if diff := cmp.Diff(want, w.Dump()); diff != "" {
		t.Error(diff)
	}
}

func TestALongBreakIsMadeUpAfterToday(t *testing.T) {
	w := newWorld(t, 1)
	w.Work()
	first := w.Today()
	w.vendor.do(func() {
		for day := first; day <= first+90; day += 5 {
			w.vendor.series["steps"][day] = 100
		}
	})
	w.vendor.takeAsked()
	w.Advance(90 * 24 * time.Hour)
	// The days in between must not pass for read before the backfill has had them.
	w.vendor.Script(func(n int, _ *http.Request) simulator.Fault {
		if b := w.Status(toy).Backfill; n == 2 && (b == nil || b.Reached.String() != "2026-08-14") {
			t.Errorf("after the first feed the backfill is %+v", b)
		}
		return nil
	})
	w.Work()
	if asked := w.vendor.takeAsked(); asked[0] != "steps 2026-08-14 2026-09-14" || w.count("day steps") != 19 || w.Status(toy).State != connection.Healthy {
		t.Errorf("asked %v, and has %d days", asked, w.count("day steps"))
	}
}

func TestFailuresBackOffAndRetryAfterHoldsForEveryone(t *testing.T) {
	w := newWorld(t, 1)
	w.Work()
	w.vendor.Script(func(int, *http.Request) simulator.Fault { return simulator.Status(http.StatusBadGateway, 0) })
	w.Advance(syncer.Interval)
	for _, minutes := range []time.Duration{1, 2, 4, 8, 16, 30, 30} {
		w.Work()
		if status := w.Status(toy); status.WaitingUntil.Sub(w.Now()) != minutes*time.Minute || !status.Delayed || !strings.Contains(status.Problem, "502") {
			t.Fatalf("want a wait of %d min, got %+v", minutes, status)
		}
		w.Advance(minutes * time.Minute)
	}

	w.vendor.Script(nil)
	other := w.As(w.AddUser("other@example.com"))
	w.vendor.Script(func(int, *http.Request) simulator.Fault {
		return simulator.Status(http.StatusTooManyRequests, 2*time.Hour)
	})
	w.Work()
	w.vendor.Script(nil)
	connect(other, "second")
	asked, until := len(w.vendor.Requests()), w.Now().Add(2*time.Hour)
	w.Must(w.Connections.SyncNow(t.Context(), w.User.ID, toy))
	w.after(2*time.Hour - time.Second)
	if status := other.Status(toy); len(w.vendor.Requests()) != asked || status.State != connection.Waiting || !status.WaitingUntil.Equal(until) {
		t.Errorf("%d requests during the pause, and another user has %+v", len(w.vendor.Requests())-asked, status)
	}
	if w.after(time.Second); other.Status(toy).State != connection.Healthy {
		t.Errorf("after the pause: %+v", other.Status(toy))
	}
}

func TestAWindowThatAlwaysFailsHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, 0)
	w.vendor.do(func() { w.vendor.series["steps"][w.Today()-50], w.vendor.series["steps"][w.Today()-250] = 50, 250 })
	w.vendor.Script(func(_ int, r *http.Request) simulator.Fault {
		if r.URL.Path == "/steps" && r.FormValue("to") == "2026-05-16" {
			return simulator.Status(http.StatusInternalServerError, 0)
		}
		return nil
	})
	w.Work()
	status := w.Status(toy)
	if b := status.Backfill; w.count(w.steps(250, 250)) != 1 || status.State != connection.Waiting || status.Delayed || !strings.HasPrefix(status.Problem, "Could not read steps.") ||
		b == nil || b.Percent < 90 || b.Percent > 99 || b.Reached.String() != "2026-05-17" || b.Left <= 0 {
		t.Errorf("got %+v, %+v", status, status.Backfill)
	}
	w.vendor.Script(nil)
	w.vendor.takeAsked()
	w.after(time.Minute)
	if asked := w.vendor.takeAsked(); len(asked) != 1 || w.count(w.steps(50, 50)) != 1 || w.Status(toy).State != connection.Healthy {
		t.Errorf("resuming asked for %v, and gave %+v", asked, w.Status(toy))
	}
}

func TestAKilledProcessIsTakenOverWhenItsLeaseEnds(t *testing.T) {
	w := newWorld(t, 2)
	// A kill leaves the task due and queued, and its lease taken.
	taken, err := w.DB.TakeLease(t.Context(), fmt.Sprintf("sync %d toy recent", w.User.ID), "a dead process", w.Now(), 20*time.Second)
	if w.Must(err); !taken {
		t.Fatal("the lease is held")
	}
	if _, err := w.Syncer.WorkDue(t.Context()); err != nil || w.count("day") != 0 {
		t.Fatalf("two processes ran one task: %v", err)
	}
	_, err = w.DB.Pool().ExecContext(t.Context(), "DELETE FROM river_job")
	w.Must(err)
	w.Advance(time.Minute)
	w.Must(w.Syncer.QueueDue(t.Context()))
	w.RunJobs()
	for w.Status(toy).State != connection.Healthy {
		time.Sleep(20 * time.Millisecond)
	}
	if w.count("day steps") != 2 {
		t.Error(w.Dump())
	}
}

func TestAnOptionOrReadingAgainCoversTheWholeHistory(t *testing.T) {
	w := newWorld(t, 0)
	old := w.Today() - 200
	w.vendor.do(func() { w.vendor.series["steps"][old] = 10 })
	w.Work()
	w.vendor.do(func() { w.vendor.series["steps"][old] = 11 })
	w.Must(w.Connections.ReadAgain(t.Context(), w.User.ID, toy))
	if w.Work(); w.count(w.steps(200, 11)) != 1 {
		t.Errorf("after reading again: %v", w.Dump())
	}
	if err := w.Connections.SetOptions(t.Context(), w.User.ID, toy, url.Values{"scale": {"x"}}); fitness.AsError(err).Field != "scale" {
		t.Errorf("a bad option gave %v", err)
	}
	w.Must(w.Connections.SetOptions(t.Context(), w.User.ID, toy, url.Values{"scale": {"3"}}))
	if w.Work(); w.count(w.steps(200, 33)) != 1 || w.count("part") != 1 {
		t.Errorf("after the option changed: %v", w.Dump())
	}
}
