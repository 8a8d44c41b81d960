// Package history is every read of an athlete's data, for tools and pages
// alike. It withholds coordinates itself, so no caller can forget to.
package history

import (
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Viewer is whose history is read, and what the reader may see of it.
type Viewer struct {
	User fitness.UserID
	Zone *time.Location
	// Location allows coordinates.
	Location bool
	// Connections, if set, have just been read for this question, at least at a Glance, and are not read again.
	Connections *[]connection.Status
}

// Service reads histories.
type Service struct {
	db  *store.Store
	now func() time.Time
}

// New makes the service.
func New(db *store.Store, now func() time.Time) *Service { return &Service{db: db, now: now} }

// Today is the date in the athlete's zone.
func (s *Service) Today(viewer Viewer) fitness.Date { return fitness.DateOf(s.now().In(viewer.Zone)) }
