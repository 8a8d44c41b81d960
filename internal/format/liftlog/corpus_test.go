package liftlog_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/musette/musette/internal/corpustest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/liftlog"
)

type logTotals struct {
	File      string  `json:"file"`
	Rows      int     `json:"rows"`
	Workouts  int     `json:"workouts"`
	Exercises int     `json:"exercises"`
	Reps      int     `json:"total_reps"`
	Volume    float64 `json:"weight_times_reps"`
	First     string  `json:"first_local"`
	Last      string  `json:"last_local"`
}

func TestCorpus(t *testing.T) {
	for _, file := range append(corpustest.Files(t, "csv/strong"), corpustest.Files(t, "csv/hevy")...) {
		var all []logTotals
		if err := json.Unmarshal(readFile(t, filepath.Join(filepath.Dir(file.Path), "..", "expected.json")), &all); err != nil {
			t.Fatal(err)
		}
		want := all[slices.IndexFunc(all, func(l logTotals) bool { return l.File == file.Name })]

		workouts, into := read(t, string(readFile(t, file.Path)), liftlog.Kilograms)
		got, exercises := logTotals{File: file.Name, Workouts: len(workouts)}, map[string]bool{}
		for _, workout := range workouts {
			for _, set := range workout.Sets {
				got.Rows, exercises[set.Exercise] = got.Rows+1, true
				if set.Reps != nil {
					got.Reps += *set.Reps
				}
				if set.Reps != nil && set.WeightKg != nil {
					got.Volume += *set.WeightKg * float64(*set.Reps)
				}
			}
		}
		slices.SortFunc(workouts, func(a, b fitness.Recording) int { return a.Start.Compare(b.Start) })
		const local = "2006-01-02T15:04:05"
		got.First, got.Last = workouts[0].Start.In(west).Format(local), workouts[len(workouts)-1].Start.In(west).Format(local)
		got.Exercises, got.Volume = len(exercises), math.Round(got.Volume*100)/100
		equal(t, file.Name, got, want)
		equal(t, file.Name+" problems", into.Problems, nil)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
