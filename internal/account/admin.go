package account

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// requireAdmin asks the database, since the role may have changed since admin was read.
func (s *Service) requireAdmin(ctx context.Context, db *store.Store, admin User) error {
	row, err := db.User(ctx, admin.ID)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return err
	}
	if err != nil || !row.Admin || !s.userOf(row).Active() {
		return fitness.Errorf(fitness.Forbidden, "Only an admin can do that.")
	}
	return nil
}

// administer runs an admin's change. It undoes one that leaves no admin who can
// get in, and ends the credentials of everyone whom the change bars.
func (s *Service) administer(ctx context.Context, admin User, work func(tx *store.Store) error) error {
	return s.change(ctx, func(tx *store.Store) error {
		if err := s.requireAdmin(ctx, tx, admin); err != nil {
			return err
		}
		// Also first, lest work revive someone who was barred by editing the database.
		if err := s.settle(ctx, tx); err != nil {
			return err
		}
		if err := work(tx); err != nil {
			return err
		}
		if err := requireAnAdmin(ctx, tx); err != nil {
			return err
		}
		return s.settle(ctx, tx)
	})
}

func requireAnAdmin(ctx context.Context, tx *store.Store) error {
	remains, err := tx.HasActiveAdmin(ctx)
	if err == nil && !remains {
		err = fitness.Errorf(fitness.Conflict, "That would leave no admin who can sign in. Make someone else an admin first.")
	}
	return err
}

// AllowlistEntry is an address, or "@" and a domain, that may have an account.
type AllowlistEntry = store.AllowlistEntry

// Allowlist lists the entries in alphabetical order.
func (s *Service) Allowlist(ctx context.Context, admin User) ([]AllowlistEntry, error) {
	if err := s.requireAdmin(ctx, s.db, admin); err != nil {
		return nil, err
	}
	return s.db.Allowlist(ctx)
}

// Allow adds an address, or a domain ("example.com" or "@example.com") without
// its subdomains. A removed member's own address lets them back in, and their
// domain does not. Its field error names "entry".
func (s *Service) Allow(ctx context.Context, admin User, entry string) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		entry, err := normalizeEntry(entry)
		if err != nil {
			return err
		}
		if err := tx.Allow(ctx, entry, false, s.now()); err != nil {
			return err
		}
		if err := s.noteAction(ctx, tx, admin, entryAllowed, entry, ""); err != nil {
			return err
		}
		row, err := tx.UserByEmail(ctx, entry)
		if fitness.Is(err, fitness.NotFound) || err == nil && !row.Removed {
			return nil
		}
		if err != nil {
			return err
		}
		return s.readmit(ctx, tx, admin, row)
	})
}

// Disallow removes an entry. Whoever no other entry covers loses their sign-ins,
// keys and links for good and, unless disabled, is given notice as by RemoveMember.
func (s *Service) Disallow(ctx context.Context, admin User, entry string) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		entry, err := normalizeEntry(entry)
		if err != nil {
			return err
		}
		wereActive, err := tx.ActiveUsers(ctx)
		if err != nil {
			return err
		}
		found, err := tx.Disallow(ctx, entry)
		if err == nil && !found {
			err = fitness.Errorf(fitness.NotFound, "%s is not on the allowlist.", entry)
		}
		if err == nil {
			err = s.noteAction(ctx, tx, admin, entryDisallowed, entry, "")
		}
		if err != nil {
			return err
		}
		return s.giveNoticeToBarred(ctx, tx, admin, wereActive)
	})
}

// Member is a user as admins see them: with counts of calls, and nothing about
// what was called.
type Member struct {
	User User
	// Quota holds today's calls.
	Quota Quota
	// RecentCalls is the calls of the last UsageDays days.
	RecentCalls int
	// Linked says that the user has an identity at a provider or the outside issuer.
	Linked bool
}

