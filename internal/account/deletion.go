package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/store"
)

// Deleting an account has two parts. Closing it is one short transaction, which
// cannot be undone; erasing its rows is many, and goes on after a crash.

// Revoke ends Musette's access to a user's accounts at vendors.
type Revoke func(ctx context.Context, user fitness.UserID) error

// CloseOwn closes the user's own account, for Erase. Call ConfirmOwner first.
func (s *Service) CloseOwn(ctx context.Context, user User) error {
	return s.change(ctx, func(tx *store.Store) error {
		if _, err := s.enteringUser(ctx, tx, user.ID); err != nil {
			return err
		}
		return s.close(ctx, tx, user.ID, store.AdminAction{})
	})
}

// CloseMember closes any account, for Erase.
func (s *Service) CloseMember(ctx context.Context, admin User, id fitness.UserID) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		return s.close(ctx, tx, id, store.AdminAction{Actor: byAdmin, AdminID: &admin.ID})
	})
}

// CloseByCommand is CloseMember for the operator.
func (s *Service) CloseByCommand(ctx context.Context, id fitness.UserID) error {
	return s.change(ctx, func(tx *store.Store) error { return s.close(ctx, tx, id, store.AdminAction{Actor: byCommand}) })
}

// close logs by, unless it is zero, and refuses the last admin.
func (s *Service) close(ctx context.Context, tx *store.Store, id fitness.UserID, by store.AdminAction) error {
	row, err := tx.User(ctx, id)
	if err != nil {
		return err
	}
	if by.Actor != "" {
		by.At, by.Kind = s.now(), string(accountDeleted)
		if err := tx.AddAdminAction(ctx, by); err != nil {
			return err
		}
	}
	if err := tx.CloseUser(ctx, row); err != nil {
		return err
	}
	if row.Admin && s.userOf(row).Active() {
		if err := requireAnAdmin(ctx, tx); err != nil {
			return err
		}
	}
	return tx.EndBarredCredentials(ctx, s.now())
}

// Erase deletes all of a closed account, and waits for another process that is
// doing so. If it is stopped, EraseDue goes on.
func (s *Service) Erase(ctx context.Context, id fitness.UserID, revoke Revoke) error {
	return s.erase(ctx, id, revoke, lease.Forever)
}

func (s *Service) erase(ctx context.Context, id fitness.UserID, revoke Revoke, patience time.Duration) error {
	// The id is no word of its own here, or the lease would go with the user's others.
	held, err := lease.Desk{DB: s.db, Now: s.now}.Await(ctx, fmt.Sprint("erase#", id), patience)
	if err != nil || held == nil {
		return err
	}
	defer held.Release(ctx)
	closed, err := s.db.ClosedUsers(ctx)
	if err != nil || !slices.Contains(closed, id) {
		return err
	}
	// While the credentials are still there, so that a crash cannot skip it.
	if err := revoke(ctx, id); err != nil {
		return err
	}
	if err := s.db.EraseUserRows(ctx, id); err != nil {
		return err
	}
	if err := s.db.Scrub(ctx); err != nil {
		return err
	}
	if err := s.db.DeleteUser(ctx, id); err != nil {
		return err
	}
	return s.db.EmptyJournal(ctx)
}

// Closed lists the accounts that are closed and not yet erased.
func (s *Service) Closed(ctx context.Context) ([]fitness.UserID, error) { return s.db.ClosedUsers(ctx) }

// EraseDue closes the accounts whose notice has run out, and erases each closed
// account that no other process is erasing. Run it every minute.
func (s *Service) EraseDue(ctx context.Context, revoke Revoke) error {
	failures := []error{s.closeOverdue(ctx)}
	closed, err := s.db.ClosedUsers(ctx)
	for _, id := range closed {
		failures = append(failures, s.erase(ctx, id, revoke, 0))
	}
	return errors.Join(append(failures, err)...)
}

func (s *Service) closeOverdue(ctx context.Context) error {
	for {
		if overdue, err := s.db.OverdueUsers(ctx, s.now()); err != nil || len(overdue) == 0 {
			return err
		}
		err := s.change(ctx, func(tx *store.Store) error {
			// An admin may just have let them back in.
			overdue, err := tx.OverdueUsers(ctx, s.now())
			if err != nil || len(overdue) == 0 {
				return err
			}
			return s.close(ctx, tx, overdue[0].ID, store.AdminAction{Actor: byServer})
		})
		if err != nil {
			return err
		}
	}
}
