package export_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/exercise"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/weather"
)

// startVendors serves the last days of the demo's athlete, as few as have a workout from each.
func startVendors(t *testing.T) *demo.Vendors {
	clock := syncertest.NewClock()
	life, err := athlete.New(clock.Now(), 1)
	if err != nil {
		t.Fatal(err)
	}
	life.First = life.Today - 5
	vendors, err := demo.Start(life, clock.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = vendors.Close() })
	return vendors
}

func (s site) connect(vendors *demo.Vendors) {
	s.T.Helper()
	s.Must(vendors.Connect(s.T.Context(), s.Connections, s.User.ID))
	for _, p := range s.Connections.Providers() {
		s.Sync(p.Name)
	}
}

func (s site) did(_ any, err error) {
	s.T.Helper()
	s.Must(err)
}

func june(day, hour int) time.Time { return time.Date(2026, time.June, day, hour, 0, 0, 0, time.UTC) }

func (s site) activityAt(start time.Time) fitness.Activity {
	s.T.Helper()
	page, err := s.History.Activities(s.T.Context(), s.Viewer(), history.Query{Limit: 100})
	s.Must(err)
	i := slices.IndexFunc(page.Activities, func(a fitness.Activity) bool { return a.Start.Equal(start) })
	if i < 0 {
		s.T.Fatalf("no activity starts at %s", start)
	}
	return page.Activities[i]
}

func (s site) ride(day int) []byte {
	return fittest.Workout{Start: june(day, 8), Seconds: 120, HeartRate: 140, Power: 200, Speed: 9, Track: true, Laps: 2}.Bytes(s.T)
}

// formula is the name of one activity.
const formula = `=HYPERLINK("http://example.com","x")`

// addFiles gives the user data of every origin but vendors, and every kind of edit and setting.
func (s site) addFiles() {
	s.T.Helper()
	ctx, user := s.T.Context(), s.User.ID
	s.did(s.Accounts.SaveSettings(ctx, s.User, account.Settings{Timezone: athlete.HomeZone, Units: account.Imperial}))
	const watch = appletest.Watch
	for _, file := range [][]byte{
		s.ride(1), s.ride(2), s.ride(3), s.ride(4), fittest.PoolSwim(s.T, june(4, 10), 4), fittest.Strength(s.T, june(4, 16), 3),
		fittest.Multisport(s.T, fittest.Workout{Start: june(5, 8), Seconds: 60, Speed: 9}, fittest.Workout{Sport: fitness.Running, Start: june(5, 8).Add(time.Minute), Seconds: 60, Speed: 3}),
		tcxtest.Activity{Start: june(6, 8), Seconds: 60, HeartRate: 150, Notes: "the first version"}.Bytes(),
		tcxtest.Activity{Start: june(6, 8), Seconds: 60, HeartRate: 151, Notes: "the correction; +1"}.Bytes(),
		appletest.Zip(appletest.XML(june(9, 8),
			appletest.Quantity(watch, "StepCount", 812, "count", june(7, 8), june(7, 9)),
			appletest.Quantity(watch, "HeartRate", 131, "count/min", june(7, 12), june(7, 12)),
			appletest.Quantity("Scale", "BodyMass", 71.3, "kg", june(7, 5), june(7, 5)),
			appletest.Quantity("Scale", "BodyMass", 91.4, "kg", june(8, 5), june(8, 5)),
			appletest.Sleep(watch, "AsleepCore", june(6, 22), june(7, 2)), appletest.Sleep(watch, "AsleepDeep", june(7, 2), june(7, 4)),
			appletest.Rings("2026-06-07", 500, 30, 10),
			appletest.Workout(watch, "Running", june(7, 12), june(7, 12).Add(time.Minute), appletest.Route("/workout-routes/1.gpx")),
		), map[string][]byte{"workout-routes/1.gpx": appletest.RouteGPX(june(7, 12), 60), "electrocardiograms/1.csv": appletest.ECG(june(7, 13), "Sinus Rhythm", 1, -2, 3)}),
	} {
		s.load(file).all(s.T, "imported")
	}
	s.did(s.Ingest.Push(ctx, user, ingest.Push{Body: strings.NewReader(
		`{"data":{"metrics":[{"name":"step_count","units":"count","data":[{"date":"2026-06-08 00:00:00 +0200","qty":4321}]}]}}`)}))
	s.did(s.Ingest.AddSession(ctx, user, ingest.Session{Start: june(8, 17), Sport: fitness.Yoga, Duration: time.Hour, Name: formula, RPE: new(3.0)}))

	first := s.activityAt(june(1, 8)).ID
	s.Must(s.Ingest.Rename(ctx, user, first, "Über den Berg"))
	s.Must(s.Ingest.SetSport(ctx, user, first, fitness.Skating))
	s.Must(s.Ingest.ExcludeChannels(ctx, user, first, []fitness.Channel{fitness.Power}))
	s.Must(s.Ingest.Cut(ctx, user, s.activityAt(june(2, 8)).ID, time.Minute))
	s.Must(s.Ingest.Delete(ctx, user, s.activityAt(june(2, 8).Add(time.Minute)).ID))
	s.Must(s.Ingest.Delete(ctx, user, s.activityAt(june(3, 8)).ID))
	s.Must(s.Ingest.Join(ctx, user, s.activityAt(june(4, 8)).ID, s.activityAt(june(4, 10)).ID))
	s.Must(s.Ingest.ExcludeWeighIn(ctx, user, june(8, 5)))
	s.Must(s.Ingest.SetThreshold(ctx, user, fitness.Threshold{Kind: fitness.ThresholdPower, Day: fitness.DateOf(june(1, 0)), Value: 255}))
	s.Must(s.Ingest.Prefer(ctx, user, fitness.KindSleep, "Apple Watch (Apple Health)"))
}

