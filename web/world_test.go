package web_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/static"
	"github.com/musette/musette/web/webtest"
)

const ownerEmail = "owner@example.com"

// world is a site on which one user, the owner, has one of everything.
type world struct {
	site      *webtest.Site
	providers *webtest.Social
	ownerID   fitness.UserID
	// ids fill the parameters of routes.
	ids map[string]string
	// markers are texts in the owner's data that nobody else may see.
	markers []string

	visitor, owner, stranger, admin             actor
	ownerKey, revokedKey, strangerKey, adminKey actor
}

// actor is a client and the tokens that its forms carry.
type actor struct {
	client     *webtest.Client
	csrf, once string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	providers, social := webtest.WithSocial(t)
	// No job runs, so only requests change the database.
	site := webtest.StartIdle(t, ingest.DefaultLimits(), social)
	owner, stranger, admin := site.AddUser(ownerEmail), site.AddUser("stranger@example.com"), site.AddAdmin("admin@example.com")
	withKey := func(user account.User) actor {
		key := accounttest.Key(t, site.Accounts, user, account.PresetEverything())
		// The first use is noted, which is not the change that the tests look for.
		must(site.Accounts.Authenticate(t.Context(), key))(t)
		return actor{client: site.WithKey(key)}
	}
	w := &world{
		site: site, providers: providers, ownerID: owner.ID,
		ids:      map[string]string{"asset": path.Base(static.URL("site.css")), "owner": fmt.Sprint(owner.ID)},
		ownerKey: withKey(owner.User), strangerKey: withKey(stranger.User), adminKey: withKey(admin.User),
	}
	w.addAccountData(t, owner)
	w.addHistory(t, owner)
	w.addAdminData(t, admin)
	w.addOAuthData(t, owner)
	w.addSocialData(t, owner)
	w.addTrainingData(t)
	w.addHealthData(t, owner)
	w.addConnection(t, owner)
	w.addCoachData(t, owner)

	withTokens := func(client *webtest.Client) actor {
		page := client.Get("/keys")
		return actor{client, page.Find("[name=csrf]").AttrOr("value", ""), page.Find("[name=once]").AttrOr("value", "")}
	}
	w.visitor, w.owner = withTokens(site.Visitor()), withTokens(owner.Client)
	w.stranger, w.admin = withTokens(stranger.Client), withTokens(admin.Client)
	return w
}

func (w *world) addAccountData(t *testing.T, owner webtest.Person) {
	t.Helper()
	accounts := w.site.Accounts
	grant, key := createKey(t, w.site, owner.User, "Marker key")
	recordCall(t, w.site, key, "marker_tool", account.OutcomeOK)

	revoked, revokedKey := createKey(t, w.site, owner.User, "Revoked key")
	check(t, accounts.RevokeGrant(t.Context(), owner.User, revoked.ID))
	w.revokedKey = actor{client: w.site.WithKey(revokedKey)}

	tablet, _, err := accounts.SignIn(t.Context(), ownerEmail, accounttest.Password, account.Client{UserAgent: "iPad OPR/1"})
	check(t, err)

	w.ids["key"], w.ids["sign-in"] = fmt.Sprint(grant.ID), fmt.Sprint(tablet.SignIn.ID)
	w.markers = append(w.markers, grant.Name, grant.Hint, "marker_tool", tablet.SignIn.Browser)
}

// addHistory gives the owner a ride that two devices recorded, a run beside it,
// and an upload that waits.
func (w *world) addHistory(t *testing.T, owner webtest.Person) {
	t.Helper()
	addWorkouts(t, w.site, owner,
		fittest.Workout{Name: "Marker ride", Seconds: 60, Speed: 10, Track: true, Laps: 2}.Bytes(t),
		tcxtest.Activity{Sport: "Biking", Start: may(4, 8, 0), Seconds: 60, HeartRate: 140, Device: "Marker watch", Notes: "Marker notes"}.Bytes(),
		fittest.Workout{Name: "Marker run", Sport: fitness.Running, Start: may(4, 9, 0), Seconds: 10}.Bytes(t))
	viewer := history.Viewer{User: owner.ID, Zone: owner.Zone()}
	activities := must(w.site.History.Activities(t.Context(), viewer, history.Query{Limit: 2}))(t).Activities
	run, ride := activities[0], activities[1]
	w.ids["activity"], w.ids["neighbour"], w.ids["recording"] = ride.ID, run.ID, fmt.Sprint(ride.Members[1].RecordingID)
	w.ids["import"] = must(w.site.Ingest.Imports(t.Context(), owner.ID, 0, 1))(t)[0].ID

	receipt := w.ownerKey.client.Do(http.MethodPost, "/api/imports?name=marker.fit", nil, strings.NewReader("some content"))
	w.ids["upload"] = path.Base(receipt.Want(http.StatusAccepted).Header.Get("Location"))
	w.markers = append(w.markers, "Marker ride", "Marker run", "Marker watch", "Marker notes", "marker.fit")
}

