// Package syncer reads connected accounts into athletes' histories. Each
// connection has two tasks: one reads the recent days again and again, and one
// reads the past backwards. Both save their place as they go.
package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

const (
	// Interval is the time between two syncs that nobody asks for.
	Interval   = 30 * time.Minute
	sweepEvery = 10 * time.Second
	// requeueAfter is when a task that is still due gets another job, in case
	// the process that had it died. A job that is not needed does nothing.
	requeueAfter = lease.Length + 10*time.Second
	// applyPatience is how long a tool's write waits for a sync to end.
	applyPatience = 12 * time.Second
)

// Service runs syncs.
type Service struct {
	db          *store.Store
	connections *connection.Service
	ingest      *ingest.Service
	leases      lease.Desk
	now         func() time.Time
	log         *slog.Logger
}

// New makes the service, and gives the queue its jobs and the connections' upkeep.
func New(db *store.Store, queue *jobs.Queue, connections *connection.Service, ingests *ingest.Service, now func() time.Time, log *slog.Logger) *Service {
	s := &Service{db: db, connections: connections, ingest: ingests, leases: lease.Desk{DB: db, Now: now}, now: now, log: log}
	queue.Handle(connection.JobKind(store.TaskRecent), func(ctx context.Context, job jobs.Job) error {
		_, err := s.workIfDue(ctx, job.User, job.ID, store.TaskRecent)
		return err
	})
	queue.Handle(connection.JobKind(store.TaskPast), s.workLongestDue)
	queue.Every(sweepEvery, "queue_syncs", s.QueueDue)
	queue.Every(time.Hour, "upkeep_connections", connections.Upkeep)
	return s
}

func (s *Service) millis() store.Millis { return store.MillisOf(s.now()) }

// QueueDue gives a job to each task that is due and has none.
func (s *Service) QueueDue(ctx context.Context) error {
	due, err := s.db.DueTasks(ctx, s.millis(), store.MillisOf(s.now().Add(-requeueAfter)))
	for i := 0; i < len(due) && err == nil; i++ {
		err = s.queue(ctx, due[i])
	}
	return err
}

// WorkDue does inline, once, what the jobs of the tasks now due would. It
// reports whether there were any.
func (s *Service) WorkDue(ctx context.Context) (bool, error) {
	due, err := s.db.DueTasks(ctx, s.millis(), s.millis())
	for i := 0; i < len(due) && err == nil; i++ {
		_, err = s.workIfDue(ctx, due[i].UserID, due[i].Provider, due[i].Name)
	}
	return len(due) > 0, err
}

func taskLease(user fitness.UserID, name string, task store.TaskName) string {
	return fmt.Sprintf("sync %d %s %s", user, name, task)
}

// workLongestDue gives a turn to the backfill that has waited longest, whoever's
// job this is. While backfills wait their jobs pile up, and a newcomer's is last.
func (s *Service) workLongestDue(ctx context.Context, _ jobs.Job) error {
	due, failure := s.db.DueTasks(ctx, s.millis(), math.MaxInt64)
	for _, task := range due {
		if task.Name != store.TaskPast {
			continue
		}
		worked, err := s.workIfDue(ctx, task.UserID, task.Provider, task.Name)
		if failure = cmp.Or(failure, err); worked && err == nil || ctx.Err() != nil {
			break
		}
	}
	return failure
}

// workIfDue fails only if the outcome of the work cannot be recorded.
func (s *Service) workIfDue(ctx context.Context, user fitness.UserID, name string, task store.TaskName) (worked bool, err error) {
	held, err := s.leases.Try(ctx, taskLease(user, name, task))
	if err != nil || held == nil {
		return false, err
	}
	row, err := s.db.Connection(ctx, user, name)
	switch {
	case err != nil || !row.Task(task).Due(s.millis()):
	case row.Standing == store.Erasing:
		worked, err = true, s.erase(ctx, held, row)
	case row.Standing == store.Connected && row.UserActive:
		worked = true
		_, err = s.run(ctx, held, row, task)
	}
	if outage.Is(err) {
		s.log.Warn("an outage has stopped a sync", "provider", name, "user", user, "task", task, "error", err)
	}
	held.ReleaseAndWait(ctx)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return worked, err
	}
	return worked, s.queueIfDue(ctx, user, name, task)
}

