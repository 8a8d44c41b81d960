// Package storetest gives each test an empty, real database: SQLite, or a new
// database on the PostgreSQL server that MUSETTE_TEST_DATABASE_URL names.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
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
	return newPlace(t, "template1")
}

// MigratedPlace is NewPlace with the schema, which is copied from a template:
// migrating for every test is slow.
func MigratedPlace(t testing.TB) Place {
	t.Helper()
	template, err := migratedTemplate()
	if err != nil {
		t.Fatal(err)
	}
	place := newPlace(t, template.database)
	if place.DatabaseURL == "" {
		if err := os.WriteFile(filepath.Join(place.DataDir, store.SQLiteFile), template.file, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return place
}

func newPlace(t testing.TB, template string) Place {
	t.Helper()
	place := Place{DataDir: t.TempDir()}
	server := optional.PostgreSQL().Found
	if server == "" {
		return place
	}
	name := "musette_test_" + strings.ToLower(rand.Text())
	onServer(t, server, "CREATE DATABASE "+name+" TEMPLATE "+template)
	t.Cleanup(func() { onServer(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	var err error
	if place.DatabaseURL, err = databaseURL(server, name); err != nil {
		t.Fatal(err)
	}
	return place
}

func databaseURL(server, name string) (string, error) {
	address, err := url.Parse(server)
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	return address.String(), nil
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
	return MigratedPlace(t).Open(t)
}
