package table_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/format/table"
)

func TestRows(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"plain":               {"A,B,C\n1,\"x, \"\"y\"\"\",3", []string{`2: 1|x, "y"|3`}},
		"title and semicolon": {"sep=;\nMy list, 2025\n\n a ;B;C\r\n1,5; 2 ;3\r\n;;\r\n", []string{"5: 1,5|2|3"}},
		"tabs":                {"a\tb\tc\n1\t\t3\n", []string{"2: 1||3"}},
		"code fence":          {"```csv\na,b,c\n1, \"2,5\", 3\n```", []string{"3: 1|2,5|3"}},
		"line break in cell":  {"a,b,c\n1,\"x\n\ny\",3\n4,5,6\n", []string{"2: 1|x\n\ny|3", "5: 4|5|6"}},
		"short row":           {"a,b,c\n1\n", []string{"2: 1||"}},
		"trailing separators": {"a,b,c\n1,2,3,\n4,5,6,\n", []string{"2: 1|2|3", "3: 4|5|6"}},
		"bare quote":          {"a,b,c\n1,29\" wheel,3\n", []string{`2: 1|29" wheel|3`}},
		"unclosed quote":      {"a,b,c\n1,\"x,3\n4,\"y\",6\n", []string{"line 2: a quote is out of place", "3: 4|y|6"}},
		"shifted row":         {"a,b,c\n1,x,y,\n4,5,\n", []string{"line 2: the row has more cells than the header", "3: 4|5|"}},
		"cut off":             {"a,b,c\n1,2,3\n4,5", []string{"2: 1|2|3", "line 3: the file ends in the middle of the row"}},
		"endless row":         {"a,b,c\n" + strings.Repeat("x", 1<<20) + "\n1,2,3", []string{"line 2: the row is too long", "3: 1|2|3"}},
	} {
		found, ok := table.Find([]byte(c.file), func(names []string) bool { return slices.Equal(names, []string{"a", "b", "c"}) })
		var got []string
		for row := range found.Rows() {
			if row.Err != nil {
				got = append(got, row.Err.Error())
			} else {
				got = append(got, fmt.Sprintf("%d: %s|%s|%s", row.Line, row.Cell(0), row.Cell(1), row.Cell(2)))
			}
		}
		if diff := cmp.Diff(c.want, got); !ok || diff != "" {
			t.Errorf("%s: found %v (-want +got):\n%s", name, ok, diff)
		}
	}
}

func TestFold(t *testing.T) {
	if got := table.Fold(` <span title="x">Poids de l’ATHLÈTE</span> `); got != "poids de l athlete" {
		t.Errorf("got %q", got)
	}
}

func TestNumbers(t *testing.T) {
	const unsure, none = "could hold decimals or thousands", "is not a number"
	for _, c := range []struct{ others, cell, want string }{
		{"", "12.5", "12.5"}, {"", "12,5", "12.5"}, {"", "0.125", "0.125"}, {"", "-1.5e2", "-150"},
		{"", "1,234.5", "1234.5"}, {"", "1.234,5", "1234.5"}, {"", "1\u202f234,5", "1234.5"}, {"", "1'234", "1234"},
		{"", "1.234.567", "1.234567e+06"}, {"", "１２", "12"},
		{"", "1,234", unsure}, {"1.5 2,5", "1.234", unsure},
		{"1.5", "1,234", "1234"}, {"1.5", "1.234", "1.234"}, {"1,5", "1,234", "1.234"}, {"1,5", "1.234", "1234"},
		{"", "", none}, {"", "NaN", none}, {"", "1e999", none}, {"", "1,2,3", none}, {"", "about 5", none},
	} {
		var numbers table.Numbers
		for other := range strings.FieldsSeq(c.others) {
			numbers.Learn(other)
		}
		number, err := numbers.Read(c.cell)
		got := fmt.Sprint(number)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q beside %q: got %s, want %s", c.cell, c.others, got, c.want)
		}
	}
}

func TestDates(t *testing.T) {
	const afternoon, none = "2025-03-04 15:05:09", "is not a date with a time of day"
	for _, c := range []struct{ other, cell, want string }{
		{"", "Mar 4, 2025, 3:05:09 PM", afternoon},
		{"", "Mar 4, 2025, 3:05:09\u202fPM", afternoon},
		{"", "4 March 2025 at 15:05:09", afternoon},
		{"", "04.03.2025, 15:05:09", afternoon},
		{"", "4. März 2025 um 15:05:09 Uhr", afternoon},
		{"", "4 mars 2025 à 15:05:09", afternoon},
		{"", "4 mar. 2025 3:05:09 p.\u00a0m.", afternoon},
		{"", "4 de mar. de 2025, 15:05:09", afternoon},
		{"", "4 mrt 2025, 15:05:09", afternoon},
		{"", "2025年3月4日 15:05:09", afternoon},
		{"", "2025-03-04T15:05:09Z", afternoon},
		{"", "2025-03-04 11:35:09 -03:30", afternoon},
		{"13/03/2025 1:00", "04/03/2025 15:05:09", afternoon},
		{"3/13/2025 1:00", "3/4/2025 3:05:09 pm", afternoon},
		{"", "3/13/2025 1:00", "2025-03-13 01:00:00"},
		{"", "Jul 4, 2025, 12:05:09 AM", "2025-07-04 00:05:09"},
		{"", "4 juil. 2025, 12:05 PM", "2025-07-04 12:05:00"},
		{"", "3/4/2025 15:05", "could have the day or the month first"},
		{"", "4 jui 2025 15:05", none}, {"", "Feb 30, 2025, 1:00", none}, {"", "Mar 4, 2025", none},
		{"", "04.03.25 15:05", none}, {"", "Mar 4, 2025, 25:05", none}, {"", "Mar 4, 2025, 3:05 PM PST", none},
		{"", "2025/3/4 下午3:05:09", none},
	} {
		var dates table.Dates
		dates.Learn(c.other)
		at, err := dates.Read(c.cell, time.UTC)
		got := at.UTC().Format(time.DateTime)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q beside %q: got %s, want %s", c.cell, c.other, got, c.want)
		}
	}
}
