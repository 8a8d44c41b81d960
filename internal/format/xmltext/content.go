package xmltext

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"
)

// maxText is how many bytes of one element's text are kept.
const maxText = 64 << 10

// Text reads the current element as prose. Markup inside it is left out, and
// need not be balanced. Text whose end tag is missing is dropped.
func (r *Reader) Text() string {
	var text strings.Builder
	for {
		t, own := r.peek(), r.open[len(r.open)-1]
		// A bare "<" before a letter starts a tag that swallows the real end tag.
		if end := strings.LastIndex(t.raw, "</"); t.kind == html.StartTagToken && end > 0 && strings.EqualFold(localName(t.raw[end:]), own) {
			text.WriteString(unescape(t.raw[:end]))
			t.kind, t.Name = html.EndTagToken, own
		}
		switch {
		case t.kind == html.EndTagToken && t.Name == own:
			r.next()
			return norm.NFC.String(strings.TrimSpace(text.String()))
		case t.kind == html.ErrorToken, t.kind == html.EndTagToken && slices.Contains(r.open, t.Name):
			r.next()
			return ""
		case t.kind == html.StartTagToken && slices.Contains(r.records, t.Name):
			r.abandon("<%s> is never closed")
			return ""
		case text.Len() > maxText:
		case t.kind == html.TextToken:
			text.WriteString(unescape(t.raw))
		case t.Name == "br", t.Name == "p" && t.kind == html.EndTagToken:
			text.WriteByte('\n')
		}
		r.held = false
	}
}

// Value reads the current element as one machine-written value, such as a
// number or a time. It is "" when the element is damaged.
func (r *Reader) Value() string {
	value := ""
	r.leaves(Element{}, func(leaf Element, text string) bool {
		if leaf.Name == "" {
			value = text
		}
		return true
	})
	return value
}

// Leaves yields each innermost element below the current one, with its value.
// A <Value> stands for its parent: <HeartRateBpm><Value>140 is "heartratebpm".
// Damaged and empty elements are left out.
func (r *Reader) Leaves() iter.Seq2[Element, string] {
	return func(yield func(Element, string) bool) { r.leaves(Element{}, yield) }
}

func (r *Reader) leaves(self Element, yield func(Element, string) bool) bool {
	value, leaf, faults, depth := "", true, r.faults, len(r.open)
	for t := r.next(); t != nil; t = r.next() {
		if len(r.open) == depth {
			// Comments and CDATA split a value; nothing sound splits it often.
			if leaf && len(value) < 256 && (value != "" || strings.TrimSpace(t.raw) != "") {
				value += unescape(t.raw)
			}
			continue
		}
		child := t.Element
		if leaf = false; child.Name == "value" {
			child = self
		}
		if !r.leaves(child, yield) {
			return false
		}
	}
	if value = strings.TrimSpace(value); !leaf || value == "" || r.faults != faults {
		return true
	}
	return yield(self, value)
}

// reference needs its semicolon, so that "Q&notes" stays as it is.
var reference = regexp.MustCompile(`&(#[0-9]+|#[xX][0-9a-fA-F]+|[a-zA-Z]+[0-9]*);`)

func unescape(raw string) string {
	if inside, ok := strings.CutPrefix(raw, "<![CDATA["); ok {
		return strings.TrimSuffix(inside, "]]>")
	}
	if !strings.Contains(raw, "&") {
		return raw
	}
	return reference.ReplaceAllStringFunc(raw[:min(len(raw), maxText)], html.UnescapeString)
}
