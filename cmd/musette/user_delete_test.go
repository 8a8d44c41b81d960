package main

import (
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/store/storetest"
)

func TestUserDelete(t *testing.T) {
	i := newInstall(t)
	db := i.place.Open(t)
	accounts := accounttest.New(db, time.Now)
	accounttest.Admin(t, accounts, "admin@example.com")
	accounttest.User(t, accounts, userEmail)
	left := func() string {
		return strings.Join(storetest.Rows(t, db, "SELECT (SELECT count(*) FROM users), (SELECT count(*) FROM recordings)"), "")
	}
	i.run("import", userEmail, i.file("ride.fit", fittest.Workout{Seconds: 30}.Bytes(t)))

	i.fails("add --yes", "user", "delete", userEmail)
	i.fails("has no account", "user", "delete", "nobody@example.com", "--yes")
	i.fails("no admin", "user", "delete", "admin@example.com", "--yes")
	if got := left(); got != "2 1" {
		t.Fatalf("after refusals, users and recordings are %s", got)
	}
	i.run("user", "delete", userEmail, "--yes")
	if got := left(); got != "1 0" {
		t.Errorf("users and recordings are %s", got)
	}

	// A run that was killed after closing the account is finished by the next, or by a server.
	i.must(accounts.CloseByCommand(t.Context(), accounttest.User(t, accounts, userEmail).ID))
	i.run("user", "delete", userEmail, "--yes")
	if got := left(); got != "1 0" {
		t.Errorf("after the second run, users and recordings are %s", got)
	}
	i.must(accounts.CloseByCommand(t.Context(), accounttest.User(t, accounts, userEmail).ID))
	i.serve()
	for deadline := time.Now().Add(2 * time.Minute); left() != "1 0"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the server did not finish the deletion")
		}
	}
}
