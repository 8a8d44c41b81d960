package provider

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Feed is one kind of request to a vendor, read a window of days at a time.
type Feed struct {
	// Name is stored with the feed's progress. Label is for people: "sleep".
	Name, Label string
	// Days is the longest window. 0 marks a feed without dates, which is read
	// in each sync and has no backfill.
	Days int
	// Trailing is how many days up to today each sync reads again, 30 at most.
	Trailing int
	// Depth marks costly detail. It is read for this many days back only, and
	// after the whole history of the other feeds.
	Depth int
	// Needs names the feed whose documents Read builds on. The backfill reads
	// a window only once that feed has been read as far back.
	Needs string
	// Every, if set, is the least time between two reads of the present.
	Every time.Duration

	// Read puts or keeps every item of the window's days. What it has put stays
	// when it fails, and the window is read again. It may put items of other days.
	Read func(ctx context.Context, link Link, sink Sink, window Window) error
	// Lists names the kinds of item that a Read without error has listed in
	// full for its window. Those that it left out were deleted at the vendor.
	Lists []string
	// Gone asks the vendor about one item that was left out. Without it, an item
	// goes once two reads, ten minutes or more apart, have left it out.
	Gone func(ctx context.Context, link Link, kind, id string) (bool, error)
}

// Window is the athlete's local days from one to another, both included. For a
// feed without dates it is from fitness.FirstDate to fitness.LastDate.
type Window struct{ From, To fitness.Date }

// Contains reports whether a day is in the window.
func (w Window) Contains(day fitness.Date) bool { return w.From <= day && day <= w.To }

// Days is the window's length.
func (w Window) Days() int { return int(w.To-w.From) + 1 }

// Item is one thing at a vendor and all that it adds to a history. Putting it
// again replaces all of that. A metric's day or a night should come from one
// kind of item only, or which counts would depend on the order of reading.
type Item struct {
	// Kind and ID identify it in the account.
	Kind, ID string
	Day      fitness.Date
	// Version is any text that changes when the item does, for Sink.Version.
	Version string

	// Document is JSON to keep for tools, or for a later Read.
	Document []byte
	// Recordings are complete. File is the activity file that they were read from, if any.
	Recordings []fitness.Recording
	File       []byte
	// Health adds readings, daily values, sleep and ECGs.
	Health     func(into *fitness.Collector)
	Thresholds []fitness.Threshold
	Facts      []fitness.Fact
}

// Sink takes what a feed reads. It is not safe for concurrent use.
type Sink interface {
	// Put saves an item, soon. One that has not changed costs no write.
	Put(ctx context.Context, item Item) error
	// Keep says that an item is still there, though it is not put: it has not
	// changed, or cannot be read now.
	Keep(kind, id string)
	// Remove erases an item that is known to be deleted.
	Remove(ctx context.Context, kind, id string) error
	// Version returns that of a saved item, so that a costly request can be
	// spared. It is empty for an item that must be fetched.
	Version(ctx context.Context, kind, id string) (string, error)
	// Documents returns those of the items of a kind, by day and ID.
	Documents(ctx context.Context, kind string, window Window) ([]fitness.Document, error)
	// Skip notes a record that cannot be read, in a clause without its values.
	Skip(format string, args ...any)

	// Cursor is the feed's own note of how far it has read, empty at first.
	// What SetCursor sets is saved only if Read succeeds.
	Cursor() string
	SetCursor(cursor string)
}
