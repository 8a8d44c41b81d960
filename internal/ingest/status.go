package ingest

import (
	"context"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Names for the stored types that callers see.
type (
	// Via is the way by which an import came in.
	Via = store.Via
	// Verdict is what became of one file.
	Verdict = store.Verdict
	// File is the verdict on one file of an import.
	File = store.ImportFile
)

// The ways in, the states of an import, and the verdicts on a file.
const (
	ViaPage    = store.ViaPage
	ViaAPI     = store.ViaAPI
	ViaCommand = store.ViaCommand
	ViaPush    = store.ViaPush

	StateQueued  = store.ImportQueued
	StateRunning = store.ImportRunning
	StateDone    = store.ImportDone
	StateFailed  = store.ImportFailed
	StateAsking  = store.ImportAsking
	StateUndoing = store.ImportUndoing
	StateUndone  = store.ImportUndone

	Imported  = store.Imported
	Recovered = store.Recovered
	Unchanged = store.Unchanged
	Skipped   = store.Skipped
	Failed    = store.Failed
	NeedsUnit = store.NeedsUnit
)

// Import is an upload, and its files counted by verdict so far. Once it is
// finished, what it imported can be queried.
type Import struct {
	store.Import
	Verdicts store.Verdicts
}

// Import returns one of a user's imports.
func (s *Service) Import(ctx context.Context, user fitness.UserID, id string) (Import, error) {
	entry, err := s.db.Import(ctx, user, id)
	if err != nil {
		return Import{}, err
	}
	counts, err := s.db.CountVerdicts(ctx, user, entry.ID)
	return Import{entry, counts[entry.ID]}, err
}

// Imports lists a user's imports, the newest first.
func (s *Service) Imports(ctx context.Context, user fitness.UserID, offset, limit int) ([]Import, error) {
	entries, err := s.db.Imports(ctx, user, offset, limit)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	counts, err := s.db.CountVerdicts(ctx, user, ids...)
	imports := make([]Import, len(entries))
	for i, entry := range entries {
		imports[i] = Import{entry, counts[entry.ID]}
	}
	return imports, err
}

// Files lists an import's verdicts: failures first, skipped files last.
func (s *Service) Files(ctx context.Context, of Import, offset, limit int) ([]File, error) {
	return s.db.ImportFiles(ctx, of.UserID, of.ID, offset, limit)
}
