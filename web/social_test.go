package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

var (
	clubMember = identitytest.Person{Subject: "1001", Email: "member@example.org"}
	outsider   = identitytest.Person{Subject: "1002", Email: "outsider@example.net"}
)

// club is a site with every provider, an admin, and example.org on its
// allowlist. It fails the test if an address or a provider's secret is logged or kept.
type club struct {
	*webtest.Site
	providers *webtest.Social
	admin     webtest.Person
}

func newClub(t *testing.T, options ...func(*web.Config)) club {
	t.Helper()
	providers, option := webtest.WithSocial(t)
	c := club{Site: webtest.Start(t, append(options, option)...), providers: providers}
	if c.Accounts.PasswordSignIn() {
		c.admin = c.AddAdmin("admin@example.com")
		check(t, c.Accounts.Allow(t.Context(), c.admin.User, "example.org"))
	}
	t.Cleanup(func() {
		for _, secret := range append(providers.Secrets(), "@example", identitytest.ClientSecret) {
			if strings.Contains(c.Logged(), secret) {
				t.Errorf("the log holds %q", secret)
			}
		}
	})
	return c
}

// leave sets out from the sign-in page, on the way to /usage.
func (c club) leave(client *webtest.Client, provider string, person identitytest.Person) webtest.Visit {
	return c.providers.Leave(client.Get("/signin?next=/usage"), provider, person)
}

func (c club) join(provider string, person identitytest.Person) *webtest.Client {
	client := c.Visitor()
	c.leave(client, provider, person).Back().Want(http.StatusOK, "Welcome").Form("main form").Submit().WantPath("/usage")
	return client
}

func wantSignedOut(client *webtest.Client) { client.Get("/settings").WantPath("/signin") }

func TestJoiningThroughEachProvider(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	for i, provider := range []string{"oidc", "google", "apple", "github"} {
		person, client := identitytest.Person{Subject: fmt.Sprint(i + 1), Email: provider + "@example.org"}, c.Visitor()
		welcome := c.leave(client, provider, person).Back().Want(http.StatusOK, "Who can reach your data")
		wantSignedOut(client)
		if welcome.Form("main form").Set("timezone", "Nowhere").Submit().Want(http.StatusBadRequest).FieldError("timezone") == "" {
			t.Error("the zone was not refused beside its field")
		}
		welcome.Form("main form").Set("timezone", "Asia/Tokyo").Submit().WantPath("/usage").Want(http.StatusOK, person.Email, "was linked to your account")
		if user := must(c.Accounts.UserByEmail(t.Context(), person.Email))(t); user.Timezone != "Asia/Tokyo" || user.Admin {
			t.Errorf("joined as %+v", user)
		}
		c.leave(c.Visitor(), provider, person).Back().WantPath("/usage").Want(http.StatusOK, person.Email)
	}
	stored := strings.Join((&world{site: c.Site}).dump(t, everyone), "\n")
	for _, secret := range c.providers.Secrets() {
		if strings.Contains(stored, secret) {
			t.Errorf("the database holds a provider's token: %s", secret)
		}
	}
	c.admin.Get("/admin").Want(http.StatusOK, "5 users").WantNone("No password yet")
}

func TestProviderAnswersThatAreRefused(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	c.join("oidc", clubMember)
	const unverifiable = "could not be verified"
	for _, refusal := range []struct {
		quirks identitytest.Quirks
		says   string
	}{
		{identitytest.Quirks{Claims: identitytest.Claims{"email_verified": false}}, "no verified e-mail address"},
		{identitytest.Quirks{Claims: identitytest.Claims{"nonce": "another"}}, unverifiable},
		{identitytest.Quirks{Claims: identitytest.Claims{"aud": "another"}}, unverifiable},
		{identitytest.Quirks{Claims: identitytest.Claims{"exp": c.Now().Unix() - 1}}, unverifiable},
		{identitytest.Quirks{Forged: true}, unverifiable},
		{identitytest.Quirks{Refusal: "access_denied"}, "cancelled"},
	} {
		client := c.Visitor()
		c.providers.Set(refusal.quirks)
		page := c.leave(client, "oidc", clubMember).Back().Want(http.StatusForbidden, refusal.says)
		wantSignedOut(client)
		// The page that says so can try again, and still knows the way on.
		c.providers.Set(identitytest.Quirks{})
		c.providers.Leave(page, "oidc", clubMember).Back().WantPath("/usage")
	}
	for _, provider := range []string{"google", "apple", "github"} {
		c.leave(c.Visitor(), provider, identitytest.Person{Subject: "7", Email: "new@example.org", Unverified: true}).
			Back().Want(http.StatusForbidden, "no verified e-mail address")
	}
}

