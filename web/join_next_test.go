package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/views"
	"github.com/musette/musette/web/webtest"
)

func TestJoiningWhileConnectingAnAgent(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	agent := registerAgent(t, c.Site, "Chat app", "https://example.net/back")
	// As long as the requests of clients that pack their own state into it.
	next := agent.link("state", strings.Repeat("s", 2000))
	withPassword := func(page *webtest.Page) *webtest.Page {
		return page.Want(http.StatusOK, "You are invited").Form("main form").Set("password", accounttest.Password).Submit()
	}
	for name, join := range map[string]func(client *webtest.Client, signIn *webtest.Page, link string, person identitytest.Person) *webtest.Page{
		"provider": func(_ *webtest.Client, signIn *webtest.Page, _ string, person identitytest.Person) *webtest.Page {
			return c.providers.Leave(signIn, "oidc", person).Back().Form("main form").Submit()
		},
		"pasted": func(_ *webtest.Client, signIn *webtest.Page, link string, _ identitytest.Person) *webtest.Page {
			again := signIn.Form("/signin/link").Set("link", link[:len(link)-1]).Submit().Want(http.StatusBadRequest, "incomplete")
			return withPassword(again.Form("/signin/link").Set("link", " <"+link+"> ").Submit())
		},
		"opened": func(client *webtest.Client, _ *webtest.Page, link string, _ identitytest.Person) *webtest.Page {
			return withPassword(client.Get(link))
		},
		"opened-then-provider": func(client *webtest.Client, _ *webtest.Page, link string, _ identitytest.Person) *webtest.Page {
			return c.providers.Leave(client.Get(link), "apple", outsider).Back()
		},
	} {
		person, client := identitytest.Person{Subject: name, Email: name + "@example.com"}, c.Visitor()
		link := c.URL + account.LinkPath(must(c.Accounts.Invite(t.Context(), c.admin.User, person.Email))(t)[0].Token)
		page := join(client, client.Get(next).WantPath("/signin"), link, person)
		if page.URL.RequestURI() != next {
			t.Errorf("%s: ended at %.80s: %s", name, page.URL, page.TextOf("main"))
		}
		code := sentTo(t, page.Form("main form").Set("decision", views.Allow).Submit()).Query().Get("code")
		agent.wantCall(agent.tokens(agent.redeem(code)), http.StatusOK)
		client.Get("/settings").Want(http.StatusOK, "Signed in as "+person.Email)
		client.Get(link).Want(http.StatusNotFound)
		if cookies := client.Cookies(); len(cookies) != 1 {
			t.Errorf("%s: the way on is still remembered: %d cookies", name, len(cookies))
		}
	}
}

func TestJoiningLeadsToNoOtherSite(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	link := account.LinkPath(must(c.Accounts.Invite(t.Context(), c.admin.User, "new@example.com"))(t)[0].Token)
	c.Visitor().Get(link).Form("main form").Set("next", "//example.net").Set("password", accounttest.Password).Submit().WantPath("/").Want(http.StatusOK)
}
