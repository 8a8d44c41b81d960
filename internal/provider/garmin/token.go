package garmin

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	profilePath = "/userprofile-service/socialProfile"
	// ticketGrant names garmin.com in China too.
	ticketGrant = "https://connectapi.garmin.com/di-oauth2-service/oauth/grant/service_ticket"
	renewEarly  = 15 * time.Minute
	// renewPause follows a renewal that the firewall refused, as retries prolong that.
	renewPause = 30 * time.Minute
)

// The token service's two refusals.
var (
	errGrant  = errors.New("the ticket or token was refused")
	errClient = errors.New("the client id was refused")
)

// tokens is the Secret of the credentials.
type tokens struct {
	Domain   string `json:"domain"`
	ClientID string `json:"client_id"`
	Access   string `json:"access"`
	Refresh  string `json:"refresh"`
	// DisplayName is part of some paths.
	DisplayName string `json:"display_name"`

	// life is how long a new access token was said to last.
	life time.Duration
}

func tokensOf(credentials provider.Credentials) (held tokens, err error) {
	if json.Unmarshal(credentials.Secret, &held) != nil {
		err = provider.Failf(provider.SignedOut, "The saved sign-in to Garmin cannot be read.")
	}
	return held, err
}

func (t tokens) credentials(now time.Time) provider.Credentials {
	secret, _ := json.Marshal(t) // strings always can
	credentials, life := provider.Credentials{Secret: secret}, t.life
	if ends := time.Unix(claimsOf(t.Access).Exp, 0); ends.After(now) {
		life = ends.Sub(now)
	}
	if life > 0 {
		credentials.RenewAt = now.Add(max(life-renewEarly, life/2))
	}
	return credentials
}

type claims struct {
	Exp      int64
	ClientID string `json:"client_id"`
}

// claimsOf reads a JWT without checking it, and gives nothing for another kind of token.
func claimsOf(token string) (read claims) {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
		_ = json.Unmarshal(payload, &read)
	}
	return read
}

// grant asks the token service for a new pair. The reply is returned with a failure too.
func (c *Client) grant(ctx context.Context, server provider.Server, held *tokens, form url.Values) (provider.Reply, error) {
	form.Set("client_id", held.ClientID)
	header := appHeader()
	header.Set("Content-Type", "application/x-www-form-urlencoded")
	header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(held.ClientID+":")))
	reply, err := server.Do(ctx, provider.Request{
		Method: http.MethodPost, URL: c.address("diauth", held.Domain, "/di-oauth2-service/oauth/token"), Header: header, Body: []byte(form.Encode()), Unpaced: true,
	})
	if err != nil {
		return reply, err
	}
	var said struct {
		Access  string `json:"access_token"`
		Refresh string `json:"refresh_token"`
		Seconds number `json:"expires_in"`
		Error   string
	}
	_ = json.Unmarshal(reply.Body, &said) // what is missing tells
	switch refused := said.Error != "" && (reply.Status == http.StatusBadRequest || reply.Status == http.StatusUnauthorized); {
	case refused && strings.HasSuffix(said.Error, "_client"):
		return reply, errClient
	case refused:
		return reply, errGrant
	case reply.Err(vendor) != nil || said.Access == "":
		return reply, cmp.Or(reply.Err(vendor), unreadable())
	}
	held.Access, held.Refresh, held.life = said.Access, cmp.Or(said.Refresh, held.Refresh), fitness.Seconds(said.Seconds.positive().value)
	held.ClientID = cmp.Or(claimsOf(said.Access).ClientID, held.ClientID)
	return reply, nil
}

func (c *Client) refresh(ctx context.Context, server provider.Server, held *tokens) error {
	reply, err := c.grant(ctx, server, held, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {held.Refresh}})
	if errors.Is(err, errGrant) || errors.Is(err, errClient) {
		return provider.Failf(provider.SignedOut, "Garmin has ended Musette's sign-in.")
	}
	if err != nil && turnedAway(reply) { // it may be this account's limit, and others' tokens still work
		return &provider.Failure{Cause: provider.Limited, Message: "Garmin refuses to renew the sign-in for now.", RetryAfter: max(reply.RetryAfter(), renewPause)}
	}
	return err
}

func (c *Client) renewer(server provider.Server) provider.Renewer {
	return func(ctx context.Context, current provider.Credentials) (provider.Credentials, error) {
		held, err := tokensOf(current)
		if err == nil {
			err = c.refresh(ctx, server, &held)
		}
		if err != nil {
			return provider.Credentials{}, err
		}
		return held.credentials(server.Now()), nil
	}
}

// exchange ends a sign-in with a ticket, or returns refused if that leads to no token that works.
func (c *Client) exchange(ctx context.Context, server provider.Server, domain, ticket, service string, refused error) (provider.Step, error) {
	held := tokens{Domain: domain, ClientID: server.App(clientIDField)}
	reply, err := c.grant(ctx, server, &held, url.Values{"grant_type": {ticketGrant}, "service_ticket": {ticket}, "service_url": {service}})
	switch {
	case errors.Is(err, errClient):
		err = fitness.Errorf(fitness.Unavailable, "Garmin does not accept this server's client id. Ask the admin to set a newer one.")
	case errors.Is(err, errGrant):
		err = refused
	case err != nil && turnedAway(reply):
		err = blocked(reply, "Garmin refuses to give tokens to this server's address. Try again in a few hours, or import an account export.")
	}
	if err != nil {
		return provider.Step{}, err
	}
	step, err := c.identifyNew(ctx, server, held)
	if errors.Is(err, provider.ErrStale) {
		err = refused
	}
	return step, err
}

type profile struct {
	// ProfileID is the key of the user; the reply's "id" is another number.
	ProfileID   identifier
	DisplayName string
}

// identify asks whose tokens these are, which also shows that they work.
func (c *Client) identify(ctx context.Context, server provider.Server, held tokens) (provider.Step, error) {
	reply, err := c.send(ctx, server, held, provider.Request{URL: profilePath, Unpaced: true})
	var who profile
	if err == nil {
		err = reply.JSON(vendor, &who)
	}
	if err == nil && (who.ProfileID == "" || who.DisplayName == "") {
		err = unreadable()
	}
	if err != nil {
		return provider.Step{}, err
	}
	held.DisplayName = who.DisplayName
	return provider.Step{Account: &provider.Account{ID: held.Domain + ":" + string(who.ProfileID), Credentials: held.credentials(server.Now())}}, nil
}

// identifyNew is identify for tokens that a ticket or a file was spent on. When
// Garmin fails, they are kept for the user to try again.
func (c *Client) identifyNew(ctx context.Context, server provider.Server, held tokens) (provider.Step, error) {
	step, err := c.identify(ctx, server, held)
	if provider.CauseOf(err) == 0 {
		return step, err
	}
	return provider.Step{Ask: askToRetry(err), State: held.credentials(server.Now()).Secret}, nil
}

// send makes a request of the API, whose URL is a path. A refused token is provider.ErrStale.
func (c *Client) send(ctx context.Context, server provider.Server, held tokens, request provider.Request) (provider.Reply, error) {
	header := appHeader()
	header.Set("Authorization", "Bearer "+held.Access)
	for name := range request.Header {
		header.Set(name, request.Header.Get(name))
	}
	request.Method, request.URL, request.Header = cmp.Or(request.Method, http.MethodGet), c.address("connectapi", held.Domain, request.URL), header
	reply, err := server.Do(ctx, request)
	if err == nil && reply.Status == http.StatusUnauthorized {
		err = provider.ErrStale
	}
	return reply, err
}
