package oauth

import (
	"context"
	"fmt"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
)

// The rate limits. A hosted assistant acts for all of its users from a few
// addresses, so those of a network are wide.
const (
	// RegistrationsPerHour is for one network. registrationsPerDay is for the
	// whole server: it bounds the table, and is more than three networks can use.
	RegistrationsPerHour = 120
	registrationsPerDay  = 10_000
	// DeviceStartsPerHour is for one network.
	DeviceStartsPerHour = 120
	// FetchesPerHour is for one network; fetchesPerHost spares the host that is named.
	FetchesPerHour = 120
	fetchesPerHost = 1000
	// WrongUserCodes is for one user in guessWindow.
	WrongUserCodes = 10
	guessWindow    = 15 * time.Minute
	// RefreshesPerMinute is for one grant.
	RefreshesPerMinute = 120
)

// limit allows count of something per window.
type limit struct {
	// what is a plural that names the thing to people; by is whose share this is.
	what, by string
	count    int
	window   time.Duration
}

func (l limit) subject() string { return secret.Hash("oauth " + l.what + " " + l.by) }

// spend counts against each limit in turn, and stops at one that is used up, so
// that a network over its own cannot drain a shared one. It refuses with an
// *account.LimitError.
func (s *Service) spend(ctx context.Context, limits ...limit) error {
	now := s.now()
	for _, l := range limits {
		count, end, err := s.db.CountAttempt(ctx, l.subject(), now, l.window)
		if err != nil {
			return err
		}
		if wait := end.Sub(now); count > l.count {
			return &account.LimitError{RetryAfter: (wait + time.Second - 1).Truncate(time.Second), Cause: &fitness.Error{
				Code: fitness.RateLimited, Message: fmt.Sprintf("Too many %s. Try again in %d min.", l.what, (wait+time.Minute-1)/time.Minute),
			}}
		}
	}
	return nil
}
