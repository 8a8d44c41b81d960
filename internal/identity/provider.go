package identity

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/markbates/goth"
	"golang.org/x/oauth2"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

// Provider is a place where people can sign in.
type Provider struct {
	// ID is its part of the callback's path, and Name is for people.
	ID, Name string
	// Issuer is what its identities are kept under.
	Issuer string

	env Env
	// pkce and nonce say which of a trip's secrets it takes.
	pkce, nonce bool
	// open builds goth's provider anew for each request: it holds the callback
	// and the client, and its setters are not safe for concurrent use.
	open func(ctx context.Context, callback string, client *http.Client) (goth.Provider, error)
	// prove trades the code for a proof, less its Issuer and Provider.
	prove func(context.Context, exchange) (account.Proof, error)
}

// exchange is the end of one trip.
type exchange struct {
	provider goth.Provider
	client   *http.Client
	code     string
	trip     account.Trip
}

// authorize trades the code for the tokens that goth then keeps in session.
func (e exchange) authorize(session goth.Session) error {
	_, err := session.Authorize(e.provider, url.Values{"code": {e.code}})
	return exchangeError(err)
}

// Providers are those that are set up, in the order to show them.
type Providers []*Provider

// NewProviders returns the providers whose settings are there. It makes no
// request, so one that is down does not stop the server.
func NewProviders(s Settings, env Env) (providers Providers, err error) {
	for _, build := range []func(Settings, Env) (*Provider, error){newOpenID, newGoogle, newApple, newGitHub} {
		provider, buildErr := build(s, env)
		if err = errors.Join(err, buildErr); provider != nil {
			provider.env = env
			providers = append(providers, provider)
		}
	}
	return providers, err
}

// Find returns the provider with this ID, or NotFound.
func (ps Providers) Find(id string) (*Provider, error) {
	for _, provider := range ps {
		if provider.ID == id {
			return provider, nil
		}
	}
	return nil, fitness.Errorf(fitness.NotFound, "This server does not sign people in that way. Choose one of the ways on the sign-in page.")
}

// Issuers lists the Issuer of each.
func (ps Providers) Issuers() (issuers []string) {
	for _, provider := range ps {
		issuers = append(issuers, provider.Issuer)
	}
	return issuers
}

// Begin returns where to send the browser, which comes back to callback.
func (p *Provider) Begin(ctx context.Context, callback string, trip account.Trip) (string, error) {
	address, err := p.authURL(ctx, callback, trip)
	if err != nil {
		return "", p.explain(ctx, err)
	}
	return address, nil
}

func (p *Provider) authURL(ctx context.Context, callback string, trip account.Trip) (string, error) {
	provider, err := p.open(ctx, callback, p.env.client(ctx, ""))
	if err != nil {
		return "", err
	}
	session, err := provider.BeginAuth(trip.State)
	if err != nil {
		return "", err
	}
	address, err := session.GetAuthURL()
	if err != nil {
		return "", err
	}
	if err := checkURL(address); err != nil {
		return "", fmt.Errorf("the authorization endpoint %w", err)
	}
	if p.nonce {
		address += "&nonce=" + url.QueryEscape(trip.Nonce)
	}
	if p.pkce {
		address += "&code_challenge_method=S256&code_challenge=" + oauth2.S256ChallengeFromVerifier(trip.Verifier)
	}
	return address, nil
}

// Finish returns what the provider says of the person who came back with reply,
// the callback's parameters. The provider's tokens end here.
func (p *Provider) Finish(ctx context.Context, callback string, trip account.Trip, reply url.Values) (account.Proof, error) {
	switch refusal := reply.Get("error"); {
	case refusal == "access_denied" || refusal == "user_cancelled_authorize":
		return account.Proof{}, fitness.Errorf(fitness.Forbidden, "The sign-in was cancelled or refused at %s. Try again, or choose another way.", p.Name)
	case refusal != "" || reply.Get("code") == "":
		return account.Proof{}, p.explain(ctx, fmt.Errorf("the provider sent no code: %s", errorCode(refusal)))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	verifier := ""
	if p.pkce {
		verifier = trip.Verifier
	}
	client := p.env.client(ctx, verifier)
	provider, err := p.open(ctx, callback, client)
	if err != nil {
		return account.Proof{}, p.explain(ctx, err)
	}
	proof, err := p.prove(ctx, exchange{provider: provider, client: client, code: reply.Get("code"), trip: trip})
	if err != nil {
		return account.Proof{}, p.explain(ctx, err)
	}
	proof.Issuer, proof.Provider = p.Issuer, p.Name
	return proof, nil
}

// explain logs a cause for the operator and returns words for the person.
func (p *Provider) explain(ctx context.Context, cause error) error {
	p.env.Log.WarnContext(ctx, "a sign-in through a provider failed", "provider", p.ID, "error", cause)
	if errors.Is(cause, errUnreachable) {
		return fitness.Errorf(fitness.Unavailable, "%s cannot be reached just now. Try again in a minute; if it keeps failing, tell the admin.", p.Name)
	}
	return fitness.Errorf(fitness.Forbidden, "The answer from %s could not be verified. Try again; if it keeps failing, tell the admin.", p.Name)
}

// exchangeError drops the token endpoint's reply from err, since it may quote the code.
func exchangeError(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if refusal.Response.StatusCode >= http.StatusInternalServerError {
			return fmt.Errorf("%w: the token endpoint answered %d", errUnreachable, refusal.Response.StatusCode)
		}
		return fmt.Errorf("the token endpoint refused the code: %s", errorCode(refusal.ErrorCode))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%w: %w", errUnreachable, failure)
	}
	return errors.New("the token endpoint's reply could not be read")
}

var errorCodeForm = regexp.MustCompile(`^[a-z]+(_[a-z]+){1,4}$`)

// errorCode lets only what looks like an OAuth error code into the log.
func errorCode(text string) string {
	if errorCodeForm.MatchString(text) {
		return text
	}
	return "no reason given"
}

func domainOf(email string) string {
	return strings.ToLower(email[strings.LastIndex(email, "@")+1:])
}
