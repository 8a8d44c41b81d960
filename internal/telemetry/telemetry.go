// Package telemetry keeps the server's Prometheus metrics. Every label's value
// is a word of the program, never of a client or a user, so the series are
// bounded and name nobody.
package telemetry

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/store"
)

// Metrics counts what one process does, and serves the counts at GET /metrics.
type Metrics struct {
	http.Handler

	requests, calls         *prometheus.CounterVec
	requestTimes, callTimes *prometheus.HistogramVec
}

// New starts every count at zero.
func New(db *store.Store, connections *connection.Service, version string, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newCensus(db, connections, log))
	for name, pool := range db.Pools() {
		registry.MustRegister(collectors.NewDBStatsCollector(pool, name))
	}
	registered := promauto.With(registry)
	registered.NewGauge(prometheus.GaugeOpts{
		Name: "musette_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version, "database": string(db.Dialect())},
	}).Set(1)

	mux := http.NewServeMux()
	// A compressor would keep more memory than all the metrics take.
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4, DisableCompression: true}))
	seconds := []float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 25}
	return &Metrics{
		Handler: mux,
		requests: registered.NewCounterVec(prometheus.CounterOpts{
			Name: "musette_http_requests_total", Help: "Requests answered.",
		}, []string{"method", "route", "status"}),
		requestTimes: registered.NewHistogramVec(prometheus.HistogramOpts{
			Name: "musette_http_request_duration_seconds", Help: "Time to read and answer a request.", Buckets: seconds,
		}, []string{"route"}),
		calls: registered.NewCounterVec(prometheus.CounterOpts{
			Name: "musette_tool_calls_total", Help: "Tool calls, with those that a limit refused.",
		}, []string{"tool", "outcome"}),
		callTimes: registered.NewHistogramVec(prometheus.HistogramOpts{
			Name: "musette_tool_call_duration_seconds", Help: "Time of a tool call.", Buckets: seconds,
		}, []string{"tool"}),
	}
}

// Request counts an answered request. The route is a pattern, never a path.
func (m *Metrics) Request(method, route string, status int, took time.Duration) {
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	m.requestTimes.WithLabelValues(route).Observe(took.Seconds())
}

// ToolCall counts a call of a declared tool.
func (m *Metrics) ToolCall(tool, outcome string, took time.Duration) {
	m.calls.WithLabelValues(tool, outcome).Inc()
	m.callTimes.WithLabelValues(tool).Observe(took.Seconds())
}
