package autoexport_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/autoexport"
)

// dated expands "@4 07:00:00" to a date in March 2025, an hour east of UTC.
func dated(text string) string {
	return regexp.MustCompile(`@(\d) ([\d:]+)`).ReplaceAllString(text, `"2025-03-0$1 $2 +0100"`)
}

func body(key string, items ...string) string {
	return dated(`{"data":{"` + key + `":[` + strings.Join(items, ",") + `]}}`)
}

// metric takes points such as "@4 07:00:00=12".
func metric(name, unit string, points ...string) string {
	for i, point := range points {
		date, value, _ := strings.Cut(point, "=")
		points[i] = `{"date":` + date + `,"qty":` + value + `,"source":"Watch|Phone"}`
	}
	return `{"name":"` + name + `","units":"` + unit + `","data":[` + strings.Join(points, ",") + `]}`
}

type result struct {
	*fitness.Collector
	parts    []fitness.Part
	workouts []fitness.Recording
	err      error
}

func try(r io.Reader, hint string) *result {
	got := &result{}
	got.Collector = fitness.NewCollector(time.Unix(1.8e9, 0), func(parts []fitness.Part) error {
		got.parts = append(got.parts, parts...)
		return nil
	})
	got.workouts, got.err = autoexport.Read(r, hint, got.Collector)
	got.err = cmp.Or(got.err, got.Flush())
	slices.SortStableFunc(got.parts, func(a, b fitness.Part) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Source.Name, b.Source.Name), cmp.Compare(a.Form, b.Form))
	})
	return got
}

// read expects the body to be read with one problem for each of the given texts.
func read(t *testing.T, text string, problems ...string) *result {
	t.Helper()
	got := try(strings.NewReader(text), "")
	if got.err != nil {
		t.Fatal(got.err)
	}
	if !slices.EqualFunc(got.Problems, problems, strings.Contains) {
		t.Fatalf("problems are %q, want %q", got.Problems, problems)
	}
	return got
}

