package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/musette/musette/internal/account"
)

type exportCommand struct {
	Email string `arg:"" help:"The user's address."`
	File  string `arg:"" name:"file.zip" help:"The ZIP archive to write."`

	Force bool `help:"Replace the file if it is there."`
}

func (c exportCommand) Run(ctx context.Context, con console) error {
	switch info, err := os.Lstat(c.File); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; name the ZIP archive to write, such as export.zip", c.File)
	case info.Size() > 0 && !c.Force:
		return fmt.Errorf("%s is there already; name another file, or add --force to replace it", c.File)
	}
	return withApp(ctx, con, func(a *app) error {
		user, err := a.accounts.UserByEmail(ctx, c.Email)
		if err != nil {
			return err
		}
		// Only its owner can read it, and it gets its name once it is whole.
		file, err := os.CreateTemp(filepath.Dir(c.File), ".musette-export-*.partial")
		if err != nil {
			return fmt.Errorf("cannot write in the folder of %s; name a file in a folder that is there and writable: %w", c.File, errors.Unwrap(err))
		}
		defer os.Remove(file.Name())
		defer file.Close()
		if err := a.accounts.NoteByCommand(ctx, user, account.ExportByCommand); err != nil {
			return err
		}
		if err := a.exports.Write(ctx, user, file); err != nil {
			return fmt.Errorf("%s was not written: %w", c.File, err)
		}
		info, err := file.Stat()
		if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
			err = os.Rename(file.Name(), c.File)
		}
		if err != nil {
			return fmt.Errorf("%s was not written: %w", c.File, err)
		}
		fmt.Fprintf(con.err, "Exported %s to %s (%s). It holds health data, so keep it safe.\n", user.Email, c.File, humanize.IBytes(uint64(info.Size())))
		return nil
	})
}
