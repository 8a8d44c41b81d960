package withings

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// SignInForm names the one form, which has no fields.
const SignInForm = "oauth"

const (
	scopes     = "user.info,user.metrics,user.activity"
	renewPause = 5 * time.Minute
)

func badApp() error {
	return provider.Failf(provider.Outage, "Withings does not accept this server's client id and secret. Its admin must correct them in the Withings settings.")
}

// Forms lists the ways to sign in.
func (c *Client) Forms(provider.Server) []provider.Form {
	return []provider.Form{{
		Name: SignInForm, Title: "Sign in at Withings", Button: "Continue to Withings",
		Help: []string{"Withings asks whose data to share, and then sends you back here."},
	}}
}

// SignIn sends the browser to Withings, and trades the code that it comes back with.
func (c *Client) SignIn(ctx context.Context, server provider.Server, attempt provider.Attempt) (provider.Step, error) {
	if attempt.Form != provider.Callback {
		state := rand.Text()
		query := url.Values{
			"response_type": {"code"}, "client_id": {server.App(ClientIDField)}, "redirect_uri": {server.CallbackURL()}, "state": {state}, "scope": {scopes},
		}
		return provider.Step{Redirect: c.config.AccountURL + "/oauth2_user/authorize2?" + query.Encode(), State: []byte(state)}, nil
	}
	code := attempt.Values.Get("code")
	switch {
	case len(attempt.State) == 0 || subtle.ConstantTimeCompare(attempt.State, []byte(attempt.Values.Get("state"))) != 1:
		return provider.Step{}, fitness.Errorf(fitness.Invalid, "That answer from Withings belongs to another attempt. Start connecting again.")
	case attempt.Values.Has("error") || code == "":
		return provider.Step{}, fitness.Errorf(fitness.Invalid, "Access was not allowed at Withings, so nothing is connected. To connect, start again and allow it.")
	}
	// The code lives 30 seconds, so it cannot wait its turn.
	account, err := c.requestToken(ctx, server, call{unpaced: true}.with("grant_type", "authorization_code", "code", code, "redirect_uri", server.CallbackURL()))
	switch refused := refusalOf(err); {
	case err == nil && account.ID == "":
		return provider.Step{}, unreadable()
	case err == nil:
		return provider.Step{Account: &account}, nil
	case refused.blamesApp():
		return provider.Step{}, badApp()
	case strings.Contains(refused.reason, "redirect"):
		return provider.Step{}, provider.Failf(provider.Outage, "Withings does not accept this server's callback address. Its admin must register it with the app.")
	case IsUnknown(err):
		return provider.Step{}, fitness.Errorf(fitness.Invalid, "Withings did not accept its own code, which lasts 30 seconds. Start connecting again.")
	}
	return provider.Step{}, err
}

func (r *refusal) blamesApp() bool {
	return strings.Contains(r.reason, "client") || strings.Contains(r.reason, "secret")
}

// tokens is the Secret of the credentials.
type tokens struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
}

func tokensOf(credentials provider.Credentials) (held tokens, err error) {
	if json.Unmarshal(credentials.Secret, &held) != nil {
		return tokens{}, provider.Failf(provider.SignedOut, "The saved sign-in to Withings cannot be read.")
	}
	return held, nil
}

func (c *Client) requestToken(ctx context.Context, server provider.Server, grant call) (provider.Account, error) {
	var body struct {
		tokens
		UserID   json.Number `json:"userid"`
		ExpiresS number      `json:"expires_in"`
	}
	grant.path, grant.action = "/v2/oauth2", "requesttoken"
	if err := c.send(ctx, server, grant.with("client_id", server.App(ClientIDField), "client_secret", server.App(ClientSecretField)), &body); err != nil {
		return provider.Account{}, err
	}
	if body.Access == "" || body.Refresh == "" {
		return provider.Account{}, unreadable()
	}
	secret, err := json.Marshal(body.tokens)
	credentials := provider.Credentials{Secret: secret}
	if life := time.Duration(body.ExpiresS) * time.Second; life > 0 {
		credentials.RenewAt = server.Now().Add(life - life/20)
	}
	return provider.Account{ID: body.UserID.String(), Credentials: credentials}, err
}

// renewer signs a user out only when it is sure that their token is at fault
// and not the app's secret, as that mistake would sign out everyone.
func (c *Client) renewer(server provider.Server) provider.Renewer {
	return func(ctx context.Context, current provider.Credentials) (provider.Credentials, error) {
		held, err := tokensOf(current)
		if err != nil {
			return provider.Credentials{}, err
		}
		account, err := c.requestToken(ctx, server, call{}.with("grant_type", "refresh_token", "refresh_token", held.Refresh))
		signedOut := provider.Failf(provider.SignedOut, "Withings no longer accepts Musette's access to this account.")
		switch refused := refusalOf(err); {
		case refused.blamesApp():
			err = badApp()
		case strings.Contains(refused.reason, "refresh_token"):
			err = signedOut
		case refused.unauthenticated():
			if err = c.Check(ctx, server); err == nil {
				err = signedOut
			}
		}
		// Without a pause, the next feed would at once repeat the refresh.
		if failure, ok := errors.AsType[*provider.Failure](err); ok && failure.Cause == provider.Outage {
			failure.RetryAfter = max(failure.RetryAfter, renewPause)
			err = failure
		}
		return account.Credentials, err
	}
}

// signed adds the client's id, one more argument, and the signature over both and the action.
func signed(server provider.Server, request call, name, value string) call {
	mac := hmac.New(sha256.New, []byte(server.App(ClientSecretField)))
	mac.Write([]byte(request.action + "," + server.App(ClientIDField) + "," + value))
	return request.with("client_id", server.App(ClientIDField), name, value, "signature", hex.EncodeToString(mac.Sum(nil)))
}

func (c *Client) nonce(ctx context.Context, server provider.Server) (string, error) {
	var body struct{ Nonce string }
	err := c.send(ctx, server, signed(server, call{path: "/v2/signature", action: "getnonce"}, "timestamp", decimal(server.Now().Unix())), &body)
	switch refused := refusalOf(err); {
	case strings.Contains(refused.reason, "timestamp"):
		return "", provider.Failf(provider.Outage, "Withings does not accept this server's time. Its admin must set its clock.")
	case refused.lasting() || refused.unauthenticated():
		return "", badApp()
	case err == nil && body.Nonce == "":
		return "", unreadable()
	}
	return body.Nonce, err
}

// Check asks for a nonce, which takes the app's id and secret and changes nothing.
func (c *Client) Check(ctx context.Context, server provider.Server) error {
	_, err := c.nonce(ctx, server)
	return err
}

// Revoke unlinks the user from the app, which frees their slot.
func (c *Client) Revoke(ctx context.Context, link provider.Link) error {
	nonce, err := c.nonce(ctx, link)
	if err != nil {
		return err
	}
	return c.send(ctx, link, signed(link, call{path: "/v2/oauth2", action: "revoke"}, "nonce", nonce).with("userid", link.Account()), nil)
}
