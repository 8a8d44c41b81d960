package web

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
)

// checkHost refuses a request for any name but the public one, which stops DNS
// rebinding. Loopback names pass too: a proxy on this host may rewrite Host.
// Ports are ignored, since proxies drop and change them.
func (s *Server) checkHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		name := askedHost(c).Hostname()
		if isProbe(c) || strings.EqualFold(name, s.PublicURL.Hostname()) || isLoopback(name) {
			return next(c)
		}
		// Plain text, because the stylesheet would be refused as well.
		return c.String(http.StatusForbidden, "This Musette server does not answer to that host name.\n"+
			"If you run it, set MUSETTE_URL to the address that people use, such as https://musette.example.com, and restart it.\n")
	}
}

// baseURL is the address to put in links and set-up snippets, without a final
// slash. It is the public URL, except that a plain local one is spelled as it
// was asked for: cookies do not pass between localhost and 127.0.0.1.
func (s *Server) baseURL(c echo.Context) string {
	asked := askedHost(c)
	if s.secure() || !isLoopback(s.PublicURL.Hostname()) || !isLoopback(asked.Hostname()) {
		return s.publicOrigin()
	}
	if _, err := strconv.ParseUint(asked.Port(), 10, 16); err != nil {
		return s.publicOrigin()
	}
	return "http://" + net.JoinHostPort(strings.ToLower(asked.Hostname()), asked.Port())
}

func (s *Server) publicOrigin() string { return s.PublicURL.Scheme + "://" + s.PublicURL.Host }

// secure reports whether people reach the site over HTTPS.
func (s *Server) secure() bool { return s.PublicURL.Scheme == "https" }

func askedHost(c echo.Context) *url.URL { return &url.URL{Host: c.Request().Host} }

func isLoopback(name string) bool {
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback() && address.Zone() == ""
}

// clientIP believes X-Forwarded-For only as far as trusted proxies wrote it.
func clientIP(trusted []netip.Prefix) echo.IPExtractor {
	options := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, prefix := range trusted {
		options = append(options, echo.TrustIPRange(&net.IPNet{
			IP:   prefix.Masked().Addr().AsSlice(),
			Mask: net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()),
		}))
	}
	return echo.ExtractIPFromXFFHeader(options...)
}
