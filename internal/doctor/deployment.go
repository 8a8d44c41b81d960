package doctor

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/oauth"
)

// maxReply is the most that is read of a reply, in bytes.
const maxReply = 1 << 20

// Deployment is a running Musette, as an agent meets it.
type Deployment struct {
	// URL comes from ParseURL.
	URL *url.URL
	// Key is optional. It is used for one tool call.
	Key string
	// Version is how the doctor introduces itself over MCP.
	Version   string
	Transport http.RoundTripper
}

// ParseURL reads the address of a server or of its /mcp. Its error does not
// repeat the text, which may hold a secret.
func ParseURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || address.User != nil ||
		address.RawQuery != "" || strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), oauth.ResourcePath) != "" {
		return nil, fitness.Errorf(fitness.Invalid, "Give the server's address as a scheme and a host, such as https://musette.example.com.")
	}
	ownPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return &url.URL{Scheme: address.Scheme, Host: strings.TrimSuffix(address.Host, ownPort)}, nil
}

// Examine checks the deployment. It asks only the host of URL: it follows no
// redirect, and no address that a reply names.
func (d Deployment) Examine(ctx context.Context) Report {
	healthReply := d.get(ctx, "/healthz")
	health := d.checkHealth(healthReply)
	if healthReply.err != nil {
		return Report{health}
	}
	anonymous, page := d.askForTools(ctx, ""), d.get(ctx, "/start")
	// A mistyped address must not get the key.
	isMusette := health.Status == OK && anonymous.status == http.StatusUnauthorized
	return Report{
		health,
		d.checkHTTPS(page),
		d.checkRefusal(anonymous),
		d.checkResourceDiscovery(ctx),
		d.checkServerDiscovery(ctx),
		d.checkCall(ctx, isMusette),
		d.checkCaching(page, anonymous),
		d.checkContentPolicy(page),
		d.checkOrigin(ctx, anonymous),
	}
}

// reply is an answer to a request without a key, or why there was none.
type reply struct {
	path   string
	status int
	header http.Header
	body   []byte
	err    error
}

func (d Deployment) get(ctx context.Context, path string) reply {
	return d.send(ctx, http.MethodGet, path, http.Header{}, "")
}

func (d Deployment) askForTools(ctx context.Context, origin string) reply {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if origin != "" {
		header.Set("Origin", origin)
	}
	return d.send(ctx, http.MethodPost, oauth.ResourcePath, header, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
}

func (d Deployment) send(ctx context.Context, method, path string, header http.Header, body string) reply {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, d.at(path), strings.NewReader(body))
	if err != nil {
		return reply{path: path, err: err}
	}
	request.Header = header
	response, err := d.Transport.RoundTrip(request)
	if err != nil {
		return reply{path: path, err: err}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	return reply{path, response.StatusCode, response.Header, content, err}
}

func (d Deployment) at(path string) string { return d.URL.String() + path }

const passThroughFix = "Have the proxy pass every path to Musette unchanged, with no sign-in, redirect or bot check of its own."

func (d Deployment) addressFix() string {
	return "Set MUSETTE_URL to " + d.URL.String() + " on the server and restart it, or give agents the address that it has."
}

// unexpected explains a reply that lacks the wanted status.
func (d Deployment) unexpected(check subject, r reply) Check {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](r.err)
	_, badName := errors.AsType[*net.DNSError](r.err)
	noAnswer := fmt.Sprintf("%s gives no answer: %s.", d.at(r.path), fitness.CleanLine(fmt.Sprint(r.err), 200))
	switch {
	case badCertificate:
		return check.fail(noAnswer, "Give the proxy a current certificate for this name, from an authority that agents trust.")
	case badName:
		return check.fail(noAnswer, "Check the spelling of the name, and its DNS record.")
	case r.err != nil:
		return check.fail(noAnswer, "Start the server, and check the address, the firewall and the proxy or tunnel in front of it.")
	case isRedirect(r.status):
		// The rest of a sign-in page's address can hold a token.
		to, err := d.URL.Parse(r.header.Get("Location"))
		if err != nil {
			to = &url.URL{}
		}
		return check.fail(fmt.Sprintf("%s redirects to a page at %s.", r.path, quote(to.Scheme+"://"+to.Host)), "If that is the server's address, check that one. Otherwise: "+passThroughFix)
	case r.status == http.StatusForbidden && strings.Contains(string(r.body), "MUSETTE_URL"):
		return check.fail("The server does not know itself by this host name.", d.addressFix())
	case r.status >= http.StatusInternalServerError:
		return check.fail(fmt.Sprintf("%s answers %d.", r.path, r.status), `Check that Musette runs behind the proxy, read its log, and run "musette doctor" on its machine.`)
	}
	return check.fail(fmt.Sprintf("%s answers %d.", r.path, r.status), passThroughFix)
}

func isRedirect(status int) bool { return status/100 == 3 }

// quote makes a server's words safe for a terminal.
func quote(text string) string { return fmt.Sprintf("%q", fitness.CleanLine(text, 200)) }

func (d Deployment) checkHealth(r reply) Check {
	const check subject = "Health"
	var health struct{ Status string }
	_ = json.Unmarshal(r.body, &health) // anything else leaves Status empty
	switch {
	case health.Status == "unavailable":
		return check.fail("The server runs, but its database does not answer.", `Run "musette doctor" on the server's machine.`)
	case r.err != nil || r.status != http.StatusOK:
		return d.unexpected(check, r)
	case health.Status != "ok":
		return check.fail("Something other than Musette answers /healthz.", "Check the address. "+passThroughFix)
	}
	return check.ok("The server and its database answer.")
}

func (d Deployment) checkRefusal(r reply) Check {
	const check subject = "Refusal without a key"
	challenge := strings.Join(r.header.Values("WWW-Authenticate"), ", ")
	switch {
	case r.status/100 == 2:
		return check.fail("/mcp answers a request that has no key.", "Take the server off the network until you know why. Remove any Authorization header that the proxy adds, and any cache of /mcp.")
	case r.err != nil || r.status != http.StatusUnauthorized:
		return d.unexpected(check, r)
	case !strings.HasPrefix(strings.ToLower(challenge), "bearer ") || !strings.Contains(challenge, "resource_metadata="):
		return check.fail("The 401 of /mcp has no Bearer challenge that tells agents where to sign in.", "Have the proxy pass the WWW-Authenticate header on unchanged, and ask for no sign-in of its own.")
	case !strings.Contains(challenge, `resource_metadata="`+d.at(oauth.ResourceMetadataPath)):
		return check.fail("The 401 of /mcp sends agents to another address: "+quote(challenge)+".", d.addressFix())
	}
	return check.ok("/mcp answers 401 and says where to sign in.")
}

func (d Deployment) checkOrigin(ctx context.Context, anonymous reply) Check {
	const check subject = "Foreign origin"
	if anonymous.status == http.StatusForbidden {
		return check.skip("/mcp answers 403 whatever the origin")
	}
	switch r := d.askForTools(ctx, "https://elsewhere.invalid"); {
	case r.err != nil:
		return d.unexpected(check, r)
	case r.status != http.StatusForbidden:
		return check.fail(fmt.Sprintf("/mcp answers %d, not 403, to a page of another site.", r.status), "Have the proxy pass the Origin header on unchanged.")
	}
	return check.ok("/mcp refuses pages of other sites.")
}
