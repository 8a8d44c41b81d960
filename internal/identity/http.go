package identity

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// timeout bounds one fetch of an issuer's documents, or all requests of one sign-in.
	timeout  = 10 * time.Second
	maxReply = 1 << 20
)

// client returns a client whose requests end with ctx, which goth does not pass
// on. A verifier is added to every POST, since goth's Google and GitHub
// providers have no way to send one to the token endpoint.
func (e Env) client(ctx context.Context, verifier string) *http.Client {
	next := e.Transport
	if next == nil {
		next = http.DefaultTransport
	}
	return &http.Client{Transport: transport{ctx: ctx, next: next, verifier: verifier}}
}

type transport struct {
	ctx      context.Context
	next     http.RoundTripper
	verifier string
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(t.ctx)
	if request.Body != nil {
		defer request.Body.Close()
	}
	// Here it also covers redirects, and the endpoints that discovery names.
	if err := checkURL(request.URL.String()); err != nil {
		return nil, err
	}
	if request.Method == http.MethodPost && request.Body != nil {
		form, err := io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
		body := string(form)
		if t.verifier != "" {
			body += "&code_verifier=" + url.QueryEscape(t.verifier)
		}
		request.Body, request.ContentLength, request.GetBody = io.NopCloser(strings.NewReader(body)), int64(len(body)), nil
	}
	reply, err := t.next.RoundTrip(request)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, maxReply)
	}
	return reply, err
}

// getJSON's errors hold nothing of the reply but its status. bearer is optional.
func getJSON[T any](ctx context.Context, env Env, address, bearer string) (value T, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return value, err
	}
	request.Header.Set("Accept", "application/json")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	reply, err := env.client(ctx, "").Do(request)
	if err != nil {
		return value, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return value, fmt.Errorf("%s answered %d", address, reply.StatusCode)
	}
	if json.NewDecoder(reply.Body).Decode(&value) != nil {
		return value, fmt.Errorf("%s did not answer with the expected JSON", address)
	}
	return value, nil
}
