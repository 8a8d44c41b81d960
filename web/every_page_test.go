package web_test

import (
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/web/webtest"
)

// withoutPage are the GET routes that the access tests do not walk and that have
// no page of their own: they redirect, send a file, or show the error page.
func withoutPage() []string {
	return []string{"GET /calendar/:token", "GET /connections/:provider/callback", "GET /downloads/:token", "GET /hooks/:token", "GET /signin/:provider/callback"}
}

// tour is a browser's way through a world.
type tour struct {
	*webtest.Browser
	t     *testing.T
	world *world
	// left are the GET routes that may have a page which is not inspected yet.
	left []string
}

func TestEveryPageInABrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	b := &tour{w.site.Browser(), t, w, slices.DeleteFunc(w.site.Routes(), func(route string) bool {
		return !isRead(route) || slices.Contains(withoutPage(), route)
	})}
	b.visit(public)
	w.providers.Set(identitytest.Quirks{FormPost: true})
	w.providers.SignIn(outsider)
	b.Open("/signin")
	b.Click("[name=provider][value=oidc]")
	b.Do(chromedp.WaitVisible(chromedp.CSS("#approve")))
	b.Follow("#approve")
	b.inspect("GET /welcome/:token")

	b.SignIn(ownerEmail)
	b.visit(ownData)
	check(t, w.site.Ingest.ImportPaths(t.Context(), w.ownerID, onDisk(t, named("strong.csv", []byte(unitlessLog))), "lb", func(ingest.File) {}))
	b.Open("/strength/lift?name=Squat+(Barbell)")
	b.inspect("GET /strength/lift")
	check(t, w.site.Syncer.SyncAll(t.Context(), w.ownerID, "garmin"))
	must(w.site.Connections.Disconnect(t.Context(), w.ownerID, "garmin", true))(t)
	b.Open("/connections/garmin/erase")
	b.inspect("GET /connections/:provider/erase")
	b.Open("/nowhere")
	inspect(t, b.Browser, "not-found")
	b.Follow(".nav-account button")

	b.SignIn("admin@example.com")
	b.visit(adminOnly)
	b.Open("/admin/users/" + w.ids["owner"])
	b.Follow(`form[action$="/reset"] button`)
	inspect(t, b.Browser, "reset-link")
	b.Open("/admin/invitations")
	b.Type("#emails", "one@example.com, "+strings.Repeat("long", 15)+"@example.com, no address, "+ownerEmail)
	b.Follow("main button.primary")
	inspect(t, b.Browser, "invited")
	b.Open("/admin/users/" + w.ids["owner"] + "/remove")
	b.Follow("main button.danger")
	inspect(t, b.Browser, "member-removed")
	b.Follow(".nav-account button")

	b.SignIn(ownerEmail)
	b.inspect("GET /removed")

	for _, route := range b.left {
		t.Errorf("%s was not inspected: lead the tour to its page, or list it in withoutPage", route)
	}
}

// visit inspects what the access tests walk in a class.
func (b *tour) visit(c class) {
	b.t.Helper()
	rules := accessRules()
	for _, route := range slices.Sorted(maps.Keys(rules)) {
		r := rules[route]
		switch {
		case !isRead(route) || r.testedApart:
		case r.class == byKey:
			b.done(route) // A browser sends no key.
		case r.class != c:
		default:
			if page := b.world.request(b.t, b.world.entitled(c), route, r); strings.HasPrefix(page.Header.Get("Content-Type"), "text/html") {
				b.Open(page.URL.String())
				b.inspect(route)
			} else {
				b.done(route)
			}
		}
	}
}

// inspect checks the open page. It stands for the route only if that led neither elsewhere nor to an error.
func (b *tour) inspect(route string) {
	b.t.Helper()
	inspect(b.t, b.Browser, strings.NewReplacer(" /", "-", "/", "-", ":", "").Replace(strings.ToLower(route)))
	at := must(url.Parse(webtest.Run(b.Browser, chromedp.Evaluate[string]("location.href"))))(b.t)
	status := webtest.Run(b.Browser, chromedp.Evaluate[int](`performance.getEntriesByType("navigation")[0].responseStatus`))
	matches := must(path.Match(routeParameter.ReplaceAllLiteralString(route, "*"), "GET "+at.Path))(b.t)
	if matches && status == http.StatusOK {
		b.done(route)
	}
}

func (b *tour) done(route string) {
	b.left = slices.DeleteFunc(b.left, func(r string) bool { return r == route })
}
