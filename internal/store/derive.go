package store

import (
	"context"
	"strconv"

	"github.com/musette/musette/internal/fitness"
)

// Basis is what a user's activities are derived from.
type Basis struct {
	// Revision rises with every change to recordings and edits.
	Revision int64
	Timezone string
	// Rules is the version of the merge rules.
	Rules int
}

// LockHistory makes the transactions that change one user's history take turns.
func (s *Store) LockHistory(ctx context.Context, user fitness.UserID) error {
	return s.Serialize(ctx, "history "+strconv.FormatInt(int64(user), 10))
}

func (s *Store) markChanged(ctx context.Context, user fitness.UserID) error {
	return s.write(ctx).Exec(`INSERT INTO derive_states (user_id, revision, derived_revision, derived_timezone, derived_rules)
		VALUES (?, 1, 0, '', 0) ON CONFLICT (user_id) DO UPDATE SET revision = derive_states.revision + 1`, user).Error
}

const staleHistories = `FROM derive_states d JOIN users u ON u.id = d.user_id
	WHERE (d.revision <> d.derived_revision OR u.timezone <> d.derived_timezone OR d.derived_rules < ?)`

// StaleBasis reports whether a user's activities are out of date under these
// rules, and if so what to derive them from.
func (s *Store) StaleBasis(ctx context.Context, user fitness.UserID, rules int) (basis Basis, stale bool, err error) {
	result := s.read(ctx).Raw("SELECT d.revision, u.timezone "+staleHistories+" AND d.user_id = ?", rules, user).Scan(&basis)
	basis.Rules = rules
	return basis, result.RowsAffected > 0, result.Error
}

// StaleUsers lists the users whose activities are out of date under these rules.
func (s *Store) StaleUsers(ctx context.Context, rules int) (users []fitness.UserID, err error) {
	err = s.read(ctx).Raw("SELECT d.user_id "+staleHistories, rules).Scan(&users).Error
	return users, err
}

// MarkDerived records what a user's activities now reflect.
func (s *Store) MarkDerived(ctx context.Context, user fitness.UserID, basis Basis) error {
	return s.write(ctx).Exec("UPDATE derive_states SET derived_revision = ?, derived_timezone = ?, derived_rules = ? WHERE user_id = ?",
		basis.Revision, basis.Timezone, basis.Rules, user).Error
}
