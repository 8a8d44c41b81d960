package gpx_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/gpx"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/format/track/tracktest"
)

var (
	parse = tracktest.Parser(gpx.Parse)
	near  = tracktest.Near
	start = time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC)
)

// point lies some metres north of 45° N, 7° E.
func point(second int, metres float64, extensions string) string {
	return fmt.Sprintf(`<trkpt lat="%.9f" lon="7"><time>%s</time><extensions>%s</extensions></trkpt>`+"\n",
		45+metres/(6371008.8*math.Pi/180), start.Add(time.Duration(second)*time.Second).Format(time.RFC3339), extensions)
}

// steady is 100 seconds at 5 m/s. Extensions, if not nil, gives each second's.
func steady(second int, metres float64, extensions func(int) string) string {
	var points strings.Builder
	for i := range 101 {
		inside := ""
		if extensions != nil {
			inside = extensions(i)
		}
		points.WriteString(point(second+i, metres+5*float64(i), inside))
	}
	return points.String()
}

func trk(segments ...string) string {
	return "<trk><trkseg>" + strings.Join(segments, "</trkseg><trkseg>") + "</trkseg></trk>"
}

func file(content string) string { return "<gpx>" + content + "</gpx>" }

func TestCorpus(t *testing.T) { parse.Corpus(t, "gpx/", gpx.Sniff) }

