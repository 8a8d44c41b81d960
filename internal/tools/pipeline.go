package tools

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/outage"
)

// deadline is below the 30 seconds after which some clients give up.
const deadline = 25 * time.Second

// call is the one way a tool runs. The grant has allowed it; what is left is
// to validate, spend, run, limit the size and log.
func (s *Server) call(ctx context.Context, tool *entry, arguments any) (*mcp.CallToolResult, error) {
	request, started := requestOf(ctx), time.Now()
	outcome := account.OutcomeOK
	if s.observe != nil {
		defer func() { s.observe(tool.Name, outcome, time.Since(started)) }()
	}
	if request.finish {
		ctx = context.WithoutCancel(ctx)
	}
	call, err := request.identify(ctx)
	if err != nil {
		outcome = outcomeOf(err)
		return s.failed(ctx, tool, err), nil
	}
	tool, run, failure := s.prepare(call.Grant.Access, tool, arguments)

	// A call that cannot run costs no quota, but must not be free to repeat.
	admit := s.accounts.Spend
	if failure != nil {
		admit = s.accounts.Throttle
	}
	if err := admit(ctx, call.Caller); err != nil {
		outcome = outcomeOf(err)
		if limit, ok := errors.AsType[*account.LimitError](err); ok {
			request.refused(limit)
			return nil, server.NewHandlerError(limitReply{limit})
		}
		if outage.Is(err) {
			return nil, s.stopped(ctx, err)
		}
		return s.failed(ctx, tool, err), nil
	}

	var text []byte
	spent := failure == nil
	if spent {
		text, failure = execute(ctx, run, call)
	}
	// An agent that an outage leaves without an answer has its call back.
	giveUp := func(err error) error {
		if outcome = string(fitness.Unavailable); spent {
			s.accounts.Refund(ctx, call.Caller)
		}
		return s.stopped(ctx, err)
	}
	if outage.Is(failure) {
		return nil, giveUp(failure)
	}
	result := textAndStructure(text)
	if failure != nil {
		result, outcome = s.failed(ctx, tool, failure), outcomeOf(failure)
	}
	// No data leaves without a line in its owner's log.
	if err := s.accounts.Record(ctx, call.Caller, account.Call{Tool: tool.Name, Duration: time.Since(started), Outcome: outcome}); err != nil {
		s.log.Error("cannot log a tool call", "tool", tool.Name, "error", err)
		if !tool.Write && outage.Is(err) {
			return nil, giveUp(err)
		}
		if !tool.Write {
			outcome = outcomeOf(err)
			return errorResult(err), nil
		}
	}
	return result, nil
}

func outcomeOf(err error) string { return string(fitness.AsError(err).Code) }

// prepare validates a call, and returns the tool that it is really for.
func (s *Server) prepare(access account.Access, tool *entry, arguments any) (*entry, work, error) {
	valid, err := tool.arguments.check(arguments)
	if err != nil {
		return tool, nil, err
	}
	if tool.forwards {
		target, arguments, err := s.forward(access, tool, valid)
		if err != nil {
			return tool, nil, err
		}
		return s.prepare(access, target, arguments)
	}
	run, err := tool.bind(valid)
	if err != nil {
		return tool, nil, fitness.Errorf(fitness.Invalid, "The arguments do not fit the tool's schema: %v.", err)
	}
	return tool, s.watched(tool.Spec, valid, run), nil
}

func execute(ctx context.Context, run work, call Call) (text []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	result, err := run(ctx, call)
	if err != nil && ctx.Err() != nil {
		return nil, fitness.Errorf(fitness.Unavailable, "The call was stopped before it finished. Try again, with a shorter range if it has one.")
	}
	if err != nil {
		return nil, err
	}
	if text, err = encode(result); err == nil && len(text) > resultBytes {
		return nil, fitness.Errorf(fitness.TooLarge, "The answer would be %d bytes, and %d is the most. Ask for less: a shorter range or fewer columns.", len(text), resultBytes)
	}
	return text, err
}

// failed logs a failure that is the server's own, and words any for the agent.
func (s *Server) failed(ctx context.Context, tool *entry, err error) *mcp.CallToolResult {
	if fitness.Is(err, fitness.Internal) && ctx.Err() == nil {
		s.log.Error("tool call failed", "tool", tool.Name, "error", err)
	}
	return errorResult(err)
}

// JSON-RPC error codes of the two limits, outside the range that JSON-RPC and
// MCP reserve.
const (
	quotaErrorCode = 42901
	rateErrorCode  = 42902
)

// limitReply is a limit's refusal as a JSON-RPC error.
type limitReply struct{ *account.LimitError }

type limitData struct {
	Code        fitness.Code `json:"code"`
	RetryAfterS int          `json:"retry_after_s"`
}

func (l limitReply) JSONRPCError() mcp.JSONRPCError {
	code := rateErrorCode
	switch l.Cause.Code {
	case fitness.QuotaExceeded:
		code = quotaErrorCode
	case fitness.Unavailable:
		code = outageErrorCode
	}
	return mcp.JSONRPCError{Error: mcp.JSONRPCErrorDetails{
		Code: code, Message: l.Cause.Message, Data: limitData{l.Cause.Code, int(l.RetryAfter.Seconds())},
	}}
}
