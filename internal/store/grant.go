package store

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Grant is what a user lets one key or agent do.
type Grant struct {
	ID                  int64
	Kind, Name, KeyHint string
	// Toolsets and WriteToolsets are names joined by commas.
	Toolsets, WriteToolsets                       string
	Location, Raw, Upload, Compact                bool
	CreatedAt                                     time.Time
	ExpiresAt, LastUsedAt, ConnectedAt, RevokedAt *time.Time
}

// grantColumns selects a Grant from "grants g", in the order of its fields.
const grantColumns = `g.id, g.kind, g.name, g.key_hint, g.toolsets, g.write_toolsets, g.location, g.raw, g.upload, g.compact,
	g.created_at, g.expires_at, g.last_used_at, g.connected_at, g.revoked_at`

func (g *Grant) fields() []any {
	return []any{
		&g.ID, &g.Kind, &g.Name, &g.KeyHint, &g.Toolsets, &g.WriteToolsets, &g.Location, &g.Raw, &g.Upload, &g.Compact,
		&g.CreatedAt, &g.ExpiresAt, &g.LastUsedAt, &g.ConnectedAt, &g.RevokedAt,
	}
}

const noSuchGrant = "There is no such key or agent; it may have been revoked."

// CreateKeyGrant adds a grant that a key opens, and sets its ID.
func (s *Store) CreateKeyGrant(ctx context.Context, user fitness.UserID, keyHash string, g *Grant) error {
	return s.createGrant(ctx, user, &keyHash, "", g)
}

// CreateClientGrant adds a grant that an OAuth client's tokens open, and sets its ID.
func (s *Store) CreateClientGrant(ctx context.Context, user fitness.UserID, clientID string, g *Grant) error {
	return s.createGrant(ctx, user, nil, clientID, g)
}

func (s *Store) createGrant(ctx context.Context, user fitness.UserID, keyHash *string, clientID string, g *Grant) error {
	return s.write(ctx).Raw(`INSERT INTO grants (user_id, key_hash, client_id, kind, name, key_hint, toolsets, write_toolsets,
		location, raw, upload, compact, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		user, keyHash, clientID, g.Kind, g.Name, g.KeyHint, g.Toolsets, g.WriteToolsets,
		g.Location, g.Raw, g.Upload, g.Compact, g.CreatedAt, g.ExpiresAt).Row().Scan(&g.ID)
}

// Credential is all that deciding on a call needs.
type Credential struct {
	Grant  Grant
	User   User
	Policy Policy
}

// CredentialByKey looks up a key in one query, whatever the state of its grant and user.
func (s *Store) CredentialByKey(ctx context.Context, keyHash string) (Credential, error) {
	return s.credential(ctx, "g.key_hash = ?", keyHash)
}

func (s *Store) credential(ctx context.Context, where string, args ...any) (c Credential, err error) {
	query := s.brief(ctx, "SELECT "+grantColumns+", "+userColumns+", "+policyColumns+
		" FROM grants g JOIN users u ON u.id = g.user_id JOIN policy p ON p.id = 1 WHERE "+where, args...)
	err = scanFields(query, noSuchGrant, slices.Concat(c.Grant.fields(), c.User.fields(), c.Policy.fields())...)
	return c, err
}

// Grant returns one of a user's grants, revoked or not.
func (s *Store) Grant(ctx context.Context, user fitness.UserID, id int64) (g Grant, err error) {
	err = scanFields(s.read(ctx).Raw("SELECT "+grantColumns+" FROM grants g WHERE g.user_id = ? AND g.id = ?", user, id), noSuchGrant, g.fields()...)
	return g, err
}

// Grants returns a user's grants that are not revoked, the newest first.
func (s *Store) Grants(ctx context.Context, user fitness.UserID) ([]Grant, error) {
	return scanEach(s.read(ctx).Raw("SELECT "+grantColumns+
		" FROM grants g WHERE g.user_id = ? AND g.revoked_at IS NULL ORDER BY g.id DESC", user), (*Grant).fields)
}

// SetGrantAccess saves the toolsets and permissions of a grant that is not revoked.
func (s *Store) SetGrantAccess(ctx context.Context, user fitness.UserID, g Grant) error {
	return mustChange(s.write(ctx).Exec(`UPDATE grants SET toolsets = ?, write_toolsets = ?, location = ?, raw = ?, upload = ?, compact = ?
		WHERE user_id = ? AND id = ? AND revoked_at IS NULL`, g.Toolsets, g.WriteToolsets, g.Location, g.Raw, g.Upload, g.Compact, user, g.ID), noSuchGrant)
}

// RevokeGrant ends a grant. Its row stays, to name it in the call log.
func (s *Store) RevokeGrant(ctx context.Context, user fitness.UserID, id int64, now time.Time) error {
	return mustChange(s.write(ctx).Exec("UPDATE grants SET revoked_at = ? WHERE user_id = ? AND id = ? AND revoked_at IS NULL", now, user, id), noSuchGrant)
}

// RevokeGrants ends all of a user's grants, and those that the tokens of their
// identities have yet to make. Call it in a transaction.
func (s *Store) RevokeGrants(ctx context.Context, user fitness.UserID, now time.Time) error {
	if err := s.closeIssuers(ctx, "user_id = ?", user); err != nil {
		return err
	}
	return s.write(ctx).Exec("UPDATE grants SET revoked_at = ? WHERE user_id = ? AND revoked_at IS NULL", now, user).Error
}

// HasGrantsOrImports reports whether a user has either, in any state.
func (s *Store) HasGrantsOrImports(ctx context.Context, user fitness.UserID) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM grants WHERE user_id = ?) OR EXISTS (SELECT 1 FROM imports WHERE user_id = ?)", user, user).Row().Scan(&found)
	return found, err
}

// TouchGrant notes that a grant was used.
func (s *Store) TouchGrant(ctx context.Context, user fitness.UserID, id int64, now time.Time) error {
	return s.write(ctx).Exec("UPDATE grants SET last_used_at = ? WHERE user_id = ? AND id = ?", now, user, id).Error
}

// ConnectGrant notes a grant's first successful tool call. Later ones change nothing.
func (s *Store) ConnectGrant(ctx context.Context, user fitness.UserID, id int64, now time.Time) error {
	return s.write(ctx).Exec("UPDATE grants SET connected_at = ? WHERE user_id = ? AND id = ? AND connected_at IS NULL", now, user, id).Error
}
