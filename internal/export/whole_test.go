package export_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/export"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
	coachtools "github.com/musette/musette/internal/tools/coach"
	"github.com/musette/musette/internal/tools/core"
	strengthtools "github.com/musette/musette/internal/tools/strength"
	"github.com/musette/musette/internal/tools/toolstest"
	tymeweartools "github.com/musette/musette/internal/tools/tymewear"
	withingstools "github.com/musette/musette/internal/tools/withings"
)

var keep = flag.Bool("keep", false, "save the export as the fixture of this version of the format, unless there is one")

// answers has what every tool that only reads says without arguments, and what a few say of activities.
func (s site) answers() map[string]string {
	s.T.Helper()
	ctx, providers := s.T.Context(), s.Options.Providers
	server, err := tools.New(s.Accounts, s.Log, "test", slices.Concat(
		core.Tools(s.History, s.Accounts), withingstools.Tools(s.History, s.Connections), coachtools.Tools(s.coach),
		tymeweartools.Tools(tymeweartools.Services{Client: providers[2].(*tymewear.Client), History: s.History, Connections: s.Connections, Syncer: s.Syncer}),
		strengthtools.Tools(strength.New(s.History, s.Syncer, providers[3].(*gymtimer.Client), s.Now)),
	)...)
	s.Must(err)
	access := account.PresetEverything()
	access.Compact, access.Write = false, nil
	_, key, err := s.Accounts.CreateKey(ctx, s.User, account.NewKey{Name: "Reader", Access: access, ByCommand: true})
	s.Must(err)
	caller, err := s.Accounts.Authenticate(ctx, key)
	s.Must(err)
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.Serve(w, r, tools.Call{Caller: caller, SiteURL: "https://musette.example"})
	}))
	defer endpoint.Close()
	agent, answers := toolstest.Agent{T: s.T, URL: endpoint.URL + "/mcp", Key: key}, map[string]string{}
	for _, name := range agent.ToolNames() {
		if result := agent.Try(name, "{}"); result.Code == "" && name != "get_weather_outlook" {
			answers[name] = result.Text
		}
	}
	page, err := s.History.Activities(ctx, s.Viewer(), history.Query{Limit: 100})
	s.Must(err)
	for _, activity := range page.Activities {
		for _, name := range []string{"get_activity", "get_activity_samples"} {
			answers[name+" "+activity.ID] = agent.Try(name, fmt.Sprintf(`{"id":%q}`, activity.ID)).Text
		}
	}
	documents, err := s.History.Documents(ctx, s.Viewer(), fitness.ProviderTymeWear, tymewear.KindActivity, fitness.FirstDate, fitness.LastDate)
	s.Must(err)
	for _, name := range []string{"tw_get_activity", "tw_get_activity_workout_zone_detection", "tw_get_activity_stream"} {
		answers[name] = agent.Call(name, fmt.Sprintf(`{"activity_id":%q}`, documents[0].ID)).Text
	}
	return answers
}

func TestAnAccountMovesWhole(t *testing.T) {
	t.Parallel()
	vendors := startVendors(t)
	from, to := newSite(t, vendors), newSite(t, vendors)
	to = to.another("moved@example.com")
	to.Advance(100 * time.Millisecond)
	from.addFiles()
	from.connect(vendors)
	from.addCoaching()
	from.did(from.coach.SyncLifts(t.Context(), from.athlete(), from.activityAt(june(4, 16)).ID))
	from.did(from.coach.RenewCalendar(t.Context(), from.athlete()))
	want, file := from.state(), from.export()
	for _, kind := range []string{"item", "threshold", "fact", "original", "recording", "part", "night", "edit", "own", "excluded", "preference", "account", "coach"} {
		if !slices.ContainsFunc(want, func(line string) bool { return strings.HasPrefix(line, kind+" ") }) {
			t.Errorf("the account has no %s to move", kind)
		}
	}
	if name := fmt.Sprintf("testdata/v%d.zip", export.Version); *keep {
		if _, err := os.Stat(name); err != nil {
			from.Must(os.WriteFile(name, file, 0o644))
		}
	}

	secrets := slices.Concat(from.rows("SELECT id FROM connections WHERE user_id = ME"), from.rows("SELECT password_hash FROM users WHERE id = ME"),
		from.rows("SELECT id FROM coach_records WHERE user_id = ME AND kind = 'calendar_key'"), []string{demo.Password, "canarysignature"})
	credential := regexp.MustCompile(`(?i)"[a-z_]*(token|password|secret|signature|apikey|admin)[a-z_]*":|[?&](sig|token|X-Amz)`)
	for name, content := range unzip(t, file) {
		if strings.HasPrefix(name, "data/") && credential.MatchString(content) || slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(content, s) }) {
			t.Errorf("%s holds a secret: %s", name, credential.FindString(content))
		}
	}

	to.load(file).all(t, "imported", "unchanged")
	same(t, "the restored account", want, to.state())
	again := unzip(t, to.export())
	for name, content := range unzip(t, file) {
		// A restored activity has one more alias, and the list names the account.
		if name != archive.BundleList && !strings.Contains(name, "activity_ids") && again[name] != content {
			t.Errorf("%s differs in an export of the restored account", name)
		}
	}
	for _, alias := range from.rows("SELECT alias FROM activity_aliases WHERE user_id = ME") {
		to.did(to.History.Workout(t.Context(), to.Viewer(), alias))
	}
	same(t, "the connections", []string{"disconnected 0"}, to.rows("SELECT DISTINCT standing, COALESCE(length(credentials), 0) FROM connections WHERE user_id = ME"))

	from.load(file).all(t, "unchanged")
	same(t, "the account that it came from", want, from.state())

	for _, p := range from.Connections.Providers() {
		from.did(from.Connections.Disconnect(t.Context(), from.User.ID, p.Name, true))
	}
	from.Must(from.coach.EndCalendar(t.Context(), from.athlete()))
	answers := from.answers()
	for _, name := range []string{"get_sleep", "withings_get_measures", "tw_get_profile", "get_workout_history", "get_coaching_snapshot"} {
		if answers[name] == "" {
			t.Errorf("%s gave no answer to compare", name)
		}
	}
	restored := to.answers()
	for name, answer := range answers {
		same(t, name, answer, restored[name])
	}

	want = to.state()
	to.connect(vendors)
	same(t, "after connecting the vendors again", want, to.state())

	race, err := to.coach.SaveRace(t.Context(), to.athlete(), coach.Race{Name: "Another", Day: to.Today() + 9, Priority: "C"})
	if races, _ := to.coach.Races(t.Context(), to.athlete()); err != nil || len(races) != 2 {
		t.Errorf("a new race got the id %s, and there are %d: %v", race.ID, len(races), err)
	}
}
