package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/safehttp"
)

type demoCommand struct {
	Years int       `default:"2" placeholder:"N" help:"Years of history, from 1 to 20. 2 by default."`
	At    time.Time `placeholder:"TIME" help:"Start the demo's clock at another instant, such as 2027-01-01T08:00:00+01:00."`
}

func (c demoCommand) Run(ctx context.Context, con console) (err error) {
	// Closing the terminal must remove the data too.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()

	w := world{env: environment{"MUSETTE_LOG_LEVEL": "warn"}, now: c.clock(), network: offline(), label: demo.Label}
	for _, name := range []string{"PORT", "MUSETTE_LOG_LEVEL", "MUSETTE_LOG_FORMAT"} {
		if value := os.Getenv(name); value != "" {
			w.env[name] = value
		}
	}
	life, err := athlete.New(w.now(), c.Years)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "musette-demo-")
	if err != nil {
		return fmt.Errorf("the demo needs a temporary folder; set TMPDIR to a writable one: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	w.env["MUSETTE_DATA_DIR"] = folder

	vendors, err := demo.Start(life, w.now)
	if err != nil {
		return err
	}
	defer vendors.Close()
	w.providers, w.weather = vendors.Providers(), vendors.Weather
	maps.Copy(w.env, vendors.Settings())
	return w.withApp(ctx, con, func(a *app) error { return a.demo(ctx, con, life, vendors) })
}

// clock runs at the real one's rate.
func (c demoCommand) clock() func() time.Time {
	if c.At.IsZero() {
		return time.Now
	}
	started := time.Now()
	return func() time.Time { return c.At.Add(time.Since(started)) }
}

// offline is a network on which no host is found.
func offline() safehttp.Network {
	refusal := errors.New("the demo does not reach the internet")
	return safehttp.Network{
		Resolve: func(context.Context, string) ([]netip.Addr, error) { return nil, refusal },
		Dial:    func(context.Context, netip.AddrPort) (net.Conn, error) { return nil, refusal },
	}
}

// demo fills the installation and serves it. The port is taken first, so that
// one in use is named at once; requests wait until the data is there.
func (a *app) demo(ctx context.Context, con console, life *athlete.Athlete, vendors *demo.Vendors) error {
	site, err := a.site()
	if err != nil {
		return err
	}
	listeners, err := a.listen()
	if err != nil {
		return err
	}
	fmt.Fprintf(con.err, "%s\nSyncing since %s from simulators of the vendors...\n", demo.Label, life.First)
	started := time.Now()
	key, err := a.fillDemo(ctx, con, vendors)
	if err != nil {
		return err
	}
	fmt.Fprintf(con.err, "Ready after %.1f s. Ctrl-C stops the demo and erases its data.\n\n", time.Since(started).Seconds())
	a.printDemo(con.out, key, vendors)
	return a.serve(ctx, site, listeners)
}

// fillDemo makes the user, syncs all of their accounts, and returns their key.
func (a *app) fillDemo(ctx context.Context, con console, vendors *demo.Vendors) (string, error) {
	user, _, err := a.accounts.AddUser(ctx, account.NewUser{
		Email: demo.Email, Password: demo.Password, Timezone: athlete.HomeZone, Admin: true, DailyQuota: account.Unlimited,
	})
	if err != nil {
		return "", err
	}
	if err := vendors.Connect(ctx, a.connections, user.ID); err != nil {
		return "", err
	}
	syncs, syncCtx := errgroup.WithContext(ctx)
	for _, p := range a.providers {
		syncs.Go(func() error { return a.syncer.SyncAll(syncCtx, user.ID, p.Info().Name) })
	}
	var progress sync.WaitGroup
	progress.Go(func() { a.showProgress(syncCtx, con.err, user.ID) })
	err = syncs.Wait()
	if progress.Wait(); err != nil {
		return "", err
	}
	_, key, err := a.accounts.CreateKey(ctx, user, account.NewKey{Name: "Demo", Access: fullAccess(), ByCommand: true})
	return key, err
}

// showProgress says every few seconds how far the syncs have come, until ctx ends.
func (a *app) showProgress(ctx context.Context, to io.Writer, user fitness.UserID) {
	for lease.Sleep(ctx, 5*time.Second) == nil {
		statuses, _ := a.connections.Statuses(ctx, user) // a failure is the syncs' too
		for _, status := range statuses {
			if status.Backfill != nil {
				fmt.Fprintf(to, "  %s: %d%%\n", fitness.ProviderName(status.Provider), status.Backfill.Percent)
			}
		}
	}
}

// fullAccess has every toolset and permission, and lists every tool.
func fullAccess() account.Access {
	access := account.PresetEverything()
	access.Compact = false
	return access
}

// printDemo ends with the key, which scripts wait for.
func (a *app) printDemo(to io.Writer, key string, vendors *demo.Vendors) {
	fmt.Fprintln(to, "To connect a simulated account again:")
	for _, hint := range vendors.Hints() {
		fmt.Fprintln(to, " ", hint)
	}
	fmt.Fprintf(to, "\naddress: %s\nsign in: %s\npassword: %s\nmcp: %[1]s/mcp\nkey: %[4]s\n", a.publicURL, demo.Email, demo.Password, key)
}
