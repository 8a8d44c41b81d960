package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/web/webtest"
)

func (c club) resetPage(t *testing.T, email string) *webtest.Page {
	return c.Visitor().Get(account.LinkPath(must(c.Accounts.ResetLinkByCommand(t.Context(), email))(t)))
}

func TestAResetShutsOthersOutUnlessItsBoxIsUnticked(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	for name, want := range map[string]struct {
		provider, untick bool
		identities       int
	}{
		"password": {}, "password-keep": {untick: true, identities: 2},
		"provider": {provider: true, identities: 1}, "provider-keep": {provider: true, untick: true, identities: 2},
	} {
		person := identitytest.Person{Subject: name, Email: name + "@example.org"}
		c.providers.Leave(c.join("oidc", person).Get("/settings"), "google", person).Back().WantPath("/settings")
		user, agent := must(c.Accounts.UserByEmail(t.Context(), person.Email))(t), c.agent(t, person, nil)
		agent.Call("get_data_coverage", `{}`)
		key := accounttest.Key(t, c.Accounts, user, account.PresetRead())

		form := c.resetPage(t, user.Email).Form("main form")
		if want.untick {
			form.Set("revoke")
		}
		if want.provider {
			c.providers.LeaveBy(form, "google", person).Back().WantPath("/")
		} else {
			form.Set("password", accounttest.Password).Submit().WantPath("/")
		}
		_, keyErr := c.Accounts.Authenticate(t.Context(), key)
		_, tokenErr := c.Accounts.AuthenticateProof(t.Context(), must(c.Issuer.Verify(t.Context(), agent.Key))(t))
		identities := must(c.Accounts.Identities(t.Context(), user))(t)
		if (keyErr == nil) != want.untick || (tokenErr == nil) != want.untick || len(identities) != want.identities {
			t.Errorf("%s: the key gets %v and the token %v, with %d identities", name, keyErr, tokenErr, len(identities))
		}
	}
}

func TestAFirstPasswordKeepsTheOperatorsKey(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	const box = "Revoke all keys"
	user := accounttest.Add(t, c.Accounts, account.NewUser{Email: clubMember.Email})
	key := accounttest.Key(t, c.Accounts, user, account.PresetRead())
	c.resetPage(t, user.Email).WantNone(box).Form("main form").Set("password", accounttest.Password).Submit().WantPath("/")
	must(c.Accounts.Authenticate(t.Context(), key))(t)
	c.resetPage(t, user.Email).Want(http.StatusOK, box)
}

func TestAnOldSignInAloneAddsNoWayIn(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	const asks = "Confirm that it is you"
	user := c.AddUser(clubMember.Email)
	other := identitytest.Person{Subject: "2", Email: "other@example.org"}
	passwordless := c.join("apple", other)
	c.Advance(10 * time.Minute)
	link := func(client *webtest.Client) *webtest.Page {
		return client.Get("/settings").Form(`form:has([value=google])`).Set("provider", "google").Submit().Want(http.StatusForbidden, asks)
	}

	form := link(user.Client).Form("main form")
	form.Set("password", "not the password").Submit().Want(http.StatusBadRequest, "not your password")
	c.providers.LeaveBy(form.Set("password", accounttest.Password), "google", clubMember).Back().Want(http.StatusOK, "Google is linked")

	agent := c.agent(t, clubMember, nil)
	wantAgentGets(t, agent, http.StatusUnauthorized, "confirm it in Settings")
	page := user.Get("/settings").Form(`form[action$="/confirm"]`).Submit().Want(http.StatusForbidden, asks)
	wantAgentGets(t, agent, http.StatusUnauthorized, "confirm it in Settings")
	page.Form("main form").Set("password", accounttest.Password).Submit().WantPath("/settings")
	agent.Call("get_data_coverage", `{}`)

	link(passwordless).WantNone(`type="password"`).Form("main form").Submit().WantPath("/signin")
	c.leave(passwordless, "apple", other).Back()
	c.providers.Leave(passwordless.Get("/settings"), "google", other).Back().Want(http.StatusOK, "Google is linked")
}
