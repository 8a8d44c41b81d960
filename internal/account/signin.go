package account

import (
	"context"
	"log/slog"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	// SignInLifetime is how long a sign-in lasts from its start.
	SignInLifetime = 30 * day
	// RecentSignIn is how long from its start a sign-in stands in for the password.
	RecentSignIn = 10 * time.Minute
)

// SignIn is one browser's stay in an account.
type SignIn = store.SignIn

// Client is where a request comes from.
type Client struct {
	// IP has no port. Behind a proxy, it is the address that the proxy saw.
	IP        string
	UserAgent string
}

// Session is a signed-in user and the sign-in that they are using.
type Session struct {
	User   User
	SignIn SignIn
}

func wrongPassword() error {
	return fitness.Errorf(fitness.Unauthorized, "The e-mail address or the password is wrong. If you forgot the password, ask an admin for a reset link.")
}

// SignIn checks a password and starts a sign-in, whose token goes in the cookie.
// It fails alike, as Unauthorized, for a wrong password and an unknown address;
// only the right password learns, as Forbidden, that the account is disabled.
// After too many wrong ones it returns a *LimitError.
func (s *Service) SignIn(ctx context.Context, email, password string, client Client) (session Session, token string, err error) {
	if s.passwords.off {
		return Session{}, "", passwordsOff()
	}
	email, _ = NormalizeEmail(email) // What is no address becomes "", which no user has.
	try := newAttempt(email, client)
	if err := s.countAttempt(ctx, &try); err != nil {
		return Session{}, "", err
	}
	row, err := s.db.UserByEmail(ctx, email)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return Session{}, "", err
	}
	right, err := s.passwords.matches(ctx, password, row.PasswordHash)
	if err != nil {
		return Session{}, "", err
	}
	if !right {
		return Session{}, "", wrongPassword()
	}
	err = s.change(ctx, func(tx *store.Store) error {
		current, err := s.enteringUser(ctx, tx, row.ID)
		if fitness.Is(err, fitness.NotFound) {
			return wrongPassword()
		}
		if err != nil {
			return err
		}
		if current.PasswordHash != row.PasswordHash {
			return wrongPassword()
		}
		if err := s.uncountAttempt(ctx, tx, try); err != nil {
			return err
		}
		session, token, err = s.startSignIn(ctx, tx, current, client)
		return err
	})
	if err != nil {
		return Session{}, "", err
	}
	return session, token, nil
}

func (s *Service) startSignIn(ctx context.Context, tx *store.Store, row store.User, client Client) (Session, string, error) {
	if s.userOf(row).Leaving() && row.DeleteAt == nil {
		err := s.giveNotice(ctx, tx, row.ID, nil)
		if err == nil {
			row, err = tx.User(ctx, row.ID)
		}
		if err != nil {
			return Session{}, "", err
		}
	}
	now, token := s.now(), secret.NewToken("")
	in := SignIn{Browser: describeBrowser(client.UserAgent), CreatedAt: now, LastSeenAt: now, ExpiresAt: now.Add(SignInLifetime)}
	if err := tx.CreateSignIn(ctx, row.ID, secret.Hash(token), &in); err != nil {
		return Session{}, "", err
	}
	err := tx.RememberNetwork(ctx, row.ID, newAttempt(row.Email, client).pair, now.Add(knownNetworkLife))
	return Session{User: s.userOf(row), SignIn: in}, token, err
}

// Session returns the session of a cookie's token, or Unauthorized. Its user is
// Active, or Leaving with a DeleteAt.
func (s *Service) Session(ctx context.Context, token string) (Session, error) {
	now := s.now()
	in, row, err := s.db.SignInByToken(ctx, secret.Hash(token), now)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return Session{}, err
	}
	if err != nil || row.Disabled || s.userOf(row).Leaving() && row.DeleteAt == nil {
		return Session{}, fitness.Errorf(fitness.Unauthorized, "Sign in to continue.")
	}
	if now.Sub(in.LastSeenAt) >= touchInterval {
		in.LastSeenAt = now
		// A database that cannot write should still let people read.
		if err := s.db.TouchSignIn(ctx, row.ID, in.ID, now); err != nil {
			slog.WarnContext(ctx, "cannot note a sign-in's last use", "error", err)
		}
	}
	return Session{User: s.userOf(row), SignIn: in}, nil
}

