// Package storetest gives each test an empty, real database: SQLite, or a new
// database on the PostgreSQL server that MUSETTE_TEST_DATABASE_URL names.
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/internal/store"
)

// Place is where a test's database is, as DATABASE_URL and MUSETTE_DATA_DIR.
type Place struct {
	DatabaseURL string
	DataDir     string
}

// NewPlace makes a database without a schema, and removes it after the test.
func NewPlace(t testing.TB) Place {
	t.Helper()
	place := Place{DataDir: t.TempDir()}
	server := optional.PostgreSQL().Found
	if server == "" {
		return place
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	name := "musette_test_" + strings.ToLower(rand.Text())
	onServer(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { onServer(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	place.DatabaseURL = address.String()
	return place
}

func onServer(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}

// Open connects to the place and migrates it. A second Open stands for a
// second replica.
func (p Place) Open(t testing.TB) *store.Store {
	t.Helper()
	path := filepath.Join(p.DataDir, store.SQLiteFile)
	if _, err := os.Stat(path); p.DatabaseURL == "" && err != nil {
		content, err := migratedSQLite()
		if err == nil {
			err = os.WriteFile(path, content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := store.Open(t.Context(), p.DatabaseURL, p.DataDir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if err := db.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return db
}

// New returns an empty, migrated database.
func New(t testing.TB) *store.Store {
	t.Helper()
	return NewPlace(t).Open(t)
}

// migratedSQLite is a migrated file to copy: migrating for every test is slow
// under the race detector.
var migratedSQLite = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "musette-template-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	db, err := store.Open(context.Background(), "", dir)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(db.Migrate(context.Background()), db.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, store.SQLiteFile))
})
