// Package tymewear is the client of Tyme Wear's private API. Nothing about that
// API is promised, so replies are read leniently. docs/providers/tymewear.md
// lists the forms that are accepted.
package tymewear

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const vendor = "Tyme Wear"

// The kinds of item.
const (
	// KindRow is an activity's row in the list, an Object, and KindActivity the
	// rest of it, an Activity. They are apart so that a pin costs no download.
	KindRow      = "row"
	KindActivity = "activity"
	// KindProfile has one item, a Profile, under ProfileID.
	KindProfile = "profile"
	ProfileID   = "profile"
	// KindZones has a Zones for each day on which those of a sport changed.
	KindZones = "zones"
)

// Config says where Tyme Wear is. The addresses have no final slash.
type Config struct {
	APIURL string
	// FilesURL is the only host that a signed link may lead to.
	FilesURL string
	// Gap is the time between two requests, and SignInGap that between sign-ins.
	Gap, SignInGap time.Duration
}

// Live is the real service.
func Live() Config {
	return Config{
		APIURL: "https://api.tymewear.com", FilesURL: "https://tymewear-production-files.s3.amazonaws.com",
		Gap: 150 * time.Millisecond, SignInGap: 2 * time.Second,
	}
}

// Client is the provider.
type Client struct{ config Config }

// New makes the client.
func New(config Config) *Client { return &Client{config} }

// Info describes the provider.
func (c *Client) Info() provider.Info {
	return provider.Info{
		Name: fitness.ProviderTymeWear, Title: vendor,
		Summary: "Breathing in your workouts, threshold tests and ventilation zones.",
		Notes: []string{
			"Musette keeps your Tyme Wear password, encrypted. Tyme Wear has no way to let an app in without it, and its sessions run out, " +
				"so Musette signs in again by itself. Choose a password that you use nowhere else. Disconnecting erases it.",
			"This uses the private API behind Tyme Wear's dashboard, which may change without notice.",
		},
		ByHand: "To be sure that no session of Musette's stays open, change your Tyme Wear password.",
		Gap:    c.config.Gap, SignInGap: c.config.SignInGap,
	}
}

// Feeds lists what is synced.
func (c *Client) Feeds() []provider.Feed {
	return []provider.Feed{
		{Name: "profile", Label: "thresholds and zones", Read: func(ctx context.Context, link provider.Link, sink provider.Sink, _ provider.Window) error {
			return c.ReadProfile(ctx, link, sink)
		}},
		{Name: "activities", Label: "activities", Days: 180, Trailing: 30, Read: c.readActivities, Lists: []string{KindRow, KindActivity}, Gone: c.gone},
	}
}

// Revoke is not possible: Tyme Wear has no known way to end a session.
func (c *Client) Revoke(context.Context, provider.Link) error { return errors.ErrUnsupported }

// Check expects to be refused a profile, by the API and not by a proxy before it.
func (c *Client) Check(ctx context.Context, server provider.Server) error {
	reply, err := c.send(ctx, server, session{}, Request{Route: GetProfile})
	switch {
	case err != nil:
		return err
	case reply.Status == http.StatusUnauthorized, reply.Status == http.StatusForbidden && !IsPage(reply):
		return nil
	case reply.Status/100 == 2:
		return unreadable()
	}
	return reply.Err(vendor)
}

func unreadable() error {
	return provider.Failf(provider.Outage, "%s sent a reply that Musette cannot read.", vendor)
}
