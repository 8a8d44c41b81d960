package doctor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/secret"
)

// checkVendors checks all vendors at once, so that a silent one delays no other.
func (i Installation) checkVendors(ctx context.Context, found database, keys *secret.Keyring) Report {
	if len(i.Providers) == 0 || found.unused() {
		return nil
	}
	if keys == nil || i.PublicURL == nil || found.schemaErr != nil || found.schema.Current != found.schema.Latest {
		return Report{subject("Vendors").skip("the checks above come first")}
	}
	connections := connection.New(connection.Config{
		DB: found.db, Keys: keys, PublicURL: i.PublicURL, Providers: i.Providers, Setting: i.Setting,
		Timeout: patience / 2, Now: time.Now, Log: slog.New(slog.DiscardHandler),
	})
	report := make(Report, len(i.Providers))
	var checks sync.WaitGroup
	for n, info := range connections.Providers() {
		checks.Go(func() { report[n] = checkVendor(ctx, connections, info.Name) })
	}
	checks.Wait()
	return report
}

func checkVendor(ctx context.Context, connections *connection.Service, name string) Check {
	check := subject(fitness.ProviderName(name))
	app, err := connections.App(ctx, name)
	if err != nil {
		return check.fail(fmt.Sprintf("Its state cannot be read: %v.", err), "Mend the database first.")
	}
	var unset []string
	for _, field := range app.Fields {
		if !field.Set {
			unset = append(unset, field.Env)
		}
	}
	setUp := fmt.Sprintf("Set %s, or fill in the vendor's page under Admin.", strings.Join(unset, " and "))
	registered := slices.ContainsFunc(app.Fields, func(f connection.AppField) bool { return f.Default == "" })
	switch {
	case !app.Ready && app.Connected > 0:
		return check.fail("Users have connected it, but the server's settings for it are gone.", setUp)
	case !app.Ready:
		return check.ok("It is not set up, so nobody can connect it. %s", setUp)
	case app.Connected == 0 && !registered:
		return check.ok("Nobody has connected it, so it was not contacted.")
	}

	const mend = "Check that this server can reach the internet, and the vendor's page under Admin. If the vendor is down, syncs catch up by themselves."
	switch err := connections.Check(ctx, name); {
	case errors.Is(err, context.DeadlineExceeded):
		return check.fail("It did not answer in time.", mend)
	case provider.CauseOf(err) == provider.Blocked:
		return check.warn(err.Error(), "Users can connect by the other ways on its page.")
	case err != nil:
		return check.fail(fitness.AsError(err).Message, mend)
	}
	finding := fmt.Sprintf("It answers. Connections: %d, of which %d failed to sync and %d need a sign-in.", app.Connected, app.Failing, app.SignedOut)
	switch {
	case app.Failing > 0:
		return check.warn(finding, `The log's "sync failed" lines give the cause.`)
	case app.Slots > 0 && app.Connected >= app.Slots:
		return check.warn(finding+" No slot is left.", "Ask the vendor for more and raise the number under Admin, or have users import an export.")
	}
	return check.ok("%s", finding)
}
