package doctor_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

func TestVendorsAreCheckedOnlyWhenInUse(t *testing.T) {
	t.Parallel()
	const appSecret = "the-secret-of-the-app"
	var faults simulator.Faults
	vendors := httptest.NewServer(faults.Before(withingssim.New(withingssim.Config{Now: time.Now, ClientID: "app", ClientSecret: appSecret, Repeat: -1})))
	t.Cleanup(vendors.Close)
	installation, db := installed(t, storetest.NewPlace(t))
	settings := map[string]string{}
	installation.Setting = func(name string) string { return settings[name] }
	installation.Providers = []provider.Provider{
		garmin.New(garmin.Config{BaseURL: vendors.URL + "/{host}"}), withings.New(withings.Config{AccountURL: vendors.URL, APIURL: vendors.URL}),
	}
	want := func(want verdicts, says string) {
		t.Helper()
		wantReport(t, installation.Examine(t.Context()), want, says, appSecret, "a-wrong-secret")
	}

	if want(nil, "Set MUSETTE_WITHINGS_CLIENT_ID and MUSETTE_WITHINGS_CLIENT_SECRET"); len(faults.Requests()) != 0 {
		t.Errorf("with no vendor in use it asked %v", faults.Requests())
	}
	user := accounttest.User(t, accounttest.New(db, time.Now), "athlete@example.com")
	row := store.Connection{UserID: user.ID, Provider: "withings", ID: "one", Standing: store.Connected, Credentials: []byte("sealed"), Options: "{}"}
	check(t, db.ReplaceConnection(t.Context(), row, "{}"))
	want(verdicts{"Withings": failure}, "settings for it are gone")

	settings["MUSETTE_WITHINGS_CLIENT_ID"], settings["MUSETTE_WITHINGS_CLIENT_SECRET"] = "app", "a-wrong-secret"
	want(verdicts{"Withings": failure}, "secret")
	settings["MUSETTE_WITHINGS_CLIENT_SECRET"] = appSecret
	want(nil, "Connections: 1, of which 0 failed")
	settings["MUSETTE_WITHINGS_SLOTS"] = "1"
	want(verdicts{"Withings": warning}, "No slot is left")
	check(t, db.EndTask(t.Context(), row, store.TaskRecent, store.SyncTask{Failures: 2}, 0))
	want(verdicts{"Withings": warning}, "of which 1 failed")

	row.Provider, row.ID = "garmin", "two"
	check(t, db.ReplaceConnection(t.Context(), row, "{}"))
	faults.Script(func(int, *http.Request) simulator.Fault { return simulator.HTML(http.StatusForbidden) })
	want(verdicts{"Garmin": warning, "Withings": failure}, "refuses requests from this server")

	installation.Secret.Value = otherKey
	want(verdicts{"Secret key": failure, "Vendors": warning}, "the checks above come first")
}
