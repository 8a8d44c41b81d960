package web_test

import (
	"net/http"
	"net/url"
	"path"
	"testing"
	"time"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

func TestAWebhookStartsASync(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits(), func(c *web.Config) { c.PublicURL = &url.URL{Scheme: "https", Host: "musette.example.com"} })
	ctx, user, vendor, visitor := t.Context(), accounttest.User(t, site.Accounts, "athlete@example.com"), site.Vendors.Withings, site.Visitor()
	vendor.Add(withingssim.Account{UserID: withingsUser})
	away := must(site.Connections.Submit(ctx, user.ID, "withings", withings.SignInForm, nil))(t).Redirect
	back := must(url.Parse(must(vendor.Allow(away, withingsUser))(t)))(t)
	must(site.Connections.Callback(ctx, user.ID, "withings", back.RawQuery))(t)
	site.WorkSyncs()
	subscriptions := vendor.Subscriptions(withingsUser)
	if len(subscriptions) == 0 {
		t.Fatal("Withings did not accept the address")
	}
	address := subscriptions[0].URL
	reading := func() bool { return must(site.Connections.Status(ctx, user.ID, "withings"))(t).Reading }

	site.Advance(time.Minute)
	for _, method := range []string{http.MethodHead, http.MethodGet} {
		visitor.Do(method, address, nil, nil).Want(http.StatusOK)
	}
	for _, method := range []string{http.MethodHead, http.MethodGet, http.MethodPost} {
		visitor.Do(method, address+"0", nil, nil).Want(http.StatusNotFound).WantNone(path.Base(address))
	}
	if reading() || len(visitor.Cookies()) > 0 {
		t.Error("a check or a wrong address started a sync, or a session")
	}
	if delivered := must(vendor.Notify(ctx, withingsUser, 1, site.Now(), site.Now()))(t); delivered != 1 || !reading() {
		t.Errorf("%d notifications were taken, and no sync may have started", delivered)
	}

	admin := accounttest.Admin(t, site.Accounts, "admin@example.com")
	check(t, site.Accounts.RemoveMember(ctx, admin, user.ID))
	visitor.Post(address, nil).Want(http.StatusNotFound)
	check(t, site.Accounts.Readmit(ctx, admin, user.ID))
	visitor.Post(address, nil).Want(http.StatusOK)

	must(site.Connections.Disconnect(ctx, user.ID, "withings", true))(t)
	visitor.Post(address, nil).Want(http.StatusNotFound)
	wantNotLogged(t, site, path.Base(address))
}
