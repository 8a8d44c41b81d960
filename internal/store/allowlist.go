package store

import (
	"context"
	"strings"
	"time"
)

// AllowlistEntry is an address, or "@" and a domain, that may have an account.
type AllowlistEntry struct {
	Entry     string
	CreatedAt time.Time
	// Users is how many users the entry covers.
	Users int
}

// Allowlist returns the entries in alphabetical order.
func (s *Store) Allowlist(ctx context.Context) (entries []AllowlistEntry, err error) {
	err = s.read(ctx).Raw(`SELECT a.entry, a.created_at, coalesce(covered.n, 0) AS users FROM allowlist a
		LEFT JOIN (SELECT email AS entry, 1 AS n FROM users UNION ALL SELECT email_domain, count(*) FROM users GROUP BY email_domain) covered
		ON covered.entry = a.entry ORDER BY a.entry`).Scan(&entries).Error
	return entries, err
}

// Allow adds an entry, if it is missing. An entry stays marked as invited only
// while nothing but invitations have asked for it.
func (s *Store) Allow(ctx context.Context, entry string, invited bool, now time.Time) error {
	return s.write(ctx).Exec(`INSERT INTO allowlist (entry, invited, created_at) VALUES (?, ?, ?)
		ON CONFLICT (entry) DO UPDATE SET invited = allowlist.invited AND excluded.invited`, entry, invited, now).Error
}

// Disallow removes an entry and reports whether it was there.
func (s *Store) Disallow(ctx context.Context, entry string) (bool, error) {
	result := s.write(ctx).Exec("DELETE FROM allowlist WHERE entry = ?", entry)
	return result.RowsAffected == 1, result.Error
}

// DisallowInvited removes an entry that is marked as invited.
func (s *Store) DisallowInvited(ctx context.Context, entry string) error {
	return s.write(ctx).Exec("DELETE FROM allowlist WHERE entry = ? AND invited", entry).Error
}

// CalendarKeyKind is the kind of the one coach record that is a credential.
const CalendarKeyKind = "calendar_key"

// EndBarredCredentials ends the sign-ins, grants, feeds and links of everyone
// who may not get in, and the links made by anyone who is no longer an active
// admin, who may have kept a copy. It leaves the sign-ins that someone has
// begun since they were given a date of deletion.
func (s *Store) EndBarredCredentials(ctx context.Context, now time.Time) error {
	const barred = "user_id NOT IN (SELECT id FROM active_users)"
	if err := s.write(ctx).Exec("DELETE FROM sign_ins WHERE " + barred + " AND user_id IN (SELECT id FROM users WHERE delete_at IS NULL)").Error; err != nil {
		return err
	}
	if err := s.write(ctx).Exec("UPDATE grants SET revoked_at = ? WHERE revoked_at IS NULL AND "+barred, now).Error; err != nil {
		return err
	}
	if err := s.write(ctx).Exec("DELETE FROM coach_records WHERE kind = ? AND "+barred, CalendarKeyKind).Error; err != nil {
		return err
	}
	if err := s.closeIssuers(ctx, barred); err != nil {
		return err
	}
	return s.write(ctx).Exec("DELETE FROM links WHERE NOT (" + linkStands + ")").Error
}

// Allows reports whether an entry covers a normalised address.
func (s *Store) Allows(ctx context.Context, email string) (found bool, err error) {
	_, domain, _ := strings.Cut(email, "@")
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM allowlist WHERE entry IN (?, ?))", email, "@"+domain).Row().Scan(&found)
	return found, err
}
