package coach

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/ical"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/workout"
)

const (
	// CalendarPath is where the site serves a token's calendar.
	CalendarPath = "/calendar/"
	// calendarPastDays is how long a session stays in the calendar.
	calendarPastDays = 14

	calendarKeys Table[calendarKey] = store.CalendarKeyKind
)

// calendarKey is the hash of the feed's token. An athlete has at most one.
type calendarKey struct {
	Hash      string    `json:"hash"`
	CreatedAt time.Time `json:"created_at"`
}

func (k calendarKey) Key() (string, fitness.Date) { return k.Hash, 0 }

// CalendarSince is when the feed's address was made, and nil while the feed is off.
func (s *Service) CalendarSince(ctx context.Context, who Actor) (*time.Time, error) {
	return view(ctx, s, who, func(tx *Tx) (*time.Time, error) {
		if keys := calendarKeys.All(tx); len(keys) > 0 {
			return &keys[0].CreatedAt, nil
		}
		return nil, nil
	})
}

// RenewCalendar turns the feed on and ends its earlier address. The path that it
// returns is a secret, and cannot be had again. Only the Athlete may.
func (s *Service) RenewCalendar(ctx context.Context, who Actor) (path string, err error) {
	return update(ctx, s, who, func(tx *Tx) (string, error) {
		token := secret.NewToken("msc_")
		tx.endCalendar()
		calendarKeys.Put(tx, calendarKey{secret.Hash(token), tx.Now})
		return CalendarPath + token + ".ics", tx.own()
	})
}

// EndCalendar turns the feed off.
func (s *Service) EndCalendar(ctx context.Context, who Actor) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		tx.endCalendar()
		return nil
	})
}

func (tx *Tx) endCalendar() {
	for _, key := range calendarKeys.All(tx) {
		calendarKeys.Delete(tx, key.Hash)
	}
}

// Calendar gives the feed, of ical.ContentType, whose path ends in name. It is
// NotFound alike for an address that is unknown, ended, or a barred user's.
func (s *Service) Calendar(ctx context.Context, name string) ([]byte, error) {
	missing := fitness.Errorf(fitness.NotFound, "This calendar does not exist, or no longer does.")
	owners, err := calendarKeys.Owners(ctx, s, secret.Hash(strings.TrimSuffix(name, ".ics")))
	if err != nil {
		return nil, err
	}
	if len(owners) != 1 {
		return nil, missing
	}
	user, err := s.config.Accounts.UserByID(ctx, owners[0])
	if err != nil {
		return nil, err
	}
	if !user.Active() {
		return nil, missing
	}
	who := Server(user)
	sessions, err := s.Sendable(ctx, who, s.Today(who)-calendarPastDays, fitness.LastDate)
	if err != nil {
		return nil, err
	}
	return view(ctx, s, who, func(tx *Tx) ([]byte, error) {
		var events []ical.Event
		active := tx.ActiveInjuries()
		for _, c := range sessions {
			if !c.Workout.Rest && !tx.forbids(active, c.Day, c.Session) {
				events = append(events, c.event(user.ID))
			}
		}
		return ical.Encode("Training plan", events, tx.Now), nil
	})
}

// event has only what the injury gate has read, so neither the purpose nor the day's notes.
func (c Cleared) event(user fitness.UserID) ical.Event {
	e := ical.Event{UID: Fingerprint(user, c.Day, c.Index) + "@musette", Day: c.Day, Summary: c.Workout.Name}
	if mins := c.Workout.Seconds / 60; mins >= 1 {
		e.Summary += fmt.Sprintf(" (%.0f min)", mins)
	}
	describe := func(s workout.Session, w workout.Workout) {
		lines := append(append([]string{s.Description}, s.Constraints...), w.Outline()...)
		e.Description += strings.TrimSpace(strings.Join(lines, "\n")) + "\n"
	}
	describe(c.Session, c.Workout)
	for i, leg := range c.Workout.Legs {
		e.Description += "\n" + leg.Name + "\n"
		describe(c.Session.Legs[i], leg)
	}
	return e
}
