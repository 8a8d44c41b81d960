package main

import (
	"context"
	"errors"
	"fmt"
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
		return server.ServeStdio(ctx, a.settings.MCPKey, a.publicURL.String(), con.in, con.out)
	})
}
