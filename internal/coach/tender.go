package coach

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
)

// strayLife is how long an upload without an answer may take to show up at Garmin.
const strayLife = 10 * time.Minute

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

// run reads the records anew before each errand, since an injury may come at any
// time. Garmin answers 500 to some payloads, so it takes a few outages to stop it.
func (t tender) run(ctx context.Context) (outage error) {
	const mostOutages = 3
	uploadFailed := false
	for outages := 0; outages < mostOutages; {
		all, err := view(ctx, t.service, t.who, func(tx *Tx) ([]Pushed, error) { return pushed.All(tx), nil })
		left := keep(all, func(p Pushed) bool {
			return p.workable(all) && !t.tried[p.errand()] && (!uploadFailed || p.Leaving != LeavingReplaced || p.Mark == "")
		})
		if err != nil || len(left) == 0 {
			return cmp.Or(err, outage)
		}
		p := slices.MinFunc(left, func(a, b Pushed) int { return cmp.Or(a.urgency()-b.urgency(), a.Outages-b.Outages) })
		t.tried[p.errand()] = true
		switch failure := t.do(ctx, &p); {
		case garmin.Refused(failure):
			err = t.note(ctx, &p, func(p *Pushed) { p.Failure, p.Refused = failureOf(failure), p.Leaving == "" })
		case provider.CauseOf(failure) == provider.Outage:
			outages, outage, uploadFailed = outages+1, failure, uploadFailed || p.Leaving == ""
			err = t.note(ctx, &p, func(p *Pushed) { p.Outages++ })
		default:
			err = failure
		}
		if err != nil {
			return err
		}
	}
	return outage
}

func (t tender) do(ctx context.Context, p *Pushed) error {
	switch {
	case p.Leaving != "" && p.Mark == "":
		return t.forget(ctx, *p)
	case p.Account != t.account:
		return t.note(ctx, p, func(p *Pushed) { p.Failure = "It belongs to a Garmin account that is no longer connected." })
	case p.Leaving != "":
		return t.remove(ctx, p)
	case p.Day < t.service.Today(t.who):
		return t.note(ctx, p, func(p *Pushed) { p.Leaving = cmp.Or(p.Leaving, LeavingReplaced) })
	}
	return t.upload(ctx, p)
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
	return t.note(ctx, p, func(p *Pushed) { p.EntryID, p.Failure, p.Outages = entries[0], "", 0 })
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
