package ical_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/ical"
)

func TestEscapingAndFolding(t *testing.T) {
	now := time.Date(2026, 12, 31, 23, 30, 0, 0, time.FixedZone("", -3600))
	long := strings.Repeat("é走🏃", 40)
	text := string(ical.Encode("Plan", []ical.Event{
		{UID: "a@musette", Day: fitness.DateOf(now), Summary: "Run, then; a\\b\r\nEND:VEVENT", Description: long},
	}, now))
	for line := range strings.SplitSeq(text, "\r\n") {
		if len(line) > 75 || !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n") {
			t.Errorf("bad line %q", line)
		}
	}
	want := strings.Join([]string{
		"BEGIN:VEVENT", "UID:a@musette", "DTSTAMP:20270101T003000Z", "DTSTART;VALUE=DATE:20261231", "DTEND;VALUE=DATE:20270101",
		`SUMMARY:Run\, then\; a\\b\nEND:VEVENT`, "DESCRIPTION:" + long, "TRANSP:TRANSPARENT", "END:VEVENT", "END:VCALENDAR", "",
	}, "\r\n")
	if unfolded := strings.ReplaceAll(text, "\r\n ", ""); !strings.HasPrefix(unfolded, "BEGIN:VCALENDAR\r\nVERSION:2.0\r\n") || !strings.HasSuffix(unfolded, want) {
		t.Error(unfolded)
	}
}
