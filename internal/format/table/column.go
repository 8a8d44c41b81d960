package table

import (
	"slices"
	"strings"
)

// Shape says what a column holds.
type Shape int

// The shapes. Small and Count settle a cell such as "1,234" by themselves.
const (
	Text Shape = iota
	// Moment is a date with a time of day.
	Moment
	// Day is a date.
	Day
	Number
	// Small is a number that never reaches 1,000, so its mark is a decimal one.
	Small
	// Count is a whole number, so three digits after a mark are thousands.
	Count
)

// Column is a column that a format knows.
type Column struct {
	// Label names it in messages, after "the".
	Label string
	Shape Shape
	// Names are its folded headings, separated by bars.
	Names string
}

// Place is where a Column stands in one header.
type Place struct {
	Column
	// Index is -1 when the header lacks the column.
	Index int
	// Unit is the word or words that follow the name, as "kg" in "Weight (kg)".
	Unit string
	// twice means that a second heading matches too.
	twice bool
}

// Found reports whether the header has the column.
func (p Place) Found() bool { return p.Index >= 0 }

// bare takes the heading's own unit off a cell such as "52 kg".
func (p Place) bare(cell string) string {
	if cut := len(cell) - len(p.Unit); cut > 0 && strings.EqualFold(cell[cut:], p.Unit) {
		return strings.TrimSpace(cell[:cut])
	}
	return cell
}

// In finds the column in a header, under its name alone or followed by one of units.
func (c Column) In(header []string, units ...string) Place {
	place := Place{Column: c, Index: -1}
	for i, heading := range header {
		for name := range strings.SplitSeq(c.Names, "|") {
			rest, named := strings.CutPrefix(heading, name)
			unit, spaced := strings.CutPrefix(rest, " ")
			if !named || rest != "" && (!spaced || !slices.Contains(units, unit)) {
				continue
			}
			if place.Found() {
				place.twice = true
				return place
			}
			place.Index, place.Unit = i, unit
			break
		}
	}
	return place
}

// OneOf reports whether a folded word is among names, which are separated by bars.
func OneOf(word, names string) bool {
	return word != "" && strings.Contains("|"+names+"|", "|"+word+"|")
}
