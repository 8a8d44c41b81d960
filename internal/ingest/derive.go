package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// rulesVersion is raised when a change to package merge or analysis alters
// results; every history is then derived anew.
const rulesVersion = 2

// Derive brings a user's merged history up to date with what their sources
// said, their edits, thresholds, preferences and time zone.
func (s *Service) Derive(ctx context.Context, user fitness.UserID) error {
	if _, stale, err := s.db.StaleBasis(ctx, user, rulesVersion); err != nil || !stale {
		return err
	}
	held, err := s.awaitHistory(ctx, user)
	if err != nil {
		return err
	}
	defer held.Release(ctx)
	return s.derive(ctx, user, held)
}

// awaitHistory takes the lease under which a user's activities are rewritten.
func (s *Service) awaitHistory(ctx context.Context, user fitness.UserID) (*lease.Lease, error) {
	return s.leases.Await(ctx, fmt.Sprint("derive ", user), lease.Forever)
}

func (s *Service) derive(ctx context.Context, user fitness.UserID, held *lease.Lease) error {
	// The basis is read first: a change that arrives after it leaves the
	// history stale, and its author derives again.
	basis, stale, err := s.db.StaleBasis(ctx, user, rulesVersion)
	if err != nil || !stale {
		return err
	}
	zone, err := time.LoadLocation(basis.Timezone)
	if err != nil {
		return err
	}
	preferred, err := s.db.Preferences(ctx, user)
	if err != nil {
		return err
	}
	excluded, err := s.db.ExcludedReadings(ctx, user)
	if err != nil {
		return err
	}
	view := func(kind fitness.Kind) merge.View {
		return merge.View{Zone: zone, Preferred: preferred[kind], Excluded: excluded}
	}
	if err := s.deriveActivities(ctx, user, held, view(fitness.KindActivities)); err != nil {
		return err
	}
	dirty, err := s.db.DirtyDays(ctx, user, basis)
	if err != nil {
		return err
	}
	for _, days := range dirty {
		if err := s.deriveDays(ctx, user, held, view(days.Subject.Kind()), days); err != nil {
			return err
		}
	}
	if err := s.deriveScores(ctx, user, held); err != nil {
		return err
	}
	summary, err := s.db.SummariseActivities(ctx, user)
	if err != nil {
		return err
	}
	return held.Write(ctx, func(tx *store.Store) error {
		if err := tx.MarkDerived(ctx, user, basis); err != nil {
			return err
		}
		return tx.SaveActivitySummary(ctx, user, basis.Revision, summary)
	})
}
