package main

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/internal/tools/toolstest"
)

var addFixture = flag.String("add-fixture", "", "make a fixture of this name from the present code")

const (
	fixturesFolder = "testdata/fixtures"
	fixtureBackup  = "backup.zip"
	fixtureNotes   = "record.json"
)

// fixtureRecord is what the release that made a fixture knew of it.
type fixtureRecord struct {
	At            time.Time         `json:"at"`
	Email         string            `json:"email"`
	Password      string            `json:"password"`
	Key           string            `json:"key"`
	SignIn        string            `json:"sign_in"`
	ClientID      string            `json:"client_id"`
	AccessToken   string            `json:"access_token"`
	RefreshToken  string            `json:"refresh_token"`
	WaitingImport string            `json:"waiting_import"`
	Unsealed      map[string]string `json:"unsealed"`
	Answers       []recordedAnswer  `json:"answers"`
}

type recordedAnswer struct {
	toolCall
	Result string `json:"result"`
}

// changedOnPurpose names what later code may make different in a fixture, each
// with its reason: a "table", a "table.column", or the start of a result's path
// as a failure prints it.
func changedOnPurpose(string) []string { return nil }

func TestFixturesOpenWhole(t *testing.T) {
	t.Parallel()
	if *addFixture != "" {
		makeFixture(t, filepath.Join(fixturesFolder, *addFixture))
	}
	fixtures := sure(os.ReadDir(fixturesFolder))(t)
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, entry := range fixtures {
		t.Run(entry.Name(), func(t *testing.T) { checkFixture(t, filepath.Join(fixturesFolder, entry.Name())) })
	}
}

func makeFixture(t *testing.T, folder string) {
	if _, err := os.Stat(folder); err == nil {
		t.Fatalf("%s exists, and a fixture is never rewritten; choose another name", folder)
	}
	made := t.TempDir()
	withSample(t, sampleTime(), environment{"MUSETTE_DATA_DIR": t.TempDir()}, func(s sample) {
		record := s.fill(func(string, toolstest.Result) {})
		questions := sampleQuestions(s.agent(record.Key))
		for table, rows := range storetest.LayoutOf(t, s.db).Contents(t, s.db) {
			if len(rows) == 0 {
				t.Errorf("the table %s is empty; give it a row in sample.fill", table)
			}
		}
		s.must(backupCommand{File: filepath.Join(made, fixtureBackup)}.run(t.Context(), console{err: io.Discard}, s.world))
		for _, call := range questions {
			record.Answers = append(record.Answers, recordedAnswer{call, s.answer(record.Key, call)})
		}
		s.must(os.WriteFile(filepath.Join(made, fixtureNotes), append(sure(json.MarshalIndent(record, "", "  "))(t), '\n'), 0o600))
	})
	if checkFixture(t, made); t.Failed() {
		t.FailNow()
	}
	if err := os.CopyFS(folder, os.DirFS(made)); err != nil {
		t.Fatal(err)
	}
}

// answer has the same address in its links, whichever port the test got.
func (s sample) answer(key string, call toolCall) string {
	s.t.Helper()
	return strings.ReplaceAll(s.agent(key).Call(call.Tool, call.Arguments).Text, s.url, s.publicURL.String())
}

// checkFixture starts on the fixture's own files as an upgrade would, or on
// PostgreSQL restores it, which runs that dialect's migrations over its rows.
func checkFixture(t *testing.T, folder string) {
	var record fixtureRecord
	if err := json.Unmarshal(sure(os.ReadFile(filepath.Join(folder, fixtureNotes)))(t), &record); err != nil {
		t.Fatal(err)
	}
	archive, changed := filepath.Join(folder, fixtureBackup), changedOnPurpose(filepath.Base(folder))
	dataDir := unzipped(t, archive)
	layout, stored := readFixture(t, dataDir, changed)

	settings := environment{"MUSETTE_DATA_DIR": dataDir}
	if address := storetest.NewPlace(t).DatabaseURL; address != "" {
		settings = environment{"DATABASE_URL": address, "MUSETTE_SECRET_KEY": sure(secret.ReadKeyFile(filepath.Join(dataDir, secretKeyFile)))(t)}
		if err := (restoreCommand{File: archive}).run(t.Context(), console{err: io.Discard}, world{env: settings, now: time.Now}); err != nil {
			t.Fatal(err)
		}
	}
	withSample(t, record.At, settings, func(s sample) {
		for table, rows := range layout.Contents(t, s.db) {
			if lost := slices.DeleteFunc(stored[table], func(row string) bool { return slices.Contains(rows, row) }); len(lost) > 0 {
				t.Errorf("%s has lost or changed %d rows, such as %.600s", table, len(lost), lost[0])
			}
		}
		user := s.checkCredentials(record)
		s.must(s.ingest.Derive(t.Context(), user)) // as the first sweep does, if the rules have changed
		s.checkAnswers("as stored", record, changed)

		// Deriving everything anew decodes every blob that the answers come from.
		for _, statement := range []string{
			"UPDATE derive_states SET derived_rules = -1", "UPDATE activities SET fingerprint = '', basis = ''", "DELETE FROM metric_days", "DELETE FROM nights",
		} {
			sure(s.db.Pool().ExecContext(t.Context(), statement))(t)
		}
		s.must(s.ingest.Derive(t.Context(), user))
		s.checkAnswers("derived anew", record, append(changed, "get_data_coverage.quota"))
		s.checkOriginals(user)
		s.checkWaitingImport(user, record.WaitingImport)
	})
}

