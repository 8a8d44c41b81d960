package ingest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/store"
)

func importLease(id string) string { return "import " + id }

// workImport imports a stored upload, from where an earlier try stopped.
func (s *Service) workImport(ctx context.Context, job jobs.Job) error {
	// The lease of a process that was killed runs out during this wait. If the
	// holder is alive, this job is a spare and ends.
	held, err := s.awaitLease(ctx, importLease(job.ID), leaseLength+time.Second)
	if err != nil || held == nil {
		return err
	}
	defer held.release(ctx)
	entry, err := s.Import(ctx, job.User, job.ID)
	if fitness.Is(err, fitness.NotFound) || err == nil && entry.Finished() {
		return nil
	}
	if err != nil {
		return err
	}

	upload := &storedUpload{size: entry.SizeBytes, load: func(seq int64) ([]byte, error) {
		return s.db.Chunk(ctx, job.User, job.ID, seq)
	}}
	run := &importRun{service: s, held: held, entry: entry.Import, done: entry.Verdicts.Files(), sourceErr: &upload.failure}
	err = run.all(ctx, func(visit archive.Visit) error {
		return archive.Walk(entry.Name, upload, entry.SizeBytes, s.limits.Limits, visit)
	})
	if err != nil && job.LastTry && ctx.Err() == nil {
		s.log.Error("import failed", "import", job.ID, "error", err)
		err = run.finish(ctx, "the server could not finish it; upload it again, and tell the admin if it keeps failing")
	}
	if err != nil {
		return err
	}
	return s.db.DeleteChunks(ctx, job.User, job.ID)
}

// ImportPath imports a local file or folder and returns once it can be
// queried. Each verdict goes to report as soon as it is saved.
func (s *Service) ImportPath(ctx context.Context, user fitness.UserID, path string, report func(File)) (Import, error) {
	info, err := os.Stat(path)
	var file *os.File
	if err == nil && (info.IsDir() || info.Mode().IsRegular()) {
		if file, err = os.Open(path); err == nil {
			defer file.Close()
		}
	}
	if err != nil {
		return Import{}, fitness.Errorf(fitness.Invalid, "%s: it cannot be opened: %v", path, errors.Unwrap(err))
	}
	if file == nil {
		return Import{}, fitness.Errorf(fitness.Invalid, "%s: it is neither a regular file nor a folder", path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	entry := s.newImport(user, filepath.Base(path), ViaCommand, store.ImportRunning)
	held, err := s.awaitLease(ctx, importLease(entry.ID), forever)
	if err != nil {
		return Import{}, err
	}
	defer held.release(ctx)
	if err := s.db.CreateImport(ctx, entry); err != nil {
		return Import{}, err
	}
	run := &importRun{service: s, held: held, entry: entry, report: report, sourceErr: new(error)}
	err = run.all(ctx, func(visit archive.Visit) error {
		if info.IsDir() {
			return archive.WalkFolder(entry.Name, path, s.limits.Limits, visit)
		}
		return archive.Walk(entry.Name, file, info.Size(), s.limits.Limits, visit)
	})
	if err != nil {
		return Import{}, err
	}
	return s.Import(ctx, user, entry.ID)
}
