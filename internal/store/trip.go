package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// SignInTrip is a browser's trip to a provider.
type SignInTrip struct {
	TokenHash, Provider, Next string
	// LinkHash and Timezone are set for a trip that uses a one-time link.
	LinkHash, Timezone string
	// KeepAccess says that a reset link leaves other identities and grants.
	KeepAccess bool
	// UserID is set for a trip that links a provider to that user.
	UserID    *fitness.UserID
	ExpiresAt time.Time
}

// CreateTrip adds a trip.
func (s *Store) CreateTrip(ctx context.Context, trip SignInTrip) error {
	return s.write(ctx).Create(&trip).Error
}

// TakeTrip deletes and returns a trip that has not expired at now, so only one caller gets it.
func (s *Store) TakeTrip(ctx context.Context, tokenHash, provider string, now time.Time) (trip SignInTrip, err error) {
	query := s.write(ctx).Raw(`DELETE FROM sign_in_trips WHERE token_hash = ? AND provider = ? AND expires_at > ?
		RETURNING next, link_hash, timezone, keep_access, user_id`, tokenHash, provider, now)
	err = scanFields(query, "There is no such sign-in under way.", &trip.Next, &trip.LinkHash, &trip.Timezone, &trip.KeepAccess, &trip.UserID)
	return trip, err
}

// Newcomer is someone whom a provider vouched for, and who has no account yet.
type Newcomer struct {
	TokenHash                        string
	Issuer, Subject, Provider, Email string
	Authoritative                    bool
	Next                             string
	ExpiresAt                        time.Time
}

// CreateNewcomer adds a newcomer.
func (s *Store) CreateNewcomer(ctx context.Context, newcomer Newcomer) error {
	return s.write(ctx).Create(&newcomer).Error
}

// Newcomer returns the newcomer with this hash, unless they have expired at now.
func (s *Store) Newcomer(ctx context.Context, tokenHash string, now time.Time) (newcomer Newcomer, err error) {
	err = s.read(ctx).Where("token_hash = ? AND expires_at > ?", tokenHash, now).Take(&newcomer).Error
	return newcomer, notFound(err, "This page has expired, or was opened in another browser. Sign in again.")
}

// DeleteNewcomer deletes the newcomer with this hash.
func (s *Store) DeleteNewcomer(ctx context.Context, tokenHash string) error {
	return s.write(ctx).Exec("DELETE FROM newcomers WHERE token_hash = ?", tokenHash).Error
}
