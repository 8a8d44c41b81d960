package apple

import (
	"bytes"
	"errors"
	"io"
)

const (
	// window is read at a time, and is the longest that a tag may be.
	window = 256 << 10
	// maxAttributes is far above any element's, and bounds the cost of a fault.
	maxAttributes = 64
)

// scanner finds the tags of an XML stream without copying or allocating. It
// checks no nesting and skips text, comments and declarations, so a broken
// DTD does no harm, and a broken tag costs only itself.
type scanner struct {
	from io.Reader
	buf  []byte
	pos  int
	// err is why there is no more to read: io.EOF, or the reader's failure.
	err error
	// lines counts the line ends before buf[counted].
	lines, counted int

	// The rest is the current tag, and lasts until the next.
	start   int
	element element
	name    extent
	shape   shape
	present uint64
	values  [attributeCount]extent
	// follows is the attribute that last came first, or after another one.
	follows [elementCount][attributeCount]attribute
}

type extent struct{ from, to int }

type shape int

const (
	opening shape = iota
	// empty is a tag that closes itself.
	empty
	closing
	broken
	// partial is a tag that runs past what has been read.
	partial
)

func newScanner(from io.Reader) *scanner {
	return &scanner{from: from, buf: make([]byte, 0, window)}
}

// failure is the reader's error, if it did not just end.
func (s *scanner) failure() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// line is where the current tag starts.
func (s *scanner) line() int {
	s.countLines(s.start)
	return s.lines + 1
}

func (s *scanner) countLines(to int) {
	if to > s.counted {
		s.lines += bytes.Count(s.buf[s.counted:to], []byte{'\n'})
		s.counted = to
	}
}

// fill drops what lies before pos and reads on, and reports whether it got more.
func (s *scanner) fill() bool {
	if s.err != nil {
		return false
	}
	s.countLines(s.pos)
	kept := copy(s.buf, s.buf[s.pos:])
	s.pos, s.counted = 0, 0
	s.buf, s.err = readOn(s.from, s.buf[:kept])
	return len(s.buf) > kept
}

// next moves to the next tag, and reports false at the end.
func (s *scanner) next() bool {
	for {
		// Only a line end and an indent lie between most tags.
		for s.pos < len(s.buf) && s.buf[s.pos] != '<' {
			s.pos++
		}
		if len(s.buf)-s.pos < len("<![CDATA[") && s.fill() {
			continue
		}
		rest := s.buf[s.pos:]
		switch {
		case len(rest) < 2:
			return false
		case rest[1] == '/' || isLetter(rest[1]):
			if s.tag() {
				return true
			}
		case bytes.HasPrefix(rest, []byte("<!--")):
			s.skipPast("-->")
		case bytes.HasPrefix(rest, []byte("<![CDATA[")):
			s.skipPast("]]>")
		default:
			s.pos++
		}
	}
}

func (s *scanner) skipPast(end string) {
	for {
		if i := bytes.Index(s.buf[s.pos:], []byte(end)); i >= 0 {
			s.pos += i + len(end)
			return
		}
		if s.pos = max(s.pos, len(s.buf)-len(end)); !s.fill() {
			s.pos = len(s.buf)
			return
		}
	}
}

// tag reads the tag at pos. It reports false when next must look again.
func (s *scanner) tag() bool {
	s.start = s.pos
	var end int
	s.shape, end = s.parse()
	if s.shape == partial {
		if s.pos > 0 && s.err == nil {
			s.fill()
			return false
		}
		if s.err != nil && bytes.IndexByte(s.buf[s.pos+1:], '<') < 0 { // the file ends here
			s.pos = len(s.buf)
			return false
		}
		s.shape = broken
	}
	if s.shape == broken {
		end = s.pos + 1
	}
	s.pos = end
	return true
}

// parse returns the shape of the tag at pos, and where it ends.
func (s *scanner) parse() (shape, int) {
	b, i, found := s.buf, s.pos+1, opening
	if b[i] == '/' {
		i, found = i+1, closing
	}
	s.name, i = nameAt(b, i)
	s.element, s.present = elementNamed(b[s.name.from:s.name.to]), 0
	follows, previous := &s.follows[s.element], otherAttribute
	for range maxAttributes {
		// A file keeps to one order and spelling, so the last one is tried first.
		attr, quote := follows[previous], byte('"')
		if usual := usualSpellings[attr]; len(b)-i > len(usual) && string(b[i:i+len(usual)]) == usual {
			i += len(usual)
		} else {
			switch i = skipSpace(b, i); {
			case i < len(b) && b[i] == '>':
				return found, i + 1
			case i+1 >= len(b):
				return partial, 0
			case b[i] == '/' && b[i+1] == '>' && found == opening:
				return empty, i + 2
			}
			var name extent
			name, i = nameAt(b, i)
			equals := skipSpace(b, i)
			switch i = skipSpace(b, equals+1); {
			case i >= len(b):
				return s.unfinished(equals), 0
			case name.from == name.to || b[equals] != '=':
				return broken, 0
			}
			attr = attributeNamed(b[name.from:name.to])
			follows[previous], previous = attr, attr
			if quote = b[i]; quote != '"' && quote != '\'' {
				from := i
				for i < len(b) && b[i] > ' ' && b[i] != '>' && b[i] != '<' && !bytes.HasPrefix(b[i:], []byte("/>")) {
					i++
				}
				s.set(attr, extent{from, i})
				continue
			}
			i++
		}
		size := bytes.IndexByte(b[i:], quote)
		if size < 0 || i+size+1 == len(b) {
			return partial, 0
		}
		s.set(attr, extent{i, i + size})
		// Anything else after a quote shows that it was not this value's.
		if i, previous = i+size+1, attr; b[i] > ' ' && b[i] != '/' && b[i] != '>' {
			return broken, 0
		}
	}
	return broken, 0
}

// unfinished judges a tag whose attribute has a name and then nothing but,
// perhaps, the byte at i.
func (s *scanner) unfinished(i int) shape {
	if i < len(s.buf) && s.buf[i] != '=' {
		return broken
	}
	return partial
}

func (s *scanner) set(attr attribute, value extent) {
	if attr == attrStartDate && s.has(attrStartDate) && !s.has(attrEndDate) {
		attr = attrEndDate // iOS 16 writes startDate twice
	}
	s.values[attr] = value
	s.present |= 1 << attr
}

func (s *scanner) has(attr attribute) bool { return s.present&(1<<attr) != 0 }

// raw returns an attribute as it is written, or nil.
func (s *scanner) raw(attr attribute) []byte {
	if !s.has(attr) {
		return nil
	}
	return s.buf[s.values[attr].from:s.values[attr].to]
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// nameAt returns the name that starts at i, without its prefix, and its end.
func nameAt(b []byte, i int) (extent, int) {
	from := i
	for ; i < len(b); i++ {
		switch c := b[i]; {
		case isLetter(c):
		case c == ':':
			from = i + 1
		case c <= ' ', c == '=', c == '/', c == '>', c == '<', c == '"', c == '\'':
			return extent{from, i}, i
		}
	}
	return extent{from, i}, i
}

// skipSpace skips white space and control bytes.
func skipSpace(b []byte, i int) int {
	for i < len(b) && b[i] <= ' ' {
		i++
	}
	return i
}
