package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/appletest"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
)

// powerRide is six minutes at some watts, some days after morning.
func (f *fixture) powerRide(day, watts, ftp int) pack.Entry {
	return pack.File(fmt.Sprint(day, ".fit"), fittest.Workout{Start: morning.AddDate(0, 0, day), Seconds: 360, Power: watts, ThresholdPower: ftp}.Bytes(f.T))
}

func ftpFrom(day int, watts float64) fitness.Threshold {
	return fitness.Threshold{Kind: fitness.ThresholdPower, Day: fitness.DateOf(morning) + fitness.Date(day), Value: watts}
}

// wantLoads checks each activity's load and method.
func (f *fixture) wantLoads(want ...string) {
	f.Helper()
	var got []string
	for _, a := range f.activities() {
		got = append(got, fmt.Sprint(*a.Score.Load, " ", a.Score.Method))
	}
	if !slices.Equal(got, want) {
		f.Errorf("got %q, want %q", got, want)
	}
}

func (f *fixture) exec(statement string) {
	f.Helper()
	_, err := f.db.Pool().Exec(statement)
	f.must(err)
}

func TestAThresholdRescoresOnlyWhatItAffectsAndLoadsNoSamples(t *testing.T) {
	f := newFixture(t)
	ctx, user := t.Context(), f.user.ID
	f.load(f.powerRide(0, 200, 0), f.powerRide(10, 200, 200), f.powerRide(20, 200, 0))
	f.wantLoads("10 power", "10 power", "10 power")

	f.exec("DELETE FROM recording_bodies")
	f.exec(fmt.Sprintf(`UPDATE activities SET score = '{"load":77,"method":"power"}' WHERE id = '%s'`, f.activities()[0].ID))
	f.must(f.SetThreshold(ctx, user, ftpFrom(15, 400)))
	f.wantLoads("77 power", "10 power", "2.5 power")
	f.must(f.SetThreshold(ctx, user, ftpFrom(10, 250)))
	f.must(f.SetThreshold(ctx, user, ftpFrom(15, 160)))
	f.wantLoads("6.4 power", "6.4 power", "15.63 power")
	f.must(f.RemoveThreshold(ctx, user, ftpFrom(15, 0)))
	f.wantLoads("6.4 power", "6.4 power", "6.4 power")

	// A provider's value yields to the athlete's, and is shown beside it.
	f.exec(fmt.Sprintf("INSERT INTO vendor_thresholds VALUES (%d, 'x', 'garmin', 'ftp_w', 'cycling', %d, 400)", user, ftpFrom(18, 0).Day))
	held, err := f.history.Thresholds(ctx, f.viewer(), ftpFrom(20, 0).Day)
	if f.must(err); len(held.Own) != 1 || held.Sports[1].Held[0].Value != 250 || len(held.Sports[1].Held[0].Others) != 2 {
		t.Errorf("got %+v", held)
	}
	f.must(f.RemoveThreshold(ctx, user, ftpFrom(10, 0)))
	f.wantLoads("10 power", "10 power", "2.5 power")
}

func TestRescoringEqualsScoringFromScratch(t *testing.T) {
	f := newFixture(t)
	r := rand.New(rand.NewPCG(8, 1))
	var own []fitness.Threshold
	for step, draw := range r.Perm(20) {
		day := step * 7 % 20 * 3
		switch {
		case draw < 5:
			f.load(f.powerRide(day, 100+r.IntN(100), r.IntN(2)*(200+r.IntN(99))))
		case draw < 7 && len(own) > 0:
			f.must(f.RemoveThreshold(t.Context(), f.user.ID, own[0]))
			own = own[1:]
		case draw < 15:
			next := ftpFrom(day, float64(150+r.IntN(40)))
			next.Kind = []fitness.ThresholdKind{fitness.ThresholdPower, fitness.ThresholdHR, fitness.MaximumHR}[r.IntN(3)]
			own = append(own, next)
			f.must(f.SetThreshold(t.Context(), f.user.ID, next))
		default:
			_, err := f.AddSession(t.Context(), f.user.ID, ingest.Session{Start: morning.AddDate(0, 0, day), Sport: fitness.Running, Duration: 5 * time.Minute, DistanceM: new(1000.0), AvgHRBpm: new(float64(120 + r.IntN(50)))})
			f.must(err)
		}
	}
	scores := func() (all []fitness.Score) {
		for _, a := range f.activities() {
			all = append(all, a.Score)
		}
		return all
	}
	stepwise := scores()
	f.exec("DELETE FROM activities")
	f.exec("DELETE FROM derived_thresholds")
	f.exec("UPDATE derive_states SET derived_rules = 0")
	f.must(f.Derive(t.Context(), f.user.ID))
	if diff := cmp.Diff(scores(), stepwise); diff != "" || len(stepwise) != 10 {
		t.Errorf("of %d activities:\n%s", len(stepwise), diff)
	}
}

