package export

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/format/fit"
	"github.com/musette/musette/internal/format/gpx"
	"github.com/musette/musette/internal/format/tcx"
	"github.com/musette/musette/internal/store"
)

// recordingRecord is one version of a recording. Of equal AsOf, the later in the export counts.
type recordingRecord struct {
	fitness.Summary
	fitness.Detail
	// Samples and Original are paths in the export.
	Samples  string `json:"samples,omitempty"`
	Original string `json:"original,omitempty"`
	AsOf     int64  `json:"as_of_us,omitempty"`
	// PieceDeleted says that the athlete has cut it and deleted a piece, which it must not bring back.
	PieceDeleted bool `json:"piece_deleted,omitempty"`
}

func (w *writer) recordings(ctx context.Context) error {
	edits, err := w.db.Edits(ctx, w.user.ID)
	if err != nil {
		return err
	}
	deleted := map[string]bool{}
	for _, edit := range edits {
		deleted[edit.Key] = deleted[edit.Key] || edit.Kind == fitness.EditDelete
	}
	ids, err := w.db.ImportedRecordings(ctx, w.user.ID)
	for i := 0; i < len(ids) && err == nil; i++ {
		var record recordingRecord
		if record, err = w.recording(ctx, ids[i]); err == nil {
			record.PieceDeleted = deleted[record.Key()]
			err = w.add(kindRecordings, record)
		} else if fitness.Is(err, fitness.NotFound) {
			err = nil
		}
	}
	return err
}

// recording writes a recording's files, unless they are written, and returns its
// record. It is NotFound if it has just been deleted.
func (w *writer) recording(ctx context.Context, id int64) (recordingRecord, error) {
	stored, err := w.db.StoredRecording(ctx, w.user.ID, id)
	if err != nil {
		return recordingRecord{}, err
	}
	stem := stored.Start.UTC().Format("2006-01-02T150405Z_") + fitness.Slug(string(stored.Sport))
	if stored.Original != "" && w.originals[stored.Original] == "" {
		if err := w.original(ctx, stored.Original, stem); err != nil {
			return recordingRecord{}, err
		}
	}
	if len(stored.Samples.Times) > 0 && w.samples[id] == "" {
		w.samples[id] = fmt.Sprintf("samples/%s_%d.csv", stem, len(w.samples)+1)
		to, err := w.create(w.samples[id])
		if err == nil {
			err = writeSamples(to, stored.Samples)
		}
		if err != nil {
			return recordingRecord{}, err
		}
	}
	w.weight++
	return recordingRecord{Summary: stored.Summary, Detail: stored.Detail, Samples: w.samples[id], Original: w.originals[stored.Original], AsOf: stored.AsOf}, nil
}

