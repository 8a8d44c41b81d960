package store

import (
	"context"
	"fmt"

	"github.com/musette/musette/internal/fitness"
)

// CloseUser begins a deletion. Once it commits the user is not found, their
// history takes no write, and their address and identities are free for a new
// account. EraseUserRows and DeleteUser do the rest.
func (s *Store) CloseUser(ctx context.Context, user User) error {
	return s.Transaction(ctx, func(tx *Store) error {
		if err := tx.LockHistory(ctx, user.ID); err != nil {
			return err
		}
		// No allowlist entry covers an address without an "@".
		err := tx.write(ctx).Exec(`UPDATE users SET deleting = TRUE, disabled = TRUE, admin = FALSE, delete_at = NULL,
			email = ?, password_hash = '', timezone = 'UTC' WHERE id = ?`, fmt.Sprint("deleted ", user.ID), user.ID).Error
		if err != nil {
			return err
		}
		for _, statement := range []string{
			"DELETE FROM allowlist WHERE entry = @email",
			"DELETE FROM links WHERE email = @email",
			"DELETE FROM access_requests WHERE email = @email",
			"DELETE FROM newcomers WHERE email = @email OR (issuer, subject) IN (SELECT issuer, subject FROM identities WHERE user_id = @id)",
			"DELETE FROM identities WHERE user_id = @id",
			"DELETE FROM known_networks WHERE user_id = @id",
			"UPDATE admin_actions SET address = '' WHERE address = @email",
			"UPDATE admin_actions SET member_id = NULL WHERE member_id = @id",
			"UPDATE admin_actions SET admin_id = NULL WHERE admin_id = @id",
			"UPDATE account_events SET admin_id = NULL WHERE admin_id = @id",
		} {
			if err := tx.write(ctx).Exec(statement, map[string]any{"id": user.ID, "email": user.Email}).Error; err != nil {
				return err
			}
		}
		return nil
	})
}

// ClosedUsers lists the users whose deletion has begun.
func (s *Store) ClosedUsers(ctx context.Context) (users []fitness.UserID, err error) {
	err = s.read(ctx).Raw("SELECT id FROM users WHERE deleting ORDER BY id").Scan(&users).Error
	return users, err
}

// userRows lists what a user has, in the order of deleting. A step is sized for
// the table's rows together with those that cascade from them.
func userRows() []deletion {
	const own, ofImports = "user_id = ?", "import_id IN (SELECT id FROM imports WHERE user_id = ?)"
	rows := []deletion{
		// First what would start work again, and then the leases of running work,
		// which fails at its next write. A lease's name has its user's id as a word.
		{"derive_states", 1, own},
		{"leases", pruneStep, `name || ' ' LIKE '% ' || (SELECT CAST(id AS TEXT) FROM users WHERE id = ?) || ' %'`},
		{"leases", pruneStep, "name IN (SELECT 'import ' || id FROM imports WHERE user_id = ?)"},
		{"leases", pruneStep, "name IN (SELECT 'credentials ' || id FROM connections WHERE user_id = ?)"},
		{"connections", pruneStep, own},
		{"import_chunks", 4, ofImports},
		{"import_files", pruneStep, ofImports},
		{"restored_rows", pruneStep, own},
		{"imports", 100, own},
		{"downloads", 1, own},
		{"originals", 8, own},
		{"recordings", 16, own},
		{"activities", 50, own},
		{"health_parts", 100, own},
		{"vendor_items", 50, own},
		{"coach_records", 100, own},
		{"calls", pruneStep, own},
		{"issuer_grants", pruneStep, own},
		{"grants", 10, own},
	}
	for _, table := range []string{
		"edits", "thresholds", "derived_thresholds", "excluded_readings", "source_preferences", "dirty_days", "metric_days",
		"nights", "health_coverage", "activity_summaries", "vendor_thresholds", "vendor_facts", "connection_attempts",
		"usage_days", "account_events", "sign_ins", "sign_in_trips", "identity_claims", "counters",
	} {
		rows = append(rows, deletion{table, pruneStep, own})
	}
	return append(rows, deletion{"river_job", pruneStep, "CAST(args ->> 'user' AS BIGINT) = ?"})
}

// EraseUserRows deletes all of a closed user but their row of users, a little
// at a time. It may be stopped anywhere and called again.
func (s *Store) EraseUserRows(ctx context.Context, id fitness.UserID) error {
	return s.deleteEach(ctx, userRows(), id)
}

// DeleteUser deletes a user and, by cascade in one transaction, every row of
// theirs. After EraseUserRows that is only what a request under way has added.
func (s *Store) DeleteUser(ctx context.Context, id fitness.UserID) error {
	return s.Transaction(ctx, func(tx *Store) error {
		// Else the cascade could deadlock with an import that is saving.
		if err := tx.Serialize(ctx, historyLock(id)); err != nil {
			return err
		}
		return mustChange(tx.write(ctx).Exec("DELETE FROM users WHERE id = ?", id), noSuchUser)
	})
}
