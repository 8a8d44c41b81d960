package store

import (
	"context"
	"time"
)

// RaiseCounter adds one to a subject's counter. It returns the count in the
// subject's window, which opens at the first call, and its end.
func (s *Store) RaiseCounter(ctx context.Context, subject string, now time.Time, window time.Duration) (count int, end time.Time, err error) {
	err = s.write(ctx).Raw(`INSERT INTO counters AS c (subject, total, expires_at) VALUES (?, 1, ?)
		ON CONFLICT (subject) DO UPDATE SET
			total = CASE WHEN c.expires_at > ? THEN c.total + 1 ELSE 1 END,
			expires_at = CASE WHEN c.expires_at > ? THEN c.expires_at ELSE excluded.expires_at END
		RETURNING total, expires_at`, subject, now.Add(window), now, now).Row().Scan(&count, &end)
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
