package main

import (
	"context"
	"fmt"

	"github.com/musette/musette/internal/fitness"
)

type userDeleteCommand struct {
	Email string `arg:"" help:"The user's address."`
	Yes   bool   `help:"Confirm. Without it nothing is deleted."`
}

func (c userDeleteCommand) Run(ctx context.Context, con console) error {
	return withApp(ctx, con, func(a *app) error {
		user, err := a.accounts.UserByEmail(ctx, c.Email)
		if fitness.Is(err, fitness.NotFound) {
			return c.finishEarlier(ctx, con, a)
		}
		if err != nil {
			return err
		}
		if !c.Yes {
			return fmt.Errorf("this deletes %s and all of their data for good; export it first if they want a copy, then add --yes", user.Email)
		}
		if err := a.accounts.CloseByCommand(ctx, user.ID); err != nil {
			return err
		}
		if err := a.accounts.Erase(ctx, user.ID, a.connections.RevokeAll); err != nil {
			return err
		}
		fmt.Fprintf(con.err, "Deleted %s, with all of their data.\n", user.Email)
		return nil
	})
}

// finishEarlier is for an address without an account. A run that was stopped
// leaves one whose address is already gone.
func (c userDeleteCommand) finishEarlier(ctx context.Context, con console, a *app) error {
	closed, err := a.accounts.Closed(ctx)
	if err != nil {
		return err
	}
	if len(closed) == 0 || !c.Yes {
		return fmt.Errorf("%s has no account; check the address", c.Email)
	}
	for _, id := range closed {
		if err := a.accounts.Erase(ctx, id, a.connections.RevokeAll); err != nil {
			return err
		}
	}
	fmt.Fprintf(con.err, "%s has no account. Finished the deletions that had been begun.\n", c.Email)
	return nil
}
