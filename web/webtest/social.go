package webtest

import (
	"net/http"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/identity"
	"github.com/musette/musette/internal/identity/identitytest"
	"github.com/musette/musette/web"
)

// Social is the simulated providers of a site.
type Social struct {
	// Simulator is there once the site has started.
	*identitytest.Simulator
}

// WithSocial returns an option for Start that turns on every provider and the
// outside issuer, all simulated.
func WithSocial(t testing.TB) (*Social, func(*web.Config)) {
	social := &Social{}
	return social, func(config *web.Config) {
		social.Simulator = identitytest.Start(t, config.Now)
		env := identity.Env{Transport: social.Simulator, Now: config.Now, Log: config.Log}
		var err error
		if config.Providers, err = identity.NewProviders(social.Settings(), env); err != nil {
			t.Fatal(err)
		}
		if config.Issuer, err = identity.NewIssuer(social.Settings(), config.PublicURL.String()+"/mcp", env); err != nil {
			t.Fatal(err)
		}
	}
}

// WithoutPasswords is an option for Start that turns password sign-in off.
func WithoutPasswords(config *web.Config) { account.WithPasswordSignIn(false)(config.Accounts) }

// Visit is a client's stay at a provider, which has approved and not yet sent it back.
type Visit struct {
	identitytest.Return
	client *Client
}

// Leave presses a page's button for a provider, and approves there as person.
func (s *Social) Leave(page *Page, provider string, person identitytest.Person) Visit {
	page.client.t.Helper()
	return s.LeaveBy(page.Form(`form:has([name=provider][value=`+provider+`])`), provider, person)
}

// LeaveBy is Leave for a form that has been filled in.
func (s *Social) LeaveBy(form *Form, provider string, person identitytest.Person) Visit {
	form.page.client.t.Helper()
	s.SignIn(person)
	leaving := form.Set("provider", provider).Submit().Want(http.StatusOK)
	return Visit{s.Approve(leaving.Find("#onward").AttrOr("href", "")), form.page.client}
}

// Back returns to the site.
func (v Visit) Back() *Page {
	v.client.t.Helper()
	return v.BackIn(v.client)
}

// BackIn opens the way back in any client.
func (v Visit) BackIn(client *Client) *Page {
	client.t.Helper()
	if !v.Post {
		return client.Get(v.Callback + "?" + v.Values.Encode())
	}
	// Browsers send no SameSite=Lax cookie with another site's POST.
	bare, withoutCookies := *client, *client.http
	withoutCookies.Jar, withoutCookies.CheckRedirect = nil, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	bare.http, bare.Header = &withoutCookies, http.Header{"Origin": {"https://appleid.apple.com"}, "Sec-Fetch-Site": {"cross-site"}}
	relay := bare.Post(v.Callback, v.Values).Want(http.StatusSeeOther)
	if cookie := relay.Header.Get("Set-Cookie"); cookie != "" {
		client.t.Errorf("a request without the cookie replaced it: %s", cookie)
	}
	return client.Get(relay.Header.Get("Location"))
}
