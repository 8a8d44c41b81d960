package main

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/core"
)

// app is one installation, with its parts wired together.
type app struct {
	settings  settings
	publicURL *url.URL
	log       *slog.Logger
	db        *store.Store
	keys      *secret.Keyring
	queue     *jobs.Queue
	accounts  *account.Service
	ingest    *ingest.Service
	history   *history.Service
}

// withApp opens and migrates the installation, runs work on it, and closes it.
func withApp(ctx context.Context, con console, work func(*app) error) (err error) {
	a := &app{}
	if a.settings, err = readSettings(); err != nil {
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
	options, err := accountOptions()
	if err != nil {
		return err
	}
	a.accounts = account.New(a.db, time.Now, options...)
	a.history = history.New(a.db, time.Now)
	a.ingest = ingest.New(a.db, a.queue, ingest.DefaultLimits(), time.Now, a.log)
	a.queue.Every(time.Hour, "prune_accounts", a.accounts.Prune)
	return work(a)
}

// tools makes the MCP server with every toolset.
func (a *app) tools() (*tools.Server, error) {
	return tools.New(a.accounts, a.log, version(), core.Tools(a.history, a.accounts)...)
}

// link is the address of a one-time link.
func (a *app) link(token string) string { return a.publicURL.String() + account.LinkPath(token) }
