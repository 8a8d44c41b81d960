package web_test

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/web/webtest"
)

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
	b.Click(".nav-toggle")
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
	inspect(t, b, "menu")
	b.Emulate(360, false)
	b.Follow(`.nav a[href="/usage"]`)
	b.WaitText("#calls", "list_activities")
	inspect(t, b, "usage-long-name")
}

func TestTheDevicesZoneIsOfferedInABrowser(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	user, b := site.AddUser("athlete@example.com"), site.Browser()
	b.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "America/Denver"})
		return err
	}))
	b.SignIn(user.Email)
	b.Follow("#zone a")
	if zone := webtest.Run(b, chromedp.Value(chromedp.CSS("#timezone"))); zone != "UTC" {
		t.Errorf("the saved zone was replaced by %s without asking", zone)
	}
	b.Click("[data-timezone-offer]")
	b.Follow(`form[action="/settings"] button.primary`)
	if zone := must(site.Accounts.UserByID(t.Context(), user.ID))(t).Timezone; zone != "America/Denver" {
		t.Errorf("the zone is %s", zone)
	}
	wantCount(t, user.Get("/"), "#zone", 0)
}
