package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Millis is an instant in Unix milliseconds, and 0 for never.
type Millis int64

// MillisOf converts a time; the zero time is never.
func MillisOf(t time.Time) Millis {
	if t.IsZero() {
		return 0
	}
	return Millis(t.UnixMilli())
}

// Time is the inverse of MillisOf.
func (m Millis) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// Standing is what a user or a vendor has made of a connection.
type Standing string

// The standings. Only the first two have credentials.
const (
	Connected    Standing = "connected"
	SignedOut    Standing = "signed_out"
	Disconnected Standing = "disconnected"
	Erasing      Standing = "erasing"
)

// Connection is a user's link to a vendor.
type Connection struct {
	UserID      fitness.UserID
	Provider    string
	ID          string
	Account     string
	Standing    Standing
	Credentials []byte
	EndsAt      Millis
	// Options is a JSON object.
	Options     string
	Problem     string
	PausedUntil Millis
	ConnectedAt Millis

	// The fields below are only read.
	Recent, Past      SyncTask
	VendorPausedUntil Millis
	UserActive        bool
	Timezone          string
}

// Task returns one of the connection's tasks.
func (c Connection) Task(name TaskName) SyncTask {
	if name == TaskRecent {
		return c.Recent
	}
	return c.Past
}

const selectConnections = `SELECT c.user_id, c.provider, c.id, c.account, c.standing, c.credentials, c.ends_at, c.options,
		c.problem, c.paused_until, c.connected_at,
		r.due_at, r.asked, r.failures, r.problem, r.ended_at, r.succeeded_at, r.progress,
		p.due_at, p.asked, p.failures, p.problem, p.ended_at, p.succeeded_at, p.progress,
		COALESCE((SELECT paused_until FROM vendor_paces WHERE name = c.provider), 0),
		EXISTS (SELECT 1 FROM active_users WHERE id = c.user_id), u.timezone
	FROM connections c JOIN users u ON u.id = c.user_id
	JOIN sync_tasks r ON r.connection_id = c.id AND r.name = 'recent'
	JOIN sync_tasks p ON p.connection_id = c.id AND p.name = 'past' `

func (c *Connection) fields() []any {
	fields := []any{&c.UserID, &c.Provider, &c.ID, &c.Account, &c.Standing, &c.Credentials, &c.EndsAt, &c.Options, &c.Problem, &c.PausedUntil, &c.ConnectedAt}
	for _, t := range []*SyncTask{&c.Recent, &c.Past} {
		fields = append(fields, &t.DueAt, &t.Asked, &t.Failures, &t.Problem, &t.EndedAt, &t.SucceededAt, &t.Progress)
	}
	return append(fields, &c.VendorPausedUntil, &c.UserActive, &c.Timezone)
}

const noSuchConnection = "That account is not connected."

// Connection loads a user's connection to a provider.
func (s *Store) Connection(ctx context.Context, user fitness.UserID, provider string) (c Connection, err error) {
	err = scanFields(s.read(ctx).Raw(selectConnections+"WHERE c.user_id = ? AND c.provider = ?", user, provider), noSuchConnection, c.fields()...)
	return c, err
}

// Gate is what each request and write of a connection looks at first.
type Gate struct {
	Standing Standing
	// PausedUntil is the later of the connection's pause and the vendor's.
	PausedUntil Millis
}

// Gate is NotFound once c has been replaced or given other options, or its user
// may not get in. In a transaction it holds off the user's removal, which would
// else deadlock with the writes that follow.
func (s *Store) Gate(ctx context.Context, c Connection) (gate Gate, err error) {
	query := `SELECT c.standing, c.paused_until, COALESCE((SELECT paused_until FROM vendor_paces WHERE name = c.provider), 0)
		FROM connections c JOIN active_users u ON u.id = c.user_id WHERE c.user_id = ? AND c.id = ? AND c.options = ?`
	if s.dialect == PostgreSQL && s.SQLTx() != nil {
		query += " FOR KEY SHARE OF u"
	}
	var vendorPause Millis
	err = scanFields(s.read(ctx).Raw(query, c.UserID, c.ID, c.Options), noSuchConnection, &gate.Standing, &gate.PausedUntil, &vendorPause)
	gate.PausedUntil = max(gate.PausedUntil, vendorPause)
	return gate, err
}

// ConnectionByID is for a caller who has proved to know the connection's secret address.
func (s *Store) ConnectionByID(ctx context.Context, id string) (c Connection, err error) {
	err = scanFields(s.read(ctx).Raw(selectConnections+"WHERE c.id = ?", id), noSuchConnection, c.fields()...)
	return c, err
}

// Connections lists a user's connections, by provider.
func (s *Store) Connections(ctx context.Context, user fitness.UserID) ([]Connection, error) {
	return scanEach(s.read(ctx).Raw(selectConnections+"WHERE c.user_id = ? ORDER BY c.provider", user), (*Connection).fields)
}

// ConnectionsTo lists everyone's connections to a provider that have credentials.
func (s *Store) ConnectionsTo(ctx context.Context, provider string) ([]Connection, error) {
	return scanEach(s.read(ctx).Raw(selectConnections+"WHERE c.provider = ? AND c.credentials IS NOT NULL ORDER BY c.user_id", provider), (*Connection).fields)
}

