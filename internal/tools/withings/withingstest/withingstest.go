// Package withingstest connects the real client and sync engine to a simulated Withings.
package withingstest

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
)

// The app that the simulator knows.
const (
	ClientID     = "test-client"
	ClientSecret = "test-client-secret"
)

// Vendor is a running simulator and a client for it.
type Vendor struct {
	Sim    *withingssim.Simulator
	Faults *simulator.Faults
	Client *withings.Client
	// Settings stand for the environment.
	Settings map[string]string
}

// Serve starts a simulator for the test's length, and fills in the config's app.
func Serve(t testing.TB, config withingssim.Config, accounts ...withingssim.Account) Vendor {
	config.ClientID, config.ClientSecret = ClientID, ClientSecret
	v := Vendor{
		Sim: withingssim.New(config, accounts...), Faults: &simulator.Faults{},
		Settings: map[string]string{"MUSETTE_WITHINGS_CLIENT_ID": ClientID, "MUSETTE_WITHINGS_CLIENT_SECRET": ClientSecret},
	}
	server := httptest.NewServer(v.Faults.Before(v.Sim))
	t.Cleanup(server.Close)
	v.Client = withings.New(withings.Config{AccountURL: server.URL, APIURL: server.URL})
	return v
}

// Rig makes one for the client, with a user in Zone. PublicURL may be empty.
func (v Vendor) Rig(t testing.TB, clock *syncertest.Clock, publicURL string) *syncertest.Rig {
	return syncertest.New(t, syncertest.Options{Clock: clock, Providers: []provider.Provider{v.Client}, Settings: v.Settings, Zone: Zone, PublicURL: publicURL})
}

// Begin starts a sign-in, and returns the address of the authorise page.
func Begin(r *syncertest.Rig) string {
	r.T.Helper()
	outcome, err := r.Submit(fitness.ProviderWithings, withings.SignInForm)
	r.Must(err)
	return outcome.Redirect
}

// Return brings the rig's user back from Withings at an address.
func Return(r *syncertest.Rig, address string) error {
	back, err := url.Parse(address)
	if err == nil {
		_, err = r.Connections.Callback(r.T.Context(), r.User.ID, fitness.ProviderWithings, back.RawQuery)
	}
	return err
}

// Connect signs the rig's user in to an account.
func (v Vendor) Connect(r *syncertest.Rig, userID int64) {
	r.T.Helper()
	back, err := v.Sim.Allow(Begin(r), userID)
	r.Must(err)
	r.Must(Return(r, back))
}

// Route names a request by its path and action: "/v2/sleep get".
func Route(r *http.Request) string { return r.URL.Path + " " + r.FormValue("action") }

// Reply answers in the simulator's place, with HTTP 200.
func Reply(body string) simulator.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write([]byte(body)) }
}

// Answer sets the replies to some routes, and lets the simulator serve the others.
func (v Vendor) Answer(replies map[string]string) {
	v.Faults.Script(func(_ int, r *http.Request) simulator.Fault {
		if body, set := replies[Route(r)]; set {
			return Reply(body)
		}
		return nil
	})
}
