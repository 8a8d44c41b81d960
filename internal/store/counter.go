package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// RaiseCounter adds one to a subject's counter. It returns the count in the
// subject's window, which opens at the first call, and its end.
func (s *Store) RaiseCounter(ctx context.Context, subject string, now time.Time, window time.Duration) (count int, end time.Time, err error) {
	return s.RaiseUserCounter(ctx, 0, subject, now, window)
}

// RaiseUserCounter is RaiseCounter for a subject about one user, with whose
// account it is deleted. An id that is nobody's, such as 0, is no error.
func (s *Store) RaiseUserCounter(ctx context.Context, user fitness.UserID, subject string, now time.Time, window time.Duration) (count int, end time.Time, err error) {
	err = s.write(ctx).Raw(`INSERT INTO counters AS c (subject, total, expires_at, user_id) VALUES (?, 1, ?, (SELECT id FROM users WHERE id = ?))
		ON CONFLICT (subject) DO UPDATE SET user_id = excluded.user_id,
			total = CASE WHEN c.expires_at > ? THEN c.total + 1 ELSE 1 END,
			expires_at = CASE WHEN c.expires_at > ? THEN c.expires_at ELSE excluded.expires_at END
		RETURNING total, expires_at`, subject, now.Add(window), user, now, now).Row().Scan(&count, &end)
	return count, end, err
}

// LowerCounter takes one back.
func (s *Store) LowerCounter(ctx context.Context, subject string) error {
	return s.write(ctx).Exec("UPDATE counters SET total = total - 1 WHERE subject = ? AND total > 0", subject).Error
}

// DeleteCounter takes all back.
func (s *Store) DeleteCounter(ctx context.Context, subject string) error {
	return s.write(ctx).Exec("DELETE FROM counters WHERE subject = ?", subject).Error
}
