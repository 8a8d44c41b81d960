// Package demo puts a made-up athlete's life into the vendors' simulators,
// serves those on loopback, and signs in to them as a user would.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/weather"
	"github.com/musette/musette/internal/weather/weathersim"
)

// The sign-in at every simulator.
const (
	Email    = "demo@example.com"
	Password = "made-up-athlete"
	mfaCode  = "123456"
)

// Label tells people and agents what they are looking at.
const Label = "This is a demo: the athlete and all data are made up."

// vendor is a simulator that is being served.
type vendor struct {
	name string
	// settings are what an admin would put in the environment.
	settings map[string]string
	// hint tells a user how to sign in again in the browser.
	hint   string
	signIn func(signIn) error
}

// Vendors are the running simulators.
type Vendors struct {
	Addresses
	// Weather forecasts for any point, and finds only the town nearest to the athlete.
	Weather *weather.Client

	athlete *athlete.Athlete
	now     func() time.Time

	all     []vendor
	servers []*http.Server
}

// Start serves the simulators until Close.
func Start(a *athlete.Athlete, now func() time.Time) (*Vendors, error) {
	v := &Vendors{athlete: a, now: now}
	var failure error
	for _, start := range []func() (vendor, error){v.garmin, v.withings, v.tymewear, v.gymtimer} {
		started, err := start()
		v.all, failure = append(v.all, started), cmp.Or(failure, err)
	}
	address, err := v.serve(weathersim.New(now, weathersim.Place{Name: "Fulda", Region: "Hesse", Country: "Germany", Lat: 50.55, Lon: 9.68}))
	if err = cmp.Or(failure, err); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot serve a simulator on loopback: %w", err), v.Close())
	}
	v.Weather = weather.New(weather.Config{ForecastURL: address, GeocodingURL: address})
	return v, nil
}

// Close stops the simulators.
func (v *Vendors) Close() error { return errors.Join(each(v.servers, (*http.Server).Close)...) }

// Settings are the environment variables that register the server with the simulators.
func (v *Vendors) Settings() map[string]string {
	settings := map[string]string{}
	for _, one := range v.all {
		maps.Copy(settings, one.settings)
	}
	return settings
}

// Hints says for each vendor how to connect it again in the browser.
func (v *Vendors) Hints() []string {
	return each(v.all, func(one vendor) string { return fitness.ProviderName(one.name) + ": " + one.hint })
}

// Connect signs a user in to every simulator.
func (v *Vendors) Connect(ctx context.Context, connections *connection.Service, user fitness.UserID) error {
	for _, one := range v.all {
		if err := one.signIn(signIn{ctx, connections, user, one.name}); err != nil {
			return fmt.Errorf("cannot sign in to the simulator of %s: %w", fitness.ProviderName(one.name), err)
		}
	}
	return nil
}

// signIn is one user at one vendor's forms.
type signIn struct {
	ctx         context.Context
	connections *connection.Service
	user        fitness.UserID
	provider    string
}

// submit sends a form with fields given as names and values in turn.
func (s signIn) submit(form string, fields ...string) (connection.Outcome, error) {
	values := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		values.Set(fields[i], fields[i+1])
	}
	return s.connections.Submit(s.ctx, s.user, s.provider, form, values)
}

// comeBack follows the address that a vendor sends the browser back to.
func (s signIn) comeBack(address string) error {
	back, err := url.Parse(address)
	if err == nil {
		_, err = s.connections.Callback(s.ctx, s.user, s.provider, back.RawQuery)
	}
	return err
}

// serve gives a simulator a port of its own, and returns its address.
func (v *Vendors) serve(simulator http.Handler) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: simulator, ReadHeaderTimeout: 20 * time.Second}
	v.servers = append(v.servers, server)
	go func() { _ = server.Serve(listener) }() // until Close
	return "http://" + listener.Addr().String(), nil
}

// upload hands a simulator those records of a day whose time isNew.
type upload func(day fitness.Date, isNew func(time.Time) bool)

// fed uploads, before each request, what has happened since the one before. So
// a simulator never holds the future, and the athlete's life goes on.
func (v *Vendors) fed(simulator http.Handler, upload upload) http.Handler {
	var mu sync.Mutex
	since := (v.athlete.First - 1).Midnight(time.UTC)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		if now := v.now(); now.Sub(since) >= time.Second {
			// A day on either side covers every zone.
			for day := fitness.DateOf(since) - 1; day <= fitness.DateOf(now)+1; day++ {
				upload(day, func(at time.Time) bool { return at.After(since) && !at.After(now) })
			}
			since = now
		}
		mu.Unlock()
		simulator.ServeHTTP(w, r)
	})
}

// workouts uploads each workout once it has ended.
func (v *Vendors) workouts(add func(athlete.Workout)) upload {
	return func(day fitness.Date, isNew func(time.Time) bool) {
		for _, w := range v.athlete.Workouts(day) {
			if isNew(w.End()) {
				add(w)
			}
		}
	}
}
