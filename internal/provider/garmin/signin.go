package garmin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// SignIn implements provider.Provider. No request of it is ever repeated: that
// prolongs a block, and can lock the account.
func (c *Client) SignIn(ctx context.Context, server provider.Server, attempt provider.Attempt) (provider.Step, error) {
	values := attempt.Values
	domain := cmp.Or(values.Get("region"), worldwide)
	if domain != worldwide && domain != china {
		return provider.Step{}, fitness.FieldErrorf("region", "Choose one of the two regions.")
	}
	switch attempt.Form {
	case passwordForm:
		return c.withPassword(ctx, server, &session{Domain: domain}, values.Get("email"), values.Get("password"))
	case codeForm:
		var waiting session
		if json.Unmarshal(attempt.State, &waiting) == nil {
			return c.withCode(ctx, server, &waiting, values.Get("code"))
		}
	case retryForm:
		if held, err := tokensOf(provider.Credentials{Secret: attempt.State}); err == nil {
			if step, err := c.identify(ctx, server, held); !errors.Is(err, provider.ErrStale) {
				return step, err
			}
		}
	case ticketForm:
		return c.withTicket(ctx, server, domain, values.Get("ticket"))
	case fileForm:
		return c.withFile(ctx, server, domain, values.Get("file"))
	}
	return provider.Step{}, startAgain()
}

func startAgain() error {
	return fitness.Errorf(fitness.Invalid, "This sign-in has run out. Start again with your e-mail and password.")
}

// session is a sign-in under way. It is the State of the step that asks for the code.
type session struct {
	Domain  string            `json:"domain"`
	Method  string            `json:"method"`
	Cookies map[string]string `json:"cookies"`
}

func (s *session) service() string { return "https://mobile.integration." + s.Domain + "/gcm/ios" }

func (s *session) state() []byte {
	state, _ := json.Marshal(s) // strings always can
	return state
}

type verdict struct {
	ResponseStatus  struct{ Type string }
	ServiceTicketID string
	CustomerMfaInfo struct{ MfaLastMethodUsed string }
}

func (c *Client) withPassword(ctx context.Context, server provider.Server, s *session, email, password string) (provider.Step, error) {
	said, err := c.ask(ctx, server, s, "/mobile/api/login", struct {
		Username     string `json:"username"`
		Password     string `json:"password"`
		RememberMe   bool   `json:"rememberMe"`
		CaptchaToken string `json:"captchaToken"`
	}{email, password, true, ""})
	if err != nil {
		return provider.Step{}, err
	}
	switch said.ResponseStatus.Type {
	case "SUCCESSFUL":
		return c.finish(ctx, server, s, said)
	case "MFA_REQUIRED":
		s.Method = cmp.Or(said.CustomerMfaInfo.MfaLastMethodUsed, "email")
		return provider.Step{Ask: askForCode(s.Method), State: s.state()}, nil
	case "INVALID_USERNAME_PASSWORD":
		return provider.Step{}, fitness.FieldErrorf("password", "Garmin does not know this e-mail and password at %s. Check both, and the region: many wrong tries lock the account.", s.Domain)
	}
	return provider.Step{}, fitness.Errorf(fitness.Invalid, "Garmin wants something that Musette cannot give. Sign in on Garmin's own site to see what, then try again or paste a ticket from your browser.")
}

func (c *Client) withCode(ctx context.Context, server provider.Server, s *session, code string) (provider.Step, error) {
	said, err := c.ask(ctx, server, s, "/mobile/api/mfa/verifyCode", struct {
		Method    string   `json:"mfaMethod"`
		Code      string   `json:"mfaVerificationCode"`
		Remember  bool     `json:"rememberMyBrowser"`
		Reconsent []string `json:"reconsentList"`
		Setup     bool     `json:"mfaSetup"`
	}{s.Method, strings.Join(strings.Fields(code), ""), true, []string{}, false})
	switch {
	case err != nil:
		return provider.Step{State: s.state()}, err
	case said.ResponseStatus.Type == "SUCCESSFUL":
		return c.finish(ctx, server, s, said)
	case strings.Contains(said.ResponseStatus.Type, "SESSION"):
		return provider.Step{}, startAgain()
	}
	// What Garmin calls a wrong code is not known.
	return provider.Step{State: s.state()}, fitness.FieldErrorf("code", "Garmin did not accept this code. Try the newest one, or start again.")
}

