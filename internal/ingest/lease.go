package ingest

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"time"

	"github.com/musette/musette/internal/store"
)

// leaseLength is how long work stays blocked after its process was killed.
const leaseLength = 20 * time.Second

var errLeaseLost = errors.New("another process took over the work")

// lease is the right to do a named piece of work, across replicas. It is
// renewed in the background until released.
type lease struct {
	service      *Service
	name, holder string
	stop         context.CancelFunc
	stopped      chan struct{}
}

// tryLease returns nil while another holder has the lease.
func (s *Service) tryLease(ctx context.Context, name string) (*lease, error) {
	l := &lease{service: s, name: name, holder: rand.Text(), stopped: make(chan struct{})}
	if taken, err := s.db.TakeLease(ctx, name, l.holder, s.now(), leaseLength); err != nil || !taken {
		return nil, err
	}
	ctx, l.stop = context.WithCancel(ctx)
	go func() {
		defer close(l.stopped)
		for sleep(ctx, leaseLength/4) == nil {
			// A failure shows at the next write, which renews too.
			_ = l.renew(ctx, s.db)
		}
	}()
	return l, nil
}

// forever is the patience of one who waits until the context ends.
const forever = time.Duration(math.MaxInt64)

// awaitLease returns nil if the lease is still held when patience runs out.
func (s *Service) awaitLease(ctx context.Context, name string, patience time.Duration) (*lease, error) {
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 200*time.Millisecond) {
		if l, err := s.tryLease(ctx, name); l != nil || err != nil || patience <= 0 {
			return l, err
		}
		patience -= wait
		if err := sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func (l *lease) renew(ctx context.Context, db *store.Store) error {
	held, err := db.RenewLease(ctx, l.name, l.holder, l.service.now().Add(leaseLength))
	if err == nil && !held {
		return errLeaseLost
	}
	return err
}

// write runs a transaction that commits only while the lease is still ours.
func (l *lease) write(ctx context.Context, work func(tx *store.Store) error) error {
	return l.service.db.Transaction(ctx, func(tx *store.Store) error {
		if err := l.renew(ctx, tx); err != nil {
			return err
		}
		return work(tx)
	})
}

// release gives the lease up. If that fails, it runs out by itself.
func (l *lease) release(ctx context.Context) {
	l.stop()
	<-l.stopped
	_ = l.service.db.ReleaseLease(context.WithoutCancel(ctx), l.name, l.holder)
}
