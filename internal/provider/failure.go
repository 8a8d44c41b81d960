package provider

import (
	"errors"
	"fmt"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Cause says what to do about a Failure.
type Cause int

// The causes.
const (
	// Outage is anything that may pass: no reply, a server error, HTML for JSON.
	Outage Cause = iota + 1
	// Limited is a rate limit, and stops all of the connection's requests.
	Limited
	// SignedOut means that the user must sign in again.
	SignedOut
	// Blocked is a refusal of the server's address while signing in.
	Blocked
)

// Failure is a vendor's failure. It unwraps to a fitness.Error.
type Failure struct {
	Cause Cause
	// Message is a sentence of Musette's own. It is stored, logged and shown, so
	// it never quotes a reply, an address or a secret.
	Message string
	// RetryAfter is how long the vendor asked to be left alone; 0 if it did not say.
	RetryAfter time.Duration
	// Everyone marks a limit that all users of this server share.
	Everyone bool
}

// Failf returns a Failure.
func Failf(cause Cause, format string, args ...any) error {
	return &Failure{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.Message }

func (f *Failure) Unwrap() error {
	code := fitness.Unavailable
	switch f.Cause {
	case Limited:
		code = fitness.RateLimited
	case SignedOut:
		code = fitness.Unauthorized
	}
	return &fitness.Error{Code: code, Message: f.Message}
}

// CauseOf returns the cause of the Failure inside err, or 0.
func CauseOf(err error) Cause {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Cause
	}
	return 0
}
