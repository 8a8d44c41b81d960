// Package liftlog reads the CSV exports of the strength logs Strong and Hevy,
// which have one row for each set.
package liftlog

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// The most that one file may hold: a daily workout for well over a lifetime.
const (
	maxRows     = 1_000_000
	maxWorkouts = 50_000
)

// WeightUnit is the unit of a file that does not name its own. It may be empty.
type WeightUnit string

// The units.
const (
	Kilograms WeightUnit = "kg"
	Pounds    WeightUnit = "lb"
)

// ErrNoUnit means that a file has weights, and neither it nor the caller gave their unit.
var ErrNoUnit = fitness.FieldErrorf("weight_unit", "it does not say whether its weights are in kg or lb; choose the unit and import it again")

// Sniff reports whether head, the start of a file, is an export of Strong or Hevy.
func Sniff(head []byte) bool {
	_, ok := table.Find(head, isHeader)
	return ok
}

// Read returns a completed recording for each workout, in the file's order.
// Times without a zone are in zone, and weights without a unit in unit. Only
// skipped rows and unread columns go to into. The message of an error is a
// clause, to follow the file's name.
func Read(data []byte, zone *time.Location, unit WeightUnit, into *fitness.Collector) ([]fitness.Recording, error) {
	if unit != "" && unit != Kilograms && unit != Pounds {
		return nil, fitness.FieldErrorf("weight_unit", "the weight unit must be kg or lb")
	}
	csv, ok := table.Find(data, isHeader)
	if !ok {
		return nil, fitness.Errorf(fitness.Invalid, "line 1: it lacks the columns of Strong or Hevy for the start, the workout, the exercise and the set; import the file as it was exported")
	}
	l := logbook{columns: locate(csv.Header), zone: zone, unit: unit, into: into, index: map[string]int{}}
	sheet, err := csv.Settle(l.all()...)
	if err != nil {
		return nil, err
	}
	if sheet.Len > maxRows {
		return nil, fitness.Errorf(fitness.TooLarge, "it has more than %d rows; split it", maxRows)
	}
	if l.lacksUnit(csv) {
		return nil, ErrNoUnit
	}
	if err := sheet.Each(fitness.ProviderName(l.provider), into, l.row); err != nil {
		return nil, err
	}
	for i := range l.workouts {
		workout := &l.workouts[i]
		timed := workout.Totals.TimerS != nil
		workout.Complete()
		if !timed {
			workout.Totals.TimerS = nil // unknown, which is not zero
		}
	}
	return l.workouts, nil
}

// logbook gathers the rows of one file into workouts.
type logbook struct {
	columns
	zone *time.Location
	unit WeightUnit
	into *fitness.Collector

	workouts []fitness.Recording
	// index finds a workout by its ExternalID.
	index map[string]int
	// heading is the last one read, which most rows repeat.
	heading heading
	// lastNote is the latest note on an exercise, and placed says whether a set has it.
	lastNote note
	placed   bool
}

// heading is what every row of a workout repeats.
type heading struct {
	// cells are the start, end, duration and title as written.
	cells   [4]string
	id      string
	start   time.Time
	seconds float64
}

type note struct{ workout, exercise, text string }

func (l *logbook) row(cells *table.Cells) bool {
	h := l.readHeading(cells)
	set, isSet := l.readSet(cells)
	at, known := l.index[h.id]
	if !known && len(l.workouts) == maxWorkouts {
		cells.Fail(l.title, "starts one workout more than a file may hold")
	}
	if cells.Err != nil {
		return false
	}
	if !known {
		_, offset := h.start.Zone()
		at, l.index[h.id] = len(l.workouts), len(l.workouts)
		l.workouts = append(l.workouts, fitness.Recording{Summary: fitness.Summary{
			Provider: l.provider, Format: fitness.Vendor, ExternalID: h.id, Device: fitness.Device{ID: l.provider},
			Start: h.start, OffsetS: &offset, Sport: fitness.Strength, Name: cells.Text(l.title),
		}})
	}
	workout := &l.workouts[at]
	if workout.Notes == "" {
		workout.Notes = cells.Text(l.workoutNotes)
	}
	if workout.Totals.TimerS == nil {
		workout.Totals.TimerS = positive(h.seconds)
	}

	// Hevy repeats an exercise's note on each of its sets, and Strong may give
	// it a row of its own. It is kept once, on the first set that it can go on.
	current := note{h.id, set.Exercise, fitness.CleanText(cells.Text(l.notes), fitness.MaxNotes)}
	if current.text != "" && current != l.lastNote {
		l.lastNote, l.placed = current, false
	}
	if isSet {
		if !l.placed && l.lastNote.workout == h.id && l.lastNote.exercise == set.Exercise {
			set.Notes, l.placed = l.lastNote.text, true
		}
		workout.Sets = append(workout.Sets, set)
	}
	return true
}

func (l *logbook) readHeading(cells *table.Cells) heading {
	h := heading{cells: [4]string{cells.Text(l.start), cells.Text(l.end), cells.Text(l.duration), cells.Text(l.title)}}
	if l.heading.id != "" && h.cells == l.heading.cells {
		return l.heading
	}
	// The id leaves out what a spreadsheet loses, seconds and emoji, and the zone.
	title := sha256.Sum256([]byte(table.Fold(cells.Text(l.title))))
	h.id = fmt.Sprintf("%s-%x", cells.Time(l.start, time.UTC).Format("20060102T1504"), title[:6])
	h.start = cells.Time(l.start, l.zone)
	h.seconds = l.readDuration(cells, h.start)
	if cells.Err == nil {
		l.heading = h
	}
	return h
}

// positive is nil for 0, which the logs write for a figure that is not used.
func positive(value float64) *float64 {
	if value <= 0 {
		return nil
	}
	return &value
}
