package tools

import (
	"context"
	"errors"
	"io"
	"log"

	"github.com/mark3labs/mcp-go/server"

	"github.com/musette/musette/internal/account"
)

// ServeStdio speaks MCP on a pair of streams until the input or ctx ends. The
// key is checked anew for each request, so revoking it takes effect at once.
func (s *Server) ServeStdio(ctx context.Context, key, siteURL string, in io.Reader, out io.Writer) error {
	stdio := server.NewStdioServer(s.mcp)
	stdio.SetErrorLogger(log.New(io.Discard, "", 0)) // it would repeat what the client sends
	err := stdio.Listen(request{
		identify: func(ctx context.Context) (Call, error) {
			caller, err := s.accounts.Authenticate(context.WithoutCancel(ctx), key)
			return Call{Caller: caller, SiteURL: siteURL}, err
		},
		refused: func(*account.LimitError) {},
		// mcp-go cancels at the end of the input, which a pipe reaches at once.
		finish: true,
	}.into(ctx), in, out)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
