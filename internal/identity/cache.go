package identity

import (
	"context"
	"sync"
	"time"
)

const (
	// freshFor is how long a fetched document is used without asking again, and
	// so how long a key that its issuer withdrew may still be trusted.
	freshFor = 15 * time.Minute
	// usableFor is how long one is used while its issuer cannot be reached.
	usableFor = 24 * time.Hour
	// fetchEvery is the least time between two fetches, whatever callers ask for.
	fetchEvery = 30 * time.Second
)

// cache holds one document of an issuer.
type cache[T any] struct {
	env   Env
	fetch func(context.Context) (T, error)

	// fetching is held for a whole fetch, and mu only around latest.
	fetching, mu sync.Mutex
	latest       fetched[T]
}

type fetched[T any] struct {
	value T
	// gotAt is the last fetch that succeeded; triedAt and err are of the last of all.
	gotAt, triedAt time.Time
	err            error
}

func (c *cache[T]) load() fetched[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

// get returns the document, which it fetches again if it is old or not enough.
// It fails only when the last fetch did and nothing usable is left.
func (c *cache[T]) get(ctx context.Context, enough func(T) bool) (T, error) {
	usable := func(f fetched[T]) bool { return c.env.Now().Sub(f.gotAt) < usableFor && enough(f.value) }
	latest := c.load()
	if !usable(latest) {
		c.fetching.Lock()
	} else if c.env.Now().Sub(latest.gotAt) < freshFor || !c.fetching.TryLock() {
		return latest.value, nil
	}
	defer c.fetching.Unlock()
	if latest = c.load(); c.env.Now().Sub(latest.triedAt) >= fetchEvery {
		// Others wait for this fetch, so one caller's leaving must not fail it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		value, err := c.fetch(ctx)
		if latest.triedAt, latest.err = c.env.Now(), err; err == nil {
			latest.value, latest.gotAt = value, latest.triedAt
		} else {
			c.env.Log.WarnContext(ctx, "cannot fetch an issuer's document", "error", err)
		}
		c.mu.Lock()
		c.latest = latest
		c.mu.Unlock()
	}
	if usable(latest) {
		return latest.value, nil
	}
	return latest.value, latest.err
}
