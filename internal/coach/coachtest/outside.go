package coachtest

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/safehttp/safehttptest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/internal/weather"
	"github.com/musette/musette/internal/weather/weathersim"
)

// World is a Rig with Garmin, Open-Meteo and the web simulated around it.
type World struct {
	*Rig
	// Garmin is the account that ConnectGarmin signs in to.
	Garmin    *garminsim.User
	GarminSim *garminsim.Sim
	// Weather knows Portland in Oregon and in Maine.
	Weather                     *weathersim.Sim
	Web                         *safehttptest.Internet
	GarminFaults, WeatherFaults *simulator.Faults
}

// GarminPassword is that of World.Garmin, whose address is the athlete's.
const GarminPassword = "a password for Garmin"

// NewWorld is New with the simulators. Garmin is not connected yet.
func NewWorld(t testing.TB, o Options) *World {
	t.Helper()
	o.Clock = cmp.Or(o.Clock, syncertest.NewClock())
	w := &World{GarminSim: garminsim.New(o.Clock.Now), Web: safehttptest.New(t), GarminFaults: &simulator.Faults{}, WeatherFaults: &simulator.Faults{}}
	w.Weather = weathersim.New(o.Clock.Now,
		weathersim.Place{Name: "Portland", Region: "Oregon", Country: "United States", Lat: 45.52345, Lon: -122.67621},
		weathersim.Place{Name: "Portland", Region: "Maine", Country: "United States", Lat: 43.65737, Lon: -70.2589})
	serve := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	client := garmin.New(garmin.Config{BaseURL: garminsim.BaseURL(serve(w.GarminFaults.Before(w.GarminSim)))})
	meteo, configure := serve(w.WeatherFaults.Before(w.Weather)), o.Configure
	o.Providers = append(slices.Clip(o.Providers), client)
	o.Configure = func(base *syncertest.Rig, config *coach.Config) {
		config.Outward = coach.OutwardConfig{
			Connections: base.Connections, Garmin: client, Weather: weather.New(weather.Config{ForecastURL: meteo, GeocodingURL: meteo}), Web: w.Web.Client(),
		}
		if configure != nil {
			configure(base, config)
		}
	}
	w.Rig = New(t, o)
	w.Garmin = w.GarminSim.Add(garminsim.Account{Email: w.User.Email, Password: GarminPassword})
	return w
}

// ConnectGarmin signs the athlete in. Nothing is synced.
func (w *World) ConnectGarmin() *World {
	w.T.Helper()
	_, err := w.Submit(fitness.ProviderGarmin, "password", "email", w.User.Email, "password", GarminPassword)
	w.Must(err)
	return w
}

// Confirmation previews a push, and returns the arguments that confirm it.
func (r *Rig) Confirmation() string {
	r.T.Helper()
	return `{"confirm_token":"` + r.Call("push_plan_to_garmin", `{}`).Object["confirm_token"].(string) + `"}`
}

// Push previews and confirms.
func (r *Rig) Push() toolstest.Result {
	r.T.Helper()
	return r.Call("push_plan_to_garmin", r.Confirmation())
}

// Tend does at Garmin what is due by the clock, as the job would.
func (r *Rig) Tend() {
	r.T.Helper()
	r.Must(r.Coach.TendGarmin(r.T.Context(), r.User.ID))
}

// OnGarmin has "DATE NAME" for each entry of Garmin's calendar, in order. A
// workout without an entry is "unscheduled", and an entry without a workout "gone".
func (w *World) OnGarmin() (lines []string) {
	names, entries := map[int64]string{}, w.Garmin.Calendar()
	for _, workout := range w.Garmin.Workouts() {
		if names[workout.ID] = workout.Name; !slices.ContainsFunc(entries, func(e garminsim.Entry) bool { return e.Workout == workout.ID }) {
			lines = append(lines, "unscheduled "+workout.Name)
		}
	}
	for _, entry := range entries {
		lines = append(lines, entry.Date.String()+" "+cmp.Or(names[entry.Workout], "gone"))
	}
	slices.Sort(lines)
	return lines
}
