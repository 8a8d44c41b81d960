package coach_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/tools/toolstest"
)

// failNth gives the nth request from now a fault.
func failNth(w *coachtest.World, nth int, fault simulator.Fault) {
	w.GarminFaults.Script(func(n int, _ *http.Request) simulator.Fault {
		if n == nth {
			return fault
		}
		return nil
	})
}

// lostReply lets Garmin act, and answers as its gateway does when that takes too long.
func lostReply(w http.ResponseWriter, r *http.Request, garmin http.Handler) {
	garmin.ServeHTTP(httptest.NewRecorder(), r)
	w.WriteHeader(http.StatusGatewayTimeout)
}

func pendingAtGarmin(w *coachtest.World) []coach.Pushed {
	all, err := w.Coach.AtGarmin(w.T.Context(), w.Athlete())
	w.Must(err)
	return slices.DeleteFunc(all, coach.Pushed.Scheduled)
}

func TestPushSurvivesAFaultAtEachRequest(t *testing.T) {
	// In January, since Garmin's calendar counts it as month 0.
	clock := syncertest.ClockAt(time.Date(2027, time.January, 4, 1, 0, 0, 0, time.UTC))
	w := coachtest.NewWorld(t, coachtest.Options{Options: syncertest.Options{Clock: clock}}).ConnectGarmin()
	plan := func(version int) string {
		w.Ready().Plan(`{"2027-01-10":{"planned":` + plainSession("run", fmt.Sprint("Plan ", version)) + `}}`)
		return fmt.Sprint("2027-01-10 Plan ", version)
	}
	version, old := 0, plan(0)
	w.Push()
	for name, fault := range map[string]simulator.Fault{"503": simulator.Status(503, 0), "lost": lostReply, "html": simulator.HTML(200)} {
		// After the listing come the upload, its entry, and the two deletes.
		for nth := 2; nth <= 5; nth++ {
			version++
			wanted, token := plan(version), w.Confirmation()
			failNth(w, nth, fault)
			result := w.Call(pushTool, token)
			if there := w.OnGarmin(); result.Object["status"] != "partial" || toolstest.Rows(result.Object["pending"])[0]["failure"] == nil ||
				!slices.Contains(there, old) && !slices.Contains(there, wanted) {
				t.Fatalf("%s at %d: %v %s", name, nth, there, result.Text)
			}
			if w.Advance(16 * time.Minute); version%2 == 0 {
				w.Tend()
			} else {
				w.Push()
			}
			if there := w.OnGarmin(); !slices.Equal(there, []string{wanted}) || len(pendingAtGarmin(w)) > 0 {
				t.Fatalf("%s at %d: %v %+v", name, nth, there, pendingAtGarmin(w))
			}
			old = wanted
		}
	}
}

func TestPushRemovesAnUploadThatArrivesLate(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	late := make(chan *http.Request, 1)
	failNth(w, 2, func(reply http.ResponseWriter, r *http.Request, _ http.Handler) {
		body, _ := io.ReadAll(r.Body)
		held := httptest.NewRequest(r.Method, r.URL.Path, bytes.NewReader(body))
		held.Header = r.Header
		late <- held
		reply.WriteHeader(http.StatusGatewayTimeout)
	})
	w.Push()
	w.Push()
	w.GarminSim.ServeHTTP(httptest.NewRecorder(), <-late)
	expectOnGarmin(t, w, "2026-06-18 A", "2026-06-19 B", "unscheduled A")
	w.Advance(5 * time.Minute)
	w.Tend()
	expectOnGarmin(t, w, "2026-06-18 A", "2026-06-19 B")
}

func TestPushKeepsTheOldWorkoutWhenGarminRefusesTheNew(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	w.Push()
	w.Plan(runAndRide("C", "D"))
	failNth(w, 2, func(reply http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(reply, `{"message":"no"}`, http.StatusBadRequest)
	})
	states := toolstest.Column(w.Push().Object["pending"], "state")
	if len(states) != 2 || !slices.Contains(states, "refused") || !slices.Contains(states, "to_remove") {
		t.Error(states)
	}
	w.Advance(time.Hour)
	w.Tend()
	expectOnGarmin(t, w, "2026-06-18 A", "2026-06-19 D")
	w.Push()
	expectOnGarmin(t, w, "2026-06-18 C", "2026-06-19 D")
}

func TestPushGoesOnPastAWorkoutThatGarminFailsAt(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	failNth(w, 2, simulator.Status(500, 0))
	w.Push()
	expectOnGarmin(t, w, "2026-06-19 B")
	w.Advance(5 * time.Minute)
	w.Tend()
	expectOnGarmin(t, w, "2026-06-18 A", "2026-06-19 B")

	w.Injure("head")
	failNth(w, 1, simulator.Status(500, 0))
	w.Tend()
	expectOnGarmin(t, w, "2026-06-18 A")
}

