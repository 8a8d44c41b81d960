package account

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// NoticeDays is how long a removed member has to export or delete their data.
const NoticeDays = 30

// RemoveMember ends a user's sign-ins, keys, feeds and links, and takes their
// address's own entry off the allowlist. For NoticeDays they can sign in to
// export or delete their data, even if they were disabled; then it is deleted.
func (s *Service) RemoveMember(ctx context.Context, admin User, id fitness.UserID) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		row, err := tx.User(ctx, id)
		if err != nil {
			return err
		}
		row.Removed, row.Disabled = true, false
		if err := tx.SetUserStanding(ctx, row); err != nil {
			return err
		}
		if _, err := tx.Disallow(ctx, row.Email); err != nil {
			return err
		}
		return s.giveNotice(ctx, tx, id, &admin.ID)
	})
}

// Readmit lets a user who is removed or off the allowlist back in, which
// cancels their deletion. What ended with their removal stays ended.
func (s *Service) Readmit(ctx context.Context, admin User, id fitness.UserID) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		row, err := tx.User(ctx, id)
		if err != nil || row.Allowed && !row.Removed {
			return err
		}
		if err := s.cover(ctx, tx, row.Email, false); err != nil {
			return err
		}
		return s.readmit(ctx, tx, admin, row)
	})
}

func (s *Service) readmit(ctx context.Context, tx *store.Store, admin User, row store.User) error {
	row.Removed = false
	if err := tx.SetUserStanding(ctx, row); err != nil {
		return err
	}
	return s.note(ctx, tx, row.ID, &admin.ID, Readmitted, "")
}

// giveNotice sets the date of a leaving user who has none, and ends their
// sign-ins. admin is nil when their own sign-in starts the days.
func (s *Service) giveNotice(ctx context.Context, tx *store.Store, id fitness.UserID, admin *fitness.UserID) error {
	if set, err := tx.ScheduleDeletion(ctx, id, s.now().Add(NoticeDays*day)); err != nil || !set {
		return err
	}
	if err := tx.DeleteSignIns(ctx, id, 0); err != nil {
		return err
	}
	return s.note(ctx, tx, id, admin, MemberRemoved, "")
}

// giveNoticeToBarred gives notice to each of wereActive who no longer is.
func (s *Service) giveNoticeToBarred(ctx context.Context, tx *store.Store, admin User, wereActive []fitness.UserID) error {
	active, err := tx.ActiveUsers(ctx)
	for i := 0; i < len(wereActive) && err == nil; i++ {
		if _, still := slices.BinarySearch(active, wereActive[i]); !still {
			err = s.giveNotice(ctx, tx, wereActive[i], &admin.ID)
		}
	}
	return err
}

// settle brings dates and credentials in line with who may get in. Disabling
// cancels a deletion too, since it keeps the user from exporting.
func (s *Service) settle(ctx context.Context, tx *store.Store) error {
	spared, err := tx.CancelDeletions(ctx)
	for i := 0; i < len(spared) && err == nil; i++ {
		err = s.note(ctx, tx, spared[i], nil, DeletionCancelled, "")
	}
	if err != nil {
		return err
	}
	return tx.EndBarredCredentials(ctx, s.now())
}

// enteringUser is activeUser for what a leaving user may do too.
func (s *Service) enteringUser(ctx context.Context, tx *store.Store, id fitness.UserID) (store.User, error) {
	row, err := tx.User(ctx, id)
	if err == nil && row.Disabled {
		err = fitness.Errorf(fitness.Forbidden, "%s is disabled. An admin must let them back in first.", row.Email)
	}
	return row, err
}
