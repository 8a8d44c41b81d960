package coach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/provider"
)

// garminTurn makes its holder the only one who writes to the athlete's Garmin. It is nil once patience has run out.
func (s *Service) garminTurn(ctx context.Context, who Actor, patience time.Duration) (*lease.Lease, error) {
	return lease.Desk{DB: s.config.DB, Now: s.config.Now}.Await(ctx, fmt.Sprint("garmin workouts ", who.User), patience)
}

// tendingDue reports whether there is work by now, for a user who is not barred.
func (s *Service) tendingDue(ctx context.Context, id fitness.UserID) (who Actor, due bool, err error) {
	user, err := s.config.Accounts.UserByID(ctx, id)
	if fitness.Is(err, fitness.NotFound) || err == nil && !user.Active() {
		return who, false, nil
	} else if err != nil {
		return who, false, err
	}
	due, err = view(ctx, s, Server(user), func(tx *Tx) (bool, error) {
		task, found := tending.Get(tx)
		return found && !task.Due.After(tx.Now), nil
	})
	return Server(user), due, err
}

// SweepGarmin queues a job for each athlete whose uploads or removals are due again.
func (s *Service) SweepGarmin(ctx context.Context) error {
	users, err := tending.Owners(ctx, s)
	for _, user := range users {
		who, due, failure := s.tendingDue(ctx, user)
		if due {
			failure = s.Update(ctx, who, (*Tx).queueTending)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// TendGarmin is that job. Garmin's failures are not its own: they are noted, and set the time of the next try.
func (s *Service) TendGarmin(ctx context.Context, user fitness.UserID) error {
	who, due, err := s.tendingDue(ctx, user)
	if !due {
		return err
	}
	turn, err := s.garminTurn(ctx, who, 2*pushTime)
	if turn == nil {
		return err // the sweep comes back to it
	}
	defer turn.Release(ctx)
	if _, due, err = s.tendingDue(ctx, user); !due {
		return err
	}
	return s.tend(ctx, who)
}

// tend makes Garmin agree with the records, as far as it can. The caller has the turn.
func (s *Service) tend(ctx context.Context, who Actor) error {
	t := tender{service: s, who: who, tried: map[string]bool{}}
	failure := s.useGarmin(ctx, who, func(link provider.Link) error {
		t.library, t.account = s.config.Outward.Garmin.Library(link), link.Account()
		return t.run(ctx)
	})
	if outage.Is(failure) {
		return failure // no workout is at fault
	}
	if fitness.Is(failure, fitness.Internal) && ctx.Err() == nil {
		s.config.Log.ErrorContext(ctx, "writing workouts to Garmin", "user", who.User, "error", connection.Loggable(failure))
	}
	return s.Update(context.WithoutCancel(ctx), who, func(tx *Tx) error {
		task, _ := tending.Get(tx)
		all := pushed.All(tx)
		left := keep(all, func(p Pushed) bool { return p.workable(all) })
		for _, p := range left {
			if failure != nil {
				p.Failure = failureOf(failure)
				pushed.Put(tx, p)
			}
		}
		switch {
		case len(left) == 0:
			tending.Delete(tx)
		case ctx.Err() == nil && (failure != nil || !slices.ContainsFunc(left, func(p Pushed) bool { return !t.tried[p.errand()] })):
			task.Failures++
			task.Due = tx.Now.Add(connection.Backoff{First: time.Minute, Longest: 15 * time.Minute}.After(task.Failures))
			tending.Put(tx, task)
		}
		return nil
	})
}
