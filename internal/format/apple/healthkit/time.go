package healthkit

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/musette/musette/internal/fitness"
)

// TimeExample shows, in messages, how a date is written.
const TimeExample = "2025-03-04 07:00:00 +0100"

// Time is an instant as a file wrote it.
type Time struct {
	Unix int64
	// OffsetS is the written offset, or fitness.NoOffset for a "Z".
	OffsetS int32
}

// Clock is the written date and time, as seconds since 1970.
func (t Time) Clock() int64 {
	if t.OffsetS == fitness.NoOffset {
		return t.Unix
	}
	return t.Unix + int64(t.OffsetS)
}

// UTC returns the instant.
func (t Time) UTC() time.Time { return time.Unix(t.Unix, 0).UTC() }

// Clock reads dates, and remembers the last day since the next is mostly the
// same. The zero value is ready.
type Clock struct {
	day      [10]byte
	midnight int64
	known    bool
}

// Exact reads a date of exactly the shape of TimeExample, without allocating.
func (c *Clock) Exact(b []byte) (Time, bool) {
	if len(b) != len(TimeExample) || b[10] != ' ' || b[13] != ':' || b[16] != ':' || b[19] != ' ' || b[20] != '+' && b[20] != '-' {
		return Time{}, false
	}
	if day := [10]byte(b); !c.known || day != c.day {
		century, year := pair(b[0], b[1]), pair(b[2], b[3])
		midnight, ok := dayStart(100*century+year, pair(b[5], b[6]), pair(b[8], b[9]))
		if !ok || century > 99 || year > 99 || b[4] != '-' || b[7] != '-' {
			return Time{}, false
		}
		c.day, c.midnight, c.known = day, midnight, true
	}
	return instant(c.midnight, pair(b[11], b[12]), pair(b[14], b[15]), pair(b[17], b[18]), b[20] == '-', pair(b[21], b[22]), pair(b[23], b[24]))
}

// pair reads two digits, and gives 100 for anything else.
func pair(tens, ones byte) int {
	if tens -= '0'; tens > 9 || ones-'0' > 9 {
		return 100
	}
	return int(tens)*10 + int(ones-'0')
}

func dayStart(year, month, day int) (int64, bool) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t.Unix(), int(t.Month()) == month && t.Day() == day
}

func instant(midnight int64, hour, minute, second int, west bool, zoneHour, zoneMinute int) (Time, bool) {
	offset := zoneHour*3600 + zoneMinute*60
	if west {
		offset = -offset
	}
	return Time{midnight + int64(hour*3600+minute*60+second-offset), int32(offset)},
		hour < 24 && minute < 60 && second < 60 && zoneHour <= 14 && zoneMinute < 60
}

var looseTime = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:T|,?\s+)(上午|下午|午前|午後|오전|오후)?\s*` +
	`(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?\s*(?:([AP])\.?\s*M\.?)?\s*(Z|UTC|GMT)?(?:([+-])(\d\d?)(?::?(\d\d))?)?$`)

// ParseTime reads a date in any spelling that starts with the year and ends
// with the zone: ISO 8601, or with a 12-hour clock as some phones write it.
func ParseTime(text string) (Time, bool) {
	if t, ok := new(Clock).Exact([]byte(text)); ok || len(text) > 80 {
		return t, ok
	}
	text = strings.ToUpper(strings.TrimSpace(norm.NFKC.String(text)))
	m := looseTime.FindStringSubmatch(strings.ReplaceAll(text, "−", "-"))
	if m == nil || m[9] == "" && m[10] == "" {
		return Time{}, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // a part that is left out is 0
		return n
	}
	hour := number(5)
	switch half := m[4] + m[8]; {
	case half == "" || hour > 12:
	case half == "P", half == "下午", half == "午後", half == "오후":
		hour = hour%12 + 12
	default:
		hour %= 12
	}
	midnight, isDay := dayStart(number(1), number(2), number(3))
	t, ok := instant(midnight, hour, number(6), number(7), m[10] == "-", number(11), number(12))
	if m[10] == "" {
		t.OffsetS = fitness.NoOffset
	}
	return t, ok && isDay
}

// Believable reports whether a workout can have lasted from start to end: in
// the years 1971 to 2099, and for at most a month.
func Believable(start, end Time) bool {
	const day, year = 86400, 365 * 86400
	return start.Unix >= year && start.Unix <= end.Unix && end.Unix <= 130*year && end.Unix-start.Unix <= 31*day
}
