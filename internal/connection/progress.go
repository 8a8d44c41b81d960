package connection

import (
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Progress is how far a task has come. The syncer writes it, and Status reads it.
type Progress struct {
	// Round changes when reading starts over, so that a run under way can tell.
	Round string `json:"round,omitempty"`
	// Began is the UTC day on which the round did. The recent task reads from
	// shortly before it onwards, and the past task backwards from there.
	Began fitness.Date            `json:"began"`
	Feeds map[string]FeedProgress `json:"feeds,omitempty"`

	// The rest is the past task's. Oldest is the first day known to have data.
	Oldest *fitness.Date `json:"oldest,omitempty"`
	// Reached is the day from which on all but detail has been read.
	Reached *fitness.Date `json:"reached,omitempty"`
	// Done and Left count windows, and LeftS estimates the seconds that those left take.
	Done     int     `json:"done,omitempty"`
	Left     int     `json:"left,omitempty"`
	LeftS    float64 `json:"left_s,omitempty"`
	Finished bool    `json:"finished,omitempty"`
}

// FeedProgress is how far a task has come with one feed.
type FeedProgress struct {
	// Skipped counts records that could not be read.
	Skipped int `json:"skipped,omitempty"`

	// The recent task has read the days up to Through, last at ReadAt. Label is
	// set for a feed that each sync reads.
	Label   string        `json:"label,omitempty"`
	ReadAt  store.Millis  `json:"read_at,omitempty"`
	Through *fitness.Date `json:"through,omitempty"`
	Cursor  string        `json:"cursor,omitempty"`

	// The past task has read the days from Back on, but for Holes. It took
	// SpentS seconds for Windows of them.
	Back    *fitness.Date `json:"back,omitempty"`
	Holes   []Hole        `json:"holes,omitempty"`
	Windows int           `json:"windows,omitempty"`
	SpentS  float64       `json:"spent_s,omitempty"`
}

// Hole is a window that is still to be read, though later days have been.
type Hole struct {
	From  fitness.Date `json:"from"`
	To    fitness.Date `json:"to"`
	Tries int          `json:"tries,omitempty"`
}

func (s *Service) newProgress() Progress {
	return Progress{Round: rand.Text()[:8], Began: fitness.DateOf(s.now().In(time.UTC))}
}

// ParseProgress reads a task's progress.
func ParseProgress(task store.SyncTask) (Progress, error) {
	progress := Progress{Feeds: map[string]FeedProgress{}}
	err := json.Unmarshal([]byte(task.Progress), &progress)
	return progress, err
}

func (p Progress) String() string {
	text, _ := json.Marshal(p) // its numbers are finite
	return string(text)
}