func TestRPEAndExcludedChannelsSurviveACorrectedFile(t *testing.T) {
	f := newFixture(t)
	ctx, user := t.Context(), f.user.ID
	f.load(f.powerRide(0, 300, 200))
	id := f.activities()[0].ID
	f.must(f.ExcludeChannels(ctx, user, id, []fitness.Channel{fitness.Power}))
	f.wantLoads("5 duration")
	f.must(f.SetRPE(ctx, user, id, new(7.0)))
	f.load(f.powerRide(0, 280, 200))
	f.wantLoads("10 rpe")

	all, err := f.history.Range(f.viewer(), new(fitness.DateOf(morning)), nil, "")
	f.must(err)
	curves, err := f.history.BestEfforts(ctx, f.viewer(), all, "")
	if w := f.workout(id); err != nil || curves != nil || w.Totals.AvgPowerW != nil || w.Laps[0].Totals.MaxPowerW != nil || w.Samples.Values(fitness.Power) != nil {
		t.Errorf("the power is still in %+v or %+v: %v", curves, w.Activity, err)
	}
	f.must(f.Cut(ctx, user, id, 3*time.Minute))
	f.wantLoads("5 rpe", "5 rpe")
	f.must(f.SetRPE(ctx, user, id, nil))
	f.must(f.ExcludeChannels(ctx, user, f.activities()[1].ID, nil))
	f.wantLoads("2.5 duration", "9.8 power")

	stranger := accounttest.User(t, f.accounts, "stranger@example.com").ID
	for _, err := range []error{f.SetRPE(ctx, stranger, id, new(5.0)), f.ExcludeChannels(ctx, stranger, id, nil), f.RemoveThreshold(ctx, stranger, ftpFrom(0, 0))} {
		if !fitness.Is(err, fitness.NotFound) {
			t.Errorf("another user got %v", err)
		}
	}
}

func TestASessionByHandYieldsToItsRecording(t *testing.T) {
	f := newFixture(t)
	id, err := f.AddSession(t.Context(), f.user.ID, ingest.Session{Start: morning, Sport: fitness.Cycling, Duration: 7 * time.Minute, Name: "Commute", DistanceM: new(3000.0), RPE: new(6.0)})
	f.must(err)
	f.wantLoads("10 rpe")
	f.load(f.powerRide(0, 100, 200))
	if got := f.want("07:00 cycling 360s 3000m x2 Commute")[0]; got.ID != id || *got.RPE != 6 {
		t.Errorf("got %+v", got)
	}
	f.wantLoads("2.5 power")
	f.must(f.Delete(t.Context(), f.user.ID, id))
	f.wantLoads()

	add := func(change func(*ingest.Session)) error {
		session := ingest.Session{Start: morning, Sport: fitness.Running, Duration: time.Hour}
		change(&session)
		_, err := f.AddSession(t.Context(), f.user.ID, session)
		return err
	}
	for field, err := range map[string]error{
		"start":    add(func(s *ingest.Session) { s.Start = s.Start.AddDate(100, 0, 0) }),
		"duration": add(func(s *ingest.Session) { s.Duration = 0 }),
		"distance": add(func(s *ingest.Session) { s.DistanceM = new(1e6) }),
		"rpe":      add(func(s *ingest.Session) { s.RPE = new(11.0) }),
		"value":    f.SetThreshold(t.Context(), f.user.ID, ftpFrom(0, 5000)),
		"day":      f.SetThreshold(t.Context(), f.user.ID, ftpFrom(40000, 250)),
		"kind":     f.SetThreshold(t.Context(), f.user.ID, fitness.Threshold{Kind: "mood"}),
		"sport":    f.SetThreshold(t.Context(), f.user.ID, fitness.Threshold{Kind: fitness.ThresholdSpeed, Sport: fitness.Cycling, Value: 4}),
	} {
		if err == nil || fitness.AsError(err).Field != field {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestAnExcludedWeighInTakesItsCopiesAndSparesTheNext(t *testing.T) {
	f := newFixture(t)
	ctx, day := t.Context(), fitness.DateOf(morning)
	weigh := func(by string, kind string, value float64, unit string, after time.Duration) string {
		return appletest.Quantity(by, kind, value, unit, morning.Add(after), morning.Add(after))
	}
	// Someone else steps on the scale a minute before the athlete.
	records := []string{
		weigh(appletest.Watch, "BodyMass", 58, "kg", 0), weigh(appletest.Watch, "BodyFatPercentage", 0.3, "%", 0), weigh(appletest.Phone, "BodyMass", 58.1, "kg", 30*time.Second),
		weigh(appletest.Watch, "BodyMass", 75, "kg", time.Minute), weigh(appletest.Watch, "BodyFatPercentage", 0.15, "%", time.Minute),
	}
	want := func(weight, fat float64) {
		t.Helper()
		days, err := f.db.MetricDays(ctx, f.user.ID, []fitness.Metric{fitness.BodyFat, fitness.Weight}, day, day)
		f.must(err)
		info, _ := fitness.Weight.Info()
		shown, err := f.history.MetricsOn(ctx, f.viewer(), []fitness.MetricInfo{info}, day)
		if f.must(err); days[0].Value != fat || days[1].Value != weight || shown[0].Value != weight {
			t.Errorf("got %+v and %+v", days, shown)
		}
	}
	f.load(export(1, records...))
	want(58, 30)
	f.must(f.ExcludeWeighIn(ctx, f.user.ID, morning))
	f.load(export(2, records...))
	want(75, 15)
	listed, err := f.history.WeighIns(ctx, f.viewer(), day, day)
	if f.must(err); len(listed) != 2 || !listed[0].ExcludedAt.Equal(morning) || !listed[1].ExcludedAt.IsZero() {
		t.Fatalf("got %+v", listed)
	}
	if err := f.ExcludeWeighIn(ctx, f.user.ID, morning.Add(time.Hour)); !fitness.Is(err, fitness.NotFound) {
		t.Errorf("got %v", err)
	}
	f.must(f.IncludeWeighIn(ctx, f.user.ID, listed[0].ExcludedAt))
	want(58, 30)
}

func TestARunIsNotScoredByTheThresholdInItsFile(t *testing.T) {
	f := newFixture(t)
	f.load(pack.File("run.fit", fittest.Workout{Sport: fitness.Running, Start: morning, Seconds: 360, Power: 300, ThresholdPower: 200}.Bytes(t)))
	f.wantLoads("5 duration")
	own := ftpFrom(0, 300)
	own.Sport = fitness.Running
	f.must(f.SetThreshold(t.Context(), f.user.ID, own))
	f.wantLoads("10 power")
}
