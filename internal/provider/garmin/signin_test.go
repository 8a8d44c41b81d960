package garmin_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
)

// refuses submits a form that must fail, with some words beside a field.
func (r rig) refuses(field, words, form string, fields ...string) provider.Cause {
	r.T.Helper()
	_, err := r.Submit(name, form, fields...)
	if said := fitness.AsError(err); err == nil || said.Field != field || !strings.Contains(said.Message, words) {
		r.T.Errorf("got %v beside %q, want %q beside %q", err, said.Field, words, field)
	}
	return provider.CauseOf(err)
}

// accepts submits a form that must connect, with tokens that work.
func (r rig) accepts(form string, fields ...string) {
	r.T.Helper()
	outcome, err := r.Submit(name, form, fields...)
	if r.Must(err); !outcome.Connected {
		r.T.Fatal("not connected")
	}
	r.Must(r.read("hrv", today, today))
}

func (r rig) link() provider.Link {
	r.T.Helper()
	link, err := r.Connections.Open(r.T.Context(), r.User.ID, name)
	r.Must(err)
	return link
}

func TestPassword(t *testing.T) {
	r := newRig(t, garminsim.Account{})
	right := []string{"email", email, "password", password}
	r.refuses("password", "does not know this e-mail and password at garmin.com", "password", "email", email, "password", "wrong")
	r.user.Change(func(a *garminsim.Account) { a.Captcha = true })
	r.refuses("", "CAPTCHA", "password", right...)
	r.user.Change(func(a *garminsim.Account) { a.Captcha, a.Locked = false, true })
	r.refuses("", "locked", "password", right...)
	r.user.Change(func(a *garminsim.Account) { a.Locked = false })
	r.sim.Set(garminsim.Switches{Inactive: true})
	r.refuses("", "no token that works", "password", right...)
	r.sim.Set(garminsim.Switches{})

	retired := r.Options
	retired.Settings = map[string]string{"MUSETTE_GARMIN_CLIENT_ID": "RETIRED"}
	rig{r.Replica(retired), r.vendor}.refuses("", "client id", "password", right...)

	r.accepts("password", right...)
	worldwide, held := r.link().Account(), r.link().Credentials()
	r.equal("renewal", held.RenewAt.Sub(r.Now()), 20*time.Hour-15*time.Minute)
	if strings.Contains(string(held.Secret), password) {
		t.Error("the password is in the credentials")
	}
	r.Advance(21 * time.Hour)
	r.Must(r.read("hrv", today, today))
	r.user.RevokeTokens()
	r.equal("a revoked token", fitness.AsError(r.read("hrv", today, today)).Code, fitness.Unauthorized)
	r.equal("attempts", r.user.PasswordAttempts(), 6)

	// The same e-mail and number in China are another account.
	r.refuses("password", "at garmin.cn", "password", append(right, "region", "garmin.cn")...)
	r.sim.Add(garminsim.Account{Email: email, Password: password, China: true})
	other := rig{r.As(r.AddUser("other@example.com")), r.vendor}
	other.accepts("password", append(right, "region", "garmin.cn")...)
	r.equal("accounts", []string{worldwide, other.link().Account()}, []string{"garmin.com:1000001", "garmin.cn:1000001"})
	r.equal("reads in China", r.sim.Requests("connectapi.garmin.cn/hrv"), 1)
}

func TestSecurityCode(t *testing.T) {
	r := newRig(t, garminsim.Account{MFACode: "012345"})
	outcome, err := r.Submit(name, "password", "email", email, "password", password)
	r.Must(err)
	r.equal("after the password", outcome, connection.Outcome{})
	r.refuses("code", "did not accept this code", "code", "code", "999999")
	rig{r.Replica(r.Options), r.vendor}.accepts("code", "code", "012 345")
	r.equal("attempts", r.user.PasswordAttempts(), 1)

	step, err := r.client.SignIn(t.Context(), r.link(), provider.Attempt{Form: "password", Values: url.Values{"email": {email}, "password": {password}}})
	if r.Must(err); !strings.Contains(string(step.State), "SESSION") || strings.Contains(string(step.State), password) {
		t.Errorf("the state must hold the cookie and not the password: %s", step.State)
	}
	r.Advance(time.Hour)
	_, err = r.client.SignIn(t.Context(), r.link(), provider.Attempt{Form: "code", Values: url.Values{"code": {"012345"}}, State: step.State})
	if !strings.Contains(fitness.AsError(err).Message, "has run out") {
		t.Errorf("a late code gave %v", err)
	}
}

