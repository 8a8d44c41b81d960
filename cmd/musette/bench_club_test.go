package main

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// roster describes a club whose members are all the demo's athlete.
type roster struct {
	members, years int
	// days, unless 0, cuts each history short, to keep a large club quick to make.
	days fitness.Date
}

// club is a running server and its members.
type club struct {
	install
	roster
	server, vendors *process
	keys            []string
	// connect takes the address of a user, who is then connected to the simulators.
	connect io.Writer
}

// backfillYears is the history that the simulators have for a user who connects.
const backfillYears = 10

func openClub(b *testing.B, r roster) *club {
	c := &club{install: freshInstall(b), roster: r}
	c.sync()
	c.fill()

	emails, connect, err := os.Pipe()
	c.must(err)
	b.Cleanup(func() { _, _ = emails.Close(), connect.Close() })
	c.vendors = c.with(asProgram+"="+asVendors).startReading(emails, fmt.Sprint(backfillYears))
	for !strings.HasSuffix(c.vendors.stdout.String(), "\n") {
		c.awaitVendors()
	}
	c.connect, c.server = connect, c.awaitHealth(c.with(asProgram+"="+asSimulated).start("", c.vendors.stdout.String()))
	b.Cleanup(func() {
		if c.server.Process.Signal(os.Interrupt) == nil {
			c.server.exit()
		}
	})
	return c
}

// awaitVendors waits a moment, and fails if the simulators have stopped.
func (c *club) awaitVendors() {
	select {
	case <-c.vendors.ended:
		c.Fatal(c.vendors.stderr.String())
	case <-time.After(50 * time.Millisecond):
	}
}

// inProcess runs work on the installation, with a clock that stands still.
func (c *club) inProcess(work func(*app, *demo.Vendors) error) {
	settings := env.ToMap(c.with("MUSETTE_LOG_LEVEL=error").env)
	c.must(withSimulators(c.Context(), settings, c.years, benchInstant, work))
}

func (c *club) addMember(a *app, n int) account.User {
	user, _, err := a.accounts.AddUser(c.Context(), account.NewUser{Email: memberEmail(n), Timezone: athlete.HomeZone})
	c.must(err)
	return user
}

func memberEmail(n int) string { return fmt.Sprintf("member%d@example.com", n) }

// sync reads the first member's history from the simulators. With SQLite, a folder
// that BENCH_DATA names keeps it for later runs.
func (c *club) sync() {
	keep, kept := os.Getenv("BENCH_DATA") != "" && c.place.DatabaseURL == "", filepath.Join(os.Getenv("BENCH_DATA"), fmt.Sprint(c.years))
	if keep && os.CopyFS(c.place.DataDir, os.DirFS(kept)) == nil {
		return
	}
	c.inProcess(func(a *app, vendors *demo.Vendors) error {
		user := c.addMember(a, 0)
		err := vendors.Connect(c.Context(), a.connections, user.ID)
		for _, p := range a.providers {
			err = cmp.Or(err, a.syncer.SyncAll(c.Context(), user.ID, p.Info().Name))
		}
		return err
	})
	if keep {
		c.must(os.CopyFS(kept, os.DirFS(c.place.DataDir)))
	}
}

// fill adds the other members, and everyone's keys. Each has a quota, so that the
// limits are worked out, though none is reached.
func (c *club) fill() {
	c.inProcess(func(a *app, _ *demo.Vendors) error {
		ctx := c.Context()
		c.must(a.db.SetPolicy(ctx, store.Policy{DefaultQuota: account.MaxDailyQuota, CallsPerMinute: account.MaxCallsPerMinute}))
		first, err := a.accounts.UserByEmail(ctx, memberEmail(0))
		c.must(cmp.Or(err, a.ingest.Derive(ctx, first.ID))) // kept data may be of an earlier version
		for n := range c.members {
			user := first
			if n > 0 {
				user = c.addMember(a, n)
			}
			_, key, err := a.accounts.CreateKey(ctx, user, account.NewKey{Name: "Benchmark", Access: fullAccess()})
			c.must(err)
			c.keys = append(c.keys, key)
		}
		if c.days > 0 {
			c.cutShort(ctx, a.db, first.ID)
		}
		// A vendor's account serves one user, and a newcomer is to have the simulators'.
		_, err = a.db.Pool().Exec("UPDATE connections SET account = 'taken'")
		c.must(err)
		return a.db.Transaction(ctx, func(tx *store.Store) error { c.copyMember(tx.SQLTx(), first.ID); return nil })
	})
}

func (c *club) cutShort(ctx context.Context, db *store.Store, user fitness.UserID) {
	for _, table := range []string{"activities", "metric_days", "nights", "vendor_facts"} {
		_, err := db.Pool().Exec(fmt.Sprintf("DELETE FROM %s WHERE day <= %d", table, fitness.DateOf(benchInstant())-c.days))
		c.must(err)
	}
	var revision int64
	c.must(db.Pool().QueryRow("SELECT derived_revision FROM derive_states").Scan(&revision))
	summary, err := db.SummariseActivities(ctx, user)
	c.must(cmp.Or(err, db.SaveActivitySummary(ctx, user, revision, summary)))
}

// copyMember gives all other users a member's connections and merged history, which
// is all that the everyday calls and the sweeps read. Samples and files are left out.
func (c *club) copyMember(tx *sql.Tx, from fitness.UserID) {
	for _, table := range []string{
		"connections", "sync_tasks", "derive_states", "activities", "activity_sources", "activity_summaries",
		"metric_days", "nights", "health_coverage", "vendor_facts",
	} {
		rows, err := tx.Query("SELECT * FROM " + table + " LIMIT 0")
		c.must(err)
		columns, err := rows.Columns()
		c.must(cmp.Or(err, rows.Close(), rows.Err()))
		columns = slices.DeleteFunc(columns, func(name string) bool { return name == "seq" })
		values := make([]string, len(columns))
		for n, name := range columns {
			switch values[n] = "t." + name; {
			case name == "user_id":
				values[n] = "u.id"
			case name == "connection_id", name == "id" && table == "connections":
				values[n] += " || u.id"
			}
		}
		_, err = tx.Exec(fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM users u CROSS JOIN %[1]s t WHERE t.user_id = %[4]d AND u.id <> %[4]d",
			table, strings.Join(columns, ", "), strings.Join(values, ", "), from))
		c.must(err)
	}
}
