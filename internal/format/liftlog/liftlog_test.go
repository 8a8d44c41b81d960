package liftlog_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/liftlog"
)

const (
	strongHeader = "Date,Workout Name,Duration,Exercise Name,Set Order,Weight,Reps,Distance,Seconds,Notes,Workout Notes,RPE\n"
	strong       = strongHeader +
		"2025-03-04 23:51:52,\"Legs 🔥\",1h 5m,\"Squat  (Barbell)\",W,40.0,10.0,0,0,\"slow, deep\",\"Felt good\",\n" +
		"2025-03-04 23:51:52,\"Legs 🔥\",1h 5m,\"Squat (Barbell)\",1,102.5,5.0,0,0,,,8.5\n" +
		"2025-03-14 07:00:00,Core,51m,Plank,1,0,0,0,90,,,\n"
	hevyHeader = `"title","start_time","end_time","description","exercise_title","superset_id","exercise_notes","set_index","set_type",` +
		`"weight_kg","reps","distance_km","duration_seconds","rpe"` + "\n"
	hevy = hevyHeader +
		`"Push","14 Mar 2025, 23:44","15 Mar 2025, 01:03","two` + "\n" + `lines","Press",0,"pause",0,"warmup",20,5,,,` + "\n" +
		`"Push","14 Mar 2025, 23:44","15 Mar 2025, 01:03","","Press",0,"pause",1,"failure",52.5,8,,,10` + "\n" +
		`"Push","14 Mar 2025, 23:44","15 Mar 2025, 01:03","","Press",0,"pause",2,"dropset",40,6,,,` + "\n" +
		`"Push","14 Mar 2025, 23:44","15 Mar 2025, 01:03","","Treadmill",,"",0,"normal",,,2.69,1500,` + "\n"
)

var west = time.FixedZone("", -5*3600)

func collector() *fitness.Collector {
	return fitness.NewCollector(time.Time{}, func([]fitness.Part) error { return nil })
}

