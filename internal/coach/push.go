package coach

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/workout"
)

// The codes with which a confirmation is refused.
const (
	TokenInvalid       fitness.Code = "confirm_token_invalid"
	TokenExpired       fitness.Code = "confirm_token_expired"
	TokenMismatch      fitness.Code = "confirm_token_mismatch"
	LibraryUnavailable fitness.Code = "garmin_library_unavailable"
)

const (
	// PushTokenLife is how long a preview can be confirmed.
	PushTokenLife = 10 * time.Minute
	maxPushed     = 60
	// watchSteps is the most steps that some watches take.
	watchSteps = 50
	// pushTime is what a confirmation spends before it leaves the rest to the job.
	pushTime = 18 * time.Second

	pushTokens Table[pushToken] = "push_token"
)

// pushToken is a grant's latest preview.
type pushToken struct {
	Grant     int64     `json:"grant"`
	Hash      string    `json:"hash"`
	Basis     string    `json:"basis"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (t pushToken) Key() (string, fitness.Date) { return fmt.Sprint(t.Grant), 0 }

// Outgoing is a workout of the plan, as it goes to Garmin.
type Outgoing struct {
	Day     fitness.Date
	Workout workout.Workout
	// Known says that it was pushed before, exactly so.
	Known bool
	row   Pushed
}

// Push is a preview, or what came of confirming it.
type Push struct {
	// Outcome has an Approval, and nothing else is set, when the athlete must decide first.
	Outcome
	Workouts []Outgoing
	// Skipped are the sessions that have no steps to send, other than rest.
	Skipped []Planned
	// Obsolete are Musette's earlier workouts that the plan no longer has.
	Obsolete []Pushed
	// Token and ExpiresAt are a preview's, and AtGarmin is a confirmation's.
	Token     string
	ExpiresAt time.Time
	AtGarmin  []Pushed
}

// basis fingerprints all that confirming would do.
func (p Push) basis() string {
	var parts []string
	for _, w := range p.Workouts {
		parts = append(parts, w.row.Print)
	}
	for _, old := range p.Obsolete {
		parts = append(parts, old.ID)
	}
	return Fingerprint(parts)
}

func (s *Service) useGarmin(ctx context.Context, who Actor, work func(provider.Link) error) error {
	if s.config.Outward.Garmin == nil {
		return fitness.Errorf(fitness.NotFound, "This server cannot write to Garmin.")
	}
	return s.config.Outward.Connections.Use(ctx, who.User, fitness.ProviderGarmin, work)
}

// clearForGarmin passes the gates, and names the connected account unless an approval must come first.
func (s *Service) clearForGarmin(ctx context.Context, who Actor, override Override) (c Clearance, account string, err error) {
	c, err = s.ClearPush(ctx, who, s.Today(who), fitness.LastDate, override)
	if refused := err; fitness.Is(refused, InjuryGate) {
		return c, "", s.View(ctx, who, func(tx *Tx) error {
			if still := tx.StillAtGarmin(); len(still) > 0 {
				return fitness.Errorf(InjuryGate, "%s\n%s", refused, refusal(still, ""))
			}
			return refused
		})
	}
	if err != nil || c.Approval != nil {
		return c, "", err
	}
	err = s.useGarmin(ctx, who, func(link provider.Link) error {
		account = link.Account()
		return nil
	})
	if fitness.Is(err, fitness.NotFound) {
		err = fitness.Errorf(fitness.NotFound, "%s Without Garmin, the site has the plan as FIT workout files and as a calendar feed, under Coach.", err)
	}
	return c, account, err
}

// compareWithPushed sets the cleared plan against what was pushed before.
func (tx *Tx) compareWithPushed(c Clearance, account string) (Push, error) {
	p, o := Push{Outcome: c.Outcome}, tx.outfitter()
	p.Obsolete = keep(pushed.All(tx), func(old Pushed) bool { return old.Leaving == "" })
	for _, session := range c.Sessions {
		workouts := o.workouts(session.Workout)
		if len(workouts) == 0 && !session.Workout.Rest {
			p.Skipped = append(p.Skipped, session.Planned)
		}
		for _, w := range workouts {
			payload := garmin.NewWorkout(w)
			out := Outgoing{Day: session.Day, Workout: w, row: Pushed{Day: session.Day, Account: account, Payload: payload, Print: Fingerprint(account, session.Day, payload)}}
			if i := slices.IndexFunc(p.Obsolete, func(old Pushed) bool { return old.Print == out.row.Print }); i >= 0 {
				out.row, out.Known = p.Obsolete[i], p.Obsolete[i].Scheduled()
				p.Obsolete = slices.Delete(p.Obsolete, i, i+1)
			}
			out.row.Session = tx.categorised(session.Session)
			p.Workouts = append(p.Workouts, out)
			if n := len(w.Outline()); n > watchSteps {
				p.Warnings = append(slices.Clip(p.Warnings), finding("many_steps", &session.Day, "%s: %q has %d steps, and some watches take only %d.", session.Day, w.Name, n, watchSteps))
			}
		}
	}
	if len(p.Workouts) > maxPushed {
		return p, fitness.Errorf(fitness.TooLarge, "The plan has %d workouts, and a push takes %d. Plan fewer days ahead.", len(p.Workouts), maxPushed)
	}
	return p, nil
}

// PreviewPush says what pushing the plan from today on would do, and asks Garmin
// nothing. Its token replaces the grant's last.
func (s *Service) PreviewPush(ctx context.Context, who Actor, override Override) (Push, error) {
	c, account, err := s.clearForGarmin(ctx, who, override)
	if err != nil || c.Approval != nil {
		return Push{Outcome: c.Outcome}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Push, error) {
		p, err := tx.compareWithPushed(c, account)
		p.Token, p.ExpiresAt = secret.NewToken("msp_"), tx.Now.Add(PushTokenLife)
		pushTokens.Put(tx, pushToken{who.Grant, secret.Hash(p.Token), p.basis(), p.ExpiresAt})
		return p, err
	})
}

// previewed gives the push that a token stands for.
func (tx *Tx) previewed(token string, c Clearance, account string) (Push, error) {
	p, err := tx.compareWithPushed(c, account)
	held, found := pushTokens.Get(tx, fmt.Sprint(tx.Who.Grant))
	switch {
	case err != nil:
	case !found || held.Hash != secret.Hash(token):
		err = fitness.Errorf(TokenInvalid, "This token is not that of your latest preview, or has been used. Preview again.")
	case !tx.Now.Before(held.ExpiresAt):
		err = fitness.Errorf(TokenExpired, "The preview is more than %.0f minutes old. Preview again.", PushTokenLife.Minutes())
	case held.Basis != p.basis():
		err = fitness.Errorf(TokenMismatch, "The plan, a threshold or what is at Garmin has changed since the preview. Preview again.")
	}
	return p, err
}

// ConfirmPush passes the gates again and does what was previewed. Once it has
// returned no error the token is spent, and a job finishes what is still Pending.
func (s *Service) ConfirmPush(ctx context.Context, who Actor, token string, override Override) (Push, error) {
	c, account, err := s.clearForGarmin(ctx, who, override)
	if err != nil || c.Approval != nil {
		return Push{Outcome: c.Outcome}, err
	}
	check := func(tx *Tx) (Push, error) { return tx.previewed(token, c, account) }
	if _, err := view(ctx, s, who, check); err != nil {
		return Push{}, err
	}
	limited, cancel := context.WithTimeout(ctx, pushTime)
	defer cancel()
	turn, err := s.garminTurn(limited, who, pushTime/2)
	if turn == nil {
		return Push{}, cmp.Or(err, fitness.Errorf(fitness.Conflict, "Another push is under way. Confirm again in a minute; the token stays valid."))
	}
	defer turn.Release(ctx)
	var marks map[string]string
	if err := s.useGarmin(limited, who, func(link provider.Link) (err error) {
		marks, err = s.config.Outward.Garmin.Library(link).Marks(limited)
		return err
	}); err != nil {
		return Push{}, fitness.Errorf(LibraryUnavailable, "Garmin's workouts cannot be read, so nothing was changed and the token stays valid. %s", failureOf(err))
	}
	p, err := update(ctx, s, who, func(tx *Tx) (Push, error) {
		p, err := check(tx)
		if err != nil {
			return p, err
		}
		return p, tx.accept(p, marks)
	})
	if err == nil {
		err = s.tend(limited, who)
	}
	if err == nil {
		p.AtGarmin, err = s.AtGarmin(ctx, who)
	}
	return p, err
}

// accept spends the token, and writes down all that is to be done before any of it is.
func (tx *Tx) accept(p Push, atGarmin map[string]string) error {
	pushTokens.Delete(tx, fmt.Sprint(tx.Who.Grant))
	for i := range p.Workouts {
		w := &p.Workouts[i]
		if _, there := atGarmin[w.row.WorkoutID]; w.row.WorkoutID != "" && !there { // the athlete has deleted it
			w.Known, w.row.Delivery = false, Delivery{}
		}
		if w.row.ID == "" {
			w.row.ID = fmt.Sprintf("%02d%s", i, rand.Text()[:12])
		}
		w.row.Refused = false
		pushed.Put(tx, w.row)
	}
	for _, old := range p.Obsolete {
		old.Leaving, old.Failure = LeavingReplaced, ""
		pushed.Put(tx, old)
	}
	// An injury may have come since the gates were passed.
	return cmp.Or(tx.withdrawForbidden(), tx.askTending())
}

// GarminPayloads is what a push would send for a workout: one for each leg.
func (s *Service) GarminPayloads(ctx context.Context, who Actor, whole workout.Workout) ([]garmin.Workout, error) {
	return view(ctx, s, who, func(tx *Tx) (payloads []garmin.Workout, _ error) {
		for _, w := range tx.outfitter().workouts(whole) {
			payloads = append(payloads, garmin.NewWorkout(w))
		}
		return payloads, nil
	})
}
