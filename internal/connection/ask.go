package connection

import (
	"context"
	"errors"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/store"
)

// Rest is the least time from the end of one sync to the next that is asked
// for. Withings refuses a request that is repeated within ten seconds.
const Rest = 15 * time.Second

// JobKind names the job that runs a task. A job's ID is the provider's name.
func JobKind(task store.TaskName) string { return "sync_" + string(task) }

// Enqueue queues a task's job in a transaction.
func (s *Service) Enqueue(ctx context.Context, tx *store.Store, user fitness.UserID, name string, task store.TaskName) error {
	lane := jobs.Past
	if task == store.TaskRecent {
		lane = jobs.Present
	}
	return s.queue.AddTo(ctx, tx.SQLTx(), lane, JobKind(task), jobs.Job{User: user, ID: name})
}

// Ask makes a task due by a time at the latest, in a transaction.
func (s *Service) Ask(ctx context.Context, tx *store.Store, row store.Connection, task store.TaskName, by time.Time) error {
	if by.After(s.now()) {
		return tx.AskTask(ctx, row, task, store.MillisOf(by), 0)
	}
	if err := tx.AskTask(ctx, row, task, store.MillisOf(by), s.millis()); err != nil {
		return err
	}
	return s.Enqueue(ctx, tx, row.UserID, row.Provider, task)
}

// SyncNow asks for the recent days to be read, as soon as the vendor allows.
func (s *Service) SyncNow(ctx context.Context, user fitness.UserID, name string) error {
	return s.change(ctx, user, name, func(tx *store.Store, row store.Connection) error {
		if row.Standing != store.Connected {
			return errNotConnected
		}
		if row.Recent.Due(s.millis()) { // it has a job; the count makes it run once more
			return tx.AskTask(ctx, row, store.TaskRecent, row.Recent.DueAt, s.millis())
		}
		by := max(s.millis(), row.Recent.EndedAt+store.Millis(Rest.Milliseconds()), row.PausedUntil, row.VendorPausedUntil)
		return s.Ask(ctx, tx, row, store.TaskRecent, by.Time())
	})
}

// ReadAgain asks for the whole history to be read once more, which finds old
// edits and deletions. Files that have not changed are not fetched again.
func (s *Service) ReadAgain(ctx context.Context, user fitness.UserID, name string) error {
	return s.change(ctx, user, name, func(tx *store.Store, row store.Connection) error {
		if row.Standing != store.Connected {
			return errNotConnected
		}
		return s.restart(ctx, tx, row)
	})
}

func (s *Service) restart(ctx context.Context, tx *store.Store, row store.Connection) error {
	progress := s.newProgress().String()
	if err := errors.Join(tx.SetTaskProgress(ctx, row, store.TaskRecent, progress), tx.SetTaskProgress(ctx, row, store.TaskPast, progress)); err != nil {
		return err
	}
	return s.Ask(ctx, tx, row, store.TaskRecent, s.now())
}
