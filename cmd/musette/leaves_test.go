package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"

	"github.com/musette/musette/internal/tools/toolstest"
)

// leaves are the strings, numbers and booleans of a result, by path. A table's
// cells go by their column's name, so a new field or column moves no other.
type leaves map[string]any

func leavesOf(t *testing.T, root, text string) leaves {
	t.Helper()
	var result any
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatal(err)
	}
	found := leaves{}
	found.add(root, result)
	return found
}

func (l leaves) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			l.add(fmt.Sprintf("%s[%d]", path, i), item)
		}
	case object:
		_, hasRows := value["rows"].([]any)
		_, hasColumns := value["columns"].([]any)
		for name, field := range value {
			switch {
			case !hasRows || !hasColumns || name != "rows" && name != "columns":
				l.add(path+"."+name, field)
			case name == "rows":
				for i, row := range toolstest.Rows(value) {
					l.add(fmt.Sprintf("%s.rows[%d]", path, i), row)
				}
			}
		}
	default:
		l[path] = value
	}
}

var indexes = regexp.MustCompile(`\[\d+\]`)

func withoutIndexes(path string) string { return indexes.ReplaceAllString(path, "[]") }
