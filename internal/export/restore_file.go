package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
)

// A batch of batchBytes takes SQLite's writer for about 20 ms, a row counting as rowBytes.
const (
	batchBytes = 512 << 10
	rowBytes   = 2 << 10
)

// fileRestore is one data file on its way in. Reading it again changes nothing.
type fileRestore struct {
	restore
	of     kind
	line   int
	result ingest.Restored

	// kept counts the records in whose place the account has its own, and keptNames has the first few.
	kept      int
	keptNames []string

	batch  []func(tx *store.Store) error
	parts  map[fitness.Subject][]store.PackedPart
	weight int
	// failure is that of saving, which is no fault of a record.
	failure error
}

func (r restore) file(ctx context.Context, file dataFile) (ingest.Restored, error) {
	f := &fileRestore{restore: r, of: file.Kind, parts: map[fitness.Subject][]store.PackedPart{}}
	take, err := f.reader()
	if err != nil {
		return f.result, err
	}
	text, err := r.text(file.Path, maxDataBytes)
	if err != nil {
		return f.result, err
	}
	records := 0
	for line := range strings.Lines(text) {
		if f.line++; strings.TrimSpace(line) == "" {
			continue
		}
		records++
		if err := take(ctx, []byte(line)); f.failure != nil || ctx.Err() != nil {
			return f.result, errors.Join(f.failure, ctx.Err())
		} else if err != nil {
			f.problem(fmt.Errorf("line %d: %s", f.line, fitness.AsError(err).Message))
		}
	}
	if err := f.save(ctx); err != nil {
		return f.result, err
	}
	f.result.Partly = records < file.Records
	return f.verdict()
}

// reader gives the function that takes each line, whose errors are that line's.
func (f *fileRestore) reader() (func(context.Context, []byte) error, error) {
	if take, isData := map[kind]func(context.Context, []byte) error{kindRecordings: f.recording, kindHealth: f.health, kindItems: f.item}[f.of]; isData {
		return take, nil
	}
	switch {
	case !slices.Contains(kinds(), f.of):
		return nil, invalid("the list gives it a kind that is not restored")
	case !f.byOwner():
		return nil, fitness.Errorf(fitness.NoData, "an upload key cannot restore settings, edits or the coach's records; upload the export on the Import page for those")
	case f.of == kindActivityIDs:
		return f.activityID, nil
	}
	shelves := f.service.shelves()
	shelf := shelves[slices.IndexFunc(shelves, func(s anyShelf) bool { return s.kind() == f.of })]
	return func(ctx context.Context, line []byte) error { return shelf.restore(ctx, f, line) }, nil
}

func (f *fileRestore) verdict() (ingest.Restored, error) {
	found, remarks := f.result.Records+f.result.Workouts, f.result.Remarks
	kept := fmt.Sprintf("this account keeps its own in place of %d (%s)", f.kept, strings.Join(f.keptNames, ", "))
	switch {
	case found+f.kept == 0 && remarks.ProblemCount > 0:
		return f.result, invalid("none of its records can be read; %s", remarks.Problems[0])
	case f.result.Partly && f.result.Changed == 0:
		return f.result, invalid("it has fewer records than the export lists; use the ZIP as it was downloaded")
	case f.kept > 0 && f.result.Changed == 0:
		// With counts, the verdict would be that all of it is there already.
		return ingest.Restored{Remarks: remarks}, fitness.Errorf(fitness.NoData, "%s", kept)
	case f.kept > 0:
		f.result.Remark += "; " + kept
	case found == 0:
		return f.result, fitness.Errorf(fitness.NoData, "it has nothing to restore%s", f.result.Remark)
	}
	return f.result, nil
}

func (f *fileRestore) problem(err error) {
	remarks := &f.result.Remarks
	if remarks.ProblemCount++; len(remarks.Problems) < fitness.MaxProblems {
		remarks.Problems = append(remarks.Problems, fitness.CleanLine(err.Error(), 300))
	}
}

// queue adds a write, if any, to the batch, and saves that once it is heavy enough.
func (f *fileRestore) queue(ctx context.Context, weight int, write func(tx *store.Store) error) error {
	if write != nil {
		f.batch = append(f.batch, write)
	}
	if f.weight += weight; f.weight < batchBytes {
		return nil
	}
	return f.save(ctx)
}

func (f *fileRestore) save(ctx context.Context) error {
	if f.weight == 0 {
		return nil
	}
	work := func(tx *store.Store) (err error) {
		for i := 0; i < len(f.batch) && err == nil; i++ {
			err = f.batch[i](tx)
		}
		for _, subject := range slices.Sorted(maps.Keys(f.parts)) {
			if added := 0; err == nil {
				added, err = tx.SaveParts(ctx, f.Import.UserID, f.Import.Origin(), f.parts[subject])
				f.result.Changed += added
			}
		}
		return err
	}
	switch f.of {
	case kindCoach:
		f.failure = f.service.rewriteCoach(ctx, f.Import.UserID, work)
	case kindActivityIDs:
		f.failure = f.Change(ctx, work)
	default:
		f.failure = f.Write(ctx, work)
	}
	f.batch, f.weight = nil, 0
	clear(f.parts)
	return f.failure
}

// settle adds a row unless the account holds one of its name. held is the
// fingerprint of that one, or empty; label is what the user is told of it.
func (f *fileRestore) settle(ctx context.Context, tx *store.Store, row store.RestoredRow, label, held string, add func() error) error {
	switch held {
	case "":
		f.result.Records, f.result.Changed = f.result.Records+1, f.result.Changed+1
		if err := add(); err != nil {
			return err
		}
		return tx.NoteRestored(ctx, f.Import, row)
	case row.Fingerprint:
		f.result.Records++
		return tx.ShareRestored(ctx, f.Import, row)
	}
	const named = 5
	if f.kept++; len(f.keptNames) == named {
		f.keptNames = append(f.keptNames, "…")
	} else if label = fitness.CleanLine(label, 60); len(f.keptNames) < named && !slices.Contains(f.keptNames, label) {
		f.keptNames = append(f.keptNames, label)
	}
	return nil
}
