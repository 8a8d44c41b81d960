package tymewear

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// The members of a row that are kept. A change in rowKeys fetches the activity again.
const (
	rowKeys = `id name type type_display sport sport_display time_stamp tz_offset duration duration_seconds algo_status
		data_type success_rate app_version firmware_version battery_life kcal_expenditure `
	pinKeys = `pinned was_pinned pinned_status `
)

// Row is an activity's row in the list, or its detail, which has the same members and more.
type Row struct{ Object }

// RowOf reads what is kept of a row.
func RowOf(text []byte) Row { return Row{ObjectOf(text).Only(rowKeys + pinKeys)} }

// Pin returns the members that say whether it is pinned.
func (r Row) Pin() Object { return r.Only(pinKeys) }

// Kind says what an activity is.
type Kind string

// The kinds.
const (
	Normal  Kind = "normal"
	Test    Kind = "test"
	Unknown Kind = "unknown"
)

// Kind goes by the type's name, since the codes of tests are not known.
func (r Row) Kind() Kind {
	switch name := strings.ToLower(r.Text("type_display")); {
	case strings.Contains(name, "test"):
		return Test
	case name == "normal activity", r.Text("type") == "0":
		return Normal
	}
	return Unknown
}

// Sport is Running or Bike.
func (r Row) Sport() string {
	if r.Text("sport") == "1" {
		return Running
	}
	return Bike
}

// Seconds is the duration, or nil.
func (r Row) Seconds() *int {
	if seconds := r.Positive("duration_seconds"); seconds != nil {
		return new(int(math.RoundToEven(*seconds)))
	}
	return ClockSeconds(r.Text("duration"))
}

// ClockSeconds reads mm:ss or h:mm:ss. Anything else is nil.
func ClockSeconds(text string) *int {
	parts, total := strings.Split(text, ":"), 0.0
	for _, part := range parts {
		value, err := strconv.ParseFloat(part, 64)
		if err != nil || !(value >= 0 && value < 1e6) || len(parts) < 2 || len(parts) > 3 {
			return nil
		}
		total = total*60 + value
	}
	return new(int(math.RoundToEven(total)))
}

// Slot reads one of the unnamed figures of a breakpoint, such as "vt2".
func (r Row) Slot(breakpoint string, slot int) *float64 {
	if slots := r.List("new_zone_" + breakpoint + "_metrics"); slot < len(slots) {
		return positive(numberOf(slots[slot]))
	}
	return nil
}

// Timing is when an activity started, by the two accounts that Tyme Wear gives.
type Timing struct {
	// Start is zero if neither can be read. It is in the zone of OffsetS.
	Start time.Time
	// Source is the member that Start came from.
	Source  string
	OffsetS *int
	// DeltaS is the text, taken at its word, minus the number; nil without both.
	DeltaS *int64
}

// Timing believes unix_timestamp. A time_stamp is local time even where it ends
// in Z, and without an offset it is taken to be in the given zone.
func (r Row) Timing(zone *time.Location) Timing {
	t, text := Timing{OffsetS: offsetOf(r.Text("tz_offset"))}, r.Text("time_stamp")
	written, err := time.Parse(time.RFC3339, text)
	if _, own := written.Zone(); t.OffsetS == nil && own != 0 {
		t.OffsetS = &own
	}
	if t.OffsetS != nil {
		zone = time.FixedZone("", *t.OffsetS)
	}
	for _, layout := range []string{"2006 Jan 02 15:04:05", "2006-01-02T15:04:05", time.DateTime} {
		if local, failed := time.ParseInLocation(layout, strings.TrimSuffix(text, "Z"), zone); failed == nil {
			if t.Start = local; err != nil {
				written, err = local, nil
			}
		}
	}
	if t.Source = "time_stamp"; t.Start.IsZero() && err == nil {
		t.Start = written.In(zone)
	}
	// Beyond this it counts milliseconds, or nothing.
	const year2200 = 7258118400
	if unix := r.Positive("unix_timestamp"); unix != nil && *unix < year2200 {
		if t.Start, t.Source = time.Unix(int64(*unix), 0).In(zone), "unix_timestamp"; err == nil {
			t.DeltaS = new(written.Unix() - t.Start.Unix())
		}
	}
	return t
}

// offsetOf reads decimal hours or ±HH:MM.
func offsetOf(text string) *int {
	hours, err := strconv.ParseFloat(text, 64)
	if at, failed := time.Parse("-07:00", text); failed == nil {
		_, seconds := at.Zone()
		hours, err = float64(seconds)/3600, nil
	}
	minutes := math.Round(hours * 60)
	if err != nil || !(math.Abs(minutes) < 24*60) {
		return nil
	}
	return new(int(minutes) * 60)
}
