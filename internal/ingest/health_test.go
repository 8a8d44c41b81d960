package ingest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/appletest"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
)

// at is hours after midnight of the day that morning is on.
func at(hours float64) time.Time { return morning.Add(time.Duration((hours - 7) * float64(time.Hour))) }

func steps(source string, count, from, to float64) string {
	return appletest.Quantity(source, "StepCount", count, "count", at(from), at(to))
}

// export is an export.xml made some days after morning.
func export(days int, elements ...string) pack.Entry {
	return pack.File("export.xml", appletest.XML(morning.AddDate(0, 0, days), elements...))
}

var allTime = history.Range{From: 0, To: 40000, Interval: fitness.Daily}

// days writes a metric's days as "03-04=4000".
func (f *fixture) days(metric fitness.Metric) string {
	f.Helper()
	info, _ := metric.Info()
	trends, err := f.history.Trends(f.Context(), f.viewer(), []fitness.MetricInfo{info}, allTime)
	f.must(err)
	var days []string
	for _, point := range trends[0].Points {
		days = append(days, fmt.Sprintf("%s=%v", point.Start.String()[5:], point.Value))
	}
	return strings.Join(days, " ")
}

func (f *fixture) wantDays(metric fitness.Metric, want string) {
	f.Helper()
	if got := f.days(metric); got != want {
		f.Errorf("%s: got %q, want %q", metric, got, want)
	}
}

func (f *fixture) undo(id string) {
	f.Helper()
	f.must(f.Undo(f.Context(), f.user.ID, id))
	f.await(id, func(i ingest.Import) bool { return i.State == ingest.StateUndone })
}

// send uploads a file and waits for its import.
func (f *fixture) send(file pack.Entry) ingest.Import {
	f.Helper()
	entry, err := f.upload(file)
	f.must(err)
	return f.await(entry.ID, ingest.Import.Finished)
}

func TestAGeneratedExportAddsUpAndResumesAtItsRoutes(t *testing.T) {
	f := newFixture(t)
	var archive bytes.Buffer
	truth, err := appletest.WriteExport(&archive, 9, 1)
	f.must(err)
	f.work()
	entry := f.send(pack.File("export.zip", archive.Bytes()))
	check := func() {
		t.Helper()
		year := history.Range{From: truth.From, To: truth.To, Interval: fitness.Yearly}
		trends, err := f.history.Trends(t.Context(), f.viewer(), fitness.Metrics()[:2], year)
		f.must(err)
		nights, err := f.history.Sleep(t.Context(), f.viewer(), year)
		f.must(err)
		if trends[0].Points[0].Value != float64(truth.Steps) || math.Abs(trends[1].Points[0].Value-truth.ActiveKcal) > 0.01 ||
			math.Round(*nights[0].AsleepS*9/60) != float64(truth.AsleepMin) || len(f.activities()) != truth.Workouts {
			t.Fatalf("got %+v, %v s of sleep and %d workouts; want %+v", trends, *nights[0].AsleepS, len(f.activities()), truth)
		}
		if run := f.workout(f.activities()[0].ID); !run.LocationWithheld || run.Samples.Values(fitness.HeartRate) == nil || len(run.Members) != 1 {
			t.Errorf("the run has %v from %v", run.Samples.Channels(), run.Sources())
		}
	}
	check()

	// A second upload that was stopped after its XML, with the first one gone.
	f.undo(entry.ID)
	if left := f.rows("health_parts") + f.rows("metric_days") + f.rows("nights") + f.rows("health_coverage") + f.rows("recordings") + f.rows("activities"); left != 0 {
		t.Fatalf("undoing left %d rows", left)
	}
	xml := f.send(pack.File("export.zip", archive.Bytes()))
	for _, member := range f.activities() {
		f.must(f.Delete(t.Context(), f.user.ID, member.ID))
	}
	idle := f.replica()
	f.must(f.db.Transaction(t.Context(), func(tx *store.Store) error {
		again := store.Import{ID: "again", UserID: f.user.ID, Name: xml.Name, Via: ingest.ViaAPI, State: ingest.StateRunning, SizeBytes: xml.SizeBytes, CreatedAt: time.Now(), TouchedAt: morning}
		errs := []error{tx.CreateImport(t.Context(), again), tx.SaveImportFiles(t.Context(), []ingest.File{{UserID: f.user.ID, ImportID: "again", Seq: 1, Verdict: ingest.Imported}})}
		for seq, chunk := range slices.Collect(slices.Chunk(archive.Bytes(), 512<<10)) {
			errs = append(errs, tx.SaveChunk(t.Context(), f.user.ID, "again", int64(seq), chunk))
		}
		return errors.Join(errs...)
	}))
	f.must(idle.Recover(t.Context()))
	f.await("again", ingest.Import.Finished)
	check()
}

