package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/ingest"
)

type importCommand struct {
	Email string   `arg:"" help:"The user's address."`
	Paths []string `arg:"" name:"path" sep:"none" help:"Activity files, exports, archives of them, or folders."`

	WeightUnit ingest.WeightUnit `enum:",kg,lb" default:"" placeholder:"kg|lb" help:"The unit of weights in a file that names none."`
}

func (c importCommand) Run(ctx context.Context, con console) error {
	return withApp(ctx, con, func(a *app) error {
		user, err := a.accounts.UserByEmail(ctx, c.Email)
		if err != nil {
			return err
		}
		if err := a.accounts.NoteByCommand(ctx, user, account.ImportByCommand); err != nil {
			return err
		}
		counts := map[ingest.Verdict]int{}
		err = a.ingest.ImportPaths(ctx, user.ID, c.Paths, c.WeightUnit, func(file ingest.File) {
			counts[file.Verdict]++
			to := con.out
			if file.Verdict == ingest.Failed {
				to = con.err
			}
			fmt.Fprintf(to, "%-9s  %s: %s\n", file.Verdict, file.Path, file.Message)
			printRemarks(con.err, file)
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(con.err, "%d imported, %d unchanged, %d skipped, %d failed\n",
			counts[ingest.Imported]+counts[ingest.Recovered], counts[ingest.Unchanged], counts[ingest.Skipped], counts[ingest.Failed])
		if failed := counts[ingest.Failed]; failed > 0 {
			return fmt.Errorf("%s could not be read, for the reasons above; all else was imported", english.Plural(failed, "file", ""))
		}
		return nil
	})
}

// printRemarks lists what was left out of a file.
func printRemarks(to io.Writer, file ingest.File) {
	for _, problem := range file.Remarks.Problems {
		fmt.Fprintf(to, "%-9s  %s: %s\n", "left out", file.Path, problem)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Remarks.Unread)) {
		fmt.Fprintf(to, "%-9s  %s: %s (%d)\n", "not read", file.Path, name, file.Remarks.Unread[name])
	}
}
