package withingscsv_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/corpustest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/withingscsv"
)

const (
	weights = `Date,"Weight (lb)","Fat mass (lb)","Bone mass (lb)","Muscle mass (lb)","Hydration (lb)",Comments` + "\n" +
		`"2025-03-04 23:09:03",165.0,33,6.6,125.4,92.4,` + "\n" + `"2025-03-03 07:00:00",166,,,,,late` + "\n"
	sleepHeader = `from,to,"light (s)","deep (s)","rem (s)","awake (s)","wake up","Average heart rate"` + "\n"
	nights      = sleepHeader + "2025-03-03T23:00:00+01:00,2025-03-04T07:00:00+01:00,15000,6000,5400,2400,1,52\n"
	rawHeader   = "start,duration,value\n"
	raw         = rawHeader + `2025-03-04T07:00:00+01:00,"[60,60,30,30]","[1,1,0,2]"` + "\n"
	activities  = `from,to,"from (manual)","to (manual)",Timezone,"Activity type",Data,GPS,Modified` + "\n" +
		`2025-03-04T08:00:10+01:00,2025-03-04T09:00:10+01:00,,,Asia/Tokyo,Running,` +
		`"{""calories"":610,""distance"":9000,""manual_distance"":""10620"",""manual_calories"":null,""hr_average"":150,""hr_max"":0,""pause_duration"":60}",,` + "\n" +
		`2025-03-05T18:00:00+01:00,2025-03-05T18:30:00+01:00,2025-03-05T17:50:00+01:00,2025-03-05T18:30:00+01:00,Nowhere/At_All,Lift weights,[],,` + "\n"
)

var west = time.FixedZone("", -5*3600)

// result is everything that a file gave.
type result struct {
	*fitness.Collector
	parts    []fitness.Part
	workouts []fitness.Recording
	err      error
}

func read(t testing.TB, name, file string) *result {
	t.Helper()
	r := &result{}
	r.Collector = fitness.NewCollector(time.Time{}, func(parts []fitness.Part) error {
		r.parts = append(r.parts, parts...)
		return nil
	})
	r.workouts, r.err = withingscsv.Read(name, []byte(file), west, r.Collector)
	if err := r.Flush(); err != nil {
		t.Fatal(err)
	}
	return r
}

