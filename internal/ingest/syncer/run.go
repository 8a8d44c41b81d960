package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// giveUpAfter failures in a row, the vendor is taken to be down, not one feed of it.
const giveUpAfter = 3

// run is one run of a task.
type run struct {
	*Service
	held     *lease.Lease
	task     store.TaskName
	link     *connection.Link
	client   provider.Provider
	progress connection.Progress
	// saved is the progress as the store has it.
	saved string
	// underived says that the history lags behind what has been saved.
	underived bool
}

// run runs a task and records how it went. The outcome is the failure of the
// work, and err that of recording it.
func (s *Service) run(ctx context.Context, held *lease.Lease, row store.Connection, task store.TaskName) (outcome, err error) {
	r := &run{Service: s, held: held, task: task}
	if outcome = r.open(ctx, row); outcome == nil {
		if task == store.TaskRecent {
			outcome = r.readRecent(ctx)
		} else {
			outcome = r.readPast(ctx)
		}
	}
	if ctx.Err() != nil {
		return outcome, ctx.Err()
	}
	if outage.Is(outcome) {
		return outcome, outcome // it stays due, and no fault is the connection's
	}
	if r.link != nil {
		err = errors.Join(r.link.Observe(ctx, outcome), r.derive(ctx))
	}
	if err != nil || errors.Is(outcome, connection.ErrEnded) || errors.Is(outcome, lease.ErrLost) {
		return outcome, err // it stays due, if it still exists
	}
	return outcome, r.end(ctx, row, outcome)
}

func (r *run) open(ctx context.Context, row store.Connection) (err error) {
	if r.client, err = r.connections.Provider(row.Provider); err != nil {
		return err
	}
	if r.link, err = r.connections.OpenLoaded(ctx, row); err != nil {
		return err
	}
	r.link.Patient, r.saved = r.task == store.TaskPast, r.link.Row().Task(r.task).Progress
	r.progress, err = connection.ParseProgress(r.link.Row().Task(r.task))
	return err
}

// end records a run's outcome, and when the task is due again.
func (r *run) end(ctx context.Context, row store.Connection, outcome error) error {
	now, task := r.now(), row.Task(r.task)
	next, nextIfAsked := now.Add(Interval), now.Add(connection.Rest)
	switch {
	case outcome != nil:
		r.log.Warn("sync failed", "provider", row.Provider, "user", row.UserID, "task", r.task, "error", connection.Loggable(outcome))
		task.Failures, task.Problem = task.Failures+1, fitness.CleanLine(problemOf(outcome), 300)
		backoff := connection.Backoff{First: time.Minute, Longest: Interval}
		wait := backoff.After(task.Failures)
		if failure, ok := errors.AsType[*provider.Failure](outcome); ok && failure.RetryAfter > 0 {
			wait = min(failure.RetryAfter, connection.LongestPause)
			if task.Failures > giveUpAfter { // so short a wait has not helped
				wait = max(wait, backoff.After(task.Failures-giveUpAfter))
			}
		}
		next = now.Add(wait)
		if provider.CauseOf(outcome) == provider.SignedOut || fitness.Is(outcome, fitness.Unauthorized) {
			// The standing holds it back, and no longer than until the next sign-in.
			task.Failures, task.Problem, next = 0, "", now
		}
	case r.task == store.TaskPast && !r.progress.Finished:
		next, nextIfAsked = now, now
	case r.task == store.TaskPast:
		// A later version may have a feed that this history has not been through.
		next, nextIfAsked = now.Add(24*time.Hour), now
	}
	if outcome == nil {
		task.Failures, task.Problem, task.SucceededAt = 0, "", store.MillisOf(now)
	}
	task.EndedAt, task.DueAt = store.MillisOf(now), store.MillisOf(next)
	return r.held.Write(ctx, func(tx *store.Store) error {
		return tx.EndTask(ctx, row, r.task, task, store.MillisOf(nextIfAsked))
	})
}

func problemOf(outcome error) string {
	if failure, ok := errors.AsType[*feedError](outcome); ok && !stops(outcome) {
		return fmt.Sprintf("Could not read %s. %s", failure.label, fitness.AsError(outcome).Message)
	}
	return fitness.AsError(outcome).Message
}

// feedError is the failure of one feed.
type feedError struct {
	label string
	error
}

func (e *feedError) Unwrap() error { return e.error }

// stops reports whether a failure is of the whole connection, so that there is
// no use in trying its other feeds.
func stops(err error) bool {
	if failure, ok := errors.AsType[*provider.Failure](err); ok {
		return failure.Cause != provider.Outage || failure.RetryAfter > 0
	}
	return errors.Is(err, connection.ErrEnded) || errors.Is(err, lease.ErrLost) || fitness.Is(err, fitness.Unauthorized) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || outage.Is(err)
}

// read reads one window of a feed, and erases what the vendor no longer has.
// What arrived before a failure is saved.
func (r *run) read(ctx context.Context, feed provider.Feed, window provider.Window, cursor string) (*sink, error) {
	into := r.newSink(r.held, r.link)
	into.cursor = cursor
	err := guarded(func() error { return feed.Read(ctx, r.link, into, window) })
	if err = cmp.Or(into.flush(ctx), err); err == nil {
		err = guarded(func() error { return into.sweep(ctx, feed, window) })
	}
	if r.underived = r.underived || into.changed; into.skipped > 0 {
		r.log.Info("skipped records of a vendor", "provider", r.link.Row().Provider, "feed", feed.Name, "count", into.skipped, "first", into.firstSkip)
	}
	if err != nil {
		return into, &feedError{feed.Label, err}
	}
	return into, nil
}

// guarded keeps a reply that trips a client from stopping the other feeds.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a vendor's client panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

func (r *run) derive(ctx context.Context) error {
	if !r.underived {
		return nil
	}
	r.underived = false
	return r.ingest.Derive(ctx, r.link.Row().UserID)
}

// write runs a transaction that commits only while the connection and the lease last.
func write(ctx context.Context, held *lease.Lease, link *connection.Link, work func(tx *store.Store, row store.Connection) error) error {
	return held.Write(ctx, func(tx *store.Store) error {
		if err := tx.LockHistory(ctx, link.Row().UserID); err != nil {
			return err
		}
		if _, err := link.Gate(ctx, tx); err != nil {
			return err
		}
		return work(tx, link.Row())
	})
}

// saveProgress ends the run if someone else has changed its progress. Whatever
// else must go with the progress is done by also, which may be nil.
func (r *run) saveProgress(ctx context.Context, also func(tx *store.Store, row store.Connection) error) error {
	text := r.progress.String()
	err := write(ctx, r.held, r.link, func(tx *store.Store, opened store.Connection) error {
		row, err := tx.ConnectionByID(ctx, opened.ID)
		if err != nil {
			return err
		}
		if row.Task(r.task).Progress != r.saved {
			return connection.ErrEnded
		}
		if err := tx.SetTaskProgress(ctx, row, r.task, text); err != nil || also == nil {
			return err
		}
		return also(tx, row)
	})
	if err == nil {
		r.saved = text
	}
	return err
}

func (r *run) today() fitness.Date { return fitness.DateOf(r.now().In(r.link.Zone())) }

// windows cuts days into a feed's windows, the newest first.
func windows(feed provider.Feed, from, to fitness.Date) (all []provider.Window) {
	for days := fitness.Date(feed.Days); to >= from; to -= days {
		all = append(all, provider.Window{From: max(from, to-days+1), To: to})
	}
	return all
}
