//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/withings/withingssim"
)

// The accounts at Withings. The athlete's and the twin's hold the same; the member's is empty.
const (
	athleteAtWithings = iota + 1
	twinAtWithings
	memberAtWithings
)

// archiveRides are saved in three batches.
const archiveRides = 60

// heldVendors are simulators whose answers a test can hold back, so that a
// fault finds a sync under way however slow the test is.
type heldVendors struct {
	withings *withingssim.Simulator
	garmin   *garminsim.Sim
	// asked counts the requests to Withings, and held those that wait now.
	asked, held atomic.Int64
	holds       atomic.Pointer[func(n int64, r *http.Request) bool]
}

func newHeldVendors(now func() time.Time) *heldVendors {
	v := &heldVendors{garmin: garminsim.New(now), withings: withingssim.New(
		withingssim.Config{Now: now, ClientID: "app", ClientSecret: "secret", PerMinute: -1, Repeat: -1},
		weighedAndSlept(athleteAtWithings), weighedAndSlept(twinAtWithings), withingssim.Account{UserID: memberAtWithings},
	)}
	v.release()
	return v
}

// hold makes the nth request wait for as long as the latest such func says so.
func (v *heldVendors) hold(holds func(n int64, r *http.Request) bool) { v.holds.Store(&holds) }

func (v *heldVendors) holdAfter(last int64) {
	v.hold(func(n int64, _ *http.Request) bool { return n > last })
}

func (v *heldVendors) release() { v.hold(func(int64, *http.Request) bool { return false }) }

func (v *heldVendors) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/garmin/") {
		http.StripPrefix("/garmin", v.garmin).ServeHTTP(w, r)
		return
	}
	// The server notices a client's death only once the body is read.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if n := v.asked.Add(1); (*v.holds.Load())(n, r) {
		v.held.Add(1)
		for (*v.holds.Load())(n, r) && r.Context().Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		v.held.Add(-1)
	}
	v.withings.ServeHTTP(w, r)
}

// weighedAndSlept has two years of weigh-ins, and nights on both sides of where
// the recent days end and the backfill begins.
func weighedAndSlept(id int64) withingssim.Account {
	account := withingssim.Account{UserID: id}
	for n := range 24 {
		account.Groups = append(account.Groups, withingssim.Group{
			ID: int64(n + 1), At: faultsBegin().AddDate(0, -n, -2), Model: "Body Scan",
			Measures: []withingssim.Measure{{Type: withingssim.Weight, Value: 70 + float64(n)/10}},
		})
		start := faultsBegin().AddDate(0, 0, -3*n-2).Add(-3 * time.Hour)
		end := start.Add(7*time.Hour + time.Duration(n)*time.Minute)
		account.Nights = append(account.Nights, withingssim.Night{
			ID: int64(n + 1), Start: start, End: end, Mat: true, Model: "Sleep", Figures: withingssim.Figures{"total_sleep_time": end.Sub(start).Seconds()},
			Spans: func() []withingssim.Span {
				turn := start.Add(2 * time.Hour)
				return []withingssim.Span{{Start: start, End: turn, State: withingssim.Deep}, {Start: turn, End: end, State: withingssim.Light}}
			},
		})
	}
	return account
}

// stepsOn is what Health Auto Export sends for a number of days, counted back from the nth.
func stepsOn(n, days int) []byte {
	var counts []string
	for day := n; day < n+days; day++ {
		counts = append(counts, fmt.Sprintf(`{"date":"%s 00:00:00 +0000","qty":%d}`, faultsBegin().AddDate(0, 0, -1-day).Format(time.DateOnly), 1000+day))
	}
	return []byte(`{"data":{"metrics":[{"name":"step_count","units":"count","data":[` + strings.Join(counts, ",") + `]}]}}`)
}

func rideStart(n int) time.Time { return faultsBegin().AddDate(0, 0, -1-n).Add(8 * time.Hour) }

func rideOn(t testing.TB, n int) []byte {
	return fittest.Workout{Start: rideStart(n), Seconds: 60, Power: 100 + n%200, HeartRate: 130}.Bytes(t)
}

// ridesAndSteps is the athlete's archive.
func ridesAndSteps(t testing.TB) []byte {
	var entries []archivetest.Entry
	for n := range archiveRides {
		if entries = append(entries, archivetest.File(fmt.Sprintf("ride-%d.fit", n), rideOn(t, n))); n == archiveRides/2 {
			entries = append(entries, archivetest.File("steps.json", stepsOn(0, 60)))
		}
	}
	return archivetest.ZIP(t, entries...)
}