func TestStateWorksOnceInItsOwnBrowser(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	c.join("apple", clubMember)
	const stale = "started in another browser"
	client, other := c.Visitor(), c.Visitor()
	visit, late := c.leave(client, "apple", clubMember), c.leave(other, "apple", clubMember)
	for _, victim := range []*webtest.Client{c.Visitor(), other, c.admin.Client} {
		visit.BackIn(victim).Want(http.StatusForbidden, stale)
	}
	wantSignedOut(other)
	c.admin.Get("/settings").Want(http.StatusOK, c.admin.Email)
	client.Get("/signin/google/callback?"+visit.Values.Encode()).Want(http.StatusForbidden, stale)
	client.Get("/signin/apple/callback").Want(http.StatusForbidden, stale)
	client.Get("/signin/nobody/callback?" + visit.Values.Encode()).Want(http.StatusNotFound)

	visit.Back().WantPath("/usage")
	visit.Back().Want(http.StatusForbidden, stale)
	c.Advance(account.TripLifetime)
	late.Back().Want(http.StatusForbidden, stale)
}

func TestTwoTabsAtAProvider(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	c.join("oidc", clubMember)
	client := c.Visitor()
	first, second := c.leave(client, "oidc", clubMember), c.providers.Leave(client.Get("/signin?next=/keys"), "oidc", clubMember)
	third := c.providers.Leave(client.Get("/signin?next=//example.net"), "oidc", clubMember)
	fourth := c.leave(client, "oidc", clubMember)
	first.Back().WantPath("/usage")
	second.Back().WantPath("/keys")
	third.Back().WantPath("/").Form("/signout").Submit()
	fourth.Back().Want(http.StatusForbidden)
}

func TestAProviderThatIsDown(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	c.providers.Set(identitytest.Quirks{Down: true})
	c.Visitor().Get("/signin").Form("/signin/provider").Set("provider", "oidc").Submit().Want(http.StatusServiceUnavailable, "Club ID cannot be reached")
	c.SignIn(c.admin.Email)
	c.providers.Set(identitytest.Quirks{})
	c.Advance(time.Minute)
	c.join("oidc", clubMember)
}

func TestAskingForAccess(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	client := c.Visitor()
	page := c.leave(client, "google", outsider).Back().Want(http.StatusOK, "not on the allowlist", outsider.Email)
	path, form := page.URL.Path, page.Form("main form")
	client.Post(path, form.Values).Want(http.StatusForbidden, "Ask for access first")

	other := c.Visitor()
	othersForm := c.leave(other, "google", identitytest.Person{Subject: "3", Email: "pest@example.net"}).Back().Form("main form")
	other.Get(path).Want(http.StatusNotFound).WantNone(outsider.Email)
	for _, address := range []string{path, path + "/request"} {
		other.Post(address, othersForm.Values).Want(http.StatusNotFound)
		client.Post(address, othersForm.Values).Want(http.StatusForbidden, "out of date")
	}
	c.admin.Get("/admin").WantNone(outsider.Email)

	sent := form.Submit().Want(http.StatusOK, "Your request is sent")
	othersForm.Submit()
	wantSignedOut(client)
	c.admin.Get("/admin").Want(http.StatusOK, "2 requests", outsider.Email, "Verified by Google").
		Form(`#requests form[action$="/approve"]`).Submit().Want(http.StatusOK, outsider.Email+" is on the allowlist").
		Form(`#requests form[action$="/dismiss"]`).Submit().Want(http.StatusOK, "pest@example.net stays out").WantNone(`id="requests"`)
	sent.Follow("Check again").Form("main form").Submit().WantPath("/usage")
	othersForm.Submit().WantNone("Create my account")
}

