package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// ActivitiesOfSports lists those of some days, the newest first. Activities whose
// device had no clock are on no day.
func (s *Store) ActivitiesOfSports(ctx context.Context, user fitness.UserID, sports []fitness.Sport, from, to fitness.Date) ([]fitness.Activity, error) {
	return scanRows(s.filterActivities(ctx, user, ActivityFilter{From: &from, To: &to}).Select(activityColumns).
		Where("sport IN ? AND NOT clock_unset", sports).Order("start_s DESC, id DESC"), scanActivity)
}

// RecordedSets loads recordings with their summary and sets alone, which is cheap
// enough for years of them. Those that are gone are left out.
func (s *Store) RecordedSets(ctx context.Context, user fitness.UserID, ids []int64) (map[int64]fitness.Recording, error) {
	recordings := make(map[int64]fitness.Recording, len(ids))
	for chunk := range slices.Chunk(ids, 500) {
		var rows []struct {
			ID      int64
			Summary string
			Detail  []byte
		}
		err := s.read(ctx).Raw(`SELECT r.id, r.summary, b.detail
			FROM recordings r JOIN recording_bodies b ON b.recording_id = r.id
			WHERE r.user_id = ? AND r.id IN ?`, user, chunk).Scan(&rows).Error
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if recordings[row.ID], err = unpackSets(row.Summary, row.Detail); err != nil {
				return nil, fmt.Errorf("recording %d: %w", row.ID, err)
			}
		}
	}
	return recordings, nil
}

func unpackSets(summary string, detail []byte) (recording fitness.Recording, err error) {
	if detail, err = decompress(detail); err != nil {
		return recording, err
	}
	var only struct{ Sets []fitness.Set }
	if err = json.Unmarshal(detail, &only); err != nil {
		return recording, err
	}
	recording.Sets = only.Sets
	err = json.Unmarshal([]byte(summary), &recording.Summary)
	return recording, err
}
