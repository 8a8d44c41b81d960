package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// Installation is what the settings say about a Musette on this machine.
type Installation struct {
	// BadSettings are the refusals of settings, each worded "cause; fix".
	BadSettings []error
	// PublicURL is nil when it is one of those.
	PublicURL   *url.URL
	TrustsProxy bool

	DatabaseURL, DataDir string
	Secret               SecretKey

	// Providers are the vendors to check, and Setting looks up their settings.
	Providers []provider.Provider
	Setting   func(name string) string
}

// Examine checks the installation as its next start would find it. It changes
// nothing, contacts only the database and the vendors that are in use, and
// works beside a running server.
func (i Installation) Examine(ctx context.Context) Report {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, database := i.openDatabase(ctx)
	if found.db != nil {
		defer found.db.Close()
	}
	keys, secretKey := i.checkSecretKey(ctx, found)
	return slices.Concat(
		i.checkSettings(),
		Report{database, found.checkMigrations()},
		Report{secretKey},
		i.checkAddress(),
		i.checkVendors(ctx, found, keys),
	)
}

func (i Installation) checkSettings() Report {
	const settings subject = "Settings"
	if len(i.BadSettings) == 0 {
		return Report{settings.ok("All are valid.")}
	}
	var report Report
	for _, err := range i.BadSettings {
		cause, fix, found := strings.Cut(err.Error(), "; ")
		if !found {
			fix = "correct that environment variable"
		}
		report = append(report, settings.fail(sentence(cause), sentence(fix)))
	}
	return report
}

func sentence(text string) string {
	first := min(1, len(text))
	return strings.ToUpper(text[:first]) + strings.TrimSuffix(text[first:], ".") + "."
}

// database is what was found where the data should be.
type database struct {
	// db is nil if there is none, which absent tells from one that cannot be opened.
	db     *store.Store
	absent bool

	schema    store.Schema
	schemaErr error
}

// unused reports whether no Musette has started on it yet.
func (d database) unused() bool {
	return d.absent || d.db != nil && d.schemaErr == nil && d.schema.Current == 0
}

func (i Installation) openDatabase(ctx context.Context) (database, Check) {
	const check subject = "Database"
	if i.DatabaseURL == "" && i.DataDir == "" {
		return database{}, check.skip("there is no data folder")
	}
	file := filepath.Join(i.DataDir, store.SQLiteFile)
	db, err := store.OpenExisting(ctx, i.DatabaseURL, i.DataDir)
	switch {
	case errors.Is(err, store.ErrNotInstalled):
		return database{absent: true}, check.warn("There is no installation: "+file+" does not exist.",
			`Run "musette serve" to make one. If you have one, set MUSETTE_DATA_DIR or DATABASE_URL as its server does.`)
	case errors.Is(err, store.ErrBadDatabaseURL):
		return database{}, check.fail(sentence(err.Error()), "Write it as postgres://user:password@host/database, or unset it to use SQLite.")
	case errors.Is(err, store.ErrUnreachable):
		return database{}, check.fail(sentence(err.Error()), "Start it, and check the host, the port and sslmode in DATABASE_URL.")
	case errors.Is(err, store.ErrLoginRefused):
		return database{}, check.fail(sentence(err.Error()), "Correct them in DATABASE_URL, and check that this user may connect from this machine.")
	case errors.Is(err, store.ErrNoSuchDatabase):
		return database{}, check.fail(sentence(err.Error()), "Create the database, or correct its name in DATABASE_URL.")
	case err != nil:
		return database{}, check.fail(fmt.Sprintf("%s cannot be read: %v.", file, err),
			"Check MUSETTE_DATA_DIR, and run this as the user that runs the server. If the file is damaged, restore a backup.")
	}
	found := database{db: db}
	found.schema, found.schemaErr = db.Schema(ctx)
	if db.Dialect() == store.PostgreSQL {
		return found, check.ok("PostgreSQL answers.")
	}
	return found, check.ok("SQLite answers, from %s.", file)
}

func (d database) checkMigrations() Check {
	const check subject = "Migrations"
	const start = `Run "musette serve", which migrates as it starts.`
	const newer = "Run the newer Musette that wrote it, or restore a backup from before the upgrade."
	switch schema := d.schema; {
	case d.absent:
		return check.skip("there is no database yet")
	case d.db == nil:
		return check.skip("the database cannot be opened")
	case d.schemaErr != nil:
		return check.fail(fmt.Sprintf("The schema's version cannot be read: %v.", d.schemaErr),
			"Check that this is Musette's database and that its user owns the tables. If it is damaged, restore a backup.")
	case schema.Current > schema.Latest:
		return check.fail(fmt.Sprintf("The database has schema %d, and this program knows only %d.", schema.Current, schema.Latest), newer)
	case schema.QueueNewer:
		return check.fail("The job queue has a schema that this program does not know.", newer)
	case schema.Current == 0:
		return check.warn("The database has none of Musette's tables yet.", start)
	case schema.Current < schema.Latest:
		return check.warn(fmt.Sprintf("Migrations are pending: the database has schema %d, and this program needs %d.", schema.Current, schema.Latest), "Make a backup. "+start)
	case schema.QueuePending:
		return check.warn("Migrations of the job queue are pending.", start)
	}
	return check.ok("Schema %d is the latest.", d.schema.Current)
}
