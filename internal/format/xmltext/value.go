package xmltext

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Number reads a finite number, or returns NaN. A comma is the decimal mark:
// programs that leak their locale into XML do not group thousands.
func Number(text string) float64 {
	number, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	if err != nil || math.IsInf(number, 0) || strings.ContainsAny(text, "xX_") {
		return math.NaN()
	}
	return number
}

var looseTime = regexp.MustCompile(`^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:T|\s+)(\d\d?):(\d\d?)(?::(\d\d?(?:[.,]\d+)?))?\s*(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?Z?)?$`)

// Time reads an ISO 8601 date and time and keeps its offset. One without a
// zone is UTC.
func Time(text string) (time.Time, bool) {
	t, err := time.ParseInLocation(time.RFC3339, text, time.UTC)
	if err != nil {
		m := looseTime.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
		if m == nil {
			return time.Time{}, false
		}
		seconds, zone := m[6], "Z"
		if seconds == "" {
			seconds = "0"
		}
		if m[7] != "" {
			zone = m[7] + ":" + (m[8] + "00")[:2]
		}
		t, err = time.ParseInLocation("2006 1 2 15 4 5 Z07:00", strings.Join([]string{m[1], m[2], m[3], m[4], m[5], seconds, zone}, " "), time.UTC)
	}
	const widestOffsetS = 14 * 3600
	_, offset := t.Zone()
	return t, err == nil && max(offset, -offset) <= widestOffsetS
}
