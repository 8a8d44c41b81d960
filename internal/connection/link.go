package connection

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// ErrEnded stops work whose connection has been disconnected, replaced or set
// up otherwise, or whose user may no longer get in.
var ErrEnded = fitness.Errorf(fitness.Conflict, "The connection has just been changed or ended. Try again.")

// Link is a provider.Link: one connection, open for requests.
type Link struct {
	server
	// Patient makes its requests yield to all others. Set it before the first.
	Patient bool
	// leaving lets a last request through for a connection that has ended.
	leaving bool
	zone    *time.Location
	options map[string]string

	mu      sync.Mutex
	row     store.Connection
	account sealedAccount
}

// Open loads a user's connection for requests. Whoever makes them tells
// Link.Observe of their failure.
func (s *Service) Open(ctx context.Context, user fitness.UserID, name string) (*Link, error) {
	row, err := s.db.Connection(ctx, user, name)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return nil, err
	}
	row.Provider = name
	return s.OpenLoaded(ctx, row)
}

// OpenLoaded is Open for a caller who has just loaded the connection.
func (s *Service) OpenLoaded(ctx context.Context, row store.Connection) (*Link, error) {
	name := row.Provider
	switch {
	case row.Credentials == nil:
		return nil, fitness.Errorf(fitness.NotFound, "%s is not connected. The athlete can connect it at %s.", fitness.ProviderName(name), s.publicURL.String()+Path(name))
	case row.Standing == store.SignedOut:
		return nil, s.signInError(name)
	}
	link, err := s.link(ctx, row)
	if provider.CauseOf(err) == provider.SignedOut {
		return nil, cmp.Or(link.Observe(ctx, err), s.signInError(name))
	}
	if err == nil && !link.ready() {
		return nil, provider.Failf(provider.Outage, "This server's settings for %s are missing. Tell the admin.", fitness.ProviderName(name))
	}
	return link, err
}

func (s *Service) signInError(name string) error {
	return fitness.Errorf(fitness.Unauthorized, "%s needs the athlete to sign in again, at %s.", fitness.ProviderName(name), s.publicURL.String()+Path(name))
}

func (s *Service) link(ctx context.Context, row store.Connection) (*Link, error) {
	p, err := s.Provider(row.Provider)
	if err != nil {
		return nil, err
	}
	link := &Link{row: row}
	if link.server, err = s.server(ctx, p); err != nil {
		return nil, err
	}
	if link.zone, err = time.LoadLocation(row.Timezone); err != nil {
		return nil, err
	}
	if err = json.Unmarshal([]byte(row.Options), &link.options); err != nil {
		return nil, err
	}
	link.account, err = s.openAccount(row)
	return link, err
}

// Use makes live requests over a user's connection, for a tool.
func (s *Service) Use(ctx context.Context, user fitness.UserID, name string, work func(provider.Link) error) error {
	link, err := s.Open(ctx, user, name)
	if err != nil {
		return err
	}
	return link.Conclude(ctx, work(link))
}

// Conclude observes the outcome of live requests, and words it for an agent.
func (l *Link) Conclude(ctx context.Context, outcome error) error {
	if err := l.Observe(ctx, outcome); err != nil {
		return err
	}
	failure, ok := errors.AsType[*provider.Failure](outcome)
	switch {
	case !ok:
		return outcome
	case failure.Cause == provider.SignedOut:
		return l.service.signInError(l.info.Name)
	case failure.RetryAfter > 0:
		return fitness.Errorf(fitness.AsError(outcome).Code, "%s Try again in %d min.", outcome, (failure.RetryAfter+time.Minute-1)/time.Minute)
	}
	return outcome
}

// Observe records what a failure means for the connection, or for all users.
func (l *Link) Observe(ctx context.Context, outcome error) error {
	failure, ok := errors.AsType[*provider.Failure](outcome)
	if !ok {
		return nil
	}
	s, ctx := l.service, context.WithoutCancel(ctx)
	switch {
	case failure.Cause == provider.SignedOut:
		return s.db.SignOutConnection(ctx, l.Row(), failure.Message)
	case failure.Everyone:
		return s.pause(ctx, l.info.Name, failure.RetryAfter, Backoff{time.Minute, time.Hour})
	case failure.RetryAfter > 0:
		return s.db.PauseConnection(ctx, l.Row(), store.MillisOf(s.now().Add(min(failure.RetryAfter, LongestPause))))
	}
	return nil
}

// Row is the connection as it was loaded, with the newest credentials seen.
func (l *Link) Row() store.Connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.row
}

// Gate says how the connection stands now, or returns ErrEnded.
func (l *Link) Gate(ctx context.Context, db *store.Store) (store.Gate, error) {
	gate, err := db.Gate(ctx, l.Row())
	if fitness.Is(err, fitness.NotFound) {
		return gate, ErrEnded
	}
	return gate, err
}

// Do implements provider.Link. Each request first looks whether it may still be made.
func (l *Link) Do(ctx context.Context, request provider.Request) (provider.Reply, error) {
	if !request.Unpaced {
		// One who holds the credentials must not keep others waiting.
		if err := l.service.awaitTurn(ctx, l.info, l.Patient && ctx.Value(updating{}) == nil); err != nil {
			return provider.Reply{}, err
		}
	}
	if !l.leaving {
		gate, err := l.Gate(ctx, l.service.db)
		if err == nil && gate.Standing != store.Connected {
			err = l.service.signInError(l.info.Name)
		}
		if err != nil {
			return provider.Reply{}, err
		}
		if wait := gate.PausedUntil.Time().Sub(l.Now()); wait > 0 {
			return provider.Reply{}, &provider.Failure{Cause: provider.Limited, Message: fitness.ProviderName(l.info.Name) + " asked Musette to wait.", RetryAfter: wait}
		}
	}
	return l.send(ctx, request)
}

// Account implements provider.Link.
func (l *Link) Account() string { return l.held().ID }

// Credentials implements provider.Link.
func (l *Link) Credentials() provider.Credentials { return l.held().Credentials }

func (l *Link) held() sealedAccount {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.account
}

func (l *Link) hold(sealed []byte, account sealedAccount) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.row.Credentials, l.account = sealed, account
}

// Zone implements provider.Link.
func (l *Link) Zone() *time.Location { return l.zone }

// Option implements provider.Link.
func (l *Link) Option(field string) string { return withDefaults(l.info.Options, l.options)[field] }
