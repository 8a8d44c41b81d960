// Package accounttest sets up accounts for tests.
package accounttest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Password is that of the users that User and Admin add.
const Password = "three unrelated words"

// New returns a Service that hashes passwords cheaply.
func New(db *store.Store, now func() time.Time) *account.Service {
	return account.New(db, now, account.WithPasswordCost(account.PasswordCost{MemoryKiB: 8, Passes: 1}))
}

// Add adds a user as described.
func Add(t testing.TB, accounts *account.Service, n account.NewUser) account.User {
	t.Helper()
	user, _, err := accounts.AddUser(t.Context(), n)
	if err != nil {
		t.Fatal(err)
	}
	return user
}

// User adds a user in UTC with Password and the default quota.
func User(t testing.TB, accounts *account.Service, email string) account.User {
	t.Helper()
	return Add(t, accounts, account.NewUser{Email: email, Password: Password})
}

// Admin is User with the admin role.
func Admin(t testing.TB, accounts *account.Service, email string) account.User {
	t.Helper()
	return Add(t, accounts, account.NewUser{Email: email, Password: Password, Admin: true})
}

// Key returns a new key of the user.
func Key(t testing.TB, accounts *account.Service, user account.User, access account.Access) string {
	t.Helper()
	_, key, err := accounts.CreateKey(t.Context(), user, account.NewKey{Name: "Test key", Access: access})
	if err != nil {
		t.Fatal(err)
	}
	return key
}

// Caller returns the caller of a new key of the user.
func Caller(t testing.TB, accounts *account.Service, user account.User, access account.Access) account.Caller {
	t.Helper()
	caller, err := accounts.Authenticate(t.Context(), Key(t, accounts, user, access))
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

// Delete deletes an account as the operator would, but tells no vendor.
func Delete(t testing.TB, accounts *account.Service, user fitness.UserID) {
	t.Helper()
	if err := errors.Join(accounts.CloseByCommand(t.Context(), user), accounts.Erase(t.Context(), user, NoVendors)); err != nil {
		t.Fatal(err)
	}
}

// NoVendors is the account.Revoke of a test without connections.
func NoVendors(context.Context, fitness.UserID) error { return nil }
