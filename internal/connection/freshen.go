package connection

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
)

// Stale reports whether the recent days have not been read within StaleAfter.
func (s Status) Stale(now time.Time) bool { return s.Live() && now.Sub(s.LastSync) > StaleAfter }

// Freshen starts a sync of each stale connection of a user that is wanted, and
// waits for them until patience runs out. It returns all statuses as they then are.
func (s *Service) Freshen(ctx context.Context, user fitness.UserID, patience time.Duration, wanted func(Status) bool) ([]Status, error) {
	awaited := func(status Status) bool {
		return wanted(status) && status.Stale(s.now()) && status.State != NeedsSignIn && !status.Delayed
	}
	statuses, err := s.Statuses(ctx, user)
	for i := 0; i < len(statuses) && err == nil; i++ {
		if status := statuses[i]; awaited(status) && !status.Reading {
			if err = s.SyncNow(ctx, user, status.Provider); fitness.Is(err, fitness.Conflict) {
				err = nil // disconnected just now
			}
		}
	}
	for end := time.Now().Add(patience); err == nil && slices.ContainsFunc(statuses, awaited) && time.Now().Before(end); {
		if err = lease.Sleep(ctx, min(100*time.Millisecond, time.Until(end))); err == nil {
			statuses, err = s.Statuses(ctx, user)
		}
	}
	return statuses, err
}
