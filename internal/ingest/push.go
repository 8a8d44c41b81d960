package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/autoexport"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// Push is one delivery of the Health Auto Export app.
type Push struct {
	GrantID int64
	// Aggregation is the request's automation-aggregation header, if any.
	Aggregation string
	// Body is the JSON. The caller limits it to Limits.FileBytes.
	Body io.Reader
}

// Push imports a delivery and returns its verdict once it can be queried. A
// day's pushes are one import, which keeps the last verdict and can be undone.
// An unreadable body gives a fitness.Error, or the error of reading it.
func (s *Service) Push(ctx context.Context, user fitness.UserID, push Push) (File, error) {
	// One push at a time, so that each is later than the one before.
	held, err := s.leases.Await(ctx, fmt.Sprint("push ", user), lease.Forever)
	if err != nil {
		return File{}, err
	}
	defer held.Release(ctx)
	entry, err := s.db.OpenPush(ctx, user, s.now().Add(-24*time.Hour))
	isNew := fitness.Is(err, fitness.NotFound)
	if isNew {
		entry, err = s.newImport(user, "Health Auto Export", ViaPush, store.ImportDone), nil
		entry.GrantID, entry.Percent = push.GrantID, 100
	}
	if err != nil {
		return File{}, err
	}
	entry.TouchedAt = slices.MaxFunc([]time.Time{s.now(), entry.TouchedAt.Add(time.Millisecond)}, time.Time.Compare)
	write := func(ctx context.Context, work func(tx *store.Store) error) error {
		return held.Write(ctx, func(tx *store.Store) error {
			if err := errors.Join(tx.LockHistory(ctx, user), touchPush(ctx, tx, entry, isNew)); err != nil {
				return err
			}
			isNew = false
			return work(tx)
		})
	}

	saver := newSaver(ctx, entry, entry.TouchedAt, write)
	saver.DateByArrival()
	workouts, err := autoexport.Read(push.Body, push.Aggregation, saver.Collector)
	if err == nil {
		err = saver.finish(workouts)
	}
	found, err := saver.content(err)
	file := File{UserID: user, ImportID: entry.ID, Seq: 1, Path: "The last push", Remarks: found.remarks}
	switch {
	case fitness.Is(err, fitness.NoData):
		file.Verdict, file.Message = Skipped, err.Error()
	case err != nil:
		return File{}, err
	default:
		file.Verdict, file.Message = found.verdict()
		file.Records, file.Recordings = found.saved.records, found.saved.workouts
	}
	file = settled(file, found.saved.changed)

	// The app waits only briefly, and what it has sent is saved.
	ctx = context.WithoutCancel(ctx)
	err = write(ctx, func(tx *store.Store) error {
		return errors.Join(tx.DeleteImportFiles(ctx, user, entry.ID, Imported, Recovered, Unchanged, Skipped), tx.SaveImportFiles(ctx, []File{file}))
	})
	for i := 0; i < len(saver.touched) && err == nil; i++ {
		err = s.dropSuperseded(ctx, entry, saver.touched[i])
	}
	if err != nil {
		return File{}, err
	}
	return file, s.Derive(ctx, user)
}

// touchPush saves the day's import, unless it is being undone.
func touchPush(ctx context.Context, tx *store.Store, entry store.Import, isNew bool) error {
	if isNew {
		return tx.CreateImport(ctx, entry)
	}
	current, err := tx.Import(ctx, entry.UserID, entry.ID)
	if err != nil {
		return err
	}
	if current.State != StateDone {
		return fitness.Errorf(fitness.Unavailable, "Today's pushes are being undone. Send this one again.")
	}
	return tx.UpdateImport(ctx, entry)
}

// dropSuperseded erases the day's earlier pushes that later ones have wholly
// corrected, since the app sends the same growing days again and again.
func (s *Service) dropSuperseded(ctx context.Context, entry store.Import, days store.DayRange) error {
	parts, err := s.db.StoredParts(ctx, entry.UserID, days)
	if err != nil {
		return err
	}
	var ids []int64
	for _, part := range parts {
		if slices.ContainsFunc(parts, func(later store.StoredPart) bool {
			return later.AsOf == entry.TouchedAt.UnixMicro() && merge.Supersedes(later.Part, part.Part)
		}) {
			ids = append(ids, part.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return s.db.UnlinkParts(ctx, entry.UserID, entry.Origin(), ids)
}

// LastPush is when the user's phone last pushed; zero if it never has.
func (s *Service) LastPush(ctx context.Context, user fitness.UserID) (time.Time, error) {
	entry, err := s.db.OpenPush(ctx, user, time.Unix(0, 0))
	if fitness.Is(err, fitness.NotFound) {
		return time.Time{}, nil
	}
	return entry.TouchedAt, err
}
