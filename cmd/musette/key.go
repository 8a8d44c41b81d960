package main

import (
	"context"
	"fmt"

	"github.com/musette/musette/internal/account"
)

type keyCreateCommand struct {
	Email    string `arg:"" help:"The user's address."`
	Name     string `default:"Made by command" placeholder:"TEXT" help:"What the user's list of keys calls it."`
	Toolsets string `placeholder:"A,B" help:"The toolsets to grant: core by default, or none with --upload."`
	Write    bool   `help:"Allow changes, in all of its toolsets."`
	Location bool   `help:"Allow coordinates."`
	Raw      bool   `help:"Allow raw data and exports."`
	Upload   bool   `help:"Allow sending files to /api/imports."`
	Compact  bool   `help:"List few tools, which reach the rest."`
}

func (c keyCreateCommand) Run(ctx context.Context, con console) error {
	toolsets, err := account.ParseToolsets(c.Toolsets)
	if err != nil {
		return err
	}
	if len(toolsets) == 0 && !c.Upload {
		toolsets = account.PresetRead().Toolsets
	}
	access := account.Access{Toolsets: toolsets, Location: c.Location, Raw: c.Raw, Upload: c.Upload, Compact: c.Compact}
	if c.Write {
		access.Write = toolsets
	}
	return withApp(ctx, con, func(a *app) error {
		user, err := a.accounts.UserByEmail(ctx, c.Email)
		if err != nil {
			return err
		}
		_, key, err := a.accounts.CreateKey(ctx, user, account.NewKey{Name: c.Name, Access: access, ByCommand: true})
		if err == nil {
			_, err = fmt.Fprintln(con.out, key)
		}
		return err
	})
}
