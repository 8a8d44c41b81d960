package store

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func bareSQLite(t *testing.T) (db *Store, file string) {
	dir := t.TempDir()
	db, err := openSQLite(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db, filepath.Join(dir, SQLiteFile)
}

func eventually(t *testing.T, what string, holds func() bool) {
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("never: " + what)
		}
	}
}

func TestAnUrgentTransactionPassesTheQueue(t *testing.T) {
	db, _ := bareSQLite(t)
	order := make(chan string, 21)
	note := func(name string) func(*Store) error { return func(*Store) error { order <- name; return nil } }
	var all sync.WaitGroup
	err := db.Transaction(t.Context(), func(*Store) error {
		for range 20 {
			all.Go(func() { _ = db.Transaction(t.Context(), note("ordinary")) })
		}
		all.Go(func() { _ = db.UrgentTransaction(t.Context(), note("urgent")) })
		eventually(t, "a wait for the writer", func() bool { return db.Pool().Stats().WaitCount > 0 })
		return nil
	})
	all.Wait()
	if first := <-order; err != nil || first != "urgent" || len(order) != 20 {
		t.Errorf("%s came first, and %d after it: %v", first, len(order), err)
	}
}

func TestASmallCommitReachesTheFileByItself(t *testing.T) {
	db, file := bareSQLite(t)
	err := db.Transaction(t.Context(), func(tx *Store) error {
		return tx.write(t.Context()).Exec("CREATE TABLE t AS SELECT zeroblob(100000) AS b").Error
	})
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "a checkpoint", func() bool { info, err := os.Stat(file); return err == nil && info.Size() > 100000 })
}
