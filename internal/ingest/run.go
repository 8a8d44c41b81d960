package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/store"
)

// A batch of files is saved when it reaches one of these, which keeps SQLite's
// writer for about 20 ms and lets progress show.
const (
	batchBytes = 1 << 20
	batchFiles = 25
	batchAge   = 500 * time.Millisecond
)

// importRun is one try at an import. A file's recordings and its verdict are
// saved together, so the number of verdicts is where the next try resumes.
type importRun struct {
	service *Service
	held    *lease
	entry   store.Import
	report  func(File)
	// sourceErr points to a failure to read the upload itself.
	sourceErr *error
	strava    stravaIndex

	// done files were saved by earlier tries; seen counts the files of this one.
	done, seen int
	batch      []pendingFile
	batchSize  int
	savedAt    time.Time
}

type pendingFile struct {
	verdict File
	packed  store.Packed
}

// all imports the files that walk finds. An error means that the import is
// unfinished and may be tried again.
func (r *importRun) all(ctx context.Context, walk func(archive.Visit) error) error {
	r.entry.State = store.ImportRunning
	if err := r.save(ctx); err != nil {
		return err
	}
	err := walk(func(file archive.File) error { return r.file(ctx, file) })
	if err == nil {
		err = r.stravaLeftovers(ctx)
	}
	problem := ""
	if fitness.Is(err, fitness.TooLarge) {
		problem, err = err.Error(), nil
	}
	if err == nil {
		err = r.save(ctx)
	}
	if err == nil {
		err = r.service.Derive(ctx, r.entry.UserID)
	}
	if err != nil {
		return err
	}
	return r.finish(ctx, problem)
}

func (r *importRun) finish(ctx context.Context, problem string) error {
	r.batch, r.entry.State, r.entry.Percent, r.entry.Problem = nil, store.ImportDone, 100, problem
	if problem != "" {
		r.entry.State = store.ImportFailed
	}
	return r.save(ctx)
}

func (r *importRun) file(ctx context.Context, file archive.File) error {
	r.entry.Percent = int(file.Progress * 95) // the rest is deriving
	if r.strava.read(file, r.service.limits.FileBytes) {
		return ctx.Err()
	}
	row := r.strava.take(file.Path)
	return r.next(ctx, file.Path, func() (content, error) {
		found, err := readFile(file, r.service.limits.FileBytes)
		if row != nil {
			return withStravaRow(found, err, *row)
		}
		return found, err
	})
}

// next gives a verdict to the next file, unless an earlier try did.
func (r *importRun) next(ctx context.Context, path string, read func() (content, error)) error {
	if r.seen++; r.seen <= r.done {
		return ctx.Err()
	}
	found, cause := read()
	if *r.sourceErr != nil {
		return *r.sourceErr
	}
	file := pendingFile{verdict: File{UserID: r.entry.UserID, ImportID: r.entry.ID, Seq: r.seen, Path: fitness.CleanLine(path, 500)}}
	if cause == nil {
		file.packed, cause = store.Pack(file.verdict.Path, found.original, found.recordings)
	}
	switch {
	case cause == nil:
		file.verdict.Verdict, file.verdict.Message = found.verdict()
		file.verdict.Recordings, file.verdict.StartsAt = len(found.recordings), &found.recordings[0].Start
	case fitness.Is(cause, fitness.NoData):
		file.verdict.Verdict, file.verdict.Message = Skipped, cause.Error()
	case fitness.Is(cause, fitness.Internal):
		r.service.log.Error("cannot read a file", "import", r.entry.ID, "file", r.seen, "error", cause)
		file.verdict.Verdict, file.verdict.Message = Failed, "the server failed while reading it"
	default:
		file.verdict.Verdict, file.verdict.Message = Failed, cause.Error()
	}
	file.verdict.Message = fitness.CleanLine(file.verdict.Message, 500)

	r.batch, r.batchSize = append(r.batch, file), r.batchSize+file.packed.Size()
	if len(r.batch) >= batchFiles || r.batchSize >= batchBytes || r.service.now().Sub(r.savedAt) >= batchAge {
		return r.save(ctx)
	}
	return ctx.Err()
}

// save commits the batch and the import's progress.
func (r *importRun) save(ctx context.Context) error {
	r.savedAt = r.service.now()
	r.entry.TouchedAt = r.savedAt
	var verdicts []File
	err := r.held.write(ctx, func(tx *store.Store) error {
		for _, file := range r.batch {
			if file.verdict.Recordings > 0 {
				changed, err := tx.SaveRecordings(ctx, r.entry.UserID, "import:"+r.entry.ID, file.packed)
				if err != nil {
					return err
				}
				if changed == 0 {
					file.verdict.Verdict, file.verdict.Message = Unchanged, "it is already in the history"
				}
			}
			verdicts = append(verdicts, file.verdict)
		}
		if err := tx.SaveImportFiles(ctx, verdicts); err != nil {
			return err
		}
		return tx.UpdateImport(ctx, r.entry)
	})
	if err != nil {
		return fmt.Errorf("save imported files: %w", err)
	}
	r.batch, r.batchSize = nil, 0
	if r.report != nil {
		for _, verdict := range verdicts {
			r.report(verdict)
		}
	}
	return nil
}
