package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/semaphore"
	"gorm.io/driver/postgres"
	gormsqlite "gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	"modernc.org/sqlite"
)

// SQLiteFile is the database's name inside the data folder.
const SQLiteFile = "musette.db"

// Open connects to the PostgreSQL at databaseURL or, when that is empty, to
// the SQLite file in dataDir, which it creates. Call Migrate before any use.
func Open(ctx context.Context, databaseURL, dataDir string) (*Store, error) {
	if databaseURL != "" {
		return openPostgreSQL(ctx, databaseURL)
	}
	return openSQLite(ctx, dataDir)
}

// gormConfig silences GORM's log, which would print the values of queries.
func gormConfig() *gorm.Config {
	return &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true}
}

func openPostgreSQL(ctx context.Context, databaseURL string) (*Store, error) {
	// The parser's own error may quote the password.
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil || !strings.HasPrefix(databaseURL, "postgres") {
		return nil, errors.New("DATABASE_URL is not a URL like postgres://user:password@host/database; unset it to use SQLite")
	}
	watchForSilence(config)
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(16)
	pool.SetMaxIdleConns(16)
	pool.SetConnMaxIdleTime(5 * time.Minute)
	if err := pool.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot reach PostgreSQL; check DATABASE_URL: %w", err), pool.Close())
	}
	db, err := gorm.Open(postgres.New(postgres.Config{Conn: pool}), gormConfig())
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &Store{dialect: PostgreSQL, reader: db, writer: db, readPool: pool, writePool: pool}, nil
}

func openSQLite(ctx context.Context, dataDir string) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dataDir, SQLiteFile))
	if err == nil {
		err = os.MkdirAll(dataDir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder; set MUSETTE_DATA_DIR to a writable one: %w", err)
	}
	s := &Store{dialect: SQLite, lockFile: path + ".lock", turn: semaphore.NewWeighted(1)}
	// Two processes that turn a new file to WAL at once fail instead of waiting.
	err = s.withFileLock(ctx, func() error {
		if err := createPrivate(path); err != nil {
			return err
		}
		if s.writePool, s.writer, err = connectSQLite(path, 1, "journal_mode(WAL)", "synchronous(NORMAL)", "foreign_keys(1)", "secure_delete(1)", writerCheckpoint); err != nil {
			return err
		}
		if s.readPool, s.reader, err = connectSQLite(path, 4, "query_only(1)"); err != nil {
			return errors.Join(err, s.writePool.Close())
		}
		s.checkpoints = &checkpointer{pool: s.readPool}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s; check MUSETTE_DATA_DIR: %w", path, err)
	}
	return s, nil
}

// createPrivate makes a missing file that only its owner can read; SQLite
// gives its journal the same mode. An existing file is not opened, because
// closing it would drop the locks that this process holds on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// connectSQLite opens a pool. Times are written in UTC, so that they compare
// correctly as text.
func connectSQLite(path string, connections int, pragmas ...string) (*sql.DB, *gorm.DB, error) {
	query := url.Values{
		"_txlock": {"immediate"}, "_time_format": {"sqlite"}, "_timezone": {"UTC"},
		"_pragma": append([]string{"busy_timeout(20000)"}, pragmas...),
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	connector, err := sqlite.NewConnector(dsn.String())
	if err != nil {
		return nil, nil, err
	}
	pool := sql.OpenDB(statementKeeper{connector})
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	db, err := gorm.Open(gormsqlite.New(gormsqlite.Config{Conn: pool}), gormConfig())
	if err != nil {
		return nil, nil, errors.Join(err, pool.Close())
	}
	return pool, db, nil
}
