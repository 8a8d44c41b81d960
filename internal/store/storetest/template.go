package storetest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/migrations"
)

// template is a migrated database to copy: an SQLite file, or the name of one on PostgreSQL.
type template struct {
	file     []byte
	database string
}

var migratedTemplate = sync.OnceValues(func() (made template, err error) {
	if server := optional.PostgreSQL().Found; server != "" {
		made.database, err = templateOn(context.Background(), server)
	} else {
		made.file, err = templateFile(context.Background())
	}
	return made, err
})

func migrate(ctx context.Context, place Place) error {
	db, err := store.Open(ctx, place.DatabaseURL, place.DataDir)
	if err != nil {
		return err
	}
	return errors.Join(db.Migrate(ctx), db.Close())
}

func templateFile(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "musette-template-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := migrate(ctx, Place{DataDir: dir}); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, store.SQLiteFile))
}

// templateOn finds or makes the template of today's migrations. It stays on the
// server, for the tests of other packages and later runs.
func templateOn(ctx context.Context, server string) (name string, err error) {
	hash := sha256.New()
	files, _ := fs.Glob(migrations.Files, string(store.PostgreSQL)+"/*")
	for _, file := range files {
		content, _ := migrations.Files.ReadFile(file)
		hash.Write(content)
	}
	name = fmt.Sprintf("musette_template_%.8x", hash.Sum(nil))

	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx) // which also unlocks
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock(hashtextextended($1, 0))", name); err != nil {
		return "", err
	}
	var made bool
	if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&made); err != nil || made {
		return name, err
	}
	// It gets its name only once it is whole.
	draft := name + "_draft"
	address, err := databaseURL(server, draft)
	if err == nil {
		_, err = conn.Exec(ctx, "DROP DATABASE IF EXISTS "+draft)
	}
	if err == nil {
		_, err = conn.Exec(ctx, "CREATE DATABASE "+draft)
	}
	if err == nil {
		err = migrate(ctx, Place{DatabaseURL: address})
	}
	if err == nil {
		_, err = conn.Exec(ctx, "ALTER DATABASE "+draft+" RENAME TO "+name)
	}
	return name, err
}
