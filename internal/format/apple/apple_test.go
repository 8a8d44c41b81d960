package apple_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/apple/appletest"
)

func steps(count float64) string {
	return appletest.Quantity(watch, "StepCount", count, "count", at(count), at(count+1))
}

func sample() []byte {
	return export(steps(12),
		appletest.Quantity("Scale & Co", "BodyMass", 72.5, "kg", at(0), at(0), appletest.Metadata("HKTimeZone", "Asia/Tokyo")),
		appletest.Quantity(watch, "VO2Max", 51.25, "mL/min·kg", at(0), at(0)),
		appletest.Sleep(watch, "AsleepDeep", at(-120), at(-60)),
		appletest.Workout(watch, "Running", at(0), at(30), appletest.Total("DistanceWalkingRunning", 5.5, "km"),
			appletest.Event("Lap", at(10), 0), appletest.Route("workout-routes/a.gpx")),
		appletest.Rings("2025-03-04", 500.5, 30, 10))
}

func TestEverySpellingOfAFileReadsTheSame(t *testing.T) {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	pattern := func(from, to string) func(string) string {
		return func(s string) string { return regexp.MustCompile(from).ReplaceAllString(s, to) }
	}
	wide := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(s string) string {
			s, _ = unicode.UTF16(order, mark).NewEncoder().String(s)
			return s
		}
	}
	want := read(t, sample())
	for name, change := range map[string]func(string) string{
		"CRLF":                 replace("\n", "\r\n"),
		"one line":             replace("\n", ""),
		"BOM":                  func(s string) string { return "\ufeff" + s },
		"UTF-16":               wide(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 without mark":  wide(unicode.BigEndian, unicode.IgnoreBOM),
		"Windows-1252":         replace("·", "\xb7"),
		"single quotes":        replace(`"`, `'`),
		"no quotes":            pattern(`value="([\d.]+)"`, "value=$1"),
		"attribute per line":   pattern(`" (\w+)="`, "\"\n\t$1 = \""),
		"attribute order":      pattern(`<Record (type="\w+") (.*?) (startDate=".*?") (endDate=".*?")`, "<Record $4 $3 $2 $1"),
		"end tags":             pattern(`<(\w+)( [^<]*)/>`, "<$1$2 ></$1 >"),
		"prefix":               pattern(`<(/?)([A-Z])`, "<${1}h:$2"),
		"entities":             replace("HKTimeZone", "HKTime&#90;one", "StepCount", "Step&#x43;ount", "72.5", "72&#46;5", " +0000", " &#43;0000", "&amp;", "&#38;"),
		"unescaped":            replace("&lt;", "<", "&gt;", ">", "&amp;", "&"),
		"comments":             replace(" <Record", "<!-- "+steps(99)+" --><![CDATA["+steps(98)+"]]><?pi?><Record"),
		"control bytes":        replace("Scale", "Sca\x0ble", `" unit`, "\"\x0b unit", `"72.5"`, "\"72.5\x00\""),
		"decimal commas":       pattern(`((?:value|sum|Burned)="\d+)\.`, "$1,"),
		"exponent":             replace("72.5", "7.25e1"),
		"doubled startDate":    replace("endDate", "startDate"),
		"ISO dates":            pattern(`(\d) (\d\d:\d\d:\d\d) \+0000`, "${1}T${2}Z"),
		"no-break space":       replace("Apple Watch", "Apple\u00a0Watch"),
		"no DTD":               pattern(`(?s)<!DOCTYPE.*?\]>`, ""),
		"broken DTD":           replace("]>", "<!ATTLIST Record\n type CDATA #REQUIRED\n<!ELEMENT Workout EMPTY>\n>\n>"),
		"DTD beyond the head":  replace("]>", strings.Repeat("<!ELEMENT Me EMPTY>\n", 20_000)+"]>"),
		"record is not closed": replace("</Record>", ""),
	} {
		t.Run(name, func(t *testing.T) {
			xml := []byte(change(string(sample())))
			if bytes.Equal(xml, sample()) {
				t.Fatal("nothing was changed")
			}
			equal(t, "sniffed", apple.Sniff(xml[:min(len(xml), 4096)]), true)
			got := read(t, xml)
			equal(t, "parts", got.parts, want.parts)
			equal(t, "cut off", got.CutOff, false)
			equal(t, "workout", got.Workouts[0].Join(nil, nil), want.Workouts[0].Join(nil, nil))
			equal(t, "routes", got.Workouts[0].RoutePaths, []string{"workout-routes/a.gpx"})
		})
	}
}

