// Package table reads CSV as people and spreadsheets save it: in any encoding,
// with any separator, under a title, and with their own numbers and dates.
package table

import (
	"bufio"
	"encoding/csv"
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/charset"
)

const (
	// maxPreamble is how many lines may stand above the header.
	maxPreamble = 30
	// maxRow is the size of the longest row, in bytes.
	maxRow = 256 << 10
	// maxMisquoted is how many rows with stray quotes are read twice.
	maxMisquoted = 1000
)

// Table is a header and the rows below it.
type Table struct {
	// Header holds the column names as Fold gives them.
	Header []string

	body      string
	firstLine int
	separator rune
}

// Row is one record of a table.
type Row struct {
	// Line is where the row starts, counted from 1.
	Line int
	// Err is an Invalid error, naming the line, when the cells cannot be
	// matched to the columns. The row then has none.
	Err   error
	cells []string
}

// Cell returns a column's text without the space around it. It is "" for a
// column that the row lacks, such as -1.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return norm.NFC.String(strings.TrimSpace(r.cells[column]))
}

// Find looks near the top of data for the row that isHeader accepts, under
// each separator in turn. The start of a file is enough to find it.
func Find(data []byte, isHeader func(names []string) bool) (Table, bool) {
	rest := charset.Decode(data, "")
	buffer := bufio.NewReader(nil)
	for line := 1; line <= maxPreamble+1 && rest != ""; line++ {
		var text string
		text, rest, _ = strings.Cut(rest, "\n")
		for _, separator := range ",;\t|" {
			if len(text) > maxRow || !strings.ContainsRune(text, separator) {
				continue
			}
			names, _, _ := record(buffer, text, separator, true)
			for i, name := range names {
				names[i] = Fold(name)
			}
			if isHeader(names) {
				return Table{Header: names, body: rest, firstLine: line + 1, separator: separator}, true
			}
		}
	}
	return Table{}, false
}

// record reads the first record of text, and says how many bytes it took.
func record(buffer *bufio.Reader, text string, separator rune, lazy bool) ([]string, int, error) {
	buffer.Reset(strings.NewReader(text))
	reader := csv.NewReader(buffer)
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lazy, separator != '\t'
	cells, err := reader.Read()
	return cells, int(reader.InputOffset()), err
}

// Rows yields the rows that hold anything. A stray quote costs at most its own
// line, not the rows after it.
func (t Table) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		buffer := bufio.NewReader(nil)
		rest, line, misquoted := t.body, t.firstLine, 0
		for rest != "" {
			first, _, _ := strings.Cut(rest, "\n")
			row, size := Row{Line: line}, min(len(first)+1, len(rest))
			cause := ""
			switch {
			case len(first) > maxRow:
				cause = "the row is too long"
			case strings.Trim(first, " \t`"+string(t.separator)) != "":
				var err error
				taken := 0
				if misquoted < maxMisquoted {
					row.cells, taken, err = record(buffer, rest[:min(len(rest), maxRow)], t.separator, false)
				}
				if err == nil && taken > 0 && taken < maxRow {
					size = taken
				} else {
					misquoted++
					if row.cells, _, _ = record(buffer, first, t.separator, true); len(row.cells) < len(t.Header) {
						cause = "a quote is out of place"
					}
				}
				switch {
				case len(row.cells) > len(t.Header) && slices.ContainsFunc(row.cells[len(t.Header):], filled):
					cause = "the row has more cells than the header"
				case len(row.cells) < len(t.Header) && size == len(rest) && !strings.HasSuffix(rest, "\n"):
					cause = "the file ends in the middle of the row"
				}
			}
			line, rest = line+strings.Count(rest[:size], "\n"), rest[size:]
			if cause != "" {
				row.cells, row.Err = nil, fitness.Errorf(fitness.Invalid, "line %d: %s", row.Line, cause)
			}
			if (row.Err != nil || slices.ContainsFunc(row.cells, filled)) && !yield(row) {
				return
			}
		}
	}
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

// Fold reduces a name to lower-case words without accents, punctuation or HTML
// tags, so that "Type d’activité" is "type d activite".
func Fold(name string) string {
	inTag := false
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r == '<' || r == '>':
			inTag = r == '<'
			return ' '
		case inTag, unicode.Is(unicode.Mn, r):
			return -1
		case unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFKD.String(name))), " ")
}
