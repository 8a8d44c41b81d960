package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Meter is a user's spending on one UTC day.
type Meter struct {
	Calls int
	// BucketFullAt is when the per-minute allowance is whole again, in Unix nanoseconds.
	BucketFullAt int64
}

// HoldUsers keeps users from being deleted until the transaction ends. Taking
// this lock before any on their other rows rules out a deadlock with a
// deletion's cascade. SQLite's one writer needs no lock.
func (s *Store) HoldUsers(ctx context.Context, users []fitness.UserID) error {
	if s.dialect == SQLite {
		return nil
	}
	return s.write(ctx).Exec("SELECT 1 FROM users WHERE id IN ? ORDER BY id FOR KEY SHARE", users).Error
}

// LockMeter returns a day's meter and locks it until the transaction ends. A
// new day starts with no calls and the bucket of the day before. It returns
// NotFound if the user is gone.
func (s *Store) LockMeter(ctx context.Context, user fitness.UserID, day fitness.Date) (m Meter, err error) {
	err = s.brief(ctx, "SELECT calls, bucket_full_at FROM usage_days WHERE user_id = ? AND day = ?"+s.inDialect("", " FOR UPDATE"), user, int32(day)).
		Row().Scan(&m.Calls, &m.BucketFullAt)
	if !errors.Is(err, sql.ErrNoRows) {
		return m, err
	}
	query := s.write(ctx).Raw(`INSERT INTO usage_days AS d (user_id, day, calls, bucket_full_at)
		SELECT id, ?, 0, coalesce((SELECT bucket_full_at FROM usage_days WHERE user_id = users.id AND day = ?), 0) FROM users WHERE id = ?
		ON CONFLICT (user_id, day) DO UPDATE SET calls = d.calls RETURNING calls, bucket_full_at`, int32(day), int32(day-1), user)
	err = scanFields(query, noSuchUser, &m.Calls, &m.BucketFullAt)
	return m, err
}

// SaveMeter saves a meter that LockMeter returned.
func (s *Store) SaveMeter(ctx context.Context, user fitness.UserID, day fitness.Date, m Meter) error {
	return s.write(ctx).Exec("UPDATE usage_days SET calls = ?, bucket_full_at = ? WHERE user_id = ? AND day = ?",
		m.Calls, m.BucketFullAt, user, int32(day)).Error
}

// DayUsage is how many calls were spent on one UTC day.
type DayUsage struct {
	Day   fitness.Date
	Calls int
}

// UsageByDay returns the days from first to last on which a user has a meter.
func (s *Store) UsageByDay(ctx context.Context, user fitness.UserID, first, last fitness.Date) ([]DayUsage, error) {
	return scanEach(s.brief(ctx, "SELECT day, calls FROM usage_days WHERE user_id = ? AND day BETWEEN ? AND ? ORDER BY day",
		user, int32(first), int32(last)), func(d *DayUsage) []any { return []any{&d.Day, &d.Calls} })
}

// UsageByUser returns the calls that each user spent from first to last.
func (s *Store) UsageByUser(ctx context.Context, first, last fitness.Date) (map[fitness.UserID]int, error) {
	var rows []struct {
		UserID fitness.UserID
		Calls  int
	}
	err := s.read(ctx).Raw("SELECT user_id, sum(calls) AS calls FROM usage_days WHERE day BETWEEN ? AND ? GROUP BY user_id",
		int32(first), int32(last)).Scan(&rows).Error
	calls := make(map[fitness.UserID]int, len(rows))
	for _, row := range rows {
		calls[row.UserID] = row.Calls
	}
	return calls, err
}

// LoggedCall is a line of the call log.
type LoggedCall struct {
	ID      int64
	UserID  fitness.UserID
	GrantID int64
	// GrantName and GrantRevoked are only read.
	GrantName    string
	GrantRevoked bool
	At           time.Time
	Tool         string
	Duration     time.Duration
	Outcome      string
}

// LogCalls adds lines to the call log.
func (s *Store) LogCalls(ctx context.Context, calls []LoggedCall) error {
	values := make([]any, 0, 6*len(calls))
	for _, c := range calls {
		values = append(values, c.UserID, c.GrantID, c.At, c.Tool, int64(c.Duration), c.Outcome)
	}
	_, err := s.insertRows(ctx, "calls (user_id, grant_id, at, tool, duration_ns, outcome)", values, "")
	return err
}

// LoggedCalls returns a user's calls with ids below before, the newest first.
func (s *Store) LoggedCalls(ctx context.Context, user fitness.UserID, before int64, limit int) ([]LoggedCall, error) {
	query := s.read(ctx).Raw(`SELECT c.id, c.user_id, c.grant_id, g.name, g.revoked_at IS NOT NULL, c.at, c.tool, c.duration_ns, c.outcome
		FROM calls c JOIN grants g ON g.id = c.grant_id WHERE c.user_id = ? AND c.id < ? ORDER BY c.id DESC LIMIT ?`, user, before, limit)
	return scanEach(query, func(c *LoggedCall) []any {
		return []any{&c.ID, &c.UserID, &c.GrantID, &c.GrantName, &c.GrantRevoked, &c.At, &c.Tool, &c.Duration, &c.Outcome}
	})
}
