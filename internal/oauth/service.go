// Package oauth is the OAuth 2.1 authorization server through which agents get
// a grant: discovery, registration, the code and device flows, refresh and
// revocation. All of its state is in the database, so that any step of a flow
// may reach any replica.
package oauth

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/safehttp"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	day = 24 * time.Hour

	// DefaultAccessTTL is how long an access token lasts unless Config says otherwise.
	DefaultAccessTTL = time.Hour
	// CodeLife is how long a code of either flow waits, with time for a person to carry it.
	CodeLife = 10 * time.Minute
	// RefreshGrace is how long a used refresh token still gives its successor.
	// It outlasts a retry after a time-out of 60 s.
	RefreshGrace = 2 * time.Minute
	// IdleLife is how long a connection lasts without a refresh.
	IdleLife = 180 * day
	// UnusedClientLife is how long a client that nobody has allowed is kept.
	UnusedClientLife = 7 * day
	// spentCodeLife is how long an expired code is still recognised.
	spentCodeLife = day
)

// Config is what the service is made of. Fields are required unless they say otherwise.
type Config struct {
	Store    *store.Store
	Accounts *account.Service
	Keys     *secret.Keyring
	// Fetcher gets clients' metadata documents and key sets.
	Fetcher *safehttp.Client
	Now     func() time.Time

	// AccessTTL is DefaultAccessTTL when zero.
	AccessTTL time.Duration
	// HideIss leaves support for "iss" out of discovery, for clients that fail
	// when it is advertised. The parameter is sent either way.
	HideIss bool
	// OtherIssuers are further authorization servers whose tokens /mcp takes. Optional.
	OtherIssuers []string
}

// Service is the authorization server. It is safe for concurrent use.
type Service struct {
	config   Config
	db       *store.Store
	accounts *account.Service
	sealer   *secret.Sealer
}

// New returns the service on a migrated database.
func New(config Config) *Service {
	config.AccessTTL = cmp.Or(config.AccessTTL, DefaultAccessTTL)
	return &Service{config: config, db: config.Store, accounts: config.Accounts, sealer: config.Keys.Sealer("refresh successors")}
}

// now is in UTC, and no finer than PostgreSQL stores.
func (s *Service) now() time.Time { return s.config.Now().UTC().Truncate(time.Microsecond) }

// WipeSuccessors deletes the sealed tokens whose grace is over. Run it every minute.
func (s *Service) WipeSuccessors(ctx context.Context) error { return s.db.WipeSuccessors(ctx, s.now()) }

// Prune ends lapsed connections, and deletes dead codes and tokens and unused clients.
func (s *Service) Prune(ctx context.Context) error {
	now := s.now()
	return errors.Join(
		s.db.PruneOAuthTokens(ctx, now),
		s.db.PruneOAuthCodes(ctx, now.Add(-spentCodeLife)),
		s.db.PruneOAuthClients(ctx, now.Add(-UnusedClientLife)),
	)
}
