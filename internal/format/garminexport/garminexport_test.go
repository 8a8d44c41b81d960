package garminexport_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/garminexport"
)

const (
	wornDay = `{"calendarDate":"2025-03-04","includesWellnessData":true,"totalSteps":8123,"activeKilocalories":512.0,"bmrKilocalories":1800.0,
		"totalDistanceMeters":46400,"wellnessDistanceMeters":6400,"floorsAscendedInMeters":30.48,"moderateIntensityMinutes":10,"vigorousIntensityMinutes":20,
		"restingHeartRate":50,"currentDayRestingHeartRate":47,"averageSpo2Value":95.5,"respiration":{"avgWakingRespirationValue":14.0},
		"allDayStress":{"aggregatorList":[{"type":"TOTAL","averageStressLevel":27},{"type":"ASLEEP","averageStressLevel":9}]},
		"bodyBattery":{"bodyBatteryStatList":[{"bodyBatteryStatType":"HIGHEST","statsValue":90},{"bodyBatteryStatType":"LOWEST","statsValue":15}]}}`
	window = `"sleepStartTimestampGMT":"2025-03-03T22:00:00.0","sleepEndTimestampGMT":"2025-03-04T06:00:00.0"`
	nights = `[{"retro":false},{"calendarDate":"2025-03-04",` + window + `,"deepSleepSeconds":5400,"lightSleepSeconds":16200,"remSleepSeconds":6000,
		"awakeSleepSeconds":1200,"sleepScores":{"overallScore":82},
		"napList":[{"napTimeSec":1200,"napStartTimestampGMT":"2025-03-04T12:00:00.0","napEndTimestampGMT":"2025-03-04T13:00:00.0"}]}]`
	weighIns = `[{"metaData":{"calendarDate":"2025-03-01T10:00:00.0"},"vo2MaxRunning":50},
		{"metaData":{"calendarDate":"2025-03-04T07:09:03.0"},
		"weight":{"weight":75000.0,"timestampGMT":"2025-03-03T22:09:03.0","bodyFat":19.4,"bodyWater":56,"boneMass":3100,"muscleMass":0,"bmi":null}}]`
)

// result is everything that a file gave.
type result struct {
	*fitness.Collector
	parts    []fitness.Part
	workouts []fitness.Recording
	err      error
}

func read(t testing.TB, file string) *result {
	t.Helper()
	r := &result{}
	r.Collector = fitness.NewCollector(time.Time{}, func(parts []fitness.Part) error {
		r.parts = append(r.parts, parts...)
		return nil
	})
	r.workouts, r.err = garminexport.Read("renamed.json", []byte(file), r.Collector)
	if err := r.Flush(); err != nil {
		t.Fatal(err)
	}
	return r
}

// lines words each reading with its day or local time.
func (r *result) lines() (lines []string) {
	for _, part := range r.parts {
		for _, reading := range part.Readings {
			at := part.Day.String()
			if part.Form != fitness.FormDaily {
				at = fitness.Local(reading.Start, reading.OffsetS, time.UTC).Format("01-02 15:04-07")
			}
			lines = append(lines, fmt.Sprintf("%s %s %.5g", part.Subject, at, reading.Value))
		}
	}
	slices.Sort(lines)
	return lines
}

