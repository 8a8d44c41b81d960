package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// CredentialBySubject looks up a subject of an outside issuer in one query,
// whatever the state of its grant and user.
func (s *Store) CredentialBySubject(ctx context.Context, issuer, subject string) (Credential, error) {
	return s.credential(ctx, `g.id = (SELECT ig.grant_id FROM identities i
		JOIN issuer_grants ig ON ig.user_id = i.user_id AND ig.issuer = i.issuer WHERE i.issuer = ? AND i.subject = ?)`, issuer, subject)
}

// IssuerGrantWorks reports whether a user's grant for an issuer is unrevoked.
// It is NotFound if they never had one.
func (s *Store) IssuerGrantWorks(ctx context.Context, user fitness.UserID, issuer string) (works bool, err error) {
	query := s.read(ctx).Raw(`SELECT EXISTS (SELECT 1 FROM grants WHERE id = ig.grant_id AND revoked_at IS NULL)
		FROM issuer_grants ig WHERE ig.user_id = ? AND ig.issuer = ?`, user, issuer)
	err = scanFields(query, noSuchGrant, &works)
	return works, err
}

// CreateIssuerGrant adds the grant that an issuer's tokens open for a user from
// now on, and sets its ID. Call it in a transaction.
func (s *Store) CreateIssuerGrant(ctx context.Context, user fitness.UserID, issuer string, g *Grant) error {
	if err := s.createGrant(ctx, user, nil, "", g); err != nil {
		return err
	}
	return s.write(ctx).Exec(`INSERT INTO issuer_grants (user_id, issuer, grant_id) VALUES (?, ?, ?)
		ON CONFLICT (user_id, issuer) DO UPDATE SET grant_id = excluded.grant_id`, user, issuer, g.ID).Error
}

// RevokeIssuerGrant ends a user's grant for an issuer, if they have one.
func (s *Store) RevokeIssuerGrant(ctx context.Context, user fitness.UserID, issuer string, now time.Time) error {
	return s.write(ctx).Exec(`UPDATE grants SET revoked_at = ? WHERE revoked_at IS NULL
		AND id IN (SELECT grant_id FROM issuer_grants WHERE user_id = ? AND issuer = ?)`, now, user, issuer).Error
}

// closeIssuers keeps the next token from making a first grant for the
// identities that where selects, since it may have been issued before now.
func (s *Store) closeIssuers(ctx context.Context, where string, args ...any) error {
	return s.write(ctx).Exec("INSERT INTO issuer_grants (user_id, issuer) SELECT user_id, issuer FROM identities WHERE "+where+
		" ON CONFLICT (user_id, issuer) DO NOTHING", args...).Error
}
