package strava_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/musette/musette/internal/corpustest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/strava"
)

// The cells are separated by "|" here, so that a test can save them in any way.
const (
	header = "Activity ID|Activity Date|Activity Name|Activity Type|Activity Description|Elapsed Time|Distance|" +
		"Max Heart Rate|Relative Effort|Commute|Activity Private Note|Activity Gear|Filename|Athlete Weight|Bike Weight|" +
		"Elapsed Time|Moving Time|Distance|Max Speed|Average Speed|Elevation Gain|Elevation Loss|Elevation Low|Elevation High|" +
		"Max Grade|Average Grade|Average Positive Grade|Average Negative Grade|Max Cadence|Average Cadence|Max Heart Rate|" +
		"Average Heart Rate|Max Watts|Average Watts|Calories"
	ride = "9001|Mar 4, 2025, 3:05:09\u202fPM|Café loop|Ride|Windy, cold|3700|18.95|171||false|secret||activities/77.fit.gz|70.0|9.0|" +
		"3700.0|3600.0|30500.5|15.5|8.4|250.0|240.0|||||||110.0|85.0|171.0|140.0|600.0|200.0|720.0"
)

func save(separator string, rows ...string) string {
	text := ""
	for _, row := range rows {
		cells := strings.Split(row, "|")
		for i, cell := range cells {
			if strings.ContainsAny(cell, separator+`"`) {
				cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
		}
		text += strings.Join(cells, separator) + "\n"
	}
	return text
}

func edit(row string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(row) }

func reversed(row string) string {
	cells := strings.Split(row, "|")
	slices.Reverse(cells)
	return strings.Join(cells, "|")
}

func onlyRow(t *testing.T, file string) strava.Row {
	t.Helper()
	index, err := strava.Parse([]byte(file))
	if err != nil || len(index.Rows) != 1 || len(index.Problems) != 0 {
		t.Fatalf("got %+v, %v; want one row", index, err)
	}
	return index.Rows[0]
}

func TestEveryFormReadsTheSame(t *testing.T) {
	want := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderStrava, Format: fitness.Relayed, ExternalID: "9001",
		Start: time.Date(2025, 3, 4, 15, 5, 9, 0, time.UTC), Sport: fitness.Cycling, Name: "Café loop", Notes: "Windy, cold",
		Totals: fitness.Totals{
			TimerS: new(3600.0), ElapsedS: new(3700.0), DistanceM: new(30500.5), AscentM: new(250.0), DescentM: new(240.0),
			EnergyKcal: new(720.0), AvgHRBpm: new(140.0), MaxHRBpm: new(171.0), AvgPowerW: new(200.0), MaxPowerW: new(600.0),
			AvgSpeedMps: new(30500.5 / 3600), MaxSpeedMps: new(15.5), AvgCadenceRpm: new(85.0),
		},
	}}
	plain := save(",", header, ride)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(save("\t", header, ride))
	if err != nil {
		t.Fatal(err)
	}
	const date = "Mar 4, 2025, 3:05:09\u202fPM"
	german := edit(header, "Activity ID", "Aktivitäts-ID", "Activity Date", "Aktivitätsdatum", "Activity Type", "Aktivitätsart",
		"Filename", "Dateiname", "Elapsed Time", "Verstrichene Zeit", "Distance", "Distanz", "Average", "Mittel", "Activity", "Aktivität")
	foreign := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' {
			return r - 'a' + '一'
		}
		return r
	}, header)
	for name, file := range map[string]string{
		"plain":            plain,
		"mark and CRLF":    "\xef\xbb\xbf" + edit(plain, "\n", "\r\n"),
		"UTF-16 with tabs": utf16,
		"Windows-1252":     edit(plain, "é", "\xe9", "\u202f", " "),
		"title":            "My activities\n\n" + plain,
		"HTML headings":    save(",", edit(header, "Filename", `<span class="translation_missing" title="en-US.x">Filename</span>`), ride),
		"reversed columns": save(",", reversed(header), reversed(ride)),
		"decimal commas":   save(";", header, edit(ride, "77.fit.gz", "77.fit.gz", "30500.5", "30.500,5", "|3700|", "|3.700|", ".", ",")),
		"backslash":        edit(plain, "activities/", `.\activities\`, "9001", "9001.0"),
		"German":           save(",", german, edit(ride, date, "04.03.2025, 15:05:09", "Ride", "Radfahrt", "18.95", "30,50")),
		"unknown language": save(",", foreign, edit(ride, date, "2025/03/04 15:05:09")),
	} {
		t.Run(name, func(t *testing.T) {
			if !strava.Sniff([]byte(file)) {
				t.Error("Sniff is false")
			}
			row := onlyRow(t, file)
			got, err := row.Recording()
			if diff := cmp.Diff(want, got); err != nil || diff != "" || row.Filename != "activities/77.fit.gz" {
				t.Errorf("file %q, %v (-want +got):\n%s", row.Filename, err, diff)
			}
		})
	}
}

func TestOtherTablesAreNotTheIndex(t *testing.T) {
	for _, file := range []string{
		`from,to,"from (manual)","to (manual)",Timezone,"Activity type",Data,GPS,Modified`,
		"Route Name,Route Filename", "Activity ID,Comment Date,Comment", "id,date,name,type,filename",
		"Activity Type,Date,Favorite,Title,Distance,Calories,Time", strings.Repeat(",", 90), "",
	} {
		if _, err := strava.Parse([]byte(file)); strava.Sniff([]byte(file)) || !fitness.Is(err, fitness.Invalid) {
			t.Errorf("%q was taken for the index: %v", file, err)
		}
	}
	if _, err := strava.Parse([]byte(save(",", header))); !fitness.Is(err, fitness.NoData) {
		t.Errorf("a header alone gave %v", err)
	}
}

func TestBadRows(t *testing.T) {
	for problem, row := range map[string]string{
		`line 2: the activity id "1.2E+10" is not a whole number`:                                          edit(ride, "9001", "1.2E+10"),
		`line 2: the activity date "3/4/2025 3:05:09 PM" could have the day or the month first`:            edit(ride, "Mar 4, 2025,", "3/4/2025"),
		"line 2: the activity date is missing":                                                             edit(ride, "Mar 4, 2025, 3:05:09\u202fPM", ""),
		`line 2: the distance "#VALUE!" is not a number`:                                                   edit(ride, "30500.5", "#VALUE!"),
		`line 2: the distance "3.050.050.000" is out of range`:                                             edit(ride, "30500.5", "3.050.050.000"),
		`line 2: the moving time "36000" is far above the elapsed time`:                                    edit(ride, "3600.0", "36000"),
		"line 2: the elapsed time is missing":                                                              edit(ride, "3700.0", "", "3700", "", "3600.0", ""),
		`line 2: the distance "18.95" could be kilometres or miles, and the distance in metres is missing`: edit(ride, "30500.5", ""),
	} {
		withFile := onlyRow(t, save(",", header, row))
		var rec fitness.Recording
		withFile.Label(&rec)
		if _, err := withFile.Recording(); !fitness.Is(err, fitness.Invalid) || err.Error() != problem || rec.Name != "Café loop" {
			t.Errorf("with a file: name %q, %v; want %s", rec.Name, err, problem)
		}
		index, err := strava.Parse([]byte(save(",", header, edit(row, "activities/77.fit.gz", ""), ride)))
		if err != nil || !slices.Equal(index.Problems, []string{problem}) || len(index.Rows) != 1 || index.Rows[0].Line != 3 {
			t.Errorf("without a file: got %+v, %v; want %s", index, err, problem)
		}
	}
}

func TestEstimatedPowerAndZerosAreLeftOut(t *testing.T) {
	rec, err := onlyRow(t, save(",", header, edit(ride, "|600.0", "|", "250.0", "0.0"))).Recording()
	if err != nil || rec.Totals.AvgPowerW != nil || rec.Totals.AscentM != nil {
		t.Errorf("got %+v, %v", rec.Totals, err)
	}
}

func TestLabel(t *testing.T) {
	for _, c := range []struct {
		kind string
		file fitness.Summary
		want string
	}{
		{"Hike", fitness.Summary{Format: fitness.TCX, Sport: fitness.Running, SubSport: "road"}, "hiking/"},
		{"Course à pied virtuelle", fitness.Summary{Format: fitness.GPX, Sport: fitness.Other}, "running/virtual"},
		{"Ride", fitness.Summary{Format: fitness.GPX, Sport: fitness.Cycling, SubSport: "road"}, "cycling/road"},
		{"Skateboard", fitness.Summary{Format: fitness.TCX, Sport: fitness.Running}, "other/skateboard"},
		{"Бег", fitness.Summary{Format: fitness.TCX, Sport: fitness.Running}, "running/"},
		{"", fitness.Summary{Format: fitness.TCX, Sport: fitness.Running}, "running/"},
		{"Hike", fitness.Summary{Format: fitness.FIT, Sport: fitness.Running}, "running/"},
		{"Entrenamiento con pesas", fitness.Summary{Format: fitness.FIT, Sport: fitness.Other}, "strength/"},
		{"Ride", fitness.Summary{Format: fitness.TCX, Sport: fitness.Other, Group: "race"}, "other/"},
	} {
		rec := fitness.Recording{Summary: c.file}
		rec.Name, rec.Notes = "From the file", "Kept"
		onlyRow(t, save(",", header, edit(ride, "Ride", c.kind, "Windy, cold", ""))).Label(&rec)
		if got := fmt.Sprint(rec.Sport, "/", rec.SubSport); got != c.want || rec.Name != "Café loop" || rec.Notes != "Kept" {
			t.Errorf("%q on %s: got %s, %q, %q; want %s", c.kind, c.file.Format, got, rec.Name, rec.Notes, c.want)
		}
	}
}

func TestCorpus(t *testing.T) {
	file := corpustest.Files(t, "archive/strava-bulk-export.zip")[0]
	export, err := zip.OpenReader(file.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer export.Close()
	var index []byte
	for _, entry := range export.File {
		data, err := fs.ReadFile(export, entry.Name)
		if isIndex := entry.Name == "activities.csv"; err != nil || strava.Sniff(data) != isIndex {
			t.Fatalf("%s: Sniff is not %v: %v", entry.Name, isIndex, err)
		} else if isIndex {
			index = data
		}
	}
	row := onlyRow(t, string(index))
	rec, err := row.Recording()
	if _, missing := fs.Stat(export, row.Filename); err != nil || missing != nil {
		t.Fatal(err, missing)
	}
	want := file.Activities[0]
	if !rec.Start.Equal(want.Start) || string(rec.Sport) != want.Sport || fitness.Round(*rec.Totals.DistanceM, 2) != want.DistanceM {
		t.Errorf("got %+v, want %+v", rec.Summary, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(save(",", header, ride)))
	f.Add([]byte("id;date;name;type;elapsed_time;commute;gear;filename\n1;2018-05-25 10:00:00;\"a\nb\";Run;1.800;;;\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		index, err := strava.Parse(data)
		if fitness.Is(err, fitness.Invalid) == strava.Sniff(data) || fitness.Is(err, fitness.Internal) {
			t.Fatalf("Parse gave %v, Sniff %v", err, strava.Sniff(data))
		}
		for _, row := range index.Rows {
			rec, err := row.Recording()
			if err != nil {
				continue
			}
			if _, err := json.Marshal(rec); err != nil || rec.ExternalID == "" || *rec.Totals.ElapsedS <= 0 {
				t.Errorf("got %+v, %v", rec, err)
			}
		}
	})
}
