package webtest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools/core"
	"github.com/musette/musette/web"
)

// The app that is registered with the simulated Withings.
const (
	WithingsClientID     = "withings-app"
	WithingsClientSecret = "withings-app-secret"
)

// Vendors are the simulators behind a site's real clients. They have no accounts
// at first, and the site's environment has the settings that they accept.
type Vendors struct {
	Garmin   *garminsim.Sim
	Withings *withingssim.Simulator
	TymeWear *tymewearsim.Simulator
	CloudKit *cloudkitsim.Simulator
	// Faults stands before all of them.
	Faults simulator.Faults

	providers []provider.Provider
	gymTimer  *gymtimer.Client
	env       sync.Map
}

// Setenv changes the site's environment, as a restart would.
func (v *Vendors) Setenv(name, value string) { v.env.Store(name, value) }

func (v *Vendors) getenv(name string) string {
	stored, _ := v.env.Load(name)
	value, _ := stored.(string)
	return value
}

func (s *Site) startVendors(config web.Config) {
	v := &s.Vendors
	serve := func(vendor http.Handler) string {
		server := httptest.NewServer(v.Faults.Before(vendor))
		s.t.Cleanup(server.Close)
		return server.URL
	}
	v.Garmin, v.TymeWear, v.CloudKit = garminsim.New(config.Now), tymewearsim.New(config.Now), cloudkitsim.New(config.Now)
	v.Withings = withingssim.New(withingssim.Config{
		Now: config.Now, ClientID: WithingsClientID, ClientSecret: WithingsClientSecret, PerMinute: -1, Repeat: -1, Deliver: s.deliver,
	})
	v.Setenv("MUSETTE_WITHINGS_CLIENT_ID", WithingsClientID)
	v.Setenv("MUSETTE_WITHINGS_CLIENT_SECRET", WithingsClientSecret)
	v.Setenv("MUSETTE_GYMTIMER_API_TOKEN", cloudkitsim.APIToken)

	v.gymTimer = gymtimer.New(gymtimer.Config{BaseURL: serve(v.CloudKit), AssetDomain: cloudkitsim.AssetDomain})
	withingsURL, tymeWearURL := serve(v.Withings), serve(v.TymeWear)
	v.providers = []provider.Provider{
		garmin.New(garmin.Config{BaseURL: garminsim.BaseURL(serve(v.Garmin))}),
		// Under another name, a browser takes it for another site.
		withings.New(withings.Config{AccountURL: strings.Replace(withingsURL, "127.0.0.1", "localhost", 1), APIURL: withingsURL}),
		tymewear.New(tymewear.Config{APIURL: tymeWearURL, FilesURL: tymeWearURL}),
		v.gymTimer,
	}
}

// deliver sends a vendor's request to this site, whatever host it names.
func (s *Site) deliver(request *http.Request) (*http.Response, error) {
	request.URL.Scheme, request.URL.Host = "http", s.listener.Listener.Addr().String()
	return s.listener.Client().Do(request)
}

func (s *Site) newConnections(config web.Config) *connection.Service {
	return connection.New(connection.Config{
		DB: s.Store, Queue: s.queue, Keys: config.Keys, PublicURL: config.PublicURL,
		Providers: s.Vendors.providers, Setting: s.Vendors.getenv, Now: config.Now, Log: config.Log,
	})
}

func (s *Site) wireConnections(config *web.Config) {
	s.startVendors(*config)
	config.Connections = s.newConnections(*config)
	config.Downloads = download.New(s.Store, config.Accounts, download.DefaultUserBytes, config.Now)
	s.Syncer = syncer.New(s.Store, s.queue, config.Connections, config.Ingest, config.Now, config.Log)
	config.Strength = strength.New(config.History, s.Syncer, s.Vendors.gymTimer, config.Now)
	config.Tools.Watch(core.Watcher(config.Connections, config.Now, core.Patience))
}

// SwitchReplica gives all later requests to a new server on the same database,
// as a load balancer may.
func (s *Site) SwitchReplica() {
	config := s.Config
	config.Connections = s.newConnections(config)
	s.replica.Store(web.New(config))
}

// WorkSyncs does what is due, for a site that works no jobs. After a new
// connection, the first call reads the recent days and the second the history.
func (s *Site) WorkSyncs() {
	s.t.Helper()
	if _, err := s.Syncer.WorkDue(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}
