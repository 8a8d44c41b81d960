package store

import (
	"context"
	"time"
)

// FailedJob is a job whose last try failed. It has no place for arguments or
// errors, which may quote a user's data.
type FailedJob struct {
	ID       int64
	Kind     string
	Attempts int
	At       time.Time
	// GivenUp says that it is not tried again.
	GivenUp bool
}

// FailedJobs returns the latest jobs that failed.
func (s *Store) FailedJobs(ctx context.Context, limit int) ([]FailedJob, error) {
	query := s.read(ctx).Raw(`SELECT id, kind, attempt, attempted_at, state = 'discarded' FROM river_job
		WHERE state IN ('retryable', 'discarded') AND attempted_at IS NOT NULL ORDER BY attempted_at DESC, id DESC LIMIT ?`, limit)
	return scanEach(query, func(j *FailedJob) []any { return []any{&j.ID, &j.Kind, &j.Attempts, &j.At, &j.GivenUp} })
}

// FailingConnection is a connection that is signed out or whose last sync
// failed, without the words of its problem.
type FailingConnection struct {
	Email, Provider string
	SignedOut       bool
	// Failures counts the runs in a row that failed.
	Failures int
	LastSync Millis
}

// FailingConnections lists those of the users who may get in, by provider and address.
func (s *Store) FailingConnections(ctx context.Context) ([]FailingConnection, error) {
	query := s.read(ctx).Raw(`SELECT u.email, c.provider, c.standing = ?, max(t.failures), max(CASE WHEN t.name = ? THEN t.succeeded_at ELSE 0 END)
		FROM connections c JOIN users u ON u.id = c.user_id JOIN sync_tasks t ON t.connection_id = c.id
		WHERE c.credentials IS NOT NULL AND c.user_id IN (SELECT id FROM active_users)
		GROUP BY u.email, c.provider, c.standing HAVING c.standing = ? OR max(t.failures) > 0
		ORDER BY c.provider, u.email`, SignedOut, TaskRecent, SignedOut)
	return scanEach(query, func(c *FailingConnection) []any {
		return []any{&c.Email, &c.Provider, &c.SignedOut, &c.Failures, &c.LastSync}
	})
}
