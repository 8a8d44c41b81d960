package web_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/web/webtest"
)

// household is a site, its admin and an agent, for users who have a row in every table.
type household struct {
	*world
	t     *testing.T
	admin webtest.Person
	agent oauthAgent
}

func newHousehold(t *testing.T) household {
	t.Helper()
	_, social := webtest.WithSocial(t)
	site := webtest.StartIdle(t, ingest.DefaultLimits(), social)
	return household{&world{site: site}, t, site.AddAdmin("admin@example.com"), registerAgent(t, site, "Assistant", agentCallback)}
}

// resident is a user and their ways in. Their name is in their address and in each text of theirs.
type resident struct {
	webtest.Person
	name, key, feed, download, resetLink string
	tokens                               oauth.Tokens
	withingsID                           int64
}

func (h household) addResident(name string, withingsID int64) resident {
	h.t.Helper()
	email := name + "@example.com"
	must(h.site.Accounts.Invite(h.t.Context(), h.admin.User, email))(h.t)
	r := resident{Person: h.site.AddUser(email), name: name, withingsID: withingsID}
	r.key = accounttest.Key(h.t, h.site.Accounts, r.User, account.PresetEverything())
	h.fillAccount(&r)
	h.fillConnection(r)
	h.fillHistory(r)
	h.fillCoach(&r)
	return r
}

func (h household) exec(format string, args ...any) {
	h.t.Helper()
	must(h.site.Store.Pool().ExecContext(h.t.Context(), fmt.Sprintf(format, args...)))(h.t)
}

func (h household) fillAccount(r *resident) {
	t, ctx, accounts := h.t, h.t.Context(), h.site.Accounts
	recordCall(t, h.site, r.key, r.name+"_tool", account.OutcomeOK)
	r.resetLink = account.LinkPath(must(accounts.ResetLink(ctx, h.admin.User, r.ID))(t))
	must(accounts.StartTrip(ctx, account.NewTrip{Browser: "browser", Next: "/" + r.name, User: &r.User}, account.Client{}))(t)
	if _, _, err := accounts.SignIn(ctx, r.Email, "a stranger's guess", account.Client{IP: "192.0.2.9"}); !fitness.Is(err, fitness.Unauthorized) {
		t.Fatalf("a wrong password gives %v", err)
	}
	for _, issuer := range []string{h.site.Issuer.URL, "https://id.example.org"} {
		// The first becomes an identity with a grant, and the second stays a claim.
		if claims := must(accounts.Claims(ctx, r.User))(t); len(claims) > 0 {
			check(t, accounts.ConfirmClaim(ctx, r.User, claims[0].ID))
		}
		if _, err := accounts.AuthenticateProof(ctx, account.Proof{Issuer: issuer, Subject: r.name, Provider: "Club", Emails: []string{r.Email}}); err == nil {
			t.Fatal("an unlinked subject got in")
		}
	}

	r.tokens = h.agent.tokens(h.agent.refresh(h.agent.connect(r.Person)))
	device := decodeReply[map[string]any](t, h.agent.http.Post("/oauth/device", h.agent.params()), http.StatusOK)
	r.Get(fmt.Sprint(device["verification_uri_complete"])).Form("main form").Set("decision", "allow").Submit().Want(http.StatusOK)

	caller := must(accounts.Authenticate(ctx, r.key))(t)
	file := download.File{Name: r.name + ".csv", ContentType: "text/csv", Content: []byte(r.name)}
	r.download = download.Path + must(h.site.Downloads.Offer(ctx, caller, download.Needs{Toolset: account.Core}, file))(t).Token
}

func (h household) fillConnection(r resident) {
	t, ctx, vendor := h.t, h.t.Context(), h.site.Vendors.Withings
	vendor.Add(withingssim.Account{UserID: r.withingsID, Name: r.name, Groups: []withingssim.Group{
		{ID: r.withingsID, At: h.site.Now().Add(-time.Hour), Model: r.name + " scale", Measures: []withingssim.Measure{{Type: withingssim.Weight, Value: 71.3}}},
	}})
	away := must(h.site.Connections.Submit(ctx, r.ID, "withings", withings.SignInForm, nil))(t).Redirect
	must(h.site.Connections.Callback(ctx, r.ID, "withings", must(url.Parse(must(vendor.Allow(away, r.withingsID))(t)))(t).RawQuery))(t)
	check(t, h.site.Syncer.SyncAll(ctx, r.ID, "withings"))
	check(t, h.site.Store.SaveAttempt(ctx, r.ID, "garmin", []byte(r.name), store.MillisOf(h.site.Now().Add(time.Minute))))
	h.exec("INSERT INTO vendor_thresholds (user_id, origin, provider, kind, sport, day, value) VALUES (%d, '%s', 'garmin', 'power', 'cycling', 19000, 250)", r.ID, r.name)
	h.exec("INSERT INTO vendor_facts (user_id, origin, provider, topic, day, name, text, unit) VALUES (%d, '%s', 'garmin', 'device', 19000, '%[2]s', '', '')", r.ID, r.name)
}