// ReplaceConnection saves a connection in place of the user's earlier one to
// its provider, with tasks that have this progress and are not due.
func (s *Store) ReplaceConnection(ctx context.Context, c Connection, progress string) error {
	return s.Transaction(ctx, func(tx *Store) error {
		db := tx.write(ctx)
		if err := db.Exec("DELETE FROM connections WHERE user_id = ? AND provider = ?", c.UserID, c.Provider).Error; err != nil {
			return err
		}
		var sealed any // a nil slice would be stored as an empty blob
		if c.Credentials != nil {
			sealed = c.Credentials
		}
		_, err := tx.insertRows(ctx, "connections (user_id, provider, id, account, standing, credentials, ends_at, options, problem, paused_until, connected_at)",
			[]any{c.UserID, c.Provider, c.ID, c.Account, c.Standing, sealed, c.EndsAt, c.Options, "", 0, c.ConnectedAt}, "")
		if err != nil {
			return err
		}
		_, err = tx.insertRows(ctx, "sync_tasks (connection_id, name, user_id, due_at, queued_at, asked, failures, problem, ended_at, succeeded_at, progress)",
			[]any{c.ID, TaskRecent, c.UserID, 0, 0, 0, 0, "", 0, 0, progress, c.ID, TaskPast, c.UserID, 0, 0, 0, 0, "", 0, 0, progress}, "")
		return err
	})
}

// RenewConnection saves a new sign-in to the same account.
func (s *Store) RenewConnection(ctx context.Context, c Connection) error {
	return s.write(ctx).Exec("UPDATE connections SET standing = ?, problem = '', credentials = ?, ends_at = ?, connected_at = ? WHERE user_id = ? AND id = ?",
		Connected, c.Credentials, c.EndsAt, c.ConnectedAt, c.UserID, c.ID).Error
}

// SwapCredentials replaces those that c was loaded with, and reports false if
// others have replaced them since. It may be repeated. It also undoes a sign-out
// since then, which was of the old ones: a holder that took over the lease of a
// late renewal finds them spent.
func (s *Store) SwapCredentials(ctx context.Context, c Connection, sealed []byte, endsAt Millis) (bool, error) {
	result := s.write(ctx).Exec("UPDATE connections SET credentials = ?, ends_at = ?, standing = ?, problem = ? WHERE user_id = ? AND id = ? AND (credentials = ? OR credentials = ?)",
		sealed, endsAt, c.Standing, c.Problem, c.UserID, c.ID, c.Credentials, sealed)
	return result.RowsAffected == 1, result.Error
}

// SignOutConnection notes that the vendor refuses the credentials that c was
// loaded with, unless they have been replaced since.
func (s *Store) SignOutConnection(ctx context.Context, c Connection, problem string) error {
	return s.write(ctx).Exec("UPDATE connections SET standing = ?, problem = ? WHERE user_id = ? AND id = ? AND credentials = ?",
		SignedOut, problem, c.UserID, c.ID, c.Credentials).Error
}

// PauseConnection holds a connection's requests back until at least then.
func (s *Store) PauseConnection(ctx context.Context, c Connection, until Millis) error {
	return s.write(ctx).Exec("UPDATE connections SET paused_until = ? WHERE user_id = ? AND id = ? AND paused_until < ?", until, c.UserID, c.ID, until).Error
}

// SetConnectionOptions saves c.Options.
func (s *Store) SetConnectionOptions(ctx context.Context, c Connection) error {
	return s.write(ctx).Exec("UPDATE connections SET options = ? WHERE user_id = ? AND id = ?", c.Options, c.UserID, c.ID).Error
}

// DeleteConnection removes a connection and its tasks, not its items.
func (s *Store) DeleteConnection(ctx context.Context, c Connection) error {
	return s.write(ctx).Exec("DELETE FROM connections WHERE user_id = ? AND id = ?", c.UserID, c.ID).Error
}

// SaveAttempt keeps the one sign-in that a user has under way with a provider.
func (s *Store) SaveAttempt(ctx context.Context, user fitness.UserID, provider string, sealed []byte, expires Millis) error {
	return s.write(ctx).Exec(`INSERT INTO connection_attempts (user_id, provider, sealed, expires_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (user_id, provider) DO UPDATE SET sealed = excluded.sealed, expires_at = excluded.expires_at`, user, provider, sealed, expires).Error
}

// Attempt loads what SaveAttempt kept, unless it has expired.
func (s *Store) Attempt(ctx context.Context, user fitness.UserID, provider string, now Millis) (sealed []byte, expires Millis, err error) {
	err = scanFields(s.read(ctx).Raw("SELECT sealed, expires_at FROM connection_attempts WHERE user_id = ? AND provider = ? AND expires_at > ?", user, provider, now),
		"This sign-in has run out, or was not started here. Start it again.", &sealed, &expires)
	return sealed, expires, err
}

// DeleteAttempt ends a user's sign-in with a provider.
func (s *Store) DeleteAttempt(ctx context.Context, user fitness.UserID, provider string) error {
	return s.write(ctx).Exec("DELETE FROM connection_attempts WHERE user_id = ? AND provider = ?", user, provider).Error
}

// PruneAttempts removes the sign-ins that have expired.
func (s *Store) PruneAttempts(ctx context.Context, now Millis) error {
	return s.write(ctx).Exec("DELETE FROM connection_attempts WHERE expires_at <= ?", now).Error
}
