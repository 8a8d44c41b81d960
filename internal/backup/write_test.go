package backup_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/internal/backup"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

func TestABackupIsOfOneMomentAndTakesNoWriteLock(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	// The two tables are copied far apart.
	addToBoth := func(tx *store.Store, n int) error {
		_, err := tx.SQLTx().Exec(fmt.Sprintf(`INSERT INTO allowlist (entry, invited, created_at) VALUES ('%d', FALSE, CURRENT_TIMESTAMP);
			INSERT INTO vendor_paces (name, next_at, paused_until, pauses) VALUES ('%[1]d', 0, 0, 0)`, n))
		return err
	}
	count := func(path string) string {
		return storetest.Rows(t, restored(t, path, inSQLite(t)), "SELECT (SELECT COUNT(*) FROM allowlist), (SELECT COUNT(*) FROM vendor_paces)")[0]
	}

	var duringAWrite string
	must(t, db.Transaction(t.Context(), func(tx *store.Store) error {
		err := addToBoth(tx, 0)
		duringAWrite = backUp(t, db, "")
		return err
	}))
	if got := count(duringAWrite); got != "0 0" {
		t.Errorf("a backup has the rows %s of an open transaction", got)
	}

	writing, stop := context.WithCancel(t.Context())
	var writer errgroup.Group
	writer.Go(func() (err error) {
		for n := 1; err == nil && writing.Err() == nil; n++ {
			err = db.Transaction(t.Context(), func(tx *store.Store) error { return addToBoth(tx, n) })
		}
		return err
	})
	amongWrites := backUp(t, db, "")
	stop()
	must(t, writer.Wait())
	if first, last, _ := strings.Cut(count(amongWrites), " "); first != last || first == "0" {
		t.Errorf("the tables have %s and %s rows", first, last)
	}
}

func TestABackupWritesOverNothingUnasked(t *testing.T) {
	t.Parallel()
	db := withUser(t, storetest.MigratedPlace(t), "first@example.com")
	path := backUp(t, db, "")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	before, other := string(read(t, path)), write(t, []byte("a secret key"))
	exec(t, db, "UPDATE users SET email = 'second@example.com'")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, refused := range []struct {
		ctx     context.Context
		path    string
		replace bool
		why     string
	}{
		{t.Context(), path, false, "--force"},
		{t.Context(), other, true, "not a backup"},
		{t.Context(), filepath.Dir(path), true, "not a backup"},
		{t.Context(), filepath.Join(t.TempDir(), "no", "folder.zip"), false, "must be writable"},
		{stopped, path, true, "canceled"},
	} {
		if _, err := backup.Write(refused.ctx, db, refused.path, backup.Options{Replace: refused.replace}); err == nil || !strings.Contains(err.Error(), refused.why) {
			t.Errorf("%s: got %v, want %q", refused.path, err, refused.why)
		}
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 || string(read(t, path)) != before || string(read(t, other)) != "a secret key" {
		t.Errorf("a refused backup changed a file, or left %v", left)
	}

	_, err := backup.Write(t.Context(), db, path, backup.Options{Replace: true})
	must(t, err)
	place := inSQLite(t)
	restored(t, path, place)
	wantOnlyUser(t, place, "second@example.com")
}

func TestABackupClearsUpAfterKilledOnesOnly(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, name := range []string{".musette-partial-killed", ".musette-partial-running", "other"} {
		must(t, os.Mkdir(filepath.Join(dir, name), 0o700), os.WriteFile(filepath.Join(dir, name, "lock"), nil, 0o600), os.WriteFile(filepath.Join(dir, name, "musette.db"), nil, 0o600))
	}
	running := flock.New(filepath.Join(dir, ".musette-partial-running", "lock"))
	must(t, running.Lock())
	defer running.Close()
	_, err := backup.Write(t.Context(), migratedSQLite(t).Open(t), filepath.Join(dir, "backup.zip"), backup.Options{})
	if left, _ := os.ReadDir(dir); err != nil || fmt.Sprint(left) != "[d .musette-partial-running/ - backup.zip d other/]" {
		t.Errorf("got %v, %v", left, err)
	}
}
