package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/web/webtest"
)

// One browser does it all, since starting one costs more than any of the steps.
func TestConnectingEachProviderInABrowser(t *testing.T) {
	t.Parallel()
	a := newAthlete(t)
	b := a.site.Browser()
	b.SignIn(a.Email)
	b.Open("/connections")
	inspect(t, b, "connections-none")
	connectTymeWear(a, b)
	connectWithingsByOAuth(a, b)
	connectGarminWithACode(a, b)
	reconnectGarminWithAFile(a, b)
	phone := a.addGymTimer()
	connectAppleByPaste(a, b)
	renewAppleByCallback(a, b, phone)
}

func sendPassword(b *webtest.Browser, password string) {
	b.Type("#password-email", vendorEmail)
	b.Type("#password-password", password)
	b.Follow("#form-password button")
}

// openLink is for a link that a poll could replace between finding and clicking it.
func openLink(b *webtest.Browser, selector string) {
	b.Do(chromedp.Navigate(webtest.Run(b, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q).href", selector)))))
}

func wantAddress(a athlete, b *webtest.Browser, path string) {
	a.t.Helper()
	if at := webtest.Run(b, chromedp.Evaluate[string]("location.href")); at != a.site.URL+path {
		a.t.Errorf("the address bar has %s, want %s", at, path)
	}
}

func connectTymeWear(a athlete, b *webtest.Browser) {
	b.Follow("#account-tymewear a")
	sendPassword(b, "not the password")
	inspect(a.t, b, "tymewear-refused")
	sendPassword(b, vendorPassword)
	b.Follow(".back")
	b.WaitText("#account-tymewear", "Syncing")
	webtest.Run(b, chromedp.Evaluate[bool](`document.querySelector("#account-tymewear button").focus(), true`))
	a.site.WorkSyncs()
	a.site.WorkSyncs()
	b.WaitText("#account-tymewear", "Healthy")
	b.WaitText("#account-tymewear :focus", "Sync now")
	// This form came with a poll, and so without a token.
	b.Follow("#account-tymewear button")
	b.WaitText(".flash", "will be synced")
	a.wantData("Activities from", "list_activities", `{}`, "Ramp test")
}

func connectWithingsByOAuth(a athlete, b *webtest.Browser) {
	openLink(b, "#account-withings a")
	inspect(a.t, b, "withings-connect")
	b.Click("#form-oauth button")
	b.Do(chromedp.WaitVisible(chromedp.CSS("#allow")))
	if referrer := webtest.Run(b, chromedp.Evaluate[string]("document.referrer")); referrer != "" {
		a.t.Errorf("Withings learns of %s", referrer)
	}
	b.Follow("#allow")
	b.WaitText(".flash", "Withings is connected")
	wantAddress(a, b, "/connections/withings")
	a.site.WorkSyncs()
	a.wantData("Body from", "get_wellness", `{"metrics":["weight_kg"]}`, "71.3")
}

func connectGarminWithACode(a athlete, b *webtest.Browser) {
	b.Open("/connections/garmin")
	inspect(a.t, b, "garmin-connect")
	sendPassword(b, vendorPassword)
	inspect(a.t, b, "garmin-code")
	a.site.SwitchReplica()
	b.Type("#code-code", securityCode)
	b.Follow("#form-code button.primary")
	a.site.WorkSyncs()
	b.WaitText("#facts", "Forerunner 965")
	inspect(a.t, b, "garmin-syncing")
	a.wantData("Activities from Garmin", "list_activities", `{}`, "Canal run")
	if tries := a.garmin.PasswordAttempts(); tries != 1 {
		a.t.Errorf("the password was sent %d times", tries)
	}

	wantText(a.t, a.Get("/connections/garmin"), "#facts", "Firmware 22.24", "20:34", "160.93 km", "3,048 m")
	a.Get("/settings").Form("/settings").Set("units", "imperial").Submit()
	wantText(a.t, a.Get("/connections/garmin"), "#facts", "100 mi", "10,000 ft")
	a.Get("/connections/withings").WantNone("Forerunner")
	other := a.site.AddAdmin("admin@example.com")
	for _, address := range []string{"/connections/garmin", "/admin/connections/garmin"} {
		other.Get(address).Want(http.StatusOK).WantNone("Forerunner", "20:34")
	}
}

func reconnectGarminWithAFile(a athlete, b *webtest.Browser) {
	a.garmin.RevokeTokens()
	a.site.WorkSyncs()
	for _, page := range []string{"coverage", "connections", ""} {
		b.Open("/" + page)
		inspect(a.t, b, "signed-out-"+page)
	}
	a.site.Vendors.Garmin.Set(garminsim.Switches{Blocked: garminsim.TooMany})
	a.sendPassword("garmin", vendorPassword).Want(http.StatusServiceUnavailable)
	openLink(b, ".account-alert a")
	inspect(a.t, b, "garmin-blocked")

	file := filepath.Join(a.t.TempDir(), "garmin_tokens.json")
	check(a.t, os.WriteFile(file, []byte(a.garmin.TokenFile()), 0o600))
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("#token_file-file"), []string{file}))
	b.Follow("#form-token_file button")
	b.WaitText(".flash", "Garmin is connected")
	a.garmin.Change(func(account *garminsim.Account) { account.Activities[0].Name = "Towpath run" })
	a.site.WorkSyncs()
	a.wantData("Activities from Garmin", "list_activities", `{}`, "Towpath run")
	a.wantNoSecret("garmin", vendorPassword, securityCode, "SERIAL77", "eyJ")
}

