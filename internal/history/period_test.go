package history_test

import (
	"fmt"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

func TestPreviousRange(t *testing.T) {
	for days, want := range map[[2]string]string{
		{"2026-06-08", "2026-06-11"}: "2026-06-01 2026-06-04",
		{"2026-06-15", "2026-06-15"}: "2026-06-08 2026-06-08",
		{"2026-06-16", "2026-06-16"}: "2026-06-15 2026-06-15",
		{"2026-06-10", "2026-06-19"}: "2026-05-31 2026-06-09",
		{"2026-03-01", "2026-03-30"}: "2026-02-01 2026-02-28",
		{"2026-04-01", "2026-04-30"}: "2026-03-01 2026-03-31",
		{"2024-01-01", "2024-02-29"}: "2023-01-01 2023-02-28",
	} {
		from, _ := fitness.ParseDate(days[0])
		to, _ := fitness.ParseDate(days[1])
		if got := (history.Range{From: from, To: to}).Previous(); fmt.Sprint(got.From, got.To) != want {
			t.Errorf("%v: got %v, want %s", days, got, want)
		}
	}
}
