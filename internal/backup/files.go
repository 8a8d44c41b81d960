package backup

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	scratchPrefix = ".musette-partial-"
	scratchLock   = "lock"
)

// withScratch runs work in a private folder inside dir, and removes it. It also
// removes those of killed runs, since they hold health data and can be large.
func withScratch(dir string, work func(scratch string) error) error {
	entries, _ := os.ReadDir(dir) // a folder may be writable without being readable
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), scratchPrefix) {
			removeAbandoned(filepath.Join(dir, entry.Name()))
		}
	}
	scratch, err := os.MkdirTemp(dir, scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// Where files cannot be locked, no run takes another's folder for abandoned.
	lock := flock.New(filepath.Join(scratch, scratchLock))
	_, _ = lock.TryLock()
	defer lock.Close()
	return work(scratch)
}

func removeAbandoned(scratch string) {
	// A run has its lock before it writes a database.
	if entries, _ := os.ReadDir(scratch); len(entries) < 2 {
		return
	}
	lock := flock.New(filepath.Join(scratch, scratchLock))
	if free, _ := lock.TryLock(); free && lock.Close() == nil {
		_ = os.RemoveAll(scratch) // the next run tries again
	}
}

// create writes a new file that only its owner can read, through to the disk.
func create(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// syncFolder makes the names in a folder outlast a power cut, on the systems that can.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// duplicate gives a file a second name, or copies it on a file system without links.
func duplicate(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return create(to, func(file io.Writer) error {
		_, err := io.Copy(file, source)
		return err
	})
}
