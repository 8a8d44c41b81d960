package webtest

import (
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/web"
)

func (s *Site) wireCoach(config *web.Config) {
	config.Coach = coach.New(coach.Config{
		DB: s.Store, Queue: s.queue, Accounts: config.Accounts, History: config.History, Ingest: config.Ingest, Now: config.Now, Log: config.Log,
		Outward: coach.OutwardConfig{Connections: config.Connections, Garmin: s.Vendors.providers[0].(*garmin.Client)},
	})
}
