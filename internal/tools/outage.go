package tools

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/outage"
)

// outageErrorCode is the JSON-RPC error code of a call that an outage has stopped.
const outageErrorCode = 50301

// outageLimit words an outage as what it is to an agent: a refusal that ends by itself.
func outageLimit(kind outage.Kind) *account.LimitError {
	return &account.LimitError{RetryAfter: kind.RetryAfter(), Cause: kind.Failure()}
}

// stopped answers a request that has failed with an outage.
func (s *Server) stopped(ctx context.Context, err error) error {
	s.log.Warn("an outage has stopped an agent's request", "error", err)
	limit := outageLimit(outage.Of(err))
	requestOf(ctx).refused(limit)
	return server.NewHandlerError(limitReply{limit})
}

// refusalStatus is the HTTP status of a limit's refusal.
func refusalStatus(limit *account.LimitError) int {
	if limit.Cause.Code == fitness.Unavailable {
		return http.StatusServiceUnavailable
	}
	return http.StatusTooManyRequests
}

// RefuseForOutage answers a request whose credential cannot be checked. A
// batch, or a message without an id, gets an error with none.
func RefuseForOutage(w http.ResponseWriter, r *http.Request, kind outage.Kind) {
	var message struct {
		ID mcp.RequestId `json:"id"`
	}
	_ = json.NewDecoder(io.LimitReader(r.Body, MaxBody)).Decode(&message)
	limit := outageLimit(kind)
	failure := limitReply{limit}.JSONRPCError()
	failure.JSONRPC, failure.ID, failure.Error.Code = mcp.JSONRPC_VERSION, message.ID, outageErrorCode
	answer := &reply{status: refusalStatus(limit), header: http.Header{
		"Content-Type": {"application/json"}, "Retry-After": {strconv.Itoa(int(limit.RetryAfter.Seconds()))},
	}}
	_ = json.NewEncoder(answer).Encode(failure)
	answer.send(w)
}