// SignIns lists a user's sign-ins, the last seen first.
func (s *Service) SignIns(ctx context.Context, user User) ([]SignIn, error) {
	return s.db.SignIns(ctx, user.ID, s.now())
}

// RevokeSignIn ends one of a user's sign-ins. Ending the current one signs out.
func (s *Service) RevokeSignIn(ctx context.Context, user User, id int64) error {
	return s.db.DeleteSignIn(ctx, user.ID, id)
}

// RevokeOtherSignIns ends every sign-in of the user but the session's own.
func (s *Service) RevokeOtherSignIns(ctx context.Context, session Session) error {
	return s.db.DeleteSignIns(ctx, session.User.ID, session.SignIn.ID)
}

// ChangePassword replaces a password, given the old one, and ends the user's
// other sign-ins and any reset link. Wrong tries count as they do for SignIn.
// Its field errors name "old_password" and "password".
func (s *Service) ChangePassword(ctx context.Context, session Session, oldPassword, password string, client Client) error {
	row, err := s.activeUser(ctx, s.db, session.User.ID)
	if err != nil {
		return err
	}
	hash, err := s.passwords.hash(ctx, password, row.Email)
	if err != nil {
		return err
	}
	try := newAttempt(row.Email, client)
	if err := s.countAttempt(ctx, &try); err != nil {
		return err
	}
	right, err := s.passwords.matches(ctx, oldPassword, row.PasswordHash)
	if err != nil {
		return err
	}
	wrong := fitness.FieldErrorf("old_password", "That is not your current password. If you forgot it, ask an admin for a reset link.")
	if !right {
		return wrong
	}
	return s.change(ctx, func(tx *store.Store) error {
		current, err := s.activeUser(ctx, tx, row.ID)
		if err != nil {
			return err
		}
		if current.PasswordHash != row.PasswordHash {
			return wrong
		}
		if err := s.uncountAttempt(ctx, tx, try); err != nil {
			return err
		}
		row.PasswordHash = hash
		return s.setPassword(ctx, tx, row, session.SignIn.ID, PasswordChanged)
	})
}

// ConfirmOwner must pass before a session adds a way into an account or deletes
// one, since a browser may have been left open. It takes a recent sign-in, or else the
// password, and is Forbidden with neither. Wrong tries count as they do for
// SignIn, and their field error names "password".
func (s *Service) ConfirmOwner(ctx context.Context, session Session, password string, client Client) error {
	if s.now().Sub(session.SignIn.CreatedAt) < RecentSignIn {
		return nil
	}
	if password == "" || s.passwords.off {
		return fitness.Errorf(fitness.Forbidden, "You signed in a while ago, so confirm that it is you first.")
	}
	row, err := s.enteringUser(ctx, s.db, session.User.ID)
	if err != nil {
		return err
	}
	try := newAttempt(row.Email, client)
	if err := s.countAttempt(ctx, &try); err != nil {
		return err
	}
	right, err := s.passwords.matches(ctx, password, row.PasswordHash)
	if err != nil {
		return err
	}
	if !right {
		return fitness.FieldErrorf("password", "That is not your password. If you forgot it, ask an admin for a reset link.")
	}
	return s.db.Transaction(ctx, func(tx *store.Store) error { return s.uncountAttempt(ctx, tx, try) })
}

// setPassword saves row's hash, and ends its links and all sign-ins but keep.
func (s *Service) setPassword(ctx context.Context, tx *store.Store, row store.User, keep int64, event EventKind) error {
	if err := tx.SetUserPassword(ctx, row.ID, row.PasswordHash); err != nil {
		return err
	}
	if err := tx.DeleteSignIns(ctx, row.ID, keep); err != nil {
		return err
	}
	if _, err := tx.DeleteLinksTo(ctx, row.Email); err != nil {
		return err
	}
	return s.note(ctx, tx, row.ID, nil, event, "")
}
