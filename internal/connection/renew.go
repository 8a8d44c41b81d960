package connection

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// savePatience is how long a caller waits for new credentials to be saved.
const savePatience = 20 * time.Second

// updating marks the context of a change to credentials.
type updating struct{}

// Update implements provider.Link.
func (l *Link) Update(ctx context.Context, change func(context.Context, provider.Credentials) (provider.Credentials, error)) error {
	s, id := l.service, l.Row().ID
	if l.leaving {
		next, err := change(ctx, l.Credentials())
		if next.Secret != nil {
			l.hold(nil, sealedAccount{l.Account(), next})
		}
		return err
	}
	held, err := s.leases.Await(ctx, "credentials "+id, lease.Forever)
	if err != nil {
		return err
	}
	saving := false
	defer func() {
		if !saving {
			held.Release(ctx)
		}
	}()
	row, err := s.db.ConnectionByID(ctx, id)
	if fitness.Is(err, fitness.NotFound) {
		return ErrEnded
	}
	if err != nil {
		return err
	}
	account, err := s.openAccount(row)
	if err != nil {
		return err
	}
	l.hold(row.Credentials, account)

	// The vendor may spend the old token the moment that it hears of it.
	ctx = context.WithValue(context.WithoutCancel(ctx), updating{}, true)
	next, failure := change(ctx, account.Credentials)
	if next.Secret == nil {
		return failure
	}
	account.Credentials = next

	// Saving keeps the lease, and goes on if the caller stops waiting for it.
	saved := make(chan error, 1)
	saving = true
	go func() {
		err := l.save(ctx, row, account)
		held.Release(ctx)
		saved <- err
	}()
	select {
	case err := <-saved:
		return cmp.Or(err, failure)
	case <-time.After(savePatience):
		return fmt.Errorf("saving renewed credentials: %w", outage.ErrDown)
	}
}

// save tries for as long as an outage lasts, and after any other failure for a
// while, since credentials that are lost here are lost for good.
func (l *Link) save(ctx context.Context, row store.Connection, account sealedAccount) error {
	const pause, otherTries = 250 * time.Millisecond, 25
	sealed, err := l.service.seal(account, binding(row))
	if err != nil {
		return err
	}
	for tries := 0; ; time.Sleep(pause) {
		swapped, err := l.service.db.SwapCredentials(ctx, row, sealed, store.MillisOf(account.Credentials.EndsAt))
		switch {
		case swapped:
			l.hold(sealed, account)
			return nil
		case err == nil:
			return ErrEnded
		case outage.Is(err):
		case tries == otherTries:
			return fmt.Errorf("saving renewed credentials: %w", err)
		default:
			tries++
		}
	}
}
