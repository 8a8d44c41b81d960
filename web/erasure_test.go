package web_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/web/webtest"
)

// A user comes, fills every table and deletes their account. The database must
// then be as it was before they came, whichever column tied a row to them.
func TestDeletingAnAccountLeavesNothingInAnyTable(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	ctx, accounts := t.Context(), h.site.Accounts
	empty := h.tables()
	staying := h.addResident("staying", 1)
	before := h.tables()

	// Their first visit, through a provider, leaves a newcomer.
	trip := must(accounts.StartTrip(ctx, account.NewTrip{Browser: "browser"}, account.Client{}))(t)
	trip = must(accounts.EndTrip(ctx, "browser", "", trip.State))(t)
	arrival := must(accounts.Arrive(ctx, trip, account.Proof{Subject: "1", Emails: []string{"quixotic@example.com"}}, account.Client{}))(t)
	check(t, accounts.AskForAccess(ctx, "browser", arrival.NewcomerToken))
	leaving := h.addResident("quixotic", 2)
	for table, rows := range ofUsers(h.tables()) {
		if len(rows) <= len(before[table]) || len(before[table]) <= len(empty[table]) {
			t.Errorf("the users have no row in %s: give them one in addResident and list it in store.userRows, or add it to sharedTables", table)
		}
	}
	if h.site.Store.Dialect() == store.SQLite && !h.filesHold(leaving.name) {
		t.Error("the name is not in the files beforehand")
	}

	leaving.Get("/settings").Follow("Delete my account").Form("main form").Set("confirm", "delete").Submit().Want(http.StatusOK, "Your account is deleted")
	// On a slow machine the request leaves the rest to this job.
	check(t, accounts.EraseDue(ctx, h.site.Connections.RevokeAll))

	after := h.tables()
	if diff := cmp.Diff(ofUsers(before), ofUsers(after)); diff != "" {
		t.Errorf("- is another user's and gone, + is left behind:\n%s", diff)
	}
	for table, rows := range after {
		if strings.Contains(fmt.Sprint(rows), leaving.name) {
			t.Errorf("%s still names them: %s", table, rows)
		}
	}
	if rows := storetest.Rows(t, h.site.Store, fmt.Sprintf("SELECT kind FROM admin_actions WHERE %d IN (admin_id, member_id)", leaving.ID)); len(rows) > 0 {
		t.Errorf("the admins' log still has their id in %v", rows)
	}
	if h.site.Store.Dialect() == store.SQLite && h.filesHold(leaving.name) {
		t.Error("the name is still in the database's files")
	}
	if vendor := h.site.Vendors.Withings; len(vendor.Tokens(leaving.withingsID)) > 0 || len(vendor.Tokens(staying.withingsID)) == 0 {
		t.Error("Withings must have ended their access, and only theirs")
	}
	leaving.Get("/settings").WantPath("/signin")
	h.wantEnded(leaving)
	staying.Get("/activities").Want(http.StatusOK, "staying ride")

	// The last step is one transaction, so the small ones must leave it only the user's own row.
	check(t, accounts.CloseMember(ctx, h.admin.User, staying.ID))
	check(t, h.site.Store.EraseUserRows(ctx, staying.ID))
	for table, rows := range ofUsers(h.tables()) {
		if table == "counters" {
			rows = storetest.Rows(t, h.site.Store, fmt.Sprint("SELECT subject FROM counters WHERE user_id = ", staying.ID))
		}
		if len(rows) > len(empty[table]) && table != "users" {
			t.Errorf("%s is left to the last step; list it in store.userRows: %s", table, rows)
		}
	}
}

// filesHold looks through SQLite's file and its write-ahead log.
func (h household) filesHold(text string) bool {
	path := h.query(h.t, "PRAGMA database_list")[0]["file"]
	return bytes.Contains(must(os.ReadFile(path))(h.t), []byte(text)) || bytes.Contains(must(os.ReadFile(path+"-wal"))(h.t), []byte(text))
}

// wantEnded tries each credential that needs no sign-in.
func (h household) wantEnded(r resident) {
	h.t.Helper()
	push(h.site.WithKey(r.key), `{"data":{"metrics":[]}}`).Want(http.StatusUnauthorized)
	h.agent.wantEnded(r.tokens)
	for _, link := range []string{r.feed, r.download, r.resetLink} {
		h.site.Visitor().Get(link).Want(http.StatusNotFound)
	}
}

func TestDeletingAnAccountAsksFirst(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	admin, user := site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com")
	ask := func(p webtest.Person, word string) *webtest.Page {
		return p.Get("/settings/delete").Want(http.StatusOK, "export your data first").Form("main form").Set("confirm", word).Submit()
	}
	wantBeside(t, ask(user, "yes").Want(http.StatusBadRequest), "confirm", "Nothing was deleted")
	ask(admin, "delete").Want(http.StatusConflict, "no admin")

	site.Advance(account.RecentSignIn)
	page := ask(user, " Delete ").Want(http.StatusForbidden, "Confirm that it is you")
	page = page.Form("main form").Set("password", "not the password").Submit().Want(http.StatusBadRequest)
	user.Get("/settings").WantPath("/settings")
	page.Form("main form").Set("password", accounttest.Password).Submit().Want(http.StatusOK, "Your account is deleted").WantNone(user.Email)
	site.Visitor().Get("/signin").Form("/signin").Set("email", user.Email).Set("password", accounttest.Password).Submit().Want(http.StatusUnauthorized)
}

func TestAnAdminsOldSignInMustConfirm(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	admin, user := site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com")
	site.Advance(account.RecentSignIn)
	withPassword := func(page *webtest.Page) *webtest.Page {
		return page.Want(http.StatusForbidden, "Confirm that it is you").WantNone("/join/").Form("main form").Set("password", accounttest.Password).Submit()
	}
	withPassword(admin.Get("/admin").Follow(admin.Email).Form(`form[action$="/reset"]`).Submit()).Want(http.StatusOK, "/join/")
	withPassword(confirm(admin.Get("/admin").Follow(user.Email), "Make admin")).Want(http.StatusOK, "is an admin")
	withPassword(confirm(admin.Get("/admin").Follow(user.Email), "Delete now")).Want(http.StatusOK, "is deleted")
}

func TestARunningImportWritesNothingToAClosedAccount(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	ctx, user := t.Context(), accounttest.User(t, site.Accounts, "athlete@example.com")
	var files []webtest.File
	for i := range 80 {
		files = append(files, named(fmt.Sprint("ride-", i), fittest.Workout{Start: may(1, 0, 0).Add(time.Duration(i) * time.Hour), Seconds: 2}.Bytes(t)))
	}
	recordings := func() int { return len(storetest.Rows(t, site.Store, "SELECT id FROM recordings")) }
	atClosing := 0
	err := site.Ingest.ImportPaths(ctx, user.ID, onDisk(t, files...), "", func(ingest.File) {
		if atClosing == 0 {
			atClosing = recordings()
			check(t, site.Accounts.CloseOwn(ctx, user))
		}
	})
	if !fitness.Is(err, fitness.NotFound) || atClosing == len(files) || recordings() != atClosing {
		t.Errorf("%d recordings at closing and %d after, with %v", atClosing, recordings(), err)
	}
}
