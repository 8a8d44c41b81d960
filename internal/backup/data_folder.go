package backup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// The files that SQLite keeps beside a database. It would apply those of the
// old one to the new.
const (
	logFile   = store.SQLiteFile + "-wal"
	indexFile = store.SQLiteFile + "-shm"
)

func (t Target) inFolder(name string) string { return filepath.Join(t.DataDir, name) }

// changesKey reports whether the data folder has a key, and is to get another.
func (t Target) changesKey() bool {
	if t.Key == "" {
		return false
	}
	present, err := secret.ReadKeyFile(t.inFolder(secret.KeyFile))
	return !errors.Is(err, os.ErrNotExist) && present != t.Key
}

// swapIn makes a file the data folder's database. The old one keeps its name
// until the new one takes it, so a server that starts after a kill never finds
// an empty folder. At worst it finds the new key, and names it as wrong.
func (t Target) swapIn(database string) (kept string, err error) {
	if err := syncFile(database); err != nil {
		return "", err
	}
	if kept, err = t.keepPresent(); err != nil {
		return "", err
	}
	if path := t.inFolder(secret.KeyFile); t.changesKey() || t.Key != "" && !exists(path) {
		if err := secret.WriteKeyFile(path, t.Key); err != nil {
			return kept, err
		}
	}
	for _, name := range []string{logFile, indexFile} {
		if err := os.Remove(t.inFolder(name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return kept, err
		}
	}
	syncFolder(t.DataDir)
	defer syncFolder(t.DataDir)
	return kept, os.Rename(database, t.inFolder(store.SQLiteFile))
}

// keepPresent makes a data folder inside this one, of the files as they are:
// the database may be too damaged for a backup.
func (t Target) keepPresent() (string, error) {
	present := slices.DeleteFunc([]string{store.SQLiteFile, logFile, secret.KeyFile}, func(name string) bool { return !exists(t.inFolder(name)) })
	if len(present) == 0 || present[0] == secret.KeyFile && !t.changesKey() {
		return "", nil
	}
	kept := t.keptName(t.DataDir, "")
	if err := os.Mkdir(kept, 0o700); err != nil {
		return "", err
	}
	for _, name := range present {
		if err := duplicate(t.inFolder(name), filepath.Join(kept, name)); err != nil {
			return "", errors.Join(err, os.RemoveAll(kept))
		}
	}
	syncFolder(kept)
	return kept, nil
}
