package store

import (
	"context"
	"time"
)

// TakeLease takes a named lease until now plus length, or extends it for its
// holder. It reports false while another holder's lease has not run out.
func (s *Store) TakeLease(ctx context.Context, name, holder string, now time.Time, length time.Duration) (bool, error) {
	result := s.write(ctx).Exec(`INSERT INTO leases (name, holder, expires_at) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
		WHERE leases.holder = excluded.holder OR leases.expires_at <= ?`, name, holder, now.Add(length), now)
	return result.RowsAffected == 1, result.Error
}

// RenewLease extends a lease that holder has had without a break. It reports
// false once anyone else has taken it, even if they have since released it.
func (s *Store) RenewLease(ctx context.Context, name, holder string, until time.Time) (bool, error) {
	result := s.write(ctx).Exec("UPDATE leases SET expires_at = ? WHERE name = ? AND holder = ?", until, name, holder)
	return result.RowsAffected == 1, result.Error
}

// ReleaseLease ends a lease, if holder still has it.
func (s *Store) ReleaseLease(ctx context.Context, name, holder string) error {
	return s.write(ctx).Exec("DELETE FROM leases WHERE name = ? AND holder = ?", name, holder).Error
}
