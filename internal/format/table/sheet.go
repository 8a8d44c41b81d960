package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Sheet is a table whose way of writing dates and numbers is settled.
type Sheet struct {
	// Len is the number of rows.
	Len int

	table   Table
	places  []Place
	dates   Dates
	numbers Numbers
	// counts is the notation that whole numbers show by their thousands mark.
	counts Numbers
}

// Settle learns how the table writes the dates and numbers of places, which are
// all the columns that the caller knows. It returns an Invalid error when a cell
// could still be read in two ways, so that such a file is refused as a whole.
func (t Table) Settle(places ...Place) (*Sheet, error) {
	s := &Sheet{table: t, places: slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return !p.Found() })}
	for _, p := range s.places {
		if p.twice {
			return nil, fitness.Errorf(fitness.Invalid, "line %d: two columns hold the %s; remove one", t.HeaderLine(), p.Label)
		}
	}
	for row := range t.Rows() {
		s.Len++
		for _, p := range s.places {
			switch cell := row.Cell(p.Index); p.Shape {
			case Moment, Day:
				s.dates.Learn(cell)
			case Number, Small:
				s.numbers.Learn(p.bare(cell))
			case Count:
				s.numbers.Learn(p.bare(cell))
				s.counts.learnThousands(p.bare(cell))
			}
		}
	}
	for row := range t.Rows() {
		for _, p := range s.places {
			if err := s.ambiguity(row, p); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *Sheet) ambiguity(row Row, p Place) error {
	switch cell := row.Cell(p.Index); {
	case (p.Shape == Moment || p.Shape == Day) && s.dates.Unsure(cell):
		return fitness.Errorf(fitness.Invalid, "line %d: the %s %q %v; write the dates as YYYY-MM-DD, or import the file as it was exported",
			row.Line, p.Label, fitness.CleanLine(cell, 40), errDayOrMonth)
	case p.Shape >= Number && strings.ContainsAny(cell, ".,"):
		if _, err := s.number(cell, p); errors.Is(err, errDecimalMark) {
			return fitness.Errorf(fitness.Invalid, "line %d: the %s %v; write the numbers without a thousands mark and with at most two decimals, or import the file as it was exported",
				row.Line, p.Label, err)
		}
	}
	return nil
}

func (s *Sheet) number(cell string, p Place) (float64, error) {
	cell = p.bare(cell)
	value, err := s.numbers.Read(cell)
	if !errors.Is(err, errDecimalMark) {
		return value, err
	}
	switch point := strings.Contains(cell, "."); p.Shape {
	case Small:
		return Numbers{point: point, comma: !point}.Read(cell)
	case Count:
		return s.counts.Read(cell)
	default:
		// Apps write 45.359 between commas; a place that groups by points has semicolons.
		if point && s.table.separator == ',' && !s.numbers.comma {
			return Numbers{point: true}.Read(cell)
		}
	}
	return 0, err
}

// Each passes every row to read, which reports whether it took anything from
// it. A row that fails is reported to into, as are the filled cells of unknown
// columns, under the format's name. When nothing is taken, the error is the
// first row's failure, or else NoData.
func (s *Sheet) Each(format string, into *fitness.Collector, read func(*Cells) bool) error {
	var problems []string
	failed, taken := 0, false
	unknown := make([]int, len(s.table.Header))
	for row := range s.table.Rows() {
		cells := Cells{Row: row, sheet: s}
		if row.Err == nil && !s.repeatsHeader(row) {
			taken = read(&cells) || taken
			for i, cell := range row.cells[:min(len(row.cells), len(unknown))] {
				if filled(cell) {
					unknown[i]++
				}
			}
		}
		if err := into.Err(); err != nil {
			return err
		}
		if cells.Err == nil {
			continue
		}
		if failed++; failed <= fitness.MaxProblems {
			problems = append(problems, cells.Err.Error())
		}
	}
	if !taken && failed > 0 {
		return fitness.Errorf(fitness.Invalid, "%s, and no other row could be imported; correct it, or import the file as it was exported", problems[0])
	}
	for i := range failed {
		into.Problemf("%s", problems[min(i, len(problems)-1)]) // past MaxProblems they are only counted
	}
	for _, p := range s.places {
		unknown[p.Index] = 0
	}
	for i, count := range unknown {
		if count > 0 && s.table.Header[i] != "" {
			into.NotRead(format+": "+s.table.Header[i], count)
		}
	}
	switch {
	case s.Len == 0:
		return fitness.Errorf(fitness.NoData, "it has no rows below its header")
	case !taken:
		return fitness.Errorf(fitness.NoData, "its rows hold nothing that Musette keeps")
	}
	return nil
}

// repeatsHeader finds the header of a second export that was pasted below the first.
func (s *Sheet) repeatsHeader(row Row) bool {
	for i, name := range s.table.Header {
		if cell := row.Cell(i); yearFirst(cell) || Fold(cell) != name {
			return false
		}
	}
	return true
}

// Cells reads the values of one row. The first failure stays in Err, and never
// quotes a cell, which may hold a health value.
type Cells struct {
	Row
	sheet *Sheet
}

// Fail fails the row with a predicate about a column: "is out of range".
func (c *Cells) Fail(p Place, predicate string) {
	if c.Err == nil {
		c.Err = fmt.Errorf("line %d: the %s %s", c.Line, p.Label, predicate)
	}
}

// Text returns a cell as it is written.
func (c *Cells) Text(p Place) string { return c.Cell(p.Index) }

// Empty reports whether a cell has no value, or a mark that stands for none.
func (c *Cells) Empty(p Place) bool {
	switch strings.ToLower(c.Text(p)) {
	case "", "-", "–", "—", "na", "n/a", "#n/a", "null", "none", "nan":
		return true
	}
	return false
}

// Number returns a cell's value, which may not be negative, or 0 for an empty one.
func (c *Cells) Number(p Place) float64 {
	if c.Empty(p) {
		return 0
	}
	value, err := c.sheet.number(c.Text(p), p)
	switch {
	case err != nil:
		c.Fail(p, err.Error())
	case value < 0:
		c.Fail(p, "is negative")
	case p.Shape == Count && value != math.Trunc(value):
		c.Fail(p, "is not a whole number")
	default:
		return value
	}
	return 0
}

// Time returns a cell's date and time, in zone unless the cell names its own.
func (c *Cells) Time(p Place, zone *time.Location) time.Time {
	at, err := c.sheet.dates.Read(c.Text(p), zone)
	c.checkDate(p, at, err)
	return at
}

// Day returns the day that a cell names.
func (c *Cells) Day(p Place) fitness.Date {
	day, err := c.sheet.dates.ReadDay(c.Text(p))
	c.checkDate(p, day.Time(), err)
	return day
}

// Dates that cannot be read without a guess at their epoch, or at their order.
var (
	serialDate = regexp.MustCompile(`^\d{5}(?:[.,]\d+)?$`)
	shortYear  = regexp.MustCompile(`^\d\d?[./-]\d\d?[./-]\d\d?(?:\D|$)`)
)

func (c *Cells) checkDate(p Place, at time.Time, err error) {
	switch {
	case c.Empty(p):
		c.Fail(p, "is missing")
	case err != nil && serialDate.MatchString(c.Text(p)):
		c.Fail(p, "is a spreadsheet's day number, not a date like 2025-03-04")
	case err != nil && shortYear.MatchString(c.Text(p)):
		c.Fail(p, "needs a year of four digits")
	case err != nil && p.Shape == Day:
		c.Fail(p, "is not a date like 2025-03-04")
	case err != nil:
		c.Fail(p, "is not a date and time like 2025-03-04 07:09")
	case at.Year() < 1972 || at.Year() > 2098:
		c.Fail(p, "is out of range")
	}
}
