package web_test

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/web/webtest"
)

func TestLogHoldsNothingThatPeopleSent(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	site.AddKeyRoute("/api/whose")
	admin := site.AddAdmin("admin@example.com")
	link := admin.Get("/admin/invitations").Form("/admin/invitations").Set("emails", "athlete@example.com").Submit().TextOf("#link-0")

	client := site.Visitor()
	client.Header.Set("User-Agent", "private-agent")
	client.Header.Set("Referer", link)
	client.Get("/mistyped/" + path.Base(link)).Want(http.StatusNotFound)
	client.Do("PRIVATEMETHOD", link, nil, nil).Want(http.StatusMethodNotAllowed)
	client.Do(http.MethodGet, link, http.Header{"Host": {"private.example.org"}}, nil).Want(http.StatusForbidden)
	client.Get("/signin?next=/private-query").Form("/signin").Set("email", "athlete@example.com").Set("password", "private guess").Submit().Want(http.StatusUnauthorized)
	join := client.Get(link).Form("main form").Set("password", accounttest.Password)
	join.Set("timezone", "Private/Zone").Submit().Want(http.StatusBadRequest, "Private/Zone")
	join.Set("timezone", "UTC").Submit().Want(http.StatusOK)
	key := client.Get("/keys").Form("/keys").Set("name", "Private name").Submit().TextOf("#key")
	site.WithKey(key).Post("/api/whose?key="+key, nil).Want(http.StatusOK)
	site.WithKey(key+"x").Post("/api/whose", nil).Want(http.StatusUnauthorized)

	log := strings.ToLower(site.Logged())
	for _, secret := range []string{"@", "example.", "private", accounttest.Password, path.Base(link), key, client.CSRFToken(), client.Cookies()[0].Value} {
		if strings.Contains(log, strings.ToLower(secret)) {
			t.Errorf("the log holds %q", secret)
		}
	}
	for _, line := range []string{"method=post route=/join/:token status=400", "route=unknown status=404", "route=/api/whose status=200"} {
		if !strings.Contains(log, line) {
			t.Errorf("the log lacks %q", line)
		}
	}
}
