// Package coach keeps an athlete's plans and the memory that their agents share,
// and holds the gates that a plan must pass. Whatever loosens safety takes effect
// only through an Approval, which only the athlete can give, on the site.
//
// Records are read and written through a Tx: see View, Update, Table and One.
package coach

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/store"
)

// Config is what a Service is made of.
type Config struct {
	DB       *store.Store
	Queue    *jobs.Queue
	Accounts *account.Service
	History  *history.Service
	Ingest   *ingest.Service
	Now      func() time.Time
	Log      *slog.Logger

	Reading ReadingConfig
	Outward OutwardConfig
}

// Service is the coach of every athlete.
type Service struct {
	config   Config
	onChange []func(*Tx) error
}

// New makes the service, and gives the queue its jobs.
func New(config Config) *Service {
	config.Log = cmp.Or(config.Log, slog.Default())
	s := &Service{config: config}
	s.startReading()
	s.startOutward()
	return s
}

// OnChange adds a hook, before the service is used. It runs at the end of every
// Update that wrote a planned day, an injury or the safety settings, inside its
// transaction, so a job that it queues with tx.Store().SQLTx() cannot be lost.
// tx.Planned says what is in conflict then. Slow work belongs in tx.AfterCommit.
func (s *Service) OnChange(hook func(tx *Tx) error) { s.onChange = append(s.onChange, hook) }

// Actor is who acts on an athlete's records. The zero role is an agent's, the least trusted.
type Actor struct {
	history.Viewer
	// Grant and Name are an agent's grant and that grant's name.
	Grant int64
	Name  string
	role  role
}

type role int

const (
	agent role = iota
	server
	athlete
)

// Agent is the actor of a tool call, a prompt or a resource.
func Agent(caller account.Caller) Actor {
	viewer := history.Viewer{User: caller.User.ID, Zone: caller.User.Zone(), Location: caller.Grant.Access.Location}
	name := caller.Grant.Name
	// An OAuth client chooses its own name, and must not pass for one of the other two.
	if slug := fitness.Slug(name); slug == "athlete" || slug == "musette" || slug == "you" {
		name = "an agent named " + name
	}
	return Actor{Viewer: viewer, Grant: caller.Grant.ID, Name: name}
}

// Athlete is the user, signed in to the site. Only pages may call it: its
// changes need no approval, and it gives approvals.
func Athlete(user account.User) Actor {
	return Actor{Viewer: history.Viewer{User: user.ID, Zone: user.Zone(), Location: true}, Name: "athlete", role: athlete}
}

// Server is Musette itself, in a job or a feed. It needs no snapshot, and can approve nothing.
func Server(user account.User) Actor {
	return Actor{Viewer: history.Viewer{User: user.ID, Zone: user.Zone()}, Name: "Musette", role: server}
}

// Today is the athlete's date.
func (s *Service) Today(who Actor) fitness.Date { return s.config.History.Today(who.Viewer) }

// Now is the time in the athlete's zone.
func (s *Service) Now(who Actor) time.Time { return s.config.Now().In(who.Zone) }

// anyZone is the server, for a read that involves no date.
func (s *Service) anyZone(user fitness.UserID) Actor {
	return Actor{Viewer: history.Viewer{User: user, Zone: time.UTC}, role: server}
}