// lines words each reading, with its source's ID in brackets.
func (r *result) lines() (lines []string) {
	for _, part := range r.parts {
		for _, reading := range part.Readings {
			when := part.Day.String()[5:]
			if part.Form != fitness.FormDaily {
				when = fmt.Sprintf("%s+%d", fitness.Local(reading.Start, reading.OffsetS, time.UTC).Format("01-02 15:04:05"), reading.End-reading.Start)
			}
			lines = append(lines, fmt.Sprintf("%s[%s] %s %.5g", part.Subject, part.Source.ID, when, reading.Value))
		}
	}
	return lines
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 0), cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestBuckets(t *testing.T) {
	steps := func(points ...string) string { return metric("step_count", "count", points...) }
	floors := func(points ...string) string { return metric("flights_climbed", "count", points...) }
	const tooLong = "is summed up by week, month or year"
	for name, c := range map[string]struct {
		hint    string
		metrics []string
		want    []string
		problem string
	}{
		"days":           {"Default", []string{steps("@4 00:00:00=8", `"2025-03-05"=9`)}, []string{"steps[day] 03-04 8", "steps[day] 03-05 9"}, ""},
		"a lone day":     {"", []string{steps("@4 00:00:00=8")}, []string{"steps[day] 03-04 8"}, ""},
		"hours":          {"Days", []string{steps("@4 01:00:00=9", "@4 02:00:00=8")}, []string{"steps[hour] 03-04 01:00:00+3600 9", "steps[hour] 03-04 02:00:00+3600 8"}, ""},
		"Indian hours":   {"", []string{steps(`"2025-03-04 07:00:00 +0530"=9`)}, []string{"steps[hour] 03-04 07:00:00+3600 9"}, ""},
		"minutes":        {"", []string{steps("@4 07:01:00=9")}, []string{"steps[minute] 03-04 07:01:00+60 9"}, ""},
		"single":         {"", []string{steps("@4 07:01:13=9")}, []string{"steps[second] 03-04 07:01:13+1 9"}, ""},
		"sent twice":     {"", []string{steps("@4 07:00:00=9", "@4 07:00:00=5")}, []string{"steps[hour] 03-04 07:00:00+3600 9"}, ""},
		"hinted hour":    {"Hours", []string{steps("@4 00:00:00=8")}, []string{"steps[hour] 03-04 00:00:00+3600 8"}, ""},
		"hinted minute":  {"minutes", []string{steps("@4 07:00:00=8")}, []string{"steps[minute] 03-04 07:00:00+60 8"}, ""},
		"hinted week":    {"Weeks", []string{steps("@3 00:00:00=8")}, nil, tooLong},
		"weeks":          {"", []string{floors("@1 00:00:00=2"), steps("@1 00:00:00=8", "@8 00:00:00=9")}, nil, tooLong},
		"months":         {"", []string{steps(`"2025-01-20"=1`, `"2025-02-01"=8`, `"2025-03-01"=9`, `"2025-04-01"=9`)}, nil, tooLong},
		"a weekly habit": {"", []string{floors("@1 00:00:00=2", "@8 00:00:00=3")}, []string{"floors[day] 03-01 2", "floors[day] 03-08 3"}, ""},
		"minutes from any second": {"", []string{steps("@4 07:01:13=1", "@4 07:02:13=2", "@4 07:09:13=3")},
			[]string{"steps[minute] 03-04 07:01:13+60 1", "steps[minute] 03-04 07:02:13+60 2", "steps[minute] 03-04 07:09:13+60 3"}, ""},
		"single readings of two devices": {"", []string{`{"name":"step_count","units":"count","data":[
			{"date":"2025-03-04 07:01:13 +0000","qty":1000,"source":"Apple Watch"},{"date":"2025-03-04 07:01:20 +0000","qty":980,"source":"iPhone"},
			{"date":"2025-03-05 07:01:13 +0000","qty":5,"source":"Apple Watch"},{"date":"2025-03-05 08:00:01 +0000","qty":700,"source":"iPhone"}]}`},
			[]string{"steps[second] 03-04 07:01:13+1 1000", "steps[second] 03-05 08:00:01+1 700"}, ""},
		"midnight among minutes": {"", []string{floors("@4 00:00:00=2"), metric("heart_rate", "bpm", "@4 00:00:00=50"), steps("@4 07:01:00=9")},
			[]string{"floors[minute] 03-04 00:00:00+60 2", "hr_bpm[points] 03-04 00:00:00+0 50", "steps[minute] 03-04 07:01:00+60 9"}, ""},
		"a weigh-in among days": {"", []string{metric("weight_body_mass", "kg", "@4 07:01:13=70"), steps("@4 00:00:00=9")},
			[]string{"steps[day] 03-04 9", "weight_kg[] 03-04 07:01:13+0 70"}, ""},
		"the foods of a meal": {"", []string{metric("protein", "g", "@4 12:01:13=7", "@4 12:01:13=7")}, []string{"protein_g[second] 03-04 12:01:13+1 14"}, ""},
	} {
		got := try(strings.NewReader(body("metrics", c.metrics...)), c.hint)
		equal(t, name, got.lines(), c.want)
		if (got.err == nil) != (c.problem == "") || got.err != nil && !strings.Contains(got.err.Error(), c.problem) {
			t.Errorf("%s: error %v, want %q", name, got.err, c.problem)
		}
	}
}

func TestALongerBucketOutranksAShorterOne(t *testing.T) {
	var wear []fitness.Wear
	for _, point := range []string{"@4 07:00:00=1", "@4 07:01:00=1", "@4 07:01:01=1"} {
		wear = append(wear, read(t, body("metrics", metric("step_count", "count", point))).parts[0].Source.Wear)
	}
	equal(t, "ranks", wear, []fitness.Wear{fitness.OnWrist, fitness.InPocket, fitness.Elsewhere})
}

