package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

const notice = account.NoticeDays * 24 * time.Hour

// signInRemoved signs in someone who must land on the removed member's page.
func signInRemoved(site *webtest.Site, email string) (*webtest.Client, *webtest.Page) {
	client := site.Visitor()
	return client, client.Get("/signin?next=/activities").Form("/signin").
		Set("email", email).Set("password", accounttest.Password).Submit().WantPath("/removed")
}

func TestARemovedMemberHasThirtyDays(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	ctx, site := t.Context(), h.site
	before := ofUsers(h.tables())["recordings"]
	r := h.addResident("quixotic", 1)
	for _, link := range []string{r.feed, r.download, r.resetLink} {
		site.Visitor().Get(link).Want(http.StatusOK)
	}
	h.agent.wantCall(r.tokens, http.StatusOK)

	h.admin.Get("/admin").Follow(r.Email).Follow("Remove").Want(http.StatusOK, "For 30 days", "deleted for good").
		Form("main form").Submit().Want(http.StatusOK, "To be deleted 15 Jul 2026")
	r.Get("/settings").WantPath("/signin")
	h.wantEnded(r)
	site.Advance(notice - time.Second)
	if due := must(site.Syncer.WorkDue(ctx))(t); due {
		t.Error("their connection still syncs")
	}

	check(t, site.Accounts.EraseDue(ctx, site.Connections.RevokeAll))
	client, page := signInRemoved(site, r.Email)
	page.Want(http.StatusOK, "deleted on 15 July 2026 at 10:00", "Export my data", "Delete my account").WantNone(`href="/activities"`)

	export := page.Follow("Export my data").Form("main form").Submit()
	if export.Status != http.StatusOK || export.Header.Get("Content-Type") != "application/zip" {
		t.Errorf("their export is a %d with %v", export.Status, export.Header)
	}

	site.Advance(time.Second)
	check(t, site.Accounts.EraseDue(ctx, site.Connections.RevokeAll))
	client.Get("/removed").WantPath("/signin")
	if left := h.tables()["recordings"]; !slices.Equal(left, before) || len(site.Vendors.Withings.Tokens(r.withingsID)) > 0 {
		t.Errorf("recordings or access at Withings are left: %v", left)
	}
	site.SignIn(h.admin.Email).Get("/admin/log").
		Want(http.StatusOK, "admin@example.com removed a deleted account.", "Musette deleted an account at the end of its 30 days.").WantNone(r.name)
}

func TestARemovedMemberReachesOnlyExportAndDeletion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ctx, accounts := t.Context(), w.site.Accounts
	admin := must(accounts.UserByEmail(ctx, "admin@example.com"))(t)
	check(t, accounts.SetAdmin(ctx, admin, w.ownerID, true))
	check(t, accounts.RemoveMember(ctx, admin, w.ownerID))
	client, page := signInRemoved(w.site, ownerEmail)
	removed := actor{client: client, csrf: page.Find("[name=csrf]").AttrOr("value", "")}

	before := w.dump(t, everyone)
	for route, rule := range walkedRules() {
		_, pattern, _ := strings.Cut(route, " ")
		if rule.class != ownData && rule.class != adminOnly || pattern == "/settings/delete" || strings.HasPrefix(pattern, "/settings/export") {
			continue
		}
		page := w.request(t, removed, route, rule).WantNone(w.markers...)
		if isRead(route) {
			page.WantPath("/removed")
		} else {
			page.Want(http.StatusForbidden, "no longer a member")
		}
	}
	if diff := cmp.Diff(before, w.dump(t, everyone)); diff != "" {
		t.Errorf("they changed the database:\n%s", diff)
	}

	// An admin's other work leaves their sign-in alone, and signing out ends it.
	check(t, accounts.Allow(ctx, admin, "example.org"))
	client.Get("/removed").WantPath("/removed").Form("/signout").Submit()
	if signIns := must(accounts.SignIns(ctx, account.User{ID: w.ownerID}))(t); len(signIns) > 0 {
		t.Errorf("after signing out they have %v", signIns)
	}

	_, page = signInRemoved(w.site, ownerEmail)
	w.site.Advance(account.RecentSignIn)
	page.Follow("Delete my account").Form("main form").Set("confirm", "delete").Submit().
		Form("main form").Set("password", accounttest.Password).Submit().Want(http.StatusOK, "Your account is deleted")
}

func TestLettingBackInCancelsTheDeletion(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	admin, user := site.AddAdmin("admin@example.com"), site.AddUser("athlete@example.com")
	admin.Get("/admin/allowlist").Follow("Take off "+user.Email).Want(http.StatusOK, "For 30 days", "deleted for good").Form("main form").Submit()
	client, _ := signInRemoved(site, user.Email)
	admin.Get("/admin").Follow(user.Email).Want(http.StatusOK, "deleted on 15 July 2026").
		Form(`form[action$="/readmit"]`).Submit().Want(http.StatusOK, "is back in").WantNone("To be deleted")
	client.Get("/removed").WantPath("/")

	site.Advance(2 * notice)
	check(t, site.Accounts.EraseDue(t.Context(), site.Connections.RevokeAll))
	site.SignIn(user.Email).Get("/usage").Want(http.StatusOK, "let you back in", "deletion of your account was cancelled")
}
