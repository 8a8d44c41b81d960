//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web/webtest"
)

// scene is an installation in a faultedWorld. Its athlete has an archive to
// import and an account to sync; its member makes small writes meanwhile.
type scene struct {
	install
	world           world
	vendors         *heldVendors
	db              *store.Store
	athlete, member keyHolder
}

type keyHolder struct {
	account.User
	key string
}

func newScene(t *testing.T, place storetest.Place) *scene {
	s := &scene{install: install{TB: t, place: place, program: os.Args[0]}, db: place.Open(t)}
	vendors := httptest.NewUnstartedServer(nil)
	env := environment{
		"GORACE": "atexit_sleep_ms=0", "MUSETTE_DATA_DIR": place.DataDir, "DATABASE_URL": place.DatabaseURL, "MUSETTE_SECRET_KEY": strings.Repeat("k", 32),
		"MUSETTE_URL": "http://musette.test", "MUSETTE_HOST": "127.0.0.1", "MUSETTE_LOG_LEVEL": "warn",
		"FAULTS_VENDORS": "http://" + vendors.Listener.Addr().String(), "FAULTS_CLOCK": filepath.Join(t.TempDir(), "clock"), asProgram: "1",
	}
	for name, value := range env {
		s.env = append(s.env, name+"="+value)
	}
	s.install, s.world = s.onAnotherPort(), faultedWorld(env)
	s.setClock(faultsBegin())
	s.vendors = newHeldVendors(s.world.now)
	vendors.Config.Handler = s.vendors
	vendors.Start()
	t.Cleanup(vendors.Close)
	s.athlete, s.member = s.addUser(userEmail), s.addUser("member@example.com")
	return s
}

func (s *scene) addUser(email string) keyHolder {
	accounts, access := accounttest.New(s.db, s.world.now), fullAccess()
	access.Upload = true
	user := accounttest.Add(s.TB, accounts, account.NewUser{Email: email, Password: accounttest.Password, DailyQuota: account.Unlimited})
	return keyHolder{user, accounttest.Key(s.TB, accounts, user, access)}
}

func (s *scene) setClock(now time.Time) {
	path := s.world.env["FAULTS_CLOCK"]
	s.must(os.WriteFile(path+".new", []byte(strconv.FormatInt(int64(time.Until(now)), 10)), 0o600))
	s.must(os.Rename(path+".new", path))
}

// serveOn starts a server at a replica's address.
func (s *scene) serveOn(replica install) *process {
	return replica.awaitHealth(s.showingLog(replica.with(asProgram + "=" + asFaulted).start("")))
}

func (s *scene) showingLog(server *process) *process {
	s.Cleanup(func() {
		if log := server.stderr.String(); s.Failed() {
			s.Logf("the log of process %d ends with:\n%s", server.Process.Pid, log[max(0, len(log)-6000):])
		}
	})
	return server
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.ended
}

// skipAMinute outlasts the leases of a killed process. River's leader goes by
// the database's clock, so its term is ended by hand.
func (s *scene) skipAMinute() {
	s.setClock(s.world.now().Add(time.Minute))
	s.rows("DELETE FROM river_leader")
}

// holdHistory takes the lease for deriving the athlete's history, without which
// no import ends, until ten minutes are skipped or releaseHistory is called.
func (s *scene) holdHistory() {
	s.eventually("the history is free", func() bool {
		taken, err := s.db.TakeLease(s.Context(), fmt.Sprint("derive ", s.athlete.ID), "test", s.world.now(), 10*time.Minute)
		s.must(err)
		return taken
	})
}

func (s *scene) releaseHistory() { s.rows("DELETE FROM leases WHERE holder = 'test'") }

// connect signs a user in to Withings, which queues their first sync.
func (s *scene) connect(user keyHolder, atWithings int64) {
	s.must(s.world.withApp(s.Context(), console{err: io.Discard}, func(a *app) error {
		outcome, err := a.connections.Submit(s.Context(), user.ID, fitness.ProviderWithings, withings.SignInForm, nil)
		s.must(err)
		back, err := s.vendors.withings.Allow(outcome.Redirect, atWithings)
		s.must(err)
		_, query, _ := strings.Cut(back, "?")
		_, err = a.connections.Callback(s.Context(), user.ID, fitness.ProviderWithings, query)
		return err
	}))
}

