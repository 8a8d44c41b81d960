package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/liftlog"
	"github.com/musette/musette/internal/store"
)

// Up to aheadFiles are parsed on other cores while earlier ones are saved,
// unless together they pass aheadBytes.
const (
	aheadFiles = 48
	aheadBytes = 16 << 20
)

// pendingFile is a file on its way to being saved. Once read is closed, it has
// its verdict.
type pendingFile struct {
	size    int
	read    chan struct{}
	verdict File
	packed  store.Packed
	changed int
	failure error
}

func (f *pendingFile) ready() bool {
	select {
	case <-f.read:
		return true
	default:
		return false
	}
}

// nextIsJudged reports whether an earlier try saved the next file.
func (r *importRun) nextIsJudged() bool {
	_, found := slices.BinarySearch(r.judged, r.seen+1)
	return found
}

// next reads the next file now and gives it a verdict, unless an earlier try did.
func (r *importRun) next(ctx context.Context, path string, read func() (content, error)) error {
	return r.start(ctx, path, 0, read, func(work func()) { work() })
}

// nextAside is next for a file of this size that is in memory. It is read on
// another goroutine, so read must not touch the run.
func (r *importRun) nextAside(ctx context.Context, path string, size int, read func() (content, error)) error {
	return r.start(ctx, path, size, read, func(work func()) { go r.service.onCore(work) })
}

func (r *importRun) start(ctx context.Context, path string, size int, read func() (content, error), run func(work func())) error {
	judged := r.nextIsJudged()
	if r.seen++; judged {
		return cmp.Or(r.failure, ctx.Err())
	}
	entry := r.entry
	file := &pendingFile{size: size, read: make(chan struct{}), verdict: File{UserID: entry.UserID, ImportID: entry.ID, Seq: r.seen, Path: fitness.CleanLine(path, 500)}}
	r.reading = append(r.reading, file)
	run(func() {
		defer close(file.read)
		found, cause := guarded(read)
		if cause == nil {
			file.packed, cause = store.Pack(file.verdict.Path, found.original, found.recordings)
			file.packed.AsOf = found.asOf
		}
		file.changed, file.failure, file.verdict.Remarks = found.saved.changed, found.failure, found.remarks
		if file.failure == nil {
			r.service.judge(entry, &file.verdict, found, cause)
		}
	})
	return r.collect(ctx, aheadFiles, aheadBytes)
}

// collect moves files to the batch, in order, until those left are within the
// limits. It takes the others that are ready only when progress is due to show,
// as the parsers get no new work while it saves.
func (r *importRun) collect(ctx context.Context, files, bytes int) error {
	due := r.service.now().Sub(r.savedAt) >= batchAge
	for len(r.reading) > 0 && r.failure == nil {
		held, file := 0, r.reading[0]
		for _, f := range r.reading {
			held += f.size
		}
		if len(r.reading) <= files && held <= bytes && (!due || !file.ready()) {
			break
		}
		<-file.read
		r.reading, r.failure = r.reading[1:], file.failure
		r.batch, r.batchSize = append(r.batch, file), r.batchSize+file.packed.Size()
		if r.failure == nil && (len(r.batch) >= batchFiles || r.batchSize >= batchBytes) {
			r.failure = r.save(ctx)
		}
	}
	if due && len(r.batch) > 0 && r.failure == nil {
		r.failure = r.save(ctx)
	}
	return cmp.Or(r.failure, ctx.Err())
}

// abandon waits for the files still being read when a try ends early.
func (r *importRun) abandon() {
	for _, file := range r.reading {
		<-file.read
	}
}

// guarded keeps one file that trips a parser from stopping the others.
func guarded(read func() (content, error)) (found content, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a parser panicked: %v", cause)
		}
	}()
	return read()
}

func (s *Service) judge(entry store.Import, file *File, found content, cause error) {
	switch {
	case cause == nil:
		file.Verdict, file.Message = found.verdict()
		file.Recordings, file.Records = len(found.recordings)+found.saved.workouts, found.saved.records
		if len(found.recordings) > 0 {
			file.StartsAt = new(found.recordings[0].Start) // a copy, or it would keep the samples in memory
		}
	case errors.Is(cause, liftlog.ErrNoUnit) && entry.Via == ViaCommand:
		file.Verdict, file.Message = Failed, "its weights have no unit; import it again with --weight-unit kg or --weight-unit lb"
	case errors.Is(cause, liftlog.ErrNoUnit):
		file.Verdict, file.Message = NeedsUnit, "its weights have no unit; say whether they are kg or lb"
	case fitness.Is(cause, fitness.NoData):
		file.Verdict, file.Message = Skipped, cause.Error()
	case fitness.Is(cause, fitness.Internal):
		s.log.Error("cannot read a file", "import", entry.ID, "file", file.Seq, "error", cause)
		file.Verdict, file.Message = Failed, "the server failed while reading it"
	default:
		file.Verdict, file.Message = Failed, cause.Error()
	}
	if cause != nil && found.saved.changed > 0 {
		file.Message += "; what came before the fault is saved, and undoing the import removes it"
	}
	file.Message = fitness.CleanLine(file.Message, 500)
}
