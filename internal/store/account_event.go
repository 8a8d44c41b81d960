package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// AccountEvent is something that was done to an account.
type AccountEvent struct {
	ID           int64
	At           time.Time
	Kind, Detail string
	// Admin is the address of the admin who acted, while they have an account.
	Admin string
}

// AddAccountEvent adds to a user's events. admin is nil unless one acted.
func (s *Store) AddAccountEvent(ctx context.Context, user fitness.UserID, admin *fitness.UserID, at time.Time, kind, detail string) error {
	return s.write(ctx).Exec("INSERT INTO account_events (user_id, admin_id, at, kind, detail) VALUES (?, ?, ?, ?, ?)",
		user, admin, at, kind, detail).Error
}

// AccountEvents returns a user's events with ids below before, the newest first.
func (s *Store) AccountEvents(ctx context.Context, user fitness.UserID, before int64, limit int) (events []AccountEvent, err error) {
	err = s.read(ctx).Raw(`SELECT e.id, e.at, e.kind, e.detail, coalesce(a.email, '') AS admin
		FROM account_events e LEFT JOIN users a ON a.id = e.admin_id
		WHERE e.user_id = ? AND e.id < ? ORDER BY e.id DESC LIMIT ?`, user, before, limit).Scan(&events).Error
	return events, err
}

// HasAccountEvent reports whether a user's log holds an event of this kind.
func (s *Store) HasAccountEvent(ctx context.Context, user fitness.UserID, kind string) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM account_events WHERE user_id = ? AND kind = ?)", user, kind).Row().Scan(&found)
	return found, err
}
