package web_test

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/web/webtest"
)

// class says who may reach a route.
type class int

const (
	public    class = iota + 1
	ownData         // a signed-in user, on their own data only
	adminOnly       // an admin, who sees nobody's data there
	byKey           // the holder of a key, on its user's data only
)

// rule classifies a route and says how to make a request that succeeds on it.
type rule struct {
	class class
	// id names the entry of world.ids that fills the route's parameter.
	id string
	// common marks a parameter that names something of which each user has their own.
	common bool
	// form is sent as a query or a URL-encoded body; in it, "{name}" stands for
	// that entry of world.ids. A route that takes something else has a body.
	form              string
	body, contentType string
	// readOnly marks a POST that may succeed without changing the database.
	readOnly bool
	// testedApart marks a route that one fixed request cannot exercise,
	// such as a step of a sign-in flow. Its own tests show whom it refuses.
	testedApart bool
	// notAllowed marks a route that answers 405 to whoever passes its gate.
	notAllowed bool
}

const (
	oneFileForm        = "--x\r\nContent-Disposition: form-data; name=files; filename=ride.fit\r\n\r\nsome content\r\n--x--\r\n"
	listActivitiesCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_activities","arguments":{}}}`
)

// accessRules classifies every route.
func accessRules() map[string]rule {
	password := url.QueryEscape(accounttest.Password)
	rules := map[string]rule{
		"GET /healthz":      {class: public},
		"GET /readyz":       {class: public},
		"GET /static/:name": {class: public, id: "asset"},
		"GET /signin":       {class: public},
		"POST /signin":      {class: public, form: "email=stranger@example.com&password=" + password},
		"POST /signout":     {class: public, readOnly: true},
		"GET /join/:token":  {class: public, id: "link"},
		"POST /join/:token": {class: public, id: "link", form: "password=" + password},

		"GET /":                         {class: ownData},
		"GET /coverage":                 {class: ownData},
		"GET /imports":                  {class: ownData},
		"POST /imports":                 {class: ownData, contentType: "multipart/form-data; boundary=x", body: oneFileForm},
		"GET /imports/:id":              {class: ownData, id: "import"},
		"GET /activities":               {class: ownData},
		"GET /activities/:id":           {class: ownData, id: "activity"},
		"GET /activities/:id/edit":      {class: ownData, id: "activity"},
		"POST /activities/:id/name":     {class: ownData, id: "activity", form: "name=Another"},
		"POST /activities/:id/sport":    {class: ownData, id: "activity", form: "sport=rowing"},
		"POST /activities/:id/split":    {class: ownData, id: "activity", form: "at=0:00:30"},
		"POST /activities/:id/separate": {class: ownData, id: "activity", form: "recording={recording}"},
		"POST /activities/:id/join":     {class: ownData, id: "activity", form: "other={neighbour}"},
		"GET /activities/:id/delete":    {class: ownData, id: "activity"},
		"POST /activities/:id/delete":   {class: ownData, id: "activity"},

		"GET /keys":                       {class: ownData},
		"POST /keys":                      {class: ownData, form: "name=Another&preset=read"},
		"GET /keys/:id":                   {class: ownData, id: "key"},
		"GET /keys/:id/revoke":            {class: ownData, id: "key"},
		"POST /keys/:id/revoke":           {class: ownData, id: "key"},
		"GET /usage":                      {class: ownData},
		"GET /settings":                   {class: ownData},
		"POST /settings":                  {class: ownData, form: "timezone=Asia/Tokyo&units=imperial"},
		"POST /settings/password":         {class: ownData, form: "password=some+other+words&old_password=" + password},
		"GET /settings/sign-ins/:id/end":  {class: ownData, id: "sign-in"},
		"POST /settings/sign-ins/:id/end": {class: ownData, id: "sign-in"},
		"GET /settings/sign-ins/end":      {class: ownData},
		"POST /settings/sign-ins/end":     {class: ownData},

		"GET /admin":                         {class: adminOnly},
		"GET /admin/users/:id":               {class: adminOnly, id: "owner"},
		"POST /admin/users/:id/quota":        {class: adminOnly, id: "owner", form: "quota=5"},
		"POST /admin/users/:id/reset":        {class: adminOnly, id: "owner"},
		"GET /admin/users/:id/promote":       {class: adminOnly, id: "owner"},
		"POST /admin/users/:id/promote":      {class: adminOnly, id: "owner"},
		"GET /admin/users/:id/demote":        {class: adminOnly, id: "disabled admin"},
		"POST /admin/users/:id/demote":       {class: adminOnly, id: "disabled admin"},
		"GET /admin/users/:id/disable":       {class: adminOnly, id: "owner"},
		"POST /admin/users/:id/disable":      {class: adminOnly, id: "owner"},
		"POST /admin/users/:id/enable":       {class: adminOnly, id: "disabled admin"},
		"GET /admin/users/:id/remove":        {class: adminOnly, id: "owner"},
		"POST /admin/users/:id/remove":       {class: adminOnly, id: "owner"},
		"GET /admin/invitations":             {class: adminOnly},
		"POST /admin/invitations":            {class: adminOnly, form: "emails=newcomer@example.com"},
		"GET /admin/invitations/:id/revoke":  {class: adminOnly, id: "invitation"},
		"POST /admin/invitations/:id/revoke": {class: adminOnly, id: "invitation"},
		"GET /admin/allowlist":               {class: adminOnly},
		"POST /admin/allowlist":              {class: adminOnly, form: "entry=example.org"},
		"GET /admin/allowlist/:id/remove":    {class: adminOnly, id: "allowlist entry"},
		"POST /admin/allowlist/:id/remove":   {class: adminOnly, id: "allowlist entry"},
		"GET /admin/server":                  {class: adminOnly},
		"POST /admin/server":                 {class: adminOnly, form: "default_quota=7&calls_per_minute=7"},

		"POST /api/imports":    {class: byKey, body: "some content"},
		"GET /api/imports/:id": {class: byKey, id: "upload"},
		"POST /mcp":            {class: byKey, contentType: "application/json", body: listActivitiesCall},
		"GET /mcp":             {class: byKey, notAllowed: true},
		"DELETE /mcp":          {class: byKey, notAllowed: true},
	}
	for _, more := range []map[string]rule{oauthRules(), socialRules(), startRules(), healthDataRules(), trainingRules(), connectionRules(), strengthRules(), coachRules(), exportRules(), erasureRules()} {
		maps.Copy(rules, more)
	}
	return rules
}