func TestATagMayLieAcrossTheEndOfTheBuffer(t *testing.T) {
	const window = 256 << 10
	body := "<!-- x -->" + appletest.Quantity(watch, "StepCount", 7, "count", at(0), at(1), "<MetadataEntry key = HKTimeZone value='Asia/Tokyo' />") + "<Record/></HealthData>"
	for shift := range len(body) {
		xml := "<HealthData>\n<!--" + strings.Repeat("x", window-shift-20) + "-->" + body
		got := read(t, []byte(xml), "line 4: a record has no type")
		equal(t, fmt.Sprint("shift ", shift), got.readings(fitness.Steps), []fitness.Reading{{Start: at(0).Unix(), End: at(1).Unix(), Value: 7, OffsetS: 9 * 3600}})
	}
}

func TestSniff(t *testing.T) {
	for head, want := range map[string][2]bool{
		`<HealthData locale="de_DE">`:                      {true, false},
		`<?xml version="1.0"?><!-- x --><HealthData>`:      {true, false},
		`<?xml version="1.0"?><ClinicalDocument xmlns="">`: {false, true},
		`<gpx><name>HealthData</name>`:                     {},
		`notes on <!DOCTYPE HealthData`:                    {},
		``:                                                 {},
	} {
		equal(t, head, [2]bool{apple.Sniff([]byte(head)), apple.SniffClinical([]byte(head))}, want)
	}
}

func TestABadRecordCostsOnlyItself(t *testing.T) {
	for _, c := range []struct{ from, to, problem string }{
		{`value="77"`, `value="many"`, "line 8: the value of a StepCount record is not a number"},
		{`value="77"`, `value="NaN"`, "is not a number"},
		{`value="77"`, `value="1,234.5"`, "is not a number"},
		{`value="77"`, `value="-77"`, "impossible value"},
		{`unit="count"`, `unit="furlong"`, `unknown unit "furlong"`},
		{`startDate="2025-03-04`, `startDate="2025-02-30`, "the startDate of a StepCount record is not a date"},
		{` +0000" unit`, `" unit`, "the endDate"},
		{`endDate="2025`, `endDate="2024`, "impossible value or time"},
		{`type="HKQuantityTypeIdentifierStepCount"`, ``, "has no type"},
		{`value="77"/>`, `value="77`, "line 8: the tag <Record> is broken"},
		{`/>`, ``, "is broken"},
		{`unit="count"`, `unit="count`, "is broken"},
		{`unit="count"`, `unit="` + strings.Repeat("x", 600_000) + `"`, "is broken"},
	} {
		got := read(t, export(steps(1), strings.Replace(steps(77), c.from, c.to, 1), steps(3)), c.problem)
		equal(t, c.problem, got.values(fitness.Steps), []float64{1, 3})
		if strings.Contains(got.Problems[0], "77") {
			t.Errorf("%q holds a health value", got.Problems[0])
		}
	}
}

func TestACutOffFileKeepsWhatCameBefore(t *testing.T) {
	xml := export(steps(1), steps(2), appletest.Workout(watch, "Running", at(0), at(30), appletest.Total("DistanceWalkingRunning", 5, "km")))
	second, workout := bytes.LastIndex(xml, []byte("<Record")), bytes.Index(xml, []byte("<Workout"))
	for end := second; end < len(xml)-1; end++ {
		got := try(xml[:end])
		want, workouts := []float64{1}, 0
		if end >= workout-2 {
			want = []float64{1, 2}
		}
		if bytes.Contains(xml[:end], []byte("</Workout>")) {
			workouts = 1
		}
		if got.err != nil || !got.CutOff || len(got.Workouts) != workouts || !slices.Equal(got.values(fitness.Steps), want) {
			t.Fatalf("cut at %d: error %v, cut off %v, %d workouts, steps %v", end, got.err, got.CutOff, len(got.Workouts), got.values(fitness.Steps))
		}
	}
}

func TestFilesWithNothingToImport(t *testing.T) {
	for xml, want := range map[string]fitness.Code{
		string(export()): fitness.NoData,
		"<HealthData/>":  fitness.NoData,
		string(export(appletest.Quantity(watch, "UVExposure", 1, "count", at(0), at(0)))): fitness.NoData,
		string(export(steps(-1))): fitness.Invalid,
		"<HealthData>":            fitness.Invalid,
		"<!DOCTYPE HealthData [":  fitness.Invalid,
		steps(1):                  fitness.Invalid,
		"":                        fitness.Invalid,
	} {
		if err := try([]byte(xml)).err; !fitness.Is(err, want) {
			t.Errorf("%q gives %v, want %s", xml, err, want)
		}
	}
}