func (h household) fillHistory(r resident) {
	t, ctx, db := h.t, h.t.Context(), h.site.Store
	addWorkouts(t, h.site, r.Person,
		fittest.Workout{Name: r.name + " ride", Start: may(4, 8, 0), Seconds: 60, Speed: 10}.Bytes(t),
		fittest.Workout{Name: r.name + " ride home", Start: may(4, 8, 5), Seconds: 60, Speed: 10}.Bytes(t))
	rides := must(h.site.History.Activities(ctx, history.Viewer{User: r.ID, Zone: r.Zone()}, history.Query{Limit: 2}))(t).Activities
	check(t, h.site.Ingest.Join(ctx, r.ID, rides[0].ID, rides[1].ID))
	phone := h.site.WithKey(r.key)
	push(phone, `{"data":{"metrics":[
		{"name":"step_count","units":"count","data":[{"date":"2024-05-04 00:00:00 +0000","qty":43217}]},
		{"name":"sleep_analysis","units":"hr","data":[{"startDate":"2024-05-03 23:00:00 +0000","endDate":"2024-05-04 05:47:00 +0000","value":"Core"}]}
	]}}`).Want(http.StatusOK)
	// No job runs, so this one waits.
	phone.Do(http.MethodPost, "/api/imports?name="+r.name+".fit", nil, strings.NewReader(strings.Repeat(r.name, 2000))).Want(http.StatusAccepted)

	day := fitness.DateOf(may(1, 7, 0))
	check(t, db.SaveThreshold(ctx, r.ID, fitness.Threshold{Kind: fitness.ThresholdPower, Sport: fitness.Cycling, Day: day, Value: 317}))
	check(t, db.ExcludeReadings(ctx, r.ID, []fitness.ExcludedReading{{Metric: fitness.Weight, Day: day, AtS: 1, Value: 60}}))
	check(t, db.Prefer(ctx, r.ID, fitness.KindSleep, r.name+" ring"))
	entry := must(h.site.Ingest.Imports(ctx, r.ID, 0, 1))(t)[0]
	h.exec("INSERT INTO restored_rows (user_id, import_id, kind, name, fingerprint) VALUES (%d, '%s', 'coach', '%s', '')", r.ID, entry.ID, r.name)
	h.exec("INSERT INTO derived_thresholds (user_id, kind, sport, origin, day, value) VALUES (%d, 'power', 'cycling', 'file', 19000, 250)", r.ID)
	// As a killed process leaves them.
	for _, name := range []string{fmt.Sprint("push ", r.ID), fmt.Sprintf("sync %d withings past", r.ID), "import " + entry.ID} {
		must(db.TakeLease(ctx, name, "killed", h.site.Now(), 0))(t)
	}
}

func (h household) fillCoach(r *resident) {
	t, ctx := h.t, h.t.Context()
	caller := must(h.site.Accounts.Authenticate(ctx, r.key))(t)
	must(h.site.Coach.AddInjury(ctx, coach.Agent(caller), coach.NewInjury{Location: r.name + " shin"}))(t)
	check(t, h.site.Store.MarkSnapshot(ctx, r.ID, caller.Grant.ID, h.site.Now()))
	r.feed = must(h.site.Coach.RenewCalendar(ctx, coach.Athlete(r.User)))(t)
}

// tables returns the sorted rows of every table in the live schema.
func (h household) tables() map[string][]string {
	h.t.Helper()
	list := "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
	if h.site.Store.Dialect() == store.PostgreSQL {
		list = "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()"
	}
	tables := map[string][]string{}
	for _, table := range h.query(h.t, list) {
		var lines []string
		for _, row := range h.query(h.t, "SELECT * FROM "+table["name"]) {
			if table["name"] == "counters" {
				delete(row, "total") // That of a network is everyone's.
			}
			lines = append(lines, fmt.Sprintf("%q", row))
		}
		slices.Sort(lines)
		tables[table["name"]] = lines
	}
	return tables
}

// sharedTables hold nothing that is one user's, each for the reason given.
func sharedTables() map[string]string {
	return map[string]string{
		"policy": "the server's", "server_settings": "the server's", "vendor_apps": "the server's", "vendor_paces": "one row per vendor",
		"goose_db_version": "the schema's", "river_migration": "the schema's",
		"river_leader": "names a process", "river_queue": "names a lane", "river_notification": "names a lane",
		"oauth_clients": "an agent's, for all of its users", "oauth_documents": "an agent's, for all of its users",
		"newcomers": "people without an account", "access_requests": "people without an account",
		"admin_actions": "the admins', and it forgets whom it was about",
	}
}

// ofUsers leaves out the shared tables.
func ofUsers(tables map[string][]string) map[string][]string {
	tables = maps.Clone(tables)
	maps.DeleteFunc(tables, func(table string, _ []string) bool { return sharedTables()[table] != "" })
	return tables
}