// walkedRules are those that the tests below request.
func walkedRules() map[string]rule {
	rules := accessRules()
	maps.DeleteFunc(rules, func(_ string, r rule) bool { return r.testedApart })
	return rules
}

func TestEveryRouteIsClassified(t *testing.T) {
	t.Parallel()
	routes := webtest.Start(t).Routes()
	slices.Sort(routes)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(accessRules())), routes); diff != "" {
		t.Errorf("accessRules must list exactly the routes (- gone, + not classified):\n%s", diff)
	}
}

// Refusals change nothing, so all of them share one world.
func TestRoutesRefuseWhomTheyMust(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.dump(t, everyone)
	for route, rule := range walkedRules() {
		t.Run(route, func(t *testing.T) {
			refuses := func(who string, by actor, statuses ...int) {
				t.Helper()
				page := w.request(t, by, route, rule)
				status := page.Status
				if page.URL.Path == "/signin" && page.Status == http.StatusOK {
					status = http.StatusSeeOther
				}
				if !slices.Contains(statuses, status) {
					t.Errorf("%s got %d at %s, want one of %v", who, status, page.URL.Path, statuses)
				}
				if by.client != w.owner.client {
					page.WantNone(w.markers...)
				}
				if after := w.dump(t, everyone); !slices.Equal(before, after) {
					t.Errorf("%s changed the database:\n%s", who, cmp.Diff(before, after))
					before = after
				}
			}
			switch rule.class {
			case ownData, adminOnly:
				refuses("a visitor", w.visitor, http.StatusSeeOther, http.StatusUnauthorized)
				refuses("a key without a sign-in", w.ownerKey, http.StatusSeeOther, http.StatusUnauthorized)
			case byKey:
				refuses("a visitor", w.visitor, http.StatusUnauthorized)
				refuses("a sign-in without a key", w.owner, http.StatusUnauthorized)
				refuses("a revoked key", w.revokedKey, http.StatusUnauthorized)
			}
			if rule.class == adminOnly {
				refuses("a user who is no admin", w.stranger, http.StatusForbidden)
			}
			if rule.namesOwnersData() {
				for who, stranger := range w.strangers(rule.class) {
					refuses(who, stranger, http.StatusNotFound)
				}
			}
			if rule.class != byKey && !isRead(route) {
				forged := w.entitled(rule.class)
				forged.csrf = ""
				refuses("a request without the CSRF token", forged, http.StatusForbidden)
				forged.csrf = w.stranger.csrf
				refuses("a request with another session's CSRF token", forged, http.StatusForbidden)
			}
		})
	}
}

// Without this, the refusals above could all be failures of a malformed request.
func TestRoutesAdmitWhomTheyShould(t *testing.T) {
	t.Parallel()
	shared := newWorld(t)
	var seenByOwner strings.Builder
	for route, rule := range walkedRules() {
		t.Run(route, func(t *testing.T) {
			w := shared
			if !isRead(route) {
				t.Parallel()
				w = newWorld(t)
			}
			// On a route that names nobody, others act on their own data only.
			if (rule.class == ownData || rule.class == byKey) && !rule.namesOwnersData() {
				owners := w.dump(t, w.ownerID)
				for who, stranger := range w.strangers(rule.class) {
					w.request(t, stranger, route, rule).WantNone(w.markers...).WantNone(ownerEmail)
					if diff := cmp.Diff(owners, w.dump(t, w.ownerID)); diff != "" {
						t.Errorf("%s changed the owner's rows:\n%s", who, diff)
					}
				}
			}

			before := w.dump(t, everyone)
			page := w.request(t, w.entitled(rule.class), route, rule)
			if rule.notAllowed {
				page.Want(http.StatusMethodNotAllowed)
				return
			}
			if page.Status >= http.StatusBadRequest || rule.class != public && page.URL.Path == "/signin" {
				t.Fatalf("refused with %d at %s: %s", page.Status, page.URL.Path, page.TextOf("body"))
			}
			switch changed := !slices.Equal(before, w.dump(t, everyone)); {
			case changed && isRead(route):
				t.Error("a GET changed the database, and no CSRF check guards it")
			case !changed && !isRead(route) && !rule.readOnly:
				t.Error("nothing changed, so the rule's request does not exercise the route")
			}
			if rule.class == public || rule.class == adminOnly {
				page.WantNone(w.markers...)
			} else if isRead(route) {
				seenByOwner.WriteString(page.Body)
			}
		})
	}
	for _, marker := range shared.markers {
		if !strings.Contains(seenByOwner.String(), marker) {
			t.Errorf("no page shows %q to its owner, so its absence elsewhere proves nothing", marker)
		}
	}
}

func isRead(route string) bool { return strings.HasPrefix(route, "GET ") }

// namesOwnersData reports whether the request holds the id of something that is the owner's alone.
func (r rule) namesOwnersData() bool {
	return (r.class == ownData || r.class == byKey) && (r.id != "" && !r.common || strings.Contains(r.form, "{"))
}