func TestParse(t *testing.T) {
	rec := parse.One(t, string(gpxtest.Activity{
		Sport: "road_biking", Start: start.In(time.FixedZone("", -8*3600)), Seconds: 100,
		Device: "Wahoo ELEMNT", Name: "Up & down", Notes: "Windy", HeartRate: 140, Power: 200, SpeedMps: 8,
	}.Bytes()))
	want := fitness.Summary{
		Provider: fitness.ProviderFile, Format: fitness.GPX, Device: fitness.Device{Name: "Wahoo ELEMNT"},
		Start: start, OffsetS: new(-8 * 3600), Sport: fitness.Cycling, SubSport: "road", Name: "Up & down", Notes: "Windy", Located: true,
		Totals: fitness.Totals{
			TimerS: new(100.0), ElapsedS: new(100.0), DistanceM: new(800.0), AvgSpeedMps: new(8.0), MaxSpeedMps: new(8.0),
			AvgHRBpm: new(140.0), MaxHRBpm: new(140.0), AvgPowerW: new(200.0), MaxPowerW: new(200.0),
		},
	}
	if diff := cmp.Diff(want, rec.Summary, cmpopts.EquateApprox(0, 0.01)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSpellingsReadTheSame(t *testing.T) {
	clean := string(gpxtest.Activity{Name: "Café & cols", Seconds: 20, HeartRate: 140, SpeedMps: 3}.Bytes())
	want := parse.One(t, clean)
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, variant := range map[string]string{
		"UTF-16":           utf16,
		"Latin-1":          edit("UTF-8", "ISO-8859-1", "é", "\xe9"),
		"leading matter":   "\xef\xbb\xbf \r\n<!-- saved -->" + clean,
		"trailing matter":  clean + "\x00\x00</gpx>",
		"control bytes":    edit("Caf", "C\x01af", "<time>", "\x00<time>"),
		"bare ampersand":   edit("&amp;", "&"),
		"CDATA":            edit("Café &amp; cols", "<![CDATA[Café & cols]]>", ">140<", "><![CDATA[140]]><"),
		"prefixes":         edit("<x:", "<ns3:", "</x:", "</ns3:", "<?", "<?", "</", "</g:", "<", "<g:"),
		"decimal commas":   edit(`"45.`, `"45,`),
		"spaces":           edit(">140<", ">\n 140 <", "<time>", "<time> ", `lon="7"`, `lon=' 7 '`),
		"no zone":          edit("Z</time>", "</time>"),
		"zero offset":      edit("Z</time>", "+00:00</time>"),
		"joined to itself": clean + clean,
	} {
		t.Run(name, func(t *testing.T) {
			if !gpx.Sniff([]byte(variant)) {
				t.Error("Sniff is false")
			}
			if diff := cmp.Diff(want, parse.One(t, variant), cmpopts.EquateNaNs()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFilesWithoutAWorkout(t *testing.T) {
	const madeUp = "its track has made-up times, so it is a route, not a recorded workout"
	const untimed = "its track has no times from 1970 to 2099, so it is a route, not a recorded workout"
	for content, reason := range map[string]string{
		"":                          "it holds no track",
		"<trk><trkseg/></trk>":      "it holds no track",
		`<wpt lat="1" lon="2"/>`:    "it holds only waypoints, not a recorded workout",
		"<wpt/><rte><rtept/></rte>": "it is a route, not a recorded workout",
		trk(point(0, 0, "")):        "its track has only one point",
		trk(point(0, 0, "") + point(0, 50, "") + point(0, 90, "")):                                madeUp,
		trk(strings.ReplaceAll(steady(0, 0, nil), "2025-03-04", "1970-01-01")):                    madeUp,
		trk(strings.ReplaceAll(steady(0, 0, nil), "2025-03-04", "0001-01-01")):                    untimed,
		trk(point(0, 0, "") + strings.Repeat(`<trkpt lat="1" lon="2"/>`, 5) + point(99, 500, "")): untimed,
	} {
		parse.Fails(t, file(content), fitness.NoData, reason)
	}
	parse.Fails(t, string(gpxtest.Activity{Route: true}.Bytes()), fitness.NoData, untimed)
}

func TestUnreadableFiles(t *testing.T) {
	parse.Fails(t, "<gpx>\n<trk>\n<trkseg><trkpt lat=", fitness.Invalid, "line 3: the file ends inside <trkseg>")
	parse.Fails(t, `<gpx creator="`, fitness.Invalid, "line 1: it has no complete <gpx> tag")
	parse.Fails(t, file("\n"+trk(strings.ReplaceAll(steady(0, 0, nil), "2025-03-04T", "03/04/25 "))), fitness.Invalid,
		`line 2: "03/04/25 07:00:00Z" is not a time like 2025-03-04T07:00:00Z`)
	parse.Fails(t, file(strings.Repeat(trk(point(0, 0, "")+point(1, 1, "")), 10_001)), fitness.TooLarge, "it holds more than 10000 workouts")
}

func TestEveryCutKeepsTheWholeValues(t *testing.T) {
	whole := strings.TrimSpace(string(gpxtest.Activity{Seconds: 3, HeartRate: 140, SpeedMps: 3}.Bytes()))
	for size := range len(whole) {
		recs, err := gpx.Parse([]byte(whole[:size]))
		tracktest.Sound(t, recs, err)
		points := strings.Count(whole[:size], "</time>")
		if points < 2 {
			if !fitness.Is(err, fitness.Invalid) {
				t.Fatalf("cut at %d: got %v, want an Invalid error", size, err)
			}
			continue
		}
		if err != nil || !recs[0].Recovered || len(recs[0].Samples.Times) != points || *recs[0].Totals.AvgHRBpm != 140 {
			t.Fatalf("cut at %d: got %+v, %v", size, recs, err)
		}
	}
}

func TestOneBadPointIsDropped(t *testing.T) {
	for name, c := range map[string]struct{ old, new string }{
		"unreadable time":     {"07:00:50Z", "soon"},
		"time out of line":    {"T07:00:50Z", "T09:00:50Z"},
		"unreadable position": {`lat="45.002248301"`, `lat="north"`},
		"no fix":              {`lat="45.002248301" lon="7"`, `lat="0" lon="0"`},
		"leap and back":       {`lat="45.002248301"`, `lat="-45.002248301"`},
		"missing end tag":     {"07:00:50Z</time><extensions></extensions></trkpt>", "07:00:50Z"},
		"stale first fix":     {"<trkseg>", "<trkseg>" + point(0, 90_000, "")},
		"stale first clock":   {"<trkseg>", "<trkseg>" + point(-30*86400, 0, "")},
		"wild last clock":     {"</trkseg>", point(30*86400, 500, "") + "</trkseg>"},
	} {
		t.Run(name, func(t *testing.T) {
			good := file(trk(steady(0, 0, nil)))
			if !strings.Contains(good, c.old) {
				t.Fatalf("the file has no %s", c.old)
			}
			rec := parse.One(t, strings.Replace(good, c.old, c.new, 1))
			near(t, "distance", rec.Totals.DistanceM, 500, 0.01)
			near(t, "elapsed", rec.Totals.ElapsedS, 100, 0)
		})
	}
}

func TestPauses(t *testing.T) {
	first := steady(0, 0, nil)
	for name, c := range map[string]struct {
		track                    string
		timer, elapsed, distance float64
	}{
		"between segments":      {trk(first, steady(130, 900, nil)), 200, 230, 1000},
		"segments out of order": {trk(steady(130, 900, nil), first), 200, 230, 1000},
		"repeated segment":      {trk(first, first), 100, 100, 500},
		"a segment per point":   {trk(point(0, 0, ""), point(5, 25, ""), point(10, 50, "")), 10, 10, 50},
		"stop inside a segment": {trk(first + steady(700, 520, nil)), 200, 800, 1020},
		"tunnel":                {trk(first + steady(300, 1500, nil)), 400, 400, 2000},
	} {
		t.Run(name, func(t *testing.T) {
			rec := parse.One(t, file(c.track))
			near(t, "timer", rec.Totals.TimerS, c.timer, 0)
			near(t, "elapsed", rec.Totals.ElapsedS, c.elapsed, 0)
			near(t, "distance", rec.Totals.DistanceM, c.distance, 0.01)
		})
	}
}

func TestSparseTourKeepsItsEnds(t *testing.T) {
	points := ""
	for day := range 11 {
		points += point(day*86400, float64(day)*20_000, "")
	}
	near(t, "distance", parse.One(t, file(trk(points))).Totals.DistanceM, 200_000, 1)
}

func TestExtensions(t *testing.T) {
	type readings = map[fitness.Channel]float64
	for extensions, want := range map[string]readings{
		"<t:TrackPointExtension><t:atemp>-2.5</t:atemp><t:hr>140</t:hr><t:cad>85</t:cad></t:TrackPointExtension><p:PowerInWatts>200</p:PowerInWatts>": {
			fitness.Temperature: -2.5, fitness.HeartRate: 140, fitness.Cadence: 85, fitness.Power: 200,
		},
		"<d:cadence>85</d:cadence><d:temp>20</d:temp><d:altitude>120</d:altitude><d:seaLevelPressure>1014</d:seaLevelPressure>": {
			fitness.Cadence: 85, fitness.Temperature: 20, fitness.Altitude: 120, "ext_sea_level_pressure": 1014,
		},
		"<speed>5.2</speed><hAcc>1.5</hAcc><note>text</note>":     {fitness.Speed: 5.2, "ext_h_acc": 1.5},
		"<heartrate>140</heartrate><lean><value>4</value></lean>": {fitness.HeartRate: 140, "ext_lean": 4},
		"<speed>18</speed>": {fitness.Speed: 5, "ext_speed": 18},
		"</extensions><speed>5.2</speed><ele>9</ele><extensions>": {fitness.Speed: 5.2, fitness.Altitude: 9},
	} {
		rec := parse.One(t, file(trk(steady(0, 0, func(int) string { return extensions }))))
		for channel, value := range want {
			if got := rec.Samples.Values(channel); got == nil || math.Abs(got[50]-value) > 0.001 {
				t.Errorf("%s: %s is not %v; the channels are %v", extensions, channel, value, rec.Samples.Channels())
			}
		}
	}
}

func TestTheDevicesDistanceCountsWhenItIsAnOdometer(t *testing.T) {
	for name, c := range map[string]struct {
		reading func(second int) float64
		want    float64
	}{
		"metres":       {func(s int) float64 { return 5.1 * float64(s) }, 510},
		"kilometres":   {func(s int) float64 { return 0.0051 * float64(s) }, 500},
		"step lengths": {func(s int) float64 { return 5 + float64(s%3) }, 500},
		"dies early":   {func(s int) float64 { return 5.1 * float64(s) * float64(1-min(s/30, 1)) }, 500},
	} {
		rec := parse.One(t, file(trk(steady(0, 0, func(s int) string { return fmt.Sprintf("<distance>%f</distance>", c.reading(s)) }))))
		near(t, name, rec.Totals.DistanceM, c.want, 0.01)
	}
}

func TestRunningCadenceCountsOneLeg(t *testing.T) {
	for _, c := range []struct {
		sport         string
		written, want float64
	}{{"running", 170, 85}, {"running", 85, 85}, {"cycling", 140, 140}} {
		points := steady(0, 0, func(int) string { return fmt.Sprintf("<cad>%v</cad>", c.written) })
		rec := parse.One(t, file("<trk><type>"+c.sport+"</type><trkseg>"+points+"</trkseg></trk>"))
		near(t, c.sport, rec.Totals.AvgCadenceRpm, c.want, 0)
	}
}

func TestSportAndApp(t *testing.T) {
	for _, c := range []struct{ creator, kind, name, want string }{
		{"StravaGPX iPhone", "9", "", "running  Strava"},
		{"strava.com Android", "17", "", "cycling virtual Strava"},
		{"StravaGPX", "999", "", "other  Strava"},
		{"Tracker v2.1.0 with Barometer", "9", "", "other  Tracker"},
		{"Runkeeper - http://www.runkeeper.com", "", "Cycling 3/4/25 7:00 am", "cycling  Runkeeper"},
		{"https://www.example.com/app", "Trail Run", "", "running trail example.com"},
		{"Garmin Edge 530", "paragliding", "Running", "other paragliding Garmin Edge 530"},
	} {
		rec := parse.One(t, strings.Replace(string(gpxtest.Activity{Device: c.creator, Name: c.name, Seconds: 2}.Bytes()), ">running<", ">"+c.kind+"<", 1))
		if got := fmt.Sprint(rec.Sport, " ", rec.SubSport, " ", rec.Device.Name); got != c.want || rec.Device.ID != "" {
			t.Errorf("%+v: got %q, device id %q", c, got, rec.Device.ID)
		}
	}
}

func TestTheFilesLabelServesALoneTrack(t *testing.T) {
	rec := parse.One(t, file("<metadata><name>Loop</name><desc>Wet</desc><author><name>Athlete</name></author>"+
		"<extensions><o:activity>hiking</o:activity></extensions></metadata>"+trk(steady(0, 0, nil))))
	if rec.Name != "Loop" || rec.Notes != "Wet" || rec.Sport != fitness.Hiking {
		t.Errorf("got %+v", rec.Summary)
	}
}

func TestTracksWithOneStartGetTheirOwnKeys(t *testing.T) {
	short := point(0, 0, "") + point(9, 20, "")
	recs, err := gpx.Parse([]byte(file(trk(steady(0, 0, nil)) + trk(`<trkpt lat="1" lon="2"/>`) + trk(short) + trk(short+point(10, 25, "")))))
	tracktest.Sound(t, recs, err)
	if len(recs) != 3 {
		t.Errorf("got %d recordings, want 3", len(recs))
	}
}

func TestUnsetClockWithASensorIsAWorkout(t *testing.T) {
	if rec := parse.One(t, string(gpxtest.Activity{Start: time.Unix(60, 0).UTC(), Seconds: 5, HeartRate: 120}.Bytes())); !rec.ClockUnset {
		t.Error("ClockUnset is false")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(gpxtest.Activity{Seconds: 2, Name: "a & b", HeartRate: 140, Power: 200, SpeedMps: 3}.Bytes())
	f.Add([]byte(file(trk(point(0, 0, "<distance>1</distance>")+point(1, 5, "<speed>5</speed>"), point(90, 400, "<distance>300</distance>")+point(91, 405, "")))))
	f.Fuzz(func(t *testing.T, data []byte) {
		gpx.Sniff(data)
		recs, err := gpx.Parse(data)
		tracktest.Sound(t, recs, err)
	})
}
