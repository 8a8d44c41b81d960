package track

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// MaxRecordings is the most workouts that one file may hold.
const MaxRecordings = 10_000

// File collects the recordings of one file. The zero value is ready.
type File struct {
	Recordings []fitness.Recording
	readings   int
}

// Add takes a recording, or fails once the file as a whole is too large.
func (f *File) Add(rec fitness.Recording) error {
	f.readings += len(rec.Samples.Times) * len(rec.Samples.Series)
	switch {
	case len(f.Recordings) == MaxRecordings:
		return fitness.Errorf(fitness.TooLarge, "it holds more than %d workouts", MaxRecordings)
	case f.readings > fitness.MaxReadings:
		return fitness.Errorf(fitness.TooLarge, "it holds more than %d million readings", fitness.MaxReadings>>20)
	}
	f.Recordings = append(f.Recordings, rec)
	return nil
}

// Damaged notes a fault in the file. If it lay in no recording, it may have
// cost a whole one, so the last recording is marked as recovered.
func (f *File) Damaged() {
	if n := len(f.Recordings); n > 0 && !slices.ContainsFunc(f.Recordings, func(rec fitness.Recording) bool { return rec.Recovered }) {
		f.Recordings[n-1].Recovered = true
	}
}

// Complete finishes the recordings and gives each a key of its own. Of those
// that start in one second, a mere repeat is dropped, and the others are told
// apart by their device's ID.
func (f *File) Complete() []fitness.Recording {
	var kept []fitness.Recording
	first, uses := map[string]fitness.Summary{}, map[string]int{}
	for _, rec := range f.Recordings {
		rec.Complete()
		key, id := rec.Key(), rec.Device.ID
		if uses[key] == 0 {
			first[key] = rec.Summary
		} else if reflect.DeepEqual(first[key], rec.Summary) {
			continue
		}
		for uses[rec.Key()] > 0 {
			uses[key]++
			rec.Device.ID = fmt.Sprintf("%s#%d", id, uses[key])
		}
		uses[rec.Key()]++
		kept = append(kept, rec)
	}
	return kept
}
