// Package garminexport reads the JSON files of a Garmin account export: its
// workout summaries, days, nights, weigh-ins, HRV and VO2max.
package garminexport

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/charset"
)

// Watch is the source of days and nights. Garmin does not say which device one came from.
func Watch() fitness.Source {
	return fitness.Source{Provider: fitness.ProviderGarmin, Wear: fitness.OnWrist}
}

// Scale is the source of weigh-ins.
func Scale() fitness.Source {
	return fitness.Source{Provider: fitness.ProviderGarmin, Wear: fitness.Elsewhere}
}

// kind is one of the export's kinds of file.
type kind struct {
	// marks tell it by content: each lists keys that only this kind has together.
	marks [][]string
	// name is part of its file name, in lower case, for a file that starts with
	// nothing but placeholders.
	name string
	read func(*file, string)
}

var kinds = []kind{
	{[][]string{{"summarizedActivitiesExport"}}, "summarizedactivities", (*file).readActivities},
	{[][]string{
		{"calendarDate", "totalSteps"}, {"includesWellnessData"}, {"currentDayRestingHeartRate", "calendarDate"}, {"allDayStress"},
	}, "udsfile", (*file).readDays},
	{[][]string{{"sleepStartTimestampGMT"}, {"napList"}}, "_sleepdata", (*file).readSleep},
	{[][]string{{"metaData", "userSetNullForWeight"}, {"weight", "timestampGMT"}}, "_userbiometrics.", (*file).readWeighIns},
	{[][]string{{"calendarDate", "metrics", "baselineUpperLimit"}, {"metrics", "outliersCount"}}, "healthstatusdata", (*file).readHealthStatus},
	{[][]string{{"vo2MaxValue", "maxMet"}}, "metricsmaxmetdata", (*file).readVO2Max},
}

// headSize is the start of a file, which decides its kind if it can: text
// further on might hold another kind's key.
const headSize = 4 << 10

// kindOf tells a file's kind from its text or the start of it.
func kindOf(filePath, text string) (kind, bool) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return kind{}, false
	}
	lacks := func(key string) bool { return !strings.Contains(text, `"`+key+`"`) }
	at := slices.IndexFunc(kinds, func(k kind) bool {
		return slices.ContainsFunc(k.marks, func(keys []string) bool { return !slices.ContainsFunc(keys, lacks) })
	})
	if at < 0 {
		name := strings.ToLower(path.Base(filePath))
		at = slices.IndexFunc(kinds, func(k kind) bool { return strings.Contains(name, k.name) })
	}
	if at < 0 {
		return kind{}, false
	}
	return kinds[at], true
}

// Sniff reports whether head, the start of the file at the slash-separated
// path, is one of the export's JSON files that Read knows.
func Sniff(path string, head []byte) bool {
	_, ok := kindOf(path, charset.Decode(head, ""))
	return ok
}

// Read passes a file's health data to into, and returns its workouts,
// completed. The message of an error is a clause, to follow the file's name.
func Read(path string, data []byte, into *fitness.Collector) ([]fitness.Recording, error) {
	text := charset.Decode(data, "")
	k, ok := kindOf(path, text[:min(len(text), headSize)])
	if !ok {
		k, ok = kindOf(path, text)
	}
	if !ok {
		return nil, fitness.Errorf(fitness.Invalid, "line 1: it is not one of the JSON files of a Garmin export; import the ZIP as Garmin sent it")
	}
	if broken, is := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &ignored{})); is {
		line := 1 + strings.Count(strings.TrimRight(text[:min(int(broken.Offset), len(text))], "\n"), "\n")
		return nil, fitness.Errorf(fitness.Invalid, "line %d: the JSON is damaged or cut off; import the ZIP as Garmin sent it", line)
	}
	text, err := settleDates(text)
	if err != nil {
		return nil, err
	}

	f, before := file{into: into}, into.Records
	k.read(&f, text)
	taken := len(f.workouts) > 0 || into.Records > before
	switch {
	case into.Err() != nil:
		return nil, into.Err()
	case !taken && f.failed > 0:
		return nil, fitness.Errorf(fitness.Invalid, "%s, and no other record could be imported; import the ZIP as Garmin sent it", f.problems[0])
	case !taken:
		return nil, fitness.Errorf(fitness.NoData, "its records hold nothing that Musette keeps")
	}
	for i := range f.failed {
		into.Problemf("%s", f.problems[min(i, len(f.problems)-1)]) // past MaxProblems they are only counted
	}
	return f.workouts, nil
}

// file is one JSON file while it is read.
type file struct {
	into     *fitness.Collector
	workouts []fitness.Recording

	// records counts those begun, and failed those with a problem.
	records, failed int
	problems        []string
}

// maxRecord is the size of the largest record, in bytes. Its lists take several
// times as much memory.
const maxRecord = 4 << 20

// each decodes every record as a T and passes it to read, whose error is a
// clause without a health value.
func each[T any](f *file, records iter.Seq[json.RawMessage], read func(T) error) {
	for raw := range records {
		f.records++
		var record T
		err := errors.New("it is too long")
		if len(raw) <= maxRecord {
			err = json.Unmarshal(raw, &record)
		}
		if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
			err = errors.New("it is not an object")
			if wrong.Field != "" {
				err = fmt.Errorf("%s %s", fieldName(wrong.Field), predicate(wrong))
			}
		}
		if err == nil && string(raw) != "null" {
			err = read(record)
		}
		if f.into.Err() != nil {
			return
		}
		if err == nil {
			continue
		}
		if f.failed++; f.failed <= fitness.MaxProblems {
			f.problems = append(f.problems, fmt.Sprintf("record %d: %v", f.records, err))
		}
	}
}

// elements yields the elements of a valid JSON array, or any other value itself.
func elements(text string) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		decoder := json.NewDecoder(strings.NewReader(text))
		if first, _ := decoder.Token(); first != json.Delim('[') {
			yield(json.RawMessage(strings.TrimSpace(text)))
			return
		}
		for decoder.More() {
			var element json.RawMessage
			if decoder.Decode(&element) != nil || !yield(element) {
				return
			}
		}
	}
}

func missing(field string) error { return fmt.Errorf("%s is missing", field) }

func outOfRange(metric fitness.Metric) error { return fmt.Errorf("%s is out of range", metric) }

func (f *file) notRead(name string) { f.into.NotRead("Garmin: "+name, 1) }
