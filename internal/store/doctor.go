package store

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

// Why OpenExisting fails, besides the errors of SQLite and the file system.
// PostgreSQL's own words are left out: they quote parts of DATABASE_URL, which
// in a mistyped one can be the password.
var (
	ErrNotInstalled   = errors.New("there is no database file")
	ErrBadDatabaseURL = errors.New("DATABASE_URL is not a PostgreSQL URL")
	ErrUnreachable    = errors.New("PostgreSQL does not answer")
	ErrLoginRefused   = errors.New("PostgreSQL refuses the user or the password")
	ErrNoSuchDatabase = errors.New("PostgreSQL has no database of that name")
)

// OpenExisting is Open for looking only: it creates nothing.
func OpenExisting(ctx context.Context, databaseURL, dataDir string) (*Store, error) {
	if databaseURL != "" {
		s, err := openPostgreSQL(ctx, databaseURL)
		return s, connectFailure(err)
	}
	path, err := filepath.Abs(filepath.Join(dataDir, SQLiteFile))
	if err == nil {
		_, err = os.Stat(path)
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil, ErrNotInstalled
	}
	if err != nil {
		return nil, err
	}
	// Unlike mode=ro, this leaves no journal files behind when it is closed.
	pool, db, err := connectSQLite(path, 1, "query_only(1)")
	if err != nil {
		return nil, err
	}
	s := &Store{dialect: SQLite, reader: db, writer: db, readPool: pool, writePool: pool}
	// SQLite first reads the file at a query.
	if _, err := s.hasTable(ctx, goose.DefaultTablename); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func connectFailure(err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	_, tried := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case err == nil:
		return nil
	case refused && refusal.Code == "3D000":
		return ErrNoSuchDatabase
	case refused && (refusal.Code == "28000" || refusal.Code == "28P01" || refusal.Code == "42501"):
		return ErrLoginRefused
	case tried || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		return ErrUnreachable
	}
	return ErrBadDatabaseURL
}

// Schema says how far a database has been migrated.
type Schema struct {
	// Current is 0 before the first migration. Latest is this program's.
	Current, Latest int64
	// QueuePending reports that the job queue has migrations of its own to run,
	// and QueueNewer that it has had one that this program lacks.
	QueuePending, QueueNewer bool
}

// Schema reads the versions. Unlike goose, it makes no table to hold them.
func (s *Store) Schema(ctx context.Context) (Schema, error) {
	var schema Schema
	provider, err := s.migrations()
	if err != nil {
		return schema, err
	}
	for _, source := range provider.ListSources() {
		schema.Latest = max(schema.Latest, source.Version)
	}
	if schema.Current, err = s.highestVersion(ctx, goose.DefaultTablename, "version_id"); err != nil {
		return schema, err
	}
	queue, err := rivermigrate.New(s.JobDriver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return schema, err
	}
	// The queue's own Validate takes SQLite's write lock.
	applied, err := s.highestVersion(ctx, "river_migration", "version")
	schema.QueuePending = slices.ContainsFunc(queue.AllVersions(), func(m rivermigrate.Migration) bool { return int64(m.Version) > applied })
	schema.QueueNewer = !slices.ContainsFunc(queue.AllVersions(), func(m rivermigrate.Migration) bool { return int64(m.Version) >= applied })
	return schema, err
}

// highestVersion is 0 if there is no such table.
func (s *Store) highestVersion(ctx context.Context, table, column string) (version int64, err error) {
	if found, err := s.hasTable(ctx, table); err != nil || !found {
		return 0, err
	}
	err = s.read(ctx).Table(table).Select("COALESCE(MAX(" + column + "), 0)").Scan(&version).Error
	return version, err
}

func (s *Store) hasTable(ctx context.Context, name string) (found bool, err error) {
	query := "SELECT to_regclass(?) IS NOT NULL"
	if s.dialect == SQLite {
		query = "SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?)"
	}
	err = s.read(ctx).Raw(query, name).Scan(&found).Error
	return found, err
}
