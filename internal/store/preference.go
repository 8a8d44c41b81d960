package store

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// Preferences has the label of the source that a user has pinned for each kind of data.
type Preferences map[fitness.Kind]string

// Preferences loads a user's pinned sources.
func (s *Store) Preferences(ctx context.Context, user fitness.UserID) (Preferences, error) {
	var rows []struct {
		Kind   fitness.Kind
		Source string
	}
	err := s.read(ctx).Raw("SELECT kind, source FROM source_preferences WHERE user_id = ?", user).Scan(&rows).Error
	preferences := Preferences{}
	for _, row := range rows {
		preferences[row.Kind] = row.Source
	}
	return preferences, err
}

// Prefer pins a source for a kind of data, or with an empty one unpins it, and
// marks all days of that kind dirty.
func (s *Store) Prefer(ctx context.Context, user fitness.UserID, kind fitness.Kind, source string) error {
	return s.Transaction(ctx, func(tx *Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		err := tx.write(ctx).Exec(`INSERT INTO source_preferences (user_id, kind, source) VALUES (?, ?, ?)
			ON CONFLICT (user_id, kind) DO UPDATE SET source = excluded.source`, user, kind, source).Error
		if err != nil {
			return err
		}
		all, err := tx.daysWithParts(ctx, user)
		if err != nil {
			return err
		}
		return tx.markDirty(ctx, user, slices.DeleteFunc(all, func(r DayRange) bool { return r.Subject.Kind() != kind }))
	})
}
