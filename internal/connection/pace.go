package connection

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

const (
	// longestQueue is how far ahead a turn can be booked.
	longestQueue = 20 * time.Second
	// LongestPause bounds what a vendor's Retry-After can ask for.
	LongestPause = 24 * time.Hour
)

// takeTurn books a turn that comes within patience, and waits for it. Turns are
// waited for, so they go by the wall clock.
func (s *Service) takeTurn(ctx context.Context, pace string, gap, patience time.Duration) (taken bool, err error) {
	if gap <= 0 {
		return true, nil
	}
	now := time.Now()
	turn, booked, err := s.db.ReserveTurn(ctx, pace, store.MillisOf(now), store.MillisOf(now.Add(patience)), gap)
	if err != nil || !booked {
		return false, err
	}
	return true, lease.Sleep(ctx, time.Until(turn.Time()))
}

// awaitTurn waits for a turn at a vendor. A patient caller books none ahead and
// takes only a turn that nobody else has, so backfills yield to all other work.
func (s *Service) awaitTurn(ctx context.Context, info provider.Info, patient bool) error {
	patience := longestQueue
	if patient {
		patience = 0
	}
	for {
		if taken, err := s.takeTurn(ctx, info.Name, info.Gap, patience); taken || err != nil {
			return err
		}
		if err := lease.Sleep(ctx, max(info.Gap/4, 10*time.Millisecond)); err != nil {
			return err
		}
	}
}

func signInPace(name string) string { return name + " sign-in" }

// awaitSignInTurn spaces the sign-ins of all users, and refuses them during a pause.
func (s *Service) awaitSignInTurn(ctx context.Context, info provider.Info) error {
	vendor := fitness.ProviderName(info.Name)
	until, err := s.signInsPausedUntil(ctx, info.Name)
	if err != nil {
		return err
	}
	if !until.IsZero() {
		return fitness.Errorf(fitness.RateLimited, "%s has refused sign-ins from this server, and trying too soon would prolong that. Use one of the other ways to connect.", vendor)
	}
	taken, err := s.takeTurn(ctx, signInPace(info.Name), info.SignInGap, longestQueue)
	if err == nil && !taken {
		return fitness.Errorf(fitness.RateLimited, "Others are signing in to %s, which allows few at a time. Try again in a minute.", vendor)
	}
	return err
}

// signInsPausedUntil is zero when sign-ins are not paused.
func (s *Service) signInsPausedUntil(ctx context.Context, name string) (time.Time, error) {
	pause, err := s.db.Pause(ctx, signInPace(name))
	if err != nil || pause.PausedUntil <= s.millis() {
		return time.Time{}, err
	}
	return pause.PausedUntil.Time(), nil
}

// Backoff is a wait that doubles with each failure in a row.
type Backoff struct{ First, Longest time.Duration }

// After is the wait after this many failures, 1 or more.
func (b Backoff) After(failures int) time.Duration {
	return min(b.First<<min(max(failures-1, 0), 16), b.Longest)
}

// pause stops a pace for as long as the vendor asked, or else by the backoff,
// which starts anew once its longest wait has passed without a pause.
func (s *Service) pause(ctx context.Context, pace string, asked time.Duration, backoff Backoff) error {
	return s.db.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.Serialize(ctx, "pause "+pace); err != nil {
			return err
		}
		pause, err := tx.Pause(ctx, pace)
		if err != nil {
			return err
		}
		now := s.now()
		switch since := now.Sub(pause.PausedUntil.Time()); {
		case since > backoff.Longest:
			pause.Pauses = 1
		case since >= 0: // else several requests met the same refusal
			pause.Pauses++
		}
		if asked == 0 {
			asked = backoff.After(pause.Pauses)
		}
		pause.PausedUntil = max(pause.PausedUntil, store.MillisOf(now.Add(min(asked, LongestPause))))
		return tx.SetPause(ctx, pace, pause)
	})
}
