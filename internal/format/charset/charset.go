// Package charset turns a text file, however it was saved, into clean UTF-8.
package charset

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Decode returns data as UTF-8 with "\n" line ends, and without byte-order
// marks or control characters other than tab.
//
// The bytes count for more than declared, the encoding that the file claims
// (or ""), because editors convert a file and leave the claim. A byte that
// nothing else explains is read as Windows-1252.
func Decode(data []byte, declared string) string {
	from := wide(data)
	if from == nil && declared != "" && !utf8.Valid(data) {
		from = narrow(declared)
	}
	if from != nil {
		if decoded, err := from.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	return clean(data)
}

// wide recognises UTF-16 and UTF-32 by their mark, and UTF-16 without one by
// the zero half of its Latin letters.
func wide(data []byte) encoding.Encoding {
	var zeros [2]int
	head := data[:min(len(data), 64)]
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	onlyAt := func(half int) bool { return zeros[half] > len(head)/4 && zeros[1-half] == 0 }
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xff\xfe")), onlyAt(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")), onlyAt(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// narrow looks up a legacy encoding. It is nil for any other name.
func narrow(declared string) encoding.Encoding {
	found, err := htmlindex.Get(declared)
	if err != nil || found == encoding.Replacement {
		return nil
	}
	if name, _ := htmlindex.Name(found); strings.HasPrefix(name, "utf-") {
		return nil
	}
	return found
}

func clean(data []byte) string {
	var text strings.Builder
	text.Grow(len(data))
	for len(data) > 0 {
		plain := 0
		for plain < len(data) && (data[plain] >= ' ' && data[plain] < 0x7f || data[plain] == '\n' || data[plain] == '\t') {
			plain++
		}
		text.Write(data[:plain])
		if data = data[plain:]; len(data) == 0 {
			break
		}
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		data = data[size:]
		switch {
		case r == '\r' && (len(data) == 0 || data[0] != '\n'):
			text.WriteByte('\n')
		case r >= 0xa0 && r != '\ufeff':
			text.WriteRune(r)
		}
	}
	return text.String()
}
