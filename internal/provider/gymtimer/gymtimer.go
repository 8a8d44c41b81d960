// Package gymtimer reads and writes the data of the GymTimer app, which mirrors
// its store into each user's private CloudKit database.
package gymtimer

import (
	"context"
	"errors"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// The fields of the App, and the one option of a connection.
const (
	ContainerField   = "container"
	EnvironmentField = "environment"
	APITokenField    = "api_token"
	UnitOption       = "weight_unit"
)

const vendor = "iCloud"

// Config says where CloudKit is.
type Config struct {
	// BaseURL has no final slash.
	BaseURL string
	// AssetDomain is the host that photos may be sent to, or a domain above it.
	AssetDomain string
	// Gap is the time between two requests.
	Gap time.Duration
}

// Live is Apple's own service.
func Live() Config {
	return Config{BaseURL: "https://api.apple-cloudkit.com", AssetDomain: "icloud-content.com", Gap: 100 * time.Millisecond}
}

// Client is the provider.
type Client struct{ config Config }

// New makes the provider.
func New(config Config) *Client { return &Client{config} }

// Info implements provider.Provider.
func (c *Client) Info() provider.Info {
	unit := unitField()
	unit.Default = string(kilograms)
	unit.Hint = "GymTimer stores weights without a unit. Changing this converts your whole history again, and changes nothing in the app."
	return provider.Info{
		Name: fitness.ProviderGymTimer, Title: "Apple iCloud (GymTimer)",
		Summary: "Workouts, exercises, templates and the nutrition plan of the GymTimer app. Agents that may write can change the last three.",
		Notes: []string{
			"This connects the GymTimer app only. Apple Health is not in iCloud where Musette could read it: import its export, or send it with Health Auto Export.",
			`Tick "Keep me signed in" on Apple's page. The sign-in then lasts about two weeks rather than 30 minutes, and Musette tells you before it runs out.`,
			"With Advanced Data Protection turned on, Apple may not let you sign in here.",
		},
		ByHand: "Apple has no way to end this sign-in from here. Musette erases its copy, and the sign-in runs out by itself.",
		App: &provider.App{
			Steps: []string{
				"Ask GymTimer's developer for the CloudKit API token of the app's container. Nobody else can issue one.",
				"If that token redirects to {callback}, users come back here by themselves after signing in. Otherwise they paste the address that Apple sends them to.",
			},
			Fields: []provider.Field{
				{Name: ContainerField, Label: "Container", Input: provider.Text, Default: "iCloud.com.elkno.gymtimer.gymtimer", Env: "MUSETTE_GYMTIMER_CONTAINER"},
				{
					Name: EnvironmentField, Label: "Environment", Input: provider.Choice, Default: "production", Env: "MUSETTE_GYMTIMER_ENVIRONMENT",
					Choices: []provider.Option{{Value: "production", Label: "Production (App Store, TestFlight)"}, {Value: "development", Label: "Development (Xcode builds)"}},
				},
				{Name: APITokenField, Label: "API token", Hint: "Each environment may have its own.", Input: provider.Paste, Env: "MUSETTE_GYMTIMER_API_TOKEN"},
			},
			Missing: "This server has no API token for GymTimer yet. Ask its admin, who can get one from GymTimer's developer. Until then you can import a log from Strong or Hevy.",
		},
		Options: []provider.Field{unit},
		Gap:     c.config.Gap,
	}
}

// Feeds implements provider.Provider. Records have no index by date, so there is
// one feed, without dates.
func (c *Client) Feeds() []provider.Feed {
	return []provider.Feed{{Name: "records", Label: "workouts and plans", Read: c.read}}
}

// Oldest implements provider.Provider. The first read brings the whole history.
func (*Client) Oldest(_ context.Context, link provider.Link) (fitness.Date, error) {
	return fitness.DateOf(link.Now().In(link.Zone())), nil
}

// Revoke implements provider.Provider.
func (*Client) Revoke(context.Context, provider.Link) error { return errors.ErrUnsupported }

// Check implements provider.Provider.
func (c *Client) Check(ctx context.Context, server provider.Server) error {
	_, err := c.signInAddress(ctx, server)
	return err
}

// unit is what the athlete's weights mean.
type unit string

const (
	kilograms unit = "kg"
	pounds    unit = "lb"

	poundKg = 0.45359237
)

func unitField() provider.Field {
	return provider.Field{
		Name: UnitOption, Label: "The weights that you type into GymTimer are in", Input: provider.Choice,
		Choices: []provider.Option{{Value: string(kilograms), Label: "Kilograms"}, {Value: string(pounds), Label: "Pounds"}},
	}
}

func (u unit) toKg(weight *float64) *float64 {
	if weight == nil || u != pounds {
		return weight
	}
	return new(*weight * poundKg)
}

// fromKg rounds pounds to 0.05, so that 135 lb, shown as 61.23 kg, goes back as 135.
func (u unit) fromKg(kg *float64) *float64 {
	if kg == nil || u != pounds {
		return kg
	}
	return new(fitness.Round(*kg/poundKg*20, 0) / 20)
}
