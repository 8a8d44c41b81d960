// Package corpustest finds the optional corpus of real device files for tests.
// The files hold real people's data under other licences, so they are kept
// beside the checkout and never in it.
package corpustest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/optional"
)

// File is one file of the corpus and what an importer should find in it.
type File struct {
	// Name is relative to the corpus, such as "fit/course.fit".
	Name string `json:"file"`
	Path string `json:"-"`
	// Outcome is "activity", "recovered", "not_activity", "health_export" or "table".
	Outcome    string     `json:"outcome"`
	Activities []Activity `json:"activities"`
}

// Activity holds the expected figures. Zero means that the file has none.
type Activity struct {
	Sport      string    `json:"sport"`
	Start      time.Time `json:"start"`
	ElapsedS   float64   `json:"elapsed_s"`
	TimerS     float64   `json:"timer_s"`
	DistanceM  float64   `json:"distance_m"`
	AvgHR      float64   `json:"avg_hr"`
	AvgPower   float64   `json:"avg_power"`
	FTP        float64   `json:"ftp"`
	Laps       int       `json:"laps"`
	Records    int       `json:"records"`
	ActiveSets int       `json:"active_sets"`
	Reps       int       `json:"reps"`
}

// Files lists the corpus files whose name starts with prefix. It skips the
// test when there is no corpus.
func Files(t testing.TB, prefix string) []File {
	t.Helper()
	dir := optional.Corpus().Require(t)
	index, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	var all, found []File
	if err == nil {
		err = json.Unmarshal(index, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range all {
		if strings.HasPrefix(file.Name, prefix) {
			file.Path = filepath.Join(dir, file.Name)
			found = append(found, file)
		}
	}
	if len(found) == 0 {
		t.Fatalf("the corpus has no file starting with %q", prefix)
	}
	return found
}
