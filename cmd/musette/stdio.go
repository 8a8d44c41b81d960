package main

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/web"
)

type stdioCommand struct{}

func (stdioCommand) Run(ctx context.Context, con console) error {
	return withApp(ctx, con, func(a *app) error {
		if a.settings.MCPKey == "" {
			return errors.New("MUSETTE_MCP_KEY is not set; make a key on the Keys page or with \"musette key create EMAIL\"")
		}
		if _, err := a.accounts.Authenticate(ctx, a.settings.MCPKey); err != nil {
			return fmt.Errorf("check MUSETTE_MCP_KEY, and that MUSETTE_DATA_DIR or DATABASE_URL names the data it was made for: %w", err)
		}
		server, err := a.tools()
		if err != nil {
			return err
		}
		// Whichever process leads the queue schedules all periodic jobs, so it must know the site's too.
		if err := a.wireOAuth(&web.Config{}); err != nil {
			return err
		}
		// The jobs keep accounts in sync when no server runs, and stop with the input.
		group, ctx := errgroup.WithContext(ctx)
		jobs, stopJobs := context.WithCancel(ctx)
		group.Go(func() error { return a.queue.Run(jobs) })
		group.Go(func() error {
			defer stopJobs()
			return server.ServeStdio(ctx, a.settings.MCPKey, a.publicURL.String(), con.in, con.out)
		})
		return group.Wait()
	})
}
