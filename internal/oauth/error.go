package oauth

import (
	"fmt"
	"net/url"

	"github.com/musette/musette/internal/fitness"
)

// ErrorCode is the "error" of a refusal, as the RFCs name it.
type ErrorCode string

// The codes of an Error.
const (
	InvalidRequest          ErrorCode = "invalid_request"
	InvalidClient           ErrorCode = "invalid_client"
	InvalidGrant            ErrorCode = "invalid_grant"
	InvalidTarget           ErrorCode = "invalid_target"
	InvalidRedirectURI      ErrorCode = "invalid_redirect_uri"
	InvalidClientMetadata   ErrorCode = "invalid_client_metadata"
	UnauthorizedClient      ErrorCode = "unauthorized_client"
	UnsupportedGrantType    ErrorCode = "unsupported_grant_type"
	UnsupportedResponseType ErrorCode = "unsupported_response_type"
	AccessDenied            ErrorCode = "access_denied"
	AuthorizationPending    ErrorCode = "authorization_pending"
	SlowDown                ErrorCode = "slow_down"
	ExpiredToken            ErrorCode = "expired_token"
	TemporarilyUnavailable  ErrorCode = "temporarily_unavailable"
	ServerError             ErrorCode = "server_error"
)

// Error is a refusal as it is sent to a client. It unwraps to a *fitness.Error
// with the same words, for pages.
type Error struct {
	Code ErrorCode `json:"error"`
	// Description never quotes input. The RFC allows ASCII without double quotes.
	Description string `json:"error_description"`
}

func (e *Error) Error() string { return e.Description }

// Unwrap returns the refusal as people see it.
func (e *Error) Unwrap() error { return &fitness.Error{Code: fitness.Invalid, Message: e.Description} }

func refusal(code ErrorCode, format string, args ...any) *Error {
	return &Error{Code: code, Description: fmt.Sprintf(format, args...)}
}

// missingAs turns a missing row into a refusal, and leaves other errors alone.
func missingAs(err, instead error) error {
	if fitness.Is(err, fitness.NotFound) {
		return instead
	}
	return err
}

// checkSingle refuses a parameter that comes twice, which two readers could
// take differently.
func checkSingle(values url.Values, names ...string) *Error {
	for _, name := range names {
		if len(values[name]) > 1 {
			return refusal(InvalidRequest, "The request has %s more than once.", name)
		}
	}
	return nil
}
