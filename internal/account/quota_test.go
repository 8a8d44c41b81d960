package account_test

import (
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
)

func (s server) callerWith(email string, quota account.DailyQuota) account.Caller {
	return s.caller(accounttest.Add(s.t, s.Service, account.NewUser{Email: email, DailyQuota: quota, Timezone: "America/New_York"}))
}

func (s server) used(caller account.Caller) int {
	return must(s.Quota(s.t.Context(), caller.User)).Used
}

func (s server) limitRate(admin account.User, perMinute int) {
	ok(s.t, s.SetPolicy(s.t.Context(), admin, account.Policy{DefaultQuota: 1000, CallsPerMinute: perMinute}))
}

func TestQuotaIsExactAcrossReplicas(t *testing.T) {
	s := newServer(t)
	replicas := []server{s, s.replica()}
	callers := []account.Caller{s.callerWith("a@example.com", 70), s.callerWith("b@example.com", 70), s.callerWith("c@example.com", 70)}
	codes := together(120, func(i int) error {
		// Each goes through the users in another order, to provoke a deadlock.
		var last error
		for j := range 6 {
			replica, caller := replicas[i%2], callers[(i+j*(1+i/2%2))%3]
			if last = replica.Spend(t.Context(), caller); last == nil {
				last = replica.Record(t.Context(), caller, account.Call{Tool: "list_activities", Outcome: account.OutcomeOK})
			}
			if last != nil && !fitness.Is(last, fitness.QuotaExceeded) {
				return last
			}
		}
		return nil
	})
	equal(t, codes, map[fitness.Code]int{"ok": 120})
	equal(t, s.count("calls"), 3*70)
	for _, caller := range callers {
		equal(t, s.used(caller), 70)
	}
}

func TestQuotaIsSharedByKeysAndEndsAtMidnightUTC(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	first := s.callerWith("athlete@example.com", 2)
	second := s.caller(first.User)
	ok(t, s.Spend(ctx, first))
	ok(t, s.Spend(ctx, second))

	err := s.Spend(ctx, first)
	limited(t, err, fitness.QuotaExceeded, 12*time.Hour)
	if text := err.Error(); !strings.Contains(text, "20:00 on 2026-03-10 (America/New_York)") || strings.Contains(text, "minute") {
		t.Errorf("message: %s", text)
	}
	equal(t, must(s.Quota(ctx, first.User)), account.Quota{Used: 2, Limit: 2, ResetsAt: start.Add(12 * time.Hour)})

	s.advance(12*time.Hour - time.Millisecond)
	limited(t, s.Spend(ctx, second), fitness.QuotaExceeded, time.Second)
	s.advance(time.Millisecond)
	equal(t, s.used(first), 0)
	ok(t, s.Spend(ctx, second))
	equal(t, must(s.Quota(ctx, first.User)), account.Quota{Used: 1, Limit: 2, ResetsAt: start.Add(36 * time.Hour)})
}

func TestAMinutesCallsMayComeAtOnce(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	replicas := []server{s, s.replica()}
	caller := s.callerWith("athlete@example.com", account.DefaultQuota)
	burst := func(i int) error { return replicas[i%2].Spend(ctx, caller) }
	equal(t, together(320, burst), map[fitness.Code]int{"ok": 300, fitness.RateLimited: 20})
	equal(t, must(s.Quota(ctx, caller.User)), account.Quota{Used: 300, Limit: 1000, ResetsAt: start.Add(12 * time.Hour)})

	err := s.Spend(ctx, caller)
	limited(t, err, fitness.RateLimited, time.Second)
	if text := err.Error(); !strings.Contains(text, "300 a minute") || strings.Contains(text, "quota") {
		t.Errorf("message: %s", text)
	}
	s.advance(time.Second)
	equal(t, together(8, burst), map[fitness.Code]int{"ok": 5, fitness.RateLimited: 3})
	s.advance(time.Hour)
	equal(t, together(320, burst), map[fitness.Code]int{"ok": 300, fitness.RateLimited: 20})
}

