package gymtimer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// lifetime is that of a sign-in with "Keep me signed in".
const lifetime = 14 * 24 * time.Hour

// secret is a sign-in, as it is stored.
type secret struct {
	Token string `json:"token"`
	// Database is the container and environment that the token is for.
	Database string    `json:"database"`
	Since    time.Time `json:"since"`
}

func databaseOf(server provider.Server) string {
	return url.PathEscape(server.App(ContainerField)) + "/" + url.PathEscape(server.App(EnvironmentField))
}

// credentials are those of a token that Apple has just accepted. One that has
// outlived its lifetime shows that use extends it.
func (s secret) credentials(now time.Time) (provider.Credentials, error) {
	ends := s.Since.Add(lifetime)
	if now.After(ends) {
		ends = now.Add(lifetime)
	}
	content, err := json.Marshal(s)
	return provider.Credentials{Secret: content, EndsAt: ends}, err
}

// exchange sends one request, a GET if it has no body, and moves token on to the
// one in the reply. Both tokens are in the address, which no error may hold.
func (c *Client) exchange(ctx context.Context, server provider.Server, token *string, endpoint string, body []byte) (provider.Reply, error) {
	query := url.Values{"ckAPIToken": {server.App(APITokenField)}}
	if *token != "" {
		query.Set("ckWebAuthToken", *token)
	}
	request := provider.Request{Method: http.MethodGet, URL: c.config.BaseURL + "/database/1/" + databaseOf(server) + "/" + endpoint + "?" + query.Encode()}
	if body != nil {
		request.Method, request.Body, request.Header = http.MethodPost, body, http.Header{"Content-Type": {"application/json"}}
	}
	reply, err := server.Do(ctx, request)
	*token = cmp.Or(reply.Header.Get("X-Apple-CloudKit-Web-Auth-Token"), reply.Header.Get("X-Apple-CloudKit-Session"), *token)
	return reply, err
}

// database is one user's private database, open for calls.
type database struct {
	*Client
	server provider.Server
	send   func(ctx context.Context, endpoint string, body []byte) (provider.Reply, error)
}

// open makes each call alone among the user's, and stores the reply's token
// before anything looks at the reply, since the old one may be dead by then.
func (c *Client) open(link provider.Link) database {
	return database{c, link, func(ctx context.Context, endpoint string, body []byte) (reply provider.Reply, err error) {
		err = link.Update(ctx, func(ctx context.Context, current provider.Credentials) (provider.Credentials, error) {
			var held secret
			if json.Unmarshal(current.Secret, &held) != nil {
				return provider.Credentials{}, provider.Failf(provider.SignedOut, "The stored Apple sign-in cannot be read.")
			}
			if held.Database != databaseOf(link) {
				return provider.Credentials{}, &refusal{codeSettings, provider.Failf(provider.Outage,
					"This server's CloudKit container or environment has changed since the sign-in. The admin can change it back; if it is meant, connect again.")}
			}
			used := held.Token
			var sendErr error
			if reply, sendErr = c.exchange(ctx, link, &held.Token, endpoint, body); held.Token == used && reply.Status != http.StatusOK {
				return provider.Credentials{}, sendErr
			}
			next, err := held.credentials(link.Now())
			return next, cmp.Or(sendErr, err)
		})
		return reply, err
	}}
}

// complaint is CloudKit's error, of a request, a zone or a record. Its reason is
// not read, since it may quote anything.
type complaint struct {
	Code        string  `json:"serverErrorCode"`
	RetryAfter  float64 `json:"retryAfter"`
	RedirectURL string  `json:"redirectURL"`
}

// The codes that the client acts on. codeSettings is its own.
const (
	codeAuthRequired = "AUTHENTICATION_REQUIRED"
	codeAuthFailed   = "AUTHENTICATION_FAILED"
	codeAtomic       = "ATOMIC_ERROR"
	codeConflict     = "CONFLICT"
	codeExists       = "EXISTS"
	codeNotFound     = "NOT_FOUND"
	codeNoZone       = "ZONE_NOT_FOUND"
	codeBadRequest   = "BAD_REQUEST"
	codeSettings     = "settings"
)

// refusal is an answer that leaves no doubt that nothing was done.
type refusal struct {
	code  string
	cause error
}

func (r *refusal) Error() string { return r.cause.Error() }
func (r *refusal) Unwrap() error { return r.cause }

func codeOf(err error) string {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.code
	}
	return ""
}

