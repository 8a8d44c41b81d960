package withings_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

// replay reads some feeds at noon UTC of a day, with real replies to their routes.
// An empty simulator answers for later pages, and for the series of other nights.
func replay(t *testing.T, day, feeds string, files map[string]string) bench {
	dir := filepath.Join(optional.Recorded().Require(t), "withings")
	t.Parallel()
	replies := map[string]string{}
	for route, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file+".json"))
		if err != nil {
			t.Fatal(err)
		}
		if replies[route] = string(content); content[0] == '[' {
			replies[route] = `{"status":0,"body":{"measuregrps":` + string(content) + `}}`
		}
	}
	noon, _ := time.Parse(time.DateTime, day+" 12:00:00")
	clock := syncertest.ClockAt(noon)
	v := withingstest.Serve(t, withingssim.Config{Now: clock.Now}, withingssim.Account{UserID: withingstest.UserID})
	v.Faults.Script(func(_ int, r *http.Request) simulator.Fault {
		route := withingstest.Route(r)
		otherNight := route == "/v2/sleep get" && r.FormValue("startdate") != "1618691453"
		if reply, set := replies[route]; set && !otherNight && r.FormValue("offset") == "" {
			return withingstest.Reply(reply)
		}
		return nil
	})
	b := bench{v.Rig(t, clock, "https://musette.example"), v}
	b.Connect(b.Rig, withingstest.UserID)
	for feed := range strings.FieldsSeq(feeds) {
		b.Must(b.read(feed))
	}
	return b
}

func (b bench) wantAmong(metric fitness.Metric, day string) {
	b.T.Helper()
	if got := b.days(metric); !slices.Contains(strings.Fields(got), day) {
		b.T.Errorf("%s lacks %s: %s", metric, day, got)
	}
}

func TestRecordedAccount(t *testing.T) {
	b := replay(t, "2023-10-22", "measures activity workouts devices goals webhooks", map[string]string{
		"/measure getmeas": "getmeas", "/v2/measure getactivity": "getactivity", "/v2/measure getworkouts": "getworkouts",
		"/v2/user getdevice": "getdevice", "/v2/user getgoals": "getgoals", "/notify list": "notify-list", "/notify subscribe": "notify-subscribe",
	})
	b.wantDays(map[fitness.Metric]string{
		fitness.Weight: "2023-09-02=118.003", fitness.Steps: "2023-10-20=1209 2023-10-21=1155", "distance_m": "2023-10-20=1028.559 2023-10-21=1020.121",
		fitness.ActiveEnergy: "2023-10-20=85.497 2023-10-21=134.132", "basal_kcal": "2023-10-20=2218.291 2023-10-21=2223.017", fitness.HeartRateAll: "2023-10-20=80",
	})
	workouts := b.workouts()
	b.want("workouts", len(workouts), 10)
	b.want("the oldest workouts", workouts[7:], []string{
		"2023-08-31T10:08:27+02:00 walking/ 617 - - - x1", "2023-08-29T21:06:51+02:00 walking/ 422 60 70 80 x1", "2023-08-04T18:00:39+02:00 walking/ 880 1294 82 - x1",
	})
	b.want("a workout without heart rate", documents[withings.Workout](b, withings.KindWorkout)[0].Figures,
		withings.Figures{"calories": 82, "intensity": 30, "pause_duration": 0, "steps": 1450, "distance": 1294, "elevation": 18})
	devices := documents[[]withings.Device](b, withings.KindDevices)[0]
	b.want("devices", []withings.Device{devices[0], devices[2], devices[4]}, []withings.Device{
		{Type: "Scale", Model: "Body+", Battery: "high", Last: &withings.Moment{Unix: 1693867179, OffsetS: 7200}},
		{Type: "Scale", Model: "Body+", First: &withings.Moment{Unix: 1693867179, OffsetS: 7200}},
		{Type: "Sleep Monitor", Battery: "high", First: &withings.Moment{Unix: 1693867179, OffsetS: 7200}},
	})
	b.want("goals", documents[withings.Goals](b, withings.KindGoals), []withings.Goals{{Steps: new(10000.0), SleepS: new(28800.0), WeightKg: new(70.5)}})
	// The one subscription there is another app's: one list, and eight to subscribe.
	b.want("requests about notifications", strings.Count(fmt.Sprint(b.Faults.Requests()), "/notify"), 9)
}

