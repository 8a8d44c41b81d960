package strava

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// sheet is how one index lays out and writes its values.
type sheet struct {
	columns columns
	numbers table.Numbers
	dates   table.Dates
}

func (s *sheet) cell(row table.Row, f field) string {
	return cmp.Or(row.Cell(s.columns[f][0]), row.Cell(s.columns[f][1]))
}

// learn leaves out the shown distance: it follows the account's language, while
// the other numbers do not.
func (s *sheet) learn(row table.Row) {
	s.dates.Learn(s.cell(row, fieldDate))
	for _, pair := range s.columns[fieldElapsed:] {
		s.numbers.Learn(row.Cell(pair[0]))
		s.numbers.Learn(row.Cell(pair[1]))
	}
}

func (s *sheet) row(cells table.Row) Row {
	row := Row{Filename: cleanFilename(s.cell(cells, fieldFilename)), Line: cells.Line, summary: fitness.Summary{
		Provider: fitness.ProviderStrava, Format: fitness.Relayed,
		Name:  fitness.CleanLine(s.cell(cells, fieldName), fitness.MaxName),
		Notes: fitness.CleanText(s.cell(cells, fieldDescription), fitness.MaxNotes),
	}}
	row.summary.Sport, row.summary.SubSport, row.typed = sport(s.cell(cells, fieldType))
	if row.err = cells.Err; row.err == nil {
		row.err = s.identify(cells, &row.summary)
	}
	if row.err == nil {
		row.summary.Totals, row.err = s.totals(cells)
	}
	return row
}

func (s *sheet) problem(row table.Row, f field, predicate string) error {
	if cell := s.cell(row, f); cell != "" {
		return fitness.Errorf(fitness.Invalid, "line %d: the %s %q %s", row.Line, f.label(), fitness.CleanLine(cell, 40), predicate)
	}
	return fitness.Errorf(fitness.Invalid, "line %d: the %s is missing", row.Line, f.label())
}

// wholeNumber allows what a spreadsheet adds without losing digits, so not 1.2E+10.
var wholeNumber = regexp.MustCompile(`^(\d{1,20}|\d{1,3}(?:[,.' \x{a0}\x{202f}]\d{3}){1,6})(?:[.,]00?)?$`)

func (s *sheet) identify(row table.Row, summary *fitness.Summary) error {
	id := wholeNumber.FindStringSubmatch(s.cell(row, fieldID))
	if id == nil {
		return s.problem(row, fieldID, "is not a whole number")
	}
	summary.ExternalID = strings.Join(strings.FieldsFunc(id[1], func(r rune) bool { return r < '0' || r > '9' }), "")

	start, err := s.dates.Read(s.cell(row, fieldDate), time.UTC)
	if err != nil {
		return s.problem(row, fieldDate, err.Error())
	}
	if start.Year() < 1970 || start.Year() >= 2100 {
		return s.problem(row, fieldDate, "is out of range")
	}
	summary.Start = start
	return nil
}

func (s *sheet) totals(row table.Row) (fitness.Totals, error) {
	const yearS = 366 * 86400
	var t fitness.Totals
	var weightedPower *float64
	for _, figure := range []struct {
		field field
		value **float64
		// limit, where it is set, fails the row; Complete drops other impossible figures.
		limit float64
	}{
		{fieldElapsed, &t.ElapsedS, yearS}, {fieldMoving, &t.TimerS, yearS}, {fieldDistance, &t.DistanceM, 4e7},
		{fieldMaxSpeed, &t.MaxSpeedMps, 0}, {fieldAscent, &t.AscentM, 0}, {fieldDescent, &t.DescentM, 0},
		{fieldCadence, &t.AvgCadenceRpm, 0}, {fieldMaxHR, &t.MaxHRBpm, 0}, {fieldAvgHR, &t.AvgHRBpm, 0},
		{fieldMaxPower, &t.MaxPowerW, 0}, {fieldAvgPower, &t.AvgPowerW, 0}, {fieldEnergy, &t.EnergyKcal, 0},
		{fieldWeightedPower, &weightedPower, 0},
	} {
		cell := s.cell(row, figure.field)
		if cell == "" {
			continue
		}
		switch number, err := s.numbers.Read(cell); {
		case err != nil:
			return t, s.problem(row, figure.field, err.Error())
		case figure.limit > 0 && (number < 0 || number > figure.limit):
			return t, s.problem(row, figure.field, "is out of range")
		case number != 0: // Strava writes 0 for what was not entered
			*figure.value = &number
		}
	}
	switch {
	case t.ElapsedS == nil && t.TimerS == nil:
		return t, s.problem(row, fieldElapsed, "is no duration")
	case t.ElapsedS != nil && t.TimerS != nil && *t.TimerS > 2**t.ElapsedS:
		// A spreadsheet that takes the point for a thousands mark turns 1411.0 into 14110.
		return t, s.problem(row, fieldMoving, "is far above the elapsed time")
	case s.cell(row, fieldDistance) == "" && strings.ContainsAny(s.cell(row, fieldShownDistance), "123456789"):
		return t, s.problem(row, fieldShownDistance, "could be kilometres or miles, and the distance in metres is missing")
	}
	// Without a power meter, the average is Strava's estimate from speed and weight.
	if weightedPower == nil && t.MaxPowerW == nil {
		t.AvgPowerW = nil
	}
	return t, nil
}
