package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// Target is where a backup is restored, and how.
type Target struct {
	DatabaseURL, DataDir string
	// Key is written to the data folder. Optional.
	Key string
	// ForgetKey lets the data be used with another secret key than its own.
	ForgetKey bool
	// Replace allows restoring over users or another key, which are then kept aside.
	Replace bool
	// Version is this program's.
	Version string
	Now     time.Time
}

// Restored says what a restore did besides restoring.
type Restored struct {
	// Kept is the folder or the backup with what was there before, if anything was.
	// It is also set along with an error.
	Kept   string
	Mended store.Mended
}

// Restore puts the archive's data in place, at this program's schema. Whenever
// it fails or is killed, what was there before is whole.
func (a *Archive) Restore(ctx context.Context, to Target) (done Restored, err error) {
	err = store.WhileUnused(ctx, to.DatabaseURL, to.DataDir, func(db store.Unused) (err error) {
		if err := to.refusal(db); err != nil {
			return err
		}
		if db.PostgreSQL != nil {
			return withScratch(os.TempDir(), func(scratch string) error {
				return a.withCopy(ctx, scratch, to, func(c store.Copy) error {
					done, err = a.intoPostgreSQL(ctx, c, db, to)
					return err
				})
			})
		}
		// In the data folder, so that one rename puts the file in place.
		return withScratch(to.DataDir, func(scratch string) error {
			if err = a.withCopy(ctx, scratch, to, func(c store.Copy) error { return c.Migrate(ctx) }); err == nil {
				done.Kept, err = to.swapIn(filepath.Join(scratch, store.SQLiteFile))
			}
			return err
		})
	})
	if errors.Is(err, store.ErrInUse) {
		err = fmt.Errorf("%w; stop every server, \"musette stdio\" and database client that has it open, then restore again", err)
	}
	return done, err
}

func (t Target) refusal(db store.Unused) error {
	const otherwise = "restore elsewhere, or add --force, which keeps what is there aside"
	switch {
	case db.Schema.Known() != nil:
		return errors.New("a newer Musette has migrated the database in DATABASE_URL; restore into a new, empty database")
	case t.Replace:
		return nil
	case db.HasData && db.PostgreSQL != nil:
		return errors.New("the database in DATABASE_URL already has data; " + otherwise)
	case db.HasData:
		return fmt.Errorf("%s already has data; %s", t.inFolder(store.SQLiteFile), otherwise)
	case t.changesKey():
		return fmt.Errorf("%s already has another key; %s", t.inFolder(secret.KeyFile), otherwise)
	}
	return nil
}

// withCopy unpacks the database into scratch, and runs work on it if it is sound.
func (a *Archive) withCopy(ctx context.Context, scratch string, to Target, work func(store.Copy) error) (err error) {
	path := filepath.Join(scratch, store.SQLiteFile)
	if err := create(path, func(file io.Writer) error { return a.unpack(ctx, file) }); err != nil {
		return fmt.Errorf("cannot unpack the backup; make room in %s: %w", filepath.Dir(scratch), err)
	}
	c, err := store.OpenCopy(path)
	if err != nil {
		return a.damaged(ctx, err)
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	contents, err := c.Contents(ctx)
	if newer := contents.Schema.Known(); newer != nil {
		return fmt.Errorf("cannot restore %s, which Musette %s made: %w", a.path, a.Version, newer)
	}
	if err == nil {
		err = c.Check(ctx)
	}
	if err != nil {
		return a.damaged(ctx, err)
	}
	if to.ForgetKey {
		if err := c.ForgetKey(ctx); err != nil {
			return err
		}
	}
	return work(c)
}

// intoPostgreSQL keeps what was there as a backup beside the archive.
func (a *Archive) intoPostgreSQL(ctx context.Context, c store.Copy, db store.Unused, to Target) (done Restored, err error) {
	if db.HasData {
		kept := to.keptName(filepath.Dir(a.path), ".zip")
		if _, err := Write(ctx, db.PostgreSQL, kept, Options{Version: to.Version, Now: to.Now}); err != nil {
			return done, fmt.Errorf("nothing was replaced, since the present data cannot be kept beside the backup: %w", err)
		}
		done.Kept = kept
	}
	done.Mended, err = db.Load(ctx, c)
	return done, err
}

// keptName is a free name in dir for what is replaced.
func (t Target) keptName(dir, extension string) string {
	for at := t.Now.UTC(); ; at = at.Add(time.Second) {
		path := filepath.Join(dir, "replaced-"+at.Format("20060102-150405")+extension)
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}
