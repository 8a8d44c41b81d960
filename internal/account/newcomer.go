package account

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

const (
	// NewcomerLifetime is how long a provider's word holds for someone who has not joined.
	NewcomerLifetime = 30 * time.Minute
	// AccessRequestLifetime is how long a request is kept, answered or not.
	AccessRequestLifetime = 30 * day
	// MaxAccessRequests is how many may await an answer.
	MaxAccessRequests = 100
)

// Newcomer is someone whom a provider vouched for, and who has not been in yet.
type Newcomer struct {
	Email, Provider string
	// Next is the path to go on to after joining.
	Next string
	// Allowed says that they may join. Otherwise they may ask, and Asked says that they have.
	Allowed, Asked bool
	// Awaited says that their account was made for them, time zone included.
	Awaited bool

	tokenHash string
	proof     Proof
	match     match
}

// Newcomer returns the newcomer of a token in this browser, judged as of now.
func (s *Service) Newcomer(ctx context.Context, browser, token string) (Newcomer, error) {
	return s.newcomer(ctx, s.db, browser, token)
}

func (s *Service) newcomer(ctx context.Context, db *store.Store, browser, token string) (Newcomer, error) {
	row, err := db.Newcomer(ctx, bound("newcomer", browser, token), s.now())
	if err != nil {
		return Newcomer{}, err
	}
	n := Newcomer{Email: row.Email, Provider: row.Provider, Next: row.Next, tokenHash: row.TokenHash}
	n.proof = Proof{Issuer: row.Issuer, Subject: row.Subject, Provider: row.Provider, Emails: []string{row.Email}, Authoritative: row.Authoritative}
	if n.match, err = s.match(ctx, db, n.proof); err != nil {
		return Newcomer{}, err
	}
	if n.match.standing == taken {
		return Newcomer{}, addressTaken(n.Email, n.Provider)
	}
	n.Allowed, n.Awaited = n.match.standing != unlisted, n.match.standing == awaited
	n.Asked, err = db.HasAccessRequest(ctx, n.Email, s.now())
	return n, err
}

// Welcome gives an allowed newcomer their account, uses up their invitation or
// link, and starts a sign-in. Its field error names "timezone".
func (s *Service) Welcome(ctx context.Context, browser, token, timezone string, client Client) (n Newcomer, signInToken string, err error) {
	err = s.change(ctx, func(tx *store.Store) error {
		if n, err = s.newcomer(ctx, tx, browser, token); err != nil {
			return err
		}
		if !n.Allowed {
			return fitness.Errorf(fitness.Forbidden, "%s is not on this server's allowlist. Ask for access first.", n.Email)
		}
		// They are linked by now if they joined in another tab.
		user := n.match.user
		if n.match.standing != linked {
			if user, err = s.admit(ctx, tx, n.match, n.proof, timezone); err != nil {
				return err
			}
			if _, err := tx.DeleteLinksTo(ctx, user.Email); err != nil {
				return err
			}
		}
		if err := tx.DeleteNewcomer(ctx, n.tokenHash); err != nil {
			return err
		}
		_, signInToken, err = s.startSignIn(ctx, tx, user, client)
		return err
	})
	if err != nil {
		return Newcomer{}, "", err
	}
	return n, signInToken, nil
}

// AskForAccess shows admins a newcomer's address. Asking again changes nothing.
func (s *Service) AskForAccess(ctx context.Context, browser, token string) error {
	return s.change(ctx, func(tx *store.Store) error {
		n, err := s.newcomer(ctx, tx, browser, token)
		if err != nil || n.Allowed || n.Asked {
			return err
		}
		now := s.now()
		open, err := tx.OpenAccessRequests(ctx, now)
		if err != nil {
			return err
		}
		if len(open) >= MaxAccessRequests {
			return fitness.Errorf(fitness.Conflict, "Too many requests are waiting, so yours was not sent. Ask an admin of this server for an invitation.")
		}
		return tx.CreateAccessRequest(ctx, AccessRequest{Email: n.Email, Provider: n.Provider, CreatedAt: now, ExpiresAt: now.Add(AccessRequestLifetime)})
	})
}

// AccessRequest is a verified address that asks to be put on the allowlist.
type AccessRequest = store.AccessRequest

// AccessRequests lists the requests that await an answer, the oldest first.
func (s *Service) AccessRequests(ctx context.Context, admin User) ([]AccessRequest, error) {
	if err := s.requireAdmin(ctx, s.db, admin); err != nil {
		return nil, err
	}
	return s.db.OpenAccessRequests(ctx, s.now())
}

// AnswerAccessRequest allowlists a request's address or dismisses it, and
// returns the address. A dismissed one cannot ask again until it has expired.
func (s *Service) AnswerAccessRequest(ctx context.Context, admin User, id int64, approve bool) (email string, err error) {
	err = s.administer(ctx, admin, func(tx *store.Store) error {
		if email, err = tx.DismissAccessRequest(ctx, id, s.now()); err != nil {
			return err
		}
		if !approve {
			return s.noteAction(ctx, tx, admin, requestDismissed, email, "")
		}
		if err := s.noteAction(ctx, tx, admin, requestApproved, email, ""); err != nil {
			return err
		}
		if err := tx.DeleteAccessRequest(ctx, email); err != nil {
			return err
		}
		return s.cover(ctx, tx, email, false)
	})
	return email, err
}
