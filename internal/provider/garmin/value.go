package garmin

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// These types take any JSON value, so that one odd field costs only itself.

func unquoted(raw []byte) string { return strings.Trim(string(raw), `" `) }

// number is a figure that may be null, quoted, or negative for "none". One that
// is no number is given as NaN, which every check of a range then refuses.
type number struct {
	value float64
	given bool
}

func (n *number) UnmarshalJSON(raw []byte) error {
	text := unquoted(raw)
	switch value, err := strconv.ParseFloat(text, 64); {
	case text == "null" || text == "" || text == "NaN" || value < 0:
	case err != nil || math.IsInf(value, 0):
		*n = number{math.NaN(), true}
	default:
		*n = number{value, true}
	}
	return nil
}

// nonZero takes 0 for "none" too.
func (n number) nonZero() number { return number{n.value, n.given && n.value != 0} }

// positive is for a figure that no later check would refuse.
func (n number) positive() number {
	if n.value > 0 {
		return n
	}
	return number{}
}

// over divides the figure, to change its unit.
func (n number) over(divisor float64) number { return number{n.value / divisor, n.given} }

// or returns n, or other when n is not given.
func (n number) or(other number) number {
	if n.given {
		return n
	}
	return other
}

// pointer is nil for a figure that is not given, or is no number.
func (n number) pointer() *float64 {
	if !n.given || math.IsNaN(n.value) {
		return nil
	}
	return &n.value
}

// identifier is a whole number above 0, or else empty.
type identifier string

func (id *identifier) UnmarshalJSON(raw []byte) error {
	if value, err := strconv.ParseUint(strings.TrimSuffix(unquoted(raw), ".0"), 10, 63); err == nil && value > 0 {
		*id = identifier(strconv.FormatUint(value, 10))
	}
	return nil
}

// moment is a day or a time, written out or in Unix milliseconds. It is read as
// UTC, so for a field that ends in Local it shows the wall clock.
type moment struct{ at time.Time }

func (m *moment) UnmarshalJSON(raw []byte) error {
	text := strings.TrimSuffix(strings.Replace(unquoted(raw), "T", " ", 1), "Z")
	at, err := time.Parse(time.DateTime, text)
	if err != nil {
		at, err = time.Parse(time.DateOnly, text)
	}
	if millis, notNumber := strconv.ParseFloat(text, 64); notNumber == nil && millis > 0 && millis < 1e13 {
		at, err = time.UnixMilli(int64(millis)).UTC(), nil
	}
	if err == nil && at.Year() > 1971 && at.Year() < 2099 {
		m.at = at
	}
	return nil
}

func (m moment) given() bool { return !m.at.IsZero() }

func (m moment) day() fitness.Date { return fitness.DateOf(m.at) }

// offsetFrom returns how far a wall clock is ahead of the same moment in UTC. It
// is fitness.NoOffset when no zone is, as when China's offset was added twice.
func (m moment) offsetFrom(utc moment) int32 {
	gap := m.at.Sub(utc.at)
	offset := gap.Round(15 * time.Minute)
	if !m.given() || !utc.given() || offset < -12*time.Hour || offset > 14*time.Hour || (gap-offset).Abs() > time.Minute {
		return fitness.NoOffset
	}
	return int32(offset.Seconds())
}
