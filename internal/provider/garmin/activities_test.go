package garmin_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
)

func duathlon(t testing.TB, id int64, start time.Time) garminsim.Activity {
	return garminsim.Activity{
		ID: id, Name: "Duathlon", Start: start, TimerS: 240, DeviceID: 7,
		File: file(fittest.Multisport(t, fittest.Workout{Sport: fitness.Running, Start: start, Seconds: 120, Speed: 4}, fittest.Workout{Seconds: 120, Speed: 9})),
		Legs: []garminsim.Activity{
			{ID: id + 1, Name: "First leg", Type: "running", Start: start, TimerS: 120, DistanceM: 480, Cadence: 170, DeviceID: 7},
			{ID: id + 2, Name: "Second leg", Type: "cycling", Start: start.Add(2 * time.Minute), TimerS: 120, DistanceM: 1080, AvgPower: 250, DeviceID: 7},
		},
	}
}

func TestActivitiesArriveAndFollowEdits(t *testing.T) {
	const imported = `<gpx version="1.1" creator="App" xmlns="http://www.topografix.com/GPX/1/1"><trk><type>running</type><trkseg>
		<trkpt lat="30" lon="-40"><time>2026-06-12T08:00:00Z</time></trkpt><trkpt lat="30.0002" lon="-40"><time>2026-06-12T08:00:20Z</time></trkpt></trkseg></trk></gpx>`
	r := connected(t, garminsim.Account{Activities: []garminsim.Activity{
		ride(t, 20000000001, "Long ago", at(today-800, 9)),
		ride(t, 2, "Commute", at(today-10, 0.5)),
		lifting(t, 3, at(today-8, 18)),
		duathlon(t, 4, at(today-6, 9)),
		{ID: 7, Name: "Typed in", Type: "lap_swimming", Start: at(today-5, 7), TimerS: 1800, DistanceM: 1500},
		{ID: 8, Name: "Damaged", Type: "running", Start: at(today-4, 7), TimerS: 600, File: file([]byte("not a FIT file"))},
		{ID: 9, Name: "Imported", Type: "hiking", Start: at(today-3, 10), TimerS: 20, File: file([]byte(imported))},
	}}, "activities")
	r.Sync(name)
	want := []string{
		"Long ago, cycling, 2", "Commute, cycling, 2", "Lifting, strength, 2", "First leg, running, 2", "Second leg, cycling, 2",
		"Typed in, swimming, 1", "Damaged, running, 1", "Imported, hiking, 2",
	}
	r.equal("activities", r.outline(), want)
	all := r.workouts()
	r.equal("the local start", all[1].Start.Format(time.RFC3339), "2026-06-05T00:30:00+02:00")
	r.equal("the file's power", all[1].Samples.Values(fitness.Power)[119], 200.0)
	r.equal("corrected sets", all[2].Sets, []fitness.Set{
		{Start: at(today-8, 18), DurationS: new(40.0), Exercise: "barbell_back_squat", Reps: new(8), WeightKg: new(82.5)},
		{Start: at(today-8, 18).Add(40 * time.Second), DurationS: new(80.0), Rest: true},
	})
	r.equal("legs", []float64{float64(len(all[3].Legs)), *all[3].Totals.AvgCadenceRpm, *all[4].Totals.AvgPowerW}, []float64{2, 85, 250})
	r.equal("skipped", r.Status(name).Skipped, 1)

	// The account export has the same recording, not a second one.
	export := filepath.Join(t.TempDir(), "a_summarizedActivities.json")
	r.Must(os.WriteFile(export, fmt.Appendf(nil, `[{"summarizedActivitiesExport":[{"activityId":20000000001,"name":"Long ago","activityType":"road_biking",
		"deviceId":3000000001,"startTimeGmt":%d,"duration":120000,"distance":96000}]}]`, at(today-800, 9).UnixMilli()), 0o600))
	r.Must(r.Ingest.ImportPaths(t.Context(), r.User.ID, []string{export}, "", func(f ingest.File) { r.equal("the export", f.Message, "1 workout") }))
	r.equal("with the export", r.outline(), want)

	r.user.Change(func(a *garminsim.Account) {
		a.Activities[1].Name, a.Activities[1].Type = "A run after all", "trail_running"
		a.Activities[2].Sets = []garminsim.Set{{Category: "DEADLIFT", Seconds: 40, Reps: 5, Kg: 120}}
		a.Activities[4].Start = at(today-100, 7) // it leaves the list, but is not gone
		a.Activities = append(a.Activities[:3], a.Activities[4:]...)
	})
	r.Sync(name)
	r.equal("after edits", r.outline(), append([]string{want[0], "A run after all, running, 2", want[2]}, want[5:]...))
	r.equal("sets corrected again", r.workouts()[2].Sets, []fitness.Set{{Start: at(today-8, 18), DurationS: new(40.0), Exercise: "deadlift", Reps: new(5), WeightKg: new(120.0)}})
	r.Sync(name)
	r.equal("requests for files and sets", []int{r.sim.Requests("download-service"), r.sim.Requests("exerciseSets")}, []int{6, 2})
}

func TestAFileThatFailsHoldsUpNothing(t *testing.T) {
	r := connected(t, garminsim.Account{Activities: []garminsim.Activity{
		ride(t, 11, "First", at(today-52, 9)), ride(t, 12, "Second", at(today-51, 9)), lifting(t, 13, at(today-50, 9)),
	}})
	r.sim.Set(garminsim.Switches{Failing: map[string]int{"files/activity/12": http.StatusInternalServerError, "exerciseSets": http.StatusBadGateway}})
	var causes []provider.Cause
	for range 3 {
		causes = append(causes, provider.CauseOf(r.read("activities", today-60, today-40)))
		r.equal("meanwhile", r.outline(), []string{"First, cycling, 2", "Second, cycling, 1", "Lifting, strength, 2"})
	}
	r.equal("causes", causes, []provider.Cause{provider.Outage, provider.Outage, 0})

	r.sim.Set(garminsim.Switches{})
	r.Must(r.read("activities", today-1, today+1))
	r.equal("requests the same day", r.sim.Requests("files/activity/12"), 3)
	r.Advance(24 * time.Hour)
	r.Must(r.read("activities", today-1, today+1))
	r.equal("a day later", []string{r.outline()[1], r.workouts()[2].Sets[0].Exercise}, []string{"Second, cycling, 2", "barbell_back_squat"})
	left, err := r.History.Documents(t.Context(), r.Viewer(), name, "setback", fitness.FirstDate, fitness.LastDate)
	r.Must(err)
	r.equal("left to ask for", len(left), 0)
}

func TestAllPagesAreRead(t *testing.T) {
	var account garminsim.Account
	for i := range 101 {
		account.Activities = append(account.Activities, garminsim.Activity{ID: int64(i + 1), Type: "walking", Start: at(today-9, float64(i)), TimerS: 60})
	}
	r := connected(t, account)
	into := &memory{}
	r.Must(r.feed("activities").Read(t.Context(), r.link(), into, provider.Window{From: today - 9, To: today}))
	r.equal("activities and pages", []int{len(into.items), r.sim.Requests("search/activities")}, []int{101, 2})
}
