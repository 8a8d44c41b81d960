package views

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

const (
	iconWhistle icon = "M9 8h12v4l-6 1.5A6 6 0 1 1 9 8zM10.5 14a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0zM14 8v2.5M9 3v2M4.5 4.5l1.2 1.5"
	iconFlag    icon = "M6 21V4M6 5h12l-3 4 3 4H6"
)

// phrase is a stretch of one of the coach's sentences.
type phrase struct {
	Text string
	// Quoted marks words that Musette did not write.
	Quoted bool
}

// phrasesOf finds the quotations in a sentence of the coach's. They are written with %q, so none can end itself early.
func phrasesOf(sentence string) (phrases []phrase) {
	for {
		start := strings.IndexByte(sentence, '"')
		quoted, err := strconv.QuotedPrefix(sentence[max(start, 0):])
		if start < 0 || err != nil {
			return append(phrases, phrase{Text: sentence})
		}
		phrases = append(phrases, phrase{Text: sentence[:start]}, phrase{quoted, true})
		sentence = sentence[start+len(quoted):]
	}
}

func weekdayLabel(day fitness.Date) string { return day.Time().Format("Monday 2 Jan") }

var isoDate = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

// withDateLabels writes the dates of a sentence as the pages do.
func withDateLabels(sentence string) string {
	return isoDate.ReplaceAllStringFunc(sentence, func(text string) string {
		day, err := fitness.ParseDate(text)
		return either(err == nil, dateLabel(day), text)
	})
}
