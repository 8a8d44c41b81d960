// Package lease hands out the right to do a named piece of work, across
// replicas, as a row that runs out when its holder dies.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"time"

	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/store"
)

const (
	// Length is how long work stays blocked after its process was killed.
	Length = 20 * time.Second
	// Forever is the patience of one who waits until the context ends.
	Forever = time.Duration(math.MaxInt64)
)

// ErrLost is the failure of a write whose lease has gone to another holder.
var ErrLost = errors.New("another process took over the work")

// Desk hands out the leases of one database.
type Desk struct {
	DB  *store.Store
	Now func() time.Time
}

// Lease is renewed in the background until it is released.
type Lease struct {
	desk         Desk
	name, holder string
	stop         context.CancelFunc
	stopped      chan struct{}
	released     chan struct{}
}

// Try returns nil while another holder has the lease.
func (d Desk) Try(ctx context.Context, name string) (*Lease, error) {
	l := &Lease{desk: d, name: name, holder: rand.Text(), stopped: make(chan struct{}), released: make(chan struct{})}
	if taken, err := d.DB.TakeLease(ctx, name, l.holder, d.Now(), Length); err != nil || !taken {
		return nil, err
	}
	// Some holders outlast their caller's cancellation.
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(l.stopped)
		for Sleep(ctx, Length/4) == nil {
			// A failure shows at the next write, which renews too.
			_ = l.renew(ctx, d.DB)
		}
	}()
	return l, nil
}

// Await returns nil if the lease is still held when patience runs out.
func (d Desk) Await(ctx context.Context, name string, patience time.Duration) (*Lease, error) {
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 200*time.Millisecond) {
		if l, err := d.Try(ctx, name); l != nil || err != nil || patience <= 0 {
			return l, err
		}
		patience -= wait
		if err := Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func (l *Lease) renew(ctx context.Context, db *store.Store) error {
	held, err := db.RenewLease(ctx, l.name, l.holder, l.desk.Now().Add(Length))
	if err == nil && !held {
		return ErrLost
	}
	return err
}

// Write runs a transaction that commits only while the lease is still ours.
func (l *Lease) Write(ctx context.Context, work func(tx *store.Store) error) error {
	return l.desk.DB.Transaction(ctx, func(tx *store.Store) error {
		if err := l.renew(ctx, tx); err != nil {
			return err
		}
		return work(tx)
	})
}

// Release gives the lease up. In an outage it goes on trying in the background,
// so that work can resume with the database, until the lease has run out anyway.
func (l *Lease) Release(ctx context.Context) {
	l.stop()
	<-l.stopped
	ctx = context.WithoutCancel(ctx)
	release := func() error { return l.desk.DB.ReleaseLease(ctx, l.name, l.holder) }
	if !outage.Is(release()) {
		close(l.released)
		return
	}
	go func() {
		defer close(l.released)
		held, cancel := context.WithTimeout(ctx, Length)
		defer cancel()
		_ = outage.Outlast(held, time.Second, release)
	}()
}

// ReleaseAndWait is Release for work that will next Try for the same lease.
func (l *Lease) ReleaseAndWait(ctx context.Context) {
	l.Release(ctx)
	select {
	case <-l.released:
	case <-ctx.Done():
	}
}
