package store

import (
	"context"
	"errors"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// PruneExpired deletes the links, sign-ins, requests and throttle rows that
// have expired at now.
func (s *Store) PruneExpired(ctx context.Context, now time.Time) error {
	var expired []deletion
	for _, table := range []string{
		"links", "sign_ins", "counters", "known_networks", "sign_in_trips", "newcomers", "access_requests", "identity_claims",
	} {
		expired = append(expired, deletion{table, pruneStep, "expires_at <= ?"})
	}
	return s.deleteEach(ctx, expired, now)
}

// PruneInvitedEntries takes off the allowlist the addresses that only an
// invitation put there, and that have neither an account nor a link.
func (s *Store) PruneInvitedEntries(ctx context.Context) error {
	return s.write(ctx).Exec(`DELETE FROM allowlist WHERE invited
		AND NOT EXISTS (SELECT 1 FROM users WHERE email = allowlist.entry)
		AND NOT EXISTS (SELECT 1 FROM links WHERE email = allowlist.entry)`).Error
}

// PruneUsage deletes the calls, daily counts, ended grants and undone imports
// from before keepFrom.
func (s *Store) PruneUsage(ctx context.Context, keepFrom time.Time) error {
	const undone = "state = '" + string(ImportUndone) + "' AND touched_at < ?"
	return errors.Join(
		s.deleteInSteps(ctx, "usage_days", pruneStep, "day < ?", int32(fitness.DateOf(keepFrom.UTC()))),
		s.deleteEach(ctx, []deletion{
			{"calls", pruneStep, "at < ?"},
			{"grants", 10, "coalesce(revoked_at, expires_at) < ? AND NOT EXISTS (SELECT 1 FROM calls WHERE grant_id = grants.id)"},
			{"import_files", pruneStep, "import_id IN (SELECT id FROM imports WHERE " + undone + ")"},
			{"imports", 100, undone},
		}, keepFrom),
	)
}

// PruneEvents deletes the admin actions and account events from before
// keepFrom, but for the events of one kind.
func (s *Store) PruneEvents(ctx context.Context, keepFrom time.Time, keepKind string) error {
	return errors.Join(
		s.deleteInSteps(ctx, "admin_actions", pruneStep, "at < ?", keepFrom),
		s.deleteInSteps(ctx, "account_events", pruneStep, "at < ? AND kind <> ?", keepFrom, keepKind),
	)
}

// PruneLeases deletes the leases that a killed process left before keepFrom.
func (s *Store) PruneLeases(ctx context.Context, keepFrom time.Time) error {
	return s.deleteInSteps(ctx, "leases", pruneStep, "expires_at < ?", keepFrom)
}
