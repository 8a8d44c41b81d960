package coach

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
)

// strayLife is how long an upload without an answer may take to show up at Garmin.
const strayLife = 10 * time.Minute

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

// workable reports whether there is something to do for it now. A replaced workout
// stays until its day's new ones are there.
func (p Pushed) workable(all []Pushed) bool {
	if p.Leaving == LeavingReplaced && p.Mark != "" {
		return !slices.ContainsFunc(all, func(other Pushed) bool { return other.Day == p.Day && other.Refused && other.Leaving == "" })
	}
	return p.Leaving != "" || !p.Scheduled() && !p.Refused
}

func (p Pushed) errand() string { return p.ID + string(p.Leaving) }

// urgency puts what an injury forbids first, and uploads before all other removals.
func (p Pushed) urgency() int {
	return slices.Index([]Leaving{LeavingForbidden, "", LeavingAsked, LeavingReplaced, leavingStray}, p.Leaving)
}

// tender is one pass over an athlete's records.
type tender struct {
	service *Service
	who     Actor
	library garmin.Library
	account string
	tried   map[string]bool
}

// run reads the records anew before each errand, since an injury may come at any time. It stops when Garmin is down.
func (t tender) run(ctx context.Context) error {
	for {
		all, err := view(ctx, t.service, t.who, func(tx *Tx) ([]Pushed, error) { return pushed.All(tx), nil })
		left := keep(all, func(p Pushed) bool { return p.workable(all) && !t.tried[p.errand()] })
		if err != nil || len(left) == 0 {
			return err
		}
		p := slices.MinFunc(left, func(a, b Pushed) int { return a.urgency() - b.urgency() })
		switch t.tried[p.errand()] = true; {
		case p.Leaving != "" && p.Mark == "":
			err = t.forget(ctx, p)
		case p.Account != t.account:
			err = t.note(ctx, &p, func(p *Pushed) { p.Failure = "It belongs to a Garmin account that is no longer connected." })
		case p.Leaving != "":
			err = t.remove(ctx, &p)
		case p.Day < t.service.Today(t.who):
			err = t.note(ctx, &p, func(p *Pushed) { p.Leaving = cmp.Or(p.Leaving, LeavingReplaced) })
		default:
			err = t.upload(ctx, &p)
		}
		if refusal := err; garmin.Refused(refusal) {
			err = t.note(ctx, &p, func(p *Pushed) { p.Failure, p.Refused = failureOf(refusal), p.Leaving == "" })
		}
		if err != nil {
			return err
		}
	}
}

// note changes the stored record, and brings p up to date with it. What Garmin has done is noted even if the caller has left.
func (t tender) note(ctx context.Context, p *Pushed, change func(*Pushed), also ...Pushed) error {
	return t.service.Update(context.WithoutCancel(ctx), t.who, func(tx *Tx) error {
		if stored, found := pushed.Get(tx, p.ID); found {
			*p = stored
		}
		change(p)
		for _, record := range append(also, *p) {
			pushed.Put(tx, record)
		}
		return nil
	})
}

func (t tender) forget(ctx context.Context, p Pushed) error {
	return t.service.Update(context.WithoutCancel(ctx), t.who, func(tx *Tx) error {
		pushed.Delete(tx, p.ID)
		return nil
	})
}

// findLost looks for an upload whose reply was lost. A copy that the athlete makes has the mark too, and a later id.
func (t tender) findLost(ctx context.Context, p *Pushed) error {
	if p.Mark == "" || p.WorkoutID != "" {
		return nil
	}
	marks, err := t.library.Marks(ctx)
	var ids []string
	for id, mark := range marks {
		if mark == p.Mark {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return err
	}
	first := slices.MinFunc(ids, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	return t.note(ctx, p, func(p *Pushed) { p.WorkoutID = first })
}

func (t tender) upload(ctx context.Context, p *Pushed) error {
	if err := t.findLost(ctx, p); err != nil {
		return err
	}
	if p.WorkoutID == "" {
		if err := t.create(ctx, p); err != nil {
			return err
		}
	}
	var entries []string
	var err error
	if p.Schedulings > 0 {
		if entries, err = t.library.Entries(ctx, p.WorkoutID, p.Day); err != nil {
			return err
		}
	}
	if len(entries) == 0 {
		if err := t.note(ctx, p, func(p *Pushed) { p.Schedulings++ }); err != nil || p.Leaving != "" {
			return err
		}
		entry, err := t.library.Schedule(ctx, p.WorkoutID, p.Day)
		if entries = []string{entry}; err != nil {
			return err
		}
	}
	return t.note(ctx, p, func(p *Pushed) { p.EntryID, p.Failure = entries[0], "" })
}

// create gives each try a mark of its own, and keeps watch for the last try as a stray.
func (t tender) create(ctx context.Context, p *Pushed) error {
	var strays []Pushed
	if p.Mark != "" {
		strays = []Pushed{{ID: p.Mark, Day: p.Day, Account: p.Account, Delivery: p.Delivery, Leaving: leavingStray}}
	}
	err := t.note(ctx, p, func(p *Pushed) {
		if p.Delivery = (Delivery{}); p.Leaving == "" {
			p.Mark, p.SentAt = rand.Text()[:12], t.service.Now(t.who)
		}
	}, strays...)
	if err != nil || p.Leaving != "" {
		return err
	}
	id, err := t.library.Create(ctx, p.Payload, p.Mark)
	switch {
	case garmin.Refused(err):
		return cmp.Or(t.note(ctx, p, func(p *Pushed) { p.Delivery = Delivery{} }), err)
	case err != nil:
		return err
	}
	return t.note(ctx, p, func(p *Pushed) { p.WorkoutID = id })
}

func (t tender) remove(ctx context.Context, p *Pushed) (err error) {
	if err := t.findLost(ctx, p); err != nil {
		return err
	}
	if p.WorkoutID == "" && t.service.Now(t.who).Sub(p.SentAt) < strayLife {
		return nil
	}
	if p.WorkoutID != "" {
		entries := union([]string{p.EntryID})
		if p.Schedulings > len(entries) {
			found, err := t.library.Entries(ctx, p.WorkoutID, p.Day)
			if entries = union(entries, found); err != nil {
				return err
			}
		}
		err = t.library.Remove(ctx, p.WorkoutID, entries...)
	}
	if err != nil {
		return err
	}
	return t.forget(ctx, *p)
}
