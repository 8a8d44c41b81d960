package garmin_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/store/storetest"
)

const (
	name     = fitness.ProviderGarmin
	email    = "runner@example.com"
	password = "a password for Garmin"
)

var (
	// The athlete is two hours east of the user's zone, which is UTC.
	east  = time.FixedZone("", 2*3600)
	today = fitness.DateOf(syncertest.NewClock().Now())
)

func at(day fitness.Date, hours float64) time.Time {
	return day.Midnight(east).Add(fitness.Seconds(hours * 3600))
}

// trimmed keeps a sync short. It is the client with some of its feeds, long
// windows, eight weeks of daily figures and four days of detail.
type trimmed struct {
	*garmin.Client
	only []string
}

func (c trimmed) Feeds() []provider.Feed {
	feeds := slices.DeleteFunc(c.Client.Feeds(), func(f provider.Feed) bool { return c.only != nil && !slices.Contains(c.only, f.Name) })
	for i := range feeds {
		if feeds[i].Depth > 0 {
			feeds[i].Depth, feeds[i].Days = 4, 4
		} else if feeds[i].Days > 0 {
			feeds[i].Days = 380
		}
		if read := feeds[i].Read; feeds[i].Name != "activities" {
			feeds[i].Read = func(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
				return read(ctx, link, sink, provider.Window{From: min(max(window.From, today-56), window.To), To: window.To})
			}
		}
	}
	return feeds
}

// vendor is a simulator with one account, and a client of it.
type vendor struct {
	sim    *garminsim.Sim
	user   *garminsim.User
	faults *simulator.Faults
	client trimmed
}

func serve(t testing.TB, clock *syncertest.Clock, account garminsim.Account, feeds ...string) vendor {
	v := vendor{sim: garminsim.New(clock.Now), faults: &simulator.Faults{}}
	account.Email, account.Password, account.Zone = email, password, east
	v.user = v.sim.Add(account)
	server := httptest.NewServer(v.faults.Before(v.sim))
	t.Cleanup(server.Close)
	v.client = trimmed{garmin.New(garmin.Config{BaseURL: garminsim.BaseURL(server.URL)}), feeds}
	return v
}

type rig struct {
	*syncertest.Rig
	vendor
}

func newRig(t testing.TB, account garminsim.Account, feeds ...string) rig {
	clock := syncertest.NewClock()
	v := serve(t, clock, account, feeds...)
	return rig{syncertest.New(t, syncertest.Options{Clock: clock, Providers: []provider.Provider{v.client}}), v}
}

func connect(r *syncertest.Rig) {
	r.T.Helper()
	outcome, err := r.Submit(name, "password", "email", email, "password", password)
	if r.Must(err); !outcome.Connected {
		r.T.Fatal("not connected")
	}
}

func connected(t testing.TB, account garminsim.Account, feeds ...string) rig {
	r := newRig(t, account, feeds...)
	connect(r.Rig)
	return r
}

func (r rig) in(t *testing.T) rig {
	inner := *r.Rig
	inner.T = t
	return rig{&inner, r.vendor}
}

func (r rig) feed(name string) provider.Feed {
	feeds := r.client.Client.Feeds()
	return feeds[slices.IndexFunc(feeds, func(f provider.Feed) bool { return f.Name == name })]
}

// read runs one feed over some days, into the store.
func (r rig) read(feed string, from, to fitness.Date) error {
	return r.Syncer.Apply(r.T.Context(), r.User.ID, name, func(link provider.Link, sink provider.Sink) error {
		return r.feed(feed).Read(r.T.Context(), link, sink, provider.Window{From: from, To: to})
	})
}

// answer sends a body for the requests whose path ends with its key, or holds it if that ends in a slash.
func (r rig) answer(status int, bodies map[string]string) {
	r.faults.Script(func(_ int, request *http.Request) simulator.Fault {
		for part, body := range bodies {
			if path := request.URL.Path; strings.HasSuffix(path, part) || strings.HasSuffix(part, "/") && strings.Contains(path, part) {
				return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
					w.WriteHeader(status)
					_, _ = w.Write([]byte(body))
				}
			}
		}
		return nil
	})
}

