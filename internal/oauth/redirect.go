package oauth

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// cursorCallback is the one address with an app's own scheme that is taken:
	// Cursor registers it beside its others, and fails if any is refused.
	cursorCallback = "cursor://anysphere.cursor-mcp/oauth/callback"
	maxAddress     = 1000
)

var (
	// addressText has no fragment, nothing that browsers and Go read differently,
	// and nothing that escapes a shell's quotes when a user pastes it.
	addressText = regexp.MustCompile(`^[A-Za-z0-9._~:/?\[\]@!&()+,;=%-]+$`)
	// hostText is ASCII, so that a host shown to the user cannot pass for another.
	hostText = regexp.MustCompile(`^([A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?$`)
	// numericHost ends in a number, which makes a browser read it as an IPv4 address.
	numericHost = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[0-9a-f]*)\.?$`)
)

// parseAddress reads an absolute address without user or fragment. It is nil for any other text.
func parseAddress(text string) *url.URL {
	if len(text) > maxAddress || !addressText.MatchString(text) {
		return nil
	}
	address, err := url.Parse(text)
	if err != nil || address.User != nil || !hostText.MatchString(address.Host) {
		return nil
	}
	if _, err := strconv.ParseUint(address.Port(), 10, 16); err != nil && address.Port() != "" {
		return nil
	}
	return address
}

func isHTTPS(text string) bool {
	address := parseAddress(text)
	return address != nil && address.Scheme == "https"
}

// isLoopback reports whether address is plain HTTP to the computer that opens it.
func isLoopback(address *url.URL) bool {
	return address != nil && address.Scheme == "http" && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname())
}

func isAllowedRedirect(text string) bool {
	address := parseAddress(text)
	if address == nil || hidesIP(address.Hostname()) || hasReplyParameter(address.RawQuery) {
		return false
	}
	return text == cursorCallback || address.Scheme == "https" || isLoopback(address)
}

// hidesIP reports whether host is an IP address in a spelling that a user
// would not know for one, such as 2130706433.
func hidesIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err != nil && numericHost.MatchString(host)
}

// hasReplyParameter reports whether a query holds a name that the reply adds,
// so that the client could read the wrong one. Some also split at semicolons.
func hasReplyParameter(query string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(query, func(r rune) bool { return r == '&' || r == ';' }), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"code", "state", "iss", "error"}, unescaped(name))
	})
}

// redirectMatches compares exactly, but for the port on loopback, which an app
// learns only when it starts to listen (RFC 8252).
func redirectMatches(registered, asked string) bool {
	a, b := parseAddress(registered), parseAddress(asked)
	if isLoopback(a) && isLoopback(b) {
		return a.Hostname() == b.Hostname() && a.RequestURI() == b.RequestURI()
	}
	return registered == asked
}

// withQuery adds to a redirect address and leaves its own query as it is.
func withQuery(address string, values url.Values) string {
	if strings.Contains(address, "?") {
		return address + "&" + values.Encode()
	}
	return address + "?" + values.Encode()
}
