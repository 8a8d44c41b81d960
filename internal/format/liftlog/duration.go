package liftlog

import (
	"regexp"
	"strconv"
	"time"

	"github.com/musette/musette/internal/format/table"
)

// maxWorkoutS is a year: a timer left running is kept, a corrupt number is not.
const maxWorkoutS = 366 * 24 * 60 * 60

// The ways to write a duration. Each captures hours, minutes and seconds.
var (
	inWords = regexp.MustCompile(`(?i)^(?:(\d{1,5})[\s\pZ]*(?:h|hrs?|hours?|std|u|uur)\.?[\s\pZ]*)?` +
		`(?:(\d{1,5})[\s\pZ]*(?:m|mins?|minutes?)\.?[\s\pZ]*)?(?:(\d{1,5})[\s\pZ]*(?:s|secs?|seconds?|sek|seg)\.?)?$`)
	asClock = regexp.MustCompile(`^(\d{1,5}):([0-5]\d):([0-5]\d)$`)
)

// readDuration returns the seconds that a row's workout lasted, or 0 when it does not say.
func (l *logbook) readDuration(cells *table.Cells, start time.Time) (seconds float64) {
	from := l.duration
	switch {
	case !cells.Empty(l.end):
		from = l.end
		if seconds = cells.Time(l.end, l.zone).Sub(start).Seconds(); seconds < 0 {
			cells.Fail(l.end, "is before the start")
		}
	case cells.Empty(l.duration):
	case l.duration.Unit != "":
		seconds = cells.Number(l.duration)
	default:
		parts := inWords.FindStringSubmatch(cells.Text(l.duration))
		if parts == nil {
			parts = asClock.FindStringSubmatch(cells.Text(l.duration))
		}
		if parts == nil {
			cells.Fail(l.duration, "is not written like 1h 5m")
			return 0
		}
		for _, digits := range parts[1:] {
			n, _ := strconv.Atoi(digits) // a part that is left out is 0
			seconds = seconds*60 + float64(n)
		}
	}
	if seconds > maxWorkoutS {
		cells.Fail(from, "is out of range")
	}
	return seconds
}