func TestLinkingInSettings(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	user := c.AddUser(clubMember.Email)
	c.leave(c.Visitor(), "apple", clubMember).Back().Want(http.StatusConflict, "link Apple in Settings")

	abandoned := c.providers.Leave(user.Get("/settings"), "google", clubMember)
	settings := c.providers.Leave(user.Get("/settings"), "apple", clubMember).Back().WantPath("/settings").Want(http.StatusOK, "Apple is linked")
	c.providers.Leave(c.admin.Get("/settings"), "apple", clubMember).Back().Want(http.StatusConflict, "linked to another user")
	c.leave(c.Visitor(), "apple", clubMember).Back().WantPath("/usage").Want(http.StatusOK, "The Apple account member@example.org was linked")

	settings.Follow("Unlink Apple").Form("main form").Submit().Want(http.StatusOK, "Apple is unlinked")
	c.leave(c.Visitor(), "apple", clubMember).Back().Want(http.StatusConflict)

	check(t, c.Accounts.RevokeOtherSignIns(t.Context(), account.Session{User: user.User}))
	abandoned.Back().Want(http.StatusForbidden, "nothing was linked")
	wantSignedOut(user.Client)
}

func TestTheOnlyWayInCannotBeUnlinked(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	client := c.join("github", clubMember)
	client.Get("/settings").Want(http.StatusOK, "Only way in").WantNone("/unlink", `type="password"`)
	user := must(c.Accounts.UserByEmail(t.Context(), clubMember.Email))(t)
	client.Get(fmt.Sprintf("/settings/identities/%d/unlink", must(c.Accounts.Identities(t.Context(), user))(t)[0].ID)).
		Form("main form").Submit().Want(http.StatusConflict, "only way to sign in")
}

func TestBarredUsersStayOutOfProviders(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	c.join("oidc", clubMember)
	user := must(c.Accounts.UserByEmail(t.Context(), clubMember.Email))(t)
	check(t, c.Accounts.SetDisabled(t.Context(), c.admin.User, user.ID, true))
	c.leave(c.Visitor(), "oidc", clubMember).Back().Want(http.StatusForbidden, "disabled")

	check(t, c.Accounts.SetDisabled(t.Context(), c.admin.User, user.ID, false))
	client := c.Visitor()
	c.leave(client, "oidc", clubMember).Back().WantPath("/usage")
	check(t, c.Accounts.Disallow(t.Context(), c.admin.User, "example.org"))
	wantSignedOut(client)
	c.leave(client, "oidc", clubMember).Back().WantPath("/removed")
}

func TestASiteWithoutPasswords(t *testing.T) {
	t.Parallel()
	c := newClub(t, webtest.WithoutPasswords)
	const input, password = `type="password"`, "three unrelated words"
	useLink := func(token, provider string, person identitytest.Person) *webtest.Client {
		client := c.Visitor()
		page := client.Get(account.LinkPath(token)+"?next=/settings").Want(http.StatusOK, "Who can reach your data").WantNone(input)
		client.Post(page.URL.Path, url.Values{"csrf": page.Form("main form").Values["csrf"], "email": {person.Email}, "password": {password}}).
			Want(http.StatusForbidden, "Passwords are turned off")
		c.providers.Leave(page, provider, person).Back().WantPath("/settings").Want(http.StatusOK, "Passwords are turned off").WantNone(input)
		return client
	}
	client := useLink(must(c.Accounts.SetupLink(t.Context()))(t), "oidc", clubMember)
	client.Get("/admin").Want(http.StatusOK, clubMember.Email)
	client.Post("/settings/password", url.Values{"csrf": {client.CSRFToken()}, "password": {password}}).Want(http.StatusForbidden)

	admin := must(c.Accounts.UserByEmail(t.Context(), clubMember.Email))(t)
	invited := useLink(must(c.Accounts.Invite(t.Context(), admin, "invited@example.com"))(t)[0].Token, "apple", outsider)
	invited.Get("/settings").Want(http.StatusOK, "Signed in as invited@example.com")
	useLink(must(c.Accounts.ResetLinkByCommand(t.Context(), "invited@example.com"))(t), "github", outsider)
	wantSignedOut(invited)

	page := invited.Get("/signin").WantNone(input)
	invited.Post("/signin", url.Values{"csrf": page.Form("main form").Values["csrf"], "email": {admin.Email}, "password": {password}}).
		Want(http.StatusForbidden, "Passwords are turned off")
}
