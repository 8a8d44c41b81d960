package ingest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// rewrite analyses activities on all cores, and saves each batch while the next
// is analysed. They are scored by the thresholds known so far, so that none is
// ever seen without a load; deriveScores corrects those that this gets wrong.
func (s *Service) rewrite(ctx context.Context, user fitness.UserID, held *lease.Lease, changes []store.ActivityChange) error {
	if len(changes) == 0 {
		return nil
	}
	stated, err := s.db.StatedThresholds(ctx, user)
	if err != nil {
		return err
	}
	derived, err := s.db.DerivedThresholds(ctx, user)
	if err != nil {
		return err
	}
	timeline := analysis.NewTimeline(append(stated, derived...))
	var saving errgroup.Group
	for batch := range slices.Chunk(changes, deriveBatch) {
		var analysing errgroup.Group
		analysing.SetLimit(cap(s.cores.all))
		for i := range batch {
			analysing.Go(func() (err error) {
				s.onCore(func() { err = s.analyse(ctx, user, timeline, &batch[i]) })
				return err
			})
		}
		if err, saveErr := analysing.Wait(), saving.Wait(); err != nil || saveErr != nil {
			return cmp.Or(saveErr, err)
		}
		saving.Go(func() error {
			defer clear(batch)
			ready := slices.DeleteFunc(batch, func(c store.ActivityChange) bool { return c.Basis == "" })
			if len(ready) == 0 {
				return nil
			}
			return held.Write(ctx, func(tx *store.Store) error { return tx.SaveActivities(ctx, user, ready) })
		})
	}
	return saving.Wait()
}

// analyse leaves the change without a Basis if a sync has just replaced one of
// its recordings. That has made the history stale, so it is derived again.
func (s *Service) analyse(ctx context.Context, user fitness.UserID, timeline analysis.Timeline, change *store.ActivityChange) error {
	recordings, err := s.db.Recordings(ctx, user, change.RecordingIDs())
	if fitness.Is(err, fitness.NotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	change.Totals = merge.Totals(change.Activity, recordings)
	detail, samples, _ := merge.Whole(change.Activity, recordings)
	digest := analysis.Analyse(analysis.Workout{Activity: change.Activity, Detail: detail, Samples: samples}).Digest
	digest.FileThresholdW = fileThreshold(change.Activity, recordings)
	limits := timeline.Limits(change.Sport, change.Day(), digest.FileThresholdW)
	change.Score, change.Basis = analysis.Score(digest, limits), limits.Basis()
	change.Digest, err = store.PackDigest(digest)
	return err
}

// fileThreshold is the threshold power of the most trusted recording that
// measured power on a ride. Without a power meter, a device writes a factory
// setting. In another sport, nothing says that the value is not the cycling FTP.
func fileThreshold(activity fitness.Activity, recordings merge.Recordings) *float64 {
	if activity.Sport != fitness.Cycling || analysis.Assisted(activity) {
		return nil
	}
	info, _ := fitness.ThresholdPower.Info()
	for _, member := range ownMembers(activity) {
		r := recordings[member.RecordingID]
		if w := r.ThresholdPowerW; w != nil && *w >= info.Min && *w <= info.Max && r.Sport == activity.Sport && r.Totals.AvgPowerW != nil {
			return w
		}
	}
	return nil
}

// deriveScores works out the thresholds that follow from the history, and scores
// anew, from their digests, the activities whose thresholds have changed.
func (s *Service) deriveScores(ctx context.Context, user fitness.UserID, held *lease.Lease) error {
	// A device without a clock can name any day.
	activities, err := s.db.MarkedActivities(ctx, user, math.MinInt32, math.MaxInt32)
	if err != nil {
		return err
	}
	resting, err := s.db.MetricValues(ctx, user, fitness.RestingHR, fitness.FirstDate, fitness.LastDate)
	if err != nil {
		return err
	}
	stated, err := s.db.StatedThresholds(ctx, user)
	if err != nil {
		return err
	}
	derived := analysis.Derived(activities, resting)
	if err := s.saveDerivedThresholds(ctx, user, held, derived); err != nil {
		return err
	}
	timeline := analysis.NewTimeline(append(stated, derived...))
	var stale []string
	limits := map[string]analysis.Limits{}
	for _, a := range activities {
		if l := timeline.Limits(a.Sport, a.Day, a.FileThresholdW); l.Basis() != a.Basis {
			stale, limits[a.ID] = append(stale, a.ID), l
		}
	}
	for batch := range slices.Chunk(stale, deriveBatch) {
		if err := s.rescore(ctx, user, held, batch, limits); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) rescore(ctx context.Context, user fitness.UserID, held *lease.Lease, ids []string, limits map[string]analysis.Limits) error {
	digests, err := s.db.Digests(ctx, user, ids)
	if err != nil {
		return err
	}
	return held.Write(ctx, func(tx *store.Store) error {
		for _, d := range digests {
			if err := tx.SaveScore(ctx, user, d.ID, analysis.Score(d.Digest, limits[d.ID]), limits[d.ID].Basis()); err != nil {
				return err
			}
		}
		return nil
	})
}

// saveDerivedThresholds writes only the difference to what is stored.
func (s *Service) saveDerivedThresholds(ctx context.Context, user fitness.UserID, held *lease.Lease, derived []fitness.StatedThreshold) error {
	stored, err := s.db.DerivedThresholds(ctx, user)
	if err != nil {
		return err
	}
	gone, added := lacking(stored, derived), lacking(derived, stored)
	if len(gone)+len(added) == 0 {
		return nil
	}
	return held.Write(ctx, func(tx *store.Store) error {
		if err := tx.DeleteDerivedThresholds(ctx, user, gone); err != nil {
			return err
		}
		return tx.AddDerivedThresholds(ctx, user, added)
	})
}

// lacking lists those of some thresholds that others lack.
func lacking(some, others []fitness.StatedThreshold) []fitness.StatedThreshold {
	has := make(map[fitness.StatedThreshold]bool, len(others))
	for _, t := range others {
		has[t] = true
	}
	return slices.DeleteFunc(slices.Clone(some), func(t fitness.StatedThreshold) bool { return has[t] })
}
