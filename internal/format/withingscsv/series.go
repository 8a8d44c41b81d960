package withingscsv

import (
	"math"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// maxSampleS is the longest that one sample of a series lasts.
const maxSampleS = 24 * 60 * 60

// The metrics of the aggregates_* and raw_* files, by the end of their names.
// Elevation is in neither: Withings describes it both as floors and as metres.
var (
	aggregates = map[string]fitness.Metric{
		"steps": fitness.Steps, "distance": "distance_m", "calories earned": fitness.ActiveEnergy, "calories passive": "basal_kcal",
	}
	series = map[string]fitness.Metric{
		"steps": fitness.Steps, "distance": "distance_m", "calories earned": fitness.ActiveEnergy,
		"hr": fitness.HeartRateAll, "auto spo2": "spo2_pct", "respiratory rate": "respiration_brpm",
	}
)

// devices are the words between "raw" and the subject in a file's name.
var devices = []struct {
	words  string
	source fitness.Source
}{{"tracker ", tracker}, {"hr ", tracker}, {"spo2 ", tracker}, {"bed ", sleepMat}, {"sleep monitor ", sleepMat}, {"", tracker}}

// stages gives the stage of each sleep state; 4 and 5 are sleep entered by hand or not staged.
var stages = map[float64]fitness.Stage{
	0: fitness.Awake, 1: fitness.Light, 2: fitness.Deep, 3: fitness.REM, 4: fitness.Asleep, 5: fitness.Asleep,
}

const outOfBed = 15

// StageOf returns the stage of one of Withings' sleep states, if it is one.
func StageOf(state int) (fitness.Stage, bool) {
	stage, known := stages[float64(state)]
	return stage, known
}

// after returns what follows a word in the file's name.
func (f *file) after(word string) string {
	_, rest, _ := strings.Cut(" "+f.name, " "+word+" ")
	return rest
}

// notRead counts the rows of a file whose subject is unknown or has no metric.
func (f *file) notRead(subject, example string) error {
	if subject == "" {
		return fitness.Errorf(fitness.NoData, "its name does not say what it holds; give it its name from the export, such as %s", example)
	}
	count := 0
	for range f.Rows() {
		count++
	}
	if count > 0 {
		f.into.NotRead(format+": "+subject, count)
	}
	return fitness.Errorf(fitness.NoData, "its name does not say that it holds something that Musette keeps")
}

// readAggregates reads a total for each day. A total of 0 is a day without the tracker.
func (f *file) readAggregates() error {
	subject := f.after("aggregates")
	metric, known := aggregates[subject]
	if !known {
		return f.notRead(subject, "aggregates_steps.csv")
	}
	date, total := f.place(dateColumn), f.place(valueColumn)
	date.Shape, total.Shape = table.Day, table.Number
	if metric == fitness.Steps {
		total.Shape = table.Count
	}
	return f.each([]table.Place{date, total}, func(cells *table.Cells) bool {
		day, amount := cells.Day(date), cells.Number(total)
		if cells.Err != nil || amount == 0 {
			return false
		}
		taken := f.into.Daily(tracker, metric, day, amount)
		if !taken {
			cells.Fail(total, "is out of range")
		}
		return taken
	})
}

// readSeries reads a raw_* file.
func (f *file) readSeries() error {
	name := f.after("raw")
	for _, device := range devices {
		subject, named := strings.CutPrefix(name, device.words)
		if metric, known := series[subject]; named && known {
			return f.readReadings(f.into.Stream(device.source, metric))
		}
		if named && subject == "sleep state" {
			return f.readStages(device.source, device.words == "sleep monitor ")
		}
	}
	return f.notRead(name, "raw_tracker_steps.csv")
}

func (f *file) readReadings(stream *fitness.Stream) error {
	return f.eachSample(false, func(sample fitness.Reading) (taken, ok bool) {
		if sample.Value == 0 {
			return false, true
		}
		taken = stream.Add(sample)
		return taken, taken
	})
}

// readStages reads sleep states. Where unstaged is set, state 1 may be any sleep.
func (f *file) readStages(source fitness.Source, unstaged bool) error {
	return f.eachSample(true, func(sample fitness.Reading) (taken, ok bool) {
		stage, known := stages[sample.Value]
		if !known {
			return false, sample.Value == outOfBed
		}
		if unstaged && stage == fitness.Light {
			stage = fitness.Asleep
		}
		taken = f.into.Stage(source, stage, sample.Start, sample.End, sample.OffsetS)
		return taken, taken
	})
}

// eachSample passes on the samples of every row, which follow one another from
// its start. With join, neighbours of one value are passed as one.
func (f *file) eachSample(join bool, add func(fitness.Reading) (taken, ok bool)) error {
	start, durations, values := f.place(startColumn), f.place(durationColumn), f.place(valueColumn)
	return f.each([]table.Place{start, durations, values}, func(cells *table.Cells) (taken bool) {
		at, seconds, numbers := cells.Time(start, f.zone), list(cells, durations), list(cells, values)
		if len(seconds) != len(numbers) {
			cells.Fail(durations, "is not as long as that of the values")
		}
		for _, s := range seconds {
			if s < 0 || s > maxSampleS || s != math.Trunc(s) {
				cells.Fail(durations, "is out of range")
			}
		}
		if cells.Err != nil {
			return false
		}
		sample := fitness.Reading{Start: at.Unix(), End: at.Unix(), OffsetS: offsetOf(at)}
		for i, number := range numbers {
			sample.End, sample.Value = sample.End+int64(seconds[i]), number
			if join && i+1 < len(numbers) && numbers[i+1] == number {
				continue
			}
			took, ok := add(sample)
			if !ok {
				cells.Fail(values, "is out of range")
			}
			taken, sample.Start = taken || took, sample.End
		}
		return taken
	})
}

// list reads a cell such as [60,60]. A spreadsheet leaves its notation alone.
func list(cells *table.Cells, p table.Place) []float64 {
	text, opened := strings.CutPrefix(cells.Text(p), "[")
	text, closed := strings.CutSuffix(text, "]")
	if opened != closed || !opened && strings.Contains(text, ",") {
		cells.Fail(p, "is not a list like [60,60]")
		return nil
	}
	if strings.TrimSpace(text) == "" {
		return nil
	}
	var numbers []float64
	for item := range strings.SplitSeq(text, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(item), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			cells.Fail(p, "is not a list like [60,60]")
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}
