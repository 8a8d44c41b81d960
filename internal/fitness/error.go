// Package fitness is the vocabulary that every other package shares: dates,
// sports, recordings, samples and errors. It imports nothing of the project.
package fitness

import (
	"errors"
	"fmt"
)

// Code says what kind of failure an Error is. Tools send it to agents as is.
type Code string

// The codes of an Error.
const (
	Invalid       Code = "invalid_argument"
	NotFound      Code = "not_found"
	Unauthorized  Code = "unauthorized"
	Forbidden     Code = "forbidden"
	Conflict      Code = "conflict"
	TooLarge      Code = "too_large"
	RateLimited   Code = "rate_limited"
	QuotaExceeded Code = "quota_exceeded"
	Unavailable   Code = "unavailable"
	Internal      Code = "internal"
	// NoData marks a valid file that holds nothing to import, such as a course.
	NoData Code = "no_data"
)

// Error is a failure whose message is fit to show to the user or agent that
// caused it. The message may quote their input, so it is never logged.
type Error struct {
	Code    Code
	Message string
	// Field names the form field or argument at fault, when there is one.
	Field string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// FieldErrorf returns an Invalid error about one field.
func FieldErrorf(field, format string, args ...any) error {
	return &Error{Code: Invalid, Field: field, Message: fmt.Sprintf(format, args...)}
}

// AsError returns the Error inside err. Any other failure comes back as
// Internal, with a message that gives nothing away.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: Internal, Message: "Something went wrong on the server. Try again; if it keeps failing, tell the admin."}
}

// Is reports whether err is an Error with the given code.
func Is(err error, code Code) bool {
	return err != nil && AsError(err).Code == code
}

// ErrorReply is a failure as JSON, the same from a route and from a tool.
type ErrorReply struct {
	Error errorDetail `json:"error"`
}

type errorDetail struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// NewErrorReply returns the reply for a code and a message.
func NewErrorReply(code Code, message string) ErrorReply {
	return ErrorReply{errorDetail{code, message}}
}
