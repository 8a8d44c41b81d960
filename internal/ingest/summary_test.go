package ingest_test

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// summed is all that the store may answer from an activity summary.
type summed struct {
	Tally       store.Tally
	Days        []store.SourceDays
	Loads, Some []fitness.DayLoad
	Now, Then   store.Recency
}

func (f *fixture) summed() (s summed) {
	ctx, user, day := f.Context(), f.user.ID, fitness.DateOf(morning)
	var failures [6]error
	s.Tally, failures[0] = f.db.TallyActivities(ctx, user, store.ActivityFilter{})
	s.Days, failures[1] = f.db.ActivityDays(ctx, user)
	s.Loads, failures[2] = f.db.DayLoads(ctx, user, 0, math.MaxInt32)
	s.Some, failures[3] = f.db.DayLoads(ctx, user, day+1, day+10)
	s.Now, failures[4] = f.db.Recency(ctx, user, day+100)
	s.Then, failures[5] = f.db.Recency(ctx, user, day+10)
	for _, err := range failures {
		f.must(err)
	}
	return s
}

func TestTheActivitySummaryIsNeverStale(t *testing.T) {
	f := newFixture(t)
	ctx, user := t.Context(), f.user.ID
	f.load(f.powerRide(0, 200, 200), f.powerRide(1, 210, 0), f.ride("r.fit", 1600, 20, 7), f.powerRide(10, 150, 0), f.powerRide(20, 250, 0), f.powerRide(21, 90, 0))
	first := func() fitness.Activity { return f.activities()[0] }
	// The last four are what a reader meets in the middle of deriving.
	for _, step := range []struct {
		name   string
		change func() error
	}{
		{"a threshold", func() error { return f.SetThreshold(ctx, user, ftpFrom(5, 300)) }},
		{"deleting", func() error { return f.Delete(ctx, user, first().ID) }},
		{"a new score", func() error { return f.db.SaveScore(ctx, user, first().ID, fitness.Score{Load: new(5.0)}, "x") }},
		{"a moved activity", func() error {
			moved := store.ActivityChange{Activity: first()}
			moved.Start = moved.Start.AddDate(0, 0, 2)
			moved.Digest, _ = store.PackDigest(fitness.Digest{})
			return f.db.SaveActivities(ctx, user, []store.ActivityChange{moved})
		}},
		{"a dropped activity", func() error { return f.db.DeleteActivity(ctx, user, first().ID) }},
		{"an earlier release", func() error {
			f.exec("UPDATE activities SET training_load = 1")
			f.exec("UPDATE derive_states SET revision = revision + 1, derived_revision = revision + 1")
			return nil
		}},
	} {
		before := f.summed()
		if f.rows("activity_summaries") != 1 {
			t.Fatalf("deriving has left no summary before %s", step.name)
		}
		f.must(step.change())
		got := f.summed()
		f.exec("DELETE FROM activity_summaries")
		if want := f.summed(); !cmp.Equal(got, want, cmpopts.EquateEmpty()) || cmp.Equal(got, before) {
			t.Errorf("after %s, got %+v and a difference of %s", step.name, got, cmp.Diff(want, got))
		}
		counted := f.summed()
		summary, err := f.db.SummariseActivities(ctx, user)
		f.must(err)
		var revision int64
		f.must(f.db.Pool().QueryRow("SELECT derived_revision FROM derive_states").Scan(&revision))
		f.must(f.db.SaveActivitySummary(ctx, user, revision, summary))
		if diff := cmp.Diff(counted, f.summed(), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("after %s, a new summary differs: %s", step.name, diff)
		}
	}

	f.exec("DELETE FROM activity_summaries")
	if f.must(f.Recover(ctx)); f.rows("activity_summaries") != 1 {
		t.Error("the sweep makes no summary for a history that lacks one")
	}
}