// send returns status 0 if no whole reply came.
func (s *scene) send(method, address, key string, body []byte) toolstest.Reply {
	request, _ := http.NewRequestWithContext(s.Context(), method, address, bytes.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return toolstest.Reply{Body: err.Error()}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return toolstest.Reply{Body: err.Error()}
	}
	return toolstest.Reply{Status: response.StatusCode, Header: response.Header, Body: string(content)}
}

func (s *scene) call(on install, key, tool, arguments string) toolstest.Reply {
	return s.send(http.MethodPost, on.url+"/mcp", key, []byte(toolstest.Request(tool, arguments)))
}

func succeeded(reply toolstest.Reply) bool {
	return reply.Status == http.StatusOK && strings.Contains(reply.Body, `"result"`) && !strings.Contains(reply.Body, `"isError":true`)
}

// uploadArchive returns the path of the import's status.
func (s *scene) uploadArchive() string {
	reply := s.send(http.MethodPost, s.url+"/api/imports", s.athlete.key, ridesAndSteps(s.TB))
	var receipt struct{ ID string }
	if json.Unmarshal([]byte(reply.Body), &receipt) != nil || reply.Status != http.StatusAccepted {
		s.Fatalf("the upload got %+v", reply)
	}
	return "/api/imports/" + receipt.ID
}

func (s *scene) signIn(user keyHolder) *webtest.Client {
	browser := webtest.VisitorAt(s.TB, s.url)
	browser.Get("/signin?next=/settings").Form("/signin").Set("email", user.Email).Set("password", accounttest.Password).Submit().WantPath("/settings")
	return browser
}

func (s *scene) rows(format string, values ...any) []string {
	s.Helper()
	return storetest.Rows(s.TB, s.db, fmt.Sprintf(format, values...))
}

func (s *scene) count(from string, values ...any) int {
	s.Helper()
	count, _ := strconv.Atoi(s.rows("SELECT count(*) FROM "+from, values...)[0])
	return count
}

func (s *scene) spent(user keyHolder) int {
	calls, _ := strconv.Atoi(s.rows("SELECT coalesce(sum(calls), 0) FROM usage_days WHERE user_id = %d", user.ID)[0])
	return calls
}

// importing reports whether the athlete's import has begun and not ended.
func (s *scene) importing() bool {
	return s.count("imports WHERE state = 'running' AND user_id = %d", s.athlete.ID) > 0
}

// imported is the progress of the athlete's import: files read, then activities derived.
func (s *scene) imported() int {
	return s.count("(SELECT 1 FROM import_files WHERE user_id = %d UNION ALL SELECT 1 FROM activities WHERE user_id = %[1]d) AS done", s.athlete.ID)
}

func (s *scene) synced() bool {
	return s.count("sync_tasks WHERE succeeded_at = 0 OR due_at BETWEEN 1 AND %d", s.world.now().UnixMilli()) == 0
}

func (s *scene) settled() bool {
	return s.synced() && s.count("imports WHERE state IN ('queued', 'running')") == 0 && s.count("derive_states WHERE revision <> derived_revision") == 0
}

var importOrigin = regexp.MustCompile(`import:\S+`)

// history names no import, and has one line for what two imports supplied.
func (s *scene) history(user keyHolder) (lines []string) {
	for _, line := range storetest.History(s.TB, s.db, user.ID) {
		if plain := importOrigin.ReplaceAllString(line, "import"); plain == line || !slices.Contains(lines, plain) {
			lines = append(lines, plain)
		}
	}
	slices.Sort(lines)
	return lines
}

// wantUndisturbed compares the end of the work with that of an undisturbed run.
// A later success would wipe a failure from the database, so the logs are read too.
func (s *scene) wantUndisturbed(want undisturbed, servers ...*process) {
	s.Helper()
	if diff := cmp.Diff(want.history, s.history(s.athlete)); diff != "" {
		s.Errorf("the history differs from an undisturbed one (-):\n%s", diff)
	}
	failures := slices.Concat(
		s.rows("SELECT problem FROM imports WHERE state = 'failed'"), s.rows("SELECT path, message FROM import_files WHERE verdict = 'failed'"),
		s.rows("SELECT problem FROM connections WHERE standing <> 'connected'"),
	)
	for _, server := range servers {
		failures = append(failures, regexp.MustCompile(`.*(sync failed|import failed|status=500).*`).FindAllString(server.stderr.String(), 3)...)
	}
	if len(failures) > 0 {
		s.Errorf("failures: %q", failures)
	}
	if files := s.count("import_files WHERE user_id = %d", s.athlete.ID); files != archiveRides+1 {
		s.Errorf("%d files have a verdict", files)
	}
}