// queueIfDue follows the release of a task's lease. The task may have more to
// do, and a job that came meanwhile has found the lease taken and ended.
func (s *Service) queueIfDue(ctx context.Context, user fitness.UserID, name string, task store.TaskName) error {
	row, err := s.db.Connection(ctx, user, name)
	if fitness.Is(err, fitness.NotFound) {
		return nil
	}
	if err != nil || !row.Task(task).Due(s.millis()) || row.Standing == store.SignedOut || !row.UserActive {
		return err
	}
	return s.queue(ctx, store.DueTask{UserID: user, Provider: name, ConnectionID: row.ID, Name: task})
}

func (s *Service) queue(ctx context.Context, task store.DueTask) error {
	return s.db.Transaction(ctx, func(tx *store.Store) error {
		return errors.Join(tx.MarkTaskQueued(ctx, task, s.millis()), s.connections.Enqueue(ctx, tx, task.UserID, task.Provider, task.Name))
	})
}

// SyncAll reads a connection's recent days and then the rest of its history,
// inline and whether or not they are due. It stops at the first failure.
func (s *Service) SyncAll(ctx context.Context, user fitness.UserID, name string) error {
	for task := store.TaskRecent; ; task = store.TaskPast {
		if err := s.runNow(ctx, user, name, task); err != nil {
			return err
		}
		status, err := s.connections.Status(ctx, user, name)
		if err != nil || task == store.TaskPast && status.Backfill == nil {
			return err
		}
	}
}

func (s *Service) runNow(ctx context.Context, user fitness.UserID, name string, task store.TaskName) error {
	held, err := s.leases.Await(ctx, taskLease(user, name, task), lease.Forever)
	if err != nil {
		return err
	}
	defer held.Release(ctx)
	row, err := s.db.Connection(ctx, user, name)
	if err != nil {
		return err
	}
	outcome, err := s.run(ctx, held, row, task)
	return errors.Join(outcome, err)
}

// Apply is for a tool that changes something at the vendor and then puts the
// result in the store. It takes turns with the user's syncs and other changes.
// What work has put is saved, and can be queried, even if it then fails.
func (s *Service) Apply(ctx context.Context, user fitness.UserID, name string, work func(provider.Link, provider.Sink) error) error {
	held, err := s.leases.Await(ctx, taskLease(user, name, store.TaskRecent), applyPatience)
	if err != nil {
		return err
	}
	if held == nil {
		return fitness.Errorf(fitness.Unavailable, "A sync with %s is under way, so nothing was changed. Try again in a minute.", fitness.ProviderName(name))
	}
	defer func() {
		held.Release(ctx)
		_ = s.queueIfDue(ctx, user, name, store.TaskRecent) // else QueueDue does, later
	}()
	link, err := s.connections.Open(ctx, user, name)
	if err != nil {
		return err
	}
	into := s.newSink(held, link)
	outcome := link.Conclude(ctx, work(link, into))
	// The vendor has the change now, whether or not the caller still waits.
	ctx = context.WithoutCancel(ctx)
	if err = into.flush(ctx); err == nil && into.changed {
		err = s.ingest.Derive(ctx, user)
	}
	if outcome == nil && err != nil {
		s.log.Error("cannot save a change made at a vendor", "provider", name, "user", user, "error", connection.Loggable(err))
		return fitness.Errorf(fitness.Unavailable, "The change was made at %s, so do not repeat it. It will show here after the next sync.", fitness.ProviderName(name))
	}
	return outcome
}

// erase removes all that a provider supplied, a little at a time, and then the connection.
func (s *Service) erase(ctx context.Context, held *lease.Lease, row store.Connection) error {
	for more := true; more; {
		err := held.Write(ctx, func(tx *store.Store) (err error) {
			more, err = tx.RemoveSomeItems(ctx, row.UserID, row.Provider)
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := s.ingest.Derive(ctx, row.UserID); err != nil {
		return err
	}
	return s.db.DeleteConnection(ctx, row)
}
