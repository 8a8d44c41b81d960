package web_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/web/webtest"
)

// screenshotVariable names a folder for pictures of every page, to look at.
const screenshotVariable = "MUSETTE_TEST_SCREENSHOTS"

// findFaults lists what is wrong with a page's layout and labels.
const findFaults = `(() => {
	const faults = [], root = document.documentElement;
	if (root.scrollWidth > root.clientWidth) faults.push("it scrolls sideways");
	if (document.querySelectorAll("h1").length != 1) faults.push("it needs exactly one h1");
	for (const control of document.querySelectorAll("input:not([type=hidden], [hidden]), select, textarea"))
		if (!control.labels.length && !control.ariaLabel) faults.push(control.name + " has no label");
	for (const element of document.querySelectorAll("[id]"))
		if (document.getElementById(element.id) != element) faults.push("the id " + element.id + " is used twice");
	return faults;
})()`

// inspect checks the open page on a phone and at a desk.
func inspect(t *testing.T, b *webtest.Browser, name string) {
	t.Helper()
	folder := os.Getenv(screenshotVariable)
	for _, width := range []int64{360, 1280} {
		b.Emulate(width, false)
		for _, fault := range webtest.Run(b, chromedp.Evaluate[[]string](findFaults)) {
			t.Errorf("%s at %d px: %s", name, width, fault)
		}
		if folder != "" {
			b.Screenshot(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, width)))
			b.Emulate(width, true)
			b.Screenshot(filepath.Join(folder, fmt.Sprintf("%s-%d-dark.png", name, width)))
		}
	}
}

func TestEveryPageInABrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	b, rules := w.site.Browser(), walkedRules()
	visit := func(c class) {
		for _, route := range slices.Sorted(maps.Keys(rules)) {
			r := rules[route]
			if r.class != c || !isRead(route) {
				continue
			}
			if page := w.request(t, w.entitled(c), route, r); strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
				b.Open(page.URL.String())
				inspect(t, b, strings.NewReplacer(" /", "-", "/", "-", ":", "").Replace(strings.ToLower(route)))
			}
		}
	}
	visit(public)
	b.SignIn(ownerEmail)
	visit(ownData)
	b.Open("/nowhere")
	inspect(t, b, "not-found")
	b.Follow(".nav-account button")

	b.SignIn("admin@example.com")
	visit(adminOnly)
	b.Open("/admin/users/" + w.ids["owner"])
	b.Follow(`form[action$="/reset"] button`)
	inspect(t, b, "reset-link")
	b.Open("/admin/invitations")
	b.Type("#emails", "one@example.com, "+strings.Repeat("long", 15)+"@example.com, no address, "+ownerEmail)
	b.Follow("main button.primary")
	inspect(t, b, "invited")
}

func TestFirstAdminConnectsAnAgentOnAPhone(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	b := site.Browser()
	b.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Pacific/Auckland"})
		return err
	}))
	b.Open("/")
	inspect(t, b, "not-set-up")
	b.Open(account.LinkPath(must(site.Accounts.SetupLink(t.Context()))(t)))
	b.Type("#email", "athlete@example.com")
	b.Type("#password", accounttest.Password)
	inspect(t, b, "set-up")
	b.Follow("main button.primary")
	if user := must(site.Accounts.UserByEmail(t.Context(), "athlete@example.com"))(t); user.Timezone != "Pacific/Auckland" {
		t.Errorf("the zone is %s, not the browser's", user.Timezone)
	}

	b.Emulate(360, false)
	b.Follow(`.nav a[href="/keys"]`)
	inspect(t, b, "no-keys")
	b.Do(chromedp.WaitNotVisible(chromedp.CSS("[name=location]")))
	b.Type("#name", strings.Repeat("W", account.MaxKeyName))
	b.Click("[name=preset][value=custom]")
	b.Click("[name=write][value=coach]")
	b.Follow("main button.primary")
	b.WaitText(".field-error", "needs that toolset too")
	inspect(t, b, "custom-key")
	b.Click("[name=toolsets][value=coach]")
	b.Follow("main button.primary")
	inspect(t, b, "new-key")

	key := b.Text("#key")
	b.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.CallBrowser(ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
		})
		return err
	}))
	b.Click(`[data-copy="setup-claude-code"]`)
	b.WaitText(`[data-copy="setup-claude-code"]`, "Copied")
	copied := webtest.Run(b, chromedp.Evaluate[string]("navigator.clipboard.readText()", chromedp.EvalAwaitPromise))
	if !strings.HasPrefix(copied, "claude mcp add") || !strings.Contains(copied, key) {
		t.Errorf("the clipboard holds %q", copied)
	}

	b.WaitText("#connection", "Waiting")
	recordCall(t, site, key, "list_activities", account.OutcomeOK)
	b.WaitText("#connection", "Connected")
	if b.Text("#key") != key {
		t.Error("the key left the page when it connected")
	}

	b.Emulate(360, false)
	b.Click(".nav-toggle")
	if folder := os.Getenv(screenshotVariable); folder != "" {
		b.Screenshot(filepath.Join(folder, "menu-360.png"))
	}
	b.Follow(`.nav a[href="/usage"]`)
	b.WaitText("#calls", "list_activities")
	inspect(t, b, "usage-long-name")
}

func TestSettingsOfferTheBrowsersZone(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, b := site.AddUser("athlete@example.com"), site.Browser()
	b.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "America/Denver"})
		return err
	}))
	b.SignIn(user.Email)
	b.Open("/settings")
	if zone := webtest.Run(b, chromedp.Value(chromedp.CSS("#timezone"))); zone != "UTC" {
		t.Errorf("the saved zone was replaced by %s without asking", zone)
	}
	b.Click("[data-timezone-offer]")
	b.Follow(`form[action="/settings"] button.primary`)
	if zone := must(site.Accounts.UserByID(t.Context(), user.ID))(t).Timezone; zone != "America/Denver" {
		t.Errorf("the zone is %s", zone)
	}
}
