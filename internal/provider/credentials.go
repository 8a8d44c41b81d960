package provider

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"time"
)

// Credentials let Musette act for a user at a vendor. They are stored sealed.
type Credentials struct {
	// Secret is in a form of the provider's choosing.
	Secret []byte
	// RenewAt is when Authorized renews them unasked; zero for never.
	RenewAt time.Time
	// EndsAt is when the user is likely to have to sign in again, for credentials
	// that cannot be renewed. The site warns ahead of it.
	EndsAt time.Time
}

func (Credentials) String() string { return "(credentials)" }

// LogValue keeps credentials out of a log.
func (c Credentials) LogValue() slog.Value { return slog.StringValue(c.String()) }

// ErrStale is what a call returns to Authorized when the vendor refuses its token.
var ErrStale = errors.New("the vendor refused the token")

// Renewer trades credentials for new ones. A refusal is a SignedOut failure.
type Renewer func(ctx context.Context, current Credentials) (Credentials, error)

// Authorized runs call with the link's credentials. It renews them when they are
// due, and once more if call returns ErrStale; after a second refusal the user
// must sign in again. Of callers that race, one renews and all use its result.
func Authorized(ctx context.Context, link Link, renew Renewer, call func(Credentials) error) error {
	replace := func(old Credentials) error {
		return link.Update(ctx, func(ctx context.Context, current Credentials) (Credentials, error) {
			if !bytes.Equal(current.Secret, old.Secret) {
				return Credentials{}, nil
			}
			return renew(ctx, current)
		})
	}
	if held := link.Credentials(); !held.RenewAt.IsZero() && !link.Now().Before(held.RenewAt) {
		if err := replace(held); err != nil {
			return err
		}
	}
	held := link.Credentials()
	err := call(held)
	if !errors.Is(err, ErrStale) {
		return err
	}
	if err := replace(held); err != nil {
		return err
	}
	if err = call(link.Credentials()); errors.Is(err, ErrStale) {
		return Failf(SignedOut, "The account no longer accepts Musette's sign-in.")
	}
	return err
}
