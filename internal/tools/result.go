package tools

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/musette/musette/internal/fitness"
)

// The sizes of a result's text.
const (
	// resultBytes is the most, of which attentionBytes are kept for the watcher.
	resultBytes    = 40000
	attentionBytes = 500
	// DefaultBytes is for an answer whose size the agent did not choose.
	DefaultBytes = 8192 - attentionBytes
	MaxBytes     = resultBytes - attentionBytes
)

// Budget is the size that an answer may have, given the number of rows that
// the agent chose, which is 0 if it chose none.
func Budget(chosen int) int {
	if chosen > 0 {
		return MaxBytes
	}
	return DefaultBytes
}

// Encoded is a result as JSON, which the pipeline takes as it is.
type Encoded []byte

// MarshalJSON returns the text.
func (e Encoded) MarshalJSON() ([]byte, error) { return e, nil }

func encode(result any) ([]byte, error) {
	if text, done := result.(Encoded); done {
		return text, nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// textAndStructure sends the object in both forms, as clients read only one.
func textAndStructure(object []byte) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(string(object))}, RawStructuredContent: object}
}

func errorResult(err error) *mcp.CallToolResult {
	failure := fitness.AsError(err)
	// Two strings always encode.
	text, _ := encode(fitness.NewErrorReply(failure.Code, fitness.CleanText(failure.Message, 8000)))
	result := textAndStructure(text)
	result.IsError = true
	return result
}

// Fit returns build(n) for the largest n from least to most whose text is at
// most budget bytes, or build(least) when none is.
func Fit[Result any](budget, least, most int, build func(n int) Result) Result {
	fits := func(result Result) bool {
		text, err := encode(result)
		return err != nil || len(text) <= budget // the pipeline reports the error
	}
	if whole := build(most); most <= least || fits(whole) {
		return whole
	}
	for most--; least < most; {
		if n := (least + most + 1) / 2; fits(build(n)) {
			least = n
		} else {
			most = n - 1
		}
	}
	return build(least)
}

// FitEncoded is Fit for a tool's whole result, which as a rule is then encoded once, not twice.
func FitEncoded[Result any](budget, least, most int, build func(n int) Result) (Encoded, error) {
	if text, err := encode(build(most)); err != nil || most <= least || len(text) <= budget {
		return text, err
	}
	return encode(Fit(budget, least, most-1, build))
}

// Table is rows under named columns, which spends no bytes on repeated names.
type Table struct {
	Columns []string `json:"columns"`
	Rows    [][]Cell `json:"rows"`
	// NextCursor continues the table; it is absent at the end.
	NextCursor string `json:"next_cursor,omitempty"`
}

// Cell is a JSON value in a Table; nil is a missing one.
type Cell any

// Column says how to get one cell from an item.
type Column[Item any] struct {
	Name string
	Cell func(Item) Cell
}

// NewTable makes a row of each item. Columns that are null in every row are left out.
func NewTable[Item any](items []Item, columns ...Column[Item]) Table {
	table := Table{Columns: []string{}, Rows: make([][]Cell, len(items))}
	cells := make([]Cell, len(items))
	for _, column := range columns {
		for i, item := range items {
			cells[i] = column.Cell(item)
		}
		if len(items) > 0 && !slices.ContainsFunc(cells, func(c Cell) bool { return c != nil }) {
			continue
		}
		table.Columns = append(table.Columns, column.Name)
		for i, cell := range cells {
			table.Rows[i] = append(table.Rows[i], cell)
		}
	}
	return table
}

// Round rounds a value that may be missing, as nil or NaN.
func Round(value *float64, decimals int) *float64 {
	if value == nil || math.IsNaN(*value) {
		return nil
	}
	return new(fitness.Round(*value, decimals))
}

// Number is the cell of a rounded value.
func Number(value *float64, decimals int) Cell { return Maybe(Round(value, decimals)) }

// Maybe is the cell of a value that may be missing.
func Maybe[T any](value *T) Cell {
	if value == nil {
		return nil
	}
	return *value
}

// Text is the cell of a text, null when it is empty.
func Text(text string) Cell {
	if text == "" {
		return nil
	}
	return text
}
