package account_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

func TestRecordAndConnect(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, caller := t.Context(), s.caller(athlete)
	connectedAt := func() *time.Time { return must(s.Grant(ctx, athlete, caller.Grant.ID)).ConnectedAt }

	ok(t, s.Record(ctx, caller, account.Call{Tool: "\x00\xff" + strings.Repeat("x", 5000), Outcome: string(fitness.NotFound)}))
	equal(t, connectedAt(), nil)
	for range 2 {
		s.advance(time.Minute)
		ok(t, s.Record(ctx, caller, account.Call{Tool: "get_activity", Duration: 1500 * time.Microsecond, Outcome: account.OutcomeOK}))
		equal(t, connectedAt(), new(start.Add(time.Minute)))
	}

	ok(t, s.RevokeGrant(ctx, athlete, caller.Grant.ID))
	calls := must(s.Calls(ctx, athlete, 0)).Items
	equal(t, calls[0], account.LoggedCall{
		ID: calls[0].ID, UserID: athlete.ID, GrantID: caller.Grant.ID, GrantName: "Test key", GrantRevoked: true,
		At: start.Add(2 * time.Minute), Tool: "get_activity", Duration: 1500 * time.Microsecond, Outcome: "ok",
	})
	equal(t, calls[2].Tool+" "+calls[2].Outcome, strings.Repeat("x", 79)+"… not_found")
	equal(t, len(must(s.Calls(ctx, admin, 0)).Items), 0)
	equal(t, s.used(caller), 0)
}

func TestLogsArePaged(t *testing.T) {
	s, _, athlete := newClub(t)
	ctx, caller := t.Context(), s.caller(athlete)
	var want []string
	for i := range 2 * account.PageSize {
		want = append([]string{fmt.Sprint(i)}, want...)
		ok(t, s.Record(ctx, caller, account.Call{Tool: want[0], Outcome: string(fitness.Invalid)}))
	}
	first := must(s.Calls(ctx, athlete, 0))
	last := must(s.Calls(ctx, athlete, first.Older))
	var got []string
	for _, call := range append(first.Items, last.Items...) {
		got = append(got, call.Tool)
	}
	equal(t, got, want)
	equal(t, last.Older, 0)

	for range account.PageSize {
		ok(t, s.NoteByCommand(ctx, athlete, account.ExportByCommand))
	}
	events := must(s.Events(ctx, athlete, 0))
	equal(t, events.Items[0], account.Event{ID: events.Items[0].ID, At: start, Kind: account.ExportByCommand, Text: "The operator exported your data by command."})
	equal(t, len(must(s.Events(ctx, athlete, events.Older)).Items), 2)
}

func TestUsageCounts(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, caller := t.Context(), s.caller(athlete)
	for _, step := range []struct {
		wait  time.Duration
		calls int
	}{{0, 5}, {day, 3}, {29 * day, 2}} {
		s.advance(step.wait)
		for range step.calls {
			ok(t, s.Spend(ctx, caller))
		}
	}
	want := make([]account.DayUsage, 30)
	for i := range want {
		want[i].Day = fitness.DateOf(start) + 1 + fitness.Date(i)
	}
	equal(t, must(s.CallsPerDay(ctx, admin)), want)
	want[0].Calls, want[29].Calls = 3, 2
	equal(t, must(s.CallsPerDay(ctx, athlete)), want)

	var got []string
	for _, m := range must(s.Members(ctx, admin)) {
		got = append(got, fmt.Sprintf("%s %d/%d %d", m.User.Email, m.Quota.Used, m.Quota.Limit, m.RecentCalls))
	}
	equal(t, got, []string{"admin@example.com 0/1000 0", "athlete@example.com 2/1000 5"})
	equal(t, must(s.Member(ctx, admin, athlete.ID)).RecentCalls, 5)
	refused(t, errOf(s.Member(ctx, admin, 999)), fitness.NotFound)
}

func TestPrune(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	fill := func(name string, calls int) {
		s.invite(admin, name+"@example.com")
		ok(t, s.try(athlete.Email, password, fmt.Sprintf("192.0.2.%d", calls%256)))
		caller := s.caller(athlete)
		ok(t, s.Spend(ctx, caller))
		codes := together(calls, func(int) error {
			return s.Record(ctx, caller, account.Call{Tool: name, Outcome: string(fitness.Invalid)})
		})
		equal(t, codes, map[fitness.Code]int{"ok": calls})
		ok(t, s.RevokeGrant(ctx, athlete, caller.Grant.ID))
	}
	key := s.key(athlete)
	fill("old", 1001) // More than one step of deleting.
	s.advance(account.LogRetention)
	ok(t, s.Prune(ctx))
	equal(t, s.count("calls"), 1001)

	s.advance(day)
	fill("new", 1)
	ok(t, s.Prune(ctx))
	for table, want := range map[string]int{"links": 1, "sign_ins": 1, "known_networks": 1, "counters": 2, "calls": 1, "usage_days": 1, "grants": 2} {
		if got := s.count(table); got != want {
			t.Errorf("%s has %d rows, want %d", table, got, want)
		}
	}
	must(s.Authenticate(ctx, key))
	s.advance(day)
	ok(t, s.Prune(ctx))
	equal(t, s.count("counters"), 0)
}