func TestABlockedServerUsesATicket(t *testing.T) {
	r := newRig(t, garminsim.Account{})
	r.Must(r.Connections.Check(t.Context(), name))
	for i, block := range []garminsim.Block{garminsim.Challenge, garminsim.TooMany, garminsim.TooManyJSON} {
		r.Advance(25 * time.Hour)
		r.sim.Set(garminsim.Switches{Blocked: block})
		cause := r.refuses("", "refuses sign-ins from this server's address", "password", "email", email, "password", password)
		r.equal("cause", cause, provider.Blocked)
		r.refuses("", "other ways", "password", "email", email, "password", password)
		r.equal("attempts", r.user.PasswordAttempts(), i+1)
	}

	offer, err := r.Connections.Offer(t.Context(), r.User.ID, name)
	r.Must(err)
	browse := func() (address, source string) {
		reply, err := http.PostForm(offer.Forms[1].Links[0].URL, url.Values{"username": {email}, "password": {password}})
		r.Must(err)
		defer reply.Body.Close()
		page, err := io.ReadAll(reply.Body)
		r.Must(err)
		return reply.Request.URL.String(), string(page)
	}
	address, _ := browse()
	r.accepts("ticket", "ticket", address)
	r.refuses("ticket", "works once", "ticket", "ticket", address)
	_, source := browse()
	r.accepts("ticket", "ticket", "POST-processing-of-forms "+source)
	r.accepts("ticket", "ticket", r.user.Ticket())
	r.accepts("ticket", "ticket", "next=embed%3Fticket%3D"+r.user.Ticket())
	r.refuses("ticket", "no ticket", "ticket", "ticket", offer.Forms[1].Links[0].URL)
	r.refuses("ticket", "check the region", "ticket", "ticket", r.user.Ticket(), "region", "garmin.cn")
	late := r.user.Ticket()
	r.Advance(2 * time.Minute)
	r.refuses("ticket", "about a minute", "ticket", "ticket", late)

	r.answer(http.StatusForbidden, map[string]string{"socialProfile": "<html>Cloudflare</html>"})
	r.equal("the check", provider.CauseOf(r.Connections.Check(t.Context(), name)), provider.Blocked)
}

func TestTokenFile(t *testing.T) {
	r := newRig(t, garminsim.Account{})
	good := r.user.TokenFile()
	for content, words := range map[string]string{
		`{"oauth_token":"a","oauth_token_secret":"b","domain":"garmin.com"}`:  "older OAuth1",
		`{"access_token":"a","refresh_token":"b","expires_at":1}`:             "older OAuth1",
		`{"di_token":null,"di_refresh_token":null,"di_client_id":null}`:       "signed in with cookies",
		`{"di_token":"a\nb","di_refresh_token":"c"}`:                          "changed or cut short",
		`{"di_token":"made-up","di_refresh_token":"b","di_client_id":"gone"}`: "Garmin refused these tokens",
		good[:len(good)/2]: "changed or cut short",
		"a shopping list":  "not a token file",
	} {
		r.refuses("file", words, "token_file", "file", content)
	}
	r.refuses("file", "Check the region", "token_file", "file", good, "region", "garmin.cn")
	renewals := r.sim.Requests("/oauth/token")

	// As Notepad saves it, in UTF-16.
	var indented map[string]string
	r.Must(json.Unmarshal([]byte(good), &indented))
	text, _ := json.MarshalIndent(indented, "", "  ")
	wide := "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(string(text), "\n", "\r\n"), ""), "\x00") + "\x00"
	r.accepts("token_file", "file", wide)
	r.equal("renewals for a fresh file", r.sim.Requests("/oauth/token"), renewals)

	// The file's client id is not the server's, and only it can renew the tokens.
	r.Advance(48 * time.Hour)
	r.accepts("token_file", "file", good)
	r.refuses("file", "a program has used them since", "token_file", "file", good)
	r.Advance(48 * time.Hour)
	r.Must(r.read("hrv", today, today))
	r.equal("attempts", r.user.PasswordAttempts(), 0)
}