func (r rig) equal(what string, got, want any) {
	r.T.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.T.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type values map[fitness.Metric]float64

// day gives the merged values of the metrics asked for, or of all that have one.
func (r rig) day(day fitness.Date, metrics ...fitness.Metric) values {
	r.T.Helper()
	all := values{}
	for _, row := range storetest.Rows(r.T, r.DB, fmt.Sprintf("SELECT metric, value FROM metric_days WHERE day = %d", day)) {
		var metric fitness.Metric
		var value float64
		_, err := fmt.Sscan(row, &metric, &value)
		if r.Must(err); metrics == nil || slices.Contains(metrics, metric) {
			all[metric] = value
		}
	}
	return all
}

// readings sums up a day's readings: how many, the first and the last.
func (r rig) readings(day fitness.Date, metric fitness.Metric) string {
	r.T.Helper()
	info, _ := metric.Info()
	found, err := r.History.MetricsOn(r.T.Context(), r.Viewer(), []fitness.MetricInfo{info}, day)
	if r.Must(err); len(found) == 0 || len(found[0].Readings) == 0 {
		return "none"
	}
	all := found[0].Readings
	one := func(x fitness.Reading) string {
		return fmt.Sprintf("%v at %s", x.Value, fitness.Local(x.Start, x.OffsetS, time.UTC).Format("15:04-07"))
	}
	return fmt.Sprintf("%d: %s to %s", len(all), one(all[0]), one(all[len(all)-1]))
}

func (r rig) night(day fitness.Date) history.Night {
	r.T.Helper()
	night, err := r.History.NightOn(r.T.Context(), r.Viewer(), day)
	r.Must(err)
	return night
}

// workouts are in order of start.
func (r rig) workouts() (all []history.Workout) {
	r.T.Helper()
	page, err := r.History.Activities(r.T.Context(), r.Viewer(), history.Query{Limit: 50})
	r.Must(err)
	for _, activity := range slices.Backward(page.Activities) {
		workout, err := r.History.Workout(r.T.Context(), r.Viewer(), activity.ID)
		r.Must(err)
		all = append(all, workout)
	}
	return all
}

// outline gives each workout's name and sport, and how many recordings it has.
func (r rig) outline() (lines []string) {
	r.T.Helper()
	for _, w := range r.workouts() {
		lines = append(lines, fmt.Sprintf("%s, %s, %d", w.Name, w.Sport, len(w.Members)))
	}
	return lines
}

func (r rig) facts(topic fitness.Topic) (lines []string) {
	r.T.Helper()
	facts, err := r.History.Facts(r.T.Context(), r.Viewer(), topic, fitness.FirstDate, fitness.LastDate)
	r.Must(err)
	for _, fact := range facts {
		if fact.Value != nil {
			fact.Text = fmt.Sprint(*fact.Value, " ", fact.Unit)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", fact.Day, fact.Name, fact.Text))
	}
	slices.Sort(lines)
	return lines
}

// thresholds gives each as its kind, sport, value and days before today.
func (r rig) thresholds() []string {
	lines := storetest.Rows(r.T, r.DB, fmt.Sprintf("SELECT kind, sport, value, %d - day FROM vendor_thresholds", today))
	slices.Sort(lines)
	return lines
}

func fullDay(day fitness.Date) *garminsim.Day {
	return &garminsim.Day{
		Steps: 9000 + float64(today-day), DistanceM: 7100, ActiveKcal: 620, BasalKcal: 1750, Floors: 12.345, ModerateMin: 10, VigorousMin: 20,
		RestingHR: 47, Stress: 28, SpO2: 96, Respiration: 14, BodyBatteryHigh: 91, BodyBatteryLow: 22, HRV: 63, Readiness: 74,
		VO2Max: 54.3, VO2MaxCycling: 51.2, TrainingStatus: 7,
		Sleep: &garminsim.Sleep{Start: at(day, -1), Score: 84, Stages: []garminsim.Stage{
			{Stage: fitness.Light, Seconds: 14400}, {Stage: fitness.Deep, Seconds: 5400}, {Stage: fitness.Awake, Seconds: 600}, {Stage: fitness.REM, Seconds: 6600},
		}},
		WeighIns: []garminsim.WeighIn{{At: at(day, 7), Kg: 70, FatPct: 14.5, WaterPct: 60, MuscleKg: 33.1, BoneKg: 3.2, BMI: 22.1}},
	}
}

// days gives an account a full day on each of some days before today.
func days(ago ...fitness.Date) func(fitness.Date) *garminsim.Day {
	return func(day fitness.Date) *garminsim.Day {
		if !slices.Contains(ago, today-day) {
			return nil
		}
		return fullDay(day)
	}
}

func file(content []byte) func() []byte { return func() []byte { return content } }

// ride is two minutes on a bike, with its file.
func ride(t testing.TB, id int64, title string, start time.Time) garminsim.Activity {
	content := fittest.Workout{Start: start, Seconds: 120, HeartRate: 140, Power: 200, Speed: 8, Name: "Planned"}.Bytes(t)
	return garminsim.Activity{ID: id, Name: title, Type: "road_biking", Start: start, DeviceID: 3000000001, TimerS: 120, DistanceM: 960, AvgHR: 140, File: file(content)}
}

func lifting(t testing.TB, id int64, start time.Time) garminsim.Activity {
	return garminsim.Activity{
		ID: id, Name: "Lifting", Type: "strength_training", Start: start, TimerS: 120, File: file(fittest.Strength(t, start, 1)),
		Sets: []garminsim.Set{{Category: "SQUAT", Name: "BARBELL_BACK_SQUAT", Seconds: 40, Reps: 8, Kg: 82.5}, {Rest: true, Seconds: 80}},
	}
}
