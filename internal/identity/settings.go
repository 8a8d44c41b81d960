// Package identity finds out who someone is from others: from a sign-in
// provider at the end of a browser's trip, or from a token of the outside
// issuer. What that proof opens is for package account to decide.
package identity

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Settings are the environment variables that docs/sign-in.md explains. Each
// provider is on when its own are set.
type Settings struct {
	GoogleClientID     string `env:"MUSETTE_GOOGLE_CLIENT_ID"`
	GoogleClientSecret string `env:"MUSETTE_GOOGLE_CLIENT_SECRET"`

	GitHubClientID     string `env:"MUSETTE_GITHUB_CLIENT_ID"`
	GitHubClientSecret string `env:"MUSETTE_GITHUB_CLIENT_SECRET"`

	AppleClientID   string `env:"MUSETTE_APPLE_CLIENT_ID"`
	AppleTeamID     string `env:"MUSETTE_APPLE_TEAM_ID"`
	AppleKeyID      string `env:"MUSETTE_APPLE_KEY_ID"`
	ApplePrivateKey string `env:"MUSETTE_APPLE_PRIVATE_KEY"`

	OIDCIssuer       string `env:"MUSETTE_OIDC_ISSUER"`
	OIDCClientID     string `env:"MUSETTE_OIDC_CLIENT_ID"`
	OIDCClientSecret string `env:"MUSETTE_OIDC_CLIENT_SECRET"`
	OIDCName         string `env:"MUSETTE_OIDC_NAME"`

	JWTIssuer   string `env:"MUSETTE_JWT_ISSUER"`
	JWTAudience string `env:"MUSETTE_JWT_AUDIENCE"`
	JWTKeysURL  string `env:"MUSETTE_JWT_JWKS_URL"`
}

// Env is what providers and the outside issuer run on.
type Env struct {
	// Transport carries every request to them; http.DefaultTransport when nil.
	Transport http.RoundTripper
	Now       func() time.Time
	Log       *slog.Logger
}

// configured reports whether all of a provider's required settings are there,
// by the rest of their names. Some without the others is an error, and so is an
// optional one alone.
func configured(prefix string, required map[string]string, optional ...string) (bool, error) {
	var missing []string
	for name, value := range required {
		if strings.TrimSpace(value) == "" {
			missing = append(missing, prefix+name)
		}
	}
	if len(missing) == 0 || len(missing) == len(required) && cmp.Or(optional...) == "" {
		return len(missing) == 0, nil
	}
	slices.Sort(missing)
	return false, fmt.Errorf("some %s settings are set but not all; set %s too, or unset the others", prefix+"*", strings.Join(missing, " and "))
}

// checkURL refuses an address where someone on the way could swap keys or read secrets.
func checkURL(address string) error {
	if parsed, err := url.Parse(address); err == nil && parsed.Hostname() != "" && parsed.User == nil && parsed.Fragment == "" {
		ip, ipErr := netip.ParseAddr(parsed.Hostname())
		if parsed.Scheme == "https" || parsed.Scheme == "http" && (parsed.Hostname() == "localhost" || ipErr == nil && ip.IsLoopback()) {
			return nil
		}
	}
	return errors.New("must be an https:// address, or an http:// one on localhost")
}

// nameOf is what to call an issuer that has no name of its own.
func nameOf(issuer string) string {
	parsed, err := url.Parse(issuer)
	if err != nil {
		return issuer
	}
	return cmp.Or(parsed.Hostname(), issuer)
}