func TestWithdrawalIsRetriedWhileGarminIsDown(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	w.Push()
	w.GarminSim.Set(garminsim.Switches{Failing: map[string]int{"workout-service": 503}})
	queues := func(work func()) int {
		var count [2]int
		for i, step := range []func(){func() {}, work} {
			step()
			w.Must(w.DB.Pool().QueryRowContext(t.Context(), "SELECT COUNT(*) FROM river_job WHERE kind = 'coach_garmin'").Scan(&count[i]))
		}
		return count[1] - count[0]
	}
	sweep := func() { w.Must(w.Coach.SweepGarmin(t.Context())) }
	if queues(func() { w.Injure("left shin") }) != 1 {
		t.Fatal("the injury has queued no job")
	}
	for range 6 { // more than the queue's own attempts
		w.Tend()
		asked := w.GarminSim.Requests("workout-service")
		if w.Tend(); w.GarminSim.Requests("workout-service") != asked || queues(sweep) != 0 {
			t.Fatal("Garmin is asked again at once")
		}
		if w.Advance(20 * time.Minute); queues(sweep) != 1 {
			t.Fatal("the sweep has queued no job")
		}
	}
	if p := pendingAtGarmin(w); len(p) != 1 || p[0].Name() != "A" || p[0].Leaving != coach.LeavingForbidden || !strings.Contains(p[0].Failure, "503") {
		t.Fatalf("%+v", p)
	}
	expectRefusal(t, w.Ready().Try(pushTool, `{}`), "injury_gate", `"A" is forbidden by an injury and not yet removed from Garmin`)

	w.GarminSim.Set(garminsim.Switches{})
	deleted := make(chan struct{})
	done := sync.OnceFunc(func() { close(deleted) })
	w.GarminFaults.Script(func(_ int, r *http.Request) simulator.Fault {
		if r.Method != http.MethodDelete || !strings.Contains(r.URL.Path, "/workout/") {
			return nil
		}
		return func(reply http.ResponseWriter, r *http.Request, garmin http.Handler) {
			garmin.ServeHTTP(reply, r)
			done()
		}
	})
	w.RunJobs()
	select {
	case <-deleted:
	case <-time.After(5 * time.Minute):
		t.Fatal("no job has removed it")
	}
	expectOnGarmin(t, w, "2026-06-19 B")
}

func TestWithdrawalDuringAPushAndOfWhatThePlanHasDropped(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	agent := w.Actor()
	failNth(w, 2, func(reply http.ResponseWriter, r *http.Request, garmin http.Handler) {
		if _, err := w.Coach.AddInjury(r.Context(), agent, coach.NewInjury{Location: "shin"}); err != nil {
			t.Error(err)
		}
		garmin.ServeHTTP(reply, r)
	})
	w.Push()
	expectOnGarmin(t, w, "2026-06-19 B")

	w.Plan(`{"2026-06-18":{"planned":` + plainSession("swim", "C") + `}}`)
	w.Push()
	w.Plan(`{"2026-06-18":{"planned":{"type":"rest"}}}`)
	w.Injure("shoulder")
	w.Tend()
	expectOnGarmin(t, w, "2026-06-19 B")
}

func TestWithdrawalLeavesAnotherAccountAlone(t *testing.T) {
	w := garminWorld(t)
	w.Plan(runAndRide("A", "B"))
	w.Push()
	_, err := w.Connections.Disconnect(t.Context(), w.User.ID, fitness.ProviderGarmin, false)
	w.Must(err)
	other := w.GarminSim.Add(garminsim.Account{Email: "other@example.com", Password: "another"})
	if other.AddWorkout(garminsim.Workout{Name: "Theirs"}, w.Today()) != w.Garmin.Workouts()[0].ID {
		t.Fatal("the ids are meant to be the same")
	}
	_, err = w.Submit(fitness.ProviderGarmin, "password", "email", "other@example.com", "password", "another")
	w.Must(err)
	w.Injure("shin")
	w.Tend()
	p := pendingAtGarmin(w)
	if len(other.Workouts()) != 1 || len(other.Calendar()) != 1 || len(p) != 1 || !strings.Contains(p[0].Failure, "no longer connected") {
		t.Fatalf("%+v", p)
	}
	if err := w.Coach.ForgetPushed(t.Context(), w.Actor(), p[0].ID); !fitness.Is(err, fitness.Forbidden) || len(pendingAtGarmin(w)) != 1 {
		t.Errorf("an agent forgetting it: %v", err)
	}
	if w.Must(w.Coach.ForgetPushed(t.Context(), w.Athlete(), p[0].ID)); len(pendingAtGarmin(w)) > 0 {
		t.Error("it is still pending")
	}
}