func TestTheVerdictListsWhatWasLeftOut(t *testing.T) {
	f := newFixture(t)
	f.work()
	run := appletest.Workout(appletest.Watch, "Running", at(7), at(7.1), appletest.Total("DistanceWalkingRunning", 1, "km"), appletest.Route("workout-routes/1.gpx"))
	file := export(1, steps(appletest.Watch, 100, 8, 9), steps(appletest.Watch, -5, 9, 10), appletest.Quantity(appletest.Watch, "UVExposure", 3, "count", at(9), at(9)), run)
	whole := pack.File("export.zip", appletest.Zip(file.Content, map[string][]byte{"workout-routes/1.gpx": appletest.RouteGPX(at(7), 360)}))
	f.send(whole)
	files, err := f.Files(t.Context(), f.send(export(2, steps(appletest.Watch, -5, 9, 10), steps(appletest.Watch, 1, 11, 12), run,
		appletest.Quantity(appletest.Watch, "UVExposure", 3, "count", at(9), at(9)))), 0, 10)
	f.must(err)
	if got := files[0]; got.Message != "1 record; 1 bad record was left out" || len(got.Remarks.Problems) != 1 || !strings.Contains(fmt.Sprint(got.Remarks.Unread), "UVExposure:1") ||
		!strings.Contains(files[1].Message, "without routes") {
		t.Errorf("got %+v", files)
	}
	// The later XML came without its routes, and must not take one away.
	if !f.workout(f.want("07:00 running 360s 1000m x1")[0].ID).LocationWithheld {
		t.Error("the route is gone")
	}
	if entry := f.send(whole); entry.Verdicts[ingest.Unchanged] != 2 {
		t.Errorf("sending it again gives %v", entry.Verdicts)
	}
}

func TestUndoKeepsWhatAnotherImportSuppliedAndBringsBackWhatItCorrected(t *testing.T) {
	f := newFixture(t)
	f.work()
	shared := f.ride("shared.fit", 0, 10, 1)
	first := f.send(pack.File("1.zip", pack.ZIP(t, shared, export(1, steps(appletest.Watch, 100, 8, 9), steps(appletest.Watch, 200, 32, 33)))))
	second := f.send(pack.File("2.zip", pack.ZIP(t, shared, f.ride("own.fit", 60, 10, 1),
		export(5, steps(appletest.Watch, 100, 8, 9), steps(appletest.Watch, 250, 32, 33), steps(appletest.Watch, 300, 56, 57)))))
	f.wantDays(fitness.Steps, "03-04=100 03-05=250 03-06=300")
	id := f.activities()[0].ID

	f.undo(second.ID)
	f.wantDays(fitness.Steps, "03-04=100 03-05=200")
	if kept := f.want("07:00 cycling 600s 6000m x1")[0]; kept.ID != id || f.rows("originals") != 1 {
		t.Errorf("got %s and %d kept files", kept.ID, f.rows("originals"))
	}
	stranger := accounttest.User(t, f.accounts, "stranger@example.com")
	if again, other := f.Undo(t.Context(), f.user.ID, second.ID), f.Undo(t.Context(), stranger.ID, first.ID); !fitness.Is(again, fitness.Conflict) || !fitness.Is(other, fitness.NotFound) {
		t.Errorf("got %v and %v", again, other)
	}
}

