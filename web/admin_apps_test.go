package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/musette/musette/web/webtest"
)

func TestAnAdminRegistersTheServerAndWatchesItsSlots(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	admin, vendors := a.site.AddAdmin("admin@example.com"), &a.site.Vendors
	const address = "/admin/connections/withings"
	page := admin.Get("/admin/connections").Follow("Withings").WantNone(webtest.WithingsClientSecret)
	wantText(t, page, "#app-client_secret", "Fixed", "never shown", "MUSETTE_WITHINGS_CLIENT_SECRET")
	wantText(t, page, ".copyable", a.site.URL+"/connections/withings/callback")

	vendors.Setenv("MUSETTE_WITHINGS_CLIENT_ID", "")
	vendors.Setenv("MUSETTE_WITHINGS_CLIENT_SECRET", "")
	page = a.Get("/connections/withings").Want(http.StatusOK, "which its admin can do", "How to get an export").WantNone("/admin")
	wantCount(t, page, "main form", 0)
	page = admin.Get("/connections/withings").Follow("Open its settings").Want(http.StatusOK, "Not set up")
	page = page.Form(address).Set("client_id", webtest.WithingsClientID).Set("client_secret", "wrong-secret").Set("slots", "0").Submit()
	wantBeside(t, page.WantNone("wrong-secret"), "slots", "above 0")
	page = page.Form(address).Set("client_secret", "wrong-secret").Set("slots", "1").Submit().WantNone("wrong-secret")
	wantText(t, page.Form(address+"/check").Submit(), ".caution", "does not accept this server's client id and secret")
	page = page.Form(address).Set("client_secret", webtest.WithingsClientSecret).Submit()
	// Saving with the secret left empty keeps it.
	page.Form(address).Submit().Form(address+"/check").Submit().Want(http.StatusOK, "The check passed", "0 of 1 slot taken")

	a.connectWithings()
	admin.Get("/connections/withings").Want(http.StatusOK, "All user slots")
	vendors.Withings.RevokeTokens(withingsUser)
	a.site.WorkSyncs()
	admin.Get(address).Want(http.StatusOK, "No slot left", "1 of 1 slot taken: 1 signed out, 0 failing").WantNone(a.Email)

	a.connectWithings()
	admin.Get(fmt.Sprintf("/admin/users/%d/delete", a.ID)).Form("main form").Submit().WantPath("/admin")
	if tokens := vendors.Withings.Tokens(withingsUser); len(tokens) > 0 {
		t.Errorf("Withings still has %d tokens of a user who was removed", len(tokens))
	}
	admin.Get("/admin/connections").Want(http.StatusOK, "0 of 1 slot taken")
	admin.Get("/admin/connections/tymewear").Want(http.StatusOK, "nothing to register")
	admin.Get("/admin/connections/polar").Want(http.StatusNotFound)
	wantNotLogged(t, a.site, "wrong-secret", webtest.WithingsClientSecret)
}
