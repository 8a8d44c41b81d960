package account

import (
	"context"
	"errors"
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

// Erase deletes all of a closed account, and waits for another process that
// is erasing. If it is stopped, EraseDue goes on.
func (s *Service) Erase(ctx context.Context, id fitness.UserID, revoke Revoke) error {
	return s.erase(ctx, []fitness.UserID{id}, revoke, lease.Forever)
}

// erase has one lease for all accounts. A job that finds it taken ends at once,
// so that erasing never holds all of the workers that the sweeps need too.
func (s *Service) erase(ctx context.Context, ids []fitness.UserID, revoke Revoke, patience time.Duration) error {
	held, err := lease.Desk{DB: s.db, Now: s.now}.Await(ctx, "erase accounts", patience)
	if err != nil || held == nil {
		return err
	}
	defer held.Release(ctx)
	closed, failure := s.db.ClosedUsers(ctx)
	var emptied []fitness.UserID
	for _, id := range closed {
		if !slices.Contains(ids, id) {
			continue
		}
		// While the credentials are still there, so that a crash cannot skip it.
		err := revoke(ctx, id)
		if err == nil {
			err = s.db.EraseUserRows(ctx, id)
		}
		if failure = errors.Join(failure, err); err == nil {
			emptied = append(emptied, id)
		}
	}
	return errors.Join(failure, s.dropEmptied(ctx, emptied))
}

// dropEmptied scrubs once for all, since that reads the whole of a SQLite file.
// Their rows of users go after it, so that a crash cannot skip it.
func (s *Service) dropEmptied(ctx context.Context, ids []fitness.UserID) error {
	if len(ids) == 0 {
		return nil
	}
	err := s.db.Scrub(ctx)
	if err != nil {
		return err
	}
	for _, id := range ids {
		err = errors.Join(err, s.db.DeleteUser(ctx, id))
	}
	return errors.Join(err, s.db.EmptyJournal(ctx))
}

// Closed lists the accounts that are closed and not yet erased.
func (s *Service) Closed(ctx context.Context) ([]fitness.UserID, error) { return s.db.ClosedUsers(ctx) }

// EraseDue closes the accounts whose notice has run out, and erases all closed
// accounts unless another process is erasing. Run it every minute.
func (s *Service) EraseDue(ctx context.Context, revoke Revoke) error {
	failure := s.closeOverdue(ctx)
	closed, err := s.db.ClosedUsers(ctx)
	if len(closed) > 0 {
		err = s.erase(ctx, closed, revoke, 0)
	}
	return errors.Join(failure, err)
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