func read(t *testing.T, file string, unit liftlog.WeightUnit) ([]fitness.Recording, *fitness.Collector) {
	t.Helper()
	into := collector()
	workouts, err := liftlog.Read([]byte(file), west, unit, into)
	if err != nil || !liftlog.Sniff([]byte(file)) {
		t.Fatalf("Read: %v; Sniff: %v", err, liftlog.Sniff([]byte(file)))
	}
	return workouts, into
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestStrong(t *testing.T) {
	workouts, into := read(t, strong, liftlog.Kilograms)
	equal(t, "workouts and problems", [2]int{len(workouts), into.ProblemCount}, [2]int{2, 0})
	equal(t, "summary", workouts[0].Summary, fitness.Summary{
		Provider: fitness.ProviderStrong, Format: fitness.Vendor, ExternalID: "20250304T2351-14e32f3cbdd3", Device: fitness.Device{ID: "strong"},
		Start: time.Date(2025, 3, 5, 4, 51, 52, 0, time.UTC), OffsetS: new(-5 * 3600), Sport: fitness.Strength, Name: "Legs 🔥", Notes: "Felt good",
		Totals: fitness.Totals{TimerS: new(3900.0), ElapsedS: new(3900.0)},
	})
	equal(t, "sets", append(workouts[0].Sets, workouts[1].Sets...), []fitness.Set{
		{Exercise: "Squat (Barbell)", Kind: "warmup", Reps: new(10), WeightKg: new(40.0), Notes: "slow, deep"},
		{Exercise: "Squat (Barbell)", Reps: new(5), WeightKg: new(102.5), RPE: new(8.5)},
		{Exercise: "Plank", DurationS: new(90.0)},
	})
}

func TestStrongWithSemicolons(t *testing.T) {
	const start = `"7";"2025-03-04 18:00:00";"Row";"3060";"Rower";`
	workouts, into := read(t, `"Workout #";"Date";"Workout Name";"Duration (sec)";"Exercise Name";"Set Order";"Weight (kg)";"Reps";"RPE";`+
		`"Distance (meters)";"Seconds";"Notes";"Workout Notes"`+"\n"+
		start+`"Note";"";"";"";"";"";"damper 5";""`+"\n"+
		start+`"1";"";"";"";"2000.0";"480.0";"";""`+"\n"+
		start+`"Rest Timer";"";"";"";"";"120.0";"";""`+"\n"+
		start+`"Ruhezeit";"";"";"";"";"120.0";"";""`+"\n"+
		start+`"X";"20.0";"3";"";"";"";"";""`+"\n", "")
	equal(t, "sets", workouts[0].Sets, []fitness.Set{
		{Exercise: "Rower", DistanceM: new(2000.0), DurationS: new(480.0), Notes: "damper 5"},
		{Exercise: "Rower", Reps: new(3), WeightKg: new(20.0)},
	})
	equal(t, "duration", workouts[0].Totals.TimerS, new(3060.0))
	equal(t, "unread", into.Unread, map[string]int{"Strong: set type ruhezeit": 1, "Strong: set type x": 1})
}

func TestDurations(t *testing.T) {
	for cell, want := range map[string]*float64{"2h": new(7200.0), "11s": new(11.0), "1 Std. 5 Min.": new(3900.0), "1:05:30": new(3930.0), "": nil} {
		workouts, _ := read(t, strongHeader+"2025-03-04 18:00:00,A,"+cell+",Plank,1,0,0,0,90,,,\n", "")
		equal(t, cell, workouts[0].Totals.TimerS, want)
	}
	workouts, _ := read(t, "Date,Workout Name,Exercise Name,Set Order,Weight,Reps,Distance,Seconds,Notes,Workout Notes,RPE\n"+
		"2019-03-04 18:00:00,A,Dip,1,0,12,0,0,,,\n", "")
	equal(t, "without the column", workouts[0].Totals, fitness.Totals{ElapsedS: new(0.0)})
}

func TestHevy(t *testing.T) {
	workouts, into := read(t, hevy, "")
	w := workouts[0]
	equal(t, "labels", []string{w.Provider, w.Name, w.Notes}, []string{fitness.ProviderHevy, "Push", "two\nlines"})
	equal(t, "span", w.Span(), fitness.Span{Start: time.Date(2025, 3, 14, 23, 44, 0, 0, west), End: time.Date(2025, 3, 15, 1, 3, 0, 0, west)})
	equal(t, "sets", w.Sets, []fitness.Set{
		{Exercise: "Press", Kind: "warmup", Reps: new(5), WeightKg: new(20.0), Notes: "pause"},
		{Exercise: "Press", Kind: "failure", Reps: new(8), WeightKg: new(52.5), RPE: new(10.0)},
		{Exercise: "Press", Kind: "drop", Reps: new(6), WeightKg: new(40.0)},
		{Exercise: "Treadmill", DistanceM: new(2690.0), DurationS: new(1500.0)},
	})
	equal(t, "unread", into.Unread, map[string]int{"Hevy: superset id": 3})
}

func TestUnits(t *testing.T) {
	const withUnits = "Date;Workout Name;Exercise Name;Set Order;Weight;Weight Unit;Reps;Distance;Distance Unit\n2025-03-04 18:00:00;A;Sled;1;40;lbs;1;2;mi.\n"
	for name, c := range map[string]struct {
		file string
		unit liftlog.WeightUnit
		want float64
	}{
		"the caller's":     {strong, liftlog.Pounds, 18.1436948},
		"the heading wins": {strings.Replace(hevy, "weight_kg", "weight_lbs", 1), liftlog.Kilograms, 9.0718474},
		"the column wins":  {withUnits, liftlog.Kilograms, 18.1436948},
		"the column alone": {withUnits, "", 18.1436948},
	} {
		workouts, _ := read(t, c.file, c.unit)
		equal(t, name, workouts[0].Sets[0].WeightKg, &c.want)
	}
	workouts, _ := read(t, withUnits, "")
	equal(t, "miles", workouts[0].Sets[0].DistanceM, new(3218.688))

	workouts, into := read(t, strongHeader+"2025-03-04 18:00:00,A,5m,Swim,1,0,0,1.0,30,,,\n", "")
	equal(t, "distance without a unit", workouts[0].Sets, []fitness.Set{{Exercise: "Swim", DurationS: new(30.0)}})
	equal(t, "unread", into.Unread, map[string]int{"Strong: distance without a unit": 1})

	_, err := liftlog.Read([]byte(strong), west, "", collector())
	if !errors.Is(err, liftlog.ErrNoUnit) || !fitness.Is(err, fitness.Invalid) || fitness.AsError(err).Field != "weight_unit" {
		t.Errorf("without a unit: got %v", err)
	}
}

func TestSavedByASpreadsheet(t *testing.T) {
	clean, _ := read(t, strong, liftlog.Kilograms)
	german := "Mein Training\r\n\r\nWorkout-Name;Datum;Dauer;Name der Übung;Reihenfolge festlegen;Wiederh.;Gewicht;Entfernung;Sekunden;Notizen;Workout-Notizen;RPE\r\n" +
		"Legs ??;04.03.2025 23:51;1h 5m;Squat (Barbell);W;10;40;0;0;slow, deep;Felt good;\r\n;;;;;;;;;;;\r\n" +
		"Legs ??;04.03.2025 23:51;1h 5m;Squat (Barbell);1;5;102,5;0;0;;;8,5\r\n" +
		"Core;14.03.2025 07:00;51m;Plank;1;0;0;0;90;;;\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(german, ";", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{german, wide} {
		saved, err := liftlog.Read([]byte(file), time.UTC, liftlog.Kilograms, collector())
		if err != nil || len(saved) != len(clean) {
			t.Fatalf("got %d workouts, %v", len(saved), err)
		}
		for i := range clean {
			equal(t, "key", saved[i].Key(), clean[i].Key())
			equal(t, "sets", saved[i].Sets, clean[i].Sets)
		}
	}
}