// Members lists every user, by address.
func (s *Service) Members(ctx context.Context, admin User) ([]Member, error) {
	if err := s.requireAdmin(ctx, s.db, admin); err != nil {
		return nil, err
	}
	rows, err := s.db.Users(ctx)
	if err != nil {
		return nil, err
	}
	policy, err := s.db.Policy(ctx)
	if err != nil {
		return nil, err
	}
	today := fitness.DateOf(s.now())
	used, err := s.db.UsageByUser(ctx, today, today)
	if err != nil {
		return nil, err
	}
	recent, err := s.db.UsageByUser(ctx, today-UsageDays+1, today)
	if err != nil {
		return nil, err
	}
	linked, err := s.db.UsersWithIdentities(ctx)
	if err != nil {
		return nil, err
	}
	members := make([]Member, len(rows))
	for i, row := range rows {
		user := s.userOf(row)
		members[i] = Member{User: user, Quota: quotaOf(user, policy, today, used[row.ID]), RecentCalls: recent[row.ID]}
		_, members[i].Linked = slices.BinarySearch(linked, row.ID)
	}
	return members, nil
}

// SetAdmin gives or takes the admin role. Taking it also ends the open links
// that the user made.
func (s *Service) SetAdmin(ctx context.Context, admin User, id fitness.UserID, isAdmin bool) error {
	event := RoleTaken
	if isAdmin {
		event = RoleGiven
	}
	return s.setStanding(ctx, admin, id, event, "", func(row *store.User) error {
		row.Admin = isAdmin
		return nil
	})
}

// SetDisabled disables or enables a user. Disabling ends their sign-ins, keys
// and links for good; their data stays.
func (s *Service) SetDisabled(ctx context.Context, admin User, id fitness.UserID, disabled bool) error {
	event := AccountEnabled
	if disabled {
		event = AccountDisabled
	}
	return s.setStanding(ctx, admin, id, event, "", func(row *store.User) error {
		row.Disabled = disabled
		return nil
	})
}

// SetQuota sets a user's daily quota.
func (s *Service) SetQuota(ctx context.Context, admin User, id fitness.UserID, quota DailyQuota) error {
	return s.setStanding(ctx, admin, id, QuotaChanged, quota.String(), func(row *store.User) error {
		row.DailyQuota = int(quota)
		return quota.validate()
	})
}

// setStanding edits a user and, if that changes anything, tells them in their log.
func (s *Service) setStanding(ctx context.Context, admin User, id fitness.UserID, event EventKind, detail string, edit func(*store.User) error) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		before, err := tx.User(ctx, id)
		if err != nil {
			return err
		}
		after := before
		if err := edit(&after); err != nil || after == before {
			return err
		}
		if err := tx.SetUserStanding(ctx, after); err != nil {
			return err
		}
		return s.note(ctx, tx, id, &admin.ID, event, detail)
	})
}

// Policy is what admins set for the whole server.
type Policy = store.Policy

// Policy returns the server's policy. Any user may see it, to learn what their keys can do.
func (s *Service) Policy(ctx context.Context) (Policy, error) { return s.db.Policy(ctx) }

// SetPolicy saves the policy, which holds from the next request. Its field
// errors name "default_quota" and "calls_per_minute".
func (s *Service) SetPolicy(ctx context.Context, admin User, policy Policy) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		if policy.DefaultQuota < 1 || policy.DefaultQuota > MaxDailyQuota {
			return fitness.FieldErrorf("default_quota", "Enter a number of calls a day from 1 to %d.", MaxDailyQuota)
		}
		if policy.CallsPerMinute < 1 || policy.CallsPerMinute > MaxCallsPerMinute {
			return fitness.FieldErrorf("calls_per_minute", "Enter a number of calls a minute from 1 to %d.", MaxCallsPerMinute)
		}
		if err := s.noteAction(ctx, tx, admin, settingsChanged, "", describePolicy(policy)); err != nil {
			return err
		}
		return tx.SetPolicy(ctx, policy)
	})
}
