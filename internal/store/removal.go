package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// leaving is true of a user who is removed or off the allowlist, and not disabled.
const leaving = "NOT disabled AND id NOT IN (SELECT id FROM active_users)"

// ActiveUsers lists the users who may get in, by id.
func (s *Store) ActiveUsers(ctx context.Context) (users []fitness.UserID, err error) {
	err = s.read(ctx).Raw("SELECT id FROM active_users ORDER BY id").Scan(&users).Error
	return users, err
}

// ScheduleDeletion sets when a leaving user is deleted, unless they have a date.
// It reports whether it did.
func (s *Store) ScheduleDeletion(ctx context.Context, user fitness.UserID, at time.Time) (bool, error) {
	result := s.write(ctx).Exec("UPDATE users SET delete_at = ? WHERE id = ? AND delete_at IS NULL AND "+leaving, at, user)
	return result.RowsAffected == 1, result.Error
}

// CancelDeletions takes the date from those who are no longer leaving, and lists them.
func (s *Store) CancelDeletions(ctx context.Context) (users []fitness.UserID, err error) {
	err = s.write(ctx).Raw("UPDATE users SET delete_at = NULL WHERE delete_at IS NOT NULL AND NOT (" + leaving + ") RETURNING id").Scan(&users).Error
	return users, err
}

// OverdueUsers lists the leaving users whose date has come.
func (s *Store) OverdueUsers(ctx context.Context, now time.Time) ([]User, error) {
	return scanEach(s.read(ctx).Raw("SELECT "+userColumns+" FROM users u WHERE delete_at <= ? AND "+leaving+" ORDER BY id", now), (*User).fields)
}
