package coach_test

import (
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
)

func TestConcurrentSavesLoseNothing(t *testing.T) {
	t.Parallel()
	r := coachtest.New(t, coachtest.Options{}).Ready()
	injury, who := r.Injure("left knee"), r.Actor()
	replica := r.Replica(r.Options)
	services := []*coach.Service{r.Coach, coach.New(coach.Config{DB: replica.DB, Queue: replica.Queue, Accounts: replica.Accounts, History: replica.History, Ingest: replica.Ingest, Now: r.Now})}
	const agents = 8
	var group errgroup.Group
	for i := range agents {
		group.Go(func() error {
			_, logging := services[i%2].LogDecision(t.Context(), who, coach.NewDecision{Type: "load", Decision: fmt.Sprint(i), Rationale: "why"})
			_, noting := services[i%2].UpdateInjury(t.Context(), who, coach.InjuryChange{Injury: injury.ID, Notes: fmt.Sprint(i)})
			return errors.Join(logging, noting)
		})
	}
	r.Must(group.Wait())
	r.Update(func(tx *coach.Tx) {
		if decisions, notes := tx.Decisions(), tx.Injuries()[0].Notes; len(decisions) != agents || len(notes) != agents {
			t.Errorf("%d decisions and %d notes are left of %d each", len(decisions), len(notes), agents)
		}
	})

	r.Must(r.Coach.EraseDecisions(t.Context(), r.Athlete()))
	next, err := r.Coach.LogDecision(t.Context(), who, coach.NewDecision{Type: "load", Decision: "more", Rationale: "why"})
	if r.Must(err); next.ID != "d_20260615_009" {
		t.Errorf("the id after erasing is %s", next.ID)
	}

	_, err = r.DB.Pool().Exec(fmt.Sprint("DELETE FROM users WHERE id = ", r.User.ID))
	r.Must(err)
	var left int
	r.Must(r.DB.Pool().QueryRow("SELECT (SELECT COUNT(*) FROM coach_records) + (SELECT COUNT(*) FROM coach_snapshots)").Scan(&left))
	if left != 0 {
		t.Errorf("%d rows outlive their user", left)
	}
}

func TestHookHearsOfConflictsInTheirTransaction(t *testing.T) {
	t.Parallel()
	r := coachtest.New(t, coachtest.Options{}).Ready()
	r.Did(r.Today()-1, fitness.Running, 30)
	r.Slept(8, 8, 8)
	r.Plan(`{"2026-06-16":{"planned":[{"type":"easy_run","purpose":"base","duration_mins":30},{"type":"swim","purpose":"base","duration_mins":20}]}}`)
	var heard []string
	failure := errors.New("the queue is down")
	r.Coach.OnChange(func(tx *coach.Tx) error {
		for _, planned := range tx.Planned(tx.Today, fitness.LastDate) {
			heard = append(heard, fmt.Sprint(planned.Session.Type, " ", len(planned.Conflicts)))
		}
		return failure
	})
	if _, err := r.Coach.AddInjury(t.Context(), r.Actor(), coach.NewInjury{Location: "shin"}); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	heard, failure = nil, nil
	if r.Injure("shin").ID != "i_20260615_001" {
		t.Error("the failed change was kept")
	}
	_, err := r.Coach.SaveCheckIn(t.Context(), r.Athlete(), coach.CheckIn{Feeling: "sore"})
	if r.Must(err); fmt.Sprint(heard) != "[easy_run 1 swim 0]" {
		t.Errorf("the hook heard %q", heard)
	}
	sendable, err := r.Coach.Sendable(t.Context(), coach.Server(r.User), r.Today(), r.Today()+7)
	if r.Must(err); len(sendable) != 1 || sendable[0].Workout.Sport != fitness.Swimming {
		t.Errorf("a feed would have %+v", sendable)
	}
	if _, err := r.Coach.ClearPush(t.Context(), r.Actor(), r.Today(), fitness.LastDate, coach.Override{}); !fitness.Is(err, coach.InjuryGate) {
		t.Errorf("a push gives %v", err)
	}
}
