package account

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// LinkKind says what using a one-time link does.
type LinkKind string

// The kinds of link.
const (
	// LinkSetup creates the first admin.
	LinkSetup LinkKind = "setup"
	// LinkInvitation creates the account of an invited address.
	LinkInvitation LinkKind = "invitation"
	// LinkReset sets the password of an existing user.
	LinkReset LinkKind = "reset"
)

// How long links last. One for a user without a password lasts as an invitation does.
const (
	SetupLifetime      = day
	InvitationLifetime = 7 * day
	ResetLifetime      = day
)

// Link is a one-time link that can still be used.
type Link struct {
	ID   int64
	Kind LinkKind
	// Email is empty for LinkSetup, whose user chooses it.
	Email                string
	CreatedAt, ExpiresAt time.Time
	// Entered says that the user of a LinkReset has had a way in, so that
	// someone else may have used it. Only Service.Link sets it.
	Entered bool
}

// LinkPath is where the site serves the link with this token.
func LinkPath(token string) string { return "/join/" + token }

func linkOf(row store.Link) Link {
	return Link{ID: row.ID, Kind: LinkKind(row.Kind), Email: row.Email, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt}
}

func (s *Service) createLink(ctx context.Context, tx *store.Store, row store.Link, lifetime time.Duration) (string, error) {
	token := secret.NewToken("")
	row.TokenHash, row.CreatedAt = secret.Hash(token), s.now()
	row.ExpiresAt = row.CreatedAt.Add(lifetime)
	return token, tx.CreateLink(ctx, &row)
}

// SetupLink returns the token of a link that creates the first admin, or ""
// when there are users. Earlier ones still work, since each replica prints its own.
func (s *Service) SetupLink(ctx context.Context) (token string, err error) {
	err = s.change(ctx, func(tx *store.Store) error {
		found, err := tx.HasUsers(ctx)
		if err == nil && !found {
			token, err = s.createLink(ctx, tx, store.Link{Kind: string(LinkSetup)}, SetupLifetime)
		}
		return err
	})
	return token, err
}

// ResetLink returns the token of a link that sets a user's password, in place
// of any earlier one. The old password works until the link is used.
func (s *Service) ResetLink(ctx context.Context, admin User, id fitness.UserID) (token string, err error) {
	err = s.administer(ctx, admin, func(tx *store.Store) error {
		token, err = s.createResetLink(ctx, tx, id, &admin.ID)
		return err
	})
	return token, err
}

// ResetLinkByCommand is ResetLink for the operator, when no admin can sign in.
func (s *Service) ResetLinkByCommand(ctx context.Context, email string) (token string, err error) {
	user, err := s.UserByEmail(ctx, email)
	if err != nil {
		return "", err
	}
	err = s.change(ctx, func(tx *store.Store) error {
		token, err = s.createResetLink(ctx, tx, user.ID, nil)
		return err
	})
	return token, err
}

// createResetLink takes a nil admin for a command.
func (s *Service) createResetLink(ctx context.Context, tx *store.Store, id fitness.UserID, admin *fitness.UserID) (string, error) {
	row, err := s.activeUser(ctx, tx, id)
	if err != nil {
		return "", err
	}
	if _, err := tx.DeleteLinksTo(ctx, row.Email); err != nil {
		return "", err
	}
	event, lifetime := ResetLinkMade, ResetLifetime
	if admin == nil {
		event = ResetLinkMadeByCommand
	}
	if row.PasswordHash == "" {
		lifetime = InvitationLifetime
	}
	if err := s.note(ctx, tx, id, admin, event, ""); err != nil {
		return "", err
	}
	return s.createLink(ctx, tx, store.Link{Kind: string(LinkReset), Email: row.Email, UserID: &id, MadeBy: admin}, lifetime)
}

func (s *Service) openLink(ctx context.Context, db *store.Store, tokenHash string) (store.Link, error) {
	row, err := db.OpenLink(ctx, tokenHash, s.now())
	if fitness.Is(err, fitness.NotFound) {
		err = fitness.Errorf(fitness.NotFound, "This link has been used or replaced, or has expired. Sign in if you have used it; otherwise ask an admin for a new link.")
	}
	return row, err
}

// Link looks at a link without using it up. A dead one is NotFound.
func (s *Service) Link(ctx context.Context, token string) (Link, error) {
	row, err := s.openLink(ctx, s.db, secret.Hash(token))
	link := linkOf(row)
	if err == nil && row.UserID != nil {
		link.Entered, err = hasHadWayIn(ctx, s.db, *row.UserID)
	}
	return link, err
}

// Join is what someone enters on a link's page.
type Join struct {
	// Email is read for LinkSetup only.
	Email    string
	Password string
	// Timezone is that of a new account, UTC when empty. LinkReset ignores it.
	Timezone string
	// KeepAccess leaves the identities, keys and agents that LinkReset would end.
	KeepAccess bool
}

// UseLink creates the account or sets the password that a link stands for, and
// signs its user in. A field error ("email", "password", "timezone") leaves the
// link usable.
func (s *Service) UseLink(ctx context.Context, linkToken string, join Join, client Client) (session Session, token string, err error) {
	link, err := s.openLink(ctx, s.db, secret.Hash(linkToken))
	if err != nil {
		return Session{}, "", err
	}
	row, err := s.rowForLink(link, join)
	if err == nil {
		row.PasswordHash, err = s.passwords.hash(ctx, join.Password, row.Email)
	}
	if err != nil {
		return Session{}, "", err
	}
	err = s.change(ctx, func(tx *store.Store) error {
		// It may have been used while the password was being hashed.
		if _, err := s.openLink(ctx, tx, link.TokenHash); err != nil {
			return err
		}
		if !join.KeepAccess {
			if err := s.shutOthersOut(ctx, tx, link, Proof{}); err != nil {
				return err
			}
		}
		if row, err = s.applyLink(ctx, tx, link, row); err != nil {
			return err
		}
		if err := tx.DeleteCounter(ctx, newAttempt(row.Email, client).pair); err != nil {
			return err
		}
		session, token, err = s.startSignIn(ctx, tx, row, client)
		return err
	})
	if err != nil {
		return Session{}, "", err
	}
	return session, token, nil
}

// rowForLink is the user that a link stands for, without a password.
func (s *Service) rowForLink(link store.Link, join Join) (store.User, error) {
	switch LinkKind(link.Kind) {
	case LinkSetup:
		return s.newUserRow(NewUser{Email: join.Email, Timezone: join.Timezone, Admin: true})
	case LinkInvitation:
		return s.newUserRow(NewUser{Email: link.Email, Timezone: join.Timezone})
	}
	return store.User{Email: link.Email}, nil
}

// applyLink saves row as the link asks, which deletes the link. A reset without
// a new password still ends the old one.
func (s *Service) applyLink(ctx context.Context, tx *store.Store, link store.Link, row store.User) (store.User, error) {
	if link.UserID == nil {
		if err := s.createUser(ctx, tx, &row); err != nil {
			return row, err
		}
		return row, s.note(ctx, tx, row.ID, link.MadeBy, Joined, "")
	}
	row.ID = *link.UserID
	event := ResetLinkUsed
	if row.PasswordHash == "" {
		event = ResetLinkUsedWithProvider
	}
	if err := s.setPassword(ctx, tx, row, 0, event); err != nil {
		return row, err
	}
	return tx.User(ctx, row.ID)
}
