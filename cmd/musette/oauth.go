package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/safehttp"
	"github.com/musette/musette/web"
)

// oauthSettings are the environment variables that docs/oauth.md explains.
type oauthSettings struct {
	AccessTTL    string `env:"MUSETTE_OAUTH_ACCESS_TTL" envDefault:"1h"`
	AdvertiseIss string `env:"MUSETTE_OAUTH_ADVERTISE_ISS" envDefault:"true"`
}

// config has only the fields that the settings decide.
func (s oauthSettings) config() (oauth.Config, error) {
	ttl, err := time.ParseDuration(s.AccessTTL)
	if err != nil || ttl < time.Second || ttl > 24*time.Hour {
		return oauth.Config{}, fmt.Errorf("MUSETTE_OAUTH_ACCESS_TTL is %q; set it to a duration from 1s to 24h, such as 30m", s.AccessTTL)
	}
	advertise, err := strconv.ParseBool(s.AdvertiseIss)
	if err != nil {
		return oauth.Config{}, fmt.Errorf("MUSETTE_OAUTH_ADVERTISE_ISS is %q; set it to true or false", s.AdvertiseIss)
	}
	return oauth.Config{AccessTTL: ttl, HideIss: !advertise}, nil
}

func (a *app) wireOAuth(site *web.Config) error {
	settings, err := parse[oauthSettings](a.env)
	if err != nil {
		return err
	}
	config, err := settings.config()
	if err != nil {
		return err
	}
	config.Store, config.Accounts, config.Keys, config.Now = a.db, a.accounts, a.keys, a.now
	config.Fetcher = safehttp.New(a.network)
	if site.Issuer != nil {
		config.OtherIssuers = []string{site.Issuer.URL}
	}
	site.OAuth = oauth.New(config)
	a.queue.Every(time.Minute, "wipe_refresh_successors", site.OAuth.WipeSuccessors)
	a.queue.Every(time.Hour, "prune_oauth", site.OAuth.Prune)
	return nil
}
