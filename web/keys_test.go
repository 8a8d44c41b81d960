package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/web/webtest"
)

func TestKeyHasTheAccessChosen(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	type toolsets = []account.Toolset
	for choices, want := range map[string]account.Access{
		"":                          account.PresetRead(),
		"preset=coach":              account.PresetCoach(),
		"preset=everything":         account.PresetEverything(),
		"location=on&write=core":    account.PresetRead(),
		"preset=custom&location=on": {Toolsets: toolsets{account.Core}, Location: true},
		"preset=custom&raw=on":      {Toolsets: toolsets{account.Core}, Raw: true},
		"preset=custom&upload=on":   {Toolsets: toolsets{account.Core}, Upload: true},
		"preset=custom&compact=on":  {Toolsets: toolsets{account.Core}, Compact: true},
		"preset=custom&toolsets=core&toolsets=strength&write=strength": {Toolsets: toolsets{account.Core, account.Strength}, Write: toolsets{account.Strength}},
	} {
		form := user.Get("/keys").Form("/keys").Set("name", "Key")
		for name, values := range must(url.ParseQuery(choices))(t) {
			form.Set(name, values...)
		}
		caller := must(site.Accounts.Authenticate(t.Context(), form.Submit().Want(http.StatusOK).TextOf("#key")))(t)
		if diff := cmp.Diff(want, caller.Grant.Access); diff != "" || caller.Grant.ExpiresAt != nil {
			t.Errorf("%q expires at %v:\n%s", choices, caller.Grant.ExpiresAt, diff)
		}
	}
}

func TestKeyIsShownOnceAndAReloadMakesNoOther(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	const name = `<img src=x> "laptop"`
	form := user.Get("/keys").Want(http.StatusOK, "first key").Form("/keys").Set("name", name)
	page := form.Submit().Want(http.StatusOK, name)
	key := page.TextOf("#key")
	if !strings.HasPrefix(key, account.KeyPrefix) || strings.Contains(fmt.Sprint(page.URL, page.Header), key) || page.Find("main img").Length() > 0 {
		t.Fatalf("the key %q came at %s with %v", key, page.URL, page.Header)
	}

	again := form.Submit().Want(http.StatusConflict, "no key was made").WantNone(key)
	if grants := must(site.Accounts.Grants(t.Context(), user.User))(t); len(grants) != 1 {
		t.Errorf("there are %d keys after a reload", len(grants))
	}
	user.Get("/keys").WantNone(key).Follow(name).Want(http.StatusOK, "YOUR_KEY").WantNone(key)
	again.Form("/keys").Submit().Want(http.StatusOK, "shown only this once")
}

func TestSetUpSnippets(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	page := user.Get("/keys").Form("/keys").Set("name", "Key").Submit()
	endpoint, bearer := site.URL+"/mcp", "Bearer "+page.TextOf("#key")
	page.Want(http.StatusOK,
		`claude mcp add --transport http --scope user musette "`+endpoint+`" --header "Authorization: `+bearer+`"`,
		`[mcp_servers.musette] url = "`+endpoint+`" http_headers = { "Authorization" = "`+bearer+`" }`)

	type server struct {
		Type, URL string
		Headers   map[string]string
	}
	type file = map[string]map[string]server
	headers := map[string]string{"Authorization": bearer}
	for id, want := range map[string]file{
		"#setup-cursor": {"mcpServers": {"musette": {URL: endpoint, Headers: headers}}},
		"#setup-vscode": {"servers": {"musette": {Type: "http", URL: endpoint, Headers: headers}}},
	} {
		var got file
		check(t, json.Unmarshal([]byte(page.Find(id).Text()), &got))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", id, diff)
		}
	}

	user.Get("/keys").Form("/keys").Set("name", "Phone").Set("preset", "custom").Set("toolsets").Set("upload", "on").Submit().
		Want(http.StatusOK, "reads nothing", site.URL+"/api/imports").WantNone("claude mcp add")
}

func TestKeyFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	user := webtest.Start(t).AddUser("athlete@example.com")
	form := user.Get("/keys").Form("/keys").Set("name", " ").Set("preset", "custom").Set("toolsets").Set("location", "on").Set("expires", "30")
	page := form.Submit().Want(http.StatusBadRequest)
	if diff := cmp.Diff(form.Values, page.Form("/keys").Values); diff != "" || page.FieldError("name") == "" {
		t.Errorf("error beside the name: %q\n%s", page.FieldError("name"), diff)
	}
	if page := form.Set("name", "Key").Submit().Want(http.StatusBadRequest); page.FieldError("toolsets") == "" {
		t.Errorf("no error beside the toolsets: %s", page.TextOf("main"))
	}
	form.Set("toolsets", "core")
	for _, days := range []string{"0", "-1", "soon", "99999999999"} {
		form.Values.Set("expires", days)
		if page := form.Submit().Want(http.StatusBadRequest); page.FieldError("expires") == "" {
			t.Errorf("no error beside an expiry of %s", days)
		}
	}
}

func TestKeyConnectsAtItsFirstRealCall(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user := site.AddUser("athlete@example.com")
	page := user.Get("/keys").Form("/keys").Set("name", "Key").Submit().Want(http.StatusOK, "Waiting for your agent")
	key := page.TextOf("#key")
	user.Get("/keys").Want(http.StatusOK, "never used")

	recordCall(t, site, key, "get_activity", string(fitness.NotFound))
	page.Follow("Check in a new tab").Want(http.StatusOK, "has reached the server").WantNone("Connected")
	recordCall(t, site, key, "list_activities", account.OutcomeOK)
	page.Follow("Check in a new tab").Want(http.StatusOK, "Connected.").WantNone("data-poll")
	user.Get("/keys").Want(http.StatusOK, "last used today 10:00")
}

func TestKeyExpiresOrIsRevoked(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	site.AddKeyRoute("/api/whose")
	user := site.AddUser("athlete@example.com")
	brief := site.WithKey(user.Get("/keys").Form("/keys").Set("name", "Brief").Set("expires", "7").Submit().TextOf("#key"))
	lasting := site.WithKey(user.Get("/keys").Form("/keys").Set("name", "Lasting").Submit().TextOf("#key"))

	site.Advance(7*24*time.Hour - time.Second)
	brief.Post("/api/whose", nil).Want(http.StatusOK)
	site.Advance(time.Second)
	brief.Post("/api/whose", nil).Want(http.StatusUnauthorized)
	user.Get("/keys").Want(http.StatusOK, "expired today").Follow("Brief").Want(http.StatusOK, "has expired").WantNone("claude mcp add")

	question := user.Get("/keys").Follow("Revoke Lasting").Want(http.StatusOK, "cannot be undone")
	lasting.Post("/api/whose", nil).Want(http.StatusOK)
	if list := question.Form("main form").Submit().Want(http.StatusOK, "is revoked").TextOf("#keys"); strings.Contains(list, "Lasting") {
		t.Errorf("the list still has the key: %s", list)
	}
	lasting.Post("/api/whose", nil).Want(http.StatusUnauthorized)
}

func TestKeysPageSaysWhatTheServerLacks(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	admin := site.AddAdmin("admin@example.com")
	page := admin.Get("/keys").Want(http.StatusOK, "no coaching tools").WantNone("switched off")
	if text := page.TextOf(`.toolset:has([value="withings"])`); !strings.Contains(text, "no tools on this server") {
		t.Errorf("Withings is offered as %q", text)
	}
	page.Form("/keys").Set("name", "Scales").Set("preset", "custom").Set("toolsets", "withings").Submit().
		Want(http.StatusOK, "nothing to call").WantNone("Waiting")

	admin.Get("/admin/server").Form("/admin/server").Set("write").Submit()
	admin.Get("/keys").Want(http.StatusOK, "switched off changes").WantNone("switched off raw").
		Form("/keys").Set("name", "Coach").Set("preset", "coach").Submit().Want(http.StatusOK, "switched off changes")
	admin.Get("/admin/server").Form("/admin/server").Set("write", "on").Set("raw").Submit()
	admin.Get("/keys").Want(http.StatusOK, "switched off raw data").WantNone("switched off changes")
}
