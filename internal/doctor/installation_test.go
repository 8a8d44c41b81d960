package doctor_test

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/musette/musette/internal/doctor"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

const (
	rightKey = "the-key-that-the-database-was-used-with"
	otherKey = "another-key-that-is-long-enough-as-well"
	password = "database-password"
)

func installationAt(place storetest.Place) doctor.Installation {
	return doctor.Installation{
		PublicURL: &url.URL{Scheme: "https", Host: "musette.example.com"}, TrustsProxy: true,
		DatabaseURL: place.DatabaseURL, DataDir: place.DataDir,
		Secret: doctor.SecretKey{Value: rightKey, File: filepath.Join(place.DataDir, "secret.key"), CheckSetting: "check"},
	}
}

// installed is migrated, and has been used with rightKey.
func installed(t *testing.T, place storetest.Place) (doctor.Installation, *store.Store) {
	db := place.Open(t)
	keys, err := secret.NewKeyring(rightKey)
	check(t, err)
	check(t, db.SetSetting(t.Context(), "check", keys.CheckValue()))
	return installationAt(place), db
}

func TestInstallationFaults(t *testing.T) {
	t.Parallel()
	at := func(scheme, host string) func(*doctor.Installation) {
		return func(i *doctor.Installation) { i.PublicURL = &url.URL{Scheme: scheme, Host: host} }
	}
	for name, c := range map[string]struct {
		change func(*doctor.Installation)
		sql    string
		want   verdicts
		says   string
	}{
		"none": {says: "is the latest"},
		"bad setting": {
			change: func(i *doctor.Installation) {
				i.BadSettings, i.PublicURL = []error{errors.New("PORT is wrong; set it")}, nil
			},
			want: verdicts{"Settings": failure, "Public address": warning}, says: "Fix: Set it.",
		},
		"newer schema":    {sql: "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)", want: verdicts{"Migrations": failure}, says: "schema 9999"},
		"older schema":    {sql: "DELETE FROM goose_db_version WHERE version_id > 1", want: verdicts{"Migrations": warning}, says: "has schema 1,"},
		"older job queue": {sql: "DELETE FROM river_migration WHERE version > 5", want: verdicts{"Migrations": warning}, says: "job queue"},
		"broken versions": {sql: "ALTER TABLE goose_db_version RENAME COLUMN version_id TO other", want: verdicts{"Migrations": failure}, says: "cannot be read"},
		"wrong key":       {change: func(i *doctor.Installation) { i.Secret.Value = otherKey }, want: verdicts{"Secret key": failure}, says: "is not the one"},
		"missing key":     {change: func(i *doctor.Installation) { i.Secret.Value = "" }, want: verdicts{"Secret key": failure}, says: "key that this database was used with"},
		"short key":       {change: func(i *doctor.Installation) { i.Secret.Old = []string{password} }, want: verdicts{"Secret key": failure}, says: "fewer than 32"},
		"changing key": {
			change: func(i *doctor.Installation) { i.Secret.Value, i.Secret.Old = otherKey, []string{rightKey} },
			want:   verdicts{"Secret key": warning}, says: "Restart",
		},
		"local address":   {change: at("http", "localhost:8080"), want: verdicts{"Public address": warning}, says: "this computer only"},
		"private address": {change: at("https", "musette.local"), want: verdicts{"Public address": warning}, says: "private network"},
		"plain HTTP":      {change: at("http", "musette.example.com"), want: verdicts{"Public address": failure}, says: "unencrypted"},
		"untrusted proxy": {change: func(i *doctor.Installation) { i.TrustsProxy = false }, want: verdicts{"Proxy": warning}, says: "MUSETTE_TRUSTED_PROXIES"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			i, db := installed(t, storetest.NewPlace(t))
			if c.change != nil {
				c.change(&i)
			}
			if c.sql != "" {
				_, err := db.Pool().ExecContext(t.Context(), c.sql)
				check(t, err)
			}
			// The second look shows that the first repaired nothing.
			for range 2 {
				wantReport(t, i.Examine(t.Context()), c.want, c.says, rightKey, otherKey, password)
			}
		})
	}
}

