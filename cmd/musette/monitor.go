package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/musette/musette/internal/telemetry"
	"github.com/musette/musette/web"
)

// serveMetrics counts what the site does and serves that on a port of its own,
// until stop is called. Without an address for it, nothing is counted.
func (a *app) serveMetrics(site *web.Server) (stop func(), err error) {
	address, err := a.settings.metricsAddress()
	if err != nil || address == "" {
		return func() {}, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for metrics; stop what has the port, or change MUSETTE_METRICS_ADDRESS: %w", err)
	}
	metrics := telemetry.New(a.db, a.connections, version(), a.log)
	site.Observe = metrics.Request
	site.Tools.Observe(metrics.ToolCall)
	server := a.httpServer(metrics)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.log.Error("the metrics are no longer served", "error", err)
		}
	}()
	a.log.Info("serving metrics", "address", listener.Addr().String())
	return func() { _ = server.Close() }, nil
}

// afterDraining returns a context that ends a delay after ctx does. Meanwhile
// the site answers as ever but says that it is not ready, which gives a load
// balancer the time to send requests elsewhere.
func (a *app) afterDraining(ctx context.Context, site *web.Server, delay time.Duration) context.Context {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		site.Drain()
		if delay > 0 {
			a.log.Info("draining", "delay", delay)
		}
		time.AfterFunc(delay, stop)
	})
	return serving
}
