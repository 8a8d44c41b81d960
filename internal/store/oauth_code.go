package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const noSuchCode = "There is no such code."

// OAuthCode is an authorization code.
type OAuthCode struct {
	Hash                   string
	GrantID                int64
	RedirectURI, Challenge string
	Used                   bool
	ExpiresAt              time.Time
}

// CreateOAuthCode adds an unused code.
func (s *Store) CreateOAuthCode(ctx context.Context, c OAuthCode) error {
	return s.write(ctx).Exec("INSERT INTO oauth_codes (code_hash, grant_id, redirect_uri, challenge, used, expires_at) VALUES (?, ?, ?, ?, FALSE, ?)",
		c.Hash, c.GrantID, c.RedirectURI, c.Challenge, c.ExpiresAt).Error
}

// OAuthCode returns a client's code, used or not, and the user who gave it.
func (s *Store) OAuthCode(ctx context.Context, clientID, hash string) (c OAuthCode, user fitness.UserID, err error) {
	query := s.read(ctx).Raw(`SELECT c.code_hash, c.grant_id, c.redirect_uri, c.challenge, c.used, c.expires_at, g.user_id
		FROM oauth_codes c JOIN grants g ON g.id = c.grant_id WHERE c.code_hash = ? AND g.client_id = ?`, hash, clientID)
	err = scanFields(query, noSuchCode, &c.Hash, &c.GrantID, &c.RedirectURI, &c.Challenge, &c.Used, &c.ExpiresAt, &user)
	return c, user, err
}

// UseOAuthCode marks a code as used, and reports whether this call was the first to.
func (s *Store) UseOAuthCode(ctx context.Context, hash string) (first bool, err error) {
	result := s.write(ctx).Exec("UPDATE oauth_codes SET used = TRUE WHERE code_hash = ? AND NOT used", hash)
	return result.RowsAffected == 1, result.Error
}

// OAuthDevice is a request of the device flow.
type OAuthDevice struct {
	Hash, UserCodeHash, ClientID string
	// GrantID is nil until a user allows the request.
	GrantID *int64
	Denied  bool
	// IntervalSeconds is how long the client must wait between polls.
	IntervalSeconds int
	PolledAt        *time.Time
	ExpiresAt       time.Time
}

const (
	selectDevice = "SELECT code_hash, user_code_hash, client_id, grant_id, denied, interval_s, polled_at, expires_at FROM oauth_devices WHERE "
	// undecidedDevice takes the hash of a user code and the time.
	undecidedDevice = "user_code_hash = ? AND expires_at > ? AND grant_id IS NULL AND NOT denied"
)

func (d *OAuthDevice) fields() []any {
	return []any{&d.Hash, &d.UserCodeHash, &d.ClientID, &d.GrantID, &d.Denied, &d.IntervalSeconds, &d.PolledAt, &d.ExpiresAt}
}

// CreateOAuthDevice adds an undecided request. A taken user code is a Conflict.
func (s *Store) CreateOAuthDevice(ctx context.Context, d OAuthDevice) error {
	err := s.write(ctx).Exec("INSERT INTO oauth_devices (code_hash, user_code_hash, client_id, denied, interval_s, expires_at) VALUES (?, ?, ?, FALSE, ?, ?)",
		d.Hash, d.UserCodeHash, d.ClientID, d.IntervalSeconds, d.ExpiresAt).Error
	if isDuplicate(err) {
		return fitness.Errorf(fitness.Conflict, "That code is taken. Try again.")
	}
	return err
}

// OAuthDevice returns a client's request, in any state.
func (s *Store) OAuthDevice(ctx context.Context, clientID, hash string) (d OAuthDevice, err error) {
	err = scanFields(s.read(ctx).Raw(selectDevice+"code_hash = ? AND client_id = ?", hash, clientID), noSuchCode, d.fields()...)
	return d, err
}

// UndecidedOAuthDevice returns the request that waits for a user with this code.
func (s *Store) UndecidedOAuthDevice(ctx context.Context, userCodeHash string, now time.Time) (d OAuthDevice, err error) {
	err = scanFields(s.read(ctx).Raw(selectDevice+undecidedDevice, userCodeHash, now), noSuchCode, d.fields()...)
	return d, err
}

// DecideOAuthDevice gives an undecided request its grant or, with nil, denies it.
func (s *Store) DecideOAuthDevice(ctx context.Context, userCodeHash string, grant *int64, now time.Time) error {
	return mustChange(s.write(ctx).Exec("UPDATE oauth_devices SET grant_id = ?, denied = ? WHERE "+undecidedDevice, grant, grant == nil, userCodeHash, now), noSuchCode)
}

// NoteOAuthDevicePoll saves the time of a poll and the interval before the next.
func (s *Store) NoteOAuthDevicePoll(ctx context.Context, hash string, now time.Time, intervalSeconds int) error {
	return s.write(ctx).Exec("UPDATE oauth_devices SET polled_at = ?, interval_s = ? WHERE code_hash = ?", now, intervalSeconds, hash).Error
}

// DeleteOAuthDevice ends a request. Only the first call finds it.
func (s *Store) DeleteOAuthDevice(ctx context.Context, hash string) error {
	return mustChange(s.write(ctx).Exec("DELETE FROM oauth_devices WHERE code_hash = ?", hash), noSuchCode)
}

// PruneOAuthCodes deletes the codes of both flows that expired before keepFrom.
func (s *Store) PruneOAuthCodes(ctx context.Context, keepFrom time.Time) error {
	return s.deleteEach(ctx, []deletion{{"oauth_codes", pruneStep, "expires_at < ?"}, {"oauth_devices", pruneStep, "expires_at < ?"}}, keepFrom)
}
