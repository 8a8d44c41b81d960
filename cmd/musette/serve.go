package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/web"
)

// drainTime is how long requests get to finish at shutdown. Platforms usually
// kill a process 30 seconds after asking it to stop.
const drainTime = 20 * time.Second

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, con console) error {
	return realWorld().runServer(ctx, con)
}

func (w world) runServer(ctx context.Context, con console) error {
	return w.withApp(ctx, con, func(a *app) error {
		site, err := a.site()
		if err != nil {
			return err
		}
		delay, err := a.settings.drainDelay()
		if err != nil {
			return err
		}
		listeners, err := a.listen()
		if err != nil {
			return err
		}
		stopMetrics, err := a.serveMetrics(site)
		if err != nil {
			return err
		}
		defer stopMetrics()
		token, err := a.accounts.SetupLink(ctx)
		if err != nil {
			return err
		}
		a.log.Info("serving", "url", a.publicURL.String(), "address", listeners[0].Addr().String(), "database", a.db.Dialect(), "version", version())
		if token != "" {
			fmt.Fprintf(con.out, "Open this link to become the admin. It works once:\n\n  %s\n\n", a.link(token))
		}
		return a.serve(a.afterDraining(ctx, site, delay), site, listeners)
	})
}

func (a *app) site() (*web.Server, error) {
	proxies, err := a.settings.trustedProxies()
	if err != nil {
		return nil, err
	}
	tools, err := a.tools()
	if err != nil {
		return nil, err
	}
	config := web.Config{
		PublicURL: a.publicURL, TrustedProxies: proxies, Keys: a.keys, Log: a.log, Now: a.now, Ping: a.db.Ping, Banner: a.label,
		Accounts: a.accounts, History: a.history, Ingest: a.ingest, Tools: tools,
		Connections: a.connections, Downloads: a.downloads, Strength: a.strength, Coach: a.coach, Exports: a.exports,
	}
	for _, wire := range []func(*web.Config) error{a.wireSocial, a.wireOAuth, a.wireStart} {
		if err := wire(&config); err != nil {
			return nil, err
		}
	}
	return web.New(config), nil
}

// listen opens the port: on loopback alone while the public address is local.
func (a *app) listen() ([]net.Listener, error) {
	hosts := []string{a.settings.Host}
	if a.settings.Host == "" && isLocal(a.publicURL) {
		hosts = []string{"127.0.0.1", "::1"}
	}
	var listeners []net.Listener
	for i, host := range hosts {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, a.settings.Port))
		if err == nil {
			listeners = append(listeners, listener)
		} else if i == 0 { // not every host has IPv6
			return nil, fmt.Errorf("cannot listen; stop what has the port, or change PORT or MUSETTE_HOST: %w", err)
		}
	}
	return listeners, nil
}

// httpServer has no ReadTimeout: the site sets the deadline of each body, since
// an upload may take hours.
func (a *app) httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: 20 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
}

// serve answers requests and works jobs until ctx ends. Requests under way
// then finish, and running jobs are put back for the next start.
func (a *app) serve(ctx context.Context, site http.Handler, listeners []net.Listener) error {
	server := a.httpServer(site)
	group, ctx := errgroup.WithContext(ctx)
	for _, listener := range listeners {
		group.Go(func() error {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	}
	group.Go(func() error { return a.queue.Run(ctx) })
	if a.env.get("GOGC") == "" {
		go tendMemory(ctx)
	}
	group.Go(func() error {
		<-ctx.Done()
		a.log.Info("stopping")
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		if server.Shutdown(drain) != nil {
			a.log.Warn("cut off requests that did not finish in time")
			return server.Close()
		}
		return nil
	})
	return group.Wait()
}
