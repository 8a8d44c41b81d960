package history

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// importedShare of the latest activities' load, coming through no connection, is a habit of importing.
const importedShare = 0.2

// Freshness says how far the activities can be taken as complete.
type Freshness struct {
	// FirstActivity and LastActivity are the days of the earliest and the latest; nil without any.
	FirstActivity, LastActivity *fitness.Date
	// Syncs has each live connection.
	Syncs []Sync
	// UnsyncedFrom is set when a connection that brings activities has not been
	// read today. From that day on, a day without one is not known to be a rest day.
	UnsyncedFrom *fitness.Date
	// LastImported is set when much of the training comes by file or by hand, and
	// is the day of the latest such activity. No connection knows of rest after it.
	LastImported *fitness.Date
	// Backfilling says that older activities are still arriving.
	Backfilling bool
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
	recency, err := s.db.Recency(ctx, viewer.User, today+1)
	if err != nil {
		return f, err
	}
	f.FirstActivity, f.LastActivity = recency.First, recency.Last
	statuses, err := s.Connections(ctx, viewer)
	if statuses = slices.DeleteFunc(statuses, func(c connection.Status) bool { return !c.Live() }); err != nil || len(statuses) == 0 {
		f.LastImported = f.LastActivity
		return f, err
	}
	latest := recency.Latest
	f.LastImported = lastImported(latest, statuses)
	for _, status := range statuses {
		f.Backfilling = f.Backfilling || status.Backfill != nil
		sync, from := Sync{Provider: status.Provider}, today
		if !status.LastSync.IsZero() {
			sync.At = status.LastSync.In(viewer.Zone)
			from = fitness.DateOf(sync.At)
		} else if f.LastActivity != nil {
			from = min(today, *f.LastActivity+1)
		}
		f.Syncs = append(f.Syncs, sync)
		brings := slices.ContainsFunc(latest, func(a store.Arrival) bool { return a.From(status.Provider) })
		if (from < today && brings || sync.At.IsZero()) && (f.UnsyncedFrom == nil || from < *f.UnsyncedFrom) {
			f.UnsyncedFrom = &from
		}
	}
	return f, err
}

// lastImported takes the arrivals newest first.
func lastImported(latest []store.Arrival, live []connection.Status) (day *fitness.Date) {
	var all, imported mean
	for _, a := range latest {
		if all.add(a.Load); slices.ContainsFunc(live, func(c connection.Status) bool { return a.From(c.Provider) }) {
			continue
		}
		if imported.add(a.Load); day == nil {
			day = new(a.Day)
		}
	}
	if imported.sum < importedShare*all.sum {
		return nil
	}
	return day
}

// completeTo is the last day, up to a given one, whose training is known in full.
func (f Freshness) completeTo(day fitness.Date) fitness.Date {
	if f.UnsyncedFrom != nil {
		day = min(day, *f.UnsyncedFrom-1)
	}
	if f.LastImported != nil {
		day = min(day, *f.LastImported)
	}
	return day
}
