package ingest

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// windowDays of one subject are merged at a time, which bounds memory.
const windowDays = 90

// deriveDays merges the days that changed parts can bear on.
func (s *Service) deriveDays(ctx context.Context, user fitness.UserID, held *lease.Lease, view merge.View, changed store.DayRange) error {
	last := changed.ToDay + merge.Reach
	for from := changed.FromDay - merge.Reach; from <= last; from += windowDays {
		window := store.DayRange{Subject: changed.Subject, FromDay: from, ToDay: min(from+windowDays-1, last)}
		parts, err := s.db.Parts(ctx, user, window.Widen(merge.Reach))
		if err != nil {
			return err
		}
		merged := mergeWindow(view, window, parts)
		err = held.Write(ctx, func(tx *store.Store) (err error) {
			if window.Subject == fitness.SubjectSleep {
				err = tx.ReplaceNights(ctx, user, window, merged.nights)
			} else {
				err = tx.ReplaceMetricDays(ctx, user, window, merged.days)
			}
			if err != nil {
				return err
			}
			return tx.ReplaceCoverage(ctx, user, window, merged.covered)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mergedWindow has nights or days, and for each source the days it spoke of.
type mergedWindow struct {
	nights  []fitness.Night
	days    []fitness.MetricDay
	covered map[string][]fitness.Date
}

func mergeWindow(view merge.View, window store.DayRange, parts []fitness.Part) mergedWindow {
	merged := mergedWindow{covered: map[string][]fitness.Date{}}
	cover := func(source string, day fitness.Date) { merged.covered[source] = append(merged.covered[source], day) }
	switch info, isMetric := fitness.Metric(window.Subject).Info(); {
	case isMetric:
		for _, day := range view.Days(info, parts, window.FromDay, window.ToDay) {
			merged.days = append(merged.days, day.MetricDay)
			for _, said := range day.Said {
				cover(said.Source, day.Day)
			}
		}
	case window.Subject == fitness.SubjectSleep:
		for _, night := range view.Nights(parts, window.FromDay, window.ToDay) {
			merged.nights = append(merged.nights, night.Night)
			for _, said := range night.Accounts() {
				cover(said.Source, night.Day)
			}
		}
	case window.Subject == fitness.SubjectECG:
		for _, ecg := range merge.ECGs(parts) {
			if day := fitness.DateOf(fitness.Local(ecg.Start, ecg.OffsetS, view.Zone)); day >= window.FromDay && day <= window.ToDay {
				cover(ecg.Source, day)
			}
		}
	}
	return merged
}

// Prefer pins the source to believe first for a kind of data, by its label in
// the coverage. An empty one brings back the usual order.
func (s *Service) Prefer(ctx context.Context, user fitness.UserID, kind fitness.Kind, source string) error {
	if !slices.Contains(fitness.Kinds(), kind) || source != fitness.CleanLine(source, fitness.MaxName) {
		return fitness.FieldErrorf(string(kind), "Choose a source from the list.")
	}
	preferred, err := s.db.Preferences(ctx, user)
	if err != nil || preferred[kind] == source {
		return err
	}
	if err := s.db.Prefer(ctx, user, kind, source); err != nil {
		return err
	}
	return s.Derive(context.WithoutCancel(ctx), user)
}
