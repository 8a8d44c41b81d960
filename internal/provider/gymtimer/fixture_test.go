package gymtimer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/provider/gymtimer/gymtimertest"
)

const name = fitness.ProviderGymTimer

// wholeHistory is that of the seeds, read as kilograms.
const wholeHistory = "Push Day: Flat Bench 10x135, Flat Bench 5x185, Band Row 12; Old legs: Back Squat 5x225, Back Squat 5x225, Mystery Move 20"

type fixture struct {
	*syncertest.Rig
	icloud gymtimertest.Vendor
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	clock := syncertest.NewClock()
	icloud := gymtimertest.Serve(t, clock.Now)
	f := fixture{syncertest.New(t, syncertest.Options{Clock: clock, Providers: []provider.Provider{icloud.Client}, Settings: icloud.Settings}), icloud}
	t.Cleanup(func() { gymtimertest.NoCanary(t, "the log", f.Logged()) })
	return f
}

func connect(rig *syncertest.Rig, icloud gymtimertest.Vendor) {
	rig.T.Helper()
	for _, form := range icloud.Forms("kg") {
		_, err := rig.Submit(name, form[0], form[1:]...)
		rig.Must(err)
	}
}

func (f fixture) start() fixture {
	f.T.Helper()
	connect(f.Rig, f.icloud)
	f.Sync(name)
	return f
}

// with is the same user on a replica that has other settings, as pairs of name and value.
func (f fixture) with(settings ...string) fixture {
	options := f.Options
	options.Settings = map[string]string{}
	for ; len(settings) > 1; settings = settings[2:] {
		options.Settings["MUSETTE_GYMTIMER_"+settings[0]] = settings[1]
	}
	return fixture{f.Replica(options), f.icloud}
}

func (f fixture) wantError(err error, words string) {
	f.T.Helper()
	if err == nil || !strings.Contains(fitness.AsError(err).Message, words) {
		f.T.Fatalf("got %v, want an error with %q", err, words)
	}
	gymtimertest.NoCanary(f.T, "the error", err.Error())
}

func (f fixture) syncFails(words string) {
	f.T.Helper()
	f.wantError(f.Syncer.SyncAll(f.T.Context(), f.User.ID, name), words)
}

func (f fixture) library() gymtimer.Library {
	f.T.Helper()
	document, err := f.History.Document(f.T.Context(), f.Viewer(), name, gymtimer.LibraryKind, gymtimer.LibraryKind)
	f.Must(err)
	gymtimertest.NoCanary(f.T, "the stored library", string(document.Content))
	library, err := gymtimer.ReadLibrary(document.Content)
	f.Must(err)
	return library
}

func (f fixture) wantExercises(want string) {
	f.T.Helper()
	var names []string
	for _, exercise := range f.library().Exercises {
		names = append(names, exercise.Name)
	}
	if got := strings.Join(names, ", "); got != want {
		f.T.Errorf("the exercises are %s, want %s", got, want)
	}
}

// wantHistory compares the merged history's sets.
func (f fixture) wantHistory(want string) {
	f.T.Helper()
	liftings, err := f.History.Liftings(f.T.Context(), f.Viewer(), fitness.FirstDate, fitness.LastDate)
	f.Must(err)
	var workouts []string
	for _, lifting := range liftings {
		var sets []string
		for _, set := range lifting.Sets {
			text := set.Exercise
			if set.Reps != nil {
				text += fmt.Sprint(" ", *set.Reps)
			}
			if set.WeightKg != nil {
				text += fmt.Sprint("x", fitness.Round(*set.WeightKg, 1))
			}
			sets = append(sets, text)
		}
		workouts = append(workouts, lifting.Name+": "+strings.Join(sets, ", "))
	}
	if got := strings.Join(workouts, "; "); got != want {
		f.T.Errorf("got  %s\nwant %s", got, want)
	}
}
