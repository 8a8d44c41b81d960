package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// ErrInUse is how WhileUnused fails while another process has the database open.
var ErrInUse = errors.New("the database is in use")

// lettingGo is how long a process that has just ended gets to close its connections.
const lettingGo = 2 * time.Second

// Unused is a database that no other process has open.
type Unused struct {
	// HasData is true if it has a user, or is too damaged to tell.
	HasData bool
	// PostgreSQL and its Schema are unset for SQLite, whose file is closed so
	// that it can be replaced.
	PostgreSQL *Store
	Schema     Schema
}

// WhileUnused runs work on the database that Open would open. A process that
// starts meanwhile waits, as it does for a migration.
func WhileUnused(ctx context.Context, databaseURL, dataDir string, work func(Unused) error) error {
	if databaseURL != "" {
		return whilePostgreSQLUnused(ctx, databaseURL, work)
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return fmt.Errorf("cannot use the data folder; set MUSETTE_DATA_DIR to a writable one: %w", err)
	}
	path := filepath.Join(dataDir, SQLiteFile)
	return (&Store{lockFile: path + ".lock"}).withFileLock(ctx, func() error {
		users, err := countUsersAlone(ctx, path)
		if refusal, ok := errors.AsType[*sqlite.Error](err); ok {
			switch refusal.Code() & 0xff {
			case sqlitelib.SQLITE_BUSY:
				return ErrInUse
			case sqlitelib.SQLITE_CORRUPT, sqlitelib.SQLITE_NOTADB:
				return work(Unused{HasData: true})
			}
		}
		if err != nil {
			return fmt.Errorf("cannot open %s; check MUSETTE_DATA_DIR: %w", path, err)
		}
		return work(Unused{HasData: users > 0})
	})
}

// countUsersAlone is busy while any other connection is open, even an idle one:
// with a write-ahead log each keeps a shared lock. Closing then moves what a
// killed server left in the log into the file.
func countUsersAlone(ctx context.Context, path string) (users int64, err error) {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return 0, nil
	}
	// The driver sets a bare busy_timeout first, so this one replaces the usual.
	db, err := openFile(path, fmt.Sprintf("main.busy_timeout(%d)", lettingGo.Milliseconds()), "locking_mode(EXCLUSIVE)")
	if err != nil {
		return 0, err
	}
	users, err = db.countUsers(ctx)
	return users, errors.Join(err, db.Close())
}

func whilePostgreSQLUnused(ctx context.Context, databaseURL string, work func(Unused) error) (err error) {
	// The name tells this process's connections from all others.
	name, separator := "musette-restore-"+rand.Text(), "?"
	if strings.Contains(databaseURL, "?") {
		separator = "&"
	}
	db, err := openPostgreSQL(ctx, databaseURL+separator+"application_name="+name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return db.withSessionLock(ctx, func() error {
		if err := db.awaitAlone(ctx, name); err != nil {
			return err
		}
		schema, err := db.Schema(ctx)
		if err != nil {
			return err
		}
		users, err := db.countUsers(ctx)
		if err != nil {
			return err
		}
		return work(Unused{HasData: users > 0, PostgreSQL: db, Schema: schema})
	})
}

// awaitAlone heeds the connections of this role and of the one that owns the
// tables. Those of other roles are a host's monitoring.
func (s *Store) awaitAlone(ctx context.Context, name string) error {
	const step = 100 * time.Millisecond
	for range lettingGo / step {
		var others bool
		err := s.read(ctx).Raw(`SELECT EXISTS (SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name <> ?
			AND (usename = session_user OR usename IN (SELECT tableowner FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'users')))`, name).Scan(&others).Error
		if err != nil || !others {
			return err
		}
		time.Sleep(step)
	}
	return ErrInUse
}
