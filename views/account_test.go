package views

import (
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
)

// The estimate goes by the wall clock, so no test of the site can fix it.
func TestABackfillHasAnEstimateOnlyWhileItMoves(t *testing.T) {
	reached := fitness.DateOf(time.Date(2021, time.March, 4, 0, 0, 0, 0, time.UTC))
	for _, c := range []struct {
		left   time.Duration
		moving bool
		want   string
	}{
		{0, true, ""},
		{59 * time.Second, true, " Under a minute left."},
		{95 * time.Minute, true, " About 1 h 35 min left."},
		{95 * time.Minute, false, ""},
	} {
		want := "42% of your history, back to 4 Mar 2021." + c.want
		if got := backfillText(connection.Backfill{Percent: 42, Reached: &reached, Left: c.left}, c.moving); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
