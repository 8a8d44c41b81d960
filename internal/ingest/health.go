package ingest

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/format/autoexport"
	"github.com/musette/musette/internal/format/garminexport"
	"github.com/musette/musette/internal/format/liftlog"
	"github.com/musette/musette/internal/format/withingscsv"
	"github.com/musette/musette/internal/store"
)

// healthFile is a file of an export, read whole, and what reading it needs.
type healthFile struct {
	path string
	data []byte
	zone *time.Location
	unit WeightUnit
}

type healthFormat func(file healthFile, into *fitness.Collector) ([]fitness.Recording, error)

// findHealthFormat returns nil for a file of no such format.
func findHealthFormat(file archive.File) healthFormat {
	switch {
	case file.Err != nil:
	case autoexport.Sniff(file.Head):
		return func(f healthFile, into *fitness.Collector) ([]fitness.Recording, error) {
			return autoexport.Read(bytes.NewReader(f.data), "", into)
		}
	case garminexport.Sniff(file.Path, file.Head):
		return func(f healthFile, into *fitness.Collector) ([]fitness.Recording, error) {
			return garminexport.Read(f.path, f.data, into)
		}
	case apple.SniffECG(file.Head):
		return func(f healthFile, into *fitness.Collector) ([]fitness.Recording, error) {
			return nil, apple.ReadECG(f.data, into)
		}
	case liftlog.Sniff(file.Head):
		return func(f healthFile, into *fitness.Collector) ([]fitness.Recording, error) {
			// The athlete's latest word on the unit counts, so the latest import does.
			into.DateByArrival()
			return liftlog.Read(f.data, f.zone, f.unit, into)
		}
	case withingscsv.Sniff(file.Path, file.Head):
		return func(f healthFile, into *fitness.Collector) ([]fitness.Recording, error) {
			return withingscsv.Read(f.path, f.data, f.zone, into)
		}
	}
	return nil
}

func (r *importRun) readHealthFile(ctx context.Context, read healthFormat, file archive.File) (content, error) {
	data, err := readAll(file.Body, r.service.limits.FileBytes)
	if err != nil {
		return content{}, err
	}
	saver := r.newSaver(ctx)
	recordings, err := read(healthFile{file.Path, data, r.zone, WeightUnit(r.entry.WeightUnit)}, saver.Collector)
	if err == nil {
		err = saver.finish(recordings)
	}
	return saver.content(err)
}

// newSaver makes the saver of the file being read. A later file of one import
// arrives after an earlier one, as a later import does.
func (r *importRun) newSaver(ctx context.Context) *saver {
	arrived := r.entry.CreatedAt.Add(time.Duration(r.seen) * time.Microsecond)
	return newSaver(ctx, r.entry, arrived, r.write)
}

// saver stores the records and workouts of one file or push while it is read,
// a few at a time. Saving them again changes nothing.
type saver struct {
	*fitness.Collector
	ctx   context.Context
	entry store.Import
	write func(context.Context, func(tx *store.Store) error) error

	tally tally
	// touched has a range for each batch of parts.
	touched []store.DayRange
	failure error
}

func newSaver(ctx context.Context, entry store.Import, arrived time.Time, write func(context.Context, func(tx *store.Store) error) error) *saver {
	s := &saver{ctx: ctx, entry: entry, write: write}
	s.Collector = fitness.NewCollector(arrived, s.saveParts)
	return s
}

// batchParts of an ordinary size take SQLite's writer for about 20 ms.
const batchParts = 200

// saveParts takes parts that are sorted by subject and day.
func (s *saver) saveParts(parts []fitness.Part) error {
	var batch []store.PackedPart
	size := 0
	for i := 0; i < len(parts) && s.failure == nil; i++ {
		var packed store.PackedPart
		if packed, s.failure = store.PackPart(parts[i]); s.failure != nil {
			break
		}
		batch, size = append(batch, packed), size+packed.Size()
		if i+1 < len(parts) && parts[i+1].Subject == packed.Subject && len(batch) < batchParts && size < batchBytes {
			continue
		}
		s.commit(func(tx *store.Store) (int, error) {
			return tx.SaveParts(s.ctx, s.entry.UserID, s.entry.Origin(), batch)
		})
		s.touched = append(s.touched, store.DayRange{Subject: packed.Subject, FromDay: batch[0].Day, ToDay: packed.Day})
		batch, size = nil, 0
	}
	return s.failure
}

func (s *saver) commit(save func(tx *store.Store) (changed int, err error)) {
	s.failure = s.write(s.ctx, func(tx *store.Store) error {
		changed, err := save(tx)
		s.tally.changed += changed
		return err
	})
}

// finish saves the records still held, then workouts.
func (s *saver) finish(workouts []fitness.Recording) error {
	for _, workout := range workouts {
		s.Saw(workout.Start.Unix())
	}
	if err := s.Flush(); err != nil {
		return err
	}
	for batch := range slices.Chunk(workouts, batchFiles) {
		var packed store.Packed
		if packed, s.failure = store.Pack("", nil, batch); s.failure == nil {
			packed.Synced, packed.AsOf = s.entry.Via == ViaPush, s.Stamp()
			s.commit(func(tx *store.Store) (int, error) {
				return tx.SaveRecordings(s.ctx, s.entry.UserID, s.entry.Origin(), packed)
			})
		}
		if s.tally.workouts += len(batch); s.failure != nil {
			return s.failure
		}
	}
	return nil
}

// content sums up what was saved. A file of which nothing was taken has no
// data, or failed if that is because of its faults.
func (s *saver) content(err error) (content, error) {
	s.tally.records = s.Records
	found := content{saved: s.tally, failure: s.failure, remarks: store.Remarks{Problems: s.Problems, ProblemCount: s.ProblemCount, Unread: s.Unread}}
	switch {
	case err != nil || s.tally.records+s.tally.workouts > 0:
	case s.ProblemCount > 0:
		err = fitness.Errorf(fitness.Invalid, "none of its records can be read; %s", s.Problems[0])
	default:
		err = fitness.Errorf(fitness.NoData, "it has no record of a kind that Musette reads")
	}
	return found, err
}
