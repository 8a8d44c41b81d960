package backup_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/musette/musette/internal/backup"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

const (
	before = "before@example.com"
	after  = "after@example.com"
)

func wantRefusal(t *testing.T, path string, place storetest.Place, replace bool, why string) {
	t.Helper()
	if _, err := restore(t, path, place, replace); err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want %q", err, why)
	}
}

func TestDataIsReplacedOnlyWhenAskedAndUnusedAndIsKept(t *testing.T) {
	t.Parallel()
	path, place := backUp(t, withUser(t, migratedSQLite(t), after), ""), storetest.MigratedPlace(t)
	idle := withUser(t, place, before)
	if _, err := restore(t, path, place, true); !errors.Is(err, store.ErrInUse) {
		t.Errorf("beside an open connection: %v", err)
	}
	must(t, idle.Close())
	wantRefusal(t, path, place, false, "--force")
	wantOnlyUser(t, place, before)

	done, err := restore(t, path, place, true)
	must(t, err)
	wantOnlyUser(t, place, after)
	kept := storetest.Place{DataDir: done.Kept}
	if place.DatabaseURL != "" {
		kept = inSQLite(t)
		restored(t, done.Kept, kept)
	}
	wantOnlyUser(t, kept, before)
}

func TestADatabaseWithoutUsersIsNoData(t *testing.T) {
	t.Parallel()
	place := storetest.MigratedPlace(t)
	must(t, place.Open(t).Close())
	restored(t, backUp(t, withUser(t, migratedSQLite(t), after), ""), place)
	wantOnlyUser(t, place, after)
}

