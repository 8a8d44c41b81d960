package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// settings are the environment variables; docs/settings.md explains them.
// Those that need reading are text here, so that a refusal can name its fix.
type settings struct {
	Port           string   `env:"PORT" envDefault:"8080"`
	URL            string   `env:"MUSETTE_URL"`
	Host           string   `env:"MUSETTE_HOST"`
	DataDir        string   `env:"MUSETTE_DATA_DIR"`
	DatabaseURL    string   `env:"DATABASE_URL"`
	SecretKey      string   `env:"MUSETTE_SECRET_KEY"`
	OldSecretKeys  []string `env:"MUSETTE_OLD_SECRET_KEYS"`
	TrustedProxies []string `env:"MUSETTE_TRUSTED_PROXIES"`
	MetricsAddress string   `env:"MUSETTE_METRICS_ADDRESS"`
	DrainDelay     string   `env:"MUSETTE_DRAIN_DELAY" envDefault:"0s"`
	MCPKey         string   `env:"MUSETTE_MCP_KEY"`
	LogLevel       string   `env:"MUSETTE_LOG_LEVEL" envDefault:"info"`
	LogFormat      string   `env:"MUSETTE_LOG_FORMAT" envDefault:"text"`
}

// publicURL is the address that people use.
func (s settings) publicURL() (*url.URL, error) {
	if !isPort(s.Port) {
		return nil, fmt.Errorf("PORT is %q; set it to a number from 1 to 65535", s.Port)
	}
	address, err := url.Parse(cmp.Or(strings.TrimSpace(s.URL), "http://localhost:"+s.Port))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
		address.User != nil || strings.Trim(address.Path, "/") != "" || address.RawQuery != "" || address.Fragment != "" {
		return nil, errors.New("MUSETTE_URL must be a scheme and a host with no path, such as https://musette.example.com")
	}
	// Browsers spell an origin in lower case and without the scheme's own port.
	host := strings.TrimSuffix(strings.ToLower(address.Host), map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
	return &url.URL{Scheme: address.Scheme, Host: host}, nil
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port != 0
}

func isLocal(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return address.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

func (s settings) trustedProxies() ([]netip.Prefix, error) {
	var prefixes []netip.Prefix
	for _, text := range s.TrustedProxies {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if ip, ipErr := netip.ParseAddr(text); ipErr == nil {
			prefix, err = ip.Prefix(ip.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("MUSETTE_TRUSTED_PROXIES has %q; list addresses or ranges with commas, such as 127.0.0.1,10.0.0.0/8", text)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

// metricsAddress is empty while metrics are off.
func (s settings) metricsAddress() (string, error) {
	_, port, _ := net.SplitHostPort(s.MetricsAddress)
	if s.MetricsAddress != "" && !isPort(port) {
		return "", fmt.Errorf("MUSETTE_METRICS_ADDRESS is %q; set it to an interface and a port, such as 127.0.0.1:9464", s.MetricsAddress)
	}
	return s.MetricsAddress, nil
}

func (s settings) drainDelay() (time.Duration, error) {
	delay, err := time.ParseDuration(s.DrainDelay)
	if err != nil || delay < 0 {
		return 0, fmt.Errorf("MUSETTE_DRAIN_DELAY is %q; set it to a time with its unit, such as 5s", s.DrainDelay)
	}
	return delay, nil
}

func (s settings) logger(to io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(s.LogLevel)) != nil {
		return nil, fmt.Errorf("MUSETTE_LOG_LEVEL is %q; set it to debug, info, warn or error", s.LogLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch s.LogFormat {
	case "text":
		return slog.New(slog.NewTextHandler(to, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(to, options)), nil
	}
	return nil, fmt.Errorf("MUSETTE_LOG_FORMAT is %q; set it to text or json", s.LogFormat)
}

func readSettings(from environment) (settings, error) {
	s, err := parse[settings](from)
	if err == nil && s.DataDir == "" && s.DatabaseURL == "" {
		if s.DataDir, err = userDataDir(); err != nil {
			return s, fmt.Errorf("there is no home folder for the data; set MUSETTE_DATA_DIR or DATABASE_URL: %w", err)
		}
		s.DataDir = filepath.Join(s.DataDir, "musette")
	}
	return s, err
}

// userDataDir is where each system wants an application's data.
func userDataDir() (string, error) {
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case runtime.GOOS == "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case runtime.GOOS == "darwin":
		return os.UserConfigDir()
	case filepath.IsAbs(xdg):
		return xdg, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
