// Package xmltext reads XML as devices and apps write it, which is often not
// well formed. It ignores namespaces and letter case, never expands a declared
// entity, and carries on after a broken tag or up to a sudden end.
package xmltext

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/charset"
)

const (
	maxDepth = 64
	// maxToken bounds one tag or text, in bytes; some apps embed pictures.
	maxToken = 16 << 20
)

// Element is the start of an element.
type Element struct {
	// Name is in lower case and has no prefix.
	Name string
	// Spelling is Name in the file's own letter case.
	Spelling string
	Line     int
}

// Reader walks a document from start to end. Children, Leaves, Text, Number
// and Attr act on the element that was yielded last.
//
// It rests on the HTML tokenizer because encoding/xml gives up for good at the
// first fault, even when it is not strict.
type Reader struct {
	tokens  *html.Tokenizer
	rest    string
	line    int
	records []string
	names   map[string]string

	token token
	// held means that token has been looked at but not used yet.
	held  bool
	open  []string
	attrs []attribute

	faults int
	damage error
}

type token struct {
	kind html.TokenType
	raw  string
	Element
}

type attribute struct{ name, value string }

var declaration = regexp.MustCompile(`<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

// NewReader starts on a whole file. Records are the lower-case names of the
// format's structure, which never stand inside themselves or inside text: one
// of them shows where a missing end tag belongs.
func NewReader(data []byte, records ...string) *Reader {
	declared := ""
	if match := declaration.FindSubmatch(data[:min(len(data), 1024)]); match != nil {
		declared = string(match[1])
	}
	text := charset.Decode(data, declared)
	tokens := html.NewTokenizer(strings.NewReader(text))
	tokens.AllowCDATA(true)
	tokens.SetMaxBuf(maxToken)
	return &Reader{tokens: tokens, rest: text, line: 1, records: records, names: map[string]string{}}
}

// Root returns the Name of the first element, or "" when there is none. The
// start of a file is enough.
func Root(head []byte) string {
	r := NewReader(head)
	for {
		t := r.peek()
		r.held = false
		switch {
		case t.kind == html.StartTagToken, t.kind == html.SelfClosingTagToken:
			return t.Name
		case t.kind == html.ErrorToken:
			// A root tag can be longer than the head.
			if tag := strings.TrimSpace(t.raw + r.rest); strings.HasPrefix(tag, "<") {
				return strings.ToLower(localName(tag))
			}
			return ""
		case t.kind == html.TextToken && strings.Trim(t.raw, " \t\n\u00a0]>") != "":
			return ""
		}
	}
}

// Damage is an Invalid error for the first fault in the document's structure
// so far, such as a missing end. It is nil for a sound document.
func (r *Reader) Damage() error { return r.damage }

// Faults counts the faults so far, so that a caller can tell which part has one.
func (r *Reader) Faults() int { return r.faults }

func (r *Reader) fault(format, name string) {
	if r.faults++; r.damage == nil {
		r.damage = fitness.Errorf(fitness.Invalid, "line %d: "+format, r.token.Line, fitness.CleanLine(name, 40))
	}
}

func (r *Reader) peek() *token {
	if r.held {
		return &r.token
	}
	kind := r.tokens.Next()
	size := min(len(r.tokens.Raw()), len(r.rest))
	r.token, r.held = token{kind: kind, raw: r.rest[:size], Element: Element{Line: r.line}}, true
	r.rest = r.rest[size:]
	r.line += strings.Count(r.token.raw, "\n")
	if kind == html.StartTagToken || kind == html.SelfClosingTagToken || kind == html.EndTagToken {
		r.tokens.NextIsNotRawText() // <title> and <style> mean nothing special here
		r.token.Spelling = localName(r.token.raw)
		r.token.Name = r.lower(r.token.Spelling)
	}
	return &r.token
}

func localName(tag string) string {
	start := 1
	for i := 1; i < len(tag); i++ {
		switch c := tag[i]; {
		case c == ':', c == '/' && i == 1:
			start = i + 1
		case c <= ' ', c == '/', c == '>':
			return tag[start:i]
		}
	}
	return tag[start:]
}

// lower saves an allocation per tag, as a file repeats a few dozen names.
func (r *Reader) lower(spelling string) string {
	name, ok := r.names[spelling]
	if !ok {
		if name = strings.ToLower(spelling); len(r.names) < 1000 {
			r.names[spelling] = name
		}
	}
	return name
}

// next uses up and returns the next start tag or text inside the innermost
// open element. When that element ends, next closes it and returns nil.
func (r *Reader) next() *token {
	for {
		t, depth := r.peek(), len(r.open)
		switch t.kind {
		case html.TextToken:
			r.held = false
			return t
		case html.StartTagToken, html.SelfClosingTagToken:
			if slices.Contains(r.open, t.Name) && slices.Contains(r.records, t.Name) {
				return r.abandon("<%s> is never closed")
			}
			if depth == maxDepth {
				r.fault("<%s> is nested too deeply", t.Spelling)
				t.kind = html.ErrorToken
				continue
			}
			r.enter(t)
			return t
		case html.EndTagToken:
			if depth > 0 && r.open[depth-1] == t.Name {
				r.open, r.held = r.open[:depth-1], false
				return nil
			}
			if slices.Contains(r.open, t.Name) {
				return r.abandon("<%s> is never closed")
			}
			r.fault("</%s> closes nothing", t.Spelling)
		case html.ErrorToken:
			return r.abandon("the file ends inside <%s>")
		}
		r.held = false
	}
}

// abandon closes the innermost element, whose end tag is missing.
func (r *Reader) abandon(cause string) *token {
	if last := len(r.open) - 1; last >= 0 {
		r.fault(cause, r.open[last])
		r.open = r.open[:last]
	}
	return nil
}

func (r *Reader) enter(t *token) {
	r.open, r.attrs, r.held = append(r.open, t.Name), r.attrs[:0], false
	for more := strings.Contains(t.raw, "="); more; {
		var name, value []byte
		name, value, more = r.tokens.TagAttr()
		r.attrs = append(r.attrs, attribute{string(name), string(value)})
	}
	if t.kind == html.SelfClosingTagToken {
		t.kind, r.held = html.EndTagToken, true
	}
}

// leave skips to the end of every element deeper than depth.
func (r *Reader) leave(depth int) {
	for len(r.open) > depth {
		r.next()
	}
}

// Children yields the elements directly inside the current one, or at first
// those at the top of the document. What the loop leaves unread is skipped.
func (r *Reader) Children() iter.Seq[Element] {
	return func(yield func(Element) bool) {
		depth := len(r.open)
		for t := r.next(); t != nil; t = r.next() {
			if t.kind == html.TextToken && len(r.open) == depth {
				continue
			}
			if !yield(t.Element) {
				return
			}
			r.leave(depth)
		}
	}
}

// Attr returns an attribute by its lower-case name, with any prefix, or "".
// Call it before reading the element's content.
func (r *Reader) Attr(name string) string {
	for _, a := range r.attrs {
		if a.name[strings.LastIndexByte(a.name, ':')+1:] == name {
			return strings.TrimSpace(a.value)
		}
	}
	return ""
}
