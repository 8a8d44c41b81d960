package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// onSQLite returns a new installation with a generated key, whichever database the tests run on.
func (i install) onSQLite() install {
	i.place = storetest.Place{DataDir: filepath.Join(i.TempDir(), "data")}
	return i.with("MUSETTE_DATA_DIR="+i.place.DataDir, "DATABASE_URL=", "MUSETTE_SECRET_KEY=")
}

func TestBackUpWhileServingAndRestore(t *testing.T) {
	i := newInstall(t)
	path := filepath.Join(t.TempDir(), "backup.zip")
	i.fails("nothing to back up", "backup", path)
	i.run("user", "add", userEmail)
	i.run("import", userEmail, i.file("ride.fit", fittest.Workout{Seconds: 30, Power: 187}.Bytes(t)))
	agent, server := i.agent(), i.serve()
	i.run("backup", path)
	i.run("user", "add", "later@example.com")
	i.fails("stop every server", "restore", path, "--force")
	agent.Call("list_activities", `{}`)

	i.must(server.Process.Kill())
	server.exit()
	i.fails("--force", "restore", path)
	if p := i.start("", "restore", "--force", path); p.exit() != 0 || !strings.Contains(p.stderr.String(), "is kept in") {
		t.Fatal(p.stderr.String())
	}
	i.serve()
	if got := agent.Call("list_activities", `{}`).Text; !strings.Contains(got, ",187,") {
		t.Errorf("got %s", got)
	}
	i.fails("later@example.com", "key", "create", "later@example.com")
}

func TestTheSecretKeyGoesWithTheBackupOrIsNamed(t *testing.T) {
	target := newInstall(t)
	source, folder := target.onSQLite(), t.TempDir()
	source.run("user", "add", userEmail)
	keyFile, wrong := filepath.Join(source.place.DataDir, secretKeyFile), "MUSETTE_SECRET_KEY="+strings.Repeat("w", 32)
	key := sure(secret.ReadKeyFile(keyFile))(t)
	with, without := filepath.Join(folder, "with.zip"), filepath.Join(folder, "without.zip")
	source.run("backup", with)
	source.with(wrong).fails("is not the one that this database was used with", "backup", without)
	source.must(os.Remove(keyFile))
	source.fails("the secret key is missing", "backup", without)
	source.must(secret.WriteKeyFile(keyFile, key))
	source.run("backup", without, "--without-key")
	archive := sure(zip.OpenReader(without))(t)
	defer archive.Close()
	if _, err := fs.Stat(archive, secretKeyFile); err == nil {
		t.Error("--without-key includes the key")
	}

	fresh := target.onSQLite()
	fresh.fails("the secret key is missing", "restore", without)
	fresh.run("restore", with)
	fresh.agent()

	lost := target.onSQLite()
	lost.run("restore", without, "--lost-key")
	lost.agent()

	// On PostgreSQL this is the move, with a change of key on the way.
	target = target.with(wrong)
	target.fails("unzip -p", "restore", with, "--lost-key")
	target.fails("is not the one that this backup was used with", "restore", without)
	target = target.with("MUSETTE_OLD_SECRET_KEYS=" + key)
	target.run("restore", without)
	target.agent()
}

// Each kill comes once a file shows that a step has begun.
func TestAKilledRestoreLosesNothing(t *testing.T) {
	i := newInstall(t)
	source, folder := i.onSQLite(), i.place.DataDir
	if i.place.DatabaseURL != "" {
		source = source.with("MUSETTE_SECRET_KEY=" + strings.Repeat("k", 32))
	}
	path := filepath.Join(folder, "backup.zip")
	source.run("user", "add", "restored@example.com")
	source.run("backup", path)
	i = i.with("TMPDIR=" + folder)
	i.run("user", "add", userEmail)
	usersAt := func(place storetest.Place) string {
		db := sure(store.OpenExisting(t.Context(), place.DatabaseURL, place.DataDir))(t)
		defer db.Close()
		return strings.Join(storetest.Rows(t, db, "SELECT email FROM users"), " ")
	}
	for _, sign := range []string{".musette-partial-*/musette.db", "replaced-*"} {
		p := i.start("", "restore", path, "--force")
		p.awaitFile(filepath.Join(folder, sign))
		_ = p.Process.Kill() // unless it has ended
		p.exit()
		if users := usersAt(i.place); users != userEmail && users != "restored@example.com" {
			t.Fatalf("killed at %s, the users are %q", sign, users)
		}
	}
	i.run("restore", path, "--force")
	i.run("key", "create", "restored@example.com")

	var kept []string
	for _, name := range sure(filepath.Glob(filepath.Join(folder, "replaced-*")))(t) {
		if i.place.DatabaseURL != "" {
			name = unzipped(t, name)
		}
		if _, err := os.Stat(filepath.Join(name, store.SQLiteFile)); err == nil {
			kept = append(kept, usersAt(storetest.Place{DataDir: name}))
		}
	}
	if !slices.Contains(kept, userEmail) {
		t.Errorf("what is kept has the users %q", kept)
	}
}

// awaitFile returns once a file matches, or the process has ended.
func (p *process) awaitFile(pattern string) {
	for {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return
		}
		select {
		case <-p.ended:
			return
		case <-time.After(time.Millisecond):
		}
	}
}

func TestEveryCommandRefusesANewerDatabase(t *testing.T) {
	i := newInstall(t)
	db := i.place.Open(t)
	for _, newer := range []string{
		"INSERT INTO river_migration (line, version) VALUES ('main', 99999)",
		"DELETE FROM river_migration WHERE version = 99999; INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)",
	} {
		sure(db.Pool().Exec(newer))(t)
		i.fails("newer Musette", "serve")
		i.fails("newer Musette", "backup", filepath.Join(t.TempDir(), "backup.zip"))
		if p := i.start("", "doctor"); p.exit() != 1 || !strings.Contains(p.stdout.String(), "newer Musette") {
			t.Errorf("doctor says:\n%s", p.stdout.String())
		}
	}
}
