package table_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// readSheet reads the columns day and mass, and returns a line for each row.
func readSheet(file string, shape table.Shape, into *fitness.Collector) (lines []string, err error) {
	found, _ := table.Find([]byte(file), func(names []string) bool { return slices.Contains(names, "day") })
	day := table.Column{Label: "day", Shape: table.Day, Names: "day"}.In(found.Header)
	mass := table.Column{Label: "mass", Shape: shape, Names: "mass|masse"}.In(found.Header, "kg")
	sheet, err := found.Settle(day, mass)
	if err != nil {
		return nil, err
	}
	err = sheet.Each("Test", into, func(cells *table.Cells) bool {
		date, number := cells.Day(day), cells.Number(mass)
		if cells.Err != nil || number == 0 {
			return false
		}
		into.Daily(fitness.Source{}, fitness.Steps, date, 1)
		lines = append(lines, fmt.Sprint(date, " ", number))
		return true
	})
	return lines, err
}

func collector() *fitness.Collector {
	return fitness.NewCollector(time.Time{}, func([]fitness.Part) error { return nil })
}

func TestSheetSettlesNotation(t *testing.T) {
	for name, c := range map[string]struct {
		shape table.Shape
		rows  string
		want  string
	}{
		"order from a later row": {table.Number, "3/4/2025;1\n3/14/2025 7:00;2", "2025-03-04 1|2025-03-14 2"},
		"mark from a later row":  {table.Number, "2025-03-04;1,234\n2025-03-05;2,5", "2025-03-04 1.234|2025-03-05 2.5"},
		"small has decimals":     {table.Small, "2025-03-04;74.843", "2025-03-04 74.843"},
		"count has thousands":    {table.Count, "2025-03-04;12.000\n2025-03-05;8.123", "2025-03-04 12000|2025-03-05 8123"},
		"the heading's unit":     {table.Number, "2025-03-04;52,5 KG", "2025-03-04 52.5"},
		"day as written":         {table.Number, "2025-03-04T00:30:00+09:00;1", "2025-03-04 1"},
		"pasted second export":   {table.Number, "2025-03-04;1\nDay;Masse (kg)\n2025-03-05;n/a", "2025-03-04 1"},
	} {
		into := collector()
		lines, err := readSheet("Day;Masse (kg)\n"+c.rows+"\n", c.shape, into)
		if got := strings.Join(lines, "|"); got != c.want || err != nil || into.ProblemCount > 0 {
			t.Errorf("%s: got %q, %v, %q; want %q", name, got, err, into.Problems, c.want)
		}
	}
}

func TestSheetRefusesWholeFiles(t *testing.T) {
	for _, c := range []struct {
		file  string
		shape table.Shape
		code  fitness.Code
		want  string
	}{
		{"day;mass\n2025-03-01;1\n3/4/2025;1\n", table.Number, fitness.Invalid, `line 3: the day "3/4/2025" could have the day or the month first; write`},
		{"day;mass\n13/4/2025;1\n4/13/2025;1\n3/4/2025;1\n", table.Number, fitness.Invalid, "line 4: the day"},
		{"day;mass\n2025-03-01;1\n2025-03-02;1,234\n", table.Number, fitness.Invalid, "line 3: the mass could hold decimals or thousands; write"},
		{"day;mass\n2025-03-02;8,000\n", table.Count, fitness.Invalid, "line 2: the mass could hold"},
		{"title\nday;mass;masse kg\n2025-03-02;1;2\n", table.Number, fitness.Invalid, "line 2: two columns hold the mass"},
		{"day;mass\n45720;1\n", table.Number, fitness.Invalid, "line 2: the day is a spreadsheet's day number"},
		{"day;mass\n04.03.25;1\n", table.Number, fitness.Invalid, "line 2: the day needs a year of four digits"},
		{"day;mass kg\n2025-03-02;165 lb\n", table.Number, fitness.Invalid, "line 2: the mass is not a number"},
		{"day;mass\n;\n", table.Number, fitness.NoData, "it has no rows"},
		{"day;mass\n2025-03-02;\n", table.Number, fitness.NoData, "its rows hold nothing"},
	} {
		into := collector()
		_, err := readSheet(c.file, c.shape, into)
		if !fitness.Is(err, c.code) || !strings.HasPrefix(err.Error(), c.want) || into.Records+into.ProblemCount > 0 {
			t.Errorf("%q: got %v with %d records and %d problems, want %s", c.file, err, into.Records, into.ProblemCount, c.want)
		}
	}
}

func TestSheetReportsRowsAndColumns(t *testing.T) {
	into := collector()
	file := "day,mass,colour\n2025-03-04,-3,red\n2025-03-05,1.5,\n1900-01-01,1,\n,1,\n2025-03-06,2,blue\n" + strings.Repeat("x,1,\n", 30)
	lines, err := readSheet(file, table.Count, into)
	want := []string{
		"line 2: the mass is negative", "line 3: the mass is not a whole number", "line 4: the day is out of range",
		"line 5: the day is missing", "line 7: the day is not a date like 2025-03-04",
	}
	if err != nil || len(lines) != 1 || into.ProblemCount != 34 || len(into.Problems) != fitness.MaxProblems {
		t.Fatalf("got %q, %v, %d problems", lines, err, into.ProblemCount)
	}
	if diff := cmp.Diff(want, into.Problems[:5]) + cmp.Diff(map[string]int{"Test: colour": 2}, into.Unread); diff != "" {
		t.Error(diff)
	}
}

func TestSheetStopsWhenSavingFails(t *testing.T) {
	full := errors.New("the disk is full")
	into := fitness.NewCollector(time.Time{}, func([]fitness.Part) error { return full })
	into.Daily(fitness.Source{}, fitness.Steps, 20000, 1)
	_ = into.Flush()
	if lines, err := readSheet("day,mass\n2025-03-04,1\n2025-03-05,1\n", table.Number, into); !errors.Is(err, full) || len(lines) != 1 {
		t.Errorf("got %q, %v", lines, err)
	}
}
