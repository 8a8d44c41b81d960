// Package strava reads activities.csv, the index of Strava's bulk export. It
// holds the names that the activity files lack, and the workouts without a file.
package strava

import (
	"path"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// maxRows is the most rows of one index.
const maxRows = 100_000

// Index is the content of activities.csv.
type Index struct {
	// Rows are the rows that name a file or can stand in for one.
	Rows []Row
	// Problems has a clause for each other row, naming its line and the cause.
	Problems []string
}

// Sniff reports whether head, the start of a file, is Strava's activities.csv.
func Sniff(head []byte) bool {
	_, ok := table.Find(head, isHeader)
	return ok
}

func isHeader(names []string) bool {
	_, ok := locate(names)
	return ok
}

// Parse reads the index. A bad row does not fail it. The message of an error
// is a clause, to follow the file's name.
func Parse(data []byte) (Index, error) {
	csv, ok := table.Find(data, isHeader)
	if !ok {
		return Index{}, fitness.Errorf(fitness.Invalid, "line 1: it lacks Strava's columns for the activity's id, date, type and file name")
	}
	var s sheet
	s.columns, _ = locate(csv.Header)
	count := 0
	for row := range csv.Rows() {
		if count++; count > maxRows {
			return Index{}, fitness.Errorf(fitness.TooLarge, "it lists more than %d activities", maxRows)
		}
		s.learn(row)
	}
	if count == 0 {
		return Index{}, fitness.Errorf(fitness.NoData, "it lists no activities")
	}

	var index Index
	for cells := range csv.Rows() {
		if row := s.row(cells); row.Filename != "" || row.err == nil {
			index.Rows = append(index.Rows, row)
		} else {
			index.Problems = append(index.Problems, row.err.Error())
		}
	}
	return index, nil
}

// Row is one activity of the index.
type Row struct {
	// Filename is the activity's file, relative to activities.csv and slash
	// separated. It is empty for an activity that was entered by hand.
	Filename string
	Line     int

	summary fitness.Summary
	// typed means that the row's type was understood.
	typed bool
	// err says why summary is no whole recording.
	err error
}

// Label puts the row's name, description and sport on a recording parsed from
// the row's file. The sport stays as it is for a leg of a multisport file, and
// for a FIT file that names one.
func (r Row) Label(rec *fitness.Recording) {
	if r.summary.Name != "" {
		rec.Name = r.summary.Name
	}
	if r.summary.Notes != "" {
		rec.Notes = r.summary.Notes
	}
	switch {
	case rec.Group != "":
	case rec.Sport.Known() && (rec.Format == fitness.FIT || !r.typed):
	case r.summary.SubSport == "" && r.summary.Sport == rec.Sport: // the file's sub-sport says more
	default:
		rec.Sport, rec.SubSport = r.summary.Sport, r.summary.SubSport
	}
}

// Recording returns the row's own figures as a recording without samples, for
// an activity whose file is missing. The error is Invalid when the date or a
// number cannot be read without guessing.
func (r Row) Recording() (fitness.Recording, error) {
	if r.err != nil {
		return fitness.Recording{}, r.err
	}
	rec := fitness.Recording{Summary: r.summary}
	rec.Complete()
	return rec, nil
}

func cleanFilename(cell string) string {
	if cell == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(cell, `\`, "/"))
}
