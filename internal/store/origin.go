package store

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// UnlinkSome takes an origin from a few of its records, and erases those that
// are left without one. It reports false once the origin has none.
func (s *Store) UnlinkSome(ctx context.Context, user fitness.UserID, origin string) (more bool, err error) {
	err = s.Transaction(ctx, func(tx *Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		db := tx.write(ctx)
		var parts, recordings []int64
		if err := db.Raw("SELECT part_id FROM health_origins WHERE user_id = ? AND origin = ? LIMIT 300", user, origin).Scan(&parts).Error; err != nil {
			return err
		}
		if more = len(parts) > 0; more {
			return tx.UnlinkParts(ctx, user, origin, parts)
		}
		err := db.Raw(`DELETE FROM recording_origins WHERE origin = ? AND recording_id IN
			(SELECT recording_id FROM recording_origins WHERE user_id = ? AND origin = ? LIMIT 20) RETURNING recording_id`, origin, user, origin).Scan(&recordings).Error
		if more = len(recordings) > 0; err != nil || !more {
			return err
		}
		return tx.eraseUnlinkedRecordings(ctx, user, recordings)
	})
	return more, err
}

// eraseUnlinkedRecordings erases those of some recordings that have no origin.
func (s *Store) eraseUnlinkedRecordings(ctx context.Context, user fitness.UserID, ids []int64) error {
	var originals []string
	err := s.write(ctx).Raw(`DELETE FROM recordings WHERE user_id = ? AND id IN ? AND NOT EXISTS
		(SELECT 1 FROM recording_origins o WHERE o.recording_id = recordings.id) RETURNING original_sha256`, user, ids).Scan(&originals).Error
	if err == nil {
		err = s.dropUnusedOriginals(ctx, user, originals)
	}
	if err != nil {
		return err
	}
	return s.markChanged(ctx, user)
}
