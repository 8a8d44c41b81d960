// Package ical writes a calendar of all-day events, as RFC 5545 describes it.
package ical

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
)

// ContentType is that of a calendar.
const ContentType = "text/calendar; charset=utf-8"

const (
	lineBytes = 75
	maxText   = 10_000
)

// Event takes a whole day, and leaves its time free.
type Event struct {
	// UID stays the same when the event changes, so that a calendar replaces it.
	UID                  string
	Day                  fitness.Date
	Summary, Description string
}

// Encode writes a calendar that asks to be fetched again every hour.
func Encode(name string, events []Event, now time.Time) []byte {
	var w writer
	w.lines("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Musette//Training plan//EN", "CALSCALE:GREGORIAN",
		"X-WR-CALNAME:"+escape(name), "REFRESH-INTERVAL;VALUE=DURATION:PT1H", "X-PUBLISHED-TTL:PT1H")
	for _, e := range events {
		w.lines("BEGIN:VEVENT", "UID:"+escape(e.UID), "DTSTAMP:"+now.UTC().Format("20060102T150405Z"),
			"DTSTART;VALUE=DATE:"+e.Day.Time().Format("20060102"), "DTEND;VALUE=DATE:"+(e.Day+1).Time().Format("20060102"), "SUMMARY:"+escape(e.Summary))
		if e.Description != "" {
			w.lines("DESCRIPTION:" + escape(e.Description))
		}
		w.lines("TRANSP:TRANSPARENT", "END:VEVENT")
	}
	w.lines("END:VCALENDAR")
	return w.Bytes()
}

func escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\n", `\n`, "\u2028", `\n`, "\u2029", `\n`).Replace(fitness.CleanText(text, maxText))
}

type writer struct{ bytes.Buffer }

// lines folds each line, between characters.
func (w *writer) lines(lines ...string) {
	for _, line := range lines {
		for len(line) > lineBytes {
			cut := lineBytes
			for !utf8.RuneStart(line[cut]) {
				cut--
			}
			w.WriteString(line[:cut] + "\r\n")
			line = " " + line[cut:]
		}
		w.WriteString(line + "\r\n")
	}
}
