package account

import (
	"context"
	"net/netip"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// Wrong passwords allowed in one attemptWindow. One network alone cannot use up
// an address's share, and that share does not bind a network from which the
// owner has signed in: so strangers cannot keep the owner out.
const (
	attemptWindow      = 15 * time.Minute
	attemptsPerPair    = 10
	attemptsPerAddress = 30
	attemptsPerNetwork = 50
	knownNetworkLife   = 90 * day
)

// attempt holds the subjects that a try of a password counts against. They are
// hashed, because people type passwords into the address field.
type attempt struct {
	network, pair, address string
	email                  string
	// known is set when the owner has signed in from this network.
	known bool
}

func newAttempt(email string, client Client) attempt {
	network := networkOf(client.IP)
	return attempt{
		email:   email,
		network: secret.Hash("network " + network),
		pair:    secret.Hash("pair " + network + " " + email),
		address: secret.Hash("address " + email),
	}
}

// networkOf takes an IPv6 address for its /64, all of which one host can use.
func networkOf(ip string) string {
	addr, err := netip.ParseAddr(ip)
	if err != nil {
		return "unknown"
	}
	if addr = addr.Unmap(); addr.Is4() {
		return addr.String()
	}
	return netip.PrefixFrom(addr.WithZone(""), 64).Masked().String()
}

// countAttempt counts a try before the password is checked, so that parallel
// tries cannot pass the limits. A refused try is rolled back, and so does not
// lengthen the wait. Whether the address has an account plays no part in the answer.
func (s *Service) countAttempt(ctx context.Context, a *attempt) (err error) {
	now := s.now()
	if a.known, err = s.db.KnowsNetwork(ctx, a.pair, now); err != nil {
		return err
	}
	owner, err := s.db.UserByEmail(ctx, a.email)
	if err != nil && !fitness.Is(err, fitness.NotFound) {
		return err
	}
	owners := []fitness.UserID{0, owner.ID, owner.ID}
	subjects, limits := []string{a.network, a.pair}, []int{attemptsPerNetwork, attemptsPerPair, attemptsPerAddress}
	if !a.known {
		subjects = append(subjects, a.address)
	}
	return s.db.Transaction(ctx, func(tx *store.Store) error {
		var wait time.Duration
		for i, subject := range subjects {
			count, end, err := tx.RaiseUserCounter(ctx, owners[i], subject, now, attemptWindow)
			if err != nil {
				return err
			}
			if count > limits[i] {
				wait = max(wait, end.Sub(now))
			}
		}
		if wait == 0 {
			return nil
		}
		return limitErrorf(fitness.RateLimited, wait, "Too many wrong passwords. Try again in %d min, or ask an admin for a reset link.",
			roundUp(wait, time.Minute)/time.Minute)
	})
}

// uncountAttempt takes back a try whose password was right. It locks rows in
// the order of countAttempt.
func (s *Service) uncountAttempt(ctx context.Context, tx *store.Store, a attempt) error {
	if err := tx.LowerCounter(ctx, a.network); err != nil {
		return err
	}
	if err := tx.DeleteCounter(ctx, a.pair); err != nil || a.known {
		return err
	}
	return tx.LowerCounter(ctx, a.address)
}
