// Package strength is an athlete's lifting: the history from every source, and
// GymTimer's exercises, templates and nutrition plan, which it can also change.
// Weights are in kg. docs/strength.md gives the rules in words.
package strength

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/gymtimer"
)

// Service reads and changes an athlete's lifting.
type Service struct {
	// Gate, if it is set before the service is used, may refuse a template.
	Gate Gate

	history *history.Service
	syncs   *syncer.Service
	client  *gymtimer.Client
	now     func() time.Time
}

// New makes the service. The client is the one that the connections use.
func New(histories *history.Service, syncs *syncer.Service, client *gymtimer.Client, now func() time.Time) *Service {
	return &Service{history: histories, syncs: syncs, client: client, now: now}
}

// Library is GymTimer's data but for the history, as it was last synced.
type Library struct {
	gymtimer.Library
	// Synced is false, and the rest empty, if GymTimer has never been read.
	Synced bool
}

// Library returns the exercises, templates, cycles, preferences and nutrition plans.
func (s *Service) Library(ctx context.Context, viewer history.Viewer) (Library, error) {
	document, err := s.history.Document(ctx, viewer, fitness.ProviderGymTimer, gymtimer.LibraryKind, gymtimer.LibraryKind)
	if fitness.Is(err, fitness.NotFound) {
		return Library{}, nil
	}
	if err != nil {
		return Library{}, err
	}
	library, err := gymtimer.ReadLibrary(document.Content)
	return Library{library, true}, err
}

// Change is what a write did to one thing: the thing as it now is, or as it was if it was deleted.
type Change[Thing any] struct {
	Thing Thing
	// Library is as the write left it.
	Library gymtimer.Library
	// Leftovers counts old records that are still in iCloud, though the change was made.
	Leftovers int
}

// write makes one change in iCloud and then in the store. Plan may run more than
// once, and returns how to find the thing in the library afterwards.
func write[Thing any](ctx context.Context, s *Service, viewer history.Viewer, area gymtimer.Area,
	plan func(gymtimer.Library, *gymtimer.Batch) (after func(gymtimer.Library) Thing, err error),
) (Change[Thing], error) {
	var outcome gymtimer.Outcome
	var after func(gymtimer.Library) Thing
	err := s.syncs.Apply(ctx, viewer.User, fitness.ProviderGymTimer, func(link provider.Link, sink provider.Sink) (err error) {
		outcome, err = s.client.Write(ctx, link, sink, area, func(library gymtimer.Library, batch *gymtimer.Batch) (err error) {
			after, err = plan(library, batch)
			return err
		})
		if outcome.Done {
			return nil // the sink remembers a failure to save, and Apply words it
		}
		return err
	})
	if err != nil {
		return Change[Thing]{}, err
	}
	return Change[Thing]{after(outcome.Library), outcome.Library, outcome.Leftovers}, nil
}

// asItWas is the after of a deletion.
func asItWas[Thing any](thing Thing) func(gymtimer.Library) Thing {
	return func(gymtimer.Library) Thing { return thing }
}

// assign sets a field if a new value is given.
func assign[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func nothingToChange(arguments string) error {
	return fitness.Errorf(fitness.Invalid, "There is nothing to change. Give at least one of: %s.", arguments)
}
