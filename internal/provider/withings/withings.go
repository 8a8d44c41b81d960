// Package withings is the client of Withings' public API.
package withings

import (
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const vendor = "Withings"

// The App fields, beside provider.SlotsField.
const (
	ClientIDField     = "client_id"
	ClientSecretField = "client_secret"
)

// Config says where Withings is, and how fast to ask it.
type Config struct {
	// AccountURL serves the authorise page and APIURL the rest. Neither ends in a slash.
	AccountURL, APIURL string
	// Gap is the time between two requests.
	Gap time.Duration
}

// Live is the real service. Its pace leaves 20 of the app's 120 requests a
// minute for signing in.
func Live() Config {
	return Config{AccountURL: "https://account.withings.com", APIURL: "https://wbsapi.withings.net", Gap: 600 * time.Millisecond}
}

// Client is a provider.Provider.
type Client struct{ config Config }

// New returns the client.
func New(config Config) *Client { return &Client{config: config} }

// Info describes the provider.
func (c *Client) Info() provider.Info {
	const export = "You can bring your data in without it: download your export in Withings' settings, and upload the zip on the Import page."
	return provider.Info{
		Name: fitness.ProviderWithings, Title: vendor,
		Summary: "Weight, body composition, blood pressure, sleep, steps, workouts and ECGs from Withings' scales, watches and monitors.",
		Notes: []string{
			"You sign in at Withings, so Musette never sees your password. It only reads.",
			"Withings may ask for a Withings+ membership if your account was made after 12 October 2026, and may withhold ECGs, HRV and sleep scores from an app on its free plan.",
		},
		ByHand: "In the Withings app or on its website, open your settings and remove this app from the connected partner apps.",
		Gap:    c.config.Gap,
		App: &provider.App{
			Steps: []string{
				"Sign in at developer.withings.com/dashboard and create an application for the Public API.",
				"Register {callback} as its callback address. Withings asks for HTTPS on a public name, on port 80 or 443.",
				"Copy the application's client id and secret into the fields here.",
				"The free plan allows 10 connected users. Raise the slots only once Withings has granted more. Everyone else can upload their Withings export.",
				"On the free plan, Withings accounts made after 12 October 2026 need a Withings+ membership, and Withings may withhold ECGs, HRV, sleep scores, SpO2, VO2max, vascular age and body segments.",
			},
			Fields: []provider.Field{
				{Name: ClientIDField, Label: "Client id", Input: provider.Text, Env: "MUSETTE_WITHINGS_CLIENT_ID"},
				{Name: ClientSecretField, Label: "Client secret", Input: provider.Password, Env: "MUSETTE_WITHINGS_CLIENT_SECRET"},
				{Name: provider.SlotsField, Label: "User slots", Hint: "How many users your Withings plan allows.", Input: provider.Count, Default: "10", Env: "MUSETTE_WITHINGS_SLOTS"},
			},
			Missing: "Connecting needs this server to be registered with Withings, which its admin can do. " + export,
			Full:    "All user slots of this server's Withings plan are taken, so no connection can be added until the admin gets more. " + export,
		},
	}
}
