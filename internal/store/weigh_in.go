package store

import (
	"context"
	"database/sql"

	"github.com/musette/musette/internal/fitness"
)

func (s *Store) excludedReadings(ctx context.Context, rest string, values ...any) ([]fitness.ExcludedReading, error) {
	return scanAll(ctx, s, func(rows *sql.Rows, e *fitness.ExcludedReading) error {
		return rows.Scan(&e.Metric, &e.Day, &e.AtS, &e.Value)
	},
		"SELECT metric, day, at_s, value FROM excluded_readings WHERE "+rest, values...)
}

// ExcludedReadings lists the values of the weigh-ins that a user has struck out.
func (s *Store) ExcludedReadings(ctx context.Context, user fitness.UserID) ([]fitness.ExcludedReading, error) {
	return s.excludedReadings(ctx, "user_id = ? ORDER BY at_s", user)
}

// ExcludeReadings strikes values out, and marks their days dirty.
func (s *Store) ExcludeReadings(ctx context.Context, user fitness.UserID, readings []fitness.ExcludedReading) error {
	var rows []any
	for _, e := range readings {
		rows = append(rows, user, e.AtS, e.Metric, e.Day, e.Value)
	}
	if _, err := s.insertRows(ctx, "excluded_readings (user_id, at_s, metric, day, value)", rows, "ON CONFLICT DO NOTHING"); err != nil {
		return err
	}
	return s.markDirty(ctx, user, daysOfExcluded(readings))
}

// IncludeReadings undoes ExcludeReadings for the weigh-in of a Unix second.
func (s *Store) IncludeReadings(ctx context.Context, user fitness.UserID, atS int64) error {
	readings, err := s.excludedReadings(ctx, "user_id = ? AND at_s = ?", user, atS)
	if err != nil {
		return err
	}
	if len(readings) == 0 {
		return fitness.Errorf(fitness.NotFound, "No weigh-in of that time is excluded.")
	}
	if err := s.write(ctx).Exec("DELETE FROM excluded_readings WHERE user_id = ? AND at_s = ?", user, atS).Error; err != nil {
		return err
	}
	return s.markDirty(ctx, user, daysOfExcluded(readings))
}

func daysOfExcluded(readings []fitness.ExcludedReading) []DayRange {
	days := make([]DayRange, len(readings))
	for i, e := range readings {
		days[i] = DayRange{fitness.Subject(e.Metric), e.Day, e.Day}
	}
	return days
}
