package web_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/static"
	"github.com/musette/musette/web"
	"github.com/musette/musette/web/webtest"
)

// publicAt gives the site another public URL. Requests still go to its listener.
func publicAt(scheme, host string) func(*web.Config) {
	return func(c *web.Config) { c.PublicURL = &url.URL{Scheme: scheme, Host: host} }
}

func TestHealth(t *testing.T) {
	t.Parallel()
	site := webtest.StartIdle(t, ingest.DefaultLimits())
	if page := site.Visitor().Get("/healthz").Want(http.StatusOK); page.Body != `{"status":"ok"}` || page.Header.Get("Set-Cookie") != "" {
		t.Errorf("got %q with %v", page.Body, page.Header)
	}
	check(t, site.Store.Close())
	site.Visitor().Get("/healthz").Want(http.StatusServiceUnavailable).WantNone("closed")
}

func TestHeaders(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	for _, path := range []string{"/signin", "/nowhere", "/healthz", "/api/nowhere", "/static/site.0123456789ab.css"} {
		header := site.Visitor().Get(path).Header
		for name, want := range map[string]string{
			"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff", "Strict-Transport-Security": "",
		} {
			if got := header.Get(name); got != want {
				t.Errorf("%s: %s is %q, want %q", path, name, got, want)
			}
		}
		policy := header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: the policy is %q", path, policy)
		}
	}
	asset := site.Visitor().Get(static.URL("site.js")).Want(http.StatusOK)
	if !strings.Contains(asset.Header.Get("Cache-Control"), "immutable") || !strings.HasPrefix(asset.Header.Get("Content-Type"), "text/javascript") {
		t.Errorf("the script has the headers %v", asset.Header)
	}
	site.Visitor().Get("/static/static.go").Want(http.StatusNotFound)
}

func TestCookieAndHSTSFollowTheScheme(t *testing.T) {
	t.Parallel()
	for scheme, secure := range map[string]bool{"http": false, "https": true} {
		header := webtest.Start(t, publicAt(scheme, "musette.example.com")).Visitor().Get("/signin").Header
		cookie := must(http.ParseSetCookie(header.Get("Set-Cookie")))(t)
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != secure || strings.HasPrefix(cookie.Name, "__Host-") != secure {
			t.Errorf("%s: the cookie is %s", scheme, cookie)
		}
		if (header.Get("Strict-Transport-Security") != "") != secure {
			t.Errorf("%s: HSTS is %q", scheme, header.Get("Strict-Transport-Security"))
		}
	}
}

func TestHostCheck(t *testing.T) {
	t.Parallel()
	client := webtest.Start(t, publicAt("https", "musette.example.com")).Visitor()
	for _, host := range []string{"musette.example.com", "Musette.Example.com:443", "localhost:8080", "127.0.0.1:8080", "[::1]:8080"} {
		client.Do(http.MethodGet, "/signin", http.Header{"Host": {host}}, nil).Want(http.StatusOK)
	}
	for _, host := range []string{"example.org", "musette.example.com.example.org", "localhost.example.org", "192.0.2.1:8080"} {
		header := http.Header{"Host": {host}, "X-Forwarded-Host": {"musette.example.com"}}
		client.Do(http.MethodGet, "/signin", header, nil).Want(http.StatusForbidden, "MUSETTE_URL")
		client.Do(http.MethodGet, "/healthz", header, nil).Want(http.StatusOK)
	}
}

func TestLinksUseThePublicAddress(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ public, asked, want string }{
		{"localhost:8080", "localhost:8080", "http://localhost:8080/mcp"},
		{"localhost:8080", "127.0.0.1:8080", "http://127.0.0.1:8080/mcp"},
		{"localhost:8080", "[::1]:8080", "http://[::1]:8080/mcp"},
		{"musette.example.com", "127.0.0.1:8080", "http://musette.example.com/mcp"},
		{"musette.example.com", "musette.example.com:666", "http://musette.example.com/mcp"},
	} {
		site := webtest.Start(t, publicAt("http", c.public))
		user := site.AddUser("athlete@example.com")
		grant, _ := createKey(t, site, user.User, "Key")
		header := http.Header{"Host": {c.asked}, "X-Forwarded-Host": {"example.org"}, "Cookie": {user.Cookies()[0].String()}}
		page := site.Visitor().Do(http.MethodGet, fmt.Sprint("/keys/", grant.ID), header, nil)
		if got := page.TextOf("#setup-url"); got != c.want {
			t.Errorf("public at %s and asked as %s: got %q, want %s", c.public, c.asked, got, c.want)
		}
	}
}

