package oauth

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// challengeForm is a SHA-256 in unpadded base64url.
var challengeForm = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)

// Authorization is a request of the code flow from a known client, to one of
// its own redirect addresses. Nothing of it is stored until the user allows it.
type Authorization struct {
	Agent Agent
	// RedirectHost is where the browser goes next.
	RedirectHost string
	// Loopback and App say that this is a program on the user's computer, reached
	// over HTTP or through its own scheme. Any program there could claim to be it.
	Loopback, App bool
	// Fault is what else is wrong with the request, if anything. Anyone can
	// register any address, so the user must act before being sent to Refuse's.
	Fault *Error

	clientID, issuer, redirectURI, state, challenge string
}

// Authorize reads a request of the code flow. Its error is about the client or
// the redirect address, and must be shown rather than sent on.
func (s *Service) Authorize(ctx context.Context, peer Peer, query url.Values) (Authorization, error) {
	if err := checkSingle(query, "client_id", "redirect_uri"); err != nil {
		return Authorization{}, err
	}
	c, err := s.findClient(ctx, peer, query.Get("client_id"))
	if err != nil {
		return Authorization{}, err
	}
	asked := query.Get("redirect_uri")
	if asked == "" && len(c.RedirectURIs) == 1 {
		asked = c.RedirectURIs[0]
	}
	if !slices.ContainsFunc(c.RedirectURIs, func(registered string) bool { return redirectMatches(registered, asked) }) {
		return Authorization{}, refusal(InvalidRedirectURI, "The request would send you to an address that the agent has not registered. Start again from the agent.")
	}
	address := parseAddress(asked)
	return Authorization{
		Agent: c.agent(), RedirectHost: strings.ToLower(address.Host), Loopback: isLoopback(address), App: asked == cursorCallback,
		Fault:    faultOf(peer, c, query),
		clientID: c.id, issuer: peer.Issuer, redirectURI: asked, state: query.Get("state"), challenge: query.Get("code_challenge"),
	}, nil
}

func faultOf(peer Peer, c client, query url.Values) *Error {
	if err := checkSingle(query, "response_type", "code_challenge", "code_challenge_method", "state"); err != nil {
		return err
	}
	switch {
	case query.Get("response_type") != "code":
		return refusal(UnsupportedResponseType, "The request must have response_type=code.")
	case !c.may(GrantCode):
		return refusal(UnauthorizedClient, "The agent has not registered for %s.", GrantCode)
	case query.Get("code_challenge_method") != "S256" || !challengeForm.MatchString(query.Get("code_challenge")):
		return refusal(InvalidRequest, "The request must use PKCE: a code_challenge with code_challenge_method=S256.")
	}
	return checkResource(peer.Issuer, query)
}

// Refuse returns the address that tells the client of the Fault or, without
// one, that the user said no.
func (a Authorization) Refuse() string {
	why := a.Fault
	if why == nil {
		why = denied()
	}
	return a.answer(url.Values{"error": {string(why.Code)}, "error_description": {why.Description}})
}

func denied() *Error { return refusal(AccessDenied, "The user denied the request.") }

func (a Authorization) answer(values url.Values) string {
	values.Set("iss", a.issuer)
	if a.state != "" {
		values.Set("state", a.state)
	}
	return withQuery(a.redirectURI, values)
}

// Allow grants access, and returns the address that hands the client its code.
// Its field errors are those of account.Access.Validate.
func (s *Service) Allow(ctx context.Context, user account.User, a Authorization, access account.Access) (string, error) {
	if a.Fault != nil {
		return "", a.Fault
	}
	code, expires := secret.NewToken(""), s.now().Add(CodeLife)
	agent := account.NewAgent{ClientID: a.clientID, Name: a.Agent.Name, Where: a.RedirectHost, Access: access, CollectBy: expires}
	if a.Loopback || a.App {
		agent.Where = "an app on your computer"
	}
	_, err := s.accounts.ApproveAgent(ctx, user, agent, func(tx *store.Store, grant int64) error {
		return tx.CreateOAuthCode(ctx, store.OAuthCode{
			Hash: secret.Hash(code), GrantID: grant, RedirectURI: a.redirectURI, Challenge: a.challenge, ExpiresAt: expires,
		})
	})
	if err != nil {
		return "", err
	}
	return a.answer(url.Values{"code": {code}}), nil
}
