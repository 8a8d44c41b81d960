// Package tracktest holds the checks that the TCX and GPX tests share.
package tracktest

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/musette/musette/internal/corpustest" //nolint:depguard // only tests import this package
	"github.com/musette/musette/internal/fitness"
)

// Parser is a format's Parse function.
type Parser func([]byte) ([]fitness.Recording, error)

// One parses a file that must hold one sound recording.
func (parse Parser) One(t *testing.T, file string) fitness.Recording {
	t.Helper()
	recs, err := parse([]byte(file))
	if err != nil || len(recs) != 1 {
		t.Fatalf("got %d recordings, %v; want one", len(recs), err)
	}
	Sound(t, recs, err)
	return recs[0]
}

// Fails checks a file's error.
func (parse Parser) Fails(t *testing.T, file string, code fitness.Code, message string) {
	t.Helper()
	if _, err := parse([]byte(file)); !fitness.Is(err, code) || err.Error() != message {
		t.Errorf("got %v; want %s: %s", err, code, message)
	}
}

// Near checks a figure.
func Near(t *testing.T, name string, got *float64, want, tolerance float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is missing, want %v", name, want)
	} else if math.Abs(*got-want) > tolerance {
		t.Errorf("%s = %v, want %v", name, *got, want)
	}
}

// Sound checks what holds for the result of any input.
func Sound(t *testing.T, recs []fitness.Recording, err error) {
	t.Helper()
	if (err == nil) == (len(recs) == 0) || fitness.Is(err, fitness.Internal) {
		t.Fatalf("got %d recordings and %v", len(recs), err)
	}
	keys := map[string]bool{}
	for _, rec := range recs {
		if keys[rec.Key()] {
			t.Errorf("two recordings have the key %s", rec.Key())
		}
		keys[rec.Key()] = true
		if _, err := json.Marshal(fitness.Recording{Summary: rec.Summary, Detail: rec.Detail}); err != nil {
			t.Errorf("cannot be stored: %v", err)
		}
		if rec.Start.IsZero() || rec.Totals.ElapsedS == nil || !slices.IsSorted(rec.Samples.Times) ||
			!slices.IsSortedFunc(rec.Laps, func(a, b fitness.Lap) int { return a.Start.Compare(b.Start) }) {
			t.Errorf("times are missing or out of order: %+v", rec)
		}
	}
}

// Corpus compares the corpus files under prefix with their expected figures.
func (parse Parser) Corpus(t *testing.T, prefix string, sniff func([]byte) bool) {
	for _, file := range corpustest.Files(t, "") {
		data, err := os.ReadFile(file.Path)
		if err != nil {
			t.Fatal(err)
		}
		ours := strings.HasPrefix(file.Name, prefix)
		if sniff(data[:min(len(data), 4096)]) != ours {
			t.Errorf("%s: Sniff is not %v", file.Name, ours)
		}
		if !ours {
			continue
		}
		t.Run(file.Name, func(t *testing.T) {
			recs, err := parse(data)
			Sound(t, recs, err)
			if len(recs) != len(file.Activities) || err != nil && !fitness.Is(err, fitness.NoData) {
				t.Fatalf("got %d recordings, %v; want %d", len(recs), err, len(file.Activities))
			}
			for i, want := range file.Activities {
				compare(t, recs[i], want)
			}
		})
	}
}

func compare(t *testing.T, rec fitness.Recording, want corpustest.Activity) {
	if sport, _, ok := fitness.ParseSport(want.Sport); ok && rec.Sport != sport {
		t.Errorf("sport = %s, want %s", rec.Sport, sport)
	}
	if !rec.Start.Equal(want.Start) || len(rec.Laps) != want.Laps || rec.Recovered {
		t.Errorf("start %v, %d laps, recovered %v; want %v and %d", rec.Start, len(rec.Laps), rec.Recovered, want.Start, want.Laps)
	}
	near := func(name string, got *float64, want, tolerance float64) {
		if want != 0 {
			Near(t, name, got, want, tolerance)
		}
	}
	// Laps share their boundary point, which the corpus counts twice.
	near("samples", new(float64(len(rec.Samples.Times))), float64(want.Records), float64(want.Laps))
	near("elapsed", rec.Totals.ElapsedS, want.ElapsedS, 2)
	near("timer", rec.Totals.TimerS, want.TimerS, 0.01)
	near("distance", rec.Totals.DistanceM, want.DistanceM, 0.1)
	// The corpus has plain means of the points, not means over time.
	near("heart rate", rec.Totals.AvgHRBpm, want.AvgHR, 4)
	near("power", rec.Totals.AvgPowerW, want.AvgPower, 2)
}
