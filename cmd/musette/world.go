package main

import (
	"os"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/safehttp"
	"github.com/musette/musette/internal/weather"
)

// world is all that an installation takes from outside. The demo makes up its
// own, so nothing else may read the environment or the clock.
type world struct {
	env environment
	now func() time.Time
	// network reaches the addresses that strangers name.
	network   safehttp.Network
	providers []provider.Provider
	weather   *weather.Client
	// label, if set, is on every page and in every tool's result.
	label string
}

func realWorld() world {
	return world{env: env.ToMap(os.Environ()), now: time.Now, network: safehttp.Internet(), providers: providers(), weather: weather.New(weather.Live())}
}

// providers lists the vendors, in the order of the Connections page.
func providers() []provider.Provider {
	return []provider.Provider{
		garmin.New(garmin.Live()),
		withings.New(withings.Live()),
		tymewear.New(tymewear.Live()),
		gymtimer.New(gymtimer.Live()),
	}
}

// clientOf picks a vendor's client out of the providers, for the tools that call it.
func clientOf[Client provider.Provider](providers []provider.Provider) (client Client) {
	for _, p := range providers {
		if found, ok := p.(Client); ok {
			return found
		}
	}
	return client
}

// environment is the variables by name.
type environment map[string]string

func (e environment) get(name string) string { return e[name] }

func parse[Settings any](from environment) (Settings, error) {
	return env.ParseAsWithOptions[Settings](env.Options{Environment: from})
}