// signInAtApple follows the link in this tab, where a person would get a new one.
func signInAtApple(b *webtest.Browser) {
	openLink(b, "#sign-in a[target=_blank][rel~=noreferrer]")
	b.Click("[name=keep]")
	b.Follow("button")
}

func chooseKilograms(b *webtest.Browser) {
	b.Click("#form-unit [value=kg]")
	b.Follow("#form-unit button.primary")
	b.WaitText(".flash", "is connected")
}

func connectAppleByPaste(a athlete, b *webtest.Browser) {
	b.Open("/connections/gymtimer")
	b.Follow("#form-start button")
	inspect(a.t, b, "apple-paste")
	signInAtApple(b)
	address := webtest.Run(b, chromedp.Evaluate[string]("location.href"))
	b.Open("/connections/gymtimer")
	b.Do(chromedp.SetValue(chromedp.CSS("#paste-address"), address))
	b.Follow("#form-paste button.primary")
	inspect(a.t, b, "apple-unit")
	chooseKilograms(b)
	a.site.WorkSyncs()
	a.wantData("Activities from GymTimer", "list_activities", `{}`, "Push day")
	for name, address := range map[string]string{"history": "/strength", "lift": benchURL, "templates": "/strength/templates", "nutrition": "/strength/nutrition"} {
		b.Open(address)
		inspect(a.t, b, "strength-"+name)
	}
}

func renewAppleByCallback(a athlete, b *webtest.Browser, phone *cloudkitsim.Account) {
	a.site.Advance(12 * 24 * time.Hour)
	a.site.Vendors.CloudKit.Configure(func(s *cloudkitsim.Settings) { s.Callback = a.site.Connections.CallbackURL("gymtimer") })
	wantText(a.t, a.Get("/coverage"), ".account-alert", "likely to run out 29 Jun")
	b.Open("/")
	openLink(b, ".account-alert a")
	inspect(a.t, b, "apple-runs-out")
	b.Follow("#form-start button")
	signInAtApple(b)
	wantAddress(a, b, "/connections/gymtimer")
	chooseKilograms(b)
	wantCount(a.t, a.Get("/"), ".account-alert", 0)

	phone.Save(cloudkitsim.Session{ID: "later", TemplateName: "Leg day", Start: a.site.Now().Add(-2 * time.Hour), Duration: time.Hour})
	check(a.t, a.site.Syncer.SyncAll(a.t.Context(), a.ID, "gymtimer"))
	wantText(a.t, a.Get("/strength"), "#workouts", "Leg day", "No source has its sets")
	a.wantNoSecret("gymtimer", cloudkitsim.Canaries()...)
}
