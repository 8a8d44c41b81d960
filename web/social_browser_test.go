package web_test

import (
	"context"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/identity/identitytest"
)

// The provider is on another site and answers with a POST, so the CSP and the
// cookie's SameSite are both in force.
func TestSocialSignInInABrowser(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	b := c.Browser()
	b.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Pacific/Auckland"})
		return err
	}))
	c.providers.Set(identitytest.Quirks{FormPost: true})
	c.providers.SignIn(outsider)
	b.Open("/settings")
	b.Click("[name=provider][value=oidc]")
	b.Do(chromedp.WaitVisible(chromedp.CSS("#approve")))
	b.Follow("#approve")
	inspect(t, b, "ask-for-access")
	b.Follow("main button.primary")
	inspect(t, b, "asked-for-access")

	c.admin.Get("/admin").Form(`form[action$="/approve"]`).Submit()
	b.Follow("main a.primary")
	inspect(t, b, "welcome")
	b.Follow("main button.primary")
	b.WaitText("#identities", "Only way in")
	inspect(t, b, "settings-without-password")
	if user := must(c.Accounts.UserByEmail(t.Context(), outsider.Email))(t); user.Timezone != "Pacific/Auckland" {
		t.Errorf("the zone is %s, not the browser's", user.Timezone)
	}
}
