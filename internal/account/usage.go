package account

import (
	"context"
	"math"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

const (
	// OutcomeOK is the outcome of a call that succeeded.
	OutcomeOK = "ok"
	// UsageDays is how many days of counts pages show.
	UsageDays = 30
	// PageSize is how many calls or events a Page holds.
	PageSize = 50
	// maxLoggedName bounds a tool's name, which for an unknown tool is the agent's text.
	maxLoggedName = 80
)

// Call is a finished tool call. It has no place for arguments or results.
type Call struct {
	Tool     string
	Duration time.Duration
	// Outcome is OutcomeOK or an error's code.
	Outcome string
}

// Record adds a call to the user's log, even if ctx is cancelled: hanging up
// must not hide a call. The first call that succeeds marks its grant connected.
func (s *Service) Record(ctx context.Context, caller Caller, call Call) error {
	ctx, now := context.WithoutCancel(ctx), s.now()
	err := s.ledger.submit(ctx, &entry{caller: caller, line: &store.LoggedCall{
		UserID: caller.User.ID, GrantID: caller.Grant.ID, At: now, Duration: call.Duration,
		Tool: fitness.CleanLine(call.Tool, maxLoggedName), Outcome: fitness.CleanLine(call.Outcome, maxLoggedName),
	}})
	if err != nil || call.Outcome != OutcomeOK || caller.Grant.ConnectedAt != nil {
		return err
	}
	// Outside the group, which would otherwise lock grants against an admin who
	// is revoking many. It happens once in a grant's life.
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	return s.db.ConnectGrant(ctx, caller.User.ID, caller.Grant.ID, now)
}

// Page is part of a log, the newest first.
type Page[T any] struct {
	Items []T
	// Older is the "before" that gives the next page, or 0 on the last.
	Older int64
}

// readPage asks for one item more than it returns, to learn whether any follow.
func readPage[T any](before int64, read func(before int64, limit int) ([]T, error), id func(T) int64) (Page[T], error) {
	if before <= 0 {
		before = math.MaxInt64
	}
	items, err := read(before, PageSize+1)
	if len(items) <= PageSize {
		return Page[T]{Items: items}, err
	}
	return Page[T]{Items: items[:PageSize], Older: id(items[PageSize-1])}, err
}

// LoggedCall is a line of the call log.
type LoggedCall = store.LoggedCall

// Calls returns a page of a user's call log. before is 0 for the first page.
func (s *Service) Calls(ctx context.Context, user User, before int64) (Page[LoggedCall], error) {
	return readPage(before, func(before int64, limit int) ([]LoggedCall, error) {
		return s.db.LoggedCalls(ctx, user.ID, before, limit)
	}, func(call LoggedCall) int64 { return call.ID })
}

// DayUsage is how many calls were spent on one UTC day.
type DayUsage = store.DayUsage

// CallsPerDay returns each of the last UsageDays quota days, today last.
func (s *Service) CallsPerDay(ctx context.Context, user User) ([]DayUsage, error) {
	today := fitness.DateOf(s.now())
	first := today - UsageDays + 1
	used, err := s.db.UsageByDay(ctx, user.ID, first, today)
	if err != nil {
		return nil, err
	}
	days := make([]DayUsage, UsageDays)
	for i := range days {
		days[i].Day = first + fitness.Date(i)
	}
	for _, usage := range used {
		days[usage.Day-first] = usage
	}
	return days, nil
}
