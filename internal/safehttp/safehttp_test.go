package safehttp_test

import (
	"compress/gzip"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/safehttp"
	"github.com/musette/musette/internal/safehttp/safehttptest"
)

var errDialed = errors.New("the client tried to connect")

// unplugged resolves every name to addresses and connects to nothing.
func unplugged(addresses ...string) *safehttp.Client {
	return safehttp.New(safehttp.Network{
		Resolve: func(context.Context, string) (addrs []netip.Addr, _ error) {
			for _, address := range addresses {
				addrs = append(addrs, netip.MustParseAddr(address))
			}
			return addrs, nil
		},
		Dial: func(context.Context, netip.AddrPort) (net.Conn, error) { return nil, errDialed },
	})
}

func TestOnlyPublicAddressesReachTheDialer(t *testing.T) {
	const public = safehttptest.PublicAddress
	for want, addresses := range map[error]string{
		safehttp.ErrNotPublic: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255
			192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1
			100::1 2001::1 2001:db8::1 2002:a00:1::1 3fff::1 fc00::1 fd12::1 fe80::1 fec0::1 ff02::1 2606:2800::1%eth0`,
		errDialed: public + " ::ffff:" + public + " 64:ff9b::" + public + " 172.32.0.1 100.128.0.1 2606:2800::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			literal := "https://" + net.JoinHostPort(strings.Replace(address, "%", "%25", 1), "443") + "/c"
			for _, c := range []struct {
				url      string
				resolved []string
			}{
				{"https://example.com/c", []string{address}},
				{"https://example.com/c", []string{public, address}},
				{literal, []string{public}},
			} {
				if _, err := unplugged(c.resolved...).Get(t.Context(), c.url, 10); !errors.Is(err, want) {
					t.Errorf("%s resolving to %v: got %v, want %v", c.url, c.resolved, err, want)
				}
			}
		}
	}
}

func TestOnlyHTTPSIsFetched(t *testing.T) {
	for _, url := range []string{"http://example.com/c", "ftp://example.com/c", "https://user@example.com/c", "https:///c", "example.com", "https://exa mple.com"} {
		if _, err := unplugged(safehttptest.PublicAddress).Get(t.Context(), url, 10); !errors.Is(err, safehttp.ErrNotHTTPS) {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestTheCheckedAddressIsDialedWithoutProxyOrRedirect(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://proxy.example.com:3128")
	internet := safehttptest.New(t)
	internet.Serve("https://example.com/there", "{}")
	internet.Handle("https://example.com/here", http.RedirectHandler("/there", http.StatusFound).ServeHTTP)
	reply, err := internet.Client().Get(t.Context(), "https://example.com/here", 1000)
	if err != nil || reply.Status != http.StatusFound {
		t.Errorf("got %d, %v", reply.Status, err)
	}
	if diff := cmp.Diff([]string{safehttptest.PublicAddress + ":443"}, internet.Dialed()); diff != "" {
		t.Error(diff)
	}
	if _, err := internet.Client().Get(t.Context(), "https://example.org/there", 1000); err == nil {
		t.Error("a certificate for another name was accepted")
	}
}

func TestRepliesAreLimited(t *testing.T) {
	internet := safehttptest.New(t)
	internet.Serve("https://example.com/fits", strings.Repeat("x", 100))
	internet.Serve("https://example.com/large", strings.Repeat("x", 101))
	internet.Handle("https://example.com/packed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		_, _ = packer.Write(make([]byte, 10000))
		_ = packer.Close()
	})
	for path, want := range map[string]error{"fits": nil, "large": safehttp.ErrTooLarge, "packed": safehttp.ErrTooLarge} {
		if _, err := internet.Client().Get(t.Context(), "https://example.com/"+path, 100); !errors.Is(err, want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAReplyThatNeverEndsIsGivenUp(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for the time limit")
	}
	internet := safehttptest.New(t)
	internet.Handle("https://example.com/slow", func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if _, err := internet.Client().Get(t.Context(), "https://example.com/slow", 100); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestFreshnessFollowsTheHeaders(t *testing.T) {
	now := time.Date(2026, time.June, 15, 10, 0, 0, 0, time.UTC)
	later := now.Add(2 * time.Hour).Format(http.TimeFormat)
	for _, c := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{}, time.Hour},
		{http.Header{"Cache-Control": {"public, Max-Age=600"}, "Expires": {later}}, 10 * time.Minute},
		{http.Header{"Cache-Control": {"max-age=600"}, "Age": {"540"}}, time.Minute},
		{http.Header{"Cache-Control": {"max-age=600", "no-store"}}, 0},
		{http.Header{"Cache-Control": {"max-age=soon"}}, 0},
		{http.Header{"Expires": {later}}, 2 * time.Hour},
		{http.Header{"Expires": {"0"}}, 0},
	} {
		if got := (safehttp.Reply{Header: c.header}).FreshFor(now, time.Hour); got != c.want {
			t.Errorf("%v: got %v, want %v", c.header, got, c.want)
		}
	}
}
