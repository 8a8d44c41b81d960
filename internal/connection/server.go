package connection

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const defaultReplyBytes = 32 << 20

// server is the installation as one provider sees it.
type server struct {
	service *Service
	info    provider.Info
	app     map[string]string
}

func (s *Service) server(ctx context.Context, p provider.Provider) (server, error) {
	app, err := s.appValues(ctx, p.Info())
	return server{service: s, info: p.Info(), app: app}, err
}

func (s server) Now() time.Time          { return s.service.now() }
func (s server) App(field string) string { return s.app[field] }
func (s server) CallbackURL() string     { return s.service.CallbackURL(s.info.Name) }

func (s server) Do(ctx context.Context, request provider.Request) (provider.Reply, error) {
	if !request.Unpaced {
		if err := s.service.awaitTurn(ctx, s.info, false); err != nil {
			return provider.Reply{}, err
		}
	}
	return s.send(ctx, request)
}

func (s server) send(ctx context.Context, r provider.Request) (provider.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return provider.Reply{}, s.unreachable(ctx, err)
	}
	maps.Copy(request.Header, r.Header)
	response, err := s.service.client.Do(request)
	if err != nil {
		return provider.Reply{}, s.unreachable(ctx, err)
	}
	defer response.Body.Close()
	// The headers stay with an error, since they may hold a rotated token.
	reply := provider.Reply{Status: response.StatusCode, Header: response.Header, At: s.Now()}
	limit := cmp.Or(r.MaxBytes, defaultReplyBytes)
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil || ctx.Err() != nil:
		return reply, s.unreachable(ctx, err)
	case int64(len(body)) > limit:
		return reply, fitness.Errorf(fitness.TooLarge, "%s sent more than Musette reads in one reply.", fitness.ProviderName(s.info.Name))
	}
	reply.Body = body
	return reply, nil
}

// unreachable words a transport's error afresh, because its own text has the
// address, and some vendors put tokens there.
func (s server) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	what := "could not be reached, or broke off its reply"
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		what = "could not be reached: this server cannot look up its name"
	} else if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		what = "did not answer in time"
	}
	return provider.Failf(provider.Outage, "%s %s.", fitness.ProviderName(s.info.Name), what)
}
