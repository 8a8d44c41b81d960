package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/pressly/goose/v3"
)

// KeyCheckSetting records which secret key the database was used with.
const KeyCheckSetting = "secret_key_check"

// Copy is an SQLite file with a whole database of either dialect, which no
// other process uses. Its writes do not wait for the disk.
type Copy struct{ db *Store }

// Contents says what a Copy holds.
type Contents struct {
	Schema Schema
	Users  int64
	// KeyCheck is the value of KeyCheckSetting.
	KeyCheck string
}

// openFile opens one connection, without the pragmas and the locks of a data folder.
func openFile(path string, pragmas ...string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	pool, db, err := connectSQLite(path, 1, pragmas...)
	if err != nil {
		return nil, err
	}
	return &Store{dialect: SQLite, reader: db, writer: db, readPool: pool, writePool: pool}, nil
}

// OpenCopy opens a file that CopyTo wrote.
func OpenCopy(path string) (Copy, error) {
	db, err := openFile(path, "synchronous(OFF)", "foreign_keys(1)")
	return Copy{db}, err
}

// Close closes the file.
func (c Copy) Close() error { return c.db.Close() }

// CopyTo writes the database, as of one moment and at the schema that it has,
// to a new file. Writers go on meanwhile.
func (s *Store) CopyTo(ctx context.Context, path string) (Copy, error) {
	if err := createPrivate(path); err != nil {
		return Copy{}, err
	}
	if s.dialect == SQLite {
		if err := s.vacuumInto(ctx, path); err != nil {
			return Copy{}, err
		}
	}
	c, err := OpenCopy(path)
	if err == nil && s.dialect == PostgreSQL {
		if err = c.fillFrom(ctx, s); err != nil {
			err = errors.Join(err, c.Close())
		}
	}
	return c, err
}

// vacuumInto has a connection of its own: SQLite refuses the statement on one
// that may only query, and the writer's would be held for the whole copy.
func (s *Store) vacuumInto(ctx context.Context, path string) error {
	var file string
	if err := s.read(ctx).Raw("SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&file).Error; err != nil {
		return err
	}
	source, err := openFile(file)
	if err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err == nil {
		_, err = source.writePool.ExecContext(ctx, "VACUUM INTO ?", path)
	}
	return errors.Join(err, source.Close())
}

// Contents reads what there is, also at the oldest schema.
func (c Copy) Contents(ctx context.Context) (contents Contents, err error) {
	if contents.Schema, err = c.db.Schema(ctx); err != nil {
		return contents, err
	}
	if contents.Schema.Current == 0 {
		return contents, fmt.Errorf("it has no table %s, so it is not Musette's database", goose.DefaultTablename)
	}
	if contents.Users, err = c.db.countUsers(ctx); err != nil {
		return contents, err
	}
	settings, err := c.db.Settings(ctx)
	contents.KeyCheck = settings[KeyCheckSetting]
	return contents, err
}

func (s *Store) countUsers(ctx context.Context) (users int64, err error) {
	if found, err := s.hasTable(ctx, "users"); err != nil || !found {
		return 0, err
	}
	err = s.read(ctx).Table("users").Count(&users).Error
	return users, err
}

// Check reads every page, and fails if one is malformed.
func (c Copy) Check(ctx context.Context) error {
	var verdict string
	if err := c.db.read(ctx).Raw("PRAGMA quick_check(1)").Row().Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(verdict)
}

// Migrate brings the schema up to date, and gives back the jobs and the lead of
// the queue, which the server of that moment will never do.
func (c Copy) Migrate(ctx context.Context) error {
	if err := c.db.migrateTo(ctx, math.MaxInt64); err != nil {
		return err
	}
	return c.db.write(ctx).Exec("UPDATE river_job SET state = 'available' WHERE state = 'running'; DELETE FROM river_leader").Error
}

// ForgetKey makes the copy take whichever secret key it is next used with.
func (c Copy) ForgetKey(ctx context.Context) error {
	return c.db.write(ctx).Exec("DELETE FROM server_settings WHERE name = ?", KeyCheckSetting).Error
}
