package coach

import (
	"context"
	"errors"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/workout"
)

// Pushed is a workout that Musette has put at Garmin, or is about to. Nothing is
// deleted there but by such a record, which stays until Garmin has confirmed it.
type Pushed struct {
	ID  string       `json:"id"`
	Day fitness.Date `json:"date"`
	// Account is the Garmin account that it is in.
	Account string `json:"account"`
	// Session is what injuries are checked against, whatever the plan or the library has become.
	Session workout.Session `json:"session"`
	Payload garmin.Workout  `json:"payload"`
	// Print fingerprints the account, the day and the payload.
	Print string `json:"print"`
	Delivery
	// Leaving says why it is to be removed; it is empty for one that stays.
	Leaving Leaving `json:"leaving,omitempty"`
	// Failure is why the last try failed. A Refused upload is tried again only by a push.
	Failure string `json:"failure,omitempty"`
	Refused bool   `json:"refused,omitempty"`
	// Outages counts the tries that Garmin failed at.
	Outages int `json:"outages,omitempty"`
}

// Delivery is how far a workout has come. Each write is noted before it is sent, since its reply may be lost.
type Delivery struct {
	// Mark is in the description of the upload that was sent at SentAt.
	Mark      string    `json:"mark,omitempty"`
	SentAt    time.Time `json:"sent_at,omitzero"`
	WorkoutID string    `json:"workout_id,omitempty"`
	// Schedulings counts the requests for an entry in the calendar.
	Schedulings int    `json:"schedulings,omitempty"`
	EntryID     string `json:"entry_id,omitempty"`
}

// Leaving is a reason to remove a workout.
type Leaving string

// The reasons. A stray is an upload that got no answer and was sent again, and may yet turn up.
const (
	LeavingForbidden Leaving = "forbidden by an injury"
	LeavingReplaced  Leaving = "no longer in the plan"
	LeavingAsked     Leaving = "the athlete asked"
	leavingStray     Leaving = "stray"
)

const (
	pushed  Table[Pushed] = "pushed"
	tending One[tendTask] = "garmin_task"
	tendJob               = "coach_garmin"
)

// tendTask is there while something is left to do at Garmin.
type tendTask struct {
	Due      time.Time `json:"due"`
	Failures int       `json:"failures,omitempty"`
}

// Key makes it a Record.
func (p Pushed) Key() (string, fitness.Date) { return p.ID, p.Day }

// Name is the workout's at Garmin.
func (p Pushed) Name() string { return p.Payload.Name }

// Scheduled reports whether it is on its day in Garmin's calendar, and to stay.
func (p Pushed) Scheduled() bool { return p.EntryID != "" && p.Leaving == "" }

// Pending reports whether Garmin does not yet have it as it should.
func (p Pushed) Pending() bool { return !p.Scheduled() }

// State is "scheduled", "to_upload", "refused" or "to_remove".
func (p Pushed) State() string {
	switch {
	case p.Leaving != "":
		return "to_remove"
	case p.Scheduled():
		return "scheduled"
	case p.Refused:
		return "refused"
	}
	return "to_upload"
}

// AtGarmin lists Musette's workouts there by day, with those that are Pending.
func (tx *Tx) AtGarmin() []Pushed {
	return keep(pushed.All(tx), func(p Pushed) bool { return p.Leaving != leavingStray })
}

// AtGarmin is the Tx's.
func (s *Service) AtGarmin(ctx context.Context, who Actor) ([]Pushed, error) {
	return view(ctx, s, who, func(tx *Tx) ([]Pushed, error) { return tx.AtGarmin(), nil })
}

// StillAtGarmin warns of each workout that an injury forbids and that may still be on the watch.
func (tx *Tx) StillAtGarmin() (found []Finding) {
	for _, p := range tx.AtGarmin() {
		if p.Leaving == LeavingForbidden {
			f := finding("garmin_withdrawal_pending", &p.Day, "%s: %q is forbidden by an injury and not yet removed from Garmin. Tell the athlete not to do it.", p.Day, p.Name())
			if p.Failure != "" {
				f.Message += " " + p.Failure + " Musette keeps trying."
			}
			found = append(found, f)
		}
	}
	return found
}

// withdrawForbidden starts the removal of what an injury forbids, of past days too: the watch still offers those.
func (tx *Tx) withdrawForbidden() error {
	active := tx.ActiveInjuries()
	if len(active) == 0 {
		return nil
	}
	return tx.withdraw(LeavingForbidden, func(p Pushed) bool { return tx.forbids(active, p.Day, p.Session) })
}

func (tx *Tx) withdraw(why Leaving, is func(Pushed) bool) error {
	found := keep(tx.AtGarmin(), func(p Pushed) bool { return p.Leaving != why && p.Leaving != LeavingForbidden && is(p) })
	for _, p := range found {
		p.Leaving, p.Failure = why, ""
		pushed.Put(tx, p)
	}
	if len(found) == 0 {
		return nil
	}
	return tx.askTending()
}

func (tx *Tx) askTending() error {
	if tending.Put(tx, tendTask{Due: tx.Now}); tx.err != nil || tx.mode != writing {
		return tx.err
	}
	return tx.queueTending()
}

func (tx *Tx) queueTending() error {
	return tx.service.config.Queue.AddTo(tx.ctx, tx.db.SQLTx(), jobs.Present, tendJob, jobs.Job{User: tx.Who.User})
}

// ClearGarmin starts the removal of all Musette's workouts from Garmin. Only the Athlete may.
func (s *Service) ClearGarmin(ctx context.Context, who Actor) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.own(); err != nil {
			return err
		}
		return tx.withdraw(LeavingAsked, func(Pushed) bool { return true })
	})
}

// ForgetPushed gives up a removal, for a workout that the athlete has deleted by hand. Only the Athlete may.
func (s *Service) ForgetPushed(ctx context.Context, who Actor, id string) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		if p, found := pushed.Get(tx, id); !found || p.Leaving == "" {
			return fitness.Errorf(fitness.NotFound, "No such workout is waiting to be removed.")
		}
		pushed.Delete(tx, id)
		return tx.own()
	})
}

// failureOf words an error for the athlete. Garmin's own words are never in one.
func failureOf(err error) string {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return "Garmin did not answer in time."
	}
	return fitness.AsError(err).Message
}
