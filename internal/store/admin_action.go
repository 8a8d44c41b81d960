package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// AdminAction is something that an admin, a command or the server did.
type AdminAction struct {
	ID          int64
	At          time.Time
	Actor, Kind string
	// AdminID and MemberID are only written. Admin is read as the admin's address,
	// and Address as the member's; each is empty once that account is deleted.
	AdminID, MemberID      *fitness.UserID
	Admin, Address, Detail string
}

// AddAdminAction adds to the admins' log.
func (s *Store) AddAdminAction(ctx context.Context, a AdminAction) error {
	return s.write(ctx).Exec("INSERT INTO admin_actions (at, actor, admin_id, kind, member_id, address, detail) VALUES (?, ?, ?, ?, ?, ?, ?)",
		a.At, a.Actor, a.AdminID, a.Kind, a.MemberID, a.Address, a.Detail).Error
}

// AdminActions returns the actions with ids below before, the newest first.
func (s *Store) AdminActions(ctx context.Context, before int64, limit int) ([]AdminAction, error) {
	query := s.read(ctx).Raw(`SELECT a.id, a.at, a.actor, a.kind, coalesce(u.email, ''), coalesce(m.email, a.address), a.detail
		FROM admin_actions a LEFT JOIN users u ON u.id = a.admin_id LEFT JOIN users m ON m.id = a.member_id
		WHERE a.id < ? ORDER BY a.id DESC LIMIT ?`, before, limit)
	return scanEach(query, func(a *AdminAction) []any {
		return []any{&a.ID, &a.At, &a.Actor, &a.Kind, &a.Admin, &a.Address, &a.Detail}
	})
}
