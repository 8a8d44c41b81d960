// Package connection keeps users' links to vendors: signing in, sealed
// credentials and their renewal, the pace that all users share, and the state
// that pages and tools show. It asks for syncs; package syncer does them.
package connection

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// Config is what the service is made of. Fields are required unless they say otherwise.
type Config struct {
	DB *store.Store
	// Queue must also be given to syncer.New, which works the jobs.
	Queue *jobs.Queue
	Keys  *secret.Keyring
	// PublicURL is the site's address, for callbacks and webhooks.
	PublicURL *url.URL
	// Providers are in the order of the Connections page.
	Providers []provider.Provider
	// Setting looks up the Env of an App field, as os.Getenv does. Optional.
	Setting func(name string) string
	// Timeout bounds one request to a vendor. Optional; a minute by default.
	Timeout time.Duration
	Now     func() time.Time
	Log     *slog.Logger
}

// Service manages connections.
type Service struct {
	db        *store.Store
	queue     *jobs.Queue
	leases    lease.Desk
	sealer    *secret.Sealer
	hookKeys  [][]byte
	publicURL *url.URL
	providers []provider.Provider
	setting   func(string) string
	client    *http.Client
	now       func() time.Time
	log       *slog.Logger
}

// New makes the service. A server should run its Upkeep at start and every hour.
func New(c Config) *Service {
	if c.Setting == nil {
		c.Setting = func(string) string { return "" }
	}
	return &Service{
		db: c.DB, queue: c.Queue, leases: lease.Desk{DB: c.DB, Now: c.Now},
		sealer: c.Keys.Sealer("vendor credentials"), hookKeys: c.Keys.Subkeys("vendor webhooks"),
		publicURL: c.PublicURL, providers: c.Providers, setting: c.Setting, now: c.Now, log: c.Log,
		client: &http.Client{
			Timeout:       cmp.Or(c.Timeout, time.Minute),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Providers describes the vendors that can be connected.
func (s *Service) Providers() []provider.Info {
	infos := make([]provider.Info, len(s.providers))
	for i, p := range s.providers {
		infos[i] = p.Info()
	}
	return infos
}

// Provider returns the client of this name.
func (s *Service) Provider(name string) (provider.Provider, error) {
	i := slices.IndexFunc(s.providers, func(p provider.Provider) bool { return p.Info().Name == name })
	if i < 0 {
		return nil, fitness.Errorf(fitness.NotFound, "Musette cannot connect to a service of that name.")
	}
	return s.providers[i], nil
}

// Path is that of a provider's page on the site.
func Path(name string) string { return "/connections/" + name }

// CallbackURL is where a vendor sends the browser back to.
func (s *Service) CallbackURL(name string) string {
	return s.publicURL.String() + Path(name) + "/callback"
}

func (s *Service) millis() store.Millis { return store.MillisOf(s.now()) }