func TestMetricsAndTheirFaults(t *testing.T) {
	got := read(t, body("metrics",
		metric("active_energy", "kJ", "@4 00:00:00=418.4", "@5 00:00:00=null", `"soon"=1`, "@6 00:00:00=-1"),
		metric("blood_oxygen_saturation", "%", "@4 00:00:00=0.97", "@5 00:00:00=96"),
		metric("vo2_max", "ml/(kg·min)", "@4 00:00:00=51"), metric("height", "cubit", "@4 00:00:00=4"),
		metric("uv_exposure", "count", "@4 00:00:00=1", "@5 00:00:00=1"), `null`,
		`{"data":[{"Min":50,"Avg":61,"Max":90,"date":@4 00:00:00}],"units":"count/min","name":"heart_rate"}`,
		`{"name":"blood_pressure","units":"mmHg","data":[{"date":@4 08:15:00,"systolic":121,"diastolic":79}]}`)+`{"data":{"symptoms":[{},{}]}}`,
		"active_energy, point 2: the value", "point 3: the date", `height has the unknown unit "cubit"`, "on 2025-03-06: the value is impossible")
	equal(t, "readings", got.lines(), []string{
		"active_kcal[day] 03-04 100", "diastolic_mmhg[] 03-04 08:15:00+0 79", "hr_bpm[day] 03-04 61", "spo2_pct[day] 03-04 97", "spo2_pct[day] 03-05 96",
		"systolic_mmhg[] 03-04 08:15:00+0 121", "vo2max_ml_kg_min[day] 03-04 51",
	})
	equal(t, "unread", got.Unread, map[string]int{"uv_exposure": 2, "symptoms": 2})
}

const (
	night = `{"name":"sleep_analysis","units":"hr","data":[{"date":"2025-03-04","sleepStart":@3 23:00:00,"sleepEnd":@4 07:00:00,` +
		`"totalSleep":7.5,"asleep":0.5,"core":4,"deep":1,"rem":2,"awake":0.5,"inBed":0,"source":"iPhone|Athlete’s Apple Watch"}]}`
	ecg = `{"start":@4 09:00:00,"classification":"Sinus Rhythm","samplingFrequency":512,` +
		`"voltageMeasurements":[{"date":1741075200.1,"voltage":-66.6,"units":"mcV"},{"voltage":0.001,"units":"V"}]}`
)

func TestSleepSummaries(t *testing.T) {
	const from, to = 1741039200, 1741068000
	staged := fitness.Sleep{Start: from, End: to, OffsetS: 3600, AsleepS: new(27000.0), LightS: new(14400.0), DeepS: new(3600.0), REMS: new(7200.0), AwakeS: new(1800.0)}
	for name, text := range map[string]string{
		"with a total":              night,
		"without":                   strings.Replace(night, `"totalSleep":7.5`, `"totalSleep":null`, 1),
		"asleep repeats the stages": strings.Replace(night, `"totalSleep":7.5,"asleep":0.5`, `"asleep":7.5`, 1),
	} {
		got := read(t, body("metrics", text)).parts[0]
		equal(t, name, got.Sleeps, []fitness.Sleep{staged})
		equal(t, name, got.Source, fitness.Source{Provider: fitness.ProviderAutoExport, Name: "Apple Watch", Wear: fitness.OnWrist})
	}
	inBed := read(t, body("metrics", `{"name":"sleep_analysis","data":[{"asleep":0,"inBed":8,"inBedStart":@3 23:00:00,"inBedEnd":@4 07:00:00,"inBedSource":"iPhone"},{"asleep":7}]}`), "point 2: its start")
	equal(t, "only in bed", inBed.parts[0].Sleeps, []fitness.Sleep{{Start: from, End: to, OffsetS: 3600, InBedS: new(28800.0)}})
}

func TestSleepSegmentsKeepAppsApart(t *testing.T) {
	segment := func(stage, source string) string {
		return fmt.Sprintf(`{"startDate":@4 02:00:00,"endDate":@4 03:00:00,"qty":1,"value":%q,"source":%q}`, stage, source)
	}
	got := read(t, body("metrics", `{"data":[`+strings.Join([]string{
		segment("Core", "Apple Watch"), segment("In Bed", "Pillow"), segment("Asleep", "Athlete"), segment("Dozing", "Pillow"),
	}, ",")+`],"name":"sleep_analysis"}`), `the stage "Dozing" is unknown`)
	stages := map[string]fitness.Stage{}
	for _, part := range got.parts {
		stages[part.Source.Name] = fitness.Stage(part.Readings[0].Value)
	}
	equal(t, "stages", stages, map[string]fitness.Stage{"Apple Watch": fitness.Light, "Pillow": fitness.InBed, "": fitness.Asleep})
}

func TestECGs(t *testing.T) {
	got := read(t, body("ecg", ecg, strings.Replace(ecg, `"V"`, `"W"`, 1), `{}`), "ECG 2: a voltage", "ECG 3: its start")
	equal(t, "ECGs", got.parts[0].ECGs, []fitness.ECG{{Start: 1741075200, OffsetS: 3600, Classification: "Sinus Rhythm", RateHz: 512, Microvolts: []int32{-67, 1000}}})
}