func TestRecordedBodyScan(t *testing.T) {
	b := replay(t, "2024-01-27", "measures goals", map[string]string{"/measure getmeas": "getmeas-groups-body-scan", "/v2/user getgoals": "getgoals-none"})
	for metric, value := range map[fitness.Metric]string{
		fitness.Weight: "95.908", "fat_mass_kg": "19.09", "lean_mass_kg": "76.8", "muscle_mass_kg": "73.01", "body_water_kg": "52.17",
		"bone_mass_kg": "3.78", fitness.BodyFat: "19.904", "visceral_fat_index": "3.3",
	} {
		b.wantAmong(metric, "2023-12-27="+value)
	}
	groups, columns := documents[withings.Group](b, withings.KindMeasures), map[string]float64{}
	scan := groups[slices.IndexFunc(groups, func(g withings.Group) bool { return len(g.Measures) > 3 })]
	for _, measure := range scan.Measures {
		columns[measure.Column()] = measure.Value
	}
	b.want("groups, measures and columns", []int{len(groups), len(scan.Measures), len(columns)}, []int{34, 26, 26})
	b.want("segments", []float64{columns["left_leg_fat_mass_kg"], columns["torso_muscle_mass_kg"], columns["extracellular_water_kg"]}, []float64{2.95, 38.04, 21.39})
	b.want("goals", documents[withings.Goals](b, withings.KindGoals), []withings.Goals{{}})
}

func TestRecordedMixedGroups(t *testing.T) {
	b := replay(t, "2022-02-12", "measures", map[string]string{"/measure getmeas": "getmeas-groups-mixed"})
	b.wantDays(map[fitness.Metric]string{
		"height_cm": "2021-05-05=160", fitness.Weight: "2021-05-05=56.3 2021-11-22=67 2022-02-08=90.2",
		fitness.Systolic: "2021-05-02=177 2021-05-03=143 2021-05-06=145", fitness.Diastolic: "2021-05-02=96 2021-05-03=106 2021-05-06=109",
		fitness.BodyFat: "2022-02-08=11.53", "lean_mass_kg": "2022-02-08=79.8", "pulse_wave_velocity_mps": "2022-02-08=7.2",
	})
}

func TestRecordedSleep(t *testing.T) {
	b := replay(t, "2021-04-18", "sleep sleep_series", map[string]string{"/v2/sleep getsummary": "sleep-getsummary", "/v2/sleep get": "sleep-get"})
	if got := b.night("2021-04-18"); !strings.HasPrefix(got, "18660 10440 5820 2400 3060 37, ") || strings.Contains(got, " 0 stages") {
		t.Error(got)
	}
	b.wantAmong("sleeping_hr_bpm", "2021-04-15=65")
	days := documents[[]withings.Night](b, withings.KindSleep)
	b.want("nights", len(days), 30)
	b.want("apnea of -1 and of 9", shown(days[26][0].Figures.Get("apnea_hypopnea_index"), days[29][0].Figures.Get("apnea_hypopnea_index")), "- 9")

	series, seconds := documents[withings.NightSeries](b, withings.KindSleepSeries)[29]["3000000011"], map[int]int64{}
	for _, span := range series.Spans {
		seconds[span.State] += span.End - span.Start
	}
	b.want("the stages, which come to the summary's", seconds, map[int]int64{0: 3060, 1: 10440, 2: 5820, 3: 2400})
	b.want("samples", []float64{series.Samples["hr"][1618691513], series.Samples["rr"][1618692053]}, []float64{71, 16})
}

func TestRecordedSleepWithoutVitals(t *testing.T) {
	b := replay(t, "2021-04-18", "sleep", map[string]string{"/v2/sleep getsummary": "sleep-getsummary-default-fields"})
	b.want("night", b.night("2021-04-17"), "27420 17880 5400 4140 4500 -, 0 stages, 0 naps")
	b.want("heart rate asleep", b.days("sleeping_hr_bpm"), "")
}
