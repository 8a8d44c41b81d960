package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/musette/musette/internal/fitness"
)

// PackedDigest is a digest in stored form, made before the transaction.
type PackedDigest struct {
	marks   fitness.Marks
	efforts string
	rest    []byte
}

// PackDigest prepares a digest for SaveActivities.
func PackDigest(digest fitness.Digest) (PackedDigest, error) {
	efforts, effortsErr := json.Marshal(digest.Efforts)
	rest, err := json.Marshal(digest)
	return PackedDigest{digest.Marks, string(efforts), versioned(rest)}, errors.Join(effortsErr, err)
}

// StoredDigest is what scoring needs of an activity: a digest without its marks and efforts.
type StoredDigest struct {
	ID string
	fitness.Digest
}

// Digests loads those of some activities.
func (s *Store) Digests(ctx context.Context, user fitness.UserID, ids []string) ([]StoredDigest, error) {
	return scanAll(ctx, s, func(rows *sql.Rows, d *StoredDigest) error {
		var blob []byte
		if err := rows.Scan(&d.ID, &blob); err != nil {
			return err
		}
		raw, err := unversioned(blob)
		if err != nil {
			return err
		}
		return json.Unmarshal(raw, &d.Digest)
	}, "SELECT activity_id, digest FROM activity_digests WHERE user_id = ? AND activity_id IN ?", user, ids)
}

// MarkedActivities lists the activities of some days, in order of start.
func (s *Store) MarkedActivities(ctx context.Context, user fitness.UserID, from, to fitness.Date) ([]fitness.MarkedActivity, error) {
	return scanAll(ctx, s, func(rows *sql.Rows, a *fitness.MarkedActivity) error {
		return rows.Scan(&a.ID, &a.Day, &a.Sport, &a.ClockUnset, &a.FileThresholdW, &a.ShownPowerW, &a.ShownSpeedMps, &a.PeakHRBpm, &a.Basis)
	}, `SELECT id, day, sport, clock_unset, file_threshold_w, shown_power_w, shown_speed_mps, peak_hr_bpm, basis
		FROM activities WHERE user_id = ? AND day BETWEEN ? AND ? ORDER BY day, start_s`, user, from, to)
}

// SaveScore replaces an activity's score. basis stands for the thresholds behind it.
func (s *Store) SaveScore(ctx context.Context, user fitness.UserID, id string, score fitness.Score, basis string) error {
	text, err := json.Marshal(score)
	if err != nil {
		return err
	}
	if err := s.dropActivitySummary(ctx, user); err != nil {
		return err
	}
	return s.write(ctx).Exec("UPDATE activities SET training_load = ?, load_method = ?, basis = ?, score = ? WHERE user_id = ? AND id = ?",
		score.Load, score.Method, basis, string(text), user, id).Error
}

// ActivityExtent gives the days of a user's first and last activity up to a day,
// which are nil without any.
func (s *Store) ActivityExtent(ctx context.Context, user fitness.UserID, to fitness.Date) (first, last *fitness.Date, err error) {
	const dated = "SELECT day FROM activities WHERE user_id = ? AND day <= ? AND NOT clock_unset ORDER BY day"
	err = s.brief(ctx, "SELECT ("+dated+" LIMIT 1), ("+dated+" DESC LIMIT 1)", user, to, user, to).Row().Scan(&first, &last)
	return first, last, err
}

// Sessions lists the dated activities of some days in order of start, of one
// sport unless that is empty.
func (s *Store) Sessions(ctx context.Context, user fitness.UserID, from, to fitness.Date, sport fitness.Sport, withEfforts bool) ([]fitness.Session, error) {
	efforts := "NULL"
	if withEfforts {
		efforts = "(SELECT efforts FROM activity_digests d WHERE d.user_id = a.user_id AND d.activity_id = a.id)"
	}
	return scanEach(s.read(ctx).Raw(`SELECT id, day, sport, start_s, end_s, offset_s, distance_m, ascent_m, score, `+efforts+` FROM activities a
		WHERE user_id = ? AND day BETWEEN ? AND ? AND NOT clock_unset AND (sport = ? OR ?) ORDER BY day, start_s`, user, from, to, sport, sport == ""),
		func(a *fitness.Session) []any {
			return []any{&a.ID, &a.Day, &a.Sport, &a.StartS, &a.EndS, &a.OffsetS, &a.DistanceM, &a.AscentM, fromJSON{&a.Score}, fromJSON{&a.Efforts}}
		})
}

// HasEffort reports whether one of the Sessions of some days was of an effort.
func (s *Store) HasEffort(ctx context.Context, user fitness.UserID, effort fitness.Effort, from, to fitness.Date) (has bool, err error) {
	err = s.brief(ctx, "SELECT EXISTS (SELECT 1 FROM activities WHERE user_id = ? AND day BETWEEN ? AND ? AND NOT clock_unset AND "+
		s.inDialect("json_extract(score, '$.effort')", "score::json ->> 'effort'")+" = ?)", user, from, to, effort).Row().Scan(&has)
	return has, err
}
