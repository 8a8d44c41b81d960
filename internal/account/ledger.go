package account

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

const (
	// maxGroup keeps one commit brief, and within the databases' limits on parameters.
	maxGroup = 256
	// commitTimeout outlasts SQLite's wait for another process's write.
	commitTimeout = 30 * time.Second
	// A group of crowd entries shows that calls keep the cores busy. The next one
	// then gets up to gatherTime to reach fullGroup.
	crowd, fullGroup = 8, 20
	gatherTime       = 4 * time.Millisecond
)

// entry is one write for the ledger: a line for the call log or, without one,
// a charge of calls to the caller's meter.
type entry struct {
	caller Caller
	calls  int
	line   *store.LoggedCall
	// err is the answer. It may be read once done is closed.
	err  error
	done chan struct{}
}

// ledger groups the writes of concurrent tool calls into one commit:
// whoever comes while a commit runs joins the next one.
type ledger struct {
	db  *store.Store
	now func() time.Time

	mu      sync.Mutex
	waiting []*entry
	running bool
	// lastAt is when the latest entry came, by the machine's clock.
	lastAt time.Time
	// crowded says that the last group was a crowd. Only drain uses it.
	crowded bool
}

// submit returns once the entry is committed. A cancelled caller leaves at once
// if its commit has not begun, and otherwise waits to learn what was charged.
func (l *ledger) submit(ctx context.Context, e *entry) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	e.done = make(chan struct{})
	l.mu.Lock()
	l.waiting, l.lastAt = append(l.waiting, e), time.Now()
	if !l.running {
		l.running = true
		go l.drain()
	}
	l.mu.Unlock()

	select {
	case <-e.done:
	case <-ctx.Done():
		if l.withdraw(e) {
			return ctx.Err()
		}
		<-e.done
	}
	return e.err
}

// Called reports whether this process has had a tool call in the last second.
func (s *Service) Called() bool {
	s.ledger.mu.Lock()
	defer s.ledger.mu.Unlock()
	return time.Since(s.ledger.lastAt) < time.Second
}

func (l *ledger) withdraw(e *entry) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.waiting, e)
	if i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
	return i >= 0
}

// drain commits groups until nobody waits.
func (l *ledger) drain() {
	for group := l.next(); len(group) > 0; group = l.next() {
		ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
		l.commit(ctx, group)
		cancel()
		for _, e := range group {
			close(e.done)
		}
	}
}

// next takes the next group. In a crowd, fewer commits are worth a wait, since
// each one also empties the page caches of SQLite's readers.
func (l *ledger) next() []*entry {
	for began := time.Now(); l.crowded && l.count() < fullGroup && time.Since(began) < gatherTime; {
		time.Sleep(time.Millisecond)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	n := min(len(l.waiting), maxGroup)
	group := slices.Clone(l.waiting[:n])
	l.waiting = slices.Delete(l.waiting, 0, n)
	l.running, l.crowded = n > 0, n >= crowd
	return group
}

func (l *ledger) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting)
}

// commit sets each entry's answer. When a statement fails, the group is tried
// again in halves, so that a bad entry fails alone. A failed commit is not: it
// may have taken effect.
func (l *ledger) commit(ctx context.Context, group []*entry) {
	var statementErr error
	err := l.db.UrgentTransaction(ctx, func(tx *store.Store) error {
		statementErr = l.write(ctx, tx, group)
		return statementErr
	})
	if statementErr != nil && len(group) > 1 {
		l.commit(ctx, group[:len(group)/2])
		l.commit(ctx, group[len(group)/2:])
	} else if err != nil {
		for _, e := range group {
			e.err = err
		}
	}
}

// write takes users in order of id, so that replicas cannot deadlock.
func (l *ledger) write(ctx context.Context, tx *store.Store, group []*entry) error {
	var lines []store.LoggedCall
	charges := make(map[fitness.UserID][]*entry)
	for _, e := range group {
		id := e.caller.User.ID
		own := charges[id]
		if e.line != nil {
			lines = append(lines, *e.line)
		} else {
			own = append(own, e)
		}
		charges[id] = own
	}
	users := slices.Sorted(maps.Keys(charges))
	if err := tx.HoldUsers(ctx, users); err != nil {
		return err
	}
	for _, user := range users {
		if err := l.chargeUser(ctx, tx, user, charges[user]); err != nil {
			return err
		}
	}
	return tx.LogCalls(ctx, lines)
}

func (l *ledger) chargeUser(ctx context.Context, tx *store.Store, user fitness.UserID, entries []*entry) error {
	if len(entries) == 0 {
		return nil
	}
	now := l.now()
	today := fitness.DateOf(now)
	before, err := tx.LockMeter(ctx, user, today)
	if fitness.Is(err, fitness.NotFound) {
		return badCredential()
	}
	if err != nil {
		return err
	}
	meter := before
	for _, e := range entries {
		e.err = charge(&meter, e.caller, e.calls, now)
	}
	if meter == before {
		return nil
	}
	return tx.SaveMeter(ctx, user, today, meter)
}