func unzipped(t *testing.T, path string) string {
	archive, folder := sure(zip.OpenReader(path))(t), t.TempDir()
	defer archive.Close()
	if err := os.CopyFS(folder, archive); err != nil {
		t.Fatal(err)
	}
	return folder
}

// readFixture reads the rows without migrating.
func readFixture(t *testing.T, dataDir string, changed []string) (storetest.Layout, map[string][]string) {
	db := sure(store.OpenExisting(t.Context(), "", dataDir))(t)
	defer db.Close()
	layout := storetest.LayoutOf(t, db)
	maps.DeleteFunc(layout, func(table string, _ []string) bool { return slices.Contains(changed, table) })
	for table, columns := range layout {
		layout[table] = slices.DeleteFunc(columns, func(column string) bool { return slices.Contains(changed, table+"."+column) })
	}
	return layout, layout.Contents(t, db)
}

func (s sample) checkCredentials(r fixtureRecord) fitness.UserID {
	ctx := s.t.Context()
	session, _, err := s.accounts.SignIn(ctx, r.Email, r.Password, s.peer().Client)
	s.must(err)
	sure(s.accounts.Session(ctx, r.SignIn))(s.t)
	refreshed := sure(s.web.OAuth.Token(ctx, oauth.Request{Peer: s.peer(), Form: url.Values{
		"client_id": {r.ClientID}, "grant_type": {"refresh_token"}, "refresh_token": {r.RefreshToken},
	}}))(s.t)
	for _, token := range []string{r.AccessToken, refreshed.Access} {
		if names := s.agent(token).ToolNames(); !slices.Contains(names, "get_sleep") || slices.Contains(names, "get_athlete") {
			s.t.Errorf("the OAuth grant of core lists %q", names)
		}
	}
	if diff := cmp.Diff(r.Unsealed, s.unsealed(session.User.ID)); diff != "" {
		s.t.Errorf("sealed values differ:\n%s", diff)
	}
	return session.User.ID
}

func (s sample) checkAnswers(when string, r fixtureRecord, changed []string) {
	for _, recorded := range r.Answers {
		got := leavesOf(s.t, recorded.Tool, s.answer(r.Key, recorded.toolCall))
		for path, want := range leavesOf(s.t, recorded.Tool, recorded.Result) {
			if got[path] != want && !slices.ContainsFunc(changed, func(start string) bool { return strings.HasPrefix(withoutIndexes(path), start) }) {
				s.t.Errorf("%s, %s of %s is %v (%s), and was %v", when, path, recorded.Arguments, got[path], withoutIndexes(path), want)
			}
		}
	}
}

func (s sample) checkOriginals(user fitness.UserID) {
	kept := storetest.Rows(s.t, s.db, "SELECT original_sha256, natural_key FROM recordings WHERE original_sha256 <> ''")
	for _, row := range kept {
		sum, key, _ := strings.Cut(row, " ")
		if got := fmt.Sprintf("%x", sha256.Sum256(sure(s.db.RecordingFile(s.t.Context(), user, key))(s.t))); got != sum {
			s.t.Errorf("the file of %s has the hash %s, not %s", key, got, sum)
		}
	}
	if len(kept) == 0 {
		s.t.Error("no original file is kept")
	}
}

// checkWaitingImport runs the jobs. The clock stands still, so no sweep takes
// the upload for forgotten: only the job that was queued can import it.
func (s sample) checkWaitingImport(user fitness.UserID, id string) {
	ctx, stop := context.WithCancel(s.t.Context())
	var jobs errgroup.Group
	jobs.Go(func() error { return s.queue.Run(ctx) })
	defer func() { stop(); s.must(jobs.Wait()) }()
	for range 6000 {
		if entry := sure(s.ingest.Import(ctx, user, id))(s.t); entry.State == store.ImportDone {
			if files := sure(s.ingest.Files(ctx, entry, 0, 10))(s.t); len(files) != 1 || files[0].Verdict != ingest.Imported {
				s.t.Errorf("the waiting upload gave %+v", files)
			}
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	s.t.Error("the waiting upload is never imported")
}
