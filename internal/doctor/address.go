package doctor

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Reach says who can use an address.
type Reach int

// The reaches. Only PublicHTTPS serves chat apps, which call from their makers' clouds.
const (
	// Loopback is this computer, by either scheme.
	Loopback Reach = iota + 1
	// PlainHTTP is any other host without encryption.
	PlainHTTP
	// PrivateHTTPS is a name or a number that the internet cannot reach.
	PrivateHTTPS
	PublicHTTPS
)

// ReachOf judges an address by its spelling. It looks nothing up, so a public
// name that leads to a private network passes for public.
func ReachOf(address *url.URL) Reach {
	host := strings.ToLower(address.Hostname())
	ip, err := netip.ParseAddr(host)
	switch {
	case host == "localhost" || ip.IsLoopback():
		return Loopback
	case address.Scheme != "https":
		return PlainHTTP
	case err == nil && isPrivateIP(ip.Unmap()), err != nil && isPrivateName(strings.TrimSuffix(host, ".")):
		return PrivateHTTPS
	}
	return PublicHTTPS
}

func isPrivateIP(ip netip.Addr) bool {
	overlays := netip.MustParsePrefix("100.64.0.0/10")
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || overlays.Contains(ip)
}

func isPrivateName(host string) bool {
	dot := strings.LastIndex(host, ".")
	return dot < 0 || slices.Contains([]string{"arpa", "corp", "home", "internal", "lan", "local", "localdomain", "localhost", "test"}, host[dot+1:])
}

const (
	plainHTTPFinding = " is plain HTTP, so passwords, keys and health data cross the network unencrypted, and agents may refuse to sign in."
	httpsFix         = "Put a tunnel or a reverse proxy with HTTPS in front, and set MUSETTE_URL to its address. The page /start shows how."
)

func (i Installation) checkAddress() Report {
	const address, proxy subject = "Public address", "Proxy"
	if i.PublicURL == nil {
		return Report{address.skip("MUSETTE_URL or PORT is not valid")}
	}
	at := i.PublicURL.String()
	var report Report
	switch ReachOf(i.PublicURL) {
	case Loopback:
		return Report{address.warn(at+" serves agents on this computer only. Chat apps such as Claude and ChatGPT cannot reach it.", httpsFix)}
	case PlainHTTP:
		return Report{address.fail(at+plainHTTPFinding, httpsFix)}
	case PrivateHTTPS:
		report = Report{address.warn(at+" is on a private network. Chat apps such as Claude and ChatGPT cannot reach it.", httpsFix)}
	case PublicHTTPS:
		report = Report{address.ok(`%s has the form that chat apps need. It was not contacted; "musette doctor %[1]s" does that.`, at)}
	}
	// Musette speaks no TLS itself, so there is a proxy.
	if !i.TrustsProxy {
		return append(report, proxy.warn("No proxy is trusted, so all clients seem to come from one address and share its rate limits.",
			"Set MUSETTE_TRUSTED_PROXIES to the address of the proxy that provides HTTPS, such as 127.0.0.1."))
	}
	return append(report, proxy.ok("MUSETTE_TRUSTED_PROXIES is set."))
}
