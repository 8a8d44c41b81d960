// Package store holds all of Musette's SQL, for SQLite and PostgreSQL alike.
// Every call that touches an athlete's data takes the user, so there is no way
// to load such a row by its id alone.
package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/musette/musette/internal/fitness"
)

// Dialect names a kind of database.
type Dialect string

// The dialects. Each is also the name of its folder of migrations.
const (
	SQLite     Dialect = "sqlite"
	PostgreSQL Dialect = "postgres"
)

// Store is a database, or one transaction on it.
type Store struct {
	dialect Dialect
	// On SQLite, reader is a pool and writer is the one connection that may
	// write. On PostgreSQL, and in a transaction, they are the same.
	reader, writer      *gorm.DB
	readPool, writePool *sql.DB
	// lockFile guards migrations on SQLite.
	lockFile string
	// turn queues transactions for SQLite's writer. It and checkpoints are nil on PostgreSQL.
	turn        *semaphore.Weighted
	checkpoints *checkpointer
}

// Dialect says which kind of database this is.
func (s *Store) Dialect() Dialect { return s.dialect }

// Pool is the connection pool that may write, for the job queue.
func (s *Store) Pool() *sql.DB { return s.writePool }

// SQLTx is the transaction of a Store made by Transaction, so that a job can
// be queued in it. It is nil outside a transaction.
func (s *Store) SQLTx() *sql.Tx {
	tx, _ := s.writer.Statement.ConnPool.(*sql.Tx)
	return tx
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.readPool.PingContext(ctx) }

// Close closes the connections.
func (s *Store) Close() error {
	if s.checkpoints != nil {
		return errors.Join(s.checkpoints.closePool(), s.writePool.Close())
	}
	return errors.Join(s.readPool.Close(), s.writePool.Close())
}

// Transaction runs work on a Store whose calls commit together, or not at all
// if work fails. Called on such a Store, it joins the transaction. Work must
// use only the Store it is given and be brief: SQLite has one writer.
func (s *Store) Transaction(ctx context.Context, work func(tx *Store) error) error {
	if s.turn != nil && s.SQLTx() == nil {
		if err := s.turn.Acquire(ctx, 1); err != nil {
			return err
		}
		defer s.turn.Release(1)
	}
	return s.UrgentTransaction(ctx, work)
}

// UrgentTransaction is Transaction for the writes that every tool call waits for.
// On SQLite it passes the queue, and waits for one other transaction at most.
func (s *Store) UrgentTransaction(ctx context.Context, work func(tx *Store) error) error {
	if s.SQLTx() != nil {
		return work(s)
	}
	defer s.checkpoints.plan()
	return s.write(ctx).Transaction(func(tx *gorm.DB) error { return work(s.on(tx)) })
}

// Snapshot runs reads that all see the database as of one moment.
func (s *Store) Snapshot(ctx context.Context, work func(tx *Store) error) error {
	if s.SQLTx() != nil {
		return work(s)
	}
	options := &sql.TxOptions{ReadOnly: true}
	if s.dialect == PostgreSQL {
		options.Isolation = sql.LevelRepeatableRead
	}
	return s.read(ctx).Transaction(func(tx *gorm.DB) error { return work(s.on(tx)) }, options)
}

func (s *Store) on(tx *gorm.DB) *Store {
	inner := *s
	inner.reader, inner.writer = tx, tx
	return &inner
}

// Serialize makes the transactions that call it with one name run one after
// another, for a check and a write that must not interleave with their twins.
// SQLite's writers do so already.
func (s *Store) Serialize(ctx context.Context, name string) error {
	if s.dialect == SQLite {
		return nil
	}
	return s.write(ctx).Exec("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", name).Error
}

// inDialect picks between two ways to say the same.
func (s *Store) inDialect(sqlite, postgres string) string {
	if s.dialect == SQLite {
		return sqlite
	}
	return postgres
}

func (s *Store) read(ctx context.Context) *gorm.DB  { return s.reader.WithContext(ctx) }
func (s *Store) write(ctx context.Context) *gorm.DB { return s.writer.WithContext(ctx) }

// notFound turns GORM's missing row into a NotFound error with this message.
func notFound(err error, message string) error {
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return fitness.Errorf(fitness.NotFound, "%s", message)
	}
	return err
}

// isDuplicate reports whether a write broke a primary key or a unique index.
func isDuplicate(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() == sqlitelib.SQLITE_CONSTRAINT_PRIMARYKEY || e.Code() == sqlitelib.SQLITE_CONSTRAINT_UNIQUE
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == "23505"
}
