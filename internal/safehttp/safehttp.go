// Package safehttp fetches addresses that strangers chose. It reaches public
// HTTPS servers only, so that nobody can aim it at the server's own network.
package safehttp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"
)

const (
	// Timeout covers a whole fetch, from the name's look-up to the last byte.
	Timeout = 8 * time.Second
	// dialTimeout leaves time for a second address when the first is silent.
	dialTimeout    = 3 * time.Second
	maxHeaderBytes = 32 << 10
)

// The refusals of Get.
var (
	ErrNotHTTPS  = errors.New("the address is not a plain https:// one")
	ErrNotPublic = errors.New("the host is not on the public internet")
	ErrTooLarge  = errors.New("the reply is too large")
)

// Network is how a Client reaches the outside.
type Network struct {
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial is given only addresses that have passed the check.
	Dial func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
	// Roots are the trusted authorities; nil means the system's.
	Roots *x509.CertPool
}

// Internet is the real network.
func Internet() Network {
	return Network{
		Resolve: func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		},
		Dial: func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
			return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address.String())
		},
	}
}

// connect resolves the name once and dials the very addresses that it checked,
// so that a second answer cannot lead elsewhere.
func (n Network) connect(ctx context.Context, _, hostPort string) (net.Conn, error) {
	// The transport does not pass the request's deadline on to a dial.
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	host, portText, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, err
	}
	addrs, err := n.publicAddresses(ctx, host)
	if err != nil {
		return nil, err
	}
	failure := errors.New("the host cannot be reached")
	for _, addr := range addrs {
		conn, err := n.Dial(ctx, netip.AddrPortFrom(addr.Unmap(), uint16(port)))
		if err == nil {
			return conn, nil
		}
		failure = errors.Join(failure, err)
	}
	return nil, failure
}

func (n Network) publicAddresses(ctx context.Context, host string) ([]netip.Addr, error) {
	literal, err := netip.ParseAddr(host)
	addrs := []netip.Addr{literal}
	if err != nil {
		if addrs, err = n.Resolve(ctx, host); err != nil {
			return nil, err
		}
	}
	for _, addr := range addrs {
		if !isPublic(addr) {
			return nil, ErrNotPublic
		}
	}
	return addrs, nil
}

// Client fetches without proxy, cookies or redirects. It is safe for concurrent use.
type Client struct {
	transport *http.Transport
}

// New returns a client on a network.
func New(network Network) *Client {
	return &Client{&http.Transport{
		DialContext:            network.connect,
		TLSClientConfig:        &tls.Config{RootCAs: network.Roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    Timeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		DisableKeepAlives:      true,
	}}
}

// Reply is a server's answer, of any status. A redirect is not followed.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Get fetches a JSON document of up to maxBytes, counted after decompression.
func (c *Client) Get(ctx context.Context, address string, maxBytes int64) (Reply, error) {
	return c.get(ctx, address, "application/json", maxBytes)
}

// GetPage is Get for a web page.
func (c *Client) GetPage(ctx context.Context, address string, maxBytes int64) (Reply, error) {
	return c.get(ctx, address, "text/html, text/plain;q=0.9", maxBytes)
}

func (c *Client) get(ctx context.Context, address, accept string, maxBytes int64) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Scheme != "https" || request.URL.Hostname() == "" || request.URL.User != nil {
		return Reply{}, ErrNotHTTPS
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("User-Agent", "Musette")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	// A server may answer our hanging up by ending its reply, which then looks whole.
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Reply{}, err
	}
	if int64(len(body)) > maxBytes {
		return Reply{}, ErrTooLarge
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}
