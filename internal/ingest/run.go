package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/store"
)

// A batch is saved when it reaches one of these, which keeps SQLite's writer
// for about 20 ms and lets progress show.
const (
	batchBytes = 1 << 20
	batchFiles = 25
	batchAge   = 500 * time.Millisecond
)

// importRun is one try at an import. A file's verdict is saved with its
// recordings or after its records, so the next try skips the files that have one.
type importRun struct {
	service *Service
	held    *lease.Lease
	entry   store.Import
	zone    *time.Location
	report  func(File)
	// failure is the server's own, met while a file was being read. It ends the
	// try, where a fault of the file would become the file's verdict.
	failure  error
	progress func() float64
	strava   stravaIndex
	apple    appleIndex

	// judged are the files that earlier tries saved; seen counts those of this one.
	judged    []int
	seen      int
	reading   []*pendingFile
	batch     []*pendingFile
	batchSize int
	savedAt   time.Time
}

func (s *Service) newRun(ctx context.Context, held *lease.Lease, entry store.Import) (run *importRun, err error) {
	run = &importRun{service: s, held: held, entry: entry, progress: func() float64 { return 0 }}
	if run.zone, err = s.db.Zone(ctx, entry.UserID); err == nil {
		run.judged, err = s.db.JudgedFiles(ctx, entry.UserID, entry.ID)
	}
	return run, err
}

// all imports the files that walk finds. An error means that the import is
// unfinished and may be tried again.
func (r *importRun) all(ctx context.Context, walk func(archive.Visit) error) error {
	r.entry.State = store.ImportRunning
	if err := r.save(ctx); err != nil {
		return err
	}
	defer r.abandon()
	err := walk(func(file archive.File) error { return r.file(ctx, file) })
	if err == nil {
		err = errors.Join(r.stravaLeftovers(ctx), r.appleLeftovers(ctx))
	}
	problem := ""
	if fitness.Is(err, fitness.TooLarge) {
		problem, err = err.Error(), nil
	}
	if err == nil {
		err = r.collect(ctx, 0, 0)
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
	counts, err := r.service.db.CountVerdicts(ctx, r.entry.UserID, r.entry.ID)
	if err != nil {
		return err
	}
	r.batch, r.entry.State, r.entry.Problem = nil, store.ImportDone, problem
	if problem != "" {
		r.entry.State = store.ImportFailed
	} else if counts[r.entry.ID][NeedsUnit] > 0 {
		r.entry.State = store.ImportAsking
	}
	return r.save(ctx)
}

func (r *importRun) file(ctx context.Context, file archive.File) error {
	r.progress = file.Progress
	if file.Bundle != nil {
		return r.restore(ctx, file)
	}
	if workouts := r.apple.take(file.Path); workouts != nil {
		return r.appleRoute(ctx, file, workouts)
	}
	if format := findActivityFormat(file); format != nil {
		return r.activityFile(ctx, format, file)
	}
	if apple.Sniff(file.Head) {
		return r.appleExport(ctx, file)
	}
	if r.strava.read(file, r.service.limits.FileBytes) {
		return ctx.Err()
	}
	if format := findHealthFormat(file); format != nil {
		return r.next(ctx, file.Path, func() (content, error) { return r.readHealthFile(ctx, format, file) })
	}
	row := r.strava.take(file.Path)
	return r.next(ctx, file.Path, func() (content, error) { return withStravaRow(content{}, unknownFormat(file), row) })
}

func (r *importRun) activityFile(ctx context.Context, format *activityFormat, file archive.File) error {
	var data []byte
	var err error
	row, latest := r.strava.take(file.Path), r.entry.CreatedAt.AddDate(1, 0, 0)
	if !r.nextIsJudged() {
		data, err = readAll(file.Body, r.service.limits.FileBytes)
	}
	return r.nextAside(ctx, file.Path, len(data), func() (content, error) {
		if err != nil {
			return content{}, err
		}
		recordings, err := format.parse(data)
		for i := range recordings {
			if recordings[i].Start.After(latest) {
				recordings[i].ClockUnset = true
			}
		}
		return withStravaRow(content{original: data, recordings: recordings}, err, row)
	})
}

// write runs a transaction that also saves the import's state and progress.
func (r *importRun) write(ctx context.Context, work func(tx *store.Store) error) error {
	r.entry.TouchedAt, r.entry.Percent = r.service.now(), max(r.entry.Percent, int(r.progress()*90)) // the rest is deriving
	if r.entry.Finished() {
		r.entry.Percent = 100
	}
	return r.held.Write(ctx, func(tx *store.Store) error {
		if err := work(tx); err != nil {
			return err
		}
		return tx.UpdateImport(ctx, r.entry)
	})
}

// save commits the batch.
func (r *importRun) save(ctx context.Context) error {
	r.savedAt = r.service.now()
	var verdicts []File
	err := r.write(ctx, func(tx *store.Store) error {
		for _, file := range r.batch {
			if file.verdict.StartsAt != nil {
				changed, err := tx.SaveRecordings(ctx, r.entry.UserID, r.entry.Origin(), file.packed)
				if file.changed += changed; err != nil {
					return err
				}
			}
			verdicts = append(verdicts, settled(file.verdict, file.changed))
		}
		return tx.SaveImportFiles(ctx, verdicts)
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

// settled finishes a verdict once it is known how much of the file was new.
func settled(file File, changed int) File {
	if file.Recordings+file.Records > 0 && changed == 0 {
		file.Verdict, file.Message = Unchanged, "it is already in the history"
	}
	if bad := file.Remarks.ProblemCount; bad > 0 && file.Verdict != Failed {
		file.Message += "; " + english.Plural(bad, "bad record was", "bad records were") + " left out"
	}
	return file
}
