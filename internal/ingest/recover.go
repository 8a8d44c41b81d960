package ingest

import (
	"context"
	"errors"
	"time"

	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/store"
)

// Recover picks up after crashes: it resumes imports whose process died, drops
// uploads that never arrived whole, and derives histories that are out of date.
func (s *Service) Recover(ctx context.Context) error {
	idle := func(state store.ImportState, after time.Duration) func() ([]store.Import, error) {
		return func() ([]store.Import, error) { return s.db.IdleImports(ctx, state, s.now().Add(-after)) }
	}
	steps := []struct {
		find func() ([]store.Import, error)
		mend func(context.Context, store.Import) error
	}{
		{idle(store.ImportReceiving, time.Hour), s.discard},
		{func() ([]store.Import, error) { return s.forsakenImports(ctx) }, s.resume},
		{idle(store.ImportRunning, lease.Length), s.resume},
		{idle(store.ImportUndoing, lease.Length), s.resume},
		{idle(store.ImportAsking, askingTime), s.stopAsking},
		{
			func() ([]store.Import, error) { return s.db.FinishedImportsWithChunks(ctx) },
			func(ctx context.Context, entry store.Import) error {
				return s.db.DeleteChunks(ctx, entry.UserID, entry.ID)
			},
		},
	}
	var failures []error
	for _, step := range steps {
		entries, err := step.find()
		failures = append(failures, err)
		for _, entry := range entries {
			failures = append(failures, step.mend(ctx, entry))
		}
	}
	users, err := s.db.StaleUsers(ctx, rulesVersion)
	for _, user := range users {
		failures = append(failures, s.Derive(ctx, user))
	}
	return errors.Join(append(failures, err)...)
}

// forsakenImports lists the queued imports whose job may have died before its
// first write. While other jobs wait for a worker, theirs is probably among them.
func (s *Service) forsakenImports(ctx context.Context) ([]store.Import, error) {
	idle, err := s.db.IdleImports(ctx, store.ImportQueued, s.now().Add(-lease.Length))
	if err != nil || len(idle) == 0 {
		return nil, err
	}
	if waiting, err := s.queue.Waiting(ctx, importJob); err != nil || !waiting {
		return idle, err
	}
	return s.db.IdleImports(ctx, store.ImportQueued, s.now().Add(-10*time.Minute))
}

// resume queues an import again unless a live process has it. One made by
// command cannot be resumed, because its files are not in the database.
func (s *Service) resume(ctx context.Context, entry store.Import) error {
	held, err := s.leases.Try(ctx, importLease(entry.ID))
	if err != nil || held == nil {
		return err
	}
	defer held.Release(ctx)
	if entry, err = s.db.Import(ctx, entry.UserID, entry.ID); err != nil || entry.Finished() {
		return err
	}
	switch {
	case entry.State == StateUndoing:
	case entry.Via == ViaCommand:
		entry.State, entry.Problem = store.ImportFailed, commandStopped
		return s.db.UpdateImport(ctx, entry)
	default:
		entry.State = store.ImportQueued
	}
	return s.enqueue(ctx, s.db, entry)
}
