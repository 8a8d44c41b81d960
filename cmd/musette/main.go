// Musette gives AI agents an athlete's training and health data over MCP.
// Run "musette --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // days follow each user's zone, also on a host without zone files

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve serveCommand `cmd:"" help:"Serve the site, /mcp and the background jobs."`
	Demo  demoCommand  `cmd:"" help:"Serve a made-up athlete from throw-away data, to try Musette."`
	User  struct {
		Add    userAddCommand    `cmd:"" help:"Create and allowlist a user."`
		Reset  userResetCommand  `cmd:"" help:"Print a one-time link that sets a user's password."`
		Delete userDeleteCommand `cmd:"" help:"Delete a user and all of their data, for good."`
	} `cmd:"" help:"Manage users."`
	Key struct {
		Create keyCreateCommand `cmd:"" help:"Print a new key for a user."`
	} `cmd:"" help:"Manage keys."`
	Import  importCommand  `cmd:"" help:"Import files or folders for a user."`
	Export  exportCommand  `cmd:"" help:"Write all of one user's data as a ZIP archive that import restores."`
	Backup  backupCommand  `cmd:"" help:"Write the whole installation to a file. Works while serving."`
	Restore restoreCommand `cmd:"" help:"Put a backup in place, on SQLite or PostgreSQL."`
	Stdio   stdioCommand   `cmd:"" help:"Speak MCP on standard input and output, for the key in MUSETTE_MCP_KEY."`
	Doctor  doctorCommand  `cmd:"" help:"Check this installation, or with a URL a running server. Changes nothing."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

// console is where a command reads, prints its result, and says the rest.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	parser := kong.Must(&commands{}, kong.Name("musette"),
		kong.Description("Gives AI agents an athlete's training and health data. Settings are environment variables; see docs/settings.md."))
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "musette: %v\nRun \"musette --help\" for the commands and their flags.\n", err)
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	command.BindTo(ctx, (*context.Context)(nil))
	err = command.Run(console{os.Stdin, os.Stdout, os.Stderr})
	if errors.Is(err, context.Canceled) {
		err = errors.New("stopped before the end; run the command again to finish")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "musette:", err)
		os.Exit(1)
	}
}
