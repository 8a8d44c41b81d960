package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// pruneStep is how many lines of the call log one statement deletes, so that
// SQLite's writer is soon free again.
const pruneStep = 1000

// PruneAccounts deletes the links, sign-ins, requests and throttle rows that
// have expired at now, and the calls, daily counts and revoked grants from
// before keepFrom.
func (s *Store) PruneAccounts(ctx context.Context, now, keepFrom time.Time) error {
	for _, table := range []string{
		"links", "sign_ins", "counters", "known_networks", "sign_in_trips", "newcomers", "access_requests", "identity_claims",
	} {
		if err := s.write(ctx).Exec("DELETE FROM "+table+" WHERE expires_at <= ?", now).Error; err != nil {
			return err
		}
	}
	for more := true; more; {
		result := s.write(ctx).Exec("DELETE FROM calls WHERE id IN (SELECT id FROM calls WHERE at < ? LIMIT ?)", keepFrom, pruneStep)
		if result.Error != nil {
			return result.Error
		}
		more = result.RowsAffected == pruneStep
	}
	if err := s.write(ctx).Exec("DELETE FROM usage_days WHERE day < ?", int32(fitness.DateOf(keepFrom.UTC()))).Error; err != nil {
		return err
	}
	return s.write(ctx).Exec("DELETE FROM grants WHERE revoked_at < ? AND NOT EXISTS (SELECT 1 FROM calls WHERE grant_id = grants.id)", keepFrom).Error
}
