// Package withingscsv reads the CSV files of a Withings account export.
package withingscsv

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// format starts the names of what is not read.
const format = "Withings"

// The export tells its devices apart only by the kind of file.
var (
	tracker  = fitness.Source{Provider: fitness.ProviderWithings, Wear: fitness.OnWrist}
	measured = fitness.Source{Provider: fitness.ProviderWithings, Wear: fitness.Elsewhere}
	sleepMat = fitness.Source{Provider: fitness.ProviderWithings, Name: "Sleep mat", Wear: fitness.Elsewhere}
)

// Sources returns those that the export's data is filed under. Data from the API
// takes the same ones, so that the later of the two corrects the other.
func Sources() (worn, measuring, mat fitness.Source) { return tracker, measured, sleepMat }

// file is one CSV file while it is read.
type file struct {
	table.Table
	// name is the words of the file's name, without those that a copy gains.
	name string
	zone *time.Location
	into *fitness.Collector

	workouts []fitness.Recording
}

// Sniff reports whether head, the start of the file at the slash-separated
// path, is one of the export's files of health data.
func Sniff(path string, head []byte) bool {
	_, read := find(path, head)
	return read != nil
}

// Read passes a file's health data to into, and returns its workouts,
// completed. Times without a zone are in zone. The message of an error is a
// clause, to follow the file's name.
func Read(path string, data []byte, zone *time.Location, into *fitness.Collector) ([]fitness.Recording, error) {
	f, read := find(path, data)
	if read == nil {
		return nil, fitness.Errorf(fitness.Invalid, "line 1: its header is not one of a Withings export; import the file as it was exported")
	}
	f.zone, f.into = zone, into
	if err := read(f); err != nil {
		return nil, err
	}
	return f.workouts, nil
}

// find looks for a known header, and returns the reader of its kind of file, or nil.
func find(filePath string, data []byte) (f *file, read func(*file) error) {
	f = &file{name: nameWords(filePath)}
	f.Table, _ = table.Find(data, func(header []string) bool {
		read = readerOf(header, f.name)
		return read != nil
	})
	return f, read
}

func readerOf(header []string, name string) func(*file) error {
	has := func(columns ...table.Column) bool {
		return !slices.ContainsFunc(columns, func(c table.Column) bool { return !c.In(header, headingUnits...).Found() })
	}
	// A date and one value could be anybody's table, unless the name agrees.
	named := func(word string, width int) bool {
		return slices.Contains(strings.Fields(name), word) && len(slices.DeleteFunc(slices.Clone(header), func(s string) bool { return s == "" })) <= width
	}
	switch {
	case has(dateColumn, weightColumn) && (has(fatColumn) || has(commentColumn) || named("weight", 2)):
		return (*file).readWeight
	case has(dateColumn, systolicColumn, diastolicColumn) && (has(pulseColumn) || has(commentColumn) || named("bp", 3)):
		return (*file).readPressure
	case has(dateColumn, heightColumn) && (has(commentColumn) || named("height", 2)):
		return (*file).readHeight
	case has(fromColumn, toColumn, lightColumn, deepColumn):
		return (*file).readSleep
	case has(fromColumn, toColumn, sportColumn, figuresColumn):
		return (*file).readActivities
	case has(startColumn, durationColumn, valueColumn):
		return (*file).readSeries
	case has(typeColumn, dateColumn, valueColumn) && (len(header) == 3 || named("other", 5)):
		return (*file).readOther
	case has(dateColumn, valueColumn) && named("aggregates", 3):
		return (*file).readAggregates
	}
	return nil
}

// nameWords gives "raw hr hr" for "export/raw_hr_hr - Copy (2).csv".
func nameWords(filePath string) string {
	words := strings.Fields(table.Fold(path.Base(filePath)))
	for len(words) > 0 {
		last := words[len(words)-1]
		if !table.OneOf(last, "csv|tsv|txt|gz|copy|kopie|copie|copia") && strings.Trim(last, "0123456789") != "" {
			break
		}
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}

// each settles the notation of places, and then passes every row to read.
func (f *file) each(places []table.Place, read func(*table.Cells) bool) error {
	sheet, err := f.Settle(places...)
	if err != nil {
		return err
	}
	return sheet.Each(format, f.into, read)
}

// value is a figure of a row, in its metric's unit. Withings writes 0 for none.
type value struct {
	from   table.Place
	metric fitness.Metric
	amount float64
}

// fits reports whether the value is absent or within its metric's bounds, and
// otherwise fails the row.
func (v value) fits(cells *table.Cells) bool {
	info, _ := v.metric.Info()
	if v.amount != 0 && !(v.amount >= info.Min && v.amount <= info.Max) {
		cells.Fail(v.from, "is out of range")
		return false
	}
	return true
}

// measurement adds values that were measured together: all of them, or none.
func (f *file) measurement(cells *table.Cells, at time.Time, values ...value) (taken bool) {
	if slices.ContainsFunc(values, func(v value) bool { return !v.fits(cells) }) || cells.Err != nil {
		return false
	}
	for _, v := range values {
		if v.amount == 0 {
			continue
		}
		if f.into.Stream(measured, v.metric).Add(fitness.Reading{Start: at.Unix(), End: at.Unix(), Value: v.amount, OffsetS: offsetOf(at)}) {
			taken = true
		} else {
			cells.Fail(v.from, "is out of range")
		}
	}
	return taken
}

func offsetOf(at time.Time) int32 {
	_, offset := at.Zone()
	return int32(offset)
}

// positive is nil for 0, which Withings writes for what it did not measure.
func positive(number float64) *float64 {
	if number <= 0 {
		return nil
	}
	return &number
}
