package tcx_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/tcx"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/format/track/tracktest"
)

var (
	parse = tracktest.Parser(tcx.Parse)
	near  = tracktest.Near
	start = time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC)
)

func at(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }

// tags writes name, value pairs as elements.
func tags(pairs ...any) string {
	text := ""
	for pair := range slices.Chunk(pairs, 2) {
		text += fmt.Sprintf("<%s>%v</%[1]s>", pair[0], pair[1])
	}
	return text
}

// points has one a second, both ends included, at 5 m/s from an odometer reading.
func points(from, to int, metres float64, inside string) string {
	var text strings.Builder
	for s := from; s <= to; s++ {
		text.WriteString(tags("Trackpoint", tags("Time", at(s).Format(time.RFC3339), "DistanceMeters", metres+5*float64(s-from))+inside) + "\n")
	}
	return text.String()
}

func track(from, to int, metres float64, inside string) string {
	return tags("Track", points(from, to, metres, inside))
}

func lap(second int, timer, metres any, inside string) string {
	return fmt.Sprintf(`<Lap StartTime="%s">%s%s</Lap>`, at(second).Format(time.RFC3339), tags("TotalTimeSeconds", timer, "DistanceMeters", metres), inside)
}

func activity(sport, inside string) string {
	return `<Activity Sport="` + sport + `">` + inside + "</Activity>"
}

func file(activities string) string {
	return tags("TrainingCenterDatabase", tags("Activities", activities))
}

func ride(inside ...string) string { return file(activity("Biking", strings.Join(inside, ""))) }

func pulse(element string, bpm int) string { return tags(element, tags("Value", bpm)) }

func TestCorpus(t *testing.T) { parse.Corpus(t, "tcx/", tcx.Sniff) }

