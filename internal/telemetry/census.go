package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/store"
)

// censusTimeout is below the 10 seconds after which Prometheus gives up.
const censusTimeout = 5 * time.Second

// census reads the database at each scrape, so every replica reports the same.
type census struct {
	db          *store.Store
	connections *connection.Service
	log         *slog.Logger

	up, jobs, states *prometheus.Desc
}

func newCensus(db *store.Store, connections *connection.Service, log *slog.Logger) census {
	return census{
		db: db, connections: connections, log: log,
		up:     prometheus.NewDesc("musette_database_up", "1 if this scrape could read the database, else 0.", nil, nil),
		jobs:   prometheus.NewDesc("musette_jobs", "Jobs in the queue, and those that ended lately.", []string{"kind", "state"}, nil),
		states: prometheus.NewDesc("musette_connections", "Connected vendor accounts.", []string{"provider", "state"}, nil),
	}
}

func (c census) Describe(to chan<- *prometheus.Desc) {
	to <- c.up
	to <- c.jobs
	to <- c.states
}

// Collect leaves out what it cannot read, so that an outage does not look like
// an empty queue, and the process's own metrics still arrive.
func (c census) Collect(to chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), censusTimeout)
	defer cancel()
	jobs, jobsErr := c.db.JobTallies(ctx)
	providers, providersErr := c.connections.Census(ctx)
	if err := errors.Join(jobsErr, providersErr); err != nil {
		c.log.Warn("cannot count jobs and connections for the metrics", "error", err)
		gauge(c.up, 0)
		return
	}
	gauge(c.up, 1)
	for _, tally := range jobs {
		gauge(c.jobs, tally.Count, tally.Kind, tally.State)
	}
	for provider, states := range providers {
		for state, count := range states {
			gauge(c.states, count, provider, string(state))
		}
	}
}
