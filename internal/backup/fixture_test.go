package backup_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/musette/musette/internal/backup"
	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// released has rows in every table of an older schema.
const released = "../../cmd/musette/testdata/fixtures/schema-10/backup.zip"

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// inSQLite is a place that is SQLite whichever database the tests run on.
func inSQLite(t *testing.T) storetest.Place { return storetest.Place{DataDir: t.TempDir()} }

// migratedSQLite saves the time of migrating where it can.
func migratedSQLite(t *testing.T) storetest.Place {
	if optional.PostgreSQL().Found != "" {
		return inSQLite(t)
	}
	return storetest.MigratedPlace(t)
}

func exec(t *testing.T, db *store.Store, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.Pool().ExecContext(t.Context(), statement)
		must(t, err)
	}
}

// withUser gives a place one user, runs more statements, and returns it open.
func withUser(t *testing.T, place storetest.Place, email string, statements ...string) *store.Store {
	t.Helper()
	db := place.Open(t)
	exec(t, db, append([]string{"INSERT INTO users (email) VALUES ('" + email + "')"}, statements...)...)
	return db
}

func backUp(t *testing.T, db *store.Store, key string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.zip")
	_, err := backup.Write(t.Context(), db, path, backup.Options{Key: key, Now: time.Now()})
	must(t, err)
	return path
}

func restore(t *testing.T, path string, place storetest.Place, replace bool) (backup.Restored, error) {
	archive, err := backup.Open(t.Context(), path)
	if err != nil {
		return backup.Restored{}, err
	}
	defer archive.Close()
	return archive.Restore(t.Context(), backup.Target{DatabaseURL: place.DatabaseURL, DataDir: place.DataDir, Key: archive.Key, Replace: replace, Now: time.Now()})
}

// restored opens a place without migrating it, since the restore must have.
func restored(t *testing.T, path string, place storetest.Place) *store.Store {
	t.Helper()
	_, err := restore(t, path, place, false)
	must(t, err)
	db, err := store.Open(t.Context(), place.DatabaseURL, place.DataDir)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	if schema, err := db.Schema(t.Context()); err != nil || schema.Current != schema.Latest || schema.QueuePending {
		t.Fatalf("restored at %+v: %v", schema, err)
	}
	return db
}

// wantOnlyUser leaves the place closed.
func wantOnlyUser(t *testing.T, place storetest.Place, email string) {
	t.Helper()
	db, err := store.OpenExisting(t.Context(), place.DatabaseURL, place.DataDir)
	must(t, err)
	defer db.Close()
	if got := storetest.Rows(t, db, "SELECT email FROM users"); len(got) != 1 || got[0] != email {
		t.Errorf("the users are %q, want %s", got, email)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return content
}

func write(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "backup.zip")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// repacked is a sound ZIP file with one entry changed, or left out if it becomes nil.
func repacked(t *testing.T, path, name string, change func([]byte) []byte) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		if must(t, err); file.Name == name {
			content = change(content)
		}
		if content != nil {
			entry, err := writer.CreateHeader(&zip.FileHeader{Name: file.Name})
			must(t, err)
			_, err = entry.Write(content)
			must(t, err)
		}
	}
	must(t, writer.Close())
	return write(t, packed.Bytes())
}

func databaseIn(t *testing.T, packed []byte) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	must(t, err)
	content, err := fs.ReadFile(archive, store.SQLiteFile)
	must(t, err)
	return content
}
