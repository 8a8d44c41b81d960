package privacy

import (
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

const (
	// maxText is in bytes. Anything longer is a file or a dump.
	maxText = 2048
	removed = "[removed]"
)

var (
	privateText = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`[a-z][a-z0-9+.-]*://\S+`, `\bdata:\S+,\S+`, `\S*[?&][\w.-]+=\S+`, // links
		`[^\s@]+(@|%40)[^\s@]+\.\S+`,
		`\B/[\w.-]+/\S+`, `\b[a-z]:\\\S+`, // paths
		`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`, `\b[0-9a-f]{2}(:[0-9a-f]{2}){5}\b`,
		`\beyJ[\w-]+\.\S+`, `[a-z0-9]{32,}`, // tokens
		`\w*(token|password|secret|signature|serial|api_?key|name|birthday)\w*["']?\s*[:=]\s*[^,;\n]+`,
		`\b(bearer|token|serial|user|athlete|account|device|pod)([ _]?id)?["':=#\s]+\S*\d\S{3,}`,
	}, "|"))
	// placeText is two decimals fine enough to find a street, or one with its name.
	placeText = regexp.MustCompile(`(?i)-?\d{1,3}\.\d{3,}°?\s*[NS]?[,;\s]\s*-?\d{1,3}\.\d{3,}|\b(lat|lon|lng)(g|itude|gitude)?["':=\s]+-?\d[\d.]*`)
)

// Text returns free text with links, e-mail addresses, ids, tokens and
// coordinates replaced, or "" if nothing else is left. It cannot know a name
// in a sentence for what it is.
func (r Rules) Text(text string) string {
	if len(text) > maxText {
		return ""
	}
	text = fitness.CleanText(text, maxText)
	// Most texts are single words, which spares the search.
	if len(text) < 32 && !strings.ContainsAny(text, " \n:=#@%./'\"") {
		return text
	}
	text = privateText.ReplaceAllLiteralString(text, removed)
	if !r.Location {
		text = placeText.ReplaceAllLiteralString(text, removed)
	}
	if text == removed {
		return ""
	}
	return text
}
