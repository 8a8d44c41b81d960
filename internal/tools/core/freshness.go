package core

import (
	"fmt"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

// dataAge says how old the activities behind a result are.
type dataAge struct {
	LastActivity *fitness.Date `json:"last_activity"`
	// LastSync is null for a provider that has never been read.
	LastSync     map[string]tools.Cell `json:"last_sync,omitempty"`
	UnsyncedFrom *fitness.Date         `json:"unsynced_from,omitempty"`
}

// ageOf also gives a note if the days up to the one named are not all known.
func ageOf(f history.Freshness, upTo, today fitness.Date) (age dataAge, note string) {
	age = dataAge{LastActivity: f.LastActivity, LastSync: map[string]tools.Cell{}}
	for _, sync := range f.Syncs {
		if age.LastSync[sync.Provider] = nil; !sync.At.IsZero() {
			age.LastSync[sync.Provider] = instant(sync.At)
		}
	}
	switch upTo = min(upTo, today); {
	case f.LastActivity == nil:
		note = "There are no activities yet. get_data_coverage says how to add them."
	case f.UnsyncedFrom != nil && *f.UnsyncedFrom <= upTo:
		age.UnsyncedFrom = f.UnsyncedFrom
		note = fmt.Sprintf("A connection is behind: from %s on, days without an activity count as rest here but are not known to be.", *f.UnsyncedFrom)
	case len(f.Syncs) == 0 && *f.LastActivity < min(upTo, today-1):
		note = fmt.Sprintf("The last activity is from %s and no account is connected: later days count as rest here, but may not have been imported.", *f.LastActivity)
	}
	if last := f.LastImported; last != nil && len(f.Syncs) > 0 && *last < min(upTo, today-1) {
		note = joinNotes(note, fmt.Sprintf("Much of the training comes by file or by hand, last on %s, and no connection knows of it: later days may lack sessions.", *last))
	}
	if f.Backfilling {
		note = joinNotes(note, "Older history is still being synced.")
	}
	return age, note
}