func everything() string {
	return dated(`{"data":{"metrics":[` + night + "," + metric("step_count", "count", "@4 00:00:00=10.5", "@4 19:00:00=20") + `],"ecg":[` + ecg + `],"workouts":[` + version2 + `]}}`)
}

func TestEverySpellingOfABodyReadsTheSame(t *testing.T) {
	plain := everything()
	want := read(t, plain)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"BOM":                "\ufeff" + plain,
		"UTF-16":             wide,
		"lines":              strings.ReplaceAll(plain, `,"`, ",\r\n\t\""),
		"numbers as strings": regexp.MustCompile(`":(-?[\d.]+)`).ReplaceAllString(plain, `":"$1"`),
		"decimal comma":      strings.Replace(plain, "10.5", `"10,5"`, 1),
		"12-hour clock":      strings.NewReplacer(" 00:00:00", " 12:00:00\u202fAM", " 19:00:00", " 7:00:00 pm").Replace(plain),
		"unknown and null":   strings.ReplaceAll(plain, `{"`, `{"other":{"a":[1,{}]},"route":null,"`),
		"control byte":       strings.ReplaceAll(plain, "Apple Watch", "Apple\x0bWatch"),
		"in a list":          "[" + plain + "]",
	} {
		got := read(t, text)
		equal(t, name+" sniffed", autoexport.Sniff([]byte(text)), true)
		equal(t, name, got.parts, want.parts)
		equal(t, name, got.workouts, want.workouts)
	}
	for _, other := range []string{``, `{"data":[1]}`, `{"metrics":[]}`, `{"data":{"user":1}}`, `<a>{"data":{"metrics":[`} {
		equal(t, other+" sniffed", autoexport.Sniff([]byte(other)), false)
	}
}

func TestBodiesThatGiveNothing(t *testing.T) {
	for text, want := range map[string]fitness.Code{
		`{"data":{}}`: fitness.NoData, `{"data":null}`: fitness.NoData, `{"data":{"metrics":null,"workouts":[]}}`: fitness.NoData,
		``: fitness.Invalid, `{}`: fitness.Invalid, `7`: fitness.Invalid, `]`: fitness.Invalid, `{"data":{"metrics":[}}`: fitness.Invalid,
		`{"data":{"workouts":[{}]}}`:                            fitness.Invalid,
		`{"data":` + strings.Repeat("[", 50_000):                fitness.Invalid,
		`{"data":{},"x":"` + strings.Repeat("x", 12<<20) + `"}`: fitness.Invalid,
	} {
		if err := try(strings.NewReader(text), "").err; !fitness.Is(err, want) {
			t.Errorf("%.40q gives %v, want %s", text, err, want)
		}
	}
	whole := everything()
	for end := 1; end < len(whole); end++ {
		if err := try(strings.NewReader(whole[:end]), "").err; err == nil || !strings.Contains(err.Error(), "ends in the middle") {
			t.Fatalf("cut at %d: %v", end, err)
		}
	}
	lost := errors.New("the connection was lost")
	for _, end := range []int{0, 300, len(whole)} {
		if err := try(io.MultiReader(strings.NewReader(whole[:end]), iotest.ErrReader(lost)), "").err; !errors.Is(err, lost) {
			t.Errorf("after %d bytes: %v", end, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(everything(), "")
	f.Add(body("workouts", version1), "Hours")
	f.Fuzz(func(t *testing.T, text, hint string) {
		autoexport.Sniff([]byte(text))
		if got := try(strings.NewReader(text), hint); fitness.Is(got.err, fitness.Internal) || got.err == nil && got.Records+len(got.workouts) == 0 {
			t.Fatalf("%d records, error %v", got.Records, got.err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	points := make([]string, 200_000)
	for i := range points {
		points[i] = time.Unix(1.7e9+int64(i)*60, 0).UTC().Format(`"2006-01-02 15:04:00 -0700"`) + "=12.345678"
	}
	text := body("metrics", metric("step_count", "count", points...))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if got := try(strings.NewReader(text), ""); got.Records != len(points) {
			b.Fatal(got.Records, got.err)
		}
	}
}
