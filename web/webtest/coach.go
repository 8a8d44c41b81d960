package webtest

import (
	"net/http/httptest"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/tools"
	coachtools "github.com/musette/musette/internal/tools/coach"
	"github.com/musette/musette/internal/tools/core"
	"github.com/musette/musette/internal/weather"
	"github.com/musette/musette/internal/weather/weathersim"
	"github.com/musette/musette/web"
)

func (s *Site) wireCoach(config *web.Config) {
	meteo := httptest.NewServer(weathersim.New(config.Now))
	s.t.Cleanup(meteo.Close)
	config.Coach = coach.New(coach.Config{
		DB: s.Store, Queue: s.queue, Accounts: config.Accounts, History: config.History, Ingest: config.Ingest, Now: config.Now, Log: config.Log,
		Reading: coach.ReadingConfig{Connections: config.Connections},
		Outward: coach.OutwardConfig{
			Connections: config.Connections, Garmin: s.Vendors.providers[0].(*garmin.Client),
			Weather: weather.New(weather.Config{ForecastURL: meteo.URL, GeocodingURL: meteo.URL}), Web: offlineFetcher(),
		},
	})
}

// ServeCoachTools adds the coach's toolset to /mcp. Its schemas take too long to
// make for every site. No request may be under way.
func (s *Site) ServeCoachTools() {
	s.t.Helper()
	server, err := tools.New(s.Accounts, s.Log, "test", slices.Concat(core.Tools(s.History, s.Accounts), coachtools.Tools(s.Coach))...)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Tools = server
}
