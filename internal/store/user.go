package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/musette/musette/internal/fitness"
)

// User is a row of users.
type User struct {
	ID           fitness.UserID
	Email        string
	PasswordHash string
	Admin        bool
	Disabled     bool
	Timezone     string
	Units        string
	DailyQuota   int
	CreatedAt    time.Time
	// Removed says that an admin has removed the user, whatever the allowlist says.
	Removed bool
	// DeleteAt is set for a user who has been given notice.
	DeleteAt *time.Time
	// Allowed says whether the allowlist covers the address. It is only read.
	Allowed bool `gorm:"-"`
}

// userColumns selects a User from "users u", in the order of its fields.
const userColumns = `u.id, u.email, u.password_hash, u.admin, u.disabled, u.timezone, u.units, u.daily_quota, u.created_at,
	u.removed, u.delete_at, (EXISTS (SELECT 1 FROM allowlist WHERE entry = u.email) OR EXISTS (SELECT 1 FROM allowlist WHERE entry = u.email_domain))`

func (u *User) fields() []any {
	return []any{&u.ID, &u.Email, &u.PasswordHash, &u.Admin, &u.Disabled, &u.Timezone, &u.Units, &u.DailyQuota, &u.CreatedAt, &u.Removed, &u.DeleteAt, &u.Allowed}
}

const noSuchUser = "There is no such user."

// mustChange returns a NotFound error with this message if a write met no row.
func mustChange(result *gorm.DB, message string) error {
	if result.Error == nil && result.RowsAffected == 0 {
		return fitness.Errorf(fitness.NotFound, "%s", message)
	}
	return result.Error
}

// CreateUser adds a user and sets its ID. A taken address is a Conflict.
func (s *Store) CreateUser(ctx context.Context, user *User) error {
	err := s.write(ctx).Create(user).Error
	if isDuplicate(err) {
		return fitness.Errorf(fitness.Conflict, "%s already has an account.", user.Email)
	}
	return err
}

// User returns the user with this id, unless their account is closed.
func (s *Store) User(ctx context.Context, id fitness.UserID) (user User, err error) {
	err = scanFields(s.read(ctx).Raw("SELECT "+userColumns+" FROM users u WHERE u.id = ? AND NOT u.deleting", id), noSuchUser, user.fields()...)
	return user, err
}

// UserByEmail returns the user with this normalised address.
func (s *Store) UserByEmail(ctx context.Context, email string) (user User, err error) {
	err = scanFields(s.read(ctx).Raw("SELECT "+userColumns+" FROM users u WHERE u.email = ?", email), noSuchUser, user.fields()...)
	return user, err
}

// Users returns every user whose account is not closed, by address.
func (s *Store) Users(ctx context.Context) ([]User, error) {
	return scanEach(s.read(ctx).Raw("SELECT "+userColumns+" FROM users u WHERE NOT u.deleting ORDER BY u.email"), (*User).fields)
}

// HasUsers reports whether there is any user.
func (s *Store) HasUsers(ctx context.Context) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM users)").Row().Scan(&found)
	return found, err
}

// HasActiveAdmin reports whether any admin is enabled and allowlisted.
func (s *Store) HasActiveAdmin(ctx context.Context) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM active_users WHERE admin)").Row().Scan(&found)
	return found, err
}

// SetUserPassword saves a password's hash.
func (s *Store) SetUserPassword(ctx context.Context, id fitness.UserID, hash string) error {
	return mustChange(s.write(ctx).Exec("UPDATE users SET password_hash = ? WHERE id = ?", hash, id), noSuchUser)
}

// SetUserSettings saves what users choose for themselves.
func (s *Store) SetUserSettings(ctx context.Context, id fitness.UserID, timezone, units string) error {
	return mustChange(s.write(ctx).Exec("UPDATE users SET timezone = ?, units = ? WHERE id = ?", timezone, units, id), noSuchUser)
}

// SetUserStanding saves what admins choose: Admin, Disabled, Removed and DailyQuota.
func (s *Store) SetUserStanding(ctx context.Context, user User) error {
	return mustChange(s.write(ctx).Exec("UPDATE users SET admin = ?, disabled = ?, removed = ?, daily_quota = ? WHERE id = ?",
		user.Admin, user.Disabled, user.Removed, user.DailyQuota, user.ID), noSuchUser)
}
