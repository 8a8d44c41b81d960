// Package safehttptest is a made-up internet for tests of code that fetches
// through safehttp. Its only real connection goes to its own loopback server.
package safehttptest

import (
	"context"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"

	"github.com/musette/musette/internal/safehttp"
)

// PublicAddress is what a name resolves to unless Point says otherwise. Nothing is sent to it.
const PublicAddress = "93.184.215.14"

// Internet serves example.com and its subdomains over TLS.
type Internet struct {
	server *httptest.Server

	mu       sync.Mutex
	names    map[string][]netip.Addr
	handlers map[string]http.HandlerFunc
	dialed   []string
}

// New returns an internet on which every page is missing.
func New(t testing.TB) *Internet {
	i := &Internet{names: map[string][]netip.Addr{}, handlers: map[string]http.HandlerFunc{}}
	i.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.mu.Lock()
		handler, ok := i.handlers["https://"+r.Host+r.URL.RequestURI()]
		i.mu.Unlock()
		if !ok {
			handler = http.NotFound
		}
		handler(w, r)
	}))
	i.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	i.server.StartTLS()
	t.Cleanup(i.server.Close)
	return i
}

// Handle sets what answers at a URL.
func (i *Internet) Handle(url string, handler http.HandlerFunc) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.handlers[url] = handler
}

// Serve puts a fixed body at a URL.
func (i *Internet) Serve(url, body string) {
	i.Handle(url, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
}

// Point makes a name resolve to these addresses.
func (i *Internet) Point(host string, addresses ...string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.names[host] = []netip.Addr{}
	for _, address := range addresses {
		i.names[host] = append(i.names[host], netip.MustParseAddr(address))
	}
}

// Dialed lists the addresses that clients have asked to connect to.
func (i *Internet) Dialed() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.dialed)
}

// Client fetches from this internet. Whatever address it asks for, it is
// connected to the loopback server.
func (i *Internet) Client() *safehttp.Client {
	roots := x509.NewCertPool()
	roots.AddCert(i.server.Certificate())
	return safehttp.New(safehttp.Network{Resolve: i.resolve, Dial: i.dial, Roots: roots})
}

func (i *Internet) resolve(_ context.Context, host string) ([]netip.Addr, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if addrs, ok := i.names[host]; ok {
		return addrs, nil
	}
	return []netip.Addr{netip.MustParseAddr(PublicAddress)}, nil
}

func (i *Internet) dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	i.mu.Lock()
	i.dialed = append(i.dialed, address.String())
	i.mu.Unlock()
	return new(net.Dialer).DialContext(ctx, "tcp", i.server.Listener.Addr().String())
}
