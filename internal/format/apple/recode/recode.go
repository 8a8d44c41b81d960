// Package recode turns text of any size into UTF-8 as it streams.
package recode

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// UTF8 returns r without its byte-order mark, and converted if it is UTF-16 or
// UTF-32. Other bytes pass unchecked. An error is r's own.
func UTF8(r io.Reader) (io.Reader, error) {
	// io.ReadFull would hide whether a short read was r's end or its failure.
	head, err := io.ReadAll(io.LimitReader(r, 4))
	if err != nil {
		return nil, err
	}
	after := func(mark string) io.Reader {
		return io.MultiReader(bytes.NewReader(bytes.TrimPrefix(head, []byte(mark))), r)
	}
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	zeroHalf := func(i int) bool {
		return len(head) == 4 && head[i] == 0 && head[i+2] == 0 && head[1-i] != 0 && head[3-i] != 0
	}
	switch {
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM).NewDecoder().Reader(after("\xff\xfe\x00\x00")), nil
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM).NewDecoder().Reader(after("\x00\x00\xfe\xff")), nil
	case starts("\xff\xfe"), zeroHalf(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Reader(after("\xff\xfe")), nil
	case starts("\xfe\xff"), zeroHalf(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Reader(after("\xfe\xff")), nil
	}
	return after("\xef\xbb\xbf"), nil
}
