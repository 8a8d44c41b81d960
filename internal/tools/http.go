package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/musette/musette/internal/account"
)

const (
	// MaxBody is the largest request, in bytes.
	MaxBody = 1 << 20
	// maxBatch bounds the size of the reply to one request.
	maxBatch = 20
)

// Serve answers one Streamable HTTP request of an authenticated caller.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, call Call) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, "This endpoint is stateless: it has no stream and no session. Send requests by POST.")
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, "The request is larger than 1 MiB.")
		return
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "The request broke off before its end.")
		return
	}
	var batch []json.RawMessage
	if mayBatch(r) && bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) && json.Unmarshal(body, &batch) == nil {
		s.serveBatch(w, r, call, batch)
		return
	}
	s.serveMessage(r, call, body).send(w)
}

// mayBatch reports whether the request is of revision 2025-03-26, the only one
// with batches. Its clients need not name it.
func mayBatch(r *http.Request) bool {
	version := r.Header.Get(server.HeaderKeyProtocolVersion)
	return version == "" || version == "2025-03-26"
}

func (s *Server) serveMessage(r *http.Request, call Call, message []byte) *reply {
	var refusal *account.LimitError
	var result bypass
	r = r.WithContext(request{
		identify: func(context.Context) (Call, error) { return call, nil },
		refused:  func(limit *account.LimitError) { refusal = limit },
		bypass:   &result,
	}.into(r.Context()))
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(message)), int64(len(message))
	answer := &reply{header: http.Header{}, status: http.StatusOK}
	s.transport.ServeHTTP(answer, r)
	result.fillIn(&answer.body)
	if refusal != nil {
		answer.status = refusalStatus(refusal)
		answer.header.Set("Retry-After", strconv.Itoa(int(refusal.RetryAfter.Seconds())))
	}
	return answer
}

// serveBatch runs the messages one after another, each through the whole
// pipeline. The reply is 429 or 503 only if a limit or an outage refused all of them.
func (s *Server) serveBatch(w http.ResponseWriter, r *http.Request, call Call, batch []json.RawMessage) {
	if len(batch) == 0 || len(batch) > maxBatch {
		refuse(w, http.StatusBadRequest, fmt.Sprintf("A batch takes 1 to %d messages.", maxBatch))
		return
	}
	var answers [][]byte
	all := &reply{header: http.Header{}, status: http.StatusAccepted}
	for _, message := range batch {
		answer := s.serveMessage(r, call, message)
		if answer.body.Len() == 0 {
			continue
		}
		if !json.Valid(answer.body.Bytes()) {
			answer.send(w) // about the request's headers, so the same for each message
			return
		}
		answers = append(answers, answer.body.Bytes())
		if all.status == http.StatusOK || answer.header.Get("Retry-After") == "" {
			all.header, all.status = http.Header{"Content-Type": {"application/json"}}, http.StatusOK
		} else {
			all.header, all.status = answer.header, answer.status
		}
	}
	if len(answers) > 0 {
		fmt.Fprintf(&all.body, "[%s]", bytes.Join(answers, []byte(",")))
	}
	all.send(w)
}

// reply holds mcp-go's answer until its status is known. Every answer is one
// message, so nothing is lost by not streaming it.
type reply struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *reply) Header() http.Header         { return r.header }
func (r *reply) WriteHeader(status int)      { r.status = status }
func (r *reply) Write(p []byte) (int, error) { return r.body.Write(p) }

// Flush lets mcp-go answer subscriptions/listen, which here ends at once.
func (r *reply) Flush() {}

func (r *reply) send(w http.ResponseWriter) {
	for name, values := range r.header {
		w.Header()[name] = values
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Length", strconv.Itoa(r.body.Len())) // or a long reply is sent in chunks
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body.Bytes()) // a client that has gone needs no answer
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer := &reply{header: http.Header{"Content-Type": {"application/json"}}, status: status}
	_ = json.NewEncoder(answer).Encode(mcp.NewJSONRPCError(mcp.NewRequestId(nil), mcp.INVALID_REQUEST, message, nil))
	answer.send(w)
}