// err words a complaint; wait is that of the reply's header.
func (c complaint) err(wait time.Duration) error {
	wait = max(wait, fitness.Seconds(min(c.RetryAfter, 24*60*60)))
	var cause error
	switch c.Code {
	case "":
		return nil
	case "THROTTLED":
		return &provider.Failure{Cause: provider.Limited, Message: "iCloud asked Musette to slow down.", RetryAfter: wait, Everyone: true}
	case "TRY_AGAIN_LATER", "INTERNAL_ERROR":
		return &provider.Failure{Cause: provider.Outage, Message: "iCloud has a fault of its own.", RetryAfter: wait}
	case codeNoZone:
		cause = provider.Failf(provider.Outage, "This Apple ID has no GymTimer data in this server's CloudKit environment. Open the app with iCloud turned on, or have the admin check the environment.")
	case "QUOTA_EXCEEDED":
		cause = fitness.Errorf(fitness.Unavailable, "The athlete's iCloud storage is full. They must free some before anything can be saved.")
	case codeConflict, codeExists:
		cause = fitness.Errorf(fitness.Conflict, "The phone keeps changing the same data. Read it again, then repeat the change.")
	case "ACCESS_DENIED":
		cause = provider.Failf(provider.Outage, "iCloud does not permit this for the Apple ID. Advanced Data Protection can be the cause.")
	default:
		cause = provider.Failf(provider.Outage, "iCloud refused the request. GymTimer's data may have another form than Musette knows.")
	}
	return &refusal{c.Code, cause}
}

// complaintOf reads a reply's error. That of a rolled-back batch is among its records.
func complaintOf(reply provider.Reply) complaint {
	var body struct {
		complaint
		Records []complaint
	}
	if reply.Status == http.StatusOK || json.Unmarshal(reply.Body, &body) != nil {
		return complaint{}
	}
	return causeAmong(append(body.Records, body.complaint))
}

func causeAmong(complaints []complaint) (cause complaint) {
	for _, c := range complaints {
		if c.Code != "" && (cause.Code == "" || cause.Code == codeAtomic) {
			cause = c
		}
	}
	return cause
}

// call posts a request, or gets if it is nil, and decodes the reply.
func (d database) call(ctx context.Context, endpoint string, request, into any) (err error) {
	var body []byte
	if request != nil {
		if body, err = json.Marshal(request); err != nil {
			return err
		}
	}
	reply, err := d.send(ctx, endpoint, body)
	if err != nil {
		return err
	}
	// A 421 without that code is about the connection, not the sign-in.
	said := complaintOf(reply)
	if reply.Status == http.StatusUnauthorized || said.Code == codeAuthRequired || said.Code == codeAuthFailed {
		return &refusal{codeAuthFailed, d.blame(ctx)}
	}
	if err := said.err(reply.RetryAfter()); err != nil {
		return err
	}
	return reply.JSON(vendor, into)
}

// blame tells an ended sign-in from wrong settings, which are refused alike: the
// settings are right if Apple offers a new sign-in for them.
func (d database) blame(ctx context.Context) error {
	if _, err := d.signInAddress(ctx, d.server); err != nil {
		return err
	}
	return provider.Failf(provider.SignedOut, "The Apple sign-in has run out.")
}

// signInAddress asks for Apple's sign-in page, whose address lasts about a quarter of an hour.
func (c *Client) signInAddress(ctx context.Context, server provider.Server) (string, error) {
	var reply provider.Reply
	var err error
	for _, scope := range []string{"private", "public"} {
		if reply, err = c.exchange(ctx, server, new(""), scope+"/users/current", nil); err != nil {
			return "", err
		}
		if reply.Status != http.StatusBadRequest && reply.Status != http.StatusNotFound {
			break
		}
	}
	said := complaintOf(reply)
	switch {
	case said.Code == codeAuthRequired && c.parse(said.RedirectURL) != nil:
		return said.RedirectURL, nil
	case reply.Status == http.StatusUnauthorized, said.Code == codeAuthFailed, said.Code == codeBadRequest, said.Code == codeNotFound:
		return "", provider.Failf(provider.Outage, "Apple refuses this server's API token for its CloudKit container and environment. The admin must check all three; no user needs to sign in again.")
	}
	return "", cmp.Or(said.err(reply.RetryAfter()), reply.Err(vendor), provider.Failf(provider.Outage, "iCloud offered no sign-in page."))
}

// parse returns an address from a reply, or nil unless it is as secure as the API's.
func (c *Client) parse(address string) *url.URL {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || !strings.HasPrefix(c.config.BaseURL, parsed.Scheme+"://") {
		return nil
	}
	return parsed
}
