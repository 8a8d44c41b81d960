package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/musette/musette/internal/store"
)

// Options are those of one backup.
type Options struct {
	// Key is the secret key to include. Optional.
	Key string
	// Replace allows writing over an earlier backup.
	Replace bool
	// Version is this program's.
	Version string
	Now     time.Time
}

// Write backs up a database that may be in use. Until the archive is whole and
// on the disk, nothing at path changes.
func Write(ctx context.Context, db *store.Store, path string, o Options) (manifest Manifest, err error) {
	if err := checkFree(path, o.Replace); err != nil {
		return manifest, err
	}
	dir := filepath.Dir(path)
	err = withScratch(dir, func(scratch string) error {
		database, archive := filepath.Join(scratch, store.SQLiteFile), filepath.Join(scratch, "archive")
		copied, err := db.CopyTo(ctx, database)
		if err != nil {
			return err
		}
		contents, err := copied.Contents(ctx)
		if err = errors.Join(err, copied.Close()); err != nil {
			return err
		}
		manifest = Manifest{
			Format: format, Version: o.Version, CreatedAt: o.Now.UTC().Truncate(time.Second), From: db.Dialect(),
			Schema: contents.Schema.Current, Users: contents.Users, KeyCheck: contents.KeyCheck, HasKey: o.Key != "",
		}
		if err := create(archive, func(file io.Writer) error { return pack(ctx, file, manifest, o.Key, database) }); err != nil {
			return err
		}
		return publish(archive, path, o.Replace)
	})
	if err != nil {
		return manifest, fmt.Errorf("%s was not written; its folder must be writable, with room for twice the database: %w", path, err)
	}
	syncFolder(dir)
	return manifest, nil
}

// checkFree lets Replace write over nothing but a backup or an empty file, so
// that a slip cannot take the database or the key.
func checkFree(path string, replace bool) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > 0 && !isBackup(path):
		return fmt.Errorf("%s exists and is not a backup; name a new file", path)
	case !replace:
		return fmt.Errorf("%s exists; name a new file, or add --force", path)
	}
	return nil
}

func isBackup(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	_, err = fs.Stat(archive, manifestFile)
	return err == nil
}

// publish prefers a link, which fails if the name has been taken meanwhile.
func publish(whole, path string, replace bool) error {
	if os.Link(whole, path) == nil {
		return nil
	}
	if err := checkFree(path, replace); err != nil {
		return err
	}
	return os.Rename(whole, path)
}
