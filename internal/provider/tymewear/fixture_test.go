package tymewear_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
)

const (
	name     = fitness.ProviderTymeWear
	email    = "rider@example.net"
	password = "a Tyme Wear password"
)

var (
	oldID, rideID, testID = tymewearsim.ActivityID(1), tymewearsim.ActivityID(2), tymewearsim.ActivityID(3)
	// The day in this zone is not UTC's for a workout at 23:30.
	newfoundland = time.FixedZone("NDT", -9000)
)

func workout(id string, month time.Month, day int) tymewearsim.Activity {
	file := tymewearsim.AppFile{
		Start:   time.Date(2026, month, day, 23, 30, 0, 0, newfoundland),
		Seconds: slices.Repeat([]tymewearsim.Second{{VE: 75, BR: 30, HR: 150}}, 20),
	}
	return tymewearsim.Activity{ID: id, Name: "Evening ride", Start: file.Start, Seconds: 20, FIT: file.Bytes}
}

func level(ve, hr float64) tymewearsim.Level { return tymewearsim.Level{VE: ve, HR: hr} }

func smallAccount() tymewearsim.Account {
	ride, test := workout(rideID, time.June, 1), workout(testID, time.June, 14)
	ride.VT1 = &tymewearsim.Threshold{Level: level(70, 140)}
	test.Test, test.Running, test.Name = true, true, "Ramp"
	test.VT1, test.VT2 = &tymewearsim.Threshold{Level: level(60, 145), AtSecond: 5}, &tymewearsim.Threshold{Level: level(90, 168), AtSecond: 15}
	return tymewearsim.Account{
		Email: email, Password: password, Activities: []tymewearsim.Activity{workout(oldID, time.February, 3), ride, test},
		Bike: tymewearsim.Sport{Zones: &tymewearsim.Zones{Endurance: level(45, 120), VT1: level(64, 137), VT2: level(97, 162), TopZ4: level(120, 172)}},
	}
}

// vendor is the client and its simulator.
type vendor struct {
	client *tymewear.Client
	sim    *tymewearsim.Simulator
	faults *simulator.Faults
	// filesURL is the file host's address.
	filesURL string
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func newVendor(t *testing.T, clock *syncertest.Clock) vendor {
	v := vendor{sim: tymewearsim.New(clock.Now, smallAccount()), faults: &simulator.Faults{}}
	v.filesURL = serve(t, v.faults.Before(v.sim.Files()))
	v.sim.SetFilesURL(v.filesURL)
	v.client = tymewear.New(tymewear.Config{APIURL: serve(t, v.faults.Before(v.sim)), FilesURL: v.filesURL})
	return v
}

type fixture struct {
	*syncertest.Rig
	vendor
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	clock := syncertest.NewClock()
	v := newVendor(t, clock)
	return fixture{syncertest.New(t, syncertest.Options{Clock: clock, Providers: []provider.Provider{v.client}}), v}
}

func connect(r *syncertest.Rig, secret string) error {
	_, err := r.Submit(name, "password", "email", email, "password", secret)
	return err
}

func synced(t *testing.T) fixture {
	f := newFixture(t)
	f.Must(connect(f.Rig, password))
	f.Sync(name)
	return f
}

// requests runs work, and counts its requests whose method and path end in a text.
func (f fixture) requests(ending string, work func()) (count int) {
	before := len(f.faults.Requests())
	work()
	for _, request := range f.faults.Requests()[before:] {
		if strings.HasSuffix(request, ending) {
			count++
		}
	}
	return count
}

// later does what is due after a sync's interval.
func (f fixture) later() {
	f.Advance(syncer.Interval)
	f.Work()
}

func (f fixture) change(id string, edit func(*tymewearsim.Activity)) {
	f.sim.Change(email, func(a *tymewearsim.Account) {
		edit(&a.Activities[slices.IndexFunc(a.Activities, func(a tymewearsim.Activity) bool { return a.ID == id })])
	})
}

// history describes the merged activities, the newest first.
func (f fixture) history() (lines []string) {
	f.T.Helper()
	page, err := f.History.Activities(f.T.Context(), f.Viewer(), history.Query{Limit: 10})
	f.Must(err)
	for _, a := range page.Activities {
		w, err := f.History.Workout(f.T.Context(), f.Viewer(), a.ID)
		f.Must(err)
		lines = append(lines, fmt.Sprintf("%s %s, %d breaths", a.Start.Format("01-02 15:04 -07:00"), a.Name, len(w.Samples.Values(fitness.TidalVolume))))
	}
	return lines
}

func wholeHistory() []string {
	return []string{"06-14 23:30 -02:30 Ramp, 20 breaths", "06-01 23:30 -02:30 Evening ride, 20 breaths", "02-03 23:30 -02:30 Evening ride, 20 breaths"}
}

// thresholds lists the stored ones of some kinds.
func (f fixture) thresholds(kinds string) (lines []string) {
	f.T.Helper()
	rows, err := f.DB.Pool().Query("SELECT sport, day, kind, value FROM vendor_thresholds WHERE kind LIKE '" + kinds + "' ORDER BY day, kind")
	f.Must(err)
	defer rows.Close()
	for rows.Next() {
		var t fitness.Threshold
		f.Must(rows.Scan(&t.Sport, &t.Day, &t.Kind, &t.Value))
		lines = append(lines, fmt.Sprint(t.Day, " ", t.Sport, " ", t.Kind, " ", t.Value))
	}
	f.Must(rows.Err())
	return lines
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
