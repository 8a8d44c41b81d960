package apple_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/musette/musette/internal/corpustest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/gpx"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

type expectation struct {
	File       string
	Records    map[string]int `json:"record_counts"`
	Activities []struct {
		RoutePoints int `json:"route_points"`
	}
}

func expected(t *testing.T, file corpustest.File) expectation {
	var all []expectation
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(file.Path, "../../expected.json")))(t), &all); err != nil {
		t.Fatal(err)
	}
	for _, e := range all {
		if e.File == file.Name {
			return e
		}
	}
	t.Fatal("nothing is expected of it")
	return expectation{}
}

func TestCorpus(t *testing.T) {
	for _, file := range corpustest.Files(t, "apple/") {
		t.Run(file.Name, func(t *testing.T) {
			xml, want := must(os.ReadFile(file.Path))(t), expected(t, file)
			var folder fs.FS
			if path.Ext(file.Name) == ".zip" {
				folder = must(fs.Sub(must(zip.NewReader(bytes.NewReader(xml), int64(len(xml))))(t), "apple_health_export"))(t)
				xml = must(fs.ReadFile(folder, must(fs.Glob(folder, "*.xml"))(t)[0]))(t)
			}
			equal(t, "sniffed", apple.Sniff(xml[:min(len(xml), 4096)]), true)
			got := read(t, xml)

			for kind, count := range want.Records {
				_, name, _ := strings.Cut(kind, "TypeIdentifier")
				found := got.Unread[name]
				quantity, _ := healthkit.Identified(name)
				for _, part := range got.parts {
					if part.Form == fitness.FormReadings && part.Subject == fitness.Subject(quantity.Metric) || part.Form == fitness.FormStages && name == "SleepAnalysis" {
						found += len(part.Readings)
					}
				}
				equal(t, name, found, count)
			}

			if len(got.Workouts) != len(file.Activities) {
				t.Fatalf("%d workouts, want %d", len(got.Workouts), len(file.Activities))
			}
			for i, w := range got.Workouts {
				var routes []fitness.Recording
				for _, name := range w.RoutePaths {
					routes = append(routes, must(gpx.Parse(must(fs.ReadFile(folder, name))(t)))(t)...)
				}
				rec, activity := w.Join(routes, nil), file.Activities[i]
				near := func(what string, got *float64, want, tolerance float64) {
					if got == nil && want != 0 || got != nil && math.Abs(*got-want) > tolerance {
						t.Errorf("workout %d: %s is not %v in %+v", i, what, want, rec.Summary)
					}
				}
				equal(t, "start", rec.Start, activity.Start)
				near("timer", rec.Totals.TimerS, activity.TimerS, 0.01)
				near("elapsed", rec.Totals.ElapsedS, activity.ElapsedS, 1)
				near("distance", rec.Totals.DistanceM, activity.DistanceM, 0.01)
				near("heart rate", rec.Totals.AvgHRBpm, activity.AvgHR, 0.01)
				near("power", rec.Totals.AvgPowerW, activity.AvgPower, 0.01)
				// Up to four points share their second with another, and so its row.
				points := float64(want.Activities[i].RoutePoints)
				near("route", new(float64(len(rec.Samples.Times))), points, 4)
			}
		})
	}
}
