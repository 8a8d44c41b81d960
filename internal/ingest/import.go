package ingest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/store"
)

func importLease(id string) string { return "import " + id }

// workImport imports a stored upload, or undoes an import, from where an earlier try stopped.
func (s *Service) workImport(ctx context.Context, job jobs.Job) error {
	// The lease of a process that was killed runs out during this wait. If the
	// holder is alive, this job is a spare and ends.
	held, err := s.leases.Await(ctx, importLease(job.ID), lease.Length+time.Second)
	if err != nil || held == nil {
		return err
	}
	defer held.Release(ctx)
	entry, err := s.Import(ctx, job.User, job.ID)
	if fitness.Is(err, fitness.NotFound) || err == nil && entry.Finished() {
		return nil
	}
	if err != nil {
		return err
	}

	if entry.State == StateUndoing {
		return s.undo(ctx, held, entry.Import)
	}

	run, err := s.newRun(ctx, held, entry.Import)
	if err != nil {
		return err
	}
	upload := &storedUpload{size: entry.SizeBytes, failure: &run.failure, load: func(seq int64) ([]byte, error) {
		return s.db.Chunk(ctx, job.User, job.ID, seq)
	}}
	err = run.all(ctx, func(visit archive.Visit) error {
		return archive.Walk(entry.Name, upload, entry.SizeBytes, s.limits.Limits, visit)
	})
	if err != nil && job.LastTry && ctx.Err() == nil && !outage.Is(err) {
		s.log.Error("import failed", "import", job.ID, "error", err)
		err = run.finish(ctx, "the server could not finish it; upload it again, and tell the admin if it keeps failing")
	}
	if err != nil || run.entry.State == StateAsking {
		return err
	}
	return s.db.DeleteChunks(ctx, job.User, job.ID)
}

const commandStopped = "the command was stopped before its end; run it again to import the rest"

// ImportPaths imports local files and folders and returns once they can be
// queried. The unit is for weights that have none, and may be empty. Each
// verdict goes to report as soon as it is saved.
func (s *Service) ImportPaths(ctx context.Context, user fitness.UserID, paths []string, unit WeightUnit, report func(File)) error {
	name := filepath.Base(paths[0])
	if len(paths) > 1 {
		name += fmt.Sprintf(" and %d more", len(paths)-1)
	}
	entry := s.newImport(user, name, ViaCommand, store.ImportRunning)
	entry.WeightUnit = string(unit)
	held, err := s.leases.Await(ctx, importLease(entry.ID), lease.Forever)
	if err != nil {
		return err
	}
	defer held.Release(ctx)
	if err := s.db.CreateImport(ctx, entry); err != nil {
		return err
	}
	run, err := s.newRun(ctx, held, entry)
	if err != nil {
		return err
	}
	run.report = report
	err = run.all(ctx, func(visit archive.Visit) error { return archive.WalkPaths(paths, s.limits.Limits, visit) })
	if err != nil {
		// There may be no server to notice, and agents would be told to wait for it.
		return errors.Join(err, run.finish(context.WithoutCancel(ctx), commandStopped))
	}
	return nil
}