// original names a file by its workout, since the name that it came with is a
// stranger's text and may be anyone's path.
func (w *writer) original(ctx context.Context, sha256, stem string) error {
	content, err := w.db.Original(ctx, w.user.ID, sha256)
	if fitness.Is(err, fitness.NotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	extension := "bin"
	switch head := content[:min(len(content), archive.HeadSize)]; {
	case fit.Sniff(head):
		extension = "fit"
	case tcx.Sniff(head):
		extension = "tcx"
	case gpx.Sniff(head):
		extension = "gpx"
	}
	w.originals[sha256] = fmt.Sprintf("originals/%s_%.12s.%s", stem, sha256, extension)
	return w.file(w.originals[sha256], content)
}

func (f *fileRestore) recording(ctx context.Context, line []byte) error {
	record, err := decode[recordingRecord](line)
	if err != nil {
		return err
	}
	recording, err := f.loadRecording(record)
	if err != nil {
		return err
	}
	original, _ := f.loadOriginal(record.Original)
	packed, err := store.Pack(path.Base(fitness.CleanLine(record.Original, 500)), original, []fitness.Recording{recording})
	if err != nil {
		return err
	}
	packed.AsOf, packed.Synced = said(record.AsOf, f.Import.CreatedAt), record.PieceDeleted
	return f.saveRecordings(ctx, packed, 1)
}

func (f *fileRestore) saveRecordings(ctx context.Context, packed store.Packed, count int) error {
	f.result.Workouts += count
	return f.queue(ctx, packed.Size()+8*rowBytes, func(tx *store.Store) error {
		changed, err := tx.SaveRecordings(ctx, f.Import.UserID, f.Import.Origin(), packed)
		f.result.Changed += changed
		return err
	})
}

func (f *fileRestore) loadRecording(record recordingRecord) (fitness.Recording, error) {
	recording := fitness.Recording{Summary: record.Summary, Detail: record.Detail}
	if err := cmp.Or(checkSummary(record.Summary), checkDetail(record.Detail)); err != nil {
		return recording, err
	}
	recording.Start = recording.Start.UTC()
	if record.Provider == fitness.ProviderFile && record.Start.After(f.Import.CreatedAt.AddDate(1, 0, 0)) {
		recording.ClockUnset = true
	}
	if record.Samples == "" {
		return recording, nil
	}
	text, err := f.text(record.Samples, f.service.config.Ingest.Limits().FileBytes)
	if err == nil {
		recording.Samples, err = readSamples(text)
	}
	if err != nil {
		return recording, invalid("%s: %v", fitness.CleanLine(record.Samples, 80), err)
	}
	return recording, nil
}

// loadOriginal notes a file that cannot be read, and gives nil: its workout is whole without it.
func (f *fileRestore) loadOriginal(name string) (content []byte, sound bool) {
	if name == "" {
		return nil, true
	}
	content, err := f.read(name, f.service.config.Ingest.Limits().FileBytes)
	if err != nil {
		f.problem(invalid("its workout is restored without %s: %v", fitness.CleanLine(name, 80), err))
		return nil, false
	}
	return content, true
}

// maxID is the longest that a source's own id may be, in characters.
const maxID = 200

func checkSummary(s fitness.Summary) error {
	formats := []fitness.Format{fitness.FIT, fitness.TCX, fitness.GPX, fitness.Vendor, fitness.Relayed}
	return cmp.Or(
		want(isSlug(s.Provider), "provider"), want(slices.Contains(formats, s.Format), "format"), want(isLine(s.ExternalID, maxID), "external_id"),
		want(isLine(s.Device.Name, maxID) && isLine(s.Device.ID, maxID), "device"),
		want(!s.Start.IsZero() && s.Start.UTC().Year() >= 1 && s.Start.Year() < 9998, "start"), want(isOffset(s.OffsetS), "offset_s"),
		want(slices.Contains(fitness.Sports(), s.Sport), "sport"), want(isLine(s.SubSport, maxID), "sub_sport"), want(isLine(s.Group, maxID), "group"),
		want(isLine(s.Name, fitness.MaxName), "name"), want(isText(s.Notes, fitness.MaxNotes), "notes"),
		want(len(s.Breaks) <= 50 && inOrder(s.Breaks), "breaks"), want(s.Totals.ElapsedS != nil && s.Totals.Believable(), "totals"),
		want(within(s.PoolLengthM, 1e5), "pool_length_m"), want(within(s.ThresholdPowerW, 1e5), "threshold_power_w"),
	)
}

func inOrder(spans []fitness.Span) bool {
	return slices.IsSortedFunc(spans, func(a, b fitness.Span) int { return a.Start.Compare(b.Start) }) &&
		every(spans, func(s fitness.Span) bool { return s.Duration() >= 0 })
}

func checkDetail(d fitness.Detail) error {
	year := (366 * 24 * time.Hour).Seconds()
	word := func(text string) bool { return isLine(text, fitness.MaxName) }
	return cmp.Or(
		want(inOrder(d.Pauses), "pauses"),
		want(every(d.Laps, func(l fitness.Lap) bool { return l.Totals.Believable() && word(l.Intensity) && word(l.Stroke) }), "laps"),
		want(every(d.Lengths, func(l fitness.Length) bool {
			return within(&l.TimerS, year) && within(l.Strokes, 1e6) && word(l.Stroke)
		}), "lengths"),
		want(every(d.Sets, func(s fitness.Set) bool {
			// The weight of an assisted lift is below zero.
			return within(s.DurationS, year) && within(s.Reps, 1e6) && (s.WeightKg == nil || *s.WeightKg > -1e5 && *s.WeightKg < 1e5) &&
				within(s.DistanceM, 4e7) && within(s.RPE, 100) && word(s.Exercise) && word(s.Kind) && isText(s.Notes, fitness.MaxNotes)
		}), "sets"),
		want(every(d.Fields, func(f fitness.Field) bool { return isSlug(f.Name) }), "fields"),
	)
}

// every is false for a list longer than any workout's.
func every[T any](items []T, sound func(T) bool) bool {
	return len(items) <= 100_000 && !slices.ContainsFunc(items, func(item T) bool { return !sound(item) })
}
