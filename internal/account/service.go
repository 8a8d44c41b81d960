// Package account decides who may use the server and how much: users and their
// sign-ins, the allowlist, one-time links, grants and keys, quotas, and each
// user's log. All of its state is in the database, so replicas agree.
package account

import (
	"context"
	"sync"
	"time"

	"github.com/musette/musette/internal/store"
)

const (
	day = 24 * time.Hour
	// touchInterval is how stale a "last seen" or "last used" may be. It spares
	// most requests a write.
	touchInterval = time.Minute
)

// Service is the account service. It is safe for concurrent use, and needs no
// closing: it does no work but on behalf of a waiting call.
type Service struct {
	db        *store.Store
	clock     func() time.Time
	passwords hasher
	ledger    ledger
	// zones holds a *time.Location for each name that has been loaded.
	zones sync.Map
}

// Option changes a default of New.
type Option func(*Service)

// WithPasswordCost sets the work of hashing new passwords.
func WithPasswordCost(cost PasswordCost) Option {
	return func(s *Service) { s.passwords.cost = cost }
}

// WithPasswordSignIn turns passwords on, as they are by default, or off. While
// they are off, nothing sets or checks one; those already set are kept.
func WithPasswordSignIn(on bool) Option {
	return func(s *Service) { s.passwords.off = !on }
}

// PasswordSignIn reports whether passwords are on.
func (s *Service) PasswordSignIn() bool { return !s.passwords.off }

// New returns the service on a migrated database.
func New(db *store.Store, now func() time.Time, options ...Option) *Service {
	s := &Service{db: db, clock: now, passwords: newHasher()}
	s.ledger.db, s.ledger.now = db, s.now
	for _, option := range options {
		option(s)
	}
	return s
}

// now is in UTC, and no finer than PostgreSQL stores.
func (s *Service) now() time.Time { return s.clock().UTC().Truncate(time.Microsecond) }

// change runs work in a transaction, one at a time with every other that hands
// out or takes away access. So no credential is made for someone who is being
// barred, a link is used once, and two admins cannot remove each other.
func (s *Service) change(ctx context.Context, work func(tx *store.Store) error) error {
	return s.db.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.Serialize(ctx, "accounts"); err != nil {
			return err
		}
		return work(tx)
	})
}