func TestFailuresOfTheReaderAndTheStoreComeBackAsTheyAre(t *testing.T) {
	for _, size := range []int{0, 700} {
		broken := io.MultiReader(bytes.NewReader(sample()[:size]), iotest.ErrReader(io.ErrUnexpectedEOF))
		ahead := apple.ReadAhead(broken, nil)
		err := collect(func(into *fitness.Collector) (apple.Export, error) { return apple.Read(ahead, into) }).err
		if ahead.Close(); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d bytes: %v", size, err)
		}
	}

	var days []string // each is a part of its own, so the collector soon saves
	for day := range 12_000 {
		days = append(days, appletest.Quantity("App", "StepCount", 1, "count", at(float64(day)*1440), at(float64(day)*1440)))
	}
	full, file := errors.New("the disk is full"), bytes.NewReader(export(days...))
	_, err := apple.Read(file, fitness.NewCollector(at(0), func([]fitness.Part) error { return full }))
	if !errors.Is(err, full) || file.Len() == 0 {
		t.Errorf("error %v with %d bytes unread", err, file.Len())
	}
}

func TestAGeneratedExportHoldsWhatItsTruthSays(t *testing.T) {
	archive, truth := generated(t, 5)
	file, err := archive.File[0].Open()
	if err != nil {
		t.Fatal(err)
	}
	ahead := apple.ReadAhead(file, nil)
	defer ahead.Close()
	got := collect(func(into *fitness.Collector) (apple.Export, error) { return apple.Read(ahead, into) })
	if got.err != nil || got.ProblemCount > 0 {
		t.Fatal(got.err, got.Problems)
	}
	found := appletest.Truth{From: truth.From, To: truth.To, Records: got.Records, Workouts: len(got.Workouts), XMLBytes: int64(archive.File[0].UncompressedSize64)}
	for _, part := range got.parts {
		for _, r := range part.Readings {
			switch {
			case part.Subject == fitness.SubjectSleep:
				found.AsleepMin += int(r.End-r.Start) / 60
			case part.Subject == fitness.Subject(fitness.ActiveEnergy):
				found.ActiveKcal += r.Value
			case part.Subject == fitness.Subject(fitness.Steps) && part.Source.Name == watch:
				found.Steps += int(r.Value)
			}
		}
	}
	for i, w := range got.Workouts {
		found.WorkoutM += *w.Recording.Totals.DistanceM
		equal(t, "route", appletest.Folder+w.RoutePaths[0], archive.File[i+1].Name)
	}
	for _, f := range archive.File {
		found.Bytes += int64(f.UncompressedSize64)
	}
	equal(t, "totals", found, truth)
}

func TestRecordsAllocateNothing(t *testing.T) {
	allocations := func(records int) float64 {
		pair := appletest.Quantity(watch, "HeartRate", 60.5, "count/min", at(0), at(0), appletest.Metadata("HKTimeZone", "UTC")) +
			appletest.Quantity(phone, "StepCount", 60, "count", at(0), at(1)) + appletest.Sleep(watch, "Awake", at(0), at(1))
		xml := export(strings.Repeat(pair, records/3))
		return testing.AllocsPerRun(1, func() { try(xml) })
	}
	// The collector's lists grow by doubling, which is all that may differ.
	if few, many := allocations(30), allocations(6000); many > few+200 {
		t.Errorf("%v allocations for 30 records, %v for 6000", few, many)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestReadAhead(t *testing.T) {
	data := bytes.Repeat([]byte("0123456789"), 100_000)
	file := bytes.NewReader(data)
	whole := apple.ReadAhead(iotest.HalfReader(file), func() float64 { return 1 - float64(file.Len())/float64(len(data)) })
	got, err := io.ReadAll(whole)
	if whole.Close(); err != nil || !bytes.Equal(got, data) || whole.Progress() != 1 {
		t.Errorf("%d bytes, progress %v, error %v", len(got), whole.Progress(), err)
	}

	endless := apple.ReadAhead(readerFunc(func(p []byte) (int, error) { return len(p), nil }), nil)
	endless.Close()
	endless.Close()
	if _, err := endless.Read(data); err == nil {
		t.Error("it still reads after Close")
	}

	faulty := apple.ReadAhead(readerFunc(func([]byte) (int, error) { panic("fault") }), nil)
	defer faulty.Close()
	defer func() { equal(t, "recovered", fmt.Sprint(recover()), "fault") }()
	_, _ = faulty.Read(data)
}

func FuzzRead(f *testing.F) {
	f.Add(sample())
	f.Add(export(triathlon(), poolSwim()))
	f.Add(export(`<Correlation>`+appletest.Quantity(phone, "DietaryWater", 1, "L", at(0), at(0))+`</Correlation><Audiogram><a/></Audiogram>`, inlineRoute()))
	f.Fuzz(func(t *testing.T, xml []byte) {
		got := try(xml)
		if apple.Sniff(xml); fitness.Is(got.err, fitness.Internal) {
			t.Fatal(got.err)
		}
		keys := map[string]bool{}
		for _, w := range got.Workouts {
			rec := w.Join(nil, nil)
			if keys[rec.Key()] || rec.Span().Duration() < 0 {
				t.Fatalf("key %q is repeated, or its span %v runs backwards", rec.Key(), rec.Span())
			}
			keys[rec.Key()] = true
		}
	})
}
