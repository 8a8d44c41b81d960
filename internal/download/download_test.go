package download_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store/storetest"
)

func TestLinks(t *testing.T) {
	ctx, db, now := t.Context(), storetest.New(t), time.Date(2026, 6, 15, 10, 0, 0, 0, time.UTC)
	clock := func() time.Time { return now }
	accounts := accounttest.New(db, clock)
	downloads, admin := download.New(db, accounts, 10, clock), accounttest.Admin(t, accounts, "admin@example.com")
	needs := download.Needs{Toolset: account.Tymewear, Location: true}
	file := download.File{Name: "ride.fit", ContentType: "application/octet-stream", Content: []byte{0, 1, 2, 0xFF}}
	users := 0
	offer := func() (account.Caller, download.Link) {
		t.Helper()
		users++
		caller := accounttest.Caller(t, accounts, accounttest.User(t, accounts, fmt.Sprintf("u%d@example.com", users)), account.PresetEverything())
		link, err := downloads.Offer(ctx, caller, needs, file)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := downloads.Open(ctx, link.Token); err != nil || !cmp.Equal(got, file) {
			t.Fatalf("got %v, %v", got, err)
		}
		return caller, link
	}
	without := func(take func(*account.Access)) func(account.Caller) error {
		return func(c account.Caller) error {
			take(&c.Grant.Access)
			return accounts.SetAccess(ctx, c.User, c.Grant.ID, c.Grant.Access)
		}
	}
	_, unknown := downloads.Open(ctx, "msd_\x00unknown")

	for name, end := range map[string]func(account.Caller) error{
		"expired":     func(account.Caller) error { now = now.Add(download.Life); return nil },
		"revoked":     func(c account.Caller) error { return accounts.RevokeGrant(ctx, c.User, c.Grant.ID) },
		"disabled":    func(c account.Caller) error { return accounts.SetDisabled(ctx, admin, c.User.ID, true) },
		"removed":     func(c account.Caller) error { return accounts.RemoveMember(ctx, admin, c.User.ID) },
		"no raw":      without(func(a *account.Access) { a.Raw = false }),
		"no location": without(func(a *account.Access) { a.Location = false }),
		"no toolset":  without(func(a *account.Access) { a.Toolsets, a.Write = []account.Toolset{account.Core}, nil }),
	} {
		caller, link := offer()
		if err := end(caller); err != nil {
			t.Fatal(name, err)
		}
		if _, err := downloads.Open(ctx, link.Token); !fitness.Is(err, fitness.NotFound) || err.Error() != unknown.Error() {
			t.Errorf("%s: got %v", name, err)
		}
	}

	caller, link := offer()
	var inClear int
	if err := db.Pool().QueryRow("SELECT COUNT(*) FROM downloads WHERE token_hash = '" + link.Token + "'").Scan(&inClear); err != nil || inClear > 0 {
		t.Errorf("the token is stored as it is: %v", err)
	}
	for i, want := range []fitness.Code{"", fitness.RateLimited} {
		if _, err := downloads.Offer(ctx, caller, needs, file); (err != nil || want != "") && !fitness.Is(err, want) {
			t.Errorf("file %d: got %v, want %q", i+2, err, want)
		}
	}
	if _, err := downloads.Offer(ctx, caller, needs, download.File{Content: make([]byte, 11)}); !fitness.Is(err, fitness.TooLarge) {
		t.Errorf("got %v", err)
	}

	now = now.Add(download.Life / 2)
	later, link := offer()
	now = now.Add(download.Life / 2)
	if err := downloads.Prune(ctx); err != nil {
		t.Fatal(err)
	}
	for user, want := range map[fitness.UserID]int64{caller.User.ID: 0, later.User.ID: 4} {
		if held, err := db.DownloadBytes(ctx, user); err != nil || held != want {
			t.Errorf("after pruning %d bytes are held, want %d: %v", held, want, err)
		}
	}

	policy, err := accounts.Policy(ctx)
	if policy.RawOff = true; err == nil {
		err = accounts.SetPolicy(ctx, admin, policy)
	}
	if _, refused := downloads.Open(ctx, link.Token); err != nil || !fitness.Is(refused, fitness.NotFound) {
		t.Errorf("with raw data switched off: %v, %v", err, refused)
	}
}
