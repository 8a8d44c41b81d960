package ingest

import (
	"context"
	"errors"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/store"
)

// CanUndo reports whether the import has ended and is not undone yet.
func (i Import) CanUndo() bool { return i.Finished() && i.State != StateUndone }

// Undo queues the removal of all that only this import supplied. What another
// import supplied too stays, and what this one corrected comes back.
func (s *Service) Undo(ctx context.Context, user fitness.UserID, id string) error {
	return s.reopen(ctx, user, id, func(_ *store.Store, entry *store.Import) error {
		if !(Import{Import: *entry}).CanUndo() {
			return fitness.Errorf(fitness.Conflict, "This import is still under way, or has been undone already.")
		}
		entry.State = StateUndoing
		return nil
	})
}

// reopen changes a finished import and queues its job again.
func (s *Service) reopen(ctx context.Context, user fitness.UserID, id string, change func(tx *store.Store, entry *store.Import) error) error {
	return s.db.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		entry, err := tx.Import(ctx, user, id)
		if err == nil {
			err = change(tx, &entry)
		}
		if err != nil {
			return err
		}
		entry.Percent = 0
		return s.enqueue(ctx, tx, entry)
	})
}

func (s *Service) undo(ctx context.Context, held *lease.Lease, entry store.Import) error {
	if s.restorer.Undo != nil {
		if err := s.restorer.Undo(ctx, entry); err != nil {
			return err
		}
	}
	history, err := s.awaitHistory(ctx, entry.UserID)
	if err != nil {
		return err
	}
	defer history.Release(ctx)
	for more := true; more; {
		err := history.Write(ctx, func(tx *store.Store) (err error) {
			more, err = tx.UnlinkSome(ctx, entry.UserID, entry.Origin())
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := errors.Join(s.derive(ctx, entry.UserID, history), s.db.DeleteChunks(ctx, entry.UserID, entry.ID)); err != nil {
		return err
	}
	entry.State, entry.Percent, entry.Problem, entry.TouchedAt = StateUndone, 100, "", s.now()
	return held.Write(ctx, func(tx *store.Store) error {
		if err := tx.DeleteImportFiles(ctx, entry.UserID, entry.ID, Imported, Recovered, Unchanged, Skipped, Failed, NeedsUnit); err != nil {
			return err
		}
		return tx.UpdateImport(ctx, entry)
	})
}
