package ingest

import (
	"context"
	"path"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/store"
)

// Restorer imports Musette's own exports, which hold more than this package
// knows of. An error of either function means that it may be tried again.
type Restorer struct {
	// Restore must call Restoring.File for the same files in the same order on every try.
	Restore func(context.Context, *Restoring) error
	// Undo removes what an import restored that is not linked to its origin.
	Undo func(context.Context, store.Import) error
}

// RestoreWith sets the Restorer, before the service is used.
func (s *Service) RestoreWith(restorer Restorer) { s.restorer = restorer }

// Restoring is an export that an import has come to.
type Restoring struct {
	Import store.Import
	Files  *archive.Bundle

	run  *importRun
	path string
}

// Restored is what came of one file of an export.
type Restored struct {
	// Records and Workouts count what the account now has of it, and Changed how many of those are new.
	Records, Workouts, Changed int
	// Partly says that the file ended early.
	Partly bool
	// Remark follows the counts.
	Remark  string
	Remarks store.Remarks
}

func (r *importRun) restore(ctx context.Context, file archive.File) error {
	if r.service.restorer.Restore == nil {
		return r.next(ctx, file.Path, func() (content, error) { return content{}, unknownFormat(file) })
	}
	return r.service.restorer.Restore(ctx, &Restoring{Import: r.entry, Files: file.Bundle, run: r, path: file.Path})
}

// File gives one of the export's files its verdict, unless an earlier try did.
// A fitness.Error of read is the verdict, and any other error ends the try.
func (r *Restoring) File(ctx context.Context, name string, read func() (Restored, error)) error {
	return r.run.next(ctx, path.Join(r.path, name), func() (content, error) {
		got, err := read()
		found := content{saved: tally{got.Records, got.Workouts, got.Changed}, partly: got.Partly, remark: got.Remark, remarks: got.Remarks}
		if fitness.Is(err, fitness.Internal) {
			found.failure = err
		}
		return found, err
	})
}

// Write runs a transaction in which the user's history is locked.
func (r *Restoring) Write(ctx context.Context, work func(tx *store.Store) error) error {
	// After the upload could not be loaded, what was read of it is not to be believed.
	if r.run.failure != nil {
		return r.run.failure
	}
	return r.run.write(ctx, func(tx *store.Store) error {
		if err := tx.LockHistory(ctx, r.Import.UserID); err != nil {
			return err
		}
		return work(tx)
	})
}

// Change is Write for work on the derived activities, which it brings up to date first.
func (r *Restoring) Change(ctx context.Context, work func(tx *store.Store) error) error {
	return r.run.service.change(ctx, r.Import.UserID, work)
}
