package gymtimer_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/gymtimer"
	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/gymtimer/gymtimertest"
	"github.com/musette/musette/internal/provider/simulator"
)

const allExercises = "Back Squat, Band Row, Bench Press (Barbell), Incline Bench Press"

func TestFaults(t *testing.T) {
	t.Parallel()
	syncertest.Faults(t, func(t *testing.T, clock *syncertest.Clock) syncertest.Vendor {
		icloud := gymtimertest.Serve(t, clock.Now)
		// Old tokens live, or the suite would end at its first cut reply.
		icloud.Sim.Configure(func(s *sim.Settings) { s.PageSize, s.OldTokensLive = 4, true })
		return syncertest.Vendor{
			Client: icloud.Client, Settings: icloud.Settings, Faults: icloud.Faults, Secrets: sim.Canaries(),
			Connect: func(r *syncertest.Rig) { connect(r, icloud) }, Revoke: icloud.ExpireTokens,
		}
	})
}

func bothWays(t *testing.T, test func(f fixture, byChanges bool)) {
	t.Parallel()
	for way, byChanges := range map[string]bool{"by changes": true, "by queries": false} {
		t.Run(way, func(t *testing.T) {
			f := newFixture(t)
			f.icloud.Sim.Configure(func(s *sim.Settings) { s.RefuseChanges, s.PageSize = !byChanges, 6 })
			test(f.start(), byChanges)
		})
	}
}

func TestThePhonesChangesArrive(t *testing.T) {
	bothWays(t, func(f fixture, byChanges bool) {
		f.wantHistory(wholeHistory)
		f.icloud.Edit("saturday/0/1", sim.Fields{"weightUsed": 190})
		f.icloud.Delete("saturday/0/0")
		f.icloud.Edit("row", sim.Fields{"name": "Seated Row"})
		f.icloud.Delete("tuesday")
		// A set may arrive before its exercise and its session.
		f.icloud.Put("CompletedSet", "late-set", sim.Fields{"completedExercise": "late-exercise", "repsCompleted": 7.0})
		f.Sync(name)
		f.wantHistory("Push Day: Flat Bench 5x190, Seated Row 12")

		f.icloud.Put("CompletedExercise", "late-exercise", sim.Fields{"session": "late", "exercise": "gone"})
		f.icloud.Put("WorkoutSession", "late", sim.Fields{"startDate": gymtimertest.June(14, 9), "templateName": "Late"})
		before := f.icloud.Count("")
		f.Sync(name)
		if requests := f.icloud.Count("") - before; byChanges && requests != 1 {
			f.T.Errorf("an increment took %d requests", requests)
		}
		f.wantHistory("Late: Unknown Exercise 7; Push Day: Flat Bench 5x190, Seated Row 12")

		f.icloud.Delete("late")
		f.icloud.ExpireChangeTokens()
		f.Sync(name)
		f.wantHistory("Push Day: Flat Bench 5x190, Seated Row 12")
	})
}

func TestAnEmptyOrMissingZoneDeletesNothing(t *testing.T) {
	bothWays(t, func(f fixture, _ bool) {
		f.icloud.HideZone(true)
		f.syncFails("no GymTimer data")
		f.icloud.ResetZone()
		f.syncFails("suddenly has no GymTimer exercises")
		f.wantHistory(wholeHistory)
		f.wantExercises(allExercises)
	})
}

func TestAQueryThatTrailsUndoesNothing(t *testing.T) {
	f := newFixture(t)
	f.icloud.Sim.Configure(func(s *sim.Settings) { s.RefuseChanges, s.Undeployed = true, []string{"PeriodicizationCycle"} })
	f.start()
	f.Must(f.Syncer.Apply(t.Context(), f.User.ID, name, func(link provider.Link, sink provider.Sink) error {
		_, err := f.icloud.Client.Write(t.Context(), link, sink, gymtimer.ExerciseArea, func(l gymtimer.Library, b *gymtimer.Batch) error {
			renamed := l.Exercises[0]
			renamed.Name = "Box Squat"
			b.UpdateExercise(l.Exercises[0], renamed, nil)
			b.DeleteExercise(l.Exercises[3])
			b.AddExercise(gymtimer.Exercise{Name: "Dip"}, nil)
			return nil
		})
		return err
	}))
	for _, wait := range []time.Duration{0, time.Minute} {
		f.Advance(wait)
		f.Sync(name)
		f.wantExercises("Band Row, Bench Press (Barbell), Box Squat, Dip")
	}
}

func TestAFirstReadGoesOnWhereItBrokeOff(t *testing.T) {
	f := newFixture(t)
	f.icloud.Sim.Configure(func(s *sim.Settings) { s.PageSize = 5 })
	connect(f.Rig, f.icloud)
	f.icloud.Faults.Script(func(n int, _ *http.Request) simulator.Fault {
		if n%4 == 0 {
			return simulator.Status(http.StatusBadGateway, 0)
		}
		return nil
	})
	// It is seven pages, and no run gets more than three.
	for range 2 {
		f.syncFails("status 502")
		f.wantHistory("")
	}
	f.Sync(name)
	f.wantHistory(wholeHistory)
}

func TestBadRecordsStopNothing(t *testing.T) {
	f := newFixture(t)
	f.icloud.Edit("tuesday", sim.Fields{"startDate": nil})
	f.icloud.Edit("saturday/0/0", sim.Fields{"weightUsed": 1e9})
	f.icloud.Edit("saturday/0/1", sim.Fields{"repsCompleted": "five"})
	f.icloud.Edit("preferences", sim.Fields{"dietaryRestrictions": sim.Archive([]string{"peanuts"})[:60]})
	f.icloud.Put("SomethingNew", "new", sim.Fields{"name": "Unheard of"})
	f.start().wantHistory("Push Day: Flat Bench 10, Flat Benchx185, Band Row 12")
	if p := f.library().Preferences; strings.Join(p.Unread, ",") != "dietaryRestrictions" || p.Injuries != "Left knee" || f.Status(name).Skipped != 4 {
		t.Errorf("got %+v, and %d skipped", p, f.Status(name).Skipped)
	}
}

func TestAPhotoGoesToNoOtherHost(t *testing.T) {
	f := newFixture(t).start()
	config := f.icloud.Config
	config.AssetDomain = "assets.example"
	photo, err := gymtimer.NewPhoto([]byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x14ispe\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x01\x00"))
	f.Must(err)
	f.wantError(f.Syncer.Apply(t.Context(), f.User.ID, name, func(link provider.Link, sink provider.Sink) error {
		_, err := gymtimer.New(config).Write(t.Context(), link, sink, gymtimer.ExerciseArea, func(_ gymtimer.Library, b *gymtimer.Batch) error {
			b.AddExercise(gymtimer.Exercise{Name: "Dip"}, photo)
			return nil
		})
		return err
	}), "not Apple's")
	if requests := f.icloud.Faults.Requests(); !strings.HasSuffix(requests[len(requests)-1], "assets/upload") {
		t.Errorf("the requests were %q", requests)
	}
}
