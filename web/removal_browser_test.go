package web_test

import (
	"fmt"
	"testing"

	"github.com/musette/musette/internal/account/accounttest"
)

// These pages need a state that the world of TestEveryPageInABrowser does not have.
func TestBeingRemovedAndDeletingInABrowser(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	site, admin := a.site, a.site.AddAdmin("admin@example.com")
	a.connectWithings()
	site.Vendors.Withings.RevokeTokens(withingsUser)
	site.WorkSyncs()
	failJobs(t, site, "discarded", site.Now())

	b := site.Browser()
	b.SignIn(admin.Email)
	b.Open("/admin/status")
	inspect(t, b, "admin-status-failing")
	b.Open(fmt.Sprintf("/admin/users/%d/remove", a.ID))
	b.Follow("main button.danger")
	b.Open(fmt.Sprintf("/admin/users/%d", a.ID))
	inspect(t, b, "admin-removed-member")
	b.Follow(".nav-account button")

	b.Type("#email", a.Email)
	b.Type("#password", accounttest.Password)
	b.Follow("main button.primary")
	b.WaitText("#delete-at", "15 July 2026")
	inspect(t, b, "removed")
	b.Follow(`a[href="/settings/delete"]`)
	b.Type("#confirm", "delete")
	inspect(t, b, "removed-delete")
	b.Follow("main button.danger")
	b.WaitText("h1", "Your account is deleted")
	inspect(t, b, "account-deleted")
}