// addCoaching gives the user records of the coach, none of which needs an approval.
func (s site) addCoaching() {
	s.T.Helper()
	ctx, c, who := s.T.Context(), s.coach, s.athlete()
	s.Must(c.EditProfile(ctx, who, func(p *coach.Profile) { p.Name, p.Notes = "Ada", "Likes hills.\nNo mornings." }))
	safety, err := c.Safety(ctx, who)
	s.Must(err)
	safety.DangerACWR = 1.3
	s.did(c.SetSafety(ctx, who, safety))
	s.did(c.UpdateMethodology(ctx, who, coach.Section{Name: "targets", Data: []byte(`{"weekly_volume_hrs":8}`)}))
	s.did(c.SaveRace(ctx, who, coach.Race{Name: "Lake half", Day: s.Today() + 60, Priority: "A", Type: "running_half"}))
	s.did(c.SetPhase(ctx, who, coach.PhaseChange{Phase: coach.Build}))
	s.did(c.AddInjury(ctx, who, coach.NewInjury{Location: "left wrist", Notes: "Fell."}))
	s.did(c.SavePlan(ctx, who, []byte(`{"rationale":"Build","days":{"2026-06-16":{"planned":{"type":"run","purpose":"Threshold","structure":[
		{"phase":"warmup","duration_mins":15},{"phase":"repeat","iterations":2,"steps":[{"phase":"interval","distance_m":1000,"pace_sec_per_km":[255,265]}]}]}}}}`), coach.Override{}))
	s.did(c.Propose(ctx, who, []byte(`{"action_type":"phase","proposal":"Peak","rationale":"Race","proposed_change":{"phase":{"new_phase":"peak"}}}`)))
	s.did(c.RecordResponse(ctx, who, coach.Response{Stimulus: "More volume", Response: "Fine"}))
	s.did(c.RecordClaim(ctx, who, coach.Claim{Day: fitness.DateOf(june(8, 0)), Type: "yoga"}))
	s.did(c.SaveCheckIn(ctx, who, coach.CheckIn{Feeling: "Good"}))
	s.did(c.AddExercise(ctx, who, exercise.Exercise{Name: "Towel squat", Category: "squat"}))
	s.did(c.PreferExercise(ctx, who, "squat", "Towel squat"))
	s.Must(c.Update(ctx, who, func(tx *coach.Tx) error {
		coach.One[coach.Location]("location").Put(tx, coach.Location{Label: "Fulda", Point: weather.Point{Lat: 50.6, Lon: 9.7}})
		tx.RegisterAnomaly(tx.Today-2, "missing", "run", "A run is missing.")
		tx.ProposeOnce("season_replan:r_20260615_001", coach.NewProposal{Type: "replan", Proposal: "Plan again", Rationale: "A race"})
		coach.Verdicts.Put(tx, coach.Verdict{Day: tx.Today - 20, Status: coach.VerdictMissed, JudgedAt: tx.Now})
		coach.LiftBaselines.Put(tx, coach.LiftBaseline{Exercise: "squat", WeightKg: new(60.0)})
		return nil
	}))
}
