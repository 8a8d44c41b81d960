package fitness

import (
	"strings"
	"unicode"
)

// Limits on text that comes from files and forms, in characters.
const (
	MaxName  = 200
	MaxNotes = 4000
)

// CleanText makes outside text safe to store and print: valid UTF-8 without
// control or direction-override characters, line breaks kept. Text longer than
// limit characters is cut and ends in an ellipsis.
func CleanText(text string, limit int) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return r
		case r == '\t':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == unicode.ReplacementChar:
			return -1
		}
		return r
	}, text))
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// CleanLine is CleanText for text of one line.
func CleanLine(text string, limit int) string {
	return CleanText(strings.Join(strings.Fields(text), " "), limit)
}

// Slug reduces text to lower-case ASCII words joined by underscores. A capital
// after a small letter starts a word, so "TrailRun" gives "trail_run".
func Slug(text string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range text {
		switch {
		case r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Join(strings.Fields(words.String()), "_")
}
