package autoexport

import (
	"errors"
	"io"
	"iter"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
	"github.com/musette/musette/internal/format/xmltext"
)

// maxToken bounds one string or number, in bytes, and with it the decoder's buffer.
const maxToken = 4 << 20

// walker reads JSON value by value. A value of another shape than the one
// asked for is skipped. After the first error, everything reads as empty.
type walker struct {
	decoder *jsontext.Decoder
	from    io.Reader
	read    int64
	// failure is the reader's own error, and err any error.
	failure, err error
	clock        healthkit.Clock
}

func newWalker(from io.Reader) *walker {
	w := &walker{from: from}
	w.decoder = jsontext.NewDecoder(w, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return w
}

// Read feeds the decoder. Control bytes, which JSON forbids, become spaces.
func (w *walker) Read(p []byte) (int, error) {
	if w.read-w.decoder.InputOffset() > maxToken {
		w.failure = fitness.Errorf(fitness.Invalid, "byte %d: a value is longer than %d MB", w.decoder.InputOffset()+1, maxToken>>20)
		return 0, w.failure
	}
	n, err := w.from.Read(p)
	for i, c := range p[:n] {
		if c < ' ' {
			p[i] = ' '
		}
	}
	if w.read += int64(n); err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

func (w *walker) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// check words a decoder's error. Its own message may quote a health value.
func (w *walker) check(err error) {
	switch syntax, _ := errors.AsType[*jsontext.SyntacticError](err); {
	case err == nil:
	case w.failure != nil:
		w.fail(w.failure)
	case syntax == nil, errors.Is(err, io.ErrUnexpectedEOF):
		w.fail(fitness.Errorf(fitness.Invalid, "it ends in the middle of its JSON"))
	case syntax.JSONPointer == "":
		w.fail(fitness.Errorf(fitness.Invalid, "byte %d: it is not valid JSON", syntax.ByteOffset+1))
	default:
		w.fail(fitness.Errorf(fitness.Invalid, "byte %d: it is not valid JSON, near %s",
			syntax.ByteOffset+1, fitness.CleanLine(string(syntax.JSONPointer)+"/", 80)))
	}
}

// more reports whether another document follows.
func (w *walker) more() bool {
	if w.err == nil && w.decoder.PeekKind() == 0 {
		if _, err := w.decoder.ReadToken(); w.failure != nil || !errors.Is(err, io.EOF) {
			w.check(err)
		}
		return false
	}
	return w.err == nil
}

// kind is the first byte of the next value, with '0' for any number and 0 after an error.
func (w *walker) kind() jsontext.Kind {
	if w.err != nil {
		return 0
	}
	kind := w.decoder.PeekKind()
	if kind == 0 {
		w.token()
		w.check(io.ErrUnexpectedEOF)
	}
	return kind
}

func (w *walker) token() jsontext.Token {
	token, err := w.decoder.ReadToken()
	if w.check(err); err != nil {
		return jsontext.Null
	}
	return token
}

func (w *walker) skip() {
	if w.err == nil {
		w.check(w.decoder.SkipValue())
	}
}

// offset is the place in the text, for telling whether a value has been read.
func (w *walker) offset() int64 { return w.decoder.InputOffset() }

// members yields an object's keys, in lower case. A value that the loop
// leaves unread is skipped. The loop must run to its end.
func (w *walker) members() iter.Seq[string] {
	return func(yield func(string) bool) {
		if w.kind() != '{' {
			w.skip()
			return
		}
		for w.token(); w.kind() == '"'; {
			key := strings.ToLower(w.text())
			before := w.offset()
			if !yield(key) {
				return
			}
			if w.offset() == before {
				w.skip()
			}
		}
		if w.err == nil {
			w.token()
		}
	}
}

// items yields the number, from 1, of each item of an array that is not null,
// as members does. An object stands for an array that holds only it.
func (w *walker) items() iter.Seq[int] {
	return func(yield func(int) bool) {
		item := func(number int) bool {
			before := w.offset()
			if w.kind() != 'n' && w.err == nil && !yield(number) {
				return false
			}
			if w.offset() == before {
				w.skip()
			}
			return true
		}
		switch w.kind() {
		case '{':
			item(1)
		case '[':
			w.token()
			for number := 1; w.kind() != ']' && w.err == nil; number++ {
				if !item(number) {
					return
				}
			}
			if w.err == nil {
				w.token()
			}
		default:
			w.skip()
		}
	}
}

// text reads a string, a number or a boolean as text; anything else is "".
func (w *walker) text() string {
	const longest = 1024
	switch w.kind() {
	case '"', '0', 't', 'f':
		if token := w.token(); w.err == nil {
			text := token.String()
			if len(text) > longest {
				text = strings.Clone(text[:longest])
			}
			return strings.TrimSpace(text)
		}
	default:
		w.skip()
	}
	return ""
}

// number reads a number, which may be in a string, or returns NaN.
func (w *walker) number() float64 {
	if text := w.text(); text != "" {
		return xmltext.Number(text)
	}
	return math.NaN()
}

// time reads a date, a bare day as its midnight, or Unix seconds. The result
// is zero when it is none of these.
func (w *walker) time() healthkit.Time {
	text := w.text()
	t, ok := w.clock.Exact([]byte(text))
	if !ok {
		t, ok = healthkit.ParseTime(text)
	}
	if !ok {
		t, ok = healthkit.ParseTime(text + " 00:00Z")
	}
	if !ok {
		// Smaller numbers may count from Apple's own epoch, 2001.
		const earliest, latest = 1.2e9, 4e9
		seconds := xmltext.Number(text)
		if !(seconds > earliest && seconds < latest) {
			return healthkit.Time{}
		}
		t = healthkit.Time{Unix: int64(seconds), OffsetS: fitness.NoOffset}
	}
	return t
}
