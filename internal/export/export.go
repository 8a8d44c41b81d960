// Package export writes all of one user's data as a ZIP archive, and restores
// it when an import comes to one. docs/export.md describes the format.
package export

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// Config is what a Service is made of.
type Config struct {
	DB       *store.Store
	Accounts *account.Service
	Ingest   *ingest.Service
	Coach    *coach.Service
	// Providers are the vendors whose items can be restored.
	Providers []provider.Info
	Now       func() time.Time
}

// Service exports and restores.
type Service struct{ config Config }

// New makes the service, and has imports restore exports through it.
func New(config Config) *Service {
	s := &Service{config}
	config.Ingest.RestoreWith(ingest.Restorer{Restore: s.restore, Undo: s.undo})
	return s
}

// FileName is a name for a user's export of today.
func (s *Service) FileName(user account.User) string { return s.folderName(user) + ".zip" }

func (s *Service) folderName(user account.User) string {
	return "musette-export-" + fitness.DateOf(s.config.Now().In(user.Zone())).String()
}

// Write streams a user's export. After an error, what was written has neither a
// ZIP's directory nor the list of files, so nothing takes it for an export. It is
// a Conflict, with nothing written, while another of that user is being made.
func (s *Service) Write(ctx context.Context, user account.User, to io.Writer) error {
	// A second click ends the first download, which takes a moment to notice.
	const patience = 2 * time.Second
	held, err := lease.Desk{DB: s.config.DB, Now: s.config.Now}.Await(ctx, fmt.Sprint("export ", user.ID), patience)
	if err != nil {
		return err
	}
	if held == nil {
		return fitness.Errorf(fitness.Conflict, "An export of this account is being made already. Wait for it to end, or cancel that download, and try again.")
	}
	defer held.Release(ctx)
	if err := s.config.Ingest.Derive(ctx, user.ID); err != nil {
		return err
	}
	w := s.newWriter(user, to)
	steps := []func(context.Context) error{w.readme, w.recordings, w.health, w.vendors}
	for _, shelf := range s.shelves() {
		steps = append(steps, func(ctx context.Context) error { return shelf.export(ctx, w) })
	}
	for _, step := range append(steps, w.activityIDs, w.activityTable, w.sleepTable, w.dailyTable, w.measurementTable) {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return w.finish(ctx)
}