func TestParse(t *testing.T) {
	rec := parse.One(t, string(tcxtest.Activity{
		Sport: "Biking", Start: start.In(time.FixedZone("", 3600)), Seconds: 100, Device: "Edge (Unit ID 3000000001)",
		UnitID: 3000000001, Notes: "Up & down", HeartRate: 140, Power: 200, SpeedMps: 8, Track: true,
	}.Bytes()))
	totals := fitness.Totals{
		TimerS: new(100.0), ElapsedS: new(100.0), DistanceM: new(800.0), AvgSpeedMps: new(8.0), MaxSpeedMps: new(8.0),
		AvgHRBpm: new(140.0), MaxHRBpm: new(140.0), AvgPowerW: new(200.0), MaxPowerW: new(200.0),
	}
	want := fitness.Recording{
		Summary: fitness.Summary{
			Provider: fitness.ProviderFile, Format: fitness.TCX, Device: fitness.Device{Name: "Edge", ID: "3000000001"},
			Start: start, OffsetS: new(3600), Sport: fitness.Cycling, Notes: "Up & down", Totals: totals, Located: true,
		},
		Detail: fitness.Detail{Laps: []fitness.Lap{{Start: start, Totals: totals, Intensity: "active"}}},
	}
	if diff := cmp.Diff(want, rec, cmpopts.IgnoreTypes(fitness.Samples{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	channels := []fitness.Channel{fitness.HeartRate, fitness.Power, fitness.Speed, fitness.Distance, fitness.Latitude, fitness.Longitude}
	if got := rec.Samples.Channels(); !slices.Equal(got, channels) {
		t.Errorf("channels = %v, want %v", got, channels)
	}
}

func TestSpellingsReadTheSame(t *testing.T) {
	clean := string(tcxtest.Activity{Notes: "Café & cols", Seconds: 20, HeartRate: 140, Power: 200, SpeedMps: 3.5, Track: true}.Bytes())
	want := parse.One(t, clean)
	for name, pairs := range map[string][]string{
		"Windows-1252":   {"UTF-8", "windows-1252", "é", "\xe9"},
		"leading spaces": {"<?xml", "          <?xml"},
		"bare ampersand": {"&amp;", "&"},
		"prefixes":       {"<x:", "<", "</x:", "</", "<?", "<?", "</", "</t:", "<", "<t:"},
		"decimal commas": {".50<", ",50<", "45.", "45,"},
		"spaces":         {">140<", "> 140\n<", `StartTime="`, `StartTime=" `},
		"plain pulse":    {"<Value>", "", "</Value>", ""},
		"no zone":        {"Z<", "<", `Z"`, `"`},
		"no lap start":   {"StartTime", "Other"},
	} {
		t.Run(name, func(t *testing.T) {
			variant := strings.NewReplacer(pairs...).Replace(clean)
			if !tcx.Sniff([]byte(variant)) {
				t.Error("Sniff is false")
			}
			if diff := cmp.Diff(want, parse.One(t, variant), cmpopts.EquateNaNs()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFilesWithoutAWorkout(t *testing.T) {
	for content, reason := range map[string]string{
		"<Activities/><Workouts/><Courses/>":                               "it holds no recorded workout",
		tags("Courses", tags("Course", lap(0, 9, 45, track(0, 9, 0, "")))): "it is a course, not a recorded workout",
		"<Workouts><Workout/></Workouts><Courses/>":                        "it is a planned workout, not a recorded one",
		tags("Activities", activity("Running", lap(0, 0, 0, ""))):          "its activity is empty, with no time recorded",
	} {
		parse.Fails(t, tags("TrainingCenterDatabase", content), fitness.NoData, reason)
	}
}

func TestUnreadableFiles(t *testing.T) {
	parse.Fails(t, "<TrainingCenterDatabase>\n<Activities>", fitness.Invalid, "line 2: the file ends inside <activities>")
	parse.Fails(t, ride("\n", lap(0, "1:00:00", 500, "")), fitness.Invalid, `line 2: "1:00:00" is not a value for <TotalTimeSeconds>`)
	parse.Fails(t, ride(tags("Lap", tags("TotalTimeSeconds", 60))), fitness.Invalid, "line 1: an activity has no start time")
	parse.Fails(t, ride(tags("Id", "Tuesday", "Lap", tags("TotalTimeSeconds", 60))), fitness.Invalid,
		`line 1: "Tuesday" is not a time like 2025-03-04T07:00:00Z`)
	parse.Fails(t, ride(strings.Repeat("<Lap/>", 10_001)), fitness.TooLarge, "line 1: an activity has more than 10000 laps")
}

func TestEveryCutKeepsTheWholeValues(t *testing.T) {
	whole := strings.TrimSpace(string(tcxtest.Activity{Seconds: 3, HeartRate: 140, SpeedMps: 50}.Bytes()))
	for size := range len(whole) {
		recs, err := tcx.Parse([]byte(whole[:size]))
		tracktest.Sound(t, recs, err)
		if !strings.Contains(whole[:size], "</TotalTimeSeconds>") {
			if !fitness.Is(err, fitness.Invalid) {
				t.Fatalf("cut at %d: got %v, want an Invalid error", size, err)
			}
			continue
		}
		if err != nil || !recs[0].Recovered || len(recs[0].Samples.Times) != strings.Count(whole[:size], "</Time>") {
			t.Fatalf("cut at %d: got %+v, %v", size, recs, err)
		}
		if totals := recs[0].Totals; totals.AvgHRBpm != nil && *totals.AvgHRBpm != 140 || totals.DistanceM != nil && *totals.DistanceM != 150 {
			t.Fatalf("cut at %d: a cut value was read", size)
		}
	}
}

func TestLapsWithoutPoints(t *testing.T) {
	rec := parse.One(t, ride(
		lap(0, 300, 1500, tags("Calories", 50)+pulse("AverageHeartRateBpm", 150)+pulse("MaximumHeartRateBpm", 170)),
		lap(400, 100, 500, tags("Calories", 10, "Intensity", "Resting")+pulse("AverageHeartRateBpm", 110)),
	))
	want := fitness.Totals{
		TimerS: new(400.0), ElapsedS: new(500.0), DistanceM: new(2000.0), EnergyKcal: new(60.0),
		AvgHRBpm: new(140.0), MaxHRBpm: new(170.0), AvgSpeedMps: new(5.0),
	}
	if diff := cmp.Diff(want, rec.Totals); diff != "" || rec.Laps[1].Intensity != "rest" {
		t.Errorf("intensity %q (-want +got):\n%s", rec.Laps[1].Intensity, diff)
	}
}

func TestAverages(t *testing.T) {
	beat := pulse("HeartRateBpm", 120)
	average := func(bpm int) string { return pulse("AverageHeartRateBpm", bpm) }
	first := lap(0, 30, 150, average(100)+track(0, 30, 0, beat))
	for name, c := range map[string]struct {
		second string
		want   float64
	}{
		"every lap has one":      {lap(30, 10, 50, average(140)+track(30, 40, 150, beat)), 110},
		"one lap has none":       {lap(30, 10, 50, track(30, 40, 150, beat)), 120},
		"zero means none":        {lap(30, 10, 50, average(0)+track(30, 40, 150, beat)), 120},
		"a stop in a lap's time": {lap(30, 50, 50, average(140)+tags("Track", points(30, 35, 150, beat)+points(75, 80, 175, beat))), 110},
	} {
		near(t, name, parse.One(t, ride(first, c.second)).Totals.AvgHRBpm, c.want, 0.001)
	}
}

func TestWhatALapLacksIsMeasured(t *testing.T) {
	for _, c := range [][2]any{{"", ""}, {0, 100}, {"NaN", "far"}} {
		rec := parse.One(t, ride(lap(0, 30, 150, track(0, 30, 0, "")), lap(30, c[0], c[1], track(30, 50, 150, ""))))
		near(t, "timer", rec.Totals.TimerS, 50, 0)
		near(t, "distance", rec.Totals.DistanceM, 250, 0)
	}
	near(t, "timer without laps", parse.One(t, ride(track(0, 30, 0, ""))).Totals.TimerS, 30, 0)
}

func TestExtensions(t *testing.T) {
	rec := parse.One(t, file(activity("Running", lap(0, 10, 50,
		track(0, 10, 0, tags("Extensions", tags("TPX", tags("Speed", 4.9, "RunCadence", 88, "Watts", 250, "FormPower", 60)), "Cadence", 0))+
			tags("Extensions", tags("LX", tags("AvgSpeed", 4.8, "AvgRunCadence", 174, "AvgWatts", 249, "MaxWatts", 300)))))))
	for channel, want := range map[fitness.Channel]float64{fitness.Speed: 4.9, fitness.Cadence: 88, fitness.Power: 250, "ext_form_power": 60} {
		near(t, string(channel), new(fitness.StatsOf(rec.Samples.Values(channel)).Mean), want, 0.001)
	}
	near(t, "speed", rec.Totals.AvgSpeedMps, 4.8, 0)
	near(t, "cadence", rec.Totals.AvgCadenceRpm, 87, 0)
	near(t, "power", rec.Totals.AvgPowerW, 249, 0)
	near(t, "top power", rec.Totals.MaxPowerW, 300, 0)
}

func TestLapSpeedsInKilometresPerHour(t *testing.T) {
	rec := parse.One(t, ride(lap(0, 100, 500, tags("MaximumSpeed", 36, "Extensions", tags("AvgSpeed", 18)))))
	near(t, "average", rec.Totals.AvgSpeedMps, 5, 0.001)
	near(t, "top", rec.Laps[0].Totals.MaxSpeedMps, 10, 0.001)
	rec = parse.One(t, ride(lap(0, 10, 50, tags("MaximumSpeed", 18)+track(0, 10, 0, ""))))
	near(t, "top without an average", rec.Totals.MaxSpeedMps, 5, 0.001)
}

func TestOdometer(t *testing.T) {
	first := lap(0, 20, 100, track(0, 20, 0, ""))
	for name, second := range map[string]string{
		"running on":       track(21, 40, 105, ""),
		"reset by lap":     track(21, 40, 5, ""),
		"a zero for none":  strings.Replace(track(21, 40, 105, ""), ">105<", ">0<", 1),
		"one reading low":  strings.Replace(track(21, 40, 105, ""), ">150<", ">15<", 1),
		"one reading high": strings.Replace(track(21, 40, 105, ""), ">150<", ">15000<", 1),
	} {
		odometer := parse.One(t, ride(first, lap(20, 20, 100, second))).Samples.Values(fitness.Distance)
		if top := fitness.StatsOf(odometer).Max; top != 200 || odometer[40] != 200 || odometer[25] != 125 {
			t.Errorf("%s: got %v", name, odometer)
		}
	}
}

func TestPauses(t *testing.T) {
	rec := parse.One(t, ride(
		lap(0, 20, 100, track(0, 10, 0, "")+track(30, 40, 50, "")),
		lap(45, 20, 100, tags("Track", points(45, 55, 100, "")+points(355, 365, 150, ""))),
	))
	if diff := cmp.Diff([]fitness.Span{{Start: at(10), End: at(30)}, {Start: at(55), End: at(355)}}, rec.Pauses); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	near(t, "timer", rec.Totals.TimerS, 40, 0)
	near(t, "elapsed", rec.Totals.ElapsedS, 365, 0)
	near(t, "lap elapsed", rec.Laps[1].Totals.ElapsedS, 320, 0)
}

func TestLapStarts(t *testing.T) {
	one, two := track(0, 100, 0, ""), track(100, 200, 500, "")
	for name, c := range map[string]struct {
		laps string
		want []int
	}{
		"late reception":       {lap(-90, 190, 500, one), []int{-90}},
		"local time as UTC":    {lap(3600, 100, 500, one) + lap(3700, 100, 500, two), []int{0, 100}},
		"local time, west":     {lap(-3600, 100, 500, one) + lap(-3500, 100, 500, two), []int{0, 100}},
		"pauses left out":      {lap(0, 20, 100, track(0, 10, 0, "")+track(90, 100, 50, "")) + lap(20, 100, 500, two), []int{0, 100}},
		"all the same":         {lap(0, 100, 500, "") + lap(0, 100, 500, ""), []int{0, 100}},
		"out of order":         {lap(100, 100, 500, two) + lap(0, 100, 500, one), []int{0, 100}},
		"points in first lap":  {lap(0, 100, 500, track(0, 200, 0, "")) + lap(100, 100, 500, ""), []int{0, 100}},
		"points in last lap":   {lap(0, 100, 500, "") + lap(100, 100, 500, track(0, 200, 0, "")), []int{0, 100}},
		"points beside laps":   {lap(0, 100, 500, "") + lap(100, 100, 500, "") + track(0, 200, 0, ""), []int{0, 100}},
		"an empty closing lap": {lap(0, 100, 500, one) + lap(100, 0, 0, ""), []int{0}},
	} {
		rec := parse.One(t, ride(c.laps))
		var got []int
		for _, l := range rec.Laps {
			got = append(got, int(l.Start.Sub(start).Seconds()))
		}
		if !slices.Equal(got, c.want) || !rec.Start.Equal(at(c.want[0])) || rec.Span().End.After(at(200)) {
			t.Errorf("%s: laps at %v in %v, want %v", name, got, rec.Span(), c.want)
		}
	}
}

func TestMultisport(t *testing.T) {
	watch := tags("Creator", tags("Name", "Watch", "UnitId", 0))
	recs, err := tcx.Parse([]byte(file(tags("MultiSportSession", tags(
		"FirstSport", activity("Biking", lap(0, 600, 5000, "")+watch),
		"NextSport", strings.ReplaceAll(lap(600, 60, 50, ""), "Lap", "Transition")+activity("Running", lap(660, 600, 2000, "")+watch),
		"NextSport", activity("Running", lap(86400, 600, 2000, "")+watch),
	)) + activity("Other", lap(0, 30, 0, "")+watch))))
	tracktest.Sound(t, recs, err)
	var got []string
	for _, rec := range recs {
		got = append(got, fmt.Sprint(rec.Sport, " ", rec.Device.ID, " ", rec.Group))
	}
	want := []string{"cycling Watch tcx:1741071600", "transition Watch tcx:1741071600", "running Watch tcx:1741071600", "running Watch ", "other Watch#2 "}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPlanAndAuthor(t *testing.T) {
	for _, c := range []struct{ sport, plan, want string }{
		{"Other", "Pool swimming", "swimming/pool/"},
		{"Biking", "Indoor Cycling", "cycling/indoor/"},
		{"Biking", "Running", "cycling//"},
		{"Running", "6 x 400", "running//6 x 400"},
	} {
		rec := parse.One(t, tags("TrainingCenterDatabase", tags(
			"Activities", activity(c.sport, lap(0, 60, 0, tags("Notes", "Easy"))+tags("Training", tags("Plan", tags("Name", c.plan)))),
			"Author", tags("Name", "Exporter"))))
		if got := fmt.Sprint(rec.Sport, "/", rec.SubSport, "/", rec.Name); got != c.want || rec.Notes != "Easy" || rec.Device != (fitness.Device{Name: "Exporter"}) {
			t.Errorf("%+v: got %+v", c, rec.Summary)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(tcxtest.Activity{Seconds: 2, Device: "Watch", Notes: "a & b", HeartRate: 140, Power: 200, SpeedMps: 3, Track: true}.Bytes())
	f.Add([]byte(file(tags("MultiSportSession", tags(
		"FirstSport", activity("Biking", lap(0, 1, 5, track(0, 1, 0, "")+track(90, 91, 0, ""))+lap(2, 0, "", track(99, 100, 0, ""))),
		"NextSport", strings.ReplaceAll(lap(600, 60, 50, ""), "Lap", "Transition"))))))
	f.Fuzz(func(t *testing.T, data []byte) {
		tcx.Sniff(data)
		recs, err := tcx.Parse(data)
		tracktest.Sound(t, recs, err)
	})
}