func TestPreferencesAndTheZoneChangeTheDays(t *testing.T) {
	f := newFixture(t)
	f.load(export(1, steps(appletest.Watch, 100, 3, 4), steps(appletest.Phone, 90, 3, 4)), f.ride("ride.fit", 0, 10, 1), twinTCX(0, 10))
	f.must(f.Prefer(t.Context(), f.user.ID, fitness.KindMovement, "iPhone (Apple Health)"))
	f.must(f.Prefer(t.Context(), f.user.ID, fitness.KindActivities, "Phone (TCX)"))
	f.wantDays(fitness.Steps, "03-04=90")
	f.want("07:00 cycling 600s 5400m x2")

	f.must(f.Prefer(t.Context(), f.user.ID, fitness.KindMovement, ""))
	_, err := f.accounts.SaveSettings(t.Context(), f.user, account.Settings{Timezone: "America/Los_Angeles", Units: account.Metric})
	f.must(errors.Join(err, f.Derive(t.Context(), f.user.ID)))
	f.wantDays(fitness.Steps, "03-03=100")
	if f.rows("dirty_days") != 0 {
		t.Error("days are still marked dirty")
	}
}

const strongLog = "Date,Workout Name,Duration,Exercise Name,Set Order,Weight,Reps,Distance,Seconds,RPE\n2025-03-04 07:00:00,Legs,40m,Squat (Barbell),1,220.462,5,0,0,\n"

func TestALogWithoutAUnitAsksAndItsSetsJoinTheWatchsWorkout(t *testing.T) {
	f := newFixture(t)
	if got := f.load(pack.File("strong.csv", []byte(strongLog))); !strings.HasPrefix(got[0], "failed") || !strings.Contains(got[0], "--weight-unit") {
		t.Errorf("by command: %q", got)
	}
	f.work()
	entry := f.send(pack.File("gym.zip", pack.ZIP(t, pack.File("strong.csv", []byte(strongLog)), pack.File("watch.fit", fittest.Strength(t, morning, 3)))))
	if entry.State != ingest.StateAsking || len(f.activities()) != 1 || !fitness.Is(f.NameWeightUnit(t.Context(), f.user.ID, entry.ID, "stone"), fitness.Invalid) {
		t.Fatalf("got %+v", entry)
	}
	f.must(f.NameWeightUnit(t.Context(), f.user.ID, entry.ID, "lb"))
	entry = f.await(entry.ID, ingest.Import.Finished)
	activities := f.activities()
	if sets := f.workout(activities[0].ID).Sets; entry.Verdicts[ingest.Imported] != 2 || len(activities) != 1 || len(sets) != 1 || math.Abs(*sets[0].WeightKg-100) > 0.01 {
		t.Errorf("got %+v, %d activities and %+v", entry, len(activities), sets)
	}
}

func TestPushesReplaceThemselvesAndBringBackNothingDeleted(t *testing.T) {
	f := newFixture(t)
	push := func(count int) {
		t.Helper()
		_, err := f.Push(t.Context(), f.user.ID, ingest.Push{Body: strings.NewReader(fmt.Sprintf(`{"data":{
			"metrics":[{"name":"step_count","units":"count","data":[{"date":"2025-03-04 00:00:00 +0000","qty":%d}]}],
			"workouts":[{"id":"A","name":"Outdoor Run","start":"2025-03-04 07:00:00 +0000","end":"2025-03-04 07:10:00 +0000","duration":600,"distance":{"qty":2,"units":"km"}}]}}`, count))})
		f.must(err)
	}
	f.load(export(1, steps(appletest.Watch, 4000, 8, 9)))
	push(3000)
	f.wantDays(fitness.Steps, "03-04=4000")
	f.must(f.Delete(t.Context(), f.user.ID, f.activities()[0].ID))
	for _, count := range []int{8120, 9000, 8120} {
		push(count)
		f.wantDays(fitness.Steps, fmt.Sprint("03-04=", count))
	}
	if f.want(); f.rows("health_parts") != 2 || f.rows("imports") != 2 {
		t.Errorf("%d parts from %d imports", f.rows("health_parts"), f.rows("imports"))
	}
	if _, err := f.Push(t.Context(), f.user.ID, ingest.Push{Body: strings.NewReader(`{"data":{"metrics":[`)}); !fitness.Is(err, fitness.Invalid) {
		t.Errorf("a broken push gives %v", err)
	}
}

