package account

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// The highest limits that can be set.
const (
	MaxDailyQuota     = 1_000_000_000
	MaxCallsPerMinute = 100_000
)

// DailyQuota is a user's tool calls a day: a positive number, or one of the constants.
type DailyQuota int

const (
	// DefaultQuota follows the server's policy.
	DefaultQuota DailyQuota = 0
	// Unlimited also lifts the per-minute limit.
	Unlimited DailyQuota = -1
)

// ParseQuota reads a number, "unlimited", or "default", which "" also means.
func ParseQuota(text string) (DailyQuota, error) {
	switch text = strings.ToLower(strings.TrimSpace(text)); text {
	case "", "default":
		return DefaultQuota, nil
	case "unlimited":
		return Unlimited, nil
	}
	calls, err := strconv.Atoi(text)
	if err != nil || calls < 1 || calls > MaxDailyQuota {
		return 0, badQuota()
	}
	return DailyQuota(calls), nil
}

func badQuota() error {
	return fitness.FieldErrorf("quota", `A daily quota is a number of calls from 1 to %d, "unlimited" or "default".`, MaxDailyQuota)
}

func (q DailyQuota) validate() error {
	if q < Unlimited || q > MaxDailyQuota {
		return badQuota()
	}
	return nil
}

// String gives the text that ParseQuota reads.
func (q DailyQuota) String() string {
	switch q {
	case DefaultQuota:
		return "default"
	case Unlimited:
		return "unlimited"
	}
	return strconv.Itoa(int(q))
}

// Quota is a user's spending today. Days end at 00:00 UTC.
type Quota struct {
	// Limit is 0 when Unlimited. Used can exceed a limit that was lowered.
	Used, Limit int
	Unlimited   bool
	// ResetsAt is in the user's zone.
	ResetsAt time.Time
}

// Left is how many calls remain of a limited quota.
func (q Quota) Left() int { return max(0, q.Limit-q.Used) }

func quotaOf(user User, policy Policy, today fitness.Date, used int) Quota {
	quota := Quota{Used: used, ResetsAt: (today + 1).Time().In(user.Zone())}
	switch user.DailyQuota {
	case Unlimited:
		quota.Unlimited = true
	case DefaultQuota:
		quota.Limit = policy.DefaultQuota
	default:
		quota.Limit = int(user.DailyQuota)
	}
	return quota
}

// Quota returns a user's spending today.
func (s *Service) Quota(ctx context.Context, user User) (Quota, error) {
	policy, err := s.db.Policy(ctx)
	if err != nil {
		return Quota{}, err
	}
	return s.QuotaUnder(ctx, user, policy)
}

// QuotaUnder is Quota for a caller who has just read the policy.
func (s *Service) QuotaUnder(ctx context.Context, user User, policy Policy) (Quota, error) {
	today, used := fitness.DateOf(s.now()), 0
	days, err := s.db.UsageByDay(ctx, user.ID, today, today)
	if err != nil {
		return Quota{}, err
	}
	if len(days) > 0 {
		used = days[0].Calls
	}
	return quotaOf(user, policy, today, used), nil
}

// LimitError is a refusal that ends by itself. It unwraps to a *fitness.Error
// with the code QuotaExceeded or RateLimited.
type LimitError struct {
	// RetryAfter is rounded up to whole seconds, as the HTTP header needs.
	RetryAfter time.Duration
	Cause      *fitness.Error
}

func (e *LimitError) Error() string { return e.Cause.Message }

// Unwrap returns Cause.
func (e *LimitError) Unwrap() error { return e.Cause }

func limitErrorf(code fitness.Code, wait time.Duration, format string, args ...any) error {
	return &LimitError{RetryAfter: roundUp(wait, time.Second), Cause: &fitness.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

func roundUp(d, unit time.Duration) time.Duration { return (d + unit - 1).Truncate(unit) }

// Spend takes one call from the caller's per-minute limit and daily quota. It
// refuses with a *LimitError, and then spends nothing.
func (s *Service) Spend(ctx context.Context, caller Caller) error {
	return s.ledger.submit(ctx, &entry{caller: caller, calls: 1})
}

// Throttle takes from the per-minute limit only, for a call that is refused
// before it runs. It refuses with a *LimitError.
func (s *Service) Throttle(ctx context.Context, caller Caller) error {
	if caller.User.DailyQuota == Unlimited {
		return nil
	}
	return s.ledger.submit(ctx, &entry{caller: caller})
}

// charge takes a token from the meter's bucket and calls (0 or 1) from its
// quota, or refuses and takes neither.
//
// The bucket holds a minute's calls. It is kept as the time at which it will be
// full again, which each call moves on by its share of a minute.
func charge(meter *store.Meter, caller Caller, calls int, now time.Time) error {
	quota := quotaOf(caller.User, caller.Policy, fitness.DateOf(now), meter.Calls)
	if quota.Unlimited {
		meter.Calls += calls
		return nil
	}
	debt := max(0, time.Duration(meter.BucketFullAt-now.UnixNano()))
	if debt > 2*time.Minute {
		// A clock was set back. Replicas that differ by seconds never get here.
		debt, meter.BucketFullAt = time.Minute, now.Add(time.Minute).UnixNano()
	}
	debt += time.Minute / time.Duration(max(1, caller.Policy.CallsPerMinute))
	wait := debt - time.Minute
	switch {
	case quota.Left() == 0 && (calls > 0 || wait > 0):
		return limitErrorf(fitness.QuotaExceeded, quota.ResetsAt.Sub(now),
			"The daily quota of %d tool calls is used up. It resets at %s (%s). Do not retry before then; an admin can raise the quota.",
			quota.Limit, quota.ResetsAt.Format("15:04 on 2006-01-02"), quota.ResetsAt.Location())
	case wait > 0:
		return limitErrorf(fitness.RateLimited, wait, "Too many calls at once: the rate limit is %d a minute. Wait %d s, then carry on.",
			caller.Policy.CallsPerMinute, roundUp(wait, time.Second)/time.Second)
	}
	meter.Calls += calls
	meter.BucketFullAt = now.Add(debt).UnixNano()
	return nil
}
