package account

import (
	"context"
	"errors"

	"github.com/musette/musette/internal/store"
)

const (
	// LogRetention is how long the call log and the daily counts are kept, and
	// after their end keys, agents and undone imports.
	LogRetention = 90 * day
	// EventRetention is how long account events and admin actions are kept.
	EventRetention = 365 * day
	// leaseRetention lets a holder that was held up still renew.
	leaseRetention = day
)

// Prune deletes what has expired, and what the logs hold beyond their retention.
func (s *Service) Prune(ctx context.Context) error {
	now := s.now()
	return errors.Join(
		s.db.PruneExpired(ctx, now),
		s.change(ctx, func(tx *store.Store) error { return tx.PruneInvitedEntries(ctx) }),
		s.db.PruneUsage(ctx, now.Add(-LogRetention)),
		// hasHadWayIn reads that kind.
		s.db.PruneEvents(ctx, now.Add(-EventRetention), string(IdentityLinked)),
		s.db.PruneLeases(ctx, now.Add(-leaseRetention)),
		s.db.EmptyJournal(ctx),
	)
}
