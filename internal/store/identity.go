package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Identity is who a user is at one issuer.
type Identity struct {
	ID              int64
	UserID          fitness.UserID
	Issuer, Subject string
	// Provider is the issuer's name, and Email the address there, for people to read.
	Provider, Email string
	CreatedAt       time.Time
}

const noSuchIdentity = "There is no such linked account; it may have been removed."

// CreateIdentity adds an identity and sets its ID.
func (s *Store) CreateIdentity(ctx context.Context, identity *Identity) error {
	return s.write(ctx).Create(identity).Error
}

// IdentityBySubject returns the identity of a subject at an issuer.
func (s *Store) IdentityBySubject(ctx context.Context, issuer, subject string) (identity Identity, err error) {
	err = s.read(ctx).Where("issuer = ? AND subject = ?", issuer, subject).Take(&identity).Error
	return identity, notFound(err, noSuchIdentity)
}

// Identities returns a user's identities, the oldest first.
func (s *Store) Identities(ctx context.Context, user fitness.UserID) (identities []Identity, err error) {
	err = s.read(ctx).Where("user_id = ?", user).Order("id").Find(&identities).Error
	return identities, err
}

// UsersWithIdentities returns the ids of the users who have one, in order.
func (s *Store) UsersWithIdentities(ctx context.Context) (users []fitness.UserID, err error) {
	err = s.read(ctx).Raw("SELECT DISTINCT user_id FROM identities ORDER BY user_id").Scan(&users).Error
	return users, err
}

// SetIdentityEmail saves the address that an identity now has at its issuer.
func (s *Store) SetIdentityEmail(ctx context.Context, user fitness.UserID, id int64, email string) error {
	return s.write(ctx).Exec("UPDATE identities SET email = ? WHERE user_id = ? AND id = ?", email, user, id).Error
}

// DeleteIdentity deletes one of a user's identities.
func (s *Store) DeleteIdentity(ctx context.Context, user fitness.UserID, id int64) error {
	return mustChange(s.write(ctx).Exec("DELETE FROM identities WHERE user_id = ? AND id = ?", user, id), noSuchIdentity)
}

// SetIdentityClaim saves an identity that waits for its user's word, in place
// of any other at that issuer. It gets a new id, so that a word given for the
// earlier one cannot pass for this one. Call it in a transaction.
func (s *Store) SetIdentityClaim(ctx context.Context, claim Identity, expiresAt time.Time) error {
	if err := s.DeleteIdentityClaim(ctx, claim.UserID, claim.Issuer); err != nil {
		return err
	}
	return s.write(ctx).Exec(`INSERT INTO identity_claims (user_id, issuer, subject, provider, email, created_at, expires_at)
		VALUES (?, ?, ?, ?, ?, ?, ?)`, claim.UserID, claim.Issuer, claim.Subject, claim.Provider, claim.Email, claim.CreatedAt, expiresAt).Error
}

// IdentityClaims returns the identities that wait for a user's word at now.
func (s *Store) IdentityClaims(ctx context.Context, user fitness.UserID, now time.Time) (claims []Identity, err error) {
	err = s.read(ctx).Table("identity_claims").Where("user_id = ? AND expires_at > ?", user, now).Order("id").Find(&claims).Error
	return claims, err
}

// DeleteIdentityClaim deletes the claim on a user at an issuer, if there is one.
func (s *Store) DeleteIdentityClaim(ctx context.Context, user fitness.UserID, issuer string) error {
	return s.write(ctx).Exec("DELETE FROM identity_claims WHERE user_id = ? AND issuer = ?", user, issuer).Error
}
