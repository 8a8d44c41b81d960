package ingest_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

var morning = time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC)

// fixture is one replica and one athlete.
type fixture struct {
	*testing.T
	*ingest.Service
	place    storetest.Place
	db       *store.Store
	queue    *jobs.Queue
	accounts *account.Service
	history  *history.Service
	user     account.User
	// ahead is how far the clock has been moved on.
	ahead *atomic.Int64
}

func newFixture(t *testing.T, limit ...func(*ingest.Limits)) *fixture {
	t.Parallel()
	f := (&fixture{T: t, place: storetest.MigratedPlace(t), ahead: new(atomic.Int64)}).replica(limit...)
	f.user = accounttest.User(t, f.accounts, "athlete@example.com")
	return f
}

// replica opens the same database again.
func (f *fixture) replica(limit ...func(*ingest.Limits)) *fixture {
	next, limits, log := *f, ingest.DefaultLimits(), slog.New(slog.NewTextHandler(f.Output(), nil))
	for _, change := range limit {
		change(&limits)
	}
	now := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	next.db = f.place.Open(f.T)
	var err error
	next.queue, err = jobs.New(next.db.JobDriver(), log)
	f.must(err)
	next.Service = ingest.New(next.db, next.queue, limits, now, log)
	next.accounts, next.history = accounttest.New(next.db, now), history.New(next.db, now)
	return &next
}

// work runs the replica's jobs until stop is called or the test ends.
func (f *fixture) work() (stop func()) {
	ctx, cancel := context.WithCancel(f.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := f.queue.Run(ctx); err != nil {
			f.Error(err)
		}
	}()
	stop = func() { cancel(); <-stopped }
	f.Cleanup(stop)
	return stop
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// ride is a FIT file at 10 m/s that starts some minutes after morning.
func (f *fixture) ride(name string, minute, minutes int, serial uint32) pack.Entry {
	return pack.File(name, fittest.Workout{
		Start: morning.Add(time.Duration(minute) * time.Minute), Seconds: 60 * minutes, Serial: serial, Speed: 10, HeartRate: 140, Laps: 2,
	}.Bytes(f.T))
}

// load imports files by command and returns the verdicts.
func (f *fixture) load(files ...pack.Entry) []string {
	f.Helper()
	dir := f.TempDir()
	var paths, verdicts []string
	for _, file := range files {
		paths = append(paths, filepath.Join(dir, file.Name))
		f.must(os.WriteFile(paths[len(paths)-1], file.Content, 0o600))
	}
	f.must(f.ImportPaths(f.Context(), f.user.ID, paths, "", func(file ingest.File) {
		verdicts = append(verdicts, fmt.Sprintf("%s %s: %s", file.Verdict, strings.TrimPrefix(file.Path, filepath.ToSlash(dir)+"/"), file.Message))
	}))
	return verdicts
}

func (f *fixture) upload(file pack.Entry) (ingest.Import, error) {
	return f.Receive(f.Context(), f.user.ID, ingest.Upload{Name: file.Name, Via: ingest.ViaAPI, Size: -1, Body: bytes.NewReader(file.Content)})
}

// await polls an import until it is as wanted.
func (f *fixture) await(id string, wanted func(ingest.Import) bool) ingest.Import {
	f.Helper()
	for range 20_000 {
		entry, err := f.Import(f.Context(), f.user.ID, id)
		if f.must(err); wanted(entry) {
			return entry
		}
		time.Sleep(5 * time.Millisecond)
	}
	f.Fatal("the import is stuck")
	return ingest.Import{}
}

func (f *fixture) viewer() history.Viewer {
	return history.Viewer{User: f.user.ID, Zone: f.user.Zone()}
}

func (f *fixture) activities() []fitness.Activity {
	f.Helper()
	page, err := f.history.Activities(f.Context(), f.viewer(), history.Query{Order: store.Oldest, Limit: 1000})
	f.must(err)
	return page.Activities
}

func (f *fixture) workout(id string) history.Workout {
	f.Helper()
	workout, err := f.history.Workout(f.Context(), f.viewer(), id)
	f.must(err)
	return workout
}

// want checks the history, written as "07:00 cycling 600s 6000m x1 name" with
// the number of recordings after the x, and returns it.
func (f *fixture) want(lines ...string) []fitness.Activity {
	f.Helper()
	activities := f.activities()
	var got []string
	for _, a := range activities {
		line := fmt.Sprintf("%s %s %.0fs %.0fm x%d %s", a.Start.Format("15:04"), a.Sport, *a.Totals.TimerS, *a.Totals.DistanceM, len(a.Members), a.Name)
		got = append(got, strings.TrimSpace(line))
	}
	if diff := cmp.Diff(lines, got); diff != "" {
		f.Fatal(diff)
	}
	return activities
}

func (f *fixture) rows(table string) (count int) {
	f.Helper()
	f.must(f.db.Pool().QueryRow("SELECT COUNT(*) FROM " + table).Scan(&count))
	return count
}
