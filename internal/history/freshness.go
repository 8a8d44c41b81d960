package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

const (
	// habitActivities are the latest ones, which show how training usually arrives.
	habitActivities = 30
	// importedShare of their load, coming through no connection, is a habit of importing.
	importedShare = 0.2
)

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
	if f.FirstActivity, f.LastActivity, err = s.db.ActivityExtent(ctx, viewer.User, today+1); err != nil {
		return f, err
	}
	statuses, err := s.Connections(ctx, viewer)
	if statuses = slices.DeleteFunc(statuses, func(c connection.Status) bool { return !c.Live() }); err != nil || len(statuses) == 0 {
		f.LastImported = f.LastActivity
		return f, err
	}
	latest, err := s.db.Activities(ctx, viewer.User, Filter{To: new(today + 1)}, store.Newest, nil, habitActivities)
	latest = slices.DeleteFunc(latest, func(a fitness.Activity) bool { return a.ClockUnset })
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
		brings := slices.ContainsFunc(latest, func(a fitness.Activity) bool { return cameFrom(a, status.Provider) })
		if (from < today && brings || sync.At.IsZero()) && (f.UnsyncedFrom == nil || from < *f.UnsyncedFrom) {
			f.UnsyncedFrom = &from
		}
	}
	return f, err
}

func cameFrom(a fitness.Activity, provider string) bool {
	return slices.ContainsFunc(a.Members, func(m fitness.Member) bool { return strings.HasPrefix(m.Key, provider+":") })
}

// lastImported takes the activities newest first.
func lastImported(latest []fitness.Activity, live []connection.Status) (day *fitness.Date) {
	var all, imported mean
	for _, a := range latest {
		if all.add(a.Score.Load); slices.ContainsFunc(live, func(c connection.Status) bool { return cameFrom(a, c.Provider) }) {
			continue
		}
		if imported.add(a.Score.Load); day == nil {
			day = new(a.Day())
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
