package store

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// ConnectionStates is Connections with only the fields that say how each is doing, as
// every tool call asks. Of the credentials it has the first byte, and of the progress
// only the past task's, in which the feeds may be missing.
func (s *Store) ConnectionStates(ctx context.Context, user fitness.UserID) ([]Connection, error) {
	progress := s.inDialect("json_remove(p.progress, '$.feeds')", "p.progress")
	connections, tasks := s.inDialect("INDEXED BY connections_state", ""), s.inDialect("INDEXED BY sync_tasks_state", "")
	return scanEach(s.brief(ctx, `SELECT c.provider, c.standing, substr(c.credentials, 1, 1), c.ends_at, c.problem, c.paused_until,
			r.due_at, r.failures, r.problem, r.succeeded_at, p.due_at, p.failures, p.problem, `+progress+`, COALESCE(v.paused_until, 0)
		FROM connections c `+connections+`
		JOIN sync_tasks r `+tasks+` ON r.connection_id = c.id AND r.name = 'recent'
		JOIN sync_tasks p `+tasks+` ON p.connection_id = c.id AND p.name = 'past'
		LEFT JOIN vendor_paces v ON v.name = c.provider
		WHERE c.user_id = ? ORDER BY c.provider`, user), func(c *Connection) []any {
		r, p := &c.Recent, &c.Past
		return []any{
			&c.Provider, &c.Standing, &c.Credentials, &c.EndsAt, &c.Problem, &c.PausedUntil,
			&r.DueAt, &r.Failures, &r.Problem, &r.SucceededAt, &p.DueAt, &p.Failures, &p.Problem, &p.Progress, &c.VendorPausedUntil,
		}
	})
}
