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
	// maxMisquoted bounds the searches for a closing quote that fail; after that
	// many, a row must end on its own line.
	maxMisquoted = 1000
)

// Table is a header and the rows below it.
type Table struct {
	// Header holds the column names as Fold gives them.
	Header []string

	body      string
	firstLine int
	separator rune
	// width is the most cells that a row may have.
	width int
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
				t := Table{Header: names, body: rest, firstLine: line + 1, separator: separator}
				t.width = t.usualWidth()
				return t, true
			}
		}
	}
	return Table{}, false
}

// HeaderLine is the line of the header, counted from 1.
func (t Table) HeaderLine() int { return t.firstLine - 1 }

// usualWidth allows for separators that trail on every row. On one row alone,
// a further cell means that an unquoted separator has shifted the others.
func (t Table) usualWidth() int {
	t.width = maxRow
	var widths []int
	for row := range t.Rows() {
		if widths = append(widths, len(row.cells)); len(widths) == 5 {
			break
		}
	}
	if len(widths) < 2 {
		return len(t.Header)
	}
	return max(len(t.Header), slices.Min(widths))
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
		s := scanner{Table: t, buffer: bufio.NewReader(nil)}
		for rest, line := t.body, t.firstLine; rest != ""; {
			cells, size, fault := s.row(rest)
			row := Row{Line: line, cells: cells}
			if fault != "" {
				row.cells, row.Err = nil, fitness.Errorf(fitness.Invalid, "line %d: %s", line, fault)
			}
			if (fault != "" || slices.ContainsFunc(cells, filled)) && !yield(row) {
				return
			}
			line, rest = line+strings.Count(rest[:size], "\n"), rest[size:]
		}
	}
}

type scanner struct {
	Table
	buffer    *bufio.Reader
	misquoted int
}

// row reads the row at the start of text, and says how many bytes it took.
func (s *scanner) row(text string) (cells []string, size int, fault string) {
	first, _, _ := strings.Cut(text, "\n")
	size = min(len(first)+1, len(text))
	switch {
	case len(first) > maxRow:
		return nil, size, "the row is too long"
	case strings.Trim(first, " \t`"+string(s.separator)) == "": // backticks: the fence around pasted text
		return nil, size, ""
	}
	reach := maxRow
	if s.misquoted >= maxMisquoted {
		reach = size
	}
	cells, taken, err := record(s.buffer, text[:min(len(text), reach)], s.separator, false)
	if err == nil && taken < maxRow {
		size = taken
	} else {
		s.misquoted++
		if cells, _, _ = record(s.buffer, first, s.separator, true); len(cells) < len(s.Header) {
			fault = "a quote is out of place"
		}
	}
	switch extra := cells[min(len(cells), len(s.Header)):]; {
	case len(cells) > s.width, slices.ContainsFunc(extra, filled):
		fault = "the row has more cells than the header"
	case len(cells) < len(s.Header) && size == len(text) && !strings.HasSuffix(text, "\n"):
		fault = "the file ends in the middle of the row"
	}
	return cells, size, fault
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

// Fold reduces a name to lower-case words without accents, punctuation or HTML
// tags, so that "Poids de l’athlète" is "poids de l athlete".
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
