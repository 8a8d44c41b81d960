package store_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

func TestReplicasStartTogether(t *testing.T) {
	place := storetest.NewPlace(t)
	var replicas errgroup.Group
	winners := make([]string, 3)
	for i, name := range []string{"a", "b", "c"} {
		replicas.Go(func() error {
			db, err := store.Open(t.Context(), place.DatabaseURL, place.DataDir)
			if err != nil {
				return err
			}
			if err = db.Migrate(t.Context()); err == nil {
				winners[i], err = db.InitSetting(t.Context(), "first", name)
			}
			return errors.Join(err, db.Close())
		})
	}
	if err := replicas.Wait(); err != nil {
		t.Fatal(err)
	}
	if winners[0] == "" || winners[0] != winners[1] || winners[1] != winners[2] {
		t.Errorf("the replicas disagree on who was first: %q", winners)
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	db := storetest.New(t)
	if _, err := db.Pool().Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)"); err != nil {
		t.Fatal(err)
	}
	if err := db.Migrate(t.Context()); err == nil || !strings.Contains(err.Error(), "newer Musette") {
		t.Errorf("got %v", err)
	}
}

func TestBadDatabaseURLIsNotEchoed(t *testing.T) {
	for _, address := range []string{"mysql://u:hunter2@localhost/db", "postgres://u:hunter2@localhost:port/db"} {
		_, err := store.Open(t.Context(), address, "")
		if err == nil || !strings.Contains(err.Error(), "DATABASE_URL") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