// lines words each reading with its local time, and its length if it has one.
func (r *result) lines() (lines []string) {
	for _, part := range r.parts {
		for _, reading := range part.Readings {
			at := fitness.Local(reading.Start, reading.OffsetS, nil).Format("01-02 15:04-07")
			if part.Form == fitness.FormDaily {
				at = part.Day.String()
			} else if reading.End > reading.Start {
				at += fmt.Sprintf(" %ds", reading.End-reading.Start)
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

func TestReadings(t *testing.T) {
	const at = "2025-03-04 07:09:03,"
	for _, c := range []struct {
		name, file     string
		want, problems []string
	}{
		{"export.zip/weight.csv", weights, []string{
			"body_fat_pct 03-04 23:09-05 20", "body_water_kg 03-04 23:09-05 41.912", "bone_mass_kg 03-04 23:09-05 2.9937", "fat_mass_kg 03-04 23:09-05 14.969",
			"muscle_mass_kg 03-04 23:09-05 56.88", "weight_kg 03-03 07:00-05 75.296", "weight_kg 03-04 23:09-05 74.843",
		}, nil},
		{"renamed.csv", "\ufeffWaage\r\nKommentare;Gewicht (kg);Date;Fettmasse (kg)\r\n;74,843;04.03.2025 07:09;\r\n;;;\r\n", []string{"weight_kg 03-04 07:09-05 74.843"}, nil},
		{"weight.csv", "Date,Weight (st)\n" + at + "11.5\n", []string{"weight_kg 03-04 07:09-05 73.028"}, nil},
		{
			"weight.csv", "Date,Weight (st:lb)\n" + at + "11:7\n" + at + "11.7\n",
			[]string{"weight_kg 03-04 07:09-05 73.028"}, []string{"line 3: the weight is not written like 11 st 4 lb"},
		},
		{"weight.csv", "Date,Weight (kg),Fat mass (%)\n" + at + "70,20\n", []string{"weight_kg 03-04 07:09-05 70"}, nil},
		{
			"weight.csv", "Date,Weight (kg),Fat mass (kg)\n" + at + "700,\n" + at + "70,80\n" + at + "71,0\n",
			[]string{"weight_kg 03-04 07:09-05 71"}, []string{"line 2: the weight is out of range", "line 3: the fat mass is not below the weight"},
		},
		{"height.csv", "Date,\"Height (in)\",Comments\n" + at + "\"5' 10''\",\n" + at + "69,\n", []string{"height_cm 03-04 07:09-05 175.26", "height_cm 03-04 07:09-05 177.8"}, nil},
		{"height.csv", "Date,Größe (m),Kommentare\n" + at + "1.73,\n", []string{"height_cm 03-04 07:09-05 173"}, nil},
		{
			"bp.csv", "Date,Herzfrequenz,Systole,Diastole,Kommentare\n" + at + "61,121,79,\n2025-03-05 08:00,72,,,\n" + at + "60,120,,\n" + at + "60,120,5,\n",
			[]string{"diastolic_mmhg 03-04 07:09-05 79", "pulse_bpm 03-04 07:09-05 61", "pulse_bpm 03-05 08:00-05 72", "systolic_mmhg 03-04 07:09-05 121"},
			[]string{"line 4: the diastolic pressure is missing", "line 5: the diastolic pressure is out of range"},
		},
		{"other.csv", "type,date,value\nFAT_PERCENT," + at + "20.125\nNERVE,," + "x\n", []string{"body_fat_pct 03-04 07:09-05 20.125"}, nil},
		{
			"aggregates_steps (1).csv", "date,value\n2025-03-04,8123\n2025-03-05,0\n2025-03-06,9999999\n",
			[]string{"steps 2025-03-04 8123"}, []string{"line 4: the value is out of range"},
		},
		{"aggregates_calories_earned.csv", "date,value\n2025-03-04,412.25\n", []string{"active_kcal 2025-03-04 412.25"}, nil},
		{"aggregates_calories_passive.csv", "date;value\n04.03.2025;1712,5\n", []string{"basal_kcal 2025-03-04 1712.5"}, nil},
		{"aggregates_distance.csv", "date,value\n2025-03-04,6123.5\n", []string{"distance_m 2025-03-04 6123.5"}, nil},
		{"raw_tracker_steps.csv", raw, []string{"steps 03-04 07:00+01 60s 1", "steps 03-04 07:01+01 60s 1", "steps 03-04 07:02+01 30s 2"}, nil},
		{"raw_bed_sleep-state.csv", raw, []string{"sleep 03-04 07:00+01 120s 4", "sleep 03-04 07:02+01 30s 3", "sleep 03-04 07:02+01 30s 6"}, nil},
		{"raw_sleep-monitor_sleep-state.csv", rawHeader + "2025-03-04T07:00:00Z,[60],[1]\n", []string{"sleep 03-04 07:00+00 60s 2"}, nil},
		{
			"raw_hr_hr.csv", rawHeader + "2025-03-04T07:00:00Z,[54],[88]\n2025-03-04T08:00:00Z,\"[1,1]\",[88]\n2025-03-04T09:00:00Z,[1],[400]\n2025-03-04T09:00:00Z,[1e18],[60]\n",
			[]string{"hr_bpm 03-04 07:00+00 54s 88"},
			[]string{"line 3: the list of durations is not as long as that of the values", "line 4: the value is out of range", "line 5: the list of durations is out of range"},
		},
	} {
		got := read(t, c.name, c.file)
		if got.err != nil || !withingscsv.Sniff(c.name, []byte(c.file)) {
			t.Errorf("%s: not recognised, or %v", c.name, got.err)
		}
		equal(t, c.name, got.lines(), c.want)
		equal(t, c.name+" problems", got.Problems, c.problems)
	}
}

func TestSourcesAndUnreadColumns(t *testing.T) {
	scale := read(t, "weight.csv", weights)
	equal(t, "scale", scale.parts[0].Source, fitness.Source{Provider: fitness.ProviderWithings, Wear: fitness.Elsewhere})
	equal(t, "unread", scale.Unread, map[string]int{"Withings: comments": 1})
	equal(t, "watch", read(t, "raw_tracker_sleep-state.csv", raw).parts[0].Source.Wear, fitness.OnWrist)
	equal(t, "mat", read(t, "raw_bed_sleep-state.csv", raw).parts[0].Source.Name, "Sleep mat")
	equal(t, "unread series", read(t, "raw_bed_snoring.csv", raw).Unread, map[string]int{"Withings: bed snoring": 1})
}

func TestSleep(t *testing.T) {
	got := read(t, "sleep.csv", nights+
		"2025-03-04T13:00:00+01:00,2025-03-04T14:00:00+01:00,3000,0,0,600,0,70\n"+
		"2025-03-29T23:00:00+01:00,2025-03-30T07:00:00+02:00,0,0,0,0,0,0\n"+
		"2025-03-05T23:00:00+01:00,2025-03-06T07:00:00+01:00,,6000,5400,2400,1,52\n"+
		"2025-03-06T23:00:00+01:00,2025-03-07T01:00:00+01:00,15000,6000,5400,2400,1,52\n"+
		"2025-03-07T23:00:00+01:00,2025-03-10T07:00:00+01:00,15000,6000,5400,2400,1,52\n")
	unix := func(day, hour int) int64 { return time.Date(2025, 3, day, hour, 0, 0, 0, time.UTC).Unix() }
	equal(t, "sleeps", got.sleeps(), []fitness.Sleep{
		{
			Start: unix(3, 22), End: unix(4, 6), OffsetS: 3600, InBedS: new(28800.0),
			AsleepS: new(26400.0), LightS: new(15000.0), DeepS: new(6000.0), REMS: new(5400.0), AwakeS: new(2400.0),
		},
		{Start: unix(4, 12), End: unix(4, 13), OffsetS: 3600, InBedS: new(3600.0), AsleepS: new(3000.0), LightS: new(3000.0), DeepS: new(0.0), AwakeS: new(600.0)},
		{Start: unix(29, 22), End: unix(30, 5), OffsetS: 7200, InBedS: new(25200.0)},
	})
	equal(t, "heart rate", got.lines(), []string{"sleeping_hr_bpm 2025-03-04 52"})
	equal(t, "problems", got.Problems, []string{
		"line 5: the light sleep is missing", "line 6: the end leaves too little time for the stages", "line 7: the end makes a sleep of more than a day",
	})
}

func TestActivities(t *testing.T) {
	got := read(t, "activities.csv", activities+"2025-03-06T08:00:00Z,2025-03-06T09:00:00Z,,,,Walking,{broken,,\n")
	if len(got.workouts) != 2 {
		t.Fatalf("got %d workouts, %v", len(got.workouts), got.err)
	}
	equal(t, "run", got.workouts[0].Summary, fitness.Summary{
		Provider: fitness.ProviderWithings, Format: fitness.Vendor, ExternalID: "export-29017860", Sport: fitness.Running,
		Start: time.Date(2025, 3, 4, 7, 0, 10, 0, time.UTC), OffsetS: new(9 * 3600),
		Totals: fitness.Totals{
			ElapsedS: new(3600.0), TimerS: new(3540.0), DistanceM: new(10620.0), AvgSpeedMps: new(3.0), EnergyKcal: new(610.0), AvgHRBpm: new(150.0),
		},
	})
	lift := got.workouts[1]
	equal(t, "corrected", fmt.Sprint(lift.Sport, " ", lift.Start.Format(time.TimeOnly), " ", *lift.Totals.TimerS, *lift.OffsetS), "strength 16:50:00 2400 3600")
	equal(t, "problems", got.Problems, []string{"line 4: the data is not JSON as Withings writes it"})
}

func TestRefusedFilesSaveNothing(t *testing.T) {
	for _, c := range []struct {
		name, file string
		code       fitness.Code
		want       string
	}{
		{"weight.csv", weights + "03/04/2025 07:00,160,,,,,\n", fitness.Invalid, `line 4: the date "03/04/2025 07:00" could have the day or the month first`},
		{"weight.csv", "Date,Weight,Comments\n2025-03-04 07:00,70,\n", fitness.Invalid, "line 1: the heading of the weight names no unit"},
		{"sleep.csv", strings.Replace(nights, "deep (s)", "deep", 1), fitness.Invalid, "line 1: the heading of the deep sleep does not say"},
		{"aggregates_distance.csv", "date;value\n2025-03-03;900\n2025-03-04;8.123\n", fitness.Invalid, "line 3: the value could hold decimals or thousands"},
		{"raw_hr_hr.csv", rawHeader, fitness.NoData, "it has no rows"},
		{"series.csv", raw, fitness.NoData, "its name does not say what it holds"},
		{"raw_spo2_quality_score.csv", raw, fitness.NoData, "its name does not say"},
		{"raw_apple_steps.csv", raw, fitness.NoData, "its name does not say"},
		{"aggregates_elevation.csv", "date,value\n2025-03-04,12\n", fitness.NoData, "its name does not say"},
	} {
		got := read(t, c.name, c.file)
		if !fitness.Is(got.err, c.code) || !strings.HasPrefix(got.err.Error(), c.want) || len(got.parts) > 0 {
			t.Errorf("%s: got %v and %d parts, want %s", c.name, got.err, len(got.parts), c.want)
		}
	}
}

func TestSniffLeavesOtherTables(t *testing.T) {
	for name, head := range map[string]string{
		"activities.csv": "Activity ID,Activity Date,Activity Name,Activity Type,Filename\n",
		"weight.csv":     "Date,Workout Name,Duration,Exercise Name,Set Order,Weight,Reps,Notes\n",
		"prices.csv":     "date,value\n",
		"parcels.csv":    "Date,Weight (kg)\n",
		"user.csv":       "Firstname,Lastname,Gender,Birthdate\n",
	} {
		if withingscsv.Sniff(name, []byte(head)) {
			t.Errorf("%s is taken for Withings'", name)
		}
	}
}

func TestCorpus(t *testing.T) {
	load := func(prefix string) *result {
		file := corpustest.Files(t, prefix)[0]
		data, err := os.ReadFile(file.Path)
		if err != nil {
			t.Fatal(err)
		}
		got := read(t, file.Name, string(data))
		if got.err != nil || !withingscsv.Sniff(file.Name, data) {
			t.Fatalf("%s: not recognised, or %v", file.Name, got.err)
		}
		return got
	}
	german := load("csv/withings-sleep-german")
	equal(t, "problems", german.Problems, []string{"line 3: the end is not after the start"})
	night := german.sleeps()[0]
	equal(t, "stages fill the night", *night.AsleepS+*night.AwakeS, float64(night.End-night.Start))

	states, seconds := load("csv/withings-raw-sleep-state"), int64(0)
	for _, part := range states.parts {
		for _, stage := range part.Readings {
			seconds += stage.End - stage.Start
		}
	}
	equal(t, "minutes and problems", [2]int64{seconds / 60, int64(states.ProblemCount)}, [2]int64{228, 0})
}

func FuzzRead(f *testing.F) {
	names := []string{"weight.csv", "raw_hr_hr.csv", "raw_bed_sleep-state.csv", "aggregates_steps.csv", "height.csv"}
	for i, file := range []string{
		weights, raw, raw, "date,value\n3/14/2025,\"8,123\"\n", "Date,Height (in)\n2025-03-04 07:00,5' 10''\n", nights, activities,
		"type,date,value\nFAT_PERCENT,2025-03-04 07:00,20\n", "Date,Heart rate,Systolic,Diastolic\n2025-03-04 07:00,60,120,80\n",
	} {
		f.Add(uint8(i), file)
	}
	f.Fuzz(func(t *testing.T, name uint8, file string) {
		got := read(t, names[int(name)%len(names)], file)
		if fitness.Is(got.err, fitness.Internal) || (got.err == nil) != (len(got.parts)+len(got.workouts) > 0) {
			t.Fatalf("got %d parts, %d workouts, %v", len(got.parts), len(got.workouts), got.err)
		}
	})
}
