package strength_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/gymtimer/gymtimertest"
	lifting "github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/strength"
	"github.com/musette/musette/internal/tools/toolstest"
)

// athlete is a user in Berlin, where it is noon on Monday 15 June 2026, who types
// pounds into GymTimer, and their agent. The clock stands still, so iCloud's
// queries never see what the agent has written.
type athlete struct {
	toolstest.Agent
	icloud  gymtimertest.Vendor
	rig     *syncertest.Rig
	service *lifting.Service
}

func writing() account.Access {
	return account.Access{Toolsets: []account.Toolset{account.Strength}, Write: []account.Toolset{account.Strength}}
}

func newAthlete(t *testing.T) athlete {
	t.Parallel()
	clock := syncertest.NewClock()
	icloud := gymtimertest.Serve(t, clock.Now)
	rig := syncertest.New(t, syncertest.Options{Clock: clock, Providers: []provider.Provider{icloud.Client}, Settings: icloud.Settings, Zone: "Europe/Berlin"})
	a := athlete{icloud: icloud, rig: rig, service: lifting.New(rig.History, rig.Syncer, icloud.Client, rig.Now)}
	a.connect()
	a.sync()

	server, err := tools.New(rig.Accounts, rig.Log, "test", strength.Tools(a.service)...)
	rig.Must(err)
	rig.Must(server.AddPrompts(strength.Prompts()...))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := rig.Accounts.Authenticate(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		server.Serve(w, r, tools.Call{Caller: caller, SiteURL: "https://musette.example"})
	}))
	t.Cleanup(func() {
		site.Close()
		gymtimertest.NoCanary(t, "the log", rig.Logged())
		if rejected := icloud.Sim.Rejections(); len(rejected) > 0 {
			t.Errorf("writes that would break the app: %q", rejected)
		}
	})
	a.Agent = toolstest.Agent{T: t, URL: site.URL + "/mcp"}
	return a.as(rig.User, writing())
}

func (a athlete) connect() {
	for _, form := range a.icloud.Forms("lb") {
		_, err := a.rig.Submit(fitness.ProviderGymTimer, form[0], form[1:]...)
		a.rig.Must(err)
	}
}

func (a athlete) sync() { a.rig.Sync(fitness.ProviderGymTimer) }

func (a athlete) as(user account.User, access account.Access) athlete {
	a.Key, a.rig = accounttest.Key(a.T, a.rig.Accounts, user, access), a.rig.As(user)
	return a
}

func (a athlete) in(t *testing.T) athlete {
	rig := *a.rig
	a.T, rig.T, a.rig = t, t, &rig
	return a
}

func (a athlete) try(tool, arguments string) toolstest.Result {
	a.T.Helper()
	result := a.Try(tool, arguments)
	gymtimertest.NoCanary(a.T, tool, result.Text)
	return result
}

func (a athlete) call(tool, arguments string) toolstest.Object {
	a.T.Helper()
	result := a.try(tool, arguments)
	if result.Code != "" {
		a.T.Fatalf("%s %.200s: %s", tool, arguments, result.Text)
	}
	return result.Object
}

// fails wants an error with a code, whose message has each of some texts.
func (a athlete) fails(tool, arguments, code string, texts ...string) {
	a.T.Helper()
	got := a.try(tool, arguments)
	if got.Code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got.Message, text) }) {
		a.T.Errorf("%s %.200s\ngot  %.600s\nwant %s with %q", tool, arguments, got.Text, code, texts)
	}
}

// want compares a value with JSON text. Random ids are left out of the value unless the text has some.
func (a athlete) want(got any, want string) {
	a.T.Helper()
	text, err := json.Marshal(got)
	a.rig.Must(err)
	var values [2]any
	a.rig.Must(json.Unmarshal(text, &values[0]))
	a.rig.Must(json.Unmarshal([]byte(want), &values[1]))
	if !strings.Contains(want, `"id"`) {
		dropIDs(values[0])
	}
	if !cmp.Equal(values[0], values[1]) {
		a.T.Errorf("got %s\n%s", text, cmp.Diff(values[1], values[0]))
	}
}

func dropIDs(value any) {
	switch value := value.(type) {
	case toolstest.Object:
		delete(value, "id")
		delete(value, "workoutId")
		for _, member := range value {
			dropIDs(member)
		}
	case []any:
		for _, member := range value {
			dropIDs(member)
		}
	}
}

// at follows keys and indexes into a result.
func at(value any, path ...any) any {
	for _, step := range path {
		if key, isKey := step.(string); isKey {
			value = value.(toolstest.Object)[key]
		} else {
			value = value.([]any)[step.(int)]
		}
	}
	return value
}

// column is one key of each object of a list.
func column(list any, key string) []any {
	values := []any{}
	for _, item := range list.([]any) {
		values = append(values, at(item, key))
	}
	return values
}

// held is the fields of iCloud's records of an entity that have a value in a field, in order of creation.
func (a athlete) held(entity, field string, value any) []sim.Fields {
	found := []sim.Fields{}
	for _, record := range a.icloud.Records(entity) {
		if record.Fields[field] == value {
			delete(record.Fields, "entityName")
			found = append(found, record.Fields)
		}
	}
	return found
}

// ref is the record name of the one record of an entity that has a value in a field.
func (a athlete) ref(entity, field string, value any) string {
	a.T.Helper()
	found := slices.DeleteFunc(a.icloud.Records(entity), func(r sim.Record) bool { return r.Fields[field] != value })
	if len(found) != 1 {
		a.T.Fatalf("iCloud has %d of %s with %s %v", len(found), entity, field, value)
	}
	return found[0].Name
}

// everything is all that iCloud holds of what can be written.
func (a athlete) everything() string {
	var all [][]sim.Record
	for entity := range strings.FieldsSeq("Exercise WorkoutTemplate WorkoutExercise PeriodicizationCycle NutritionPlan NutritionDay NutritionMeal") {
		all = append(all, a.icloud.Records(entity))
	}
	text, err := json.Marshal(all)
	a.rig.Must(err)
	return string(text)
}
