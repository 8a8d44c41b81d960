package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/export"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/safehttp"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools/core"
)

// app is one installation, with its parts wired together.
type app struct {
	world
	settings  settings
	publicURL *url.URL
	log       *slog.Logger
	db        *store.Store
	keys      *secret.Keyring
	queue     *jobs.Queue
	accounts  *account.Service
	ingest    *ingest.Service
	history   *history.Service

	connections *connection.Service
	syncer      *syncer.Service
	downloads   *download.Service
	strength    *strength.Service
	coach       *coach.Service
	exports     *export.Service
}

// withApp opens and migrates the installation, runs work on it, and closes it.
func withApp(ctx context.Context, con console, work func(*app) error) error {
	return realWorld().withApp(ctx, con, work)
}

func (w world) withApp(ctx context.Context, con console, work func(*app) error) (err error) {
	a := &app{world: w}
	if a.settings, err = readSettings(w.env); err != nil {
		return err
	}
	if a.publicURL, err = a.settings.publicURL(); err != nil {
		return err
	}
	if a.log, err = a.settings.logger(con.err); err != nil {
		return err
	}
	slog.SetDefault(a.log) // for the services and libraries that are given no logger
	if a.db, err = store.Open(ctx, a.settings.DatabaseURL, a.settings.DataDir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.db.Close()) }()
	if err = a.db.Migrate(ctx); err != nil {
		return err
	}
	if a.keys, err = loadKeys(ctx, a.settings, a.db); err != nil {
		return err
	}
	if a.queue, err = jobs.New(a.db.JobDriver(), a.log); err != nil {
		return err
	}
	if err = a.wireServices(); err != nil {
		return err
	}
	return work(a)
}

func (a *app) wireServices() error {
	options, err := accountOptions(a.env)
	if err = cmp.Or(err, connection.CheckSettings(a.providers, a.env.get)); err != nil {
		return err
	}
	a.accounts = account.New(a.db, a.now, options...)
	a.history = history.New(a.db, a.now)
	a.ingest = ingest.New(a.db, a.queue, ingest.DefaultLimits(), a.now, a.log)
	a.ingest.Called = a.accounts.Called
	a.connections = connection.New(connection.Config{
		DB: a.db, Queue: a.queue, Keys: a.keys, PublicURL: a.publicURL, Providers: a.providers, Setting: a.env.get, Now: a.now, Log: a.log,
	})
	a.syncer = syncer.New(a.db, a.queue, a.connections, a.ingest, a.now, a.log)
	a.downloads = download.New(a.db, a.accounts, download.DefaultUserBytes, a.now)
	a.strength = strength.New(a.history, a.syncer, clientOf[*gymtimer.Client](a.providers), a.now)
	a.coach = coach.New(coach.Config{
		DB: a.db, Queue: a.queue, Accounts: a.accounts, History: a.history, Ingest: a.ingest, Now: a.now, Log: a.log,
		Reading: coach.ReadingConfig{Connections: a.connections, Patience: core.Patience},
		Outward: coach.OutwardConfig{
			Connections: a.connections, Garmin: clientOf[*garmin.Client](a.providers), Weather: a.weather, Web: safehttp.New(a.network),
		},
	})
	a.strength.Gate = a.coach.CheckTemplate
	a.exports = export.New(export.Config{DB: a.db, Accounts: a.accounts, Ingest: a.ingest, Coach: a.coach, Providers: a.connections.Providers(), Now: a.now})
	a.queue.Every(time.Hour, "prune_accounts", a.accounts.Prune)
	a.queue.Every(time.Minute, "erase_accounts", func(ctx context.Context) error { return a.accounts.EraseDue(ctx, a.connections.RevokeAll) })
	a.queue.Every(time.Minute, "prune_downloads", a.downloads.Prune)
	return nil
}

// link is the address of a one-time link.
func (a *app) link(token string) string { return a.publicURL.String() + account.LinkPath(token) }
