package store

import (
	"context"
	"database/sql"

	"github.com/musette/musette/internal/fitness"
)

func (s *Store) thresholds(ctx context.Context, query string, values ...any) ([]fitness.StatedThreshold, error) {
	return scanAll(ctx, s, func(rows *sql.Rows, t *fitness.StatedThreshold) error {
		return rows.Scan(&t.Kind, &t.Sport, &t.Day, &t.Value, &t.Origin, &t.Provider)
	}, query, values...)
}

// StatedThresholds lists the athlete's own thresholds and those of their providers, by day.
func (s *Store) StatedThresholds(ctx context.Context, user fitness.UserID) ([]fitness.StatedThreshold, error) {
	return s.thresholds(ctx, `SELECT kind, sport, day, value, '`+string(fitness.FromAthlete)+`', '' FROM thresholds WHERE user_id = ?
		UNION ALL SELECT kind, sport, day, value, '`+string(fitness.FromProvider)+`', provider FROM vendor_thresholds WHERE user_id = ?
		ORDER BY 3, 1, 2`, user, user)
}

// SaveThreshold stores one of the athlete's own, in place of that of its kind, sport and day.
func (s *Store) SaveThreshold(ctx context.Context, user fitness.UserID, t fitness.Threshold) error {
	err := s.write(ctx).Exec(`INSERT INTO thresholds (user_id, kind, sport, day, value) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (user_id, kind, sport, day) DO UPDATE SET value = excluded.value`, user, t.Kind, t.Sport, t.Day, t.Value).Error
	if err != nil {
		return err
	}
	return s.markChanged(ctx, user)
}

// DeleteThreshold removes the athlete's own of a kind, sport and day.
func (s *Store) DeleteThreshold(ctx context.Context, user fitness.UserID, t fitness.Threshold) error {
	result := s.write(ctx).Exec("DELETE FROM thresholds WHERE user_id = ? AND kind = ? AND sport = ? AND day = ?", user, t.Kind, t.Sport, t.Day)
	if err := mustChange(result, "You have set no such threshold. It may have been removed already."); err != nil {
		return err
	}
	return s.markChanged(ctx, user)
}

// DerivedThresholds lists all those from files, readings and best efforts.
func (s *Store) DerivedThresholds(ctx context.Context, user fitness.UserID) ([]fitness.StatedThreshold, error) {
	return s.thresholds(ctx, "SELECT kind, sport, day, value, origin, '' FROM derived_thresholds WHERE user_id = ?", user)
}

// DerivedThresholdsOn lists those that can bear on a day: for each kind, sport
// and origin the last by then, or else the first.
func (s *Store) DerivedThresholdsOn(ctx context.Context, user fitness.UserID, day fitness.Date) ([]fitness.StatedThreshold, error) {
	return s.thresholds(ctx, `SELECT t.kind, t.sport, t.day, t.value, t.origin, '' FROM
		(SELECT kind, sport, origin, COALESCE(MAX(CASE WHEN day <= ? THEN day END), MIN(day)) AS day
			FROM derived_thresholds WHERE user_id = ? GROUP BY kind, sport, origin) n
		JOIN derived_thresholds t ON t.user_id = ? AND t.kind = n.kind AND t.sport = n.sport AND t.origin = n.origin AND t.day = n.day`, day, user, user)
}

// DeleteDerivedThresholds removes some of DerivedThresholds.
func (s *Store) DeleteDerivedThresholds(ctx context.Context, user fitness.UserID, gone []fitness.StatedThreshold) error {
	for _, t := range gone {
		err := s.write(ctx).Exec("DELETE FROM derived_thresholds WHERE user_id = ? AND kind = ? AND sport = ? AND origin = ? AND day = ?",
			user, t.Kind, t.Sport, t.Origin, t.Day).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// AddDerivedThresholds adds to DerivedThresholds.
func (s *Store) AddDerivedThresholds(ctx context.Context, user fitness.UserID, added []fitness.StatedThreshold) error {
	var rows []any
	for _, t := range added {
		rows = append(rows, user, t.Kind, t.Sport, t.Origin, t.Day, t.Value)
	}
	_, err := s.insertRows(ctx, "derived_thresholds (user_id, kind, sport, origin, day, value)", rows, "")
	return err
}
