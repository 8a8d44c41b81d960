package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/musette/musette/migrations"
)

// JobDriver connects the job queue to this database.
func (s *Store) JobDriver() riverdriver.Driver[*sql.Tx] {
	if s.dialect == SQLite {
		return riversqlite.New(s.writePool)
	}
	return riverdatabasesql.New(s.writePool)
}

// Migrate brings the schema, the job queue's included, up to date. Processes
// that start together take turns. A schema from a newer release is refused.
func (s *Store) Migrate(ctx context.Context) error {
	locked := s.withFileLock
	if s.dialect == PostgreSQL {
		locked = s.withSessionLock
	}
	return locked(ctx, func() error { return s.migrateTo(ctx, math.MaxInt64) })
}

// migrateTo stops after a version of the schema; the job queue gets its latest.
// The caller keeps other processes away.
func (s *Store) migrateTo(ctx context.Context, version int64) error {
	schema, err := s.Schema(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if err := schema.Known(); err != nil {
		return err
	}
	provider, err := s.migrations()
	if err != nil {
		return err
	}
	if _, err := provider.UpTo(ctx, version); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	queue, err := rivermigrate.New(s.JobDriver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = queue.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return nil
}

// Known refuses a database that a newer release has migrated.
func (s Schema) Known() error {
	switch {
	case s.Current > s.Latest:
		return fmt.Errorf("the database has schema %d and this program knows only %d; run the newer Musette that wrote it", s.Current, s.Latest)
	case s.QueueNewer:
		return errors.New("the database's job queue has a schema that this program does not know; run the newer Musette that wrote it")
	}
	return nil
}

func (s *Store) migrations() (*goose.Provider, error) {
	files, err := fs.Sub(migrations.Files, string(s.dialect))
	if err != nil {
		return nil, err
	}
	dialect := goose.DialectSQLite3
	if s.dialect == PostgreSQL {
		dialect = goose.DialectPostgres
	}
	return goose.NewProvider(dialect, s.writePool, files, goose.WithDisableGlobalRegistry(true))
}

func (s *Store) withFileLock(ctx context.Context, work func() error) error {
	file := flock.New(s.lockFile)
	if _, err := file.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(work(), file.Unlock())
}

// withSessionLock holds goose's lock around more than goose, because the job
// queue's migrations take none.
func (s *Store) withSessionLock(ctx context.Context, work func() error) error {
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	conn, err := s.writePool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := locker.SessionLock(ctx, conn); err != nil {
		return fmt.Errorf("wait for another process to finish migrating: %w", err)
	}
	return errors.Join(work(), locker.SessionUnlock(context.WithoutCancel(ctx), conn))
}
