// Package garmin is the client of Garmin Connect's private app API.
// docs/providers/garmin.md says what it reads and what is unconfirmed.
package garmin

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	vendor = "Garmin"
	// The two regions have separate user databases.
	worldwide = "garmin.com"
	china     = "garmin.cn"

	clientIDField = "client_id"
)

// Config says where Garmin is and how fast to ask it.
type Config struct {
	// BaseURL has "{host}" in place of a name such as sso.garmin.com.
	BaseURL        string
	Gap, SignInGap time.Duration
}

// Live is the real Garmin, which publishes no rate limit.
func Live() Config {
	return Config{BaseURL: "https://{host}", Gap: 500 * time.Millisecond, SignInGap: 30 * time.Second}
}

// Client is the provider.
type Client struct{ config Config }

// New returns a Client.
func New(config Config) *Client { return &Client{config} }

func (c *Client) address(service, domain, path string) string {
	return strings.Replace(c.config.BaseURL, "{host}", service+"."+domain, 1) + path
}

// Info implements provider.Provider.
func (c *Client) Info() provider.Info {
	return provider.Info{
		Name: fitness.ProviderGarmin, Title: vendor,
		Summary: "Activities with their original files, sleep, HRV, daily figures, weight, zones and records from Garmin Connect.",
		Notes: []string{
			"Garmin has no API for self-hosted apps, so Musette uses the private one of Garmin's phone app. That is reportedly against Garmin's terms, and can stop working at any time.",
			"Musette writes only the workouts that your coaching agent pushes, and removes only those. Your password is sent to Garmin once and is never stored.",
		},
		ByHand: "Garmin offers no known way to revoke this sign-in. Musette erases its tokens, which run out after about 30 days. Changing your Garmin password may end them sooner.",
		App: &provider.App{
			Steps: []string{"There is nothing to register. Change the client id only if Garmin has retired it, and sign-ins fail with a message that says so."},
			Fields: []provider.Field{{
				Name: clientIDField, Label: "Client id", Input: provider.Text, Hint: "That of Garmin's Android app.",
				Default: "GARMIN_CONNECT_MOBILE_ANDROID_DI_2025Q2", Env: "MUSETTE_GARMIN_CLIENT_ID",
			}},
		},
		Gap: c.config.Gap, SignInGap: c.config.SignInGap,
	}
}

// Revoke implements provider.Provider.
func (c *Client) Revoke(context.Context, provider.Link) error { return errors.ErrUnsupported }

// Check implements provider.Provider. It asks the API without a token, which
// Garmin refuses in one way and its firewall in another. Whether a sign-in
// would pass cannot be told without trying a password.
func (c *Client) Check(ctx context.Context, server provider.Server) error {
	reply, err := server.Do(ctx, provider.Request{Method: http.MethodGet, URL: c.address("connectapi", worldwide, profilePath), Header: appHeader()})
	switch {
	case err != nil:
		return err
	case reply.Status == http.StatusUnauthorized, reply.Status == http.StatusForbidden && json.Valid(reply.Body):
		return nil
	case turnedAway(reply):
		return provider.Failf(provider.Blocked, "Garmin refuses requests from this server's address.")
	case reply.Err(vendor) != nil:
		return reply.Err(vendor)
	}
	return unreadable()
}

// appHeader is what Garmin's Android app sends. Which of it is required is not known.
func appHeader() http.Header {
	return http.Header{
		"User-Agent":                  {"GCM-Android-5.23"},
		"X-Garmin-User-Agent":         {"com.garmin.android.apps.connectmobile/5.23; ; Google/sdk_gphone64_arm64/google; Android/33; Dalvik/2.1.0"},
		"X-Garmin-Paired-App-Version": {"10861"},
		"X-App-Ver":                   {"10861"},
		"X-Garmin-Client-Platform":    {"Android"},
		"X-Lang":                      {"en"},
		"X-Gcexperience":              {"GC5"},
		"Accept":                      {"application/json"},
	}
}

func unreadable() error {
	return provider.Failf(provider.Outage, "Garmin sent a reply that Musette cannot read.")
}