func TestAnEmptyDatabaseGetsNoTable(t *testing.T) {
	t.Parallel()
	place := storetest.NewPlace(t)
	db, err := store.Open(t.Context(), place.DatabaseURL, place.DataDir)
	check(t, err)
	defer db.Close()
	wantReport(t, installationAt(place).Examine(t.Context()), verdicts{"Migrations": warning}, "none of Musette's tables")
	if _, err := db.Pool().ExecContext(t.Context(), "SELECT 1 FROM goose_db_version"); err == nil {
		t.Error("the table of versions was made")
	}
}

func TestTheFilesOfSQLite(t *testing.T) {
	t.Parallel()
	i, db := installed(t, storetest.Place{DataDir: t.TempDir()})
	check(t, db.Close())
	i.Secret.Value = ""
	check(t, os.WriteFile(i.Secret.File, []byte(rightKey+"\n"), 0o600))
	before, err := os.ReadDir(i.DataDir)
	check(t, err)
	wantReport(t, i.Examine(t.Context()), nil, i.Secret.File, rightKey)
	if after, _ := os.ReadDir(i.DataDir); len(after) != len(before) {
		t.Errorf("%v became %v", before, after)
	}

	check(t, os.Chmod(i.Secret.File, 0o644))
	wantReport(t, i.Examine(t.Context()), verdicts{"Secret key": warning}, "chmod 600")
	check(t, os.WriteFile(filepath.Join(i.DataDir, store.SQLiteFile), []byte(strings.Repeat("damaged ", 200)), 0o600))
	wantReport(t, i.Examine(t.Context()), verdicts{"Database": failure, "Migrations": warning, "Secret key": warning}, "restore a backup")

	notAFolder := installationAt(storetest.Place{DataDir: i.Secret.File})
	notAFolder.Secret.Value = ""
	wantReport(t, notAFolder.Examine(t.Context()), verdicts{"Database": failure, "Migrations": warning, "Secret key": failure}, "MUSETTE_DATA_DIR")
}

func TestPostgreSQLFaultsDoNotQuoteTheURL(t *testing.T) {
	t.Parallel()
	host := hangingUp(t)
	faults := map[string]string{
		"mysql://user:" + password + "@" + host:                     "not a PostgreSQL URL",
		"postgres://user:" + password + "@" + host + "/" + password: "does not answer",
	}
	if server := storetest.NewPlace(t).DatabaseURL; server != "" {
		address, err := url.Parse(server)
		check(t, err)
		noDatabase, noUser := *address, *address
		noDatabase.Path, noUser.User = "/"+password, url.UserPassword(password, password)
		faults[noDatabase.String()], faults[noUser.String()] = "no database of that name", "refuses the user"
	}
	for address, says := range faults {
		report := installationAt(storetest.Place{DatabaseURL: address}).Examine(t.Context())
		wantReport(t, report, verdicts{"Database": failure, "Migrations": warning, "Secret key": warning}, says, password)
	}
}

func TestReachOf(t *testing.T) {
	t.Parallel()
	for want, addresses := range map[doctor.Reach][]string{
		doctor.Loopback:     {"http://localhost:8080", "http://127.0.0.1", "https://[::1]:8443"},
		doctor.PlainHTTP:    {"http://example.com", "http://192.168.1.2", "http://localhost.example.com", "http://127.0.0.1.example.com", "http://0.0.0.0"},
		doctor.PrivateHTTPS: {"https://nas", "https://nas.local.", "https://nas.home.arpa", "https://10.0.0.1", "https://100.100.1.1", "https://[fd00::1]"},
		doctor.PublicHTTPS:  {"https://musette.example.com", "https://local.example.com:8443", "https://203.0.113.7"},
	} {
		for _, text := range addresses {
			address, err := url.Parse(text)
			check(t, err)
			if got := doctor.ReachOf(address); got != want {
				t.Errorf("%s has reach %d, want %d", text, got, want)
			}
		}
	}
}
