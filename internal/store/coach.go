package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// CoachRecord is one of the coach's records, as JSON.
type CoachRecord struct {
	Kind, ID string
	Day      fitness.Date
	Body     string
}

func (s *Store) coachRecords(ctx context.Context, where string, values ...any) ([]CoachRecord, error) {
	return scanEach(s.brief(ctx, "SELECT kind, id, day, body FROM coach_records WHERE user_id = ? AND kind = ? AND "+where, values...),
		func(r *CoachRecord) []any { return []any{&r.Kind, &r.ID, &r.Day, &r.Body} })
}

// CoachRecord gives the record of a kind and id, or none.
func (s *Store) CoachRecord(ctx context.Context, user fitness.UserID, kind, id string) ([]CoachRecord, error) {
	return s.coachRecords(ctx, "id = ?", user, kind, id)
}

// CoachRecords gives a kind's records of some days, in no order.
func (s *Store) CoachRecords(ctx context.Context, user fitness.UserID, kind string, from, to fitness.Date) ([]CoachRecord, error) {
	return s.coachRecords(ctx, "day BETWEEN ? AND ?", user, kind, from, to)
}

// SaveCoachRecord adds a record, or replaces that of its kind and id.
func (s *Store) SaveCoachRecord(ctx context.Context, user fitness.UserID, r CoachRecord) error {
	return s.write(ctx).Exec(`INSERT INTO coach_records (user_id, kind, id, day, body) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (user_id, kind, id) DO UPDATE SET day = excluded.day, body = excluded.body`, user, r.Kind, r.ID, r.Day, r.Body).Error
}

// DeleteCoachRecord deletes a record, if it is there.
func (s *Store) DeleteCoachRecord(ctx context.Context, user fitness.UserID, kind, id string) error {
	return s.write(ctx).Exec("DELETE FROM coach_records WHERE user_id = ? AND kind = ? AND id = ?", user, kind, id).Error
}

// CoachRecordOwners lists the users who have a record of a kind and id.
func (s *Store) CoachRecordOwners(ctx context.Context, kind, id string) ([]fitness.UserID, error) {
	return scanAll(ctx, s, func(rows *sql.Rows, user *fitness.UserID) error { return rows.Scan(user) },
		"SELECT user_id FROM coach_records WHERE kind = ? AND id = ? ORDER BY user_id", kind, id)
}

// MarkSnapshot notes that a grant has read the coaching snapshot.
func (s *Store) MarkSnapshot(ctx context.Context, user fitness.UserID, grant int64, at time.Time) error {
	return s.write(ctx).Exec(`INSERT INTO coach_snapshots (grant_id, user_id, taken_at) VALUES (?, ?, ?)
		ON CONFLICT (grant_id) DO UPDATE SET taken_at = excluded.taken_at`, grant, user, at.UnixMilli()).Error
}

// SnapshotMark is when a grant last did so, and zero if never.
func (s *Store) SnapshotMark(ctx context.Context, user fitness.UserID, grant int64) (time.Time, error) {
	marks, err := scanAll(ctx, s, func(rows *sql.Rows, ms *int64) error { return rows.Scan(ms) },
		"SELECT taken_at FROM coach_snapshots WHERE user_id = ? AND grant_id = ?", user, grant)
	if len(marks) == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(marks[0]), err
}