func TestBadRowsAreSkipped(t *testing.T) {
	workouts, into := read(t, strong+
		"soon,A,5m,Dip,1,0,5,0,0,,,\n"+
		"2025-03-15 07:00:00,A,5m,Dip,1,9999,5,0,0,,,\n"+
		"2025-03-15 07:00:00,A,5m,Dip,1,0,5.5,0,0,,,\n"+
		"2025-03-15 07:00:00,A,65,Dip,1,0,5,0,0,,,\n", liftlog.Kilograms)
	equal(t, "workouts", len(workouts), 2)
	equal(t, "problems", into.Problems, []string{
		"line 5: the start is not a date and time like 2025-03-04 07:09", "line 6: the weight is out of range",
		"line 7: the number of reps is not a whole number", "line 8: the duration is not written like 1h 5m",
	})
}

func TestRefusals(t *testing.T) {
	for file, code := range map[string]fitness.Code{
		hevyHeader: fitness.NoData,
		strongHeader + "03/04/2025 18:00,A,5m,Dip,1,0,5,0,0,,,\n":                             fitness.Invalid,
		hevyHeader + `A,"4 Mar 2025, 07:00","4 Mar 2025, 06:00",,Dip,,,0,normal,,5,,,` + "\n": fitness.Invalid,
		"Date,Weight (kg),Comments\n2025-03-04 07:00,70,\n":                                   fitness.Invalid,
	} {
		if workouts, err := liftlog.Read([]byte(file), west, "", collector()); !fitness.Is(err, code) || workouts != nil {
			t.Errorf("%q: got %v, want %s", file, err, code)
		}
	}
	if liftlog.Sniff([]byte("Date,Weight (kg),Comments\n")) {
		t.Error("a scale's file is taken for a log")
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(strong))
	f.Add([]byte(hevy))
	f.Fuzz(func(t *testing.T, data []byte) {
		workouts, err := liftlog.Read(data, west, liftlog.Pounds, collector())
		if fitness.Is(err, fitness.Internal) || (err == nil) != (len(workouts) > 0) {
			t.Fatalf("got %d workouts, %v", len(workouts), err)
		}
		keys := map[string]bool{}
		for _, w := range workouts {
			if keys[w.Key()] || w.Span().Duration() < 0 {
				t.Fatalf("bad workout %+v", w.Summary)
			}
			keys[w.Key()] = true
			for _, set := range w.Sets {
				if set.WeightKg != nil && (math.IsNaN(*set.WeightKg) || *set.WeightKg <= 0 || *set.WeightKg > 2000) {
					t.Fatalf("bad weight %v", *set.WeightKg)
				}
			}
		}
	})
}
