package storetest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// historyQueries select a user's history without row ids and times of arrival.
var historyQueries = map[string]string{
	"item":      "SELECT provider, kind, id, day, version, digest, missing_since FROM vendor_items WHERE user_id = %d",
	"threshold": "SELECT provider, kind, sport, day, value FROM vendor_thresholds WHERE user_id = %d",
	"fact":      "SELECT provider, topic, day, name, text, value, unit FROM vendor_facts WHERE user_id = %d",
	"original":  "SELECT sha256 FROM originals WHERE user_id = %d",
	"recording": "SELECT natural_key, digest, origin FROM recordings r LEFT JOIN recording_origins ON recording_id = id WHERE r.user_id = %d",
	"part":      "SELECT subject, day, digest, origin FROM health_parts p LEFT JOIN health_origins ON part_id = id WHERE p.user_id = %d",
	"activity":  "SELECT start_s, end_s, day, sport, name, timer_s, distance_m, avg_hr_bpm, avg_power_w FROM activities WHERE user_id = %d",
	"day":       "SELECT metric, day, value, said FROM metric_days WHERE user_id = %d",
	"night":     "SELECT day, summary FROM nights WHERE user_id = %d",
	"coverage":  "SELECT subject, source, first_day, days FROM health_coverage WHERE user_id = %d",
}

// History lists what sources said of a user and what was derived from it, a
// sorted line a row. Two histories with the same content give the same lines.
func History(t testing.TB, db *store.Store, user fitness.UserID) (lines []string) {
	t.Helper()
	for name, query := range historyQueries {
		for _, row := range Rows(t, db, fmt.Sprintf(query, user)) {
			lines = append(lines, name+" "+row)
		}
	}
	slices.Sort(lines)
	return lines
}

// Rows gives each row of a query as text, with a hash in place of a blob.
func Rows(t testing.TB, db *store.Store, query string) (lines []string) {
	t.Helper()
	rows, err := db.Pool().QueryContext(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() {
		values, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			t.Fatal(err)
		}
		for i, value := range values {
			if blob, ok := value.([]byte); ok {
				values[i] = fmt.Sprintf("%.6x", sha256.Sum256(blob))
			}
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(values...)))
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return lines
}
