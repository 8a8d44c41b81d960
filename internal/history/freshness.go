package history

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Freshness says how far the activities can be taken as complete.
type Freshness struct {
	// LastActivity is the day of the latest one; nil without any.
	LastActivity *fitness.Date
	// Syncs has each live connection. Without any, activities come only from
	// files, and nothing says whether the days after the last were rest days.
	Syncs []Sync
	// UnsyncedFrom is set when a connection has not been read today. From that
	// day on, a day without an activity is not known to be a rest day.
	UnsyncedFrom *fitness.Date
	// Backfilling says that older activities are still arriving.
	Backfilling bool

	first *fitness.Date
}

// Sync is when a provider was last read; zero if never.
type Sync struct {
	Provider string
	At       time.Time
}

// Freshness says how old the athlete's activities are.
func (s *Service) Freshness(ctx context.Context, viewer Viewer) (f Freshness, err error) {
	today := s.Today(viewer)
	// An activity east of the athlete's zone may be on tomorrow's date.
	if f.first, f.LastActivity, err = s.db.ActivityExtent(ctx, viewer.User, today+1); err != nil {
		return f, err
	}
	statuses, err := s.Connections(ctx, viewer)
	for _, status := range statuses {
		if !status.Live() {
			continue
		}
		f.Backfilling = f.Backfilling || status.Backfill != nil
		sync, from := Sync{Provider: status.Provider}, today
		if !status.LastSync.IsZero() {
			sync.At = status.LastSync.In(viewer.Zone)
			from = fitness.DateOf(sync.At)
		} else if f.LastActivity != nil {
			from = min(today, *f.LastActivity+1)
		}
		f.Syncs = append(f.Syncs, sync)
		if (from < today || sync.At.IsZero()) && (f.UnsyncedFrom == nil || from < *f.UnsyncedFrom) {
			f.UnsyncedFrom = &from
		}
	}
	return f, err
}
