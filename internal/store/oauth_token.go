package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const noSuchToken = "There is no such token."

// ExtendOAuthGrant keeps a client's grant alive until a later time, and returns
// its user. It is NotFound if the grant has ended. The grant stays locked to the
// end of the transaction, so that its tokens are changed by one request at a time.
func (s *Store) ExtendOAuthGrant(ctx context.Context, clientID string, grant int64, now, until time.Time) (user fitness.UserID, err error) {
	query := s.write(ctx).Raw(`UPDATE grants SET expires_at = ? WHERE id = ? AND client_id = ? AND revoked_at IS NULL AND expires_at > ?
		AND user_id IN (SELECT id FROM active_users) RETURNING user_id`, until, grant, clientID, now)
	err = scanFields(query, noSuchGrant, &user)
	return user, err
}

// CreateAccessToken adds an access token to a grant.
func (s *Store) CreateAccessToken(ctx context.Context, grant int64, hash, refreshHash string, expiresAt time.Time) error {
	return s.write(ctx).Exec("INSERT INTO oauth_access_tokens (token_hash, grant_id, refresh_hash, expires_at) VALUES (?, ?, ?, ?)",
		hash, grant, refreshHash, expiresAt).Error
}

// CredentialByAccessToken looks up an unexpired token in one query, whatever
// the state of its grant and user.
func (s *Store) CredentialByAccessToken(ctx context.Context, hash string, now time.Time) (Credential, error) {
	return s.credential(ctx, "g.id = (SELECT grant_id FROM oauth_access_tokens WHERE token_hash = ? AND expires_at > ?)", hash, now)
}

// CredentialBySettledToken is CredentialByAccessToken, but misses a token that
// needs NoteAccessTokenUse.
func (s *Store) CredentialBySettledToken(ctx context.Context, hash string, now time.Time) (Credential, error) {
	return s.credential(ctx, `g.id = (SELECT a.grant_id FROM oauth_access_tokens a WHERE a.token_hash = ? AND a.expires_at > ?
		AND NOT EXISTS (SELECT 1 FROM oauth_refresh_tokens WHERE unused_successor = a.refresh_hash))`, hash, now)
}

// AccessTokenExpiry returns when an access token runs out, or ran out.
func (s *Store) AccessTokenExpiry(ctx context.Context, hash string) (expiresAt time.Time, err error) {
	err = scanFields(s.read(ctx).Raw("SELECT expires_at FROM oauth_access_tokens WHERE token_hash = ?", hash), noSuchToken, &expiresAt)
	return expiresAt, err
}

// DeleteAccessToken ends an access token, if it is this client's.
func (s *Store) DeleteAccessToken(ctx context.Context, clientID, hash string) error {
	return s.write(ctx).Exec("DELETE FROM oauth_access_tokens WHERE token_hash = ? AND grant_id IN (SELECT id FROM grants WHERE client_id = ?)", hash, clientID).Error
}

// RefreshToken is a refresh token that is unused, in the grace after its use, or
// replaced by one that is unused.
type RefreshToken struct {
	GrantID int64
	UserID  fitness.UserID
	// Successor is sealed, and empty outside the grace.
	Successor []byte
	// UnusedSuccessor is the hash of the token that replaced it, until that is used.
	UnusedSuccessor string
}

// CreateRefreshToken adds a refresh token to a grant.
func (s *Store) CreateRefreshToken(ctx context.Context, grant int64, hash string) error {
	return s.write(ctx).Exec("INSERT INTO oauth_refresh_tokens (token_hash, grant_id) VALUES (?, ?)", hash, grant).Error
}

// RefreshToken returns a client's token, unless it can no longer be used.
func (s *Store) RefreshToken(ctx context.Context, clientID, hash string, now time.Time) (t RefreshToken, err error) {
	query := s.read(ctx).Raw(`SELECT t.grant_id, g.user_id, CASE WHEN t.grace_until > ? THEN t.successor END, COALESCE(t.unused_successor, '')
		FROM oauth_refresh_tokens t JOIN grants g ON g.id = t.grant_id
		WHERE t.token_hash = ? AND g.client_id = ? AND (t.grace_until IS NULL OR t.grace_until > ? OR t.unused_successor IS NOT NULL)`, now, hash, clientID, now)
	err = scanFields(query, noSuchToken, &t.GrantID, &t.UserID, &t.Successor, &t.UnusedSuccessor)
	return t, err
}

