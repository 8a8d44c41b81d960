package garminexport

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// ignored takes any JSON value without keeping it.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// isNot returns the one kind of error to which the decoder adds the field's name.
func isNot(what string) error { return &json.UnmarshalTypeError{Value: what} }

const aDate = "a date like 2025-03-04"

// predicate says what is wrong with a field. The decoder's own errors have a Type.
func predicate(wrong *json.UnmarshalTypeError) string {
	if wrong.Type != nil {
		return "has the wrong shape"
	}
	return "is not " + wrong.Value
}

// fieldName spells the last field of a path as the file does: "Weight.BodyFat" is "bodyFat".
func fieldName(path string) string {
	name := path[strings.LastIndex(path, ".")+1:]
	return strings.ToLower(name[:min(1, len(name))]) + name[min(1, len(name)):]
}

// scalar returns a JSON string's text or any other value as written; null gives "".
func scalar(raw []byte) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return strings.TrimSpace(text)
}

// number is a figure that may be null, quoted, or negative for "none".
type number struct {
	value float64
	given bool
}

func (n *number) UnmarshalJSON(raw []byte) error {
	text := scalar(raw)
	if text == "" || strings.EqualFold(text, "NaN") {
		return nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		value, err = table.Numbers{}.Read(text)
	}
	if err != nil || math.IsInf(value, 0) {
		return isNot("a number")
	}
	if value >= 0 {
		*n = number{value, true}
	}
	return nil
}

// or returns n, or other when n is not given.
func (n number) or(other number) number {
	if n.given {
		return n
	}
	return other
}

// over divides the figure, to change its unit.
func (n number) over(divisor float64) number { return number{n.value / divisor, n.given} }

// nonZero takes 0 for "none" too.
func (n number) nonZero() number { return number{n.value, n.value > 0} }

func (n number) pointer() *float64 {
	if !n.given {
		return nil
	}
	return &n.value
}

// word is text that may be written as a number or a truth value, or as an
// object with a typeKey.
type word string

func (w *word) UnmarshalJSON(raw []byte) error {
	var typed struct{ TypeKey string }
	switch {
	case raw[0] == '{' && json.Unmarshal(raw, &typed) == nil:
		*w = word(typed.TypeKey)
	case raw[0] == '{' || raw[0] == '[':
		return isNot("text")
	default:
		*w = word(scalar(raw))
	}
	return nil
}

func (w word) is(text string) bool { return strings.EqualFold(string(w), text) }

// id returns the word as a whole number above 0, or "" when it is not one.
func (w word) id() string {
	value, err := strconv.ParseFloat(string(w), 64)
	if err != nil || value < 1 || value > 1<<53 || value != math.Trunc(value) {
		return ""
	}
	return strconv.FormatInt(int64(value), 10)
}

// moment is a time or a day. One without a zone is read as UTC, so for a field
// that ends in Local it shows the wall clock.
type moment struct{ at time.Time }

func (m *moment) UnmarshalJSON(raw []byte) error {
	if raw[0] == '{' { // older exports wrap a date in an object
		var wrapped struct{ Date word }
		if json.Unmarshal(raw, &wrapped) != nil {
			return isNot(aDate)
		}
		return m.parse(string(wrapped.Date))
	}
	return m.parse(scalar(raw))
}

func (m *moment) parse(text string) error {
	if text == "" {
		return nil
	}
	var dates table.Dates
	if epoch, err := strconv.ParseFloat(text, 64); err == nil {
		// Seconds from 1973 on, and milliseconds too, never overlap before 2100.
		if epoch >= 1e11 {
			epoch /= 1000
		}
		if !(epoch >= 1e8 && epoch < 1e10) {
			return isNot(aDate)
		}
		m.at = time.Unix(int64(epoch), 0).UTC()
	} else if at, err := dates.Read(text, time.UTC); err == nil {
		m.at = at
	} else if day, err := dates.ReadDay(text); err == nil {
		m.at = day.Time()
	}
	if year := m.at.Year(); year < 1972 || year > 2098 {
		return isNot(aDate)
	}
	return nil
}

func (m moment) given() bool { return !m.at.IsZero() }

func (m moment) day() fitness.Date { return fitness.DateOf(m.at) }

// offsetFrom returns how far a wall clock is ahead of the same moment in UTC,
// or fitness.NoOffset when no zone is that far.
func (m moment) offsetFrom(utc moment) int32 {
	if !m.given() || !utc.given() {
		return fitness.NoOffset
	}
	_, written := m.at.Zone()
	gap := m.at.Sub(utc.at) + time.Duration(written)*time.Second
	offset := gap.Round(15 * time.Minute)
	if offset < -12*time.Hour || offset > 14*time.Hour || (gap-offset).Abs() > time.Minute {
		return fitness.NoOffset
	}
	return int32(offset.Seconds())
}
