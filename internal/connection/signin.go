package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	attemptLife = 15 * time.Minute
	// stepsPerHour keeps the server from being used to guess at others' accounts.
	stepsPerHour = 20
	// stepTime bounds a step, which goes on if the browser leaves.
	stepTime = 90 * time.Second
)

// Offer is how a user can connect a vendor now.
type Offer struct {
	Info provider.Info
	// Closed says why they cannot; there are then no Forms.
	Closed string
	Forms  []provider.Form
	// Next is the step of a sign-in under way, if there is one.
	Next *provider.Form
	// PausedUntil is set while the vendor refuses the server's address. Forms
	// that are Spaced cannot be used then.
	PausedUntil time.Time
}

// pending is a sign-in between two steps.
type pending struct {
	Ask   *provider.Form
	State []byte

	expires store.Millis
}

func attemptBinding(user fitness.UserID, name string) string {
	return fmt.Sprintf("attempt %d %s", user, name)
}

func (s *Service) loadPending(ctx context.Context, user fitness.UserID, name string) (p pending, err error) {
	var sealed []byte
	if sealed, p.expires, err = s.db.Attempt(ctx, user, name, s.millis()); err != nil {
		return p, err
	}
	if s.unseal(sealed, attemptBinding(user, name), &p) != nil {
		return p, fitness.Errorf(fitness.NotFound, "This sign-in cannot be continued. Start it again.")
	}
	return p, nil
}

func (s *Service) savePending(ctx context.Context, user fitness.UserID, name string, p pending) error {
	sealed, err := s.seal(p, attemptBinding(user, name))
	if err != nil {
		return err
	}
	return s.db.SaveAttempt(ctx, user, name, sealed, p.expires)
}

// Offer says how a user can connect a vendor now.
func (s *Service) Offer(ctx context.Context, user fitness.UserID, name string) (Offer, error) {
	p, at, err := s.serverOf(ctx, name)
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Info: at.info}
	if offer.Closed, err = s.closed(ctx, s.db, at, user); err != nil || offer.Closed != "" {
		return offer, err
	}
	step, err := s.loadPending(ctx, user, name)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return offer, err
	}
	offer.Forms, offer.Next = p.Forms(at), step.Ask
	offer.PausedUntil, err = s.signInsPausedUntil(ctx, name)
	return offer, err
}

// closed says why a user cannot connect, or nothing.
func (s *Service) closed(ctx context.Context, db *store.Store, at server, user fitness.UserID) (string, error) {
	if !at.ready() {
		return cmp.Or(at.info.App.Missing, "An admin has to set this up first."), nil
	}
	if at.slots() == 0 {
		return "", nil
	}
	rows, err := db.ConnectionsTo(ctx, at.info.Name)
	if err != nil || len(rows) < at.slots() || slices.ContainsFunc(rows, func(c store.Connection) bool { return c.UserID == user }) {
		return "", err
	}
	return cmp.Or(at.info.App.Full, "This server has no place left for another user."), nil
}

// Outcome is where a step leaves a sign-in. With neither field set, the Offer
// has the next step.
type Outcome struct {
	Connected bool
	// Redirect is the vendor's page to send the browser to.
	Redirect string
}

// Submit takes one of an Offer's forms.
func (s *Service) Submit(ctx context.Context, user fitness.UserID, name, formName string, values url.Values) (Outcome, error) {
	offer, err := s.Offer(ctx, user, name)
	if err != nil {
		return Outcome{}, err
	}
	var form provider.Form
	var from pending
	switch i := slices.IndexFunc(offer.Forms, func(f provider.Form) bool { return f.Name == formName }); {
	case offer.Closed != "":
		return Outcome{}, fitness.Errorf(fitness.Conflict, "%s", offer.Closed)
	case offer.Next != nil && offer.Next.Name == formName:
		form = *offer.Next
		from, err = s.loadPending(ctx, user, name)
	case i >= 0:
		form = offer.Forms[i]
	default:
		err = fitness.Errorf(fitness.Conflict, "This sign-in has run out. Start it again.")
	}
	if err == nil {
		values, err = checkFields(form.Fields, values)
	}
	if err != nil {
		return Outcome{}, err
	}
	return s.step(ctx, user, name, from, form.Spaced, provider.Attempt{Form: formName, Values: values, State: from.State})
}

// Callback takes a browser that the vendor has sent back, with this query.
func (s *Service) Callback(ctx context.Context, user fitness.UserID, name, rawQuery string) (Outcome, error) {
	from, err := s.loadPending(ctx, user, name)
	if err != nil {
		return Outcome{}, err
	}
	values, _ := url.ParseQuery(rawQuery) // what cannot be read is left out, and the provider misses it
	return s.step(ctx, user, name, from, false, provider.Attempt{Form: provider.Callback, Values: values, RawQuery: rawQuery, State: from.State})
}

// CancelSignIn drops a sign-in under way.
func (s *Service) CancelSignIn(ctx context.Context, user fitness.UserID, name string) error {
	return s.db.DeleteAttempt(ctx, user, name)
}

func (s *Service) step(ctx context.Context, user fitness.UserID, name string, from pending, spaced bool, attempt provider.Attempt) (Outcome, error) {
	p, at, err := s.serverOf(ctx, name)
	if err == nil {
		err = s.countStep(ctx, user, name)
	}
	if err == nil && spaced {
		err = s.awaitSignInTurn(ctx, at.info)
	}
	if err != nil {
		return Outcome{}, err
	}
	// A ticket or a code works once, so what it buys must be saved.
	ctx = context.WithoutCancel(ctx)
	bounded, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	step, err := p.SignIn(bounded, at, attempt)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Outcome{}, provider.Failf(provider.Outage, "%s did not answer in time.", fitness.ProviderName(name))
	case provider.CauseOf(err) == provider.Blocked:
		s.log.Warn("a vendor refuses sign-ins from this server", "provider", name)
		return Outcome{}, cmp.Or(s.pause(ctx, signInPace(name), 0, Backoff{2 * time.Hour, 24 * time.Hour}), s.CancelSignIn(ctx, user, name), err)
	case err != nil && step.State != nil && from.expires != 0:
		from.State = step.State
		return Outcome{}, cmp.Or(s.savePending(ctx, user, name, from), err)
	case err != nil:
		return Outcome{}, err
	case step.Account != nil:
		patience, cancel := context.WithTimeout(ctx, savePatience)
		defer cancel()
		err = outage.Outlast(patience, time.Second, func() error { return s.connect(ctx, user, at, *step.Account) })
		return Outcome{Connected: err == nil}, cmp.Or(err, s.CancelSignIn(ctx, user, name))
	}
	return Outcome{Redirect: step.Redirect}, s.savePending(ctx, user, name, pending{step.Ask, step.State, store.MillisOf(s.now().Add(attemptLife))})
}

func (s *Service) countStep(ctx context.Context, user fitness.UserID, name string) error {
	now := s.now()
	count, end, err := s.db.RaiseUserCounter(ctx, user, secret.Hash(attemptBinding(user, name)), now, time.Hour)
	if err == nil && count > stepsPerHour {
		return fitness.Errorf(fitness.RateLimited, "That is a lot of tries, and more could get the account locked. Try again in %d min.", end.Sub(now)/time.Minute+1)
	}
	return err
}