func (r *result) sleeps() (sleeps []fitness.Sleep) {
	for _, part := range r.parts {
		sleeps = append(sleeps, part.Sleeps...)
	}
	return sleeps
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestDays(t *testing.T) {
	got := read(t, "["+wornDay+`,
		{"calendarDate":"2025-03-05","includesWellnessData":false,"totalSteps":12,"currentDayRestingHeartRate":47},
		{"calendarDate":"2025-03-06","totalSteps":0,"activeKilocalories":0,"bmrKilocalories":1800,"floorsAscendedInMeters":0,"restingHeartRate":50,
		"averageSpo2Value":null,"respiration":{"avgWakingRespirationValue":-2},"allDayStress":{"aggregatorList":[{"type":"TOTAL","averageStressLevel":-1}]}},
		{"calendarDate":"2025-03-07","totalSteps":"many"}, 7, null, {"totalSteps":5},
		{"calendarDate":"2025-03-08","totalSteps":9000000}]`)
	equal(t, "days", got.lines(), []string{
		"active_kcal 2025-03-04 512", "basal_kcal 2025-03-04 1800", "body_battery_high 2025-03-04 90", "body_battery_low 2025-03-04 15",
		"distance_m 2025-03-04 6400", "floors 2025-03-04 10", "intensity_min 2025-03-04 50", "respiration_brpm 2025-03-04 14",
		"resting_hr_bpm 2025-03-04 47", "spo2_pct 2025-03-04 95.5", "steps 2025-03-04 8123", "stress_score 2025-03-04 27",
	})
	equal(t, "problems", got.Problems, []string{
		"record 4: totalSteps is not a number", "record 5: it is not an object", "record 7: calendarDate is missing", "record 8: steps is out of range",
	})
	equal(t, "unread", got.Unread, map[string]int{"Garmin: resting heart rate over 7 days": 1})
	equal(t, "source", got.parts[0].Source, fitness.Source{Provider: fitness.ProviderGarmin, Wear: fitness.OnWrist})
}

func TestSpellings(t *testing.T) {
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(`[{"calendarDate":"2025-03-04","totalSteps":8123}]`)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{
		wide,
		"\ufeff\r\n" + `{"totalSteps":"8123.0","calendarDate":1741046400000}`,
		`[{"calendarDate":{"date":"Mar 4, 2025 12:00:00 AM"},"totalSteps":8.123e3}]`,
		`[{"calendarDate":"2025-03-04T00:00:00+09:00","totalSteps":8123,"allDayStress":null}]`,
		`[{"calendarDate":"04.03.2025","totalSteps":8123}]`,
		`[{"calendarDate":"03\/04\/2025","totalSteps":8123},{"calendarDate":"03/14/2025"}]`,
	} {
		if !garminexport.Sniff("renamed.json", []byte(file)) {
			t.Errorf("%q is not recognised", file)
		}
		equal(t, file, read(t, file).lines(), []string{"steps 2025-03-04 8123"})
	}
}

func TestSleep(t *testing.T) {
	unix := func(day, hour int) int64 { return time.Date(2025, 3, day, hour, 0, 0, 0, time.UTC).Unix() }
	equal(t, "night and nap", read(t, nights).sleeps(), []fitness.Sleep{
		{
			Start: unix(3, 22), End: unix(4, 6), OffsetS: fitness.NoOffset, Day: new(fitness.Date(unix(4, 0) / 86400)), Score: new(82.0),
			AsleepS: new(27600.0), DeepS: new(5400.0), LightS: new(16200.0), REMS: new(6000.0), AwakeS: new(1200.0),
		},
		{Start: unix(4, 12), End: unix(4, 13), OffsetS: fitness.NoOffset, Nap: true, AsleepS: new(1200.0)},
	})

	for fields, want := range map[string]*fitness.Sleep{
		`"deepSleepSeconds":9000,"lightSleepSeconds":18000,"remSleepSeconds":0`:      {AsleepS: new(27000.0), DeepS: new(9000.0), LightS: new(18000.0)},
		`"sleepWindowConfirmationType":"MANUALLY_CONFIRMED","awakeSleepSeconds":800`: {AsleepS: new(28000.0), AwakeS: new(800.0)},
		`"sleepTimeSeconds":25000`:                                                         {AsleepS: new(25000.0)},
		`"deepSleepSeconds":null`:                                                          {InBedS: new(28800.0)},
		`"sleepWindowConfirmationType":"UNCONFIRMED"`:                                      nil,
		`"sleepWindowConfirmationType":"OFF_WRIST","lightSleepSeconds":0`:                  nil,
		`"deepSleepSeconds":9000,"lightSleepSeconds":null`:                                 nil,
		`"deepSleepSeconds":9000,"lightSleepSeconds":50000`:                                nil,
		`"sleepWindowConfirmationType":"AUTO_CONFIRMED_FINAL","unmeasurableSeconds":28800`: nil,
	} {
		var sleeps []fitness.Sleep
		if want != nil {
			want.Start, want.End, want.OffsetS = unix(3, 22), unix(4, 6), fitness.NoOffset
			sleeps = append(sleeps, *want)
		}
		equal(t, fields, read(t, "[{"+window+","+fields+"}]").sleeps(), sleeps)
	}
}

func TestWeighIns(t *testing.T) {
	got := read(t, weighIns)
	equal(t, "weigh-in", got.lines(), []string{
		"body_fat_pct 03-04 07:09+09 19.4", "body_water_kg 03-04 07:09+09 42", "bone_mass_kg 03-04 07:09+09 3.1", "weight_kg 03-04 07:09+09 75",
	})
	equal(t, "source", got.parts[0].Source.Wear, fitness.Elsewhere)

	got = read(t, `[{"metaData":{"calendarDate":"2025-03-09T00:00:00.0"},"weight":{"weight":75000,"timestampGMT":1741039743000}},
		{"metaData":{"calendarDate":"2025-03-05T00:00:00.0"},"weight":{"weight":74000}},
		{"weight":{"weight":75,"bodyFat":20,"timestampGMT":1741039743000}}]`)
	equal(t, "without a local or a UTC time", got.lines(), []string{"weight_kg 03-03 22:09+00 75", "weight_kg 2025-03-05 74"})
	equal(t, "problems", got.Problems, []string{"record 3: weight_kg is out of range"})
}

func TestHRVAndVO2Max(t *testing.T) {
	got := read(t, `[{"calendarDate":"2025-03-04","outliersCount":0,"metrics":[{"type":"HRV","value":48.0},{"type":"HR","value":51}]},
		{"calendarDate":"2025-03-05","metrics":[{"type":"HRV"}]}]`)
	equal(t, "HRV", got.lines(), []string{"hrv_rmssd_ms 2025-03-04 48"})
	equal(t, "unread", got.Unread, map[string]int{"Garmin: health status HR": 1})

	got = read(t, `[{"calendarDate":"2025-03-04","vo2MaxValue":52,"maxMet":14.9,"sport":"RUNNING"},
		{"calendarDate":"2025-03-04","vo2MaxValue":51},{"calendarDate":"2025-03-04","vo2MaxValue":58,"sport":"CYCLING"}]`)
	equal(t, "VO2max", got.lines(), []string{"vo2max_ml_kg_min 2025-03-04 52"})
}

func TestRefusedFilesSaveNothing(t *testing.T) {
	for _, c := range []struct {
		file string
		code fitness.Code
		want string
	}{
		{"[" + wornDay + ",\n{\"calendarDate\":\n", fitness.Invalid, "line 6: the JSON is damaged or cut off"},
		{"[" + wornDay + ",\n" + `{"calendarDate":"03/05/2025"}]`, fitness.Invalid, `line 6: the date "03/05/2025" could have the day or the month first`},
		{`[{"calendarDate":"soon","totalSteps":1}]`, fitness.Invalid, "record 1: calendarDate is not a date"},
		{`{"firstName":"A"}`, fitness.Invalid, "line 1: it is not one of"},
		{`[{"summarizedActivitiesExport":[]}]`, fitness.NoData, "its records hold nothing"},
	} {
		got := read(t, c.file)
		if !fitness.Is(got.err, c.code) || !strings.HasPrefix(got.err.Error(), c.want) || len(got.parts)+got.ProblemCount > 0 {
			t.Errorf("got %v and %d parts, want %s", got.err, len(got.parts), c.want)
		}
	}
}

func TestSniff(t *testing.T) {
	for _, c := range []struct {
		path, head string
		want       bool
	}{
		{"a.zip/DI_CONNECT/DI-Connect-Wellness/2025_1_sleepData.json", `[{"retro":false},{"retro":`, true},
		{"1_userBioMetrics.json", `[]`, true},
		{"1_sleepData.json", `<html>`, false},
		{"user_profile.json", `{"userName":"athlete@example.com","birthDate":"1990-01-01"}`, false},
		{"1_userBioMetricProfileData.json", `[{"height":175,"weight":70000,"vo2Max":48.5}]`, false},
		{"HydrationLogFile_1.json", `[{"calendarDate":"2025-03-04","valueInML":750}]`, false},
		{"ActivityVo2Max_1.json", `[{"calendarDate":"2025-03-04","vo2MaxValue":50,"activityId":1}]`, false},
		{"push.json", `{"data":{"metrics":[{"name":"step_count"}]}}`, false},
	} {
		equal(t, c.path, garminexport.Sniff(c.path, []byte(c.head)), c.want)
	}
}

func TestFailureToSaveIsReturned(t *testing.T) {
	full := errors.New("the disk is full")
	into := fitness.NewCollector(time.Time{}, func([]fitness.Part) error { return full })
	into.Daily(fitness.Source{}, fitness.Steps, 20000, 1)
	_ = into.Flush()
	if _, err := garminexport.Read("", []byte(wornDay), into); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range []string{
		wornDay, nights, weighIns, summaries(run), `[{"calendarDate":"3/14/2025","vo2MaxValue":"52","maxMet":1}]`,
		`[{"calendarDate":{"date":1741046400},"outliersCount":0,"metrics":[{"type":"HRV","value":48}]}]`,
	} {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		got := read(t, file)
		if fitness.Is(got.err, fitness.Internal) || (got.err == nil) != (len(got.parts)+len(got.workouts) > 0) {
			t.Fatalf("got %d parts, %d workouts, %v", len(got.parts), len(got.workouts), got.err)
		}
	})
}