// everything writes out a user's merged history, without ids.
func (f *fixture) everything() (lines []string) {
	for _, metric := range []fitness.Metric{fitness.Steps, fitness.HeartRateAll, fitness.Weight} {
		lines = append(lines, f.days(metric))
	}
	nights, err := f.history.Sleep(f.Context(), f.viewer(), allTime)
	coverage, err2 := f.history.Coverage(f.Context(), f.viewer())
	f.must(errors.Join(err, err2))
	for _, value := range append([]any{nights, coverage.Tracks}, f.activities()) {
		text, err := json.Marshal(value)
		f.must(err)
		lines = append(lines, ids.ReplaceAllString(string(text), ""))
	}
	return lines
}

var ids = regexp.MustCompile(`"(ID|recording_id)":[^,]+`)

// Overlapping exports that disagree, a scale's file and twin rides: whatever
// the order and however often, the history is the same.
func TestTheHistoryDoesNotDependOnOrderOrRepetition(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(7, 8))
	sources := []string{appletest.Watch, appletest.Phone, "Pillow"}
	for round := range 3 {
		files := []pack.Entry{
			f.ride("ride.fit", 0, 2, 1), twinTCX(0, 2),
			pack.File("weight.csv", []byte("Date,\"Weight (kg)\",Comments\n\"2025-03-04 07:09:03\",74.8,\n\"2025-03-05 21:00:00\",75.1,\n")),
		}
		var records []string
		for exported := range 3 {
			// Each export keeps most of the last one's records, and adds its own.
			records = slices.DeleteFunc(records, func(string) bool { return random.IntN(5) == 0 })
			for range 15 {
				source, from := sources[random.IntN(3)], float64(random.IntN(72*4))/4
				to := from + float64(1+random.IntN(20))/4
				records = append(records, steps(source, float64(random.IntN(3000)), from, to),
					appletest.Quantity(source, "HeartRate", float64(50+random.IntN(100)), "count/min", at(from), at(from)),
					appletest.Quantity(source, "BodyMass", float64(70+random.IntN(9)), "kg", at(to), at(to)),
					appletest.Sleep(source, []string{"InBed", "AsleepCore", "AsleepDeep", "AsleepUnspecified", "Awake"}[random.IntN(5)], at(from), at(to)))
			}
			files = append(files, export(10+exported, records...))
		}
		var want []string
		for order := range 3 {
			f.user = accounttest.User(t, f.accounts, fmt.Sprintf("athlete%d-%d@example.com", round, order))
			sent := slices.Concat(files, files[len(files)-2*order:])
			random.Shuffle(len(sent), func(i, j int) { sent[i], sent[j] = sent[j], sent[i] })
			for _, file := range sent {
				f.load(file)
			}
			if got := f.everything(); order == 0 {
				want = got
			} else if diff := cmp.Diff(want, got); diff != "" || slices.Contains(got, "") {
				t.Fatalf("round %d, order %d:\n%s", round, order, diff)
			}
		}
	}
}

func TestAnOlderExportCorrectsNothingAndTheLatestUnitCounts(t *testing.T) {
	f := newFixture(t)
	withings := func(rows string) pack.Entry { return pack.File("aggregates_steps.csv", []byte("date,value\n"+rows)) }
	run := func(days int, km float64) pack.Entry {
		return export(days, appletest.Workout(appletest.Watch, "Running", at(31), at(31.5), appletest.Total("DistanceWalkingRunning", km, "km")))
	}
	f.load(withings("2025-03-04,14000\n2025-03-05,900\n"), run(9, 5))
	f.load(withings("2025-03-04,1200\n"), run(3, 4))
	f.wantDays(fitness.Steps, "03-04=14000 03-05=900")
	f.want("07:00 running 1800s 5000m x1")
	f.load(withings("2025-03-04,13000\n2025-03-05,900\n"))
	f.wantDays(fitness.Steps, "03-04=13000 03-05=900")

	path := t.TempDir() + "/strong.csv"
	f.must(os.WriteFile(path, []byte(strongLog), 0o600))
	for unit, kg := range []float64{220, 100, 220} {
		f.must(f.ImportPaths(t.Context(), f.user.ID, []string{path}, []ingest.WeightUnit{"kg", "lb"}[unit%2], nil))
		if got := *f.workout(f.activities()[0].ID).Sets[0].WeightKg; math.Round(got) != kg {
			t.Errorf("import %d gives %v kg", unit+1, got)
		}
	}
}
