package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"math/big"

	"github.com/musette/musette/internal/fitness"
)

// ReplaceMetricDays makes days the only ones of their metric in a range.
func (s *Store) ReplaceMetricDays(ctx context.Context, user fitness.UserID, in DayRange, days []fitness.MetricDay) error {
	var rows []any
	for _, day := range days {
		said, err := json.Marshal(day.Said)
		if err != nil {
			return err
		}
		rows = append(rows, user, day.Metric, day.Day, day.Value, string(said))
	}
	err := s.write(ctx).Exec("DELETE FROM metric_days WHERE user_id = ? AND metric = ? AND day BETWEEN ? AND ?", user, in.Subject, in.FromDay, in.ToDay).Error
	if err == nil {
		_, err = s.insertRows(ctx, "metric_days (user_id, metric, day, value, said)", rows, "")
	}
	return err
}

// MetricDays loads the days of some metrics, by metric and day.
func (s *Store) MetricDays(ctx context.Context, user fitness.UserID, metrics []fitness.Metric, from, to fitness.Date) ([]fitness.MetricDay, error) {
	rows, err := s.read(ctx).Raw(`SELECT metric, day, value, said FROM metric_days
		WHERE user_id = ? AND metric IN ? AND day BETWEEN ? AND ? ORDER BY metric, day`, user, metrics, from, to).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var days []fitness.MetricDay
	for rows.Next() {
		day, said := fitness.MetricDay{}, []byte(nil)
		if err := rows.Scan(&day.Metric, &day.Day, &day.Value, &said); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(said, &day.Said); err != nil {
			return nil, err
		}
		days = append(days, day)
	}
	return days, rows.Err()
}

// ReplaceNights makes nights the only ones in a range.
func (s *Store) ReplaceNights(ctx context.Context, user fitness.UserID, in DayRange, nights []fitness.Night) error {
	var rows []any
	for _, night := range nights {
		summary, err := json.Marshal(night)
		if err != nil {
			return err
		}
		rows = append(rows, user, night.Day, string(summary))
	}
	err := s.write(ctx).Exec("DELETE FROM nights WHERE user_id = ? AND day BETWEEN ? AND ?", user, in.FromDay, in.ToDay).Error
	if err == nil {
		_, err = s.insertRows(ctx, "nights (user_id, day, summary)", rows, "")
	}
	return err
}

// Nights loads the nights from one day to another, in order.
func (s *Store) Nights(ctx context.Context, user fitness.UserID, from, to fitness.Date) ([]fitness.Night, error) {
	var summaries []string
	err := s.read(ctx).Raw("SELECT summary FROM nights WHERE user_id = ? AND day BETWEEN ? AND ? ORDER BY day", user, from, to).Scan(&summaries).Error
	nights := make([]fitness.Night, len(summaries))
	for i := 0; i < len(nights) && err == nil; i++ {
		err = json.Unmarshal([]byte(summaries[i]), &nights[i])
	}
	return nights, err
}

// Covered is the days on which a source has data of a subject: bit n of Days
// stands for fitness.Date(n). There is at least one.
type Covered struct {
	Subject fitness.Subject
	Source  string
	Days    *big.Int
}

// HealthCoverage lists a user's coverage, of the given subjects or else of all.
func (s *Store) HealthCoverage(ctx context.Context, user fitness.UserID, subjects ...fitness.Subject) ([]Covered, error) {
	var rows []struct {
		Subject  fitness.Subject
		Source   string
		FirstDay uint
		Days     []byte
	}
	query := s.read(ctx).Table("health_coverage").Where("user_id = ?", user)
	if len(subjects) > 0 {
		query = query.Where("subject IN ?", subjects)
	}
	err := query.Find(&rows).Error
	all := make([]Covered, len(rows))
	for i, row := range rows {
		days := new(big.Int).SetBytes(row.Days)
		all[i] = Covered{row.Subject, row.Source, days.Lsh(days, row.FirstDay)}
	}
	return all, err
}

// ReplaceCoverage makes days, by source, the only covered ones in a range.
func (s *Store) ReplaceCoverage(ctx context.Context, user fitness.UserID, in DayRange, days map[string][]fitness.Date) error {
	before, err := s.HealthCoverage(ctx, user, in.Subject)
	if err != nil {
		return err
	}
	sets := map[string]*big.Int{}
	for _, covered := range before {
		for day := in.FromDay; day <= in.ToDay; day++ {
			covered.Days.SetBit(covered.Days, int(day), 0)
		}
		sets[covered.Source] = covered.Days
	}
	for source, dates := range days {
		if sets[source] == nil {
			sets[source] = new(big.Int)
		}
		for _, day := range dates {
			sets[source].SetBit(sets[source], int(day), 1)
		}
	}
	var rows []any
	for source, set := range sets {
		if first := set.TrailingZeroBits(); set.Sign() != 0 {
			rows = append(rows, user, in.Subject, source, int64(first), set.Rsh(set, first).Bytes())
		}
	}
	err = s.write(ctx).Exec("DELETE FROM health_coverage WHERE user_id = ? AND subject = ?", user, in.Subject).Error
	if err == nil {
		_, err = s.insertRows(ctx, "health_coverage (user_id, subject, source, first_day, days)", rows, "")
	}
	return err
}

// MetricValues loads a metric's values from one day to another, in order.
func (s *Store) MetricValues(ctx context.Context, user fitness.UserID, metric fitness.Metric, from, to fitness.Date) ([]fitness.DayValue, error) {
	return scanAll(ctx, s, func(rows *sql.Rows, v *fitness.DayValue) error { return rows.Scan(&v.Day, &v.Value) },
		"SELECT day, value FROM metric_days WHERE user_id = ? AND metric = ? AND day BETWEEN ? AND ? ORDER BY day", user, metric, from, to)
}
