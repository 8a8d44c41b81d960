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
	// RegistrationsPerHour is for one network, and RegistrationsPerSite for an
	// hour of one IPv6 /48.
	RegistrationsPerHour = 120
	RegistrationsPerSite = 240
	// DeviceStartsPerHour is for one network.
	DeviceStartsPerHour = 120
	// FetchesPerHour is for one network. NewFetchesPerHost spares the host that
	// is named: it is for an hour of one site, so that no site uses up another's.
	FetchesPerHour    = 120
	NewFetchesPerHost = 240
	// AssertionsPerHour is for one site, and clients without a grant. A device
	// flow that is never answered signs 120.
	AssertionsPerHour = 600
	// WrongUserCodes is for one user in guessWindow.
	WrongUserCodes = 10
	guessWindow    = 15 * time.Minute
	// RefreshesPerMinute is for one grant.
	RefreshesPerMinute = 120
)

// How many rows that no grant names are kept. The oldest make room, since a
// refusal would let strangers shut real clients out.
const (
	MaxUnusedClients   = 10_000
	MaxUnusedDocuments = 1000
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
	return s.spendFor(ctx, 0, limits...)
}

// spendFor is spend for limits whose counts go with a user's account.
func (s *Service) spendFor(ctx context.Context, user fitness.UserID, limits ...limit) error {
	now := s.now()
	for _, l := range limits {
		count, end, err := s.db.RaiseUserCounter(ctx, user, l.subject(), now, l.window)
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