// ask posts to the sign-in service with the session's cookies, and keeps the new ones.
func (c *Client) ask(ctx context.Context, server provider.Server, s *session, path string, body any) (said verdict, err error) {
	query := url.Values{"clientId": {"GCM_IOS_DARK"}, "locale": {"en-US"}, "service": {s.service()}}
	request := provider.Request{Method: http.MethodPost, URL: c.address("sso", s.Domain, path+"?"+query.Encode()), Unpaced: true, Header: http.Header{
		"User-Agent":   {"Mozilla/5.0 (iPhone; CPU iPhone OS 18_7 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148"},
		"Accept":       {"application/json, text/plain, */*"},
		"Content-Type": {"application/json"},
		"Origin":       {c.address("sso", s.Domain, "")},
	}}
	if request.Body, err = json.Marshal(body); err != nil {
		return said, err
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.Cookies)) {
		pairs = append(pairs, name+"="+s.Cookies[name])
	}
	if pairs != nil {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	reply, err := server.Do(ctx, request)
	if err != nil {
		return said, err
	}
	s.keepCookies(reply)

	// A refusal of the password has status 401, and is JSON like any other verdict.
	_ = json.Unmarshal(reply.Body, &said)
	switch kind := said.ResponseStatus.Type; {
	case kind == "CAPTCHA_REQUIRED":
		err = fitness.Errorf(fitness.Invalid, "Garmin asks for a CAPTCHA, which only your browser can show. Paste a ticket from your browser instead.")
	case strings.Contains(kind, "LOCKED"):
		err = fitness.Errorf(fitness.Invalid, "Garmin has locked this account. Reset your password on Garmin's own site, then connect again.")
	case turnedAway(reply) && (kind == "" || reply.Status != http.StatusForbidden):
		err = blocked(reply, "Garmin refuses sign-ins from this server's address. Paste a ticket from your browser, or upload a token file.")
	case kind == "" || reply.Status >= http.StatusInternalServerError:
		err = cmp.Or(reply.Err(vendor), unreadable())
	}
	return said, err
}

func (s *session) keepCookies(reply provider.Reply) {
	if s.Cookies == nil {
		s.Cookies = map[string]string{}
	}
	for _, line := range reply.Header.Values("Set-Cookie") {
		switch cookie, err := http.ParseSetCookie(line); {
		case err != nil:
		case cookie.MaxAge < 0 || cookie.MaxAge == 0 && !cookie.Expires.IsZero() && cookie.Expires.Before(reply.At):
			delete(s.Cookies, cookie.Name)
		default:
			s.Cookies[cookie.Name] = cookie.Value
		}
	}
}

// turnedAway reports whether Garmin's firewall answered in place of Garmin.
func turnedAway(reply provider.Reply) bool {
	return reply.Status == http.StatusForbidden || throttled(reply)
}

// throttled reports a rate limit, which the firewall may wrap in another status.
func throttled(reply provider.Reply) bool {
	var wrapped struct {
		Error struct {
			Status number `json:"status-code"`
		}
	}
	_ = json.Unmarshal(reply.Body, &wrapped) // most replies are not this
	limits := []int{427, http.StatusTooManyRequests}
	return slices.Contains(limits, reply.Status) || slices.Contains(limits, int(wrapped.Error.Status.value))
}

func blocked(reply provider.Reply, message string) error {
	return &provider.Failure{Cause: provider.Blocked, Message: message, RetryAfter: reply.RetryAfter()}
}

func (c *Client) finish(ctx context.Context, server provider.Server, s *session, said verdict) (provider.Step, error) {
	if said.ServiceTicketID == "" {
		return provider.Step{}, unreadable()
	}
	refused := fitness.Errorf(fitness.Unavailable, "Garmin accepted the sign-in, but gave no token that works. Wait a few minutes and start again, or paste a ticket from your browser.")
	return c.exchange(ctx, server, s.Domain, said.ServiceTicketID, s.service(), refused)
}
