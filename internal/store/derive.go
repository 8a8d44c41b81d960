package store

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Basis is what a user's activities are derived from.
type Basis struct {
	// Revision rises with every change to recordings, health data, edits and preferences.
	Revision int64
	Timezone string
	// Rules is the version of the merge rules.
	Rules int
	// Anew says that the zone or the rules have changed, so that no day stands.
	Anew bool
}

// LockHistory makes the transactions that change one user's history take turns.
// It is NotFound once the account is closed, so that nothing is written back.
func (s *Store) LockHistory(ctx context.Context, user fitness.UserID) error {
	if err := s.Serialize(ctx, historyLock(user)); err != nil {
		return err
	}
	return scanFields(s.read(ctx).Raw("SELECT id FROM users WHERE id = ? AND NOT deleting", user), noSuchUser, &user)
}

func historyLock(user fitness.UserID) string { return "history " + strconv.FormatInt(int64(user), 10) }

func (s *Store) markChanged(ctx context.Context, user fitness.UserID) error {
	return s.write(ctx).Exec(`INSERT INTO derive_states (user_id, revision, derived_revision, derived_timezone, derived_rules)
		VALUES (?, 1, 0, '', 0) ON CONFLICT (user_id) DO UPDATE SET revision = derive_states.revision + 1`, user).Error
}

const staleHistories = `FROM derive_states d JOIN users u ON u.id = d.user_id
	WHERE (d.revision <> d.derived_revision OR u.timezone <> d.derived_timezone OR d.derived_rules < ?
		OR NOT EXISTS (SELECT 1 FROM activity_summaries s WHERE s.user_id = d.user_id AND s.revision = d.derived_revision))`

// StaleBasis reports whether a user's activities are out of date under these
// rules, and if so what to derive them from.
func (s *Store) StaleBasis(ctx context.Context, user fitness.UserID, rules int) (basis Basis, stale bool, err error) {
	result := s.read(ctx).Raw("SELECT d.revision, u.timezone, (u.timezone <> d.derived_timezone OR d.derived_rules < ?) AS anew "+staleHistories+" AND d.user_id = ?", rules, rules, user).Scan(&basis)
	basis.Rules = rules
	return basis, result.RowsAffected > 0, result.Error
}

// StaleUsers lists the users whose activities are out of date under these rules,
// but for those with a running import, which derives at its end.
func (s *Store) StaleUsers(ctx context.Context, rules int) (users []fitness.UserID, err error) {
	err = s.read(ctx).Raw("SELECT d.user_id "+staleHistories+" AND d.user_id NOT IN (SELECT user_id FROM imports WHERE state = ?)", rules, ImportRunning).Scan(&users).Error
	return users, err
}

// MarkDerived records what a user's activities now reflect.
func (s *Store) MarkDerived(ctx context.Context, user fitness.UserID, basis Basis) error {
	if err := s.write(ctx).Exec("DELETE FROM dirty_days WHERE user_id = ? AND revision <= ?", user, basis.Revision).Error; err != nil {
		return err
	}
	return s.write(ctx).Exec("UPDATE derive_states SET derived_revision = ?, derived_timezone = ?, derived_rules = ? WHERE user_id = ?",
		basis.Revision, basis.Timezone, basis.Rules, user).Error
}

// DayRange is the days from one to another of one subject.
type DayRange struct {
	Subject        fitness.Subject
	FromDay, ToDay fitness.Date
}

// markDirty notes that parts of these days have changed.
func (s *Store) markDirty(ctx context.Context, user fitness.UserID, ranges []DayRange) error {
	if err := s.markChanged(ctx, user); err != nil {
		return err
	}
	for _, r := range joinRanges(ranges) {
		err := s.write(ctx).Exec(`INSERT INTO dirty_days (user_id, subject, from_day, to_day, revision)
			SELECT user_id, ?, ?, ?, revision FROM derive_states WHERE user_id = ?`, r.Subject, r.FromDay, r.ToDay, user).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// joinRanges sorts ranges and joins those of one subject that lie within a
// month of each other, which is cheaper to derive than many small ones.
func joinRanges(ranges []DayRange) []DayRange {
	slices.SortFunc(ranges, func(a, b DayRange) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.FromDay, b.FromDay))
	})
	var joined []DayRange
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && joined[last].Subject == r.Subject && r.FromDay <= joined[last].ToDay+31 {
			joined[last].ToDay = max(joined[last].ToDay, r.ToDay)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// DirtyDays lists the days whose parts have changed since they were derived;
// for a basis that is Anew, all days with parts as well.
func (s *Store) DirtyDays(ctx context.Context, user fitness.UserID, basis Basis) ([]DayRange, error) {
	var dirty, all []DayRange
	err := s.read(ctx).Raw("SELECT subject, from_day, to_day FROM dirty_days WHERE user_id = ?", user).Scan(&dirty).Error
	if err == nil && basis.Anew {
		all, err = s.daysWithParts(ctx, user)
	}
	return joinRanges(append(dirty, all...)), err
}

func (s *Store) daysWithParts(ctx context.Context, user fitness.UserID) (ranges []DayRange, err error) {
	err = s.read(ctx).Raw(`SELECT subject, MIN(day) AS from_day, MAX(day) AS to_day FROM health_parts
		WHERE user_id = ? GROUP BY subject, day / 365`, user).Scan(&ranges).Error
	return ranges, err
}

// Zone is the user's time zone.
func (s *Store) Zone(ctx context.Context, user fitness.UserID) (*time.Location, error) {
	var name string
	if err := s.read(ctx).Raw("SELECT timezone FROM users WHERE id = ?", user).Scan(&name).Error; err != nil {
		return nil, err
	}
	return time.LoadLocation(name)
}

// Widen returns the range with more days at both ends.
func (r DayRange) Widen(days fitness.Date) DayRange {
	return DayRange{r.Subject, r.FromDay - days, r.ToDay + days}
}
