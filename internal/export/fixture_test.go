package export_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/export"
	"github.com/musette/musette/internal/format/archive"
	pack "github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/store/storetest"
)

// site is an installation and one user of it.
type site struct {
	*syncertest.Rig
	coach   *coach.Service
	exports *export.Service
}

// newSite takes the vendors that it can connect to, or nil.
func newSite(t testing.TB, vendors *demo.Vendors) site {
	options := syncertest.Options{Clock: syncertest.NewClock(), Providers: demo.Addresses{}.Providers()}
	if vendors != nil {
		options.Providers, options.Settings = vendors.Providers(), vendors.Settings()
	}
	return wire(syncertest.New(t, options))
}

func wire(r *syncertest.Rig) site {
	s := site{Rig: r}
	s.coach = coach.New(coach.Config{
		DB: r.DB, Queue: r.Queue, Accounts: r.Accounts, History: r.History, Ingest: r.Ingest, Now: r.Now, Log: r.Log,
		Reading: coach.ReadingConfig{Connections: r.Connections}, Outward: coach.OutwardConfig{Connections: r.Connections},
	})
	s.exports = export.New(export.Config{DB: r.DB, Accounts: r.Accounts, Ingest: r.Ingest, Coach: s.coach, Providers: r.Connections.Providers(), Now: r.Now})
	return s
}

func (s site) another(email string) site {
	s.Rig = s.As(s.AddUser(email))
	return s
}

// reload reads the user again, whose settings a restore may change.
func (s site) reload() {
	user, err := s.Accounts.UserByID(s.T.Context(), s.User.ID)
	s.Must(err)
	s.User = user
}

func (s site) athlete() coach.Actor { return coach.Athlete(s.User) }

func (s site) export() []byte {
	s.T.Helper()
	var file bytes.Buffer
	s.reload()
	s.Must(s.exports.Write(s.T.Context(), s.User, &file))
	return file.Bytes()
}

// verdicts are lines such as "imported health-0001.jsonl: 5 records", each followed by its problems.
type verdicts []string

func (v verdicts) String() string { return strings.Join(v, "\n") }

func (v *verdicts) add(file ingest.File) {
	*v = append(*v, fmt.Sprintf("%s %s: %s", file.Verdict, filepath.Base(file.Path), file.Message))
	for _, problem := range file.Remarks.Problems {
		*v = append(*v, "problem "+problem)
	}
}

// all fails unless every line starts with one of these words.
func (v verdicts) all(t testing.TB, words ...string) verdicts {
	t.Helper()
	if len(v) == 0 || slices.ContainsFunc(v, func(line string) bool { return !slices.Contains(words, strings.Fields(line)[0]) }) {
		t.Fatalf("want only %v, got:\n%s", words, v)
	}
	return v
}

func (v verdicts) say(t testing.TB, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(v.String(), text) {
			t.Errorf("nothing says %q in:\n%s", text, v)
		}
	}
}

func (s site) loadPath(path string) (got verdicts) {
	s.T.Helper()
	s.Advance(time.Millisecond)
	s.Must(s.Ingest.ImportPaths(s.T.Context(), s.User.ID, []string{path}, "kg", got.add))
	s.reload()
	return got
}

// load imports a file by command, under a name that tells nothing.
func (s site) load(content []byte) verdicts {
	s.T.Helper()
	path := filepath.Join(s.T.TempDir(), "file")
	s.Must(os.WriteFile(path, content, 0o600))
	return s.loadPath(path)
}

func (s site) lastImport() string {
	imports, err := s.Ingest.Imports(s.T.Context(), s.User.ID, 0, 1)
	s.Must(err)
	return imports[0].ID
}

// await needs RunJobs.
func (s site) await(id string) (got verdicts) {
	s.T.Helper()
	for range 30_000 {
		entry, err := s.Ingest.Import(s.T.Context(), s.User.ID, id)
		if s.Must(err); entry.Finished() {
			files, err := s.Ingest.Files(s.T.Context(), entry, 0, 100)
			s.Must(err)
			for _, file := range files {
				got.add(file)
			}
			s.reload()
			return got
		}
		time.Sleep(5 * time.Millisecond)
	}
	s.T.Fatal("the import is stuck")
	return nil
}

func (s site) undo(id string) {
	s.T.Helper()
	s.Must(s.Ingest.Undo(s.T.Context(), s.User.ID, id))
	s.await(id)
}

func (s site) rows(query string) []string {
	s.T.Helper()
	return slices.Sorted(slices.Values(storetest.Rows(s.T, s.DB, strings.ReplaceAll(query, "ME", fmt.Sprint(s.User.ID)))))
}

var importOrigin = regexp.MustCompile(` (import:\w+|manual)$`)

// state is the user's history and own word. Which import supplied a record is left out.
func (s site) state() []string {
	s.T.Helper()
	lines := s.Dump()
	for i, line := range lines {
		lines[i] = importOrigin.ReplaceAllString(line, " import")
	}
	for name, query := range map[string]string{
		"setting":    "SELECT timezone, units FROM users WHERE id = ME",
		"edit":       "SELECT natural_key, piece, kind, value FROM edits WHERE user_id = ME",
		"own":        "SELECT kind, sport, day, value FROM thresholds WHERE user_id = ME",
		"excluded":   "SELECT at_s, metric, day, value FROM excluded_readings WHERE user_id = ME",
		"preference": "SELECT kind, source FROM source_preferences WHERE user_id = ME AND source <> ''",
		"account":    "SELECT provider, account, options FROM connections WHERE user_id = ME",
		"id":         "SELECT id, start_s, rpe, excluded_channels, score FROM activities WHERE user_id = ME",
		"coach":      "SELECT kind, id, day, body FROM coach_records WHERE user_id = ME AND kind IN ('" + strings.Join(coach.CarriedKinds(), "','") + "')",
	} {
		for _, row := range s.rows(query) {
			lines = append(lines, name+" "+row)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func same[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.3000s", what, diff)
	}
}

// files are those of an export, by their path in its folder.
type files map[string]string

func unzip(t testing.TB, content []byte) files {
	t.Helper()
	reader, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	all := files{}
	for _, entry := range reader.File {
		file, err := entry.Open()
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(file)
		if err != nil {
			t.Fatal(err)
		}
		_, name, _ := strings.Cut(entry.Name, "/")
		all[name] = string(text)
	}
	return all
}

// zip packs them in an order that is not the export's.
func (f files) zip(t testing.TB) []byte {
	var entries []pack.Entry
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(f))) {
		entries = append(entries, pack.File(name, []byte(f[name])))
	}
	return pack.ZIP(t, entries...)
}

// exportOf makes an export by hand from kinds and their lines, given in turn.
func exportOf(kindsAndLines ...string) files {
	all, listed := files{}, []map[string]any{}
	for pair := range slices.Chunk(kindsAndLines, 2) {
		path := "data/" + pair[0] + ".jsonl"
		all[path], listed = pair[1], append(listed, map[string]any{"path": path, "kind": pair[0], "records": 1})
	}
	list, _ := json.Marshal(map[string]any{"format": "musette-export", "version": 1, "files": listed})
	all[archive.BundleList] = string(list)
	return all
}
