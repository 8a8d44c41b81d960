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
	list, values := oneOf(metrics)
	return scanEach(s.brief(ctx, "SELECT metric, day, value, said FROM metric_days WHERE metric IN "+list+
		" AND user_id = ? AND day BETWEEN ? AND ? ORDER BY metric, day", append(values, user, from, to)...),
		func(d *fitness.MetricDay) []any { return []any{&d.Metric, &d.Day, &d.Value, fromJSON{&d.Said}} })
}

// Vital is a day's value of HRV or the resting heart rate, and the source that counted first.
type Vital struct {
	Metric fitness.Metric
	fitness.DayValue
	Source string
}

// Vitals loads them from one day to another, by metric and day. On SQLite an index has it all.
func (s *Store) Vitals(ctx context.Context, user fitness.UserID, from, to fitness.Date) ([]Vital, error) {
	source := s.inDialect("json_extract(said, '$[0].source') FROM metric_days INDEXED BY metric_days_vitals", "said::json -> 0 ->> 'source' FROM metric_days")
	return scanEach(s.brief(ctx, "SELECT metric, day, value, "+source+` WHERE metric IN ('hrv_rmssd_ms', 'hrv_sdnn_ms', 'resting_hr_bpm') AND said NOT IN ('[]', 'null')
		AND user_id = ? AND day BETWEEN ? AND ? ORDER BY metric, day`, user, from, to),
		func(v *Vital) []any { return []any{(*string)(&v.Metric), &v.Day, &v.Value, &v.Source} })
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
	return scanEach(s.brief(ctx, "SELECT summary FROM nights WHERE user_id = ? AND day BETWEEN ? AND ? ORDER BY day", user, from, to),
		func(night *fitness.Night) []any { return []any{fromJSON{night}} })
}

// SecondsAsleep loads those of the nights that have them, in order. On SQLite an index has it all.
func (s *Store) SecondsAsleep(ctx context.Context, user fitness.UserID, from, to fitness.Date) ([]fitness.DayValue, error) {
	asleep := s.inDialect("CAST(json_extract(summary, '$.main.asleep_s') AS REAL)", "(summary::json -> 'main' ->> 'asleep_s')::float8")
	return scanEach(s.brief(ctx, "SELECT day, "+asleep+" FROM nights"+s.inDialect(" INDEXED BY nights_asleep", "")+
		" WHERE user_id = ? AND day BETWEEN ? AND ? AND "+asleep+" IS NOT NULL ORDER BY day", user, from, to),
		func(v *fitness.DayValue) []any { return []any{&v.Day, &v.Value} })
}

// Covered is the days on which a source has data of a subject: bit n of Days
// stands for First + n. There is at least one, and the first is bit 0.
type Covered struct {
	Subject fitness.Subject
	Source  string
	First   fitness.Date
	Days    *big.Int
}

// HealthCoverage lists a user's coverage, of the given subjects or else of all.
func (s *Store) HealthCoverage(ctx context.Context, user fitness.UserID, subjects ...fitness.Subject) ([]Covered, error) {
	const all = "SELECT subject, source, first_day, days FROM health_coverage WHERE user_id = ?"
	var query rowSource = s.brief(ctx, all, user)
	if len(subjects) > 0 {
		query = s.read(ctx).Raw(all+" AND subject IN ?", user, subjects)
	}
	return scanRows(query, func(rows *sql.Rows, c *Covered) error {
		var first int64
		var days sql.RawBytes
		err := rows.Scan((*string)(&c.Subject), &c.Source, &first, &days)
		c.First, c.Days = fitness.Date(first), new(big.Int).SetBytes(days)
		return err
	})
}

// ReplaceCoverage makes days, by source, the only covered ones in a range.
func (s *Store) ReplaceCoverage(ctx context.Context, user fitness.UserID, in DayRange, days map[string][]fitness.Date) error {
	before, err := s.HealthCoverage(ctx, user, in.Subject)
	if err != nil {
		return err
	}
	sets := map[string]*big.Int{}
	for _, covered := range before {
		covered.Days.Lsh(covered.Days, uint(covered.First))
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
