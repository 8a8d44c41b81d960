package syncer_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

func (w world) dropJobs() {
	_, err := w.DB.Pool().ExecContext(w.T.Context(), "DELETE FROM river_job")
	w.Must(err)
}

func TestAShortRetryAfterDoesNotEndTheBackoff(t *testing.T) {
	w := newWorld(t, 0)
	w.vendor.Script(func(int, *http.Request) simulator.Fault {
		return simulator.Status(http.StatusServiceUnavailable, time.Second)
	})
	for _, wait := range []time.Duration{time.Second, time.Second, time.Second, time.Minute, 2 * time.Minute} {
		if w.Work(); w.Status(toy).WaitingUntil.Sub(w.Now()) != wait {
			t.Fatalf("want a wait of %v, got %+v", wait, w.Status(toy))
		}
		w.Advance(wait)
	}
}

func TestASyncThatIsAskedForRestsAfterAFailureToo(t *testing.T) {
	w := newWorld(t, 0)
	w.vendor.Script(func(int, *http.Request) simulator.Fault { return simulator.Status(http.StatusBadGateway, 0) })
	w.Work()
	asked := len(w.vendor.Requests())
	w.Must(w.Connections.SyncNow(t.Context(), w.User.ID, toy))
	if w.Work(); len(w.vendor.Requests()) != asked {
		t.Error("a sync followed a failed one at once")
	}
	if w.after(connection.Rest); len(w.vendor.Requests()) == asked {
		t.Error("the sync never came")
	}
}

func TestASyncThatIsAskedForDuringAChangeGetsAJobAfterIt(t *testing.T) {
	w := newWorld(t, 0)
	w.Work()
	w.Advance(time.Minute)
	w.Must(w.Syncer.Apply(t.Context(), w.User.ID, toy, func(provider.Link, provider.Sink) error {
		defer w.dropJobs() // as a job ends that finds the lease taken
		return w.Connections.SyncNow(t.Context(), w.User.ID, toy)
	}))
	if jobs := storetest.Rows(t, w.DB, "SELECT kind FROM river_job"); !slices.Equal(jobs, []string{connection.JobKind(store.TaskRecent)}) {
		t.Errorf("the jobs are %v", jobs)
	}
}

func TestABackfillWaitsBehindNoJobOfAnotherUser(t *testing.T) {
	w := newWorld(t, 0)
	w.Work()
	other := w.As(w.AddUser("other@example.com"))
	connect(other, "second")
	_, err := w.Syncer.WorkDue(t.Context())
	w.Must(err)
	w.dropJobs()
	w.Must(w.DB.Transaction(t.Context(), func(tx *store.Store) error {
		return w.Connections.Enqueue(t.Context(), tx, w.User.ID, toy, store.TaskPast)
	}))
	w.RunJobs()
	for other.Status(toy).State != connection.Healthy {
		time.Sleep(20 * time.Millisecond)
	}
}

func TestATurnBookedByAWrongClockHoldsNobodyUp(t *testing.T) {
	w := newWorld(t, 0)
	now := store.MillisOf(w.Now())
	for _, at := range []store.Millis{store.MillisOf(w.Now().Add(24 * time.Hour)), now} {
		if turn, booked, err := w.DB.ReserveTurn(t.Context(), toy, at, at, time.Second); err != nil || !booked || turn != at {
			t.Errorf("at %d: turn %d, %v, %v", at-now, turn-now, booked, err)
		}
	}
}

func TestConnectingAnotherAccountRevokesTheFirst(t *testing.T) {
	w := newWorld(t, 0)
	connect(w.Rig, "first")
	w.after(syncer.Interval)
	before := slices.Contains(w.vendor.Requests(), "GET /revoke")
	if connect(w.Rig, "second"); before || !slices.Contains(w.vendor.Requests(), "GET /revoke") {
		t.Errorf("the requests were %v", w.vendor.Requests())
	}
}
