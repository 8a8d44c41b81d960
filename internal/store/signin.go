package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// SignIn is one browser's stay in an account.
type SignIn struct {
	ID int64
	// Browser is a short description, such as "Firefox on Linux".
	Browser                          string
	CreatedAt, LastSeenAt, ExpiresAt time.Time
}

// signInColumns selects a SignIn from "sign_ins s", in the order of its fields.
const signInColumns = "s.id, s.browser, s.created_at, s.last_seen_at, s.expires_at"

func (in *SignIn) fields() []any {
	return []any{&in.ID, &in.Browser, &in.CreatedAt, &in.LastSeenAt, &in.ExpiresAt}
}

const noSuchSignIn = "That sign-in has already ended."

// CreateSignIn adds a sign-in and sets its ID.
func (s *Store) CreateSignIn(ctx context.Context, user fitness.UserID, tokenHash string, in *SignIn) error {
	return s.write(ctx).Raw(`INSERT INTO sign_ins (user_id, token_hash, browser, created_at, last_seen_at, expires_at)
		VALUES (?, ?, ?, ?, ?, ?) RETURNING id`, user, tokenHash, in.Browser, in.CreatedAt, in.LastSeenAt, in.ExpiresAt).Row().Scan(&in.ID)
}

// SignInByToken returns the sign-in with this hash, unless it has expired, and its user.
func (s *Store) SignInByToken(ctx context.Context, tokenHash string, now time.Time) (in SignIn, user User, err error) {
	query := s.read(ctx).Raw("SELECT "+signInColumns+", "+userColumns+
		" FROM sign_ins s JOIN users u ON u.id = s.user_id WHERE s.token_hash = ? AND s.expires_at > ?", tokenHash, now)
	err = scanFields(query, noSuchSignIn, append(in.fields(), user.fields()...)...)
	return in, user, err
}

// SignIns returns a user's unexpired sign-ins, the last seen first.
func (s *Store) SignIns(ctx context.Context, user fitness.UserID, now time.Time) ([]SignIn, error) {
	return scanEach(s.read(ctx).Raw("SELECT "+signInColumns+
		" FROM sign_ins s WHERE s.user_id = ? AND s.expires_at > ? ORDER BY s.last_seen_at DESC, s.id DESC", user, now), (*SignIn).fields)
}

// TouchSignIn notes that a sign-in was seen.
func (s *Store) TouchSignIn(ctx context.Context, user fitness.UserID, id int64, now time.Time) error {
	return s.write(ctx).Exec("UPDATE sign_ins SET last_seen_at = ? WHERE user_id = ? AND id = ?", now, user, id).Error
}

// DeleteSignIn ends one of a user's sign-ins.
func (s *Store) DeleteSignIn(ctx context.Context, user fitness.UserID, id int64) error {
	return mustChange(s.write(ctx).Exec("DELETE FROM sign_ins WHERE user_id = ? AND id = ?", user, id), noSuchSignIn)
}

// DeleteSignIns ends a user's sign-ins but the one to keep, which may be 0.
func (s *Store) DeleteSignIns(ctx context.Context, user fitness.UserID, keep int64) error {
	return s.write(ctx).Exec("DELETE FROM sign_ins WHERE user_id = ? AND id <> ?", user, keep).Error
}

// RememberNetwork notes that a user signed in from the network in subject.
func (s *Store) RememberNetwork(ctx context.Context, user fitness.UserID, subject string, until time.Time) error {
	return s.write(ctx).Exec(`INSERT INTO known_networks (subject, user_id, expires_at) VALUES (?, ?, ?)
		ON CONFLICT (subject) DO UPDATE SET expires_at = excluded.expires_at`, subject, user, until).Error
}

// KnowsNetwork reports whether subject is remembered at now.
func (s *Store) KnowsNetwork(ctx context.Context, subject string, now time.Time) (known bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM known_networks WHERE subject = ? AND expires_at > ?)", subject, now).Row().Scan(&known)
	return known, err
}
