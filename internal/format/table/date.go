package table

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/musette/musette/internal/fitness"
)

// Dates reads the dates of one column. Only a date such as 01/02/2025 depends
// on the column's order; Learn settles that from the other cells. The zero
// value is ready.
type Dates struct{ dayFirst, monthFirst bool }

// months holds each month's name in English, German, French, Spanish, Italian,
// Portuguese and Dutch, folded, and the short forms that are not a name's start.
//
//nolint:misspell // other languages
var months = [12]string{
	"january januar janner janvier enero gennaio janeiro januari",
	"february februar fevrier febrero febbraio fevereiro februari",
	"march marz mrz mars marzo marco maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio maio mei",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august aout agosto augustus",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember decembre diciembre dicembre dezembro",
}

// fillers are the words that stand between the parts of a date.
var fillers = strings.Fields("at um uhr a de del la las alle ore as om t")

var (
	clock = regexp.MustCompile(`(?i)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.? ?m\b\.?)?\s*(z|utc|gmt)?(?:([+-]\d\d):?(\d\d)?)?`)
	word  = regexp.MustCompile(`\d+|[^\d\s年月日]+`)

	errNoDate     = errors.New("is not a date with a time of day")
	errNoDay      = errors.New("is not a date")
	errDayOrMonth = errors.New("could have the day or the month first")
)

// calendar is a date whose day and month may have to change places.
type calendar struct {
	year, month, day int
	unsure           bool
}

// Learn notes the order of a date whose day cannot be a month.
func (d *Dates) Learn(cell string) {
	if yearFirst(cell) {
		return
	}
	if date, ok := readCalendar(clock.ReplaceAllString(norm.NFKC.String(cell), " ")); ok && date.unsure {
		d.dayFirst = d.dayFirst || date.day > 12 && date.month <= 12
		d.monthFirst = d.monthFirst || date.month > 12 && date.day <= 12
	}
}

// Read returns a cell's date and time, in zone unless the cell names its own.
// The error is a predicate, to follow the quoted cell.
func (d Dates) Read(cell string, zone *time.Location) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, cell); err == nil { // the usual form, at a tenth of the cost
		_, offset := at.Zone()
		return at.Truncate(time.Second).In(time.FixedZone("", offset)), nil
	}
	cell = norm.NFKC.String(cell)
	m := clock.FindStringSubmatch(cell)
	if m == nil {
		return time.Time{}, errNoDate
	}
	date, ok := readCalendar(strings.Replace(cell, m[0], " ", 1))
	if !ok {
		return time.Time{}, errNoDate
	}
	if date.unsure && date.day <= 12 && date.day != date.month {
		if date.month <= 12 && d.dayFirst == d.monthFirst {
			return time.Time{}, errDayOrMonth
		}
		if date.month > 12 || d.monthFirst {
			date.day, date.month = date.month, date.day
		}
	}

	hour, minute, second := whole(m[1]), whole(m[2]), whole(m[3])
	if m[4] != "" {
		if hour > 12 {
			return time.Time{}, errNoDate
		}
		if hour %= 12; strings.EqualFold(m[4], "p") {
			hour += 12
		}
	}
	if m[6] != "" {
		zone = time.FixedZone("", whole(m[6])*3600+whole(m[6][:1]+m[7])*60)
	} else if m[5] != "" {
		zone = time.UTC
	}
	day := time.Date(date.year, time.Month(date.month), date.day, 0, 0, 0, 0, time.UTC)
	if day.Day() != date.day || int(day.Month()) != date.month || hour > 23 || minute > 59 || second > 59 {
		return time.Time{}, errNoDate
	}
	return time.Date(date.year, day.Month(), date.day, hour, minute, second, 0, zone), nil
}

// ReadDay returns the day that a cell names, as written, with or without a time.
func (d Dates) ReadDay(cell string) (fitness.Date, error) {
	if !clock.MatchString(norm.NFKC.String(cell)) {
		cell += " 0:00"
	}
	at, err := d.Read(cell, time.UTC)
	if errors.Is(err, errNoDate) {
		err = errNoDay
	}
	return fitness.DateOf(at), err
}

// Unsure reports whether a cell is a date whose day and month could change places.
func (d Dates) Unsure(cell string) bool {
	if yearFirst(cell) {
		return false
	}
	_, err := d.ReadDay(cell)
	return errors.Is(err, errDayOrMonth)
}

// yearFirst reports whether a cell starts like 2025-, which leaves no order open.
func yearFirst(cell string) bool {
	return len(cell) > 4 && cell[4] == '-' && strings.Trim(cell[:4], "0123456789") == ""
}

// readCalendar reads a date with a year of four digits. Points between numbers
// put the day first; slashes and dashes leave it open.
func readCalendar(text string) (calendar, bool) {
	var numbers []string
	month := 0
	for _, part := range word.FindAllString(Fold(text), 16) {
		switch {
		case part[0] >= '0' && part[0] <= '9':
			numbers = append(numbers, part)
		case slices.Contains(fillers, part):
		case month == 0 && monthOf(part) > 0:
			month = monthOf(part)
		default:
			return calendar{}, false
		}
	}
	switch year := slices.IndexFunc(numbers, func(n string) bool { return len(n) == 4 }); {
	case month > 0 && len(numbers) == 2 && year >= 0:
		return calendar{whole(numbers[year]), month, whole(numbers[1-year]), false}, true
	case month == 0 && len(numbers) == 3 && year == 0:
		return calendar{whole(numbers[0]), whole(numbers[1]), whole(numbers[2]), false}, true
	case month == 0 && len(numbers) == 3 && year == 2:
		return calendar{whole(numbers[2]), whole(numbers[1]), whole(numbers[0]), !strings.Contains(text, ".")}, true
	}
	return calendar{}, false
}

// monthOf returns the one month whose name starts with three or more letters, or 0.
func monthOf(start string) int {
	found := 0
	for i, names := range months {
		if len(start) >= 3 && strings.Contains(" "+names, " "+start) {
			if found != 0 {
				return 0
			}
			found = i + 1
		}
	}
	return found
}

// whole reads digits that a pattern has matched; none at all are 0.
func whole(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
