// Package ingest is the only way into an athlete's history: it takes uploads,
// imports files, applies the athlete's edits, and derives the merged activities.
package ingest

import (
	"log/slog"
	"time"

	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/store"
)

// Limits bound one upload.
type Limits struct {
	UploadBytes int64
	// FileBytes bounds one activity file, unpacked, since it is read whole.
	FileBytes int64
	archive.Limits
}

// DefaultLimits are well above what the export of a whole account needs.
func DefaultLimits() Limits {
	return Limits{
		UploadBytes: 4 << 30,
		FileBytes:   256 << 20,
		Limits:      archive.Limits{UnpackedBytes: 32 << 30, Entries: 250_000, Nesting: 4},
	}
}

// Service changes athletes' histories.
type Service struct {
	// Called reports whether this process is answering tool calls. Optional.
	Called func() bool

	db       *store.Store
	queue    *jobs.Queue
	limits   Limits
	now      func() time.Time
	leases   lease.Desk
	log      *slog.Logger
	cores    cores
	restorer Restorer
}

// New makes the service and gives the queue its jobs.
func New(db *store.Store, queue *jobs.Queue, limits Limits, now func() time.Time, log *slog.Logger) *Service {
	s := &Service{db: db, queue: queue, limits: limits, now: now, leases: lease.Desk{DB: db, Now: now}, log: log, cores: newCores()}
	queue.Handle(importJob, s.workImport)
	queue.Every(15*time.Second, "recover_imports", s.Recover)
	return s
}

// Limits returns the limits in force, for pages that state them.
func (s *Service) Limits() Limits { return s.limits }
