package fitness

import (
	"slices"
	"strings"
	"time"
)

// Activity is one workout in the merged history, however many recordings
// there are of it.
type Activity struct {
	ID string
	// Start carries the offset where the workout happened.
	Start    time.Time
	Sport    Sport
	SubSport string
	Name     string
	Notes    string
	// Group is shared by the legs of one multisport event.
	Group       string
	Totals      Totals
	PoolLengthM *float64
	// Recovered and ClockUnset are those of its primary recordings.
	Recovered  bool
	ClockUnset bool
	// Members are in order of trust, so the first is a primary one.
	Members []Member
	// RPE is how hard it felt, from 1 to 10, if the athlete has said.
	RPE *float64
	// Excluded are the channels that the athlete has marked as bad.
	Excluded []Channel
	Score    Score
}

// Day is the athlete's local day on which the activity started.
func (a Activity) Day() Date { return DateOf(a.Start) }

// Span is the time from the first primary recording's start to the last one's end.
func (a Activity) Span() Span {
	primaries := a.Primaries()
	return Span{primaries[0].Span.Start, primaries[len(primaries)-1].Span.End}
}

// Primaries returns the members that give the totals, in time order.
func (a Activity) Primaries() []Member {
	primaries := slices.DeleteFunc(slices.Clone(a.Members), func(m Member) bool { return m.Role != Primary })
	slices.SortStableFunc(primaries, func(a, b Member) int { return a.Span.Start.Compare(b.Span.Start) })
	return primaries
}

// Sources names the recordings, each name once.
func (a Activity) Sources() []string {
	var names []string
	for _, member := range a.Members {
		if !slices.Contains(names, member.Source) {
			names = append(names, member.Source)
		}
	}
	return names
}

// RecordingIDs lists the stored recordings that the activity is made of.
func (a Activity) RecordingIDs() []int64 {
	ids := make([]int64, len(a.Members))
	for i, member := range a.Members {
		ids[i] = member.RecordingID
	}
	return ids
}

// Role is what a recording does for an activity.
type Role string

// The roles.
const (
	// Primary gives the totals. An activity that the athlete joined from
	// several has one primary after another.
	Primary Role = "primary"
	// Duplicate is another account of the same workout. It fills what the
	// primary lacks.
	Duplicate Role = "duplicate"
	// Lender ran through more than this activity and only lends it channels.
	Lender Role = "lender"
)

// Ref names a recording, or a piece of one that the athlete has cut, in a way
// that survives importing it again.
type Ref struct {
	// Key is the recording's natural key.
	Key string `json:"key"`
	// Piece is the Unix second of the cut where the piece begins; 0 for the first.
	Piece int64 `json:"piece,omitempty"`
}

// Member is a recording's part in an activity.
type Member struct {
	Ref
	RecordingID int64  `json:"recording_id"`
	Role        Role   `json:"role"`
	Source      string `json:"source"`
	Span        Span   `json:"span"`
	// Partial says that Span is less than the recording, whose own totals
	// then do not apply.
	Partial bool `json:"partial,omitempty"`
}

// EditKind says what an Edit changes.
type EditKind string

// The kinds of edit.
const (
	EditName  EditKind = "name"
	EditSport EditKind = "sport"
	// EditDelete has a Value only where a longer recording lent to the piece:
	// its start and end in Unix seconds, so that the lender does not take its place.
	EditDelete EditKind = "delete"
	// EditCut starts a new piece at its Ref's second.
	EditCut EditKind = "cut"
	// EditPin overrules merging: pieces with one value are one activity, and
	// pieces with different values never are.
	EditPin EditKind = "pin"
	// EditRPE has a number, and EditExclude channels joined by commas. An empty
	// Value undoes either.
	EditRPE     EditKind = "rpe"
	EditExclude EditKind = "exclude"
)

// Edit is a change that the athlete made, kept apart from what sources said.
type Edit struct {
	Ref
	Kind  EditKind
	Value string
}

// JoinChannels writes the Value of an EditExclude.
func JoinChannels(channels []Channel) string {
	names := make([]string, len(channels))
	for i, channel := range channels {
		names[i] = string(channel)
	}
	return strings.Join(names, ",")
}

// SplitChannels reads what JoinChannels wrote.
func SplitChannels(text string) (channels []Channel) {
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		channels = append(channels, Channel(name))
	}
	return channels
}

// Version is one stored version of a recording. IDs rise in order of arrival.
type Version struct {
	ID int64
	// AsOf is when an export or push said it, in Unix microseconds; 0 for a file.
	AsOf int64
	Summary
}

// MaxJoinGap is the most time between two activities that can be joined.
const MaxJoinGap = 12 * time.Hour