func TestRateLimitHoldsOverMidnightAndClockChanges(t *testing.T) {
	s, admin, athlete := newClub(t)
	s.limitRate(admin, 7) // Does not divide a minute.
	caller := s.caller(athlete)
	s.advance(12*time.Hour - time.Second)
	equal(t, together(9, func(int) error { return s.Spend(t.Context(), caller) }), map[fitness.Code]int{"ok": 7, fitness.RateLimited: 2})
	s.advance(2 * time.Second)
	limited(t, s.Spend(t.Context(), caller), fitness.RateLimited, 7*time.Second)

	s.advance(-time.Hour)
	limited(t, s.Spend(t.Context(), caller), fitness.RateLimited, 9*time.Second)
	s.advance(9 * time.Second)
	ok(t, s.Spend(t.Context(), caller))
}

func TestThrottleSpendsNoQuota(t *testing.T) {
	s, admin, athlete := newClub(t)
	s.limitRate(admin, 2)
	caller := s.caller(athlete)
	ok(t, s.Throttle(t.Context(), caller))
	ok(t, s.Throttle(t.Context(), caller))
	limited(t, s.Throttle(t.Context(), caller), fitness.RateLimited, 30*time.Second)
	limited(t, s.Spend(t.Context(), caller), fitness.RateLimited, 30*time.Second)
	equal(t, s.used(caller), 0)
}

func TestQuotaIsReportedFirstAndARefusalSpendsNothing(t *testing.T) {
	s, admin, _ := newClub(t)
	s.limitRate(admin, 2)
	caller, ctx := s.callerWith("b@example.com", 1), t.Context()
	ok(t, s.Spend(ctx, caller))
	for range 3 {
		refused(t, s.Spend(ctx, caller), fitness.QuotaExceeded)
	}
	ok(t, s.Throttle(ctx, caller)) // The second token was still there.
	refused(t, s.Spend(ctx, caller), fitness.QuotaExceeded)
	refused(t, s.Throttle(ctx, caller), fitness.QuotaExceeded)
	equal(t, s.used(caller), 1)
}

func TestUnlimitedCallsAreCounted(t *testing.T) {
	s, admin, _ := newClub(t)
	ok(t, s.SetPolicy(t.Context(), admin, account.Policy{DefaultQuota: 1, CallsPerMinute: 1}))
	caller := s.callerWith("b@example.com", account.Unlimited)
	equal(t, together(20, func(int) error { return s.Spend(t.Context(), caller) }), map[fitness.Code]int{"ok": 20})
	ok(t, s.Throttle(t.Context(), caller))
	equal(t, must(s.Quota(t.Context(), caller.User)), account.Quota{Used: 20, Unlimited: true, ResetsAt: start.Add(12 * time.Hour)})
}

func TestQuotaChangesHoldFromTheNextRequest(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, key := t.Context(), s.key(athlete)
	spend := func() error { return s.Spend(ctx, must(s.Authenticate(ctx, key))) }
	ok(t, s.SetPolicy(ctx, admin, account.Policy{DefaultQuota: 1, CallsPerMinute: 300}))
	ok(t, spend())
	refused(t, spend(), fitness.QuotaExceeded)
	ok(t, s.SetQuota(ctx, admin, athlete.ID, 2))
	ok(t, spend())
	refused(t, spend(), fitness.QuotaExceeded)
	ok(t, s.SetQuota(ctx, admin, athlete.ID, account.Unlimited))
	ok(t, spend())
	ok(t, s.SetQuota(ctx, admin, athlete.ID, account.DefaultQuota))
	refused(t, spend(), fitness.QuotaExceeded)
	equal(t, must(s.Quota(ctx, athlete)).Left(), 0)
	badField(t, s.SetQuota(ctx, admin, athlete.ID, -2), "quota")
}

func TestParseQuota(t *testing.T) {
	for text, want := range map[string]account.DailyQuota{"": account.DefaultQuota, "default": account.DefaultQuota, " Unlimited ": account.Unlimited, "25": 25} {
		equal(t, must(account.ParseQuota(text)), want)
		equal(t, must(account.ParseQuota(want.String())), want)
	}
	for _, text := range []string{"0", "-1", "1.5", "many", "1000000001", "99999999999999999999"} {
		badField(t, errOf(account.ParseQuota(text)), "quota")
	}
}
