package webtest

import (
	"context"
	"errors"
	"net"
	"net/netip"

	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/safehttp"
	"github.com/musette/musette/web"
)

func (s *Site) wireOAuth(config *web.Config) { config.OAuth = oauth.New(s.oauthConfig(*config)) }

// offlineFetcher reaches nothing.
func offlineFetcher() *safehttp.Client {
	offline := errors.New("the test site is offline")
	return safehttp.New(safehttp.Network{
		Resolve: func(context.Context, string) ([]netip.Addr, error) { return nil, offline },
		Dial:    func(context.Context, netip.AddrPort) (net.Conn, error) { return nil, offline },
	})
}

func (s *Site) oauthConfig(site web.Config) oauth.Config {
	config := oauth.Config{Store: s.Store, Accounts: site.Accounts, Keys: site.Keys, Now: site.Now, Fetcher: offlineFetcher()}
	if site.Issuer != nil {
		config.OtherIssuers = []string{site.Issuer.URL}
	}
	return config
}

// ConfigureOAuth replaces the authorization server, as a restart with other
// settings would. No request may be under way.
func (s *Site) ConfigureOAuth(change func(*oauth.Config)) {
	config := s.oauthConfig(s.Config)
	change(&config)
	s.OAuth = oauth.New(config)
}
