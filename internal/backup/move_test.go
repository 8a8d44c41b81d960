package backup_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// These tests move from SQLite to the database that the tests run on, and back.

// The copier reads tables, columns and types from SQLite alone.
func TestBothDialectsHaveTheSameColumnsOfKnownTypes(t *testing.T) {
	t.Parallel()
	sqlite := migratedSQLite(t).Open(t)
	layout := storetest.LayoutOf(t, sqlite)
	if diff := cmp.Diff(layout, storetest.LayoutOf(t, storetest.New(t))); diff != "" {
		t.Error(diff)
	}
	for table := range layout {
		for _, declared := range storetest.Rows(t, sqlite, "SELECT type FROM pragma_table_xinfo('"+table+"')") {
			if !slices.Contains([]string{"INTEGER", "BIGINT", "REAL", "DOUBLE PRECISION", "TEXT", "BLOB", "BOOLEAN", "DATETIME"}, declared) {
				t.Errorf("%s has a column of type %s", table, declared)
			}
		}
	}
}

func TestEverythingMovesThereAndBack(t *testing.T) {
	t.Parallel()
	source := restored(t, released, inSQLite(t))
	exec(t, source,
		"INSERT INTO users (id, email) VALUES (70, 'deleted@example.com')", "DELETE FROM users WHERE id = 70",
		"UPDATE policy SET default_quota = 7, raw_off = TRUE",
		"INSERT INTO vendor_apps (provider, sealed) VALUES ('empty', x''), ('bytes', x'00ff80')",
		"INSERT INTO server_settings (name, value) VALUES ('empty', ''), ('digits', '007'), ('escapes', '\\N\t\n\\u0000 \"🚴')",
		"INSERT INTO leases (name, holder, expires_at) VALUES ('zero', '', '0001-01-01 00:00:00+00:00'), ('fine', '', '2026-03-29 01:30:00.123456+00:00')",
		"INSERT INTO thresholds (user_id, kind, sport, day, value) VALUES (1, 'a', '', -1, 0.1 + 0.2), (1, 'b', '', 0, 5e-324), (1, 'c', '', 0, 9e999)",
		"INSERT INTO vendor_paces (name, next_at, paused_until, pauses) VALUES ('ends', 9223372036854775807, -9223372036854775808, 0)",
		"DELETE FROM river_job",
		`INSERT INTO river_job (kind, queue, state, max_attempts, args, finalized_at) VALUES ('waiting', 'past', 'available', 5, jsonb('{"id":"a"}'), NULL),
			('running', 'default', 'running', 1, jsonb('{"id":"b"}'), NULL), ('done', 'default', 'completed', 5, jsonb('{}'), CURRENT_TIMESTAMP)`,
	)
	layout := storetest.LayoutOf(t, source)
	want := layout.Contents(t, source)

	there := restored(t, backUp(t, source, ""), storetest.NewPlace(t))
	back := restored(t, backUp(t, there, ""), inSQLite(t))
	for name, db := range map[string]*store.Store{"there": there, "back": back} {
		if diff := cmp.Diff(want, layout.Contents(t, db)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		jobs := storetest.Rows(t, db, "SELECT kind, queue, state, max_attempts, args ->> 'id' FROM river_job WHERE finalized_at IS NULL ORDER BY id")
		if got := strings.Join(jobs, "; "); got != "waiting past available 5 a; running default available 1 b" {
			t.Errorf("%s, the jobs are %s", name, got)
		}
		if id := storetest.Rows(t, db, "INSERT INTO users (email) VALUES ('next@example.com') RETURNING id")[0]; id != "71" {
			t.Errorf("%s, the next user gets the id %s", name, id)
		}
		exec(t, db, "INSERT INTO calls (user_id, grant_id, at, tool, duration_ns, outcome) VALUES (1, 1, CURRENT_TIMESTAMP, '', 0, '')")
	}
	// SQLite compares times as text, so they must be spelled as it wrote them.
	const spelled = "SELECT CAST(expires_at AS TEXT) FROM leases ORDER BY name"
	if diff := cmp.Diff(storetest.Rows(t, source, spelled), storetest.Rows(t, back, spelled)); diff != "" {
		t.Error(diff)
	}
}

func TestTextThatPostgreSQLRefusesIsMendedAndCounted(t *testing.T) {
	t.Parallel()
	source := withUser(t, migratedSQLite(t), "a@example.com",
		"INSERT INTO server_settings (name, value) VALUES ('a', CAST(x'610062' AS TEXT)), ('b', CAST(x'63fffe64' AS TEXT)), ('c', 'é')")
	place := storetest.NewPlace(t)
	done, err := restore(t, backUp(t, source, ""), place, false)
	must(t, err)
	want, mended := []string{"a\x00b", "c\xff\xfed", "é"}, store.Mended(nil)
	if place.DatabaseURL != "" {
		want, mended = []string{"a\uFFFDb", "c\uFFFD\uFFFDd", "é"}, store.Mended{"server_settings.value": 2}
	}
	if got := storetest.Rows(t, place.Open(t), "SELECT value FROM server_settings ORDER BY name"); !slices.Equal(got, want) || !cmp.Equal(done.Mended, mended) {
		t.Errorf("got %q and %v", got, done.Mended)
	}
}