func TestClientAddressComesOnlyFromTrustedProxies(t *testing.T) {
	t.Parallel()
	for trusted, want := range map[string]string{"192.0.2.0/24": "127.0.0.1", "127.0.0.0/8": "198.51.100.7"} {
		site := webtest.Start(t, func(c *web.Config) { c.TrustedProxies = []netip.Prefix{netip.MustParsePrefix(trusted)} })
		site.AddOpenRoute("/address", func(c echo.Context) error { return c.String(http.StatusOK, c.RealIP()) })
		header := http.Header{"X-Forwarded-For": {"203.0.113.9, 198.51.100.7"}, "X-Real-Ip": {"203.0.113.9"}}
		if got := site.Visitor().Do(http.MethodGet, "/address", header, nil).Body; got != want {
			t.Errorf("trusting %s: the client is %s, want %s", trusted, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	fail := func(c echo.Context) error {
		switch code := c.Param("code"); code {
		case "plain":
			return errors.New("table users is locked")
		case "panic":
			panic("a resting pulse of 41")
		case "cancelled":
			return context.Canceled
		default:
			return fmt.Errorf("wrapped: %w", fitness.Errorf(fitness.Code(code), "Do <this> instead."))
		}
	}
	site.AddOpenRoute("/fail/:code", fail)
	site.AddOpenRoute("/api/fail/:code", fail)
	client := site.Visitor()
	for code, status := range map[fitness.Code]int{
		fitness.Invalid: 400, fitness.Unauthorized: 401, fitness.Forbidden: 403, fitness.NotFound: 404, fitness.Conflict: 409,
		fitness.TooLarge: 413, fitness.NoData: 422, fitness.RateLimited: 429, fitness.QuotaExceeded: 429, fitness.Unavailable: 503,
	} {
		client.Get("/fail/"+string(code)).Want(status, "Do <this> instead.")
		client.Get("/api/fail/"+string(code)).Want(status, `{"error":{"code":"`+string(code)+`","message":"Do `)
	}
	for _, kind := range []string{"plain", "panic", "cancelled"} {
		client.Get("/fail/"+kind).Want(http.StatusInternalServerError, "Something went wrong").WantNone("locked", "pulse")
		client.Get("/api/fail/"+kind).Want(http.StatusInternalServerError, `"code":"internal"`).WantNone("locked", "pulse")
	}
	client.Get("/api/nowhere").Want(http.StatusNotFound, `"code":"not_found"`)
	client.Get("/signout").Want(http.StatusMethodNotAllowed)
	site.AddUser("athlete@example.com").Get("/nowhere").Want(http.StatusNotFound, "nothing at this address", "Sign out")

	log := site.Logged()
	if !strings.Contains(log, "table users is locked") || !strings.Contains(log, "server_test.go") {
		t.Error("the log lacks an internal error's cause or a panic's stack")
	}
	if strings.Contains(log, "pulse") || strings.Contains(log, "instead") {
		t.Error("the log holds a panic's value or a message for the user")
	}
}

func TestBearerGate(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	site.AddKeyRoute("/api/whose")
	user := site.AddUser("athlete@example.com")
	grant, key := createKey(t, site, user.User, "Laptop")
	send := func(authorization string) *webtest.Page {
		// The client has a sign-in and puts the key in the query; neither counts.
		return user.Do(http.MethodPost, "/api/whose?access_token="+key, http.Header{"Authorization": {authorization}}, nil)
	}
	send("Bearer "+key).Want(http.StatusOK, "Laptop")
	send("bearer  "+key).Want(http.StatusOK, "Laptop")

	refused := func(authorization, challenge string) {
		t.Helper()
		page := send(authorization).Want(http.StatusUnauthorized, `"code":"unauthorized"`)
		if got := page.Header.Get("WWW-Authenticate"); got != challenge {
			t.Errorf("the challenge is %q, want %q", got, challenge)
		}
	}
	refused("", `Bearer realm="musette"`)
	refused("Basic "+key, `Bearer realm="musette"`)
	refused("Bearer "+key+"x", `Bearer realm="musette", error="invalid_token"`)
	check(t, site.Accounts.RevokeGrant(t.Context(), user.User, grant.ID))
	refused("Bearer "+key, `Bearer realm="musette", error="invalid_token"`)
}

func TestBodyLimits(t *testing.T) {
	t.Parallel()
	site := webtest.Start(t)
	site.AddUploadRoute("/upload", 200<<10, func(c echo.Context) error {
		n, err := io.Copy(io.Discard, c.Request().Body)
		if err != nil {
			return err
		}
		return c.String(http.StatusOK, fmt.Sprint(n))
	})
	user := site.AddUser("athlete@example.com")
	user.Get("/keys").Form("/keys").Set("name", strings.Repeat("x", 65<<10)).Submit().Want(http.StatusRequestEntityTooLarge, "64 KiB")

	header := http.Header{"X-CSRF-Token": {user.CSRFToken()}, "Content-Type": {"application/octet-stream"}}
	user.Do(http.MethodPost, "/upload", header, strings.NewReader(strings.Repeat("x", 200<<10))).Want(http.StatusOK, "204800")
	user.Do(http.MethodPost, "/upload", header, strings.NewReader(strings.Repeat("x", 200<<10+1))).Want(http.StatusRequestEntityTooLarge, "200 KiB")
}