func (w *world) addAdminData(t *testing.T, admin webtest.Person) {
	t.Helper()
	accounts := w.site.Accounts
	former := accounttest.Admin(t, accounts, "former@example.com")
	check(t, accounts.SetDisabled(t.Context(), admin.User, former.ID, true))
	w.ids["disabled admin"] = fmt.Sprint(former.ID)
	w.ids["link"] = must(accounts.Invite(t.Context(), admin.User, "invited@example.com"))(t)[0].Token
	w.ids["invitation"] = fmt.Sprint(must(accounts.Invitations(t.Context(), admin.User))(t)[0].ID)
	removal := admin.Get("/admin/allowlist").Find(`a[aria-label="Take off `+ownerEmail+`"]`).AttrOr("href", "")
	w.ids["allowlist entry"] = path.Base(path.Dir(removal))
}

// entitled is who may use a route of this class.
func (w *world) entitled(c class) actor {
	return map[class]actor{public: w.visitor, ownData: w.owner, adminOnly: w.admin, byKey: w.ownerKey}[c]
}

// strangers pass the gate of a class, but are not the owner.
func (w *world) strangers(c class) map[string]actor {
	if c == byKey {
		return map[string]actor{"another user's key": w.strangerKey, "an admin's key": w.adminKey}
	}
	return map[string]actor{"another user": w.stranger, "an admin": w.admin}
}

var (
	routeParameter  = regexp.MustCompile(`:\w+`)
	formPlaceholder = regexp.MustCompile(`\{[^{}]+\}`)
)

// address fills in a route's parameter.
func (w *world) address(t *testing.T, route string, r rule) string {
	t.Helper()
	_, pattern, _ := strings.Cut(route, " ")
	if routeParameter.MatchString(pattern) != (w.ids[r.id] != "") {
		t.Fatalf("%s: a rule names an entry of world.ids if, and only if, its route has a parameter", route)
	}
	return routeParameter.ReplaceAllLiteralString(pattern, w.ids[r.id])
}

// request makes the rule's request as someone.
func (w *world) request(t *testing.T, by actor, route string, r rule) *webtest.Page {
	t.Helper()
	method, _, _ := strings.Cut(route, " ")
	client, address := by.client.For(t), w.address(t, route, r)
	form := must(url.ParseQuery(formPlaceholder.ReplaceAllStringFunc(r.form, func(name string) string {
		return w.ids[strings.Trim(name, "{}")]
	})))(t)
	if isRead(route) {
		return client.Get(address + "?" + form.Encode())
	}
	header := http.Header{"Content-Type": {cmp.Or(r.contentType, "application/x-www-form-urlencoded")}}
	if r.body != "" {
		header.Set("X-CSRF-Token", by.csrf)
		return client.Do(method, address+"?"+form.Encode(), header, strings.NewReader(r.body))
	}
	form.Set("csrf", by.csrf)
	form.Set("once", by.once)
	return client.Do(method, address, header, strings.NewReader(form.Encode()))
}

// everyone makes dump return the whole database.
const everyone fitness.UserID = 0

// dump returns a user's rows of every table, as sorted lines. It finds the
// tables itself, so that a new one is watched from the start.
func (w *world) dump(t *testing.T, user fitness.UserID) (lines []string) {
	t.Helper()
	listTables := "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
	if w.site.Store.Dialect() == store.PostgreSQL {
		listTables = "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()"
	}
	for _, row := range w.query(t, listTables) {
		table := row["name"]
		// The job queue keeps its own books at its own pace.
		if strings.HasPrefix(table, "river_") {
			continue
		}
		ownerColumn := "user_id"
		if table == "users" {
			ownerColumn = "id"
		}
		for _, row := range w.query(t, "SELECT * FROM "+table) {
			if user == everyone || row[ownerColumn] == fmt.Sprint(user) {
				lines = append(lines, fmt.Sprintf("%s %q", table, row))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func (w *world) query(t *testing.T, statement string) (result []map[string]string) {
	t.Helper()
	rows, err := w.site.Store.Pool().QueryContext(t.Context(), statement)
	check(t, err)
	defer rows.Close()
	columns := must(rows.Columns())(t)
	for rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		check(t, rows.Scan(cells...))
		row := map[string]string{}
		for i, column := range columns {
			row[column] = cells[i].(*sql.NullString).String
		}
		result = append(result, row)
	}
	check(t, rows.Err())
	return result
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must(call())(t) is the result of a call that has to succeed.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func createKey(t *testing.T, site *webtest.Site, user account.User, name string) (account.Grant, string) {
	t.Helper()
	grant, key, err := site.Accounts.CreateKey(t.Context(), user, account.NewKey{Name: name, Access: account.PresetRead()})
	check(t, err)
	return grant, key
}

// recordCall spends and logs a call as the tool pipeline does.
func recordCall(t *testing.T, site *webtest.Site, key, tool, outcome string) {
	t.Helper()
	caller := must(site.Accounts.Authenticate(t.Context(), key))(t)
	check(t, site.Accounts.Spend(t.Context(), caller))
	check(t, site.Accounts.Record(t.Context(), caller, account.Call{Tool: tool, Duration: 12 * time.Millisecond, Outcome: outcome}))
}
