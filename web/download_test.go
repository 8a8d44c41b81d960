package web_test

import (
	"mime"
	"net/http"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/web/webtest"
)

func TestADownloadNeedsOnlyItsLinkAndNotForLong(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	key := accounttest.Key(t, site.Accounts, accounttest.User(t, site.Accounts, "athlete@example.com"), account.PresetEverything())
	file := download.File{Name: `Côte "nord".csv`, ContentType: "text/csv", Content: []byte("time,ve\n0,31\n")}
	link := must(site.Downloads.Offer(t.Context(), must(site.Accounts.Authenticate(t.Context(), key))(t), download.Needs{Toolset: account.Core}, file))(t)

	page := site.Visitor().Get(download.Path + link.Token).Want(http.StatusOK)
	kind, parameters, err := mime.ParseMediaType(page.Header.Get("Content-Disposition"))
	if err != nil || kind != "attachment" || parameters["filename"] != file.Name || page.Body != string(file.Content) {
		t.Errorf("got %q with %v", page.Body, page.Header)
	}
	for name, want := range map[string]string{"Content-Type": "text/csv", "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Set-Cookie": ""} {
		if got := page.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}

	page = site.Visitor().Get(download.Path + link.Token + "x").Want(http.StatusNotFound).WantNone(link.Token)
	if policy := page.Header.Get("Referrer-Policy"); policy != "strict-origin" {
		t.Errorf("the error page would send its address on, under %q", policy)
	}
	site.Advance(download.Life)
	site.Visitor().Get(download.Path+link.Token).Want(http.StatusNotFound, "export the file again")
	wantNotLogged(t, site, link.Token)
}
