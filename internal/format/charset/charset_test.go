package charset_test

import (
	"testing"

	"github.com/musette/musette/internal/format/charset"
)

func TestDecode(t *testing.T) {
	for name, c := range map[string]struct{ data, declared, want string }{
		"UTF-8 with a mark":         {"\xef\xbb\xbfcafé", "", "café"},
		"UTF-8 declared as Latin-1": {"café", "ISO-8859-1", "café"},
		"UTF-8 declared as UTF-16":  {"caf\xe9", "UTF-16", "café"},
		"Latin-1":                   {"caf\xe9", "ISO-8859-1", "café"},
		"Cyrillic":                  {"\xe1\xe5\xe3", "windows-1251", "бег"},
		"undeclared Windows-1252":   {"\x80 caf\xe9", "", "€ café"},
		"one bad byte in UTF-8":     {"é \xe9", "UTF-8", "é é"},
		"unknown declaration":       {"caf\xe9", "klingon", "café"},
		"UTF-16 little endian":      {"\xff\xfea\x00\xe9\x00", "", "aé"},
		"UTF-16 big endian":         {"\xfe\xff\x00a\x00\xe9", "", "aé"},
		"UTF-16 without a mark":     {"a\x00\xe9\x00\x31\x04", "", "aéб"},
		"UTF-32":                    {"\xff\xfe\x00\x00\x31\x04\x00\x00", "", "б"},
		"line ends":                 {"a\r\nb\rc\nd\r", "", "a\nb\nc\nd\n"},
		"control characters":        {"one\x00 two\x1b\x7f\u0085\tthree", "", "one two\tthree"},
	} {
		if got := charset.Decode([]byte(c.data), c.declared); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