func TestTheKeyFileIsReplacedOnlyWhenAskedAndIsKept(t *testing.T) {
	t.Parallel()
	path, place := backUp(t, withUser(t, migratedSQLite(t), after), "new key"), inSQLite(t)
	must(t, secret.WriteKeyFile(filepath.Join(place.DataDir, secret.KeyFile), "old key"))
	wantRefusal(t, path, place, false, "another key")
	done, err := restore(t, path, place, true)
	must(t, err)
	if got := string(read(t, place.DataDir, secret.KeyFile)) + string(read(t, done.Kept, secret.KeyFile)); got != "new key\nold key\n" {
		t.Errorf("got %q", got)
	}
	for _, name := range []string{secret.KeyFile, store.SQLiteFile} {
		if info, err := os.Stat(filepath.Join(place.DataDir, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("got %v, %v", info, err)
		}
	}

	// As after a kill between writing the key and the database.
	must(t, os.Remove(filepath.Join(place.DataDir, store.SQLiteFile)))
	if done, err = restore(t, path, place, false); err != nil || done.Kept != "" {
		t.Errorf("got %+v, %v", done, err)
	}
}

func TestWhatAKilledServerLeftIsKeptAndNotMixedIn(t *testing.T) {
	t.Parallel()
	path, running := backUp(t, withUser(t, migratedSQLite(t), after), ""), migratedSQLite(t)
	withUser(t, running, before)
	for name, damage := range map[string]func(database string) error{
		"whole":   func(string) error { return nil },
		"deleted": os.Remove,
		"garbage": func(database string) error {
			return errors.Join(os.WriteFile(database, bytes.Repeat([]byte("garbage "), 1000), 0o600), os.Remove(database+"-wal"))
		},
	} {
		// The user is in the write-ahead log alone.
		killed := storetest.Place{DataDir: filepath.Join(t.TempDir(), name)}
		must(t, os.CopyFS(killed.DataDir, os.DirFS(running.DataDir)), damage(filepath.Join(killed.DataDir, store.SQLiteFile)))
		if name != "deleted" {
			wantRefusal(t, path, killed, false, "--force")
		}
		done, err := restore(t, path, killed, true)
		must(t, err)
		wantOnlyUser(t, killed, after)
		if name == "whole" {
			wantOnlyUser(t, storetest.Place{DataDir: done.Kept}, before)
		} else if kept, _ := os.ReadDir(done.Kept); len(kept) != 1 {
			t.Errorf("%s: kept %v", name, kept)
		}
	}
}

func TestARefusedOrFailedRestoreLeavesTheDataWhole(t *testing.T) {
	t.Parallel()
	place := storetest.MigratedPlace(t)
	must(t, withUser(t, place, before).Close())
	with := func(statements ...string) string {
		return backUp(t, withUser(t, migratedSQLite(t), after, statements...), "")
	}
	sound := with()
	edited := func(name, from, to string) string {
		return repacked(t, sound, name, func(content []byte) []byte { return bytes.Replace(content, []byte(from), []byte(to), 1) })
	}
	refused := map[string]string{
		"cannot open":    filepath.Join(t.TempDir(), "missing.zip"),
		"not a file":     t.TempDir(),
		"cut short":      write(t, read(t, sound)[:3000]),
		"musette import": repacked(t, sound, "musette-backup.json", func([]byte) []byte { return nil }),
		"has format 2":   edited("musette-backup.json", `"format": 1`, `"format": 2`),
		"is damaged":     edited("musette-backup.json", `"has_key": false`, `"has_key": true`),
		"not a database": edited(store.SQLiteFile, "SQLite format", "Nothing at al"),
		"earlier backup": repacked(t, sound, store.SQLiteFile, func(content []byte) []byte { clear(content[len(content)-4096:]); return content }),
		"schema 99999":   with("INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)"),
		"job queue":      with("INSERT INTO river_migration (line, version) VALUES ('main', 99999)"),
	}
	if place.DatabaseURL != "" {
		// Too large for the column, in a table that is copied after the users.
		refused["vendor_paces"] = with("INSERT INTO vendor_paces (name, next_at, paused_until, pauses) VALUES ('a', 0, 0, 1 << 40)")
	}
	for why, path := range refused {
		wantRefusal(t, path, place, true, why)
	}
	wantOnlyUser(t, place, before)
	if left, _ := filepath.Glob(filepath.Join(place.DataDir, "*-*")); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

// Going back to an older release must be possible with that release.
func TestANewerDatabaseIsReplacedOnSQLiteAndLeftAloneOnPostgreSQL(t *testing.T) {
	t.Parallel()
	path, place := backUp(t, withUser(t, migratedSQLite(t), after), ""), storetest.MigratedPlace(t)
	must(t, withUser(t, place, before, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)").Close())
	if place.DatabaseURL != "" {
		wantRefusal(t, path, place, true, "new, empty database")
		wantOnlyUser(t, place, before)
		return
	}
	_, err := restore(t, path, place, true)
	must(t, err)
	wantOnlyUser(t, place, after)
}

func TestNoCutOrFlippedBitChangesWhatIsRestored(t *testing.T) {
	t.Parallel()
	path := backUp(t, withUser(t, migratedSQLite(t), after), "the key")
	whole, random := read(t, path), rand.New(rand.NewPCG(1, 2))
	sound, err := backup.Open(t.Context(), path)
	must(t, err, sound.Close())
	refusals := 0
	for i := range 60 {
		// The small entries are at the start, and the directory is at the end.
		at := [...]int{random.IntN(400), random.IntN(len(whole)), len(whole) - 1 - random.IntN(250)}[i%3]
		if _, err := backup.Open(t.Context(), write(t, whole[:at])); err == nil {
			t.Errorf("cut to %d of %d bytes, it opens", at, len(whole))
		}
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1 << random.IntN(8)
		got, err := backup.Open(t.Context(), write(t, flipped))
		if err != nil {
			refusals++
			continue
		}
		// Some bits mean nothing, such as those of a header that is not read.
		if must(t, got.Close()); got.Manifest != sound.Manifest || got.Key != sound.Key || !bytes.Equal(databaseIn(t, flipped), databaseIn(t, whole)) {
			t.Errorf("with a bit of byte %d of %d flipped, it opens as %+v", at, len(whole), got.Manifest)
		}
	}
	if refusals == 0 {
		t.Error("no flipped bit was noticed")
	}
}
