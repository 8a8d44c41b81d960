package account_test

import (
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/store"
)

func (s server) pruneAt(elapsed time.Duration) {
	s.t.Helper()
	s.elapsed.Store(int64(elapsed))
	ok(s.t, s.Prune(s.t.Context()))
}

func TestEachThingIsKeptForItsPeriodAndNoLonger(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	must(s.StartTrip(ctx, account.NewTrip{Browser: "browser"}, home))
	must(s.db.TakeLease(ctx, "derive 2", "killed", start, 0))
	for _, state := range []store.ImportState{store.ImportDone, store.ImportFailed, store.ImportUndone} {
		ok(t, s.db.CreateImport(ctx, store.Import{ID: string(state), UserID: athlete.ID, State: state, CreatedAt: start, TouchedAt: start}))
		ok(t, s.db.SaveImportFiles(ctx, []store.ImportFile{{UserID: athlete.ID, ImportID: string(state), Path: "ride.fit"}}))
	}
	s.key(athlete)
	ok(t, errOf2(s.CreateKey(ctx, athlete, account.NewKey{Name: "Brief", Access: account.PresetRead(), ExpiresAt: new(start.Add(day))})))
	ok(t, s.linkProvider(athlete, proofOf("1", athlete.Email)))
	ok(t, s.SetQuota(ctx, admin, athlete.ID, account.Unlimited))

	for _, c := range []struct {
		period time.Duration
		left   map[string]int
	}{
		{account.TripLifetime, map[string]int{"sign_in_trips": 0}},
		{day, map[string]int{"leases": 0}},
		{90 * day, map[string]int{"imports": 2, "import_files": 2}},
		{91 * day, map[string]int{"grants": 1}},
		// That a provider was linked decides what a reset link does.
		{365 * day, map[string]int{"admin_actions": 0, "account_events": 1}},
	} {
		s.pruneAt(c.period - time.Second)
		for table, left := range c.left {
			if s.count(table) <= left {
				t.Errorf("%s was pruned before %s", table, c.period)
			}
		}
		s.pruneAt(c.period + time.Second)
		for table, left := range c.left {
			if got := s.count(table); got != left {
				t.Errorf("%s has %d rows after %s, want %d", table, got, c.period, left)
			}
		}
	}
}

func TestAnExpiredInvitationTakesItsEntryAlong(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	s.invite(admin, "late@example.org")
	s.invite(admin, "listed@example.org")
	ok(t, s.Allow(ctx, admin, "listed@example.org"))
	ok(t, errOf2(s.UseLink(ctx, s.invite(admin, "joined@example.org"), account.Join{Password: password}, home)))
	s.pruneAt(account.InvitationLifetime - time.Second)
	equal(t, len(s.entries(admin)), 5)
	s.pruneAt(account.InvitationLifetime)
	equal(t, s.entries(admin), []string{"admin@example.com 1", "athlete@example.com 1", "joined@example.org 1", "listed@example.org 0"})
}
