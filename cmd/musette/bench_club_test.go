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
	server *process
	keys   []string
	// connect takes the address of a user, who is then connected to the simulators.
	connect io.Writer
}

// backfillYears is the history that the simulators have for a user who connects.
const backfillYears = 10

func openClub(b *testing.B, r roster) *club {
	c := &club{install: freshInstall(b), roster: r}
	if kept := os.Getenv("BENCH_DATA"); kept == "" || c.place.DatabaseURL != "" {
		c.fill()
	} else if kept = filepath.Join(kept, fmt.Sprintf("%d-%d-%d", r.members, r.years, r.days)); os.CopyFS(c.place.DataDir, os.DirFS(kept)) != nil {
		c.fill()
		c.must(os.CopyFS(kept, os.DirFS(c.place.DataDir)))
	}
	keys, err := os.ReadFile(filepath.Join(c.place.DataDir, "keys"))
	c.must(err)
	c.keys = strings.Fields(string(keys))

	emails, connect, err := os.Pipe()
	c.must(err)
	b.Cleanup(func() { _, _ = emails.Close(), connect.Close() })
	vendors := c.with(asProgram+"="+asVendors).startReading(emails, fmt.Sprint(backfillYears))
	for !strings.HasSuffix(vendors.stdout.String(), "\n") {
		select {
		case <-vendors.ended:
			b.Fatal(vendors.stderr.String())
		case <-time.After(20 * time.Millisecond):
		}
	}
	c.connect, c.server = connect, c.awaitHealth(c.with(asProgram+"="+asSimulated).start("", vendors.stdout.String()))
	b.Cleanup(func() {
		if c.server.Process.Signal(os.Interrupt) == nil {
			c.server.exit()
		}
	})
	return c
}

// fill syncs one athlete from the simulators, and copies them for the other members.
// Each has a quota, so that the limits are worked out, though none is reached.
func (c *club) fill() {
	ctx, settings := c.Context(), env.ToMap(c.env)
	settings["MUSETTE_LOG_LEVEL"] = "error"
	var keys []string
	c.must(withSimulators(ctx, settings, c.years, benchInstant, func(a *app, vendors *demo.Vendors) error {
		c.must(a.db.SetPolicy(ctx, store.Policy{DefaultQuota: account.MaxDailyQuota, CallsPerMinute: account.MaxCallsPerMinute}))
		var users []fitness.UserID
		for n := range c.members {
			user, _, err := a.accounts.AddUser(ctx, account.NewUser{Email: fmt.Sprintf("member%d@example.com", n), Timezone: athlete.HomeZone})
			c.must(err)
			_, key, err := a.accounts.CreateKey(ctx, user, account.NewKey{Name: "Benchmark", Access: fullAccess()})
			c.must(err)
			users, keys = append(users, user.ID), append(keys, key)
		}
		c.must(vendors.Connect(ctx, a.connections, users[0]))
		for _, p := range a.providers {
			c.must(a.syncer.SyncAll(ctx, users[0], p.Info().Name))
		}
		if c.days > 0 {
			c.cutShort(ctx, a.db, users[0])
		}
		return a.db.Transaction(ctx, func(tx *store.Store) error { c.copyMember(tx.SQLTx(), users[0]); return nil })
	}))
	c.must(os.WriteFile(filepath.Join(c.place.DataDir, "keys"), []byte(strings.Join(keys, "\n")), 0o600))
}

func (c *club) cutShort(ctx context.Context, db *store.Store, user fitness.UserID) {
	for _, table := range []string{"activities", "metric_days", "nights", "vendor_facts"} {
		_, err := db.Pool().Exec(fmt.Sprintf("DELETE FROM %s WHERE day <= %d", table, fitness.DateOf(benchInstant())-c.days))
		c.must(err)
	}
	basis := store.Basis{Timezone: athlete.HomeZone}
	c.must(db.Pool().QueryRow("SELECT revision, derived_rules FROM derive_states").Scan(&basis.Revision, &basis.Rules))
	c.must(db.MarkDerived(ctx, user, basis))
}

// copyMember gives all other users a member's connections and merged history, which
// is all that the everyday calls and the sweeps read. Samples and files are left out.
func (c *club) copyMember(tx *sql.Tx, from fitness.UserID) {
	for _, table := range []string{
		"connections", "sync_tasks", "derive_states", "activities", "activity_sources",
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