// SetSuccessor saves what replaces a refresh token, and starts its grace.
func (s *Store) SetSuccessor(ctx context.Context, hash, successorHash string, sealed []byte, graceUntil time.Time) error {
	return s.write(ctx).Exec("UPDATE oauth_refresh_tokens SET successor = ?, unused_successor = ?, grace_until = ? WHERE token_hash = ?",
		sealed, successorHash, graceUntil, hash).Error
}

// ResealSuccessor saves a successor that has a new access token.
func (s *Store) ResealSuccessor(ctx context.Context, hash string, sealed []byte) error {
	return s.write(ctx).Exec("UPDATE oauth_refresh_tokens SET successor = ? WHERE token_hash = ?", sealed, hash).Error
}

// NoteRefreshTokenUse keeps the token that this one replaced from replacing it in turn.
func (s *Store) NoteRefreshTokenUse(ctx context.Context, hash string) error {
	return s.write(ctx).Exec("UPDATE oauth_refresh_tokens SET unused_successor = NULL WHERE unused_successor = ?", hash).Error
}

// NoteAccessTokenUse is NoteRefreshTokenUse for the refresh token that came with an access token.
func (s *Store) NoteAccessTokenUse(ctx context.Context, hash string) error {
	return s.write(ctx).Exec(`UPDATE oauth_refresh_tokens SET unused_successor = NULL
		WHERE unused_successor = (SELECT refresh_hash FROM oauth_access_tokens WHERE token_hash = ?)`, hash).Error
}

// DeleteUnusedSuccessor deletes the tokens that replaced t. It is NotFound if
// one has been used since t was read. Call it in a transaction.
func (s *Store) DeleteUnusedSuccessor(ctx context.Context, t RefreshToken) error {
	err := mustChange(s.write(ctx).Exec("UPDATE oauth_refresh_tokens SET unused_successor = NULL WHERE unused_successor = ?", t.UnusedSuccessor), noSuchToken)
	if err != nil {
		return err
	}
	if err := s.write(ctx).Exec("DELETE FROM oauth_refresh_tokens WHERE token_hash = ?", t.UnusedSuccessor).Error; err != nil {
		return err
	}
	return s.write(ctx).Exec("DELETE FROM oauth_access_tokens WHERE grant_id = ? AND refresh_hash = ?", t.GrantID, t.UnusedSuccessor).Error
}

// WipeSuccessors deletes the sealed tokens whose grace is over, and the tokens
// that they replaced once those cannot come back.
func (s *Store) WipeSuccessors(ctx context.Context, now time.Time) error {
	if err := s.write(ctx).Exec("DELETE FROM oauth_refresh_tokens WHERE grace_until <= ? AND unused_successor IS NULL", now).Error; err != nil {
		return err
	}
	return s.write(ctx).Exec("UPDATE oauth_refresh_tokens SET successor = NULL WHERE grace_until <= ? AND successor IS NOT NULL", now).Error
}

// PruneOAuthTokens revokes the clients' grants that have run out, and deletes
// the tokens that can no longer work.
func (s *Store) PruneOAuthTokens(ctx context.Context, now time.Time) error {
	const ended = "grant_id IN (SELECT id FROM grants WHERE revoked_at <= ?)"
	err := s.write(ctx).Exec("UPDATE grants SET revoked_at = expires_at WHERE client_id <> '' AND revoked_at IS NULL AND expires_at <= ?", now).Error
	if err != nil {
		return err
	}
	return s.deleteEach(ctx, []deletion{
		{"oauth_access_tokens", pruneStep, "expires_at <= ?"},
		{"oauth_access_tokens", pruneStep, ended},
		{"oauth_refresh_tokens", pruneStep, ended},
	}, now)
}
