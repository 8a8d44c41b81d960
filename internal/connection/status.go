package connection

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// State is a connection's state in a word. Tools send it to agents as is.
type State string

// The states. The last three are those of no live connection.
const (
	Healthy State = "healthy"
	Syncing State = "syncing"
	// Waiting is after a failure or at the vendor's request, until Status.WaitingUntil.
	Waiting     State = "waiting"
	NeedsSignIn State = "needs_sign_in"
	// Disconnected still has its data, and Erasing is losing it.
	Disconnected State = "disconnected"
	Erasing      State = "erasing"
	NotConnected State = "not_connected"
)

const (
	// StaleAfter is the age at which a question about today starts a sync.
	// Withings asks not to be polled more often.
	StaleAfter = 10 * time.Minute
	// warnAhead is how long before credentials end the user is told.
	warnAhead = 3 * 24 * time.Hour
)

// Status is how a connection is doing.
type Status struct {
	Provider string
	State    State
	// Problem says why it is waiting or needs a sign-in.
	Problem      string
	WaitingUntil time.Time
	// LastSync is when the recent days were last read in full; zero if never.
	LastSync, NextSync time.Time
	// Reading says that the recent days are being read, or are about to be, and
	// Delayed that they cannot be until WaitingUntil.
	Reading, Delayed bool
	// Behind labels the feeds that have not been read within StaleAfter.
	Behind []string
	// CaughtUp says that each feed of every sync has been, whatever a rarer one does.
	CaughtUp bool
	// Backfill is nil once the whole history has been read.
	Backfill *Backfill
	// Skipped counts the vendor's records that could not be read.
	Skipped int
	// EndsAt is when the sign-in is likely to run out; zero if it does not.
	EndsAt   time.Time
	EndsSoon bool
	// Options are those that the user has chosen.
	Options map[string]string
}

// Backfill is how far the reading of a history has come.
type Backfill struct {
	Percent int
	// Reached is the day from which on all but detail is there; nil at first.
	Reached *fitness.Date
	// Left is an estimate, which grows when older data turns up; 0 if there is none yet.
	Left time.Duration
}

// Live reports whether the connection has credentials.
func (s Status) Live() bool {
	return slices.Contains([]State{Healthy, Syncing, Waiting, NeedsSignIn}, s.State)
}

// Statuses lists a user's connections, by provider.
func Statuses(ctx context.Context, db *store.Store, user fitness.UserID, now time.Time) ([]Status, error) {
	rows, err := db.Connections(ctx, user)
	statuses := make([]Status, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		statuses[i], err = statusOf(rows[i], now)
	}
	return statuses, err
}

// Statuses lists a user's connections, by provider.
func (s *Service) Statuses(ctx context.Context, user fitness.UserID) ([]Status, error) {
	return Statuses(ctx, s.db, user, s.now())
}

// Status says how a user stands with one provider.
func (s *Service) Status(ctx context.Context, user fitness.UserID, name string) (Status, error) {
	row, err := s.db.Connection(ctx, user, name)
	if fitness.Is(err, fitness.NotFound) {
		return Status{Provider: name, State: NotConnected}, nil
	}
	if err != nil {
		return Status{}, err
	}
	return statusOf(row, s.now())
}

func statusOf(row store.Connection, now time.Time) (Status, error) {
	recent, recentErr := ParseProgress(row.Recent)
	past, pastErr := ParseProgress(row.Past)
	status := statusWith(row, recent, past, now)
	return status, errors.Join(recentErr, pastErr, json.Unmarshal([]byte(row.Options), &status.Options))
}

func statusWith(row store.Connection, recent, past Progress, now time.Time) Status {
	status := Status{Provider: row.Provider, LastSync: row.Recent.SucceededAt.Time()}
	if row.Credentials == nil {
		status.State = State(row.Standing)
		return status
	}
	status.addProgress(recent, past, now)
	if row.Standing == store.SignedOut {
		status.State, status.Problem = NeedsSignIn, row.Problem
		return status
	}
	status.NextSync, status.EndsAt = row.Recent.DueAt.Time(), row.EndsAt.Time()
	status.EndsSoon = row.EndsAt != 0 && status.EndsAt.Sub(now) < warnAhead

	at := store.MillisOf(now)
	paused := max(row.PausedUntil, row.VendorPausedUntil)
	status.Delayed = paused > at || row.Recent.Failures > 0 && !row.Recent.Due(at)
	status.Reading = !status.Delayed && row.Recent.DueAt <= at+store.Millis(Rest.Milliseconds())
	switch {
	case status.Delayed:
		status.State, status.WaitingUntil = Waiting, paused.Time()
		if row.Recent.Failures > 0 {
			status.WaitingUntil = max(paused, row.Recent.DueAt).Time()
		}
		status.Problem = cmp.Or(row.Recent.Problem, row.Past.Problem, fitness.ProviderName(row.Provider)+" asked Musette to slow down.")
	case !status.Reading && row.Past.Failures > 0 && !row.Past.Due(at):
		status.State, status.WaitingUntil, status.Problem = Waiting, row.Past.DueAt.Time(), row.Past.Problem
	case status.Reading || status.Backfill != nil:
		status.State = Syncing
	default:
		status.State = Healthy
	}
	return status
}

func (s *Status) addProgress(recent, past Progress, now time.Time) {
	for name, feed := range recent.Feeds {
		s.Skipped += feed.Skipped + past.Feeds[name].Skipped
		s.CaughtUp = s.CaughtUp || feed.Label != ""
		if feed.Label != "" && now.Sub(feed.ReadAt.Time()) > StaleAfter {
			s.Behind = append(s.Behind, feed.Label)
		}
	}
	slices.Sort(s.Behind)
	s.Behind, s.CaughtUp = slices.Compact(s.Behind), s.CaughtUp && len(s.Behind) == 0
	if !past.Finished {
		s.Backfill = &Backfill{Percent: 100 * past.Done / max(1, past.Done+past.Left), Reached: past.Reached, Left: fitness.Seconds(past.LeftS)}
	}
}
